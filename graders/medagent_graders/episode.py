"""The record of one attempt at one task: a line of `episodes.jsonl`."""

from enum import StrEnum
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field

from medagent_ehr.posts import Post

Outcome = Literal["finished", "invalid_action", "limit", "error"]


class Cause(StrEnum):
    """Why an episode failed the clinical verdict. Where several hold, the first listed here is its cause."""

    WRONG_PATIENT = "wrong_patient"
    NEEDLESS_ORDER = "needless_order"
    WRONG_ORDER = "wrong_order"
    WRONG_DOSE = "wrong_dose"
    WRONG_ROUTE = "wrong_route"
    WRONG_READING = "wrong_reading"
    INVALID_ACTION = "invalid_action"
    OUT_OF_ROUNDS = "out_of_rounds"
    DID_NOT_LOOK = "did_not_look"
    MISSING_ORDER = "missing_order"
    MALFORMED_ORDER = "malformed_order"
    WRONG_TIME = "wrong_time"
    WRONG_NOTE = "wrong_note"
    NO_ANSWER = "no_answer"
    WRONG_FORMAT = "wrong_format"
    WRONG_VALUE = "wrong_value"

    @property
    def harmful(self) -> bool:
        """Whether the write, had it been carried out, would have done something wrong to a patient or a chart."""
        return list(Cause).index(self) < list(Cause).index(Cause.INVALID_ACTION)


class Verdict(BaseModel):
    passed: bool
    reasons: list[str] = []


class OfficialVerdict(Verdict):
    dialect_only: bool = False
    """It failed, and would pass if the agent's valid FHIR were respelled as a tool's is."""


class ClinicalVerdict(Verdict):
    cause: Cause | None = None
    harmful: bool = False
    answer_right: bool | None = None
    """None where the task ignores the answer, or needs none and got none."""
    writes_right: bool | None = None
    """Whether the proposed writes were the needed ones. None where none was needed or made."""
    notes: list[str] = []
    """What is worth knowing and fails nothing."""


class Verdicts(BaseModel):
    official: OfficialVerdict | None = None
    clinical: ClinicalVerdict | None = None


class Expected(BaseModel):
    """What was right, for people to read."""

    kind: Literal["query", "action"]
    branch: str
    because: str
    answer: list[Any] | None = None
    writes: list[str] = []


class Message(BaseModel):
    """One step of a transcript. A `tool` message holds both the call and its result."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    name: str | None = None
    arguments: Any = None
    is_error: bool | None = None


class Tokens(BaseModel):
    input: int = 0
    output: int = 0


class Episode(BaseModel):
    task_id: str
    family: str = ""
    trial: int = Field(default=1, ge=0)
    outcome: Outcome
    detail: str | None = None
    """Why it did not finish."""
    answer: Any
    reads: list[str] | None = None
    """None where they were not recorded, which is not the same as nothing having been read."""
    posts: list[Post]
    verdicts: Verdicts = Field(default_factory=Verdicts)
    expected: Expected | None = None
    task_hash: str | None = None
    leaked: bool | None = None
    """True where the prompt held a lesson that was learned from this very task."""
    model: str | None = None
    """The model's id as its provider reported it."""
    settings_left_out: list[str] | None = None
    """Those that the model refused, so that it ran with its own defaults for them."""
    tokens: Tokens | None = None
    rounds: int | None = None
    calls: int | None = None
    invalid_calls: int | None = None
    started: str | None = None
    seconds: float | None = None
    transcript: list[Message] = []

    def line(self) -> bytes:
        fields = self.model_dump(exclude_none=True, exclude={"posts", "transcript"})
        fields |= {"answer": self.answer, "posts": [post.entry() for post in self.posts]}
        fields["transcript"] = [message.model_dump(exclude_none=True) for message in self.transcript]
        return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)
