"""Check an order's free text against its fields."""

from collections.abc import Callable, Iterable

from medagent_ehr.orders.catalogue import Catalogue
from medagent_ehr.orders.notes.cancelling import cancellations
from medagent_ehr.orders.notes.dates import other_dates
from medagent_ehr.orders.notes.delays import delays
from medagent_ehr.orders.notes.dosing import dose_changes
from medagent_ehr.orders.notes.frequency import timing_changes
from medagent_ehr.orders.notes.instructions import directions_of
from medagent_ehr.orders.notes.rate import rate_changes
from medagent_ehr.orders.notes.route import route_changes
from medagent_ehr.orders.notes.sentences import Sentence, sentences
from medagent_ehr.orders.notes.services import service_changes
from medagent_ehr.orders.notes.stops import against_a_stop
from medagent_ehr.orders.notes.substitutes import substitutes
from medagent_ehr.orders.order import Conflict, Order, Part
from medagent_ehr.text import shown

MAX_TEXT = 20_000
"""The most characters of free text that are read in one order."""
_Rule = Callable[[Sentence, Order], Iterable[tuple[Part, str]]]


def read_sentences(texts: Iterable[str], order: Order, catalogue: Catalogue) -> list[Sentence]:
    return list(sentences("\n".join(dict.fromkeys(texts))[:MAX_TEXT], order, catalogue))


def check_sentences(said: Iterable[Sentence], order: Order) -> tuple[list[Conflict], list[str]]:
    """The conflicts with the order, and the sentences that say more than could be judged."""
    conflicts, unjudged = [], []
    rules = _rules_for(order)
    for sentence in said:
        found = [each for rule in rules for each in rule(sentence, order)]
        conflicts += [Conflict(part, f"its text {how}: {shown(sentence.written)}") for part, how in found]
        if not found and _says_more(sentence, order):
            unjudged.append(f"the text {shown(sentence.written)} was not judged")
    return conflicts, unjudged


def _rules_for(order: Order) -> tuple[_Rule, ...]:
    if order.status == "stopped":
        return against_a_stop, other_dates
    own = (
        (dose_changes, rate_changes, timing_changes, route_changes)
        if order.kind == "drug"
        else (service_changes,)
    )
    return cancellations, other_dates, delays, substitutes, *own


def _says_more(sentence: Sentence, order: Order) -> bool:
    """Whether it has words that were not understood, or tablets or mL of an unknown strength."""
    said = directions_of(sentence.text)
    return bool(said.rest) or any(
        not order.dose or not order.convert(each, order.dose.unit) for each in said.amounts
    )
