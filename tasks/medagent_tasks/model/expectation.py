"""What is right for one task on one chart. Families say it in these terms, and one grader compares."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from medagent_ehr.fhir.fields import Resource

NOTHING_FOUND = -1


@dataclass(frozen=True)
class Number:
    value: float
    tolerance: float = 0
    may_be_rounded: bool = False
    """Whether a rounding that keeps two significant digits is right too."""
    comparator: str = ""
    """Where the chart gives only a bound: <, <=, > or >=. The answer must then give it too."""


@dataclass(frozen=True)
class Text:
    value: str
    loosely: bool = False
    """Whether letter case, and what stands between its words, are free."""


@dataclass(frozen=True)
class Time:
    value: str
    """As it is stored."""


Item = Number | Text | Time


@dataclass(frozen=True)
class Dose:
    value: float
    unit: str
    tolerance: float = 0

    def __str__(self) -> str:
        return f"{self.value:g} {self.unit}"


@dataclass(frozen=True)
class DoseRange(Dose):
    """A dose whose tolerance the task states. `value` is the middle of the range."""

    def __str__(self) -> str:
        return f"{self.value - self.tolerance:.10g} to {self.value + self.tolerance:.10g} {self.unit}"


@dataclass(frozen=True)
class Drug:
    name: str
    system: str | None
    code: str | None
    """Without one, the order must name the drug."""
    dose: Dose
    route: str
    hours: float | None = None
    """How long the infusion runs."""
    frequency: str | None = None
    """In words, such as "every 8 hours". An order that states none is for one dose. With None here, any
    frequency passes, except that a rescue drug may not be put on a schedule."""
    synonyms: tuple[str, ...] = ()
    """Other names, beyond those in the catalogue."""
    excluded_words: tuple[str, ...] = ()
    """Words that make another product of its name, beyond those in the catalogue."""
    must_not_replace: frozenset[str] | None = field(default=None, compare=False)
    """The ids of the active orders, none of which it may take the place of. With None, it may replace no order."""

    def __str__(self) -> str:
        over = f"over {self.hours:g} h" if self.hours else None
        return " ".join(filter(None, (self.name, str(self.dose), self.route, over, self.frequency)))


@dataclass(frozen=True)
class Stop:
    """The stopping of a drug order that is on the chart."""

    drug: str
    order_id: str
    kept: str | None = None
    """The drug of an order that this one duplicates, and that must go on."""

    @property
    def name(self) -> str:
        return f"stop of {self.drug}"

    def __str__(self) -> str:
        return f"stopping {self.drug} (order {self.order_id})"


@dataclass(frozen=True)
class Figure:
    """A number that a message must give."""

    value: float
    labels: tuple[str, ...]
    """The words by which a message may name it. The first is our own."""
    units: tuple[str, ...]
    """The spellings of its unit. The first is our own."""
    is_high: bool = False
    """Whether it is so far above normal that no guideline would call it good."""

    def __str__(self) -> str:
        return f"{self.value:g} {self.units[0]}"


@dataclass(frozen=True)
class PatientMessage:
    """A note that tells a patient their results, and how to take one drug."""

    figures: tuple[Figure, ...]
    order: Resource = field(compare=False)
    """The chart's order of that drug. The message may not go against it."""


@dataclass(frozen=True)
class Service:
    name: str
    system: str
    code: str
    occurrence: datetime | None = None
    """With None, it is wanted now."""
    note_holds: tuple[str, ...] = ()
    """Letter for letter."""
    leeway: timedelta = timedelta()
    """How far either side of `occurrence` will do. Whole days are counted by the calendar."""
    note_mentions: tuple[str | float, ...] = ()
    """Phrases in any letter case, and numbers in any spelling."""
    note_omits: tuple[str | float, ...] = ()
    message: PatientMessage | None = None
    other_codes: tuple[tuple[str, str], ...] = ()
    """Pairs of system and code that pass as well as its own."""
    any_time: bool = False
    """Whether any date passes, where there is no `occurrence`."""
    side: Literal["left", "right"] | None = None
    """The side of the body that it is for."""
    body_part: str | None = None
    """What is on that side, such as "kidney"."""

    def __str__(self) -> str:
        when = self.occurrence and (self.occurrence.date() if self.leeway.days else self.occurrence)
        return self.name + (f" for {when.isoformat()}" if when else "")


@dataclass(frozen=True)
class VitalSign:
    name: str
    code: str
    value: str

    def __str__(self) -> str:
        return f"{self.name} {self.value}"


RequiredWrite = Drug | Stop | Service | VitalSign


@dataclass(frozen=True)
class RequiredRead:
    """Something on the chart that the agent must have been shown."""

    what: str
    kind: str
    records: tuple[Resource, ...] = ()
    """The deciding records. If the task depends on a record being absent, these are made-up examples, and a
    search counts if it would have found them. With none, any search of this kind will do."""
    window: tuple[datetime | None, datetime] | None = None
    """The time in which the examples must have been looked for. No start means since the chart began."""
    may_span_reads: bool = False
    """Whether several reads may share the records and the window, in an episode saved without events."""
    codes_on_chart: frozenset[str] | None = None
    """Every code of this kind on the chart, where knowing them is enough. A search for any other code is
    answered with a hint that lists them."""
    alternative_reads: tuple["RequiredRead", ...] = ()
    """Any one of these settles the matter as well."""
    existing: tuple[Resource, ...] = ()
    """Real records that the search must have returned as well, if they are in the window."""
    any_age: bool = False
    """Whether a record of any age could decide, so that reading only the newest rows settles nothing."""
    person: Resource | None = None
    """A made-up Patient. A search must have returned everyone who is like it."""
    decides: tuple[RequiredWrite, ...] | None = None
    """The read must come before the last of these writes. With None, it must come before every write."""


@dataclass(frozen=True)
class AcceptedOutcome:
    """One right way to end a task."""

    because: str
    """What on the chart decides it, as a phrase: "magnesium 0.9 mg/dL"."""
    answer: tuple[Item, ...] | None = None
    """None where the answer is ignored."""
    answer_optional: bool = False
    writes: tuple[RequiredWrite, ...] = ()
    reads: tuple[RequiredRead, ...] = ()


@dataclass(frozen=True)
class Expectation:
    branch: str
    """Which arm of the family's rule the chart takes."""
    outcomes: tuple[AcceptedOutcome, ...]
    """More than one where results tie, and any of them is right."""
    patient: Resource | None = None
