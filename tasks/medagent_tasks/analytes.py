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
CREATININE = Analyte("creatinine", "mg/dL", {"umol/l": 1 / 88.4, "\u00b5mol/l": 1 / 88.4}, tolerance=0.05)
CULTURE = Analyte("respiratory culture", "")
FREE_T4 = Analyte("free T4", "ng/dL", {"pmol/l": 1 / 12.87}, tolerance=0.05)
HCG = Analyte("hCG", "IU/L")
INR = Analyte("INR", "ratio")
LDL = Analyte("LDL cholesterol", "mg/dL", {"mmol/l": 38.67}, tolerance=0.5)
PLATELETS = Analyte("platelet count", "K/uL")
QTC = Analyte("QTc", "ms")
TSH = Analyte("TSH", "uIU/mL")  # The same number in mIU/L.
