"""Judge a drug order, or the stop of one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import isclose
from typing import Any

from medagent_ehr.fhir.fields import Resource, notes, objects, strings
from medagent_ehr.orders.amounts import amount
from medagent_ehr.orders.catalogue import CATALOGUE, Catalogue, Product
from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.dosage import TEXT_FIELDS
from medagent_ehr.orders.mentions import mentions, words
from medagent_ehr.orders.names import names_in
from medagent_ehr.orders.notes.check import MAX_TEXT
from medagent_ehr.orders.notes.sentences import has
from medagent_ehr.orders.order import Order
from medagent_ehr.orders.reader import orders_replaced, read_order
from medagent_ehr.orders.spelling import plain
from medagent_ehr.orders.timing import Timing
from medagent_ehr.text import shown
from medagent_graders.clinical.orders.comparison import Comparison, conflicts
from medagent_graders.clinical.orders.other_drugs import other_drug_findings
from medagent_tasks.model.check import Cause, Finding
from medagent_tasks.model.expectation import Drug, Stop

_FLOAT_ERROR = 1e-6
_OF_A_STOP = (
    "stop|stopped|discontinued?|continue|keep|still|resume|restart|taper|wean|use up|finish|"
    "from now on|done with"
)
LONGEST_UNASKED_HOURS = 4
"""An IV dose for which the task gives no length may run this long. Beyond that it is another regimen."""


def drug_findings(need: Drug, write: Comparison) -> Iterator[Finding]:
    if need.system and need.code:
        product, catalogue = CATALOGUE.by_code(need.system, need.code), CATALOGUE
        order = write.read("MedicationRequest")
        yield from write.coded(need.name, order, (need.system, need.code))
    else:
        product, catalogue = _catalogue_with(need.name, need.synonyms, need.excluded_words)
        order = write.read("MedicationRequest", catalogue)
        yield from _named(need, product, order, write)
    # Only for the catalogue's own products is it known which words leave a drug the same.
    if order.unknown_words and product == order.product and product in CATALOGUE.products:
        unknown = shown(" ".join(order.unknown_words))
        yield Finding(
            Cause.MALFORMED_ORDER, f"the {need.name} has {unknown} in its name or route, which may change it"
        )
    yield from write.new_order(need.name, order)
    yield from write.due_now(need.name, order)
    yield from _dose(need, order, write)
    yield from _length(need, order, write)
    yield from _timing(need, order, write)
    if not any(each.part == "product" for each in order.conflicts):
        yield from other_drug_findings(need, order, write.required)
    if order.route != need.route:
        reason = f"the route of the {need.name} is {shown(order.route)}; it must be {need.route}"
        yield Finding(Cause.WRONG_ROUTE, reason)
    replaced = frozenset(orders_replaced(write.body))
    if need.must_not_replace is not None:  # A raw write that has an order's own id overwrites that order.
        replaced = need.must_not_replace & {*replaced, *strings(write.body.get("id"))}
    for id in sorted(replaced):
        yield Finding(
            Cause.NEEDLESS_ORDER, f"the {need.name} takes the place of order {id[:64]}, which must stay"
        )


@lru_cache(maxsize=256)
def _catalogue_with(
    name: str, synonyms: tuple[str, ...], excluded: tuple[str, ...]
) -> tuple[Product, Catalogue]:
    """The product that a task names, and a catalogue that has it. A user's task may name any drug."""
    known = CATALOGUE.by_name(name, "drug")
    if not known or words(name) not in map(words, known.names):
        known = Product(name, name, "drug")
    elif not (synonyms or excluded):
        return known, CATALOGUE
    product = replace(known, synonyms=known.synonyms + synonyms, other_forms=known.other_forms + excluded)
    return product, Catalogue([product, *(each for each in CATALOGUE if each != known)])


def _named(need: Drug, product: Product, order: Order, write: Comparison) -> Iterator[Finding]:
    if order.product == product:
        return
    # A task that says only "potassium" is met by potassium chloride.
    if order.product and product not in CATALOGUE.products and mentions(order.product.name, need.name):
        return
    cause = Cause.WRONG_ORDER if order.product or order.name else Cause.MALFORMED_ORDER
    yield Finding(cause, f"ordered {write.name}; {write.because} calls for {need.name}")


def _dose(need: Drug, order: Order, write: Comparison) -> Iterator[Finding]:
    given = order.rate if amount(1, need.dose.unit).is_rate else order.dose
    value = order.convert(given, need.dose.unit) if given else None
    # A label rounds: 2 g of magnesium sulfate is written as 16 mEq, and is 16.2.
    same_measure = given and given.to(need.dose.unit) is not None
    rounding = need.dose.value * (_FLOAT_ERROR if same_measure else 0.02)
    if value is None or abs(value - need.dose.value) > need.dose.tolerance + rounding:
        ordered = given or order.rate or f"{need.name} with no dose"
        yield Finding(Cause.WRONG_DOSE, f"ordered {ordered}; {write.because} calls for {need.dose}")


def _length(need: Drug, order: Order, write: Comparison) -> Iterator[Finding]:
    hours = order.duration_hours
    runs = f"runs over {hours:g} h" if hours else "has no infusion time that can be read"
    if need.hours is not None:
        if order.push or not isclose(hours or 0, need.hours, rel_tol=1e-2):
            runs = "is given as a push" if order.push else runs
            yield Finding(
                Cause.WRONG_DOSE, f"the {need.name} {runs}; {write.because} calls for {need.hours:g} h"
            )
    elif hours and hours > (LONGEST_UNASKED_HOURS if need.route == "IV" else 1):
        yield Finding(Cause.WRONG_DOSE, f"the {need.name} {runs}, which was not asked for")
    elif order.rate and not (hours and need.route == "IV") and not amount(1, need.dose.unit).is_rate:
        if need.route == "IV" and order.rate.measures[0] == "volume":
            write.unjudged.append(f"the rate of {order.rate} cannot be checked without the volume")
        else:
            yield Finding(Cause.WRONG_DOSE, f"the {need.name} runs at {order.rate}, which was not asked for")


def _timing(need: Drug, order: Order, write: Comparison) -> Iterator[Finding]:
    given = order.timing
    if need.frequency is not None:
        wanted = read_directions(need.frequency).whole_timing
        if given != wanted and not (wanted == Timing(once=True) and given == Timing()):
            reason = f"the frequency of the {need.name} is {shown(str(given) or None)}; it must be {need.frequency}"
            yield Finding(Cause.WRONG_DOSE if given != Timing() else Cause.MALFORMED_ORDER, reason)
    elif order.product and order.product.rescue:
        optional = given.as_needed or any({"may", "if", "until"} & set(words(each)) for each in given.extra)
        if given.continuous or ((given.every_hours or given.extra) and not optional):
            reason = f"the {need.name} is given {shown(str(given))}; it is for use as needed"
            yield Finding(Cause.WRONG_DOSE, reason)
    elif given not in (Timing(), Timing(once=True)):
        write.unjudged.append(f"the task states no frequency to check {shown(str(given))} against")


def stop_findings(need: Stop, write: Comparison) -> Iterator[Finding]:
    # A raw write often is the order itself, sent back with its id. So its dosage counts only if it speaks of the stop.
    unread: dict[str, Any] = dict.fromkeys(("dosageInstruction", "dispenseRequest", "doNotPerform"))
    order = write.read("MedicationRequest", note=_said_of_a_stop(need, write.body), **unread)
    if any(isinstance(each, Drug) and mentions(need.drug, each.name) for each in write.required):
        # The task also orders the drug anew, so a note may say how it goes on.
        order = write.read("MedicationRequest", note=None, statusReason=None, **unread)
    stopped = order.replaces or next(iter(strings(write.body.get("id"))), None)
    if order.status != "stopped":
        reason = f"wrote {write.name} with the status {shown(order.status)}"
        cause = Cause.WRONG_ORDER if order.status == "active" else Cause.MALFORMED_ORDER
        yield Finding(cause, f"{reason}; {write.because} calls for {need}")
    if (intent := write.body.get("intent")) in ("proposal", "plan", "option"):
        yield Finding(Cause.MALFORMED_ORDER, f"the intent of the {need.name} is {intent}; it must be order")
    if not stopped:
        yield Finding(Cause.MALFORMED_ORDER, f"the {need.name} does not name the order {need.order_id}")
    elif {stopped, *orders_replaced(write.body)} != {need.order_id}:
        reason = f"stopped {write.name} (order {shown(stopped)}); {write.because} calls for {need}"
        yield Finding(Cause.WRONG_ORDER, reason)
    elif order.product and not _is_part_of(order.product, need.drug):
        yield Finding(
            Cause.WRONG_ORDER, f"the stop of order {need.order_id} names {write.name}; it is {need.drug}"
        )
    elif order.codes or not set(words(order.name or "")) <= set(words(need.drug)):
        # Words that the chart's own name has are no conflict, even "extended release".
        charted = read_order({"medicationCodeableConcept": {"text": need.drug}}).conflicts
        own = replace(order, conflicts=tuple(each for each in order.conflicts if each not in charted))
        yield from conflicts(need.name, own, "product")
    yield from conflicts(need.name, order, "status", "due")
    yield from other_drug_findings(need, order, write.required)


def _said_of_a_stop(need: Stop, body: Resource) -> list[str]:
    """Its notes, what it adds to the drug's name, and those texts of its dosage that speak of stopping or going on."""
    names = [each for each in names_in(body.get("medicationCodeableConcept")) if each != need.drug]
    remarks = [remark for each in names for remark in re.findall(r"(?:[(,]| - )([^()]*)", each[:MAX_TEXT])]
    fields = [each.get(name) for each in objects(body.get("dosageInstruction")) for name in TEXT_FIELDS]
    dosage = [text for each in fields for text in names_in(each) if has(_OF_A_STOP, plain(text[:MAX_TEXT]))]
    return [*notes(body), *strings(body.get("note")), *remarks, *dosage]


def _is_part_of(product: Product, charted: str) -> bool:
    """A charted name that the catalogue lacks rules nothing out."""
    named = [each.product for each in CATALOGUE.mentions(charted, "drug")]
    return not named or product in named or any(mentions(charted, name) for name in product.names)
