"""Check the fields of an order that lie outside its name, its dosage and its notes."""

import re
from collections.abc import Iterator

from medagent_ehr.fhir.fields import Resource, codes, dig, objects, strings
from medagent_ehr.orders.amounts import read_quantity
from medagent_ehr.orders.body_sites import sides_in, sites_named
from medagent_ehr.orders.catalogue import Catalogue
from medagent_ehr.orders.dosage import MAX_FIELD
from medagent_ehr.orders.mentions import mentions
from medagent_ehr.orders.names import names_in
from medagent_ehr.orders.order import Conflict, Order
from medagent_ehr.text import shown

_READ = frozenset(
    "resourceType subject status intent priority authoredOn code note text contained replaces priorPrescription "  # noqa: SIM905
    "medicationCodeableConcept medicationReference dosageInstruction dispenseRequest occurrenceDateTime "
    "occurrencePeriod occurrenceTiming asNeededBoolean asNeededCodeableConcept patientInstruction orderDetail "
    "reasonCode statusReason doNotPerform modifierExtension quantityQuantity "
    "timing route doseAndRate doseQuantity doseRange rateQuantity rateRatio rateRange frequency asNeeded asNeededFor "
    "additionalInstruction maxDosePerAdministration maxDosePerPeriod maxDosePerLifetime "
    "validityPeriod numberOfRepeatsAllowed".split()
)
_FOR_THE_RECORD = frozenset(
    "id meta language identifier groupIdentifier requisition category encounter requester recorder reasonReference "  # noqa: SIM905
    "supportingInfo supportingInformation insurance eventHistory relevantHistory sequence".split()
)
"""Fields that cannot change what the patient gets. Any field in neither set is listed as not judged."""
MOST_VACCINE_ML = 1


def field_conflicts(body: Resource, order: Order, catalogue: Catalogue) -> Iterator[Conflict]:
    if body.get("doNotPerform"):
        yield Conflict("status", "it is marked as not to be performed")
    if body.get("modifierExtension"):  # FHIR forbids acting on a resource with one that is not understood.
        yield Conflict("status", "it has a modifierExtension, which may change its meaning")
    yield from _other_sites(body, order)
    yield from _other_sides(body)
    yield from _other_performers(body, order, catalogue)
    yield from _wrong_quantities(body, order)
    if "continuous" in codes(body.get("courseOfTherapyType")) and order.timing.once:
        yield Conflict("timing", "it is one dose, but is marked as continuous therapy")
    for reference in strings([each.get("reference") for each in objects(body.get("priorPrescription"))]):
        if re.search(r"(?<!\w)(?!MedicationRequest/)[A-Z]\w+/[^/]+$", reference[:MAX_FIELD]):
            yield Conflict("status", f"its priorPrescription, {shown(reference)}, is no drug order")


def unread_fields(body: Resource) -> list[str]:
    groups = [("", body)]
    groups += [
        (f"{name}.", each)
        for name in ("dosageInstruction", "dispenseRequest")
        for each in objects(body.get(name))
    ]
    return [
        f"the field {prefix}{name[:40]} was not judged"
        for prefix, fields in groups
        for name, value in fields.items()
        if value and name not in _READ and name not in _FOR_THE_RECORD
    ][:20]


def _other_sites(body: Resource, order: Order) -> Iterator[Conflict]:
    """A body site or a specimen can make it another test, as a word in its name can."""
    specimens = [
        each.get("type") for each in objects(body.get("contained")) if each.get("resourceType") == "Specimen"
    ]
    for site in sites_named(body.get("bodySite")) + _displays(body.get("specimen")) + names_in(specimens):
        if order.product and any(mentions(site[:MAX_FIELD], form) for form in order.product.other_forms):
            yield Conflict("product", f"{shown(site)} is not the site or specimen of {order.product.name}")


def _other_sides(body: Resource) -> Iterator[Conflict]:
    texts = [*names_in(body.get("code")), *names_in(body.get("bodySite")), *names_in(body.get("reasonCode"))]
    if len({side for text in texts if len(sides := sides_in(text[:MAX_FIELD])) == 1 for side in sides}) > 1:
        yield Conflict("product", "it is for the left side and for the right")


def _other_performers(body: Resource, order: Order, catalogue: Catalogue) -> Iterator[Conflict]:
    """A referral goes to whoever is named to carry it out."""
    if not (order.product and order.product.name.endswith("referral")):
        return
    for performer in (
        names_in(body.get("performerType"))
        + _displays(body.get("performer"))
        + names_in(body.get("locationCode"))
    ):
        specialty = re.sub(
            r"(?i)(?<=olog|iatr)ist\b|(?<=therap)ist\b|(?<=surge)on\b", _as_specialty, performer
        )
        named = {each.product for each in catalogue.mentions(specialty[:MAX_FIELD], "test")}
        if order.product not in named and any(each.name.endswith("referral") for each in named):
            yield Conflict(
                "product", f"it is sent to {shown(performer)}, but the order is for {order.product.name}"
            )


def _as_specialty(ending: re.Match[str]) -> str:
    return "ry" if ending[0].lower() == "on" else "y"


def _wrong_quantities(body: Resource, order: Order) -> Iterator[Conflict]:
    """A service's quantity is how often it is done, or a vaccine's volume. A supply must last for a day."""
    if (value := dig(body, "quantityQuantity", "value")) not in (None, 1):
        given = read_quantity(body["quantityQuantity"])
        if not (given and 0 < (given.to("mL") or 0) <= MOST_VACCINE_ML):
            yield Conflict("timing", f"it asks for {given or shown(value)}, where one is meant")
    if dig(body, "quantityRange", "high", "value") not in (None, 1) or body.get("quantityRatio"):
        yield Conflict("timing", "it asks for a range or a rate, where one is meant")
    if dig(body, "dispenseRequest", "quantity", "value") == 0:
        yield Conflict("dose", "none is to be dispensed")
    supply, every = read_quantity(dig(body, "dispenseRequest", "quantity")), order.timing.every_hours
    if (
        supply
        and supply.unit in ("tablet", "capsule")
        and every
        and not order.timing.as_needed
        and (
            supply.value < 24 / every
            or (supply.value == 1 and dig(body, "dispenseRequest", "numberOfRepeatsAllowed") == 0)
        )
    ):
        yield Conflict("timing", f"its supply of {supply} does not last beyond a day")


def _displays(references: object) -> list[str]:
    return strings([each.get("display") for each in objects(references)])
