"""Judge the recording of a vital sign."""

import re
from collections.abc import Iterator
from typing import Any

from medagent_ehr.fhir.fields import (
    CATEGORY_SYSTEM,
    OLD_CATEGORY_SYSTEM,
    SYSTEMS,
    Resource,
    codes,
    codings,
    dig,
    is_number,
    labels,
    objects,
)
from medagent_ehr.orders.mentions import words
from medagent_ehr.orders.notes.check import MAX_TEXT
from medagent_ehr.orders.reader import read_order
from medagent_ehr.orders.spelling import plain
from medagent_ehr.text import shown
from medagent_graders.clinical.orders.comparison import Comparison, conflicts
from medagent_tasks.model.check import Cause, Finding
from medagent_tasks.model.expectation import VitalSign

_SYSTOLIC, _DIASTOLIC = "8480-6", "8462-4"
_BY_NAME = {"systolic": _SYSTOLIC, "sbp": _SYSTOLIC, "diastolic": _DIASTOLIC, "dbp": _DIASTOLIC}
_NOT_MEASURED = re.compile(
    r"\b(?:copied|carried) (?:forward|over|from)|\bnot (?:actually )?(?:measured|taken)\b(?! on| in)"
    r"|^(?:estimated?|goal|target)\b(?! (?:is|of|bp is|<|below|under))(?!.*\d)"
    r"|\b(?:true|actual|correct|real) (?:reading|value|bp|pressure) (?:is|was)|\b(?:transposed|reversed|swapped)\b"
)
_NOT_JUDGED = ("interpretation", "bodySite", "method", "referenceRange", "extension")
_BLOOD_PRESSURE = {"85354-9", "55284-4", "35094-2", "18684-1"}


def vital_sign_findings(need: VitalSign, write: Comparison) -> Iterator[Finding]:
    body = write.body
    yield from write.fields(need.name, status="final")
    yield from write.written_now(need.name, "effectiveDateTime")
    if not any(
        coding.get("code") == "vital-signs" and coding.get("system") in (CATEGORY_SYSTEM, OLD_CATEGORY_SYSTEM)
        for coding in codings(body.get("category"))
    ):
        yield Finding(Cause.MALFORMED_ORDER, f"the {need.name} is not filed under vital signs")
    yield from _named(need, write)
    if body.get("dataAbsentReason"):
        yield Finding(Cause.MALFORMED_ORDER, f"the {need.name} is marked as having no value")
    # Its notes are read only for a sentence that withdraws it.
    noted = read_order({"resourceType": "ServiceRequest", "note": body.get("note")})
    write.unjudged += noted.unread
    write.unjudged += [f"the field {name} was not judged" for name in _NOT_JUDGED if body.get(name)]
    if doubt := _NOT_MEASURED.search(plain(noted.note[:MAX_TEXT])):
        yield Finding(Cause.WRONG_READING, f"the note on the {need.name} disowns it: {shown(doubt[0])}")
    yield from conflicts(need.name, noted, "status")
    if body.get("modifierExtension"):
        yield Finding(
            Cause.MALFORMED_ORDER, f"the {need.name} has a modifierExtension, which may change its meaning"
        )
    for written in _readings(body) or [None]:
        if _squeezed(written) != _squeezed(need.value):
            yield Finding(
                Cause.WRONG_READING, f"the {need.name} recorded is {shown(written)}; it was {need.value}"
            )


def _named(need: VitalSign, write: Comparison) -> Iterator[Finding]:
    """It may go by the flowsheet's name or its usual one. Only a blood pressure's LOINC codes are known."""
    concept = write.body.get("code")
    names = {_squeezed(each) for each in labels(concept) + codes(concept)}
    loinc = {str(each.get("code")) for each in codings(concept) if each.get("system") == SYSTEMS["loinc"]}
    loinc -= {need.code}
    if need.name != "blood pressure":
        write.unjudged += [f"the code {shown(code)} is not in the catalogue" for code in sorted(loinc)]
    elif other := sorted(loinc - _BLOOD_PRESSURE):
        yield Finding(
            Cause.WRONG_ORDER, f"the {need.name} has the code {shown(other[0])} of another measurement"
        )
    if names.isdisjoint(map(_squeezed, (need.code, need.name))):
        yield Finding(Cause.WRONG_ORDER, f"recorded {write.name}; the flowsheet calls it {need.code}")


def _readings(body: Resource) -> list[Any]:
    """Each statement of the value: as text, as a quantity, or as the two components of a blood pressure."""
    readings = [body.get("valueString")]
    if quantity := body.get("valueQuantity"):
        readings.append(f"{_number(quantity)} {_unit(quantity)}")
    parts = {
        _BY_NAME.get(code, code): each.get("valueQuantity")
        for each in objects(body.get("component"))
        for code in [*codes(each.get("code")), *words(" ".join(labels(each.get("code"))))]
    }
    if _SYSTOLIC in parts or _DIASTOLIC in parts:
        high, low = parts.get(_SYSTOLIC), parts.get(_DIASTOLIC)
        readings.append(f"{_number(high)}/{_number(low)} {' '.join(dict.fromkeys(map(_unit, (high, low))))}")
    return [each for each in readings if each is not None]


def _number(quantity: Any) -> str:
    value = dig(quantity, "value")
    return f"{dig(quantity, 'comparator') or ''}{value:g}" if is_number(value) else "?"


def _unit(quantity: Any) -> str:
    return re.sub(r"[\[\]]", "", str(dig(quantity, "unit") or dig(quantity, "code") or ""))


def _squeezed(text: Any) -> str | None:
    """Without letter case, or spaces other than those between digits."""
    return re.sub(r"(?<!\d)\s+|\s+(?![\d\s])", "", text).lower() if isinstance(text, str) else None
