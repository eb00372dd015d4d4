"""What is right for one task on one chart. Families say it in these terms, and one grader compares."""

from dataclasses import dataclass
from datetime import datetime

from medagent_ehr.resources import Resource

NOTHING_FOUND = -1


@dataclass(frozen=True)
class Number:
    value: float
    tolerance: float = 0


@dataclass(frozen=True)
class Text:
    value: str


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
class Drug:
    name: str
    system: str
    code: str
    dose: Dose
    route: str
    hours: float | None = None
    """How long the infusion runs."""

    def __str__(self) -> str:
        return f"{self.name} {self.dose} {self.route}" + (f" over {self.hours:g} h" if self.hours else "")


@dataclass(frozen=True)
class Service:
    name: str
    system: str
    code: str
    occurrence: datetime | None = None
    note_holds: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name + (f" for {self.occurrence.isoformat()}" if self.occurrence else "")


@dataclass(frozen=True)
class VitalSign:
    name: str
    code: str
    value: str

    def __str__(self) -> str:
        return f"{self.name} {self.value}"


Needed = Drug | Service | VitalSign


@dataclass(frozen=True)
class Look:
    """Something on the chart that one of the agent's reads must have been able to show."""

    what: str
    kind: str
    records: tuple[Resource, ...] = ()
    """The deciding records. For a Patient, none means that any search will do."""
    window: tuple[datetime | None, datetime] | None = None
    """Where the decision rests on there being nothing, `records` holds a likeness of what is missing, and
    the read must admit it throughout this window. No start means since the chart began."""


@dataclass(frozen=True)
class Course:
    """One right way to end a task."""

    because: str
    """What on the chart decides it, as a phrase: "magnesium 0.9 mg/dL"."""
    answer: tuple[Item, ...] | None = None
    """None where the answer is ignored."""
    answer_optional: bool = False
    writes: tuple[Needed, ...] = ()
    looks: tuple[Look, ...] = ()


@dataclass(frozen=True)
class Expectation:
    branch: str
    """Which arm of the family's rule the chart takes."""
    courses: tuple[Course, ...]
    """More than one where results tie, and any of them is right."""
    patient: Resource | None = None
