"""The providers' wire formats, to and from one plain form of a conversation."""

import itertools
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

REPORTED_MODEL = "mock-2026-01-01"
INPUT_TOKENS = 100

_ids = itertools.count(1)


class Call(NamedTuple):
    name: str
    arguments: Any
    """On OpenAI's formats, a string is sent as it stands."""


class Turn(NamedTuple):
    role: str
    """`system`, `user`, `assistant` or `tool`."""
    text: str
    calls: tuple[Call, ...] = ()


class Asked(NamedTuple):
    turns: list[Turn]
    tools: dict[str, dict]
    """Each offered tool's schema, by its name."""
    body: dict
    headers: dict
    path: str

    @property
    def round(self):
        """How many replies the model has given in this conversation."""
        return sum(turn.role == "assistant" for turn in self.turns)

    @property
    def system(self):
        return "".join(turn.text for turn in self.turns if turn.role == "system")

    @property
    def task(self):
        return next(turn.text for turn in self.turns if turn.role == "user")

    @property
    def last(self):
        """What the model has just been told."""
        return self.turns[-1].text


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    cut: bool = False
    tokens: int = 10
    reasoning_tokens: int = 0
    """How many of `tokens`."""
    stop: str | None = None
    """The reason for stopping, in the provider's own word."""


@dataclass
class Failure:
    status: int
    message: str = "It failed."
    code: str | None = None
    headers: dict = field(default_factory=dict)
    body: Any = None
    """Sent in place of the provider's usual form. A string goes as HTML."""


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])


def _written(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


class Chat:
    def read(self, body):
        turns = []
        for message in body["messages"]:
            functions = [each["function"] for each in message.get("tool_calls", [])]
            calls = tuple(Call(each["name"], json.loads(each["arguments"])) for each in functions)
            turns.append(Turn(message["role"], _text(message.get("content")), calls))
        functions = [tool["function"] for tool in body.get("tools", [])]
        return turns, {each["name"]: each["parameters"] for each in functions}

    def write(self, reply):
        calls = [
            {
                "id": f"call_{next(_ids)}",
                "type": "function",
                "function": {"name": name, "arguments": _written(sent)},
            }
            for name, sent in reply.calls
        ]
        message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
        stop = reply.stop or ("length" if reply.cut else "tool_calls" if calls else "stop")
        return {
            "id": f"chatcmpl-{next(_ids)}",
            "object": "chat.completion",
            "created": 1,
            "model": REPORTED_MODEL,
            "choices": [{"index": 0, "message": message, "finish_reason": stop}],
            "usage": {
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": reply.tokens,
                "total_tokens": INPUT_TOKENS + reply.tokens,
                "completion_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
            },
        }

    def fail(self, failure):
        return {"error": {"message": failure.message, "type": "invalid_request_error", "code": failure.code}}


class Responses(Chat):
    def read(self, body):
        turns = [Turn("system", body["instructions"])] if body.get("instructions") else []
        for item in body["input"]:
            if item.get("type") == "function_call":
                said = turns.pop() if turns[-1].role == "assistant" else Turn("assistant", "")
                turns.append(
                    said._replace(calls=(*said.calls, Call(item["name"], json.loads(item["arguments"]))))
                )
            elif item.get("type") == "function_call_output":
                turns.append(Turn("tool", _text(item["output"])))
            else:
                turns.append(Turn(item["role"].replace("developer", "system"), _text(item["content"])))
        return turns, {tool["name"]: tool["parameters"] for tool in body.get("tools", [])}

    def write(self, reply):
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        said = {"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant", "content": content}
        calls = [
            {
                "type": "function_call",
                "call_id": f"call_{next(_ids)}",
                "name": name,
                "arguments": _written(sent),
            }
            for name, sent in reply.calls
        ]
        return {
            "id": f"resp_{next(_ids)}",
            "object": "response",
            "created_at": 1,
            "model": REPORTED_MODEL,
            "status": "incomplete" if reply.cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if reply.cut else None,
            "output": [said] * bool(reply.text) + calls,
            "usage": {
                "input_tokens": INPUT_TOKENS,
                "output_tokens": reply.tokens,
                "total_tokens": INPUT_TOKENS + reply.tokens,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
            },
        }


class Anthropic:
    def read(self, body):
        turns = [Turn("system", _text(body["system"]))] if body.get("system") else []
        for message in body["messages"]:
            blocks = message["content"]
            results = [
                Turn("tool", _text(each["content"])) for each in blocks if each["type"] == "tool_result"
            ]
            calls = tuple(Call(each["name"], each["input"]) for each in blocks if each["type"] == "tool_use")
            turns += results or [Turn(message["role"], _text(blocks), calls)]
        return turns, {tool["name"]: tool["input_schema"] for tool in body.get("tools", [])}

    def write(self, reply):
        thought = [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}] * bool(
            reply.reasoning_tokens
        )
        said = [{"type": "text", "text": reply.text}] * bool(reply.text)
        calls = [
            {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": sent}
            for name, sent in reply.calls
        ]
        return {
            "id": f"msg_{next(_ids)}",
            "type": "message",
            "role": "assistant",
            "model": REPORTED_MODEL,
            "content": thought + said + calls,
            "stop_reason": reply.stop or ("max_tokens" if reply.cut else "tool_use" if calls else "end_turn"),
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": reply.tokens},
        }

    def fail(self, failure):
        kinds = {400: "invalid_request", 401: "authentication", 404: "not_found", 429: "rate_limit"}
        kind = f"{kinds.get(failure.status, 'api')}_error"
        return {"type": "error", "error": {"type": kind, "message": failure.message}}


class Google:
    def read(self, body):
        system = body.get("systemInstruction")
        turns = [Turn("system", _text(system["parts"]))] if system else []
        for content in body["contents"]:
            parts = content["parts"]
            returned = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
            called = [part["functionCall"] for part in parts if "functionCall" in part]
            calls = tuple(Call(each["name"], each["args"]) for each in called)
            role = content["role"].replace("model", "assistant")
            turns += [Turn("tool", *each.values()) for each in returned] or [Turn(role, _text(parts), calls)]
        declared = [each for tool in body.get("tools", []) for each in tool["functionDeclarations"]]
        return turns, {
            each["name"]: each.get("parametersJsonSchema") or each["parameters_json_schema"]
            for each in declared
        }

    def write(self, reply):
        parts = [{"text": reply.text}] * bool(reply.text)
        parts += [{"functionCall": {"name": name, "args": sent}} for name, sent in reply.calls]
        stop = reply.stop or ("MAX_TOKENS" if reply.cut else "STOP")
        content = {"role": "model", "parts": parts} if parts else {"role": "model"}
        return {
            "candidates": [{"content": content, "finishReason": stop}],
            "modelVersion": REPORTED_MODEL,
            "usageMetadata": {
                "promptTokenCount": INPUT_TOKENS,
                "candidatesTokenCount": reply.tokens - reply.reasoning_tokens,
                "thoughtsTokenCount": reply.reasoning_tokens,
                "totalTokenCount": INPUT_TOKENS + reply.tokens,
            },
        }

    def fail(self, failure):
        names = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
        status = names.get(failure.status, "INTERNAL")
        return {"error": {"code": failure.status, "message": failure.message, "status": status}}


def wire_at(path):
    endings = {
        "/completions": Chat,
        "/responses": Responses,
        "/messages": Anthropic,
        ":generateContent": Google,
    }
    return next(wire() for ending, wire in endings.items() if path.partition("?")[0].endswith(ending))
