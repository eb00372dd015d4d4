"""The lab tests that protocols rest on, and the units that they may be reported in."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Analyte:
    name: str
    unit: str
    factors: dict[str, float] = field(default_factory=dict)
    """What to multiply by, for each other unit in lower case."""
    tolerance: float = 0
    """How far off an answer may be when it had to be converted."""


MAGNESIUM = Analyte("magnesium", "mg/dL", {"mmol/l": 2.431}, tolerance=0.05)
GLUCOSE = Analyte("glucose", "mg/dL", {"mmol/l": 18.016}, tolerance=0.5)
POTASSIUM = Analyte("potassium", "mmol/L")  # The same number in mEq/L.
A1C = Analyte("HbA1c", "%")
