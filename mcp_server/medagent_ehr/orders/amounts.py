"""Doses, rates and lengths of time, in whichever unit they are written."""

import re
from dataclasses import dataclass
from math import isclose
from typing import Any

from medagent_ehr.fhir.fields import dig, is_number, strings
from medagent_ehr.orders.spelling import NUMBER, plain

# Our spelling of each unit: what it measures, its size, and its other spellings.
_UNITS: dict[str, tuple[str, float, str]] = {
    "kg": ("mass", 1e6, "kilogram"),
    "g": ("mass", 1e3, "gm gram gramme"),
    "mg": ("mass", 1, "milligram milligramme"),
    "mcg": ("mass", 1e-3, "ug microgram microgramme microg"),
    "ng": ("mass", 1e-6, "nanogram"),
    "Eq": ("charge", 1e3, ""),
    "mEq": ("charge", 1, "milliequivalent"),
    "mol": ("substance", 1e3, ""),
    "mmol": ("substance", 1, "millimole"),
    "units": ("activity", 1, "unit u iu unt"),
    "L": ("volume", 1e3, "liter litre"),
    "dL": ("volume", 100, ""),
    "mL": ("volume", 1, "cc milliliter millilitre"),
    "wk": ("time", 168, "week"),
    "d": ("time", 24, "day"),
    "h": ("time", 1, "hr hour"),
    "min": ("time", 1 / 60, "minute"),
    "s": ("time", 1 / 3600, "sec second"),
    "tablet": ("count", 1, "tab tbl caplet pill"),
    "capsule": ("count", 1, "cap"),
    "spray": ("count", 1, "actuation"),
    **dict.fromkeys(("puff", "patch", "drop", "packet", "vial", "syringe", "bag"), ("count", 1, "")),
}
_SPELLINGS = {
    spelling + ending: unit
    for unit, (_, _, others) in _UNITS.items()
    for spelling in (unit.lower(), *others.split())
    for ending in (("", "s") if len(spelling) > 1 else ("",))
}
_UNIT = rf"(?:{'|'.join(sorted(_SPELLINGS, key=len, reverse=True))})(?![a-z])"
_QUALIFIER = r"(?:international|usp) (?=unit)"
_PER = r" ?/ ?| per | an? (?=hour|minute)"
AMOUNT = re.compile(
    rf"(?P<value>{NUMBER})[ -]?(?:{_QUALIFIER})?(?P<unit>{_UNIT}(?:(?:{_PER})(?:{NUMBER} ?)?{_UNIT}){{0,2}})"
)


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str
    """In our spelling where we know it, such as "mg", "mL/kg" or "units/kg/h". Otherwise as written."""
    comparator: str = ""
    """With one, as in "<2 g", the amount is not exact and converts to nothing."""

    @property
    def measures(self) -> tuple[str, ...]:
        """What each part of the unit measures: ("mass", "time") for mg/h."""
        return tuple(_UNITS[part][0] if part in _UNITS else part.lower() for part in self.unit.split("/"))

    @property
    def is_rate(self) -> bool:
        return "time" in self.measures[1:]

    @property
    def is_known(self) -> bool:
        return all(part in _UNITS for part in self.unit.split("/"))

    def to(self, unit: str, valence: int | None = None, mg_per_mmol: float | None = None) -> float | None:
        """The value in another unit, or None if it measures something else.

        Between mEq, mmol and mg it converts only with the product's `valence` or `mg_per_mmol`.
        """
        one = amount(1, unit)
        if self.comparator or self.measures[1:] != one.measures[1:]:
            return None
        value = self.value * self._size / one._size
        mine, wanted = self.measures[0], one.measures[0]
        if mine == wanted:
            return value
        in_one_mmol = {"substance": 1, "charge": valence, "mass": mg_per_mmol}
        given, asked = in_one_mmol.get(mine), in_one_mmol.get(wanted)
        return value / given * asked if given and asked else None

    def equals(self, other: "Amount") -> bool:
        value = other.to(self.unit)
        return value is not None and not self.comparator and isclose(value, self.value, rel_tol=1e-6)

    @property
    def _size(self) -> float:
        size, *divisors = (_UNITS[part][1] if part in _UNITS else 1 for part in self.unit.split("/"))
        for divisor in divisors:
            size /= divisor
        return size

    def __str__(self) -> str:
        return f"{self.comparator}{self.value:.10g} {self.unit[:40] or 'with no unit'}"


def amount(value: float, unit: str, comparator: str = "") -> Amount:
    """An amount whose unit is in any usual spelling. 40 in "mg/0.4 mL" is 100 mg/mL."""
    parts: list[str] = []
    scaled = value
    for part in re.split(_PER, re.sub(rf"{_QUALIFIER}|[\[\]{{}}']|\(s\)|\.$", "", plain(unit[:100]))):
        counted = re.fullmatch(rf"({NUMBER}) ?(\D+)", part.strip()) if parts else None
        if counted and float(counted[1]):
            scaled, part = scaled / float(counted[1]), counted[2]
        if part.strip() != "dose" or not parts:
            parts.append(_SPELLINGS.get(part.strip(), ""))
    if not all(parts):
        return Amount(value, unit.strip(), comparator)
    # Per kg comes before per time, however it was written.
    parts[1:] = sorted(parts[1:], key=lambda part: _UNITS[part][0] == "time")
    return Amount(scaled, "/".join(parts), comparator)


def amount_at(found: re.Match[str]) -> Amount:
    """The amount at a match of AMOUNT."""
    return amount(float(found["value"]), found["unit"])


def read_quantity(quantity: Any) -> Amount | None:
    """A FHIR Quantity, or None if it has no number. If its `unit` and `code` disagree, it has no known unit."""
    if not is_number(value := dig(quantity, "value")):
        return None
    comparator = str(quantity.get("comparator") or "")[:2]
    spellings = strings([quantity.get("unit"), quantity.get("code")])
    readings = [amount(value, unit, comparator) for unit in spellings or [""]]
    known = list(dict.fromkeys(each for each in readings if each.is_known or "/m2" in each.unit))
    return Amount(value, " or ".join(spellings), comparator) if known[1:] else (known or readings)[0]


def read_ratio(ratio: Any) -> Amount | None:
    top, bottom = read_quantity(dig(ratio, "numerator")), read_quantity(dig(ratio, "denominator"))
    if not top or not bottom or bottom.value < 1e-9:
        return None
    return amount(top.value / bottom.value, f"{top.unit}/{bottom.unit}", top.comparator or bottom.comparator)
