"""The search parameters of each resource type: where each looks, and how it compares."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from medagent_ehr.errors import Refusal
from medagent_ehr.resources import Resource, concept_of, dig, objects, patient_id, strings, time_field

# Fields that repeat from record to record. The store keeps each combination once, and searches those.
CODED_FIELDS = (
    "status",
    "category",
    "code",
    "medicationCodeableConcept",
    "intent",
    "clinicalStatus",
    "verificationStatus",
)


class Parameter(NamedTuple):
    type: Literal["token", "string", "date", "reference"]
    values: Callable[[Resource], Any]
    basis: Literal["coded", "time", "patient", "id", "other"] = "other"
    """What it rests on, which tells the store whether an index can answer it."""


def _coded(field: str) -> Parameter:
    return Parameter("token", lambda resource: resource.get(field), "coded")


def _date(*fields: str) -> Parameter:
    return Parameter("date", lambda resource: [resource.get(field) for field in fields])


def _parts(field: str, *parts: str) -> Parameter:
    def values(resource: Resource) -> list[str]:
        return [text for item in objects(resource.get(field)) for p in parts for text in strings(item.get(p))]

    return Parameter("string", values)


def _component_codes(resource: Resource) -> list[Any]:
    return [component.get("code") for component in objects(resource.get("component"))]


def _dosing_times(resource: Resource) -> list[str]:
    dosages = objects(resource.get("dosageInstruction"))
    return [time for dosage in dosages for time in strings(dig(dosage, "timing", "event"))]


def _telecom(resource: Resource) -> list[Resource]:
    return objects(resource.get("telecom"))


_TIME = Parameter("date", lambda resource: [time_field(resource)], "time")
_ANY = {
    "_id": Parameter("token", lambda resource: resource.get("id"), "id"),
    "_lastUpdated": Parameter("date", lambda resource: [dig(resource, "meta", "lastUpdated")]),
    "identifier": Parameter("token", lambda resource: resource.get("identifier")),
}
_CHARTED = _ANY | {
    "patient": Parameter("reference", patient_id, "patient"),
    "subject": Parameter("reference", patient_id, "patient"),
    "code": Parameter("token", concept_of, "coded"),
    "category": _coded("category"),
}

PARAMETERS: dict[str, dict[str, Parameter]] = {
    "Patient": _ANY
    | {
        "name": _parts("name", "given", "family", "text", "prefix", "suffix"),
        "given": _parts("name", "given"),
        "family": _parts("name", "family"),
        "birthdate": _date("birthDate"),
        "gender": Parameter("token", lambda resource: resource.get("gender")),
        "address": _parts("address", "line", "city", "district", "state", "postalCode", "country", "text"),
        "address-city": _parts("address", "city"),
        "address-state": _parts("address", "state"),
        "address-postalcode": _parts("address", "postalCode"),
        "telecom": Parameter("token", _telecom),
        "phone": Parameter("token", lambda r: [t for t in _telecom(r) if t.get("system") == "phone"]),
        "email": Parameter("token", lambda r: [t for t in _telecom(r) if t.get("system") == "email"]),
    },
    "Observation": _CHARTED
    | {
        "status": _coded("status"),
        "date": _TIME,
        "component-code": Parameter("token", _component_codes),
        "combo-code": Parameter("token", lambda r: [r.get("code"), *_component_codes(r)]),
    },
    "MedicationRequest": _CHARTED
    | {
        "status": _coded("status"),
        "intent": _coded("intent"),
        "authoredon": _TIME,
        # In R4 this is when doses are due, not when the order was written.
        "date": Parameter("date", _dosing_times),
    },
    "Procedure": _CHARTED | {"status": _coded("status"), "date": _TIME},
    "Condition": _CHARTED
    | {
        "clinical-status": _coded("clinicalStatus"),
        "verification-status": _coded("verificationStatus"),
        "onset-date": _date("onsetDateTime", "onsetPeriod"),
        "recorded-date": _date("recordedDate"),
    },
    "ServiceRequest": _CHARTED
    | {
        "status": _coded("status"),
        "intent": _coded("intent"),
        "authored": _TIME,
        "occurrence": _date("occurrenceDateTime", "occurrencePeriod"),
    },
}

OWN_TIME = "_time"
"""A sort key of ours: each resource's own time, whichever field its type keeps that in."""


def parameters_of(kind: str) -> dict[str, Parameter]:
    if kind not in PARAMETERS:
        raise Refusal(f'Unknown resource type "{kind}". This EHR has {", ".join(PARAMETERS)}.', 404)
    return PARAMETERS[kind]


def parameter(kind: str, name: str) -> Parameter:
    known = parameters_of(kind)
    if name not in known:
        raise Refusal(f'Unknown search parameter "{name}" for {kind}. Use {", ".join(sorted(known))}.')
    return known[name]


def sort_parameter(kind: str, key: str) -> Parameter:
    name = key.removeprefix("-")
    return _TIME if name == OWN_TIME else parameter(kind, name)
