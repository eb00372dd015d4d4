"""Find the instructions in a note that give another rate, or another total for a day, than the order's fields."""

import re
from collections.abc import Iterator
from math import isclose

from medagent_ehr.orders.directions import Directions, read_directions
from medagent_ehr.orders.notes.instructions import directions_of, instructions_for_dosing
from medagent_ehr.orders.notes.sentences import GIVE, Sentence, has
from medagent_ehr.orders.order import Order, Part

_LONGEST_PUSH_HOURS = 5 / 60


def rate_changes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    if _runs_at_another_rate(sentence, order):
        yield "dose", "gives another rate"
    for instruction in instructions_for_dosing(sentence):
        said = directions_of(instruction)
        if _is_another_rate(said, order, has(GIVE, instruction) or not said.rest):
            yield "dose", "gives another rate"


def _runs_at_another_rate(sentence: Sentence, order: Order) -> bool:
    """As in "1 g in 100 mL at 400 mL/h", for an infusion of an hour."""
    amounts = read_directions(re.sub(r"\bflush.*", "", sentence.written)).amounts
    volumes = [volume for each in amounts if (volume := each.to("mL"))]
    rates = [rate for each in amounts if (rate := each.to("mL/h"))]
    if not (order.duration_hours and len(volumes) == len(rates) == 1 and sentence.is_certain):
        return False
    return not isclose(volumes[0] / rates[0], order.duration_hours, rel_tol=0.1)


def _is_another_rate(said: Directions, order: Order, asked: bool) -> bool:
    stated = list(said.hours) if asked or said.amounts else []
    for rate in (each for each in said.amounts if each.is_rate):
        hours = order.hours_at(rate)
        if rate.unit.endswith("/d"):  # A day's total.
            if hours and not isclose(hours, order.timing.every_hours or 24, rel_tol=0.02):
                return True
        elif order.rate and rate.measures == order.rate.measures:
            if not rate.equals(order.rate):
                return True
        elif hours:
            stated.append(hours)
    if not order.duration_hours:
        return False
    return (said.push and asked and order.duration_hours > _LONGEST_PUSH_HOURS) or any(
        not isclose(each, order.duration_hours, rel_tol=0.02) for each in stated
    )
