"""The server's side of one episode: its tools, its recorder, its budget and its ending."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import orjson
from mcp import Client
from mcp.server import Server

from medagent_ehr.errors import EhrFault, Refusal
from medagent_ehr.posts import Post
from medagent_ehr.protocol import Ehr
from medagent_graders.episode import Episode, Message, Outcome, Tokens
from medagent_harness.prompts import Prompt
from medagent_harness.settings import Settings
from medagent_server.arguments import Argument, Arguments, as_text
from medagent_server.calculator import Calculator
from medagent_server.raw import parse_json
from medagent_server.recorder import Recorder
from medagent_server.server import build_server, instructions_at
from medagent_server.surfaces import CALCULATOR, surface_tools
from medagent_server.toolbox import Tool, Toolbox
from medagent_server.ward import Result, Ward
from medagent_tasks.task import Task

MAX_ANSWER_CHARACTERS = 10_000
_MAX_KEPT_CHARACTERS = 200_000


async def _take_answer(_: Ward, sent: Arguments) -> Result:
    if len(sent["answer"]) > MAX_ANSWER_CHARACTERS:
        raise Refusal(
            f"The answer is over the limit of {MAX_ANSWER_CHARACTERS:,} characters. Give only the values."
        )
    return {"status": "finished", "answer": parse_answer(sent["answer"]), "message": "The task is over."}


FINISH = Tool(
    "finish",
    "Finish the task",
    "End the task and give its answer. Call it once, last, after every order has been placed. It is final.",
    (
        Argument(
            "answer",
            'A JSON list of the values that were asked for, such as [3.1] or ["S1234567"], or [] if none was.',
            "json",
            required=True,
        ),
    ),
    _take_answer,
    read_only=False,
)


def parse_answer(text: str) -> Any:
    """None where it does not parse."""
    try:
        return parse_json(text) if len(text) <= MAX_ANSWER_CHARACTERS else None
    except ValueError:
        return None


def episode_tools(settings: Settings) -> tuple[Tool, ...]:
    """The text surface is the raw one, called for the agent by `text_protocol`."""
    surface = surface_tools(
        "abstracted" if settings.surface == "abstracted" else "raw", calculator=settings.has_calculator
    )
    return (*surface, FINISH)


class Session:
    """`settings` has its budgets filled in. An `outside` client's replies cannot be seen, so its calls are
    counted; any other agent asks for each round with `begin_round`."""

    def __init__(
        self,
        task: Task,
        prompt: Prompt,
        settings: Settings,
        ehr: Ehr,
        calculator: Calculator,
        *,
        outside: bool,
    ) -> None:
        self.task = task
        self.prompt = prompt
        self.settings = settings
        self.outside = outside
        self.ended = asyncio.Event()
        self.contacted = False
        """Whether the client has listed or called a tool."""
        self.leaked = False
        self.model: str | None = None
        self.settings_left_out: list[str] = []
        self.tokens: Tokens | None = None
        self.transcript = [Message(role="system", text=prompt.system)] if prompt.system else []
        self.transcript.append(Message(role="user", text=prompt.task))
        self._ending: tuple[Outcome, str | None, Any] | None = None
        self._rounds = self._calls = self._invalid_calls = 0
        self._waiting_for: list[str] = []
        self._reads: list[str] = []
        self._posts: list[Post] = []
        self._started = datetime.now(UTC), time.perf_counter()
        recorder = Recorder(ehr, self._posts.append, self._reads.append, forward=settings.writes == "commit")
        ward = Ward(recorder, lambda: task.time, calculator, settings.result_form)
        self._toolbox = Toolbox(episode_tools(settings), ward)

    @cached_property
    def server(self) -> Server[Any]:
        return build_server(self, instructions_at(self.task.time))

    def connect(self) -> Client:
        """An MCP client of this episode, in memory. No tool has an output schema to check results against."""
        return Client(self.server, validate_tool_results=False, cache=None)

    def tools(self) -> list[Tool]:
        self.contacted = True
        return self._toolbox.tools()

    async def call(self, name: str, sent: Mapping[str, Any]) -> Result:
        self.contacted = True
        if self.outside and self._calls == self.settings.max_calls:
            self.end("limit", f"it used all {self._calls} of its tool calls")
        if self._ending:
            raise Refusal("This task is over, and nothing more can be done in it.", 410)
        self._calls += 1
        try:
            with nullcontext() if name == CALCULATOR.name else self.waiting_for("the EHR"):
                result = await self._toolbox.call(name, sent)
        except Refusal as refusal:
            self._note_refusal(name, sent, str(refusal))
            raise
        except Exception as fault:
            detail = str(fault) if isinstance(fault, EhrFault) else f"the tool {name} crashed: {fault!r}"
            self.end("error", detail)
            raise EhrFault(detail) from fault
        self._note_call(name, sent, orjson.dumps(result).decode())
        if name == FINISH.name:
            self.end("finished", answer=result["answer"])
        return result

    def refuse_call(self, name: str, sent: str, error: str) -> None:
        """Count a call that never reached a tool, because its arguments were not a JSON object."""
        self._calls += 1
        self._toolbox.note_refusal(name, {"body": sent}, error)
        self._note_refusal(name, sent, error)

    def say(self, text: str) -> None:
        """Keep the agent's own words in the transcript."""
        self.transcript.append(Message(role="assistant", text=_kept(text)))

    def begin_round(self) -> bool:
        """Whether the agent may reply once more. When its rounds are spent, the episode ends."""
        if self._rounds == self.settings.max_rounds:
            self.end("limit", f"it used all {self._rounds} of its rounds")
        self._rounds += not self._ending
        return not self._ending

    def refund_round(self) -> None:
        self._rounds -= 1

    @contextmanager
    def waiting_for(self, what: str) -> Iterator[None]:
        """Time that runs out in this block is not the agent's failure."""
        self._waiting_for.append(what)
        try:
            yield
        finally:
            self._waiting_for.remove(what)

    def end(self, outcome: Outcome, detail: str | None = None, answer: Any = None) -> None:
        """The first ending stands."""
        self._ending = self._ending or (outcome, detail and _kept(detail)[:2000], answer)
        self.ended.set()

    def time_out(self) -> None:
        spent = f"its {self.settings.timeout:g} seconds ran out"
        if self._waiting_for:
            self.end("error", f"{spent} while it waited for {self._waiting_for[-1]}")
        elif self.outside and not self.contacted:
            self.end("error", f"{spent} before the client listed or called a tool")
        else:
            self.end("limit", spent)

    def abandon(self, how: str) -> None:
        """The agent has stopped. If it had not finished, that is its failure only once it had got going."""
        if self.contacted:
            self.end("invalid_action", f"it left without calling finish: {how}")
        else:
            self.end("error", f"the client never listed or called a tool: {how}")

    def record(self, trial: int = 1) -> Episode:
        """The episode, not yet graded."""
        assert self._ending, "the episode has not ended"
        outcome, detail, answer = self._ending
        return Episode(
            task_id=self.task.id,
            family=self.task.family,
            trial=trial,
            outcome=outcome,
            detail=detail,
            answer=answer,
            reads=self._reads,
            posts=self._posts,
            leaked=self.leaked or None,
            model=self.model,
            settings_left_out=self.settings_left_out or None,
            tokens=self.tokens,
            rounds=None if self.outside else self._rounds,
            calls=self._calls,
            invalid_calls=self._invalid_calls,
            started=self._started[0].isoformat(timespec="milliseconds"),
            seconds=round(time.perf_counter() - self._started[1], 4),
            transcript=self.transcript,
        )

    def _note_refusal(self, name: str, sent: Any, error: str) -> None:
        self._invalid_calls += 1
        self._note_call(name, sent, _kept(error), is_error=True)

    def _note_call(self, name: str, sent: Any, text: str, is_error: bool | None = None) -> None:
        written = as_text(sent)
        try:
            arguments = parse_json(written[:_MAX_KEPT_CHARACTERS])
        except ValueError:
            arguments = written[:_MAX_KEPT_CHARACTERS]
        self.transcript.append(
            Message(role="tool", name=_kept(name), arguments=arguments, text=text, is_error=is_error)
        )


def _kept(text: str) -> str:
    """Text that a record can hold: bounded, and with no half of a surrogate pair."""
    return text[:_MAX_KEPT_CHARACTERS].encode(errors="replace").decode()
