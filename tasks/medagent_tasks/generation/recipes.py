"""The families that can be generated, and what the generator must know of each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from medagent_ehr.instants import months_after

Edges = Callable[[datetime], list[datetime]]


@dataclass(frozen=True)
class Recipe:
    outcomes: tuple[str, ...]
    """The family's branches. Those that end alike, such as all that order nothing, share one text."""
    items: dict[str, str] = field(default_factory=dict)
    """For each parameter that holds a code, its name in `site_codes.ITEMS`. The first decides most."""
    edges: Edges = lambda _: []
    """The times before a now at which the rule changes its mind about a record."""
    needs: Callable[[list[bool]], bool] = all
    """Which of the items a site must chart."""
    slow: bool = False
    """Whether each task reads a whole section of a chart, to be made and again to be graded."""

    @property
    def groups(self) -> list[list[str]]:
        return [outcome.split() for outcome in self.outcomes]

    @property
    def branches(self) -> list[str]:
        return [branch for group in self.groups for branch in group]


def _hours(*back: int) -> Edges:
    return lambda now: [now - timedelta(hours=hours) for hours in back]


def _months(back: int) -> Edges:
    return lambda now: [months_after(now, -back)]


_DUE_OR_NOT = ("old none", "recent")
_STROKE_RISKS = ("hypertension", "heart_failure", "diabetes", "stroke", "vascular_disease")

RECIPES = {
    "patient_lookup": Recipe(("found", "none")),
    "age": Recipe(("age",)),
    "blood_pressure": Recipe(("record",)),
    "magnesium_level": Recipe(("result", "none"), {"code": "magnesium"}, _hours(24)),
    "magnesium_replacement": Recipe(
        ("severe moderate mild", "normal none"), {"code": "magnesium"}, _hours(24)
    ),
    "glucose_mean": Recipe(("several", "one", "none"), {"code": "glucose"}, _hours(24)),
    "glucose_latest": Recipe(("result", "none"), {"code": "glucose"}),
    "referral": Recipe(("refer",)),
    "potassium_replacement": Recipe(("low", "normal none"), {"code": "potassium"}),
    "a1c": Recipe(_DUE_OR_NOT, {"code": "a1c"}, _months(12)),
    "ct_follow_up": Recipe(_DUE_OR_NOT, {"ct_codes": "abdominal_ct"}, _months(12), slow=True),
    "heart_rate": Recipe(("both", "earlier", "none"), {"code": "heart_rate"}, _hours(6, 12), slow=True),
    "catheter": Recipe(
        ("overdue", "recent removed none"),
        {"insertion_code": "catheter_insertion", "removal_code": "catheter_removal"},
        _hours(48),
        slow=True,
    ),
    "renal_mass": Recipe(
        ("old none", "recent no_diagnosis"),
        {"diagnosis_code": "left_kidney_cancer", "ct_codes": "abdominal_ct"},
        _months(3),
        slow=True,
    ),
    "thyroid": Recipe(
        ("treat watch", "unconfirmed outside normal none"), {"tsh_code": "tsh", "free_t4_code": "free_t4"}
    ),
    "influenza_vaccine": Recipe(_DUE_OR_NOT, {"code": "influenza_vaccine"}, _hours(365 * 24), slow=True),
    "stroke_risk": Recipe(
        ("low", "moderate", "high"), {name: name for name in _STROKE_RISKS}, needs=any, slow=True
    ),
    "pneumonia_antibiotic": Recipe(
        ("lung_disease culture antibiotics", "no_risk"),
        {"culture_code": "respiratory_culture", "lung_disease": "lung_disease"},
        lambda now: _months(12)(now) + _hours(90 * 24)(now),
        slow=True,
    ),
}
