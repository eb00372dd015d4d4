"""Read a MedicationRequest or a ServiceRequest, as a tool composes it or as an agent writes it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, tzinfo
from math import isclose
from typing import Any

from medagent_ehr.fhir.dates import moment
from medagent_ehr.fhir.documents import text_of_html
from medagent_ehr.fhir.fields import Resource, dig, labels, notes, objects, referenced_id, strings
from medagent_ehr.orders.amounts import Amount
from medagent_ehr.orders.catalogue import CATALOGUE, Catalogue, Kind
from medagent_ehr.orders.directions import Directions, read_directions
from medagent_ehr.orders.dosage import MAX_FIELD, Statements
from medagent_ehr.orders.names import Naming, names_in, read_naming
from medagent_ehr.orders.notes.check import MAX_TEXT, check_sentences, read_sentences
from medagent_ehr.orders.notes.frequency import is_wrong_use
from medagent_ehr.orders.notes.instructions import directions_of
from medagent_ehr.orders.notes.sentences import GIVE, OWN, Sentence, has
from medagent_ehr.orders.order import Conflict, Order, describe
from medagent_ehr.orders.other_fields import field_conflicts, unread_fields
from medagent_ehr.orders.spelling import plain
from medagent_ehr.orders.timing import Timing, combined
from medagent_ehr.text import shown

__all__ = ["Conflict", "Order", "describe", "read_order"]


def read_order(body: Any, catalogue: Catalogue = CATALOGUE, zone: tzinfo = UTC) -> Order:
    """Never raises: what cannot be read is listed in `unread`. `zone` places a time written without one."""
    if not isinstance(body, dict):
        return Order("drug", unread=(f"{shown(body)} is not a resource",))
    kind: Kind = "test" if body.get("resourceType") == "ServiceRequest" else "drug"
    concept = body.get("code") if kind == "test" else _drug_concept(body)
    naming, said = read_naming(concept, kind, catalogue), _statements(body)
    replaced = orders_replaced(body)
    order = Order(
        kind,
        naming.product,
        name=next(iter(names_in(concept)), None),
        codes=tuple(naming.codes),
        written_at=moment(written, zone) if isinstance(written := body.get("authoredOn"), str) else None,
        priority=next(iter(strings(body.get("priority"))), None),
        status=next(iter(strings(body.get("status"))), None),
        replaces=replaced[-1] if replaced else None,
        note=" ".join(free_text := _free_text(body)),
    )
    in_dosage = read_sentences(said.texts, order, catalogue)
    in_notes = read_sentences(free_text, order, catalogue)
    if kind == "drug":
        for directions in naming.directions:
            said.add_directions(replace(directions, amounts=()), directions.timing)
        _fill_from_text(said, in_dosage, in_notes)
        order = _with_dosage(order, said, naming)
    else:
        order = replace(order, timing=combined(said.timings))
    order = _with_due(order, body, said, zone)
    conflicts = [*naming.conflicts, *order.conflicts, *field_conflicts(body, order, catalogue)]
    conflicts += [
        Conflict("timing", f"it is for use {shown(each)}, which it does not treat")
        for each in said.uses
        if is_wrong_use(plain(each), order)
    ]
    if sum(map(len, said.texts + free_text)) > MAX_TEXT:
        conflicts.append(
            Conflict("status", f"it has over {MAX_TEXT:,} characters of text, which is too much to read")
        )
    in_text, unjudged = check_sentences(in_dosage + in_notes, order)
    in_text += check_sentences(read_sentences(naming.remarks, order, catalogue), order)[0]
    return replace(
        order,
        conflicts=tuple(dict.fromkeys(conflicts + in_text)),
        unknown_words=(*naming.unknown_words, *said.unknown_words),
        unread=tuple(dict.fromkeys(naming.unread + said.unread + unjudged + unread_fields(body))),
    )


def orders_replaced(body: Resource) -> list[str]:
    """The ids of the orders that a write says it stops or takes the place of."""
    fields = [body.get("replaces"), body.get("priorPrescription")]
    references = [each for field in fields for each in strings(field)]
    references += strings([each.get("reference") for field in fields for each in objects(field)])
    return [referenced_id(each) for each in references]


def _drug_concept(body: Resource) -> Any:
    """The drug may also be a contained Medication, or the display of a reference."""
    contained = [each.get("code") for each in objects(body.get("contained"))]
    contained += [
        part.get("itemCodeableConcept")
        for each in objects(body.get("contained"))
        for part in objects(each.get("ingredient"))
        if part.get("isActive") is not False
    ]
    display = strings(dig(body, "medicationReference", "display"))
    concepts = [*objects([body.get("medicationCodeableConcept"), *contained]), *display]
    return concepts + strings(body.get("medicationCodeableConcept"))


def _free_text(body: Resource) -> list[str]:
    texts = notes(body) + strings(body.get("note")) + strings(body.get("patientInstruction"))
    return (
        texts
        + labels(body.get("orderDetail"))
        + labels(body.get("reasonCode"))
        + labels(body.get("statusReason"))
        + labels(dig(body, "substitution", "reason"))
        + labels(body.get("courseOfTherapyType"))
        + strings([each.get("valueString") for each in objects(body.get("extension"))])
        + [text_of_html(each[:MAX_TEXT]) for each in strings(dig(body, "text", "div"))]
    )


def _statements(body: Resource) -> Statements:
    said = Statements()
    dosages = objects(body.get("dosageInstruction"))
    for dosage in dosages:
        said.add_dosage(dosage)
    said.texts += strings(body.get("dosageInstruction"))
    doses = sum(
        max(1, sum("doseQuantity" in each for each in objects(one.get("doseAndRate")))) for one in dosages
    )
    if doses > 1 and (said.doses[1:] or any(one.get("text") for one in dosages[1:])):
        said.timings.append(Timing(extra=(f"{doses} dosages in one order",)))
    said.add_timing(body.get("occurrenceTiming"))
    if body.get("asNeededBoolean") or body.get("asNeededCodeableConcept"):
        said.timings.append(Timing(as_needed=True))
    if (refills := dig(body, "dispenseRequest", "numberOfRepeatsAllowed")) and not combined(
        said.timings
    ).every_hours:
        said.timings.append(Timing(extra=(f"{shown(refills)} refills",)))
    return said


def _with_dosage(order: Order, said: Statements, naming: Naming) -> Order:
    for directions in naming.directions:
        said.rates += [each for each in directions.amounts if each.is_rate and said.doses]
    named = [each for directions in naming.directions for each in directions.amounts if not each.is_rate]
    if said.doses and said.doses[0].unit in ("spray", "syringe", "vial", "bag"):
        named = _in_one_container(order) or named
    order = replace(
        order,
        strength=next((each for each in named if each.measures[0] not in ("count", "volume")), None),
        dose=next(iter(said.doses), None),
        rate=next(iter(said.rates), None),
        route=next(iter(said.routes), None),
        push=said.push,
        timing=combined(said.timings),
    )
    hours = said.hours + [each for rate in said.rates if (each := _hours_at(order, rate, named)) is not None]
    order = replace(order, duration_hours=next(iter(hours), None))
    return replace(order, conflicts=tuple(_disagreements(order, said, naming, hours)))


def _fill_from_text(said: Statements, in_dosage: list[Sentence], in_notes: list[Sentence]) -> None:
    """Take what no field gives from the free text. A note does not stand in for the dose or the route."""
    for sentence in in_dosage + in_notes:
        for instruction in sentence.instructions:
            directions = directions_of(instruction)
            if directions.rest[1:] and not (directions.amounts or has(f"{GIVE}|{OWN}", instruction)):
                continue
            timing = directions.timing
            stated = combined(said.timings)
            if not (stated.frequency or timing.implied or stated.as_needed > timing.as_needed):
                said.timings.append(replace(timing, extra=()))
            said.push |= directions.push and not directions.rest
            if not (said.hours or said.rates):
                said.hours += directions.hours
                said.rates += [each for each in directions.amounts if _is_infusion_rate(each, directions)]
            if sentence in in_dosage:
                said.routes += () if said.routes else directions.routes
                if not (said.doses or said.has_dose_field):
                    said.doses += [each for each in directions.amounts if not each.is_rate][:1]


def _is_infusion_rate(given: Amount, directions: Directions) -> bool:
    """A clearance is in mL/min too, and a day's total in mg/day."""
    return (
        given.is_rate
        and not given.unit.endswith("/d")
        and not (given.measures[0] == "volume" and directions.rest)
    )


def _hours_at(order: Order, rate: Amount, named: list[Amount]) -> float | None:
    """A rate in mL/h may also go by the volume in the name, as in "2 g in 100 mL"."""
    hourly = rate.to("mL/h")
    by_volume = (volume / hourly for each in named if hourly and (volume := each.to("mL")))
    return order.hours_at(rate) or next(by_volume, None)


def _disagreements(order: Order, said: Statements, naming: Naming, hours: list[float]) -> Iterator[Conflict]:
    if dose := order.dose:
        for other in said.doses[1:]:
            if not isclose(order.convert(other, dose.unit) or -1, dose.value):
                yield Conflict("dose", f"it gives the dose as {dose} and as {other}")
        for limit in said.limits:
            if (order.dose_in(limit.unit) or 0) > limit.value:
                yield Conflict("dose", f"its dose of {dose} is over its own limit of {limit}")
        every = None if order.timing.as_needed else order.timing.every_hours
        for limit in said.rate_limits:
            if every and limit.is_rate and (order.hours_at(limit) or 0) > every * 1.02:
                yield Conflict("dose", f"its doses add up to more than its own limit of {limit}")
        for limit in said.lifetime_limits:
            if (order.dose_in(limit.unit) or 0) * (2 if every else 1) > limit.value:
                yield Conflict("dose", f"its doses add up to more than its own limit of {limit}")
        yield from _too_strong(order, dose, naming)
    for other_hours in hours[1:]:
        if not isclose(other_hours, hours[0], rel_tol=1e-2):
            yield Conflict("dose", f"it runs over {hours[0]:g} h and over {other_hours:g} h")
    if order.rate and not hours and not all(order.rate.equals(other) for other in said.rates[1:]):
        yield Conflict("dose", f"it gives several rates: {' and '.join(map(str, said.rates[:5]))}")
    if len(routes := list(dict.fromkeys(said.routes))) > 1:
        yield Conflict("route", f"it gives several routes: {' and '.join(routes)}")
    if said.injected and order.route in ("oral", "nasal"):
        yield Conflict("route", f"its route is {order.route}, but its method is injection")
    for form, possible in naming.forms:
        if order.route and order.route not in possible:
            yield Conflict("route", f'its route is {order.route}, but its name has the form "{form}"')


def _too_strong(order: Order, dose: Amount, naming: Naming) -> Iterator[Conflict]:
    """A tablet may be weaker than the dose, but not stronger. Any part of a pack with an NDC may be given."""
    if naming.forms and any(system.endswith("/ndc") for system, _ in order.codes):
        return
    named = [each for directions in naming.directions for each in directions.amounts]
    if order.route == "nasal":  # A spray cannot be divided.
        named += _in_one_container(order)
    for each in named:
        given = order.dose_in(each.unit)
        if each.measures[1:] == ("mass",) and not dose.equals(each):
            yield Conflict("dose", f"its name gives {each}, and its dose is {dose}")
        elif each.measures[1:] == () and each.measures != ("volume",) and given and each.value > given * 1.02:
            yield Conflict("dose", f"its name gives {each}, which is more than its dose of {dose}")
    counts = [each for each in named if each.measures == ("count",)]
    counts += [each for each in named if each.measures == ("volume",) and order.route != "IV"]
    for each in counts:
        if (
            (whole := order.convert(each, dose.unit))
            and not isclose(whole, dose.value, rel_tol=0.02)
            and not _is_a_pack(order)
        ):
            yield Conflict("dose", f"its name gives {each}, which is not its dose of {dose}")
    in_usual_unit = max(dose.value, order.dose_in("mg") or 0)
    if naming.numbers[1:] or any(
        number > in_usual_unit for number in naming.numbers if dose.measures != ("count",)
    ):
        yield Conflict("dose", f"the strength in its name does not fit its dose of {dose}")


def _is_a_pack(order: Order) -> bool:
    """Whether the name's count or volume is that of a container, as in "5 mL vial" or "30 tablets per box"."""
    return has(
        "vials?|bottles?|box|pack|cups?|syringes?|ampou?les?|dispense|qty|kit",
        plain((order.name or "")[:MAX_FIELD]),
    )


def _in_one_container(order: Order) -> list[Amount]:
    """The 4 mg of "naloxone 4 mg/0.1 mL spray"."""
    found = re.search(r"([\d.]{1,12} ?[a-z]+) ?/ ?[\d.]+ ?ml", plain((order.name or "")[:MAX_FIELD]))
    return list(read_directions(found[1]).amounts) if found else []


def _with_due(order: Order, body: Resource, said: Statements, zone: tzinfo) -> Order:
    starts = [body.get("occurrenceDateTime"), dig(body, "occurrencePeriod", "start"), *said.starts]
    starts.append(dig(body, "dispenseRequest", "validityPeriod", "start"))
    end = dig(body, "occurrencePeriod", "end") or next(iter(said.ends), None)
    expiry = dig(body, "dispenseRequest", "validityPeriod", "end")
    expires = moment(expiry, zone) if isinstance(expiry, str) else None
    if expires and order.written_at and expires.date() < order.written_at.date():
        order = replace(
            order, conflicts=(*order.conflicts, Conflict("due", f"it expired on {expires.date()}"))
        )
    written = [each for each in starts if each is not None] or [each for each in [end] if each is not None]
    if not written:
        return order
    times = [moment(each, zone) if isinstance(each, str) else None for each in written]
    conflicts = list(order.conflicts)
    if None in times:
        conflicts.append(Conflict("due", f"{shown(written[times.index(None)])} is not a date or a time"))
    elif len({time.date() for time in times if time}) > 1:
        conflicts.append(Conflict("due", f"it is due at several times: {shown(written)}"))
    return replace(
        order,
        due=times[0],
        due_has_time=":" in str(written[0]),
        due_by=moment(end, zone) if isinstance(end, str) else None,
        conflicts=tuple(conflicts),
    )
