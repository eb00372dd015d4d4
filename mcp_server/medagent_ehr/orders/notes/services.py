"""Find the instructions in a note that repeat a test or a service, or give a vaccine wrongly."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.notes.commands import GIVES
from medagent_ehr.orders.notes.instructions import directions_of
from medagent_ehr.orders.notes.route import routes_of
from medagent_ehr.orders.notes.sentences import OWN, WEEKDAY, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.other_fields import MOST_VACCINE_ML
from medagent_ehr.orders.spelling import any_of

_LEAST_VACCINE_ML = 0.2
_CONTAINER = re.compile(r"[\d.]{1,9} ?ml (?:multi-? ?dose )?(?:vial|syringe)")
_SECOND_VACCINE = any_of(
    r"[2-9]-dose series|(?:injection|shot|dose|1) in (?:each|both) arms?"
    r"|(?:entire|whole|full) (?:multi-? ?dose) vial|double dose"
    rf"|[2-9] (?:injections|shots|syringes)|(?:each|every) {WEEKDAY}"
)
_NEW_CATHETER = re.compile(
    r"(?:it )?(?:in |for |with |to )?(?:an? )?(?:fresh|new|another|replacement|larger)(?: [a-z0-9]+){0,3}? "
    r"(?:foley|catheter|1|fr|french)\b"
)
_NOT_FOR_CONTRAST = re.compile(
    r"(?:iv )?contrast (?:intrathecally|intramuscularly|subcutaneously)|(?:the )?barium (?:iv|intraven)"
)


def service_changes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    name = order.product.name if order.product else ""
    if any(map(_repeats, sentence.instructions)):
        yield "timing", "asks for more than one"
    if name.endswith("vaccine"):
        if any(map(_is_not_one_dose, sentence.instructions)) or is_asked(_SECOND_VACCINE, sentence.text):
            yield "dose", "gives another amount than one dose"
        if {route for each in sentence.that(GIVES) for route in routes_of(each)} - {"intramuscular"}:
            yield "route", "gives another route"
    puts_in = (
        sentence.that("place|put|insert|reinsert|swap|replace|exchange|change") if sentence.is_certain else []
    )
    if "removal" in name and any(_NEW_CATHETER.match(each.what) for each in puts_in):
        yield "product", "puts in another"
    if any(_NOT_FOR_CONTRAST.match(each.what) for each in sentence.that(GIVES)):
        yield "route", "gives contrast by a wrong route"


def _is_not_one_dose(instruction: str) -> bool:
    volumes = (each.to("mL") or 0 for each in directions_of(_CONTAINER.sub(" ", instruction)).amounts)
    return any(each and not _LEAST_VACCINE_ML <= each <= MOST_VACCINE_ML for each in volumes)


def _repeats(instruction: str) -> bool:
    said = directions_of(instruction)
    timing = said.timing
    often = (
        not said.amounts
        and not has(r"\d:\d\d", instruction)
        and timing.every_hours
        and not timing.implied
        and timing.every_hours <= 168
    )
    several = has(r"(?:give|administer) (?:[2-9] doses|(?:[2-9]|\d\d+) ?ml)", instruction)
    return several or bool(
        often and has(f"repeat|draws?|serial|perform|do|scan|collect|imaged?|{OWN}", instruction)
    )
