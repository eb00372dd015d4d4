"""Find the instructions in a note that give a drug or a vaccine by another way than its fields do."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.names import SLOW_RELEASE
from medagent_ehr.orders.notes.commands import GIVES, Command
from medagent_ehr.orders.notes.instructions import directions_of, doses_in, instructions_for_dosing
from medagent_ehr.orders.notes.phrases import DETERMINER, DO, DO_NOT, THE_ORDER
from medagent_ehr.orders.notes.sentences import GIVE, OTHER, OWN, Sentence, has
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import any_of, plain

_NOT_BY = re.compile(rf"\b{DO_NOT} (?:{DO})(?: (?:{DETERMINER}|{THE_ORDER}))* ([a-z ]+)$")

# Ways in that a command implies, though they are no route's name.
_IMPLIED = {
    "IV": any_of(
        r"(?:through|into|via|down) (?:the |an? |his |her )?(?:cannula|line|drip|port|(?:[a-z]+ )?vein)"
    ),
    "oral": any_of(r"drink it|on(?:to)? the tongue|(?:in|into) (?:juice|food|milk|applesauce)"),
    "topical": any_of(r"swish and spit"),
    "intrathecal": any_of(r"lumbar (?:drain|puncture)|spinal (?:catheter|needle)|ommaya"),
}
_IT = (
    rf"(?:(?:the|this|each|oral|whole|same) )*(?:it|them|{OWN}|dose|solution|liquid|tablets?|capsules?|syringe"
    rf"|contents)\b"
)
_BY = r"(?:by|via|into|in|through|onto|on|down|under|[a-z]+ly)\b"


def route_changes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    if sentence.that("crush|chew|grind") and has(
        SLOW_RELEASE, f"{plain(order.name or '')} {sentence.written}"
    ):
        yield "product", "breaks up a slow-release form"
    if not (route := order.route):
        return
    if sentence.is_certain and (found := _NOT_BY.search(sentence.text)):
        by = read_directions(found[1])
        if route in by.routes and not (by.rest or by.push):
            yield "route", "forbids its route"
    named = [each for command in sentence.that(GIVES) for each in routes_of(command)]
    for instruction in instructions_for_dosing(sentence):
        said = directions_of(instruction)
        # In "IV morphine", the route is the other drug's.
        describes_another = f"{instruction} {OTHER}" in sentence.text and not has(GIVE, instruction)
        if not describes_another and (has(f"{GIVE}|route", instruction) or not said.rest or doses_in(said)):
            named += said.routes
        if doses_in(said) or instruction.startswith("swish"):
            named += [route for route, way in _IMPLIED.items() if way.search(instruction)]
        if route == "oral" and re.search(r"(?:^|and |then )(?:inject|infuse)\b", instruction):
            named.append("injection")
    if set(named) - {route}:
        yield "route", "gives another route"


def routes_of(command: Command) -> list[str]:
    """The routes by which a command gives the order's own product."""
    what = re.split(
        rf"\b(?:not|never|without|instead|rather|before|after|if|when|for|until)\b|{OTHER}", command.what
    )[0]
    if not re.match(f"{_IT}|{_BY}", what):
        return []
    said = f"{command.verb} {what}"
    return [*directions_of(said).routes, *(route for route, way in _IMPLIED.items() if way.search(said))]
