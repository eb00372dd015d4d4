"""Find the instructions in a note that give another dose than the order's fields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import isclose

from medagent_ehr.orders.amounts import AMOUNT, Amount
from medagent_ehr.orders.directions import Directions, read_directions
from medagent_ehr.orders.notes.commands import ADJUSTS
from medagent_ehr.orders.notes.instructions import (
    MULTIPLE,
    directions_of,
    doses_in,
    instructions_for_dosing,
    may_repeat,
)
from medagent_ehr.orders.notes.sentences import GIVE, IF, OWN, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import NUMBER, any_of

_SMALL_VOLUME, _MOST_ML = ("subcutaneous", "nasal"), 2
_BARE_DOSE = re.compile(
    rf"\b(?:dose(?: (?:is|of|to|should be)|:)|give|make it|take) ({NUMBER})(?= *$| (?:instead|now))"
)
_CHANGED = any_of(
    r"(?:doubl(?:e|ing)|triple|quadruple|halve)(?![ -]check| times?| glov)|half (?:am|in the morning)"
    r"|half (?:of )?(?:the|this|your|a)? ?(?:dose|tablet|amount)|give half(?! an hour)"
    r"|(?:dose|it|tablets?) (?:in|by) half"
    r"|(?:twice|\d+ ?(?:x|times)) (?:the|this|that|as much)|tenfold|\d+-fold|taper"
    r"|escalate the dose|(?:up-?titrate|titrate up)"
    r"|(?:increase|decrease|reduce|raise|lower)(?: (?:the|your|this|it|dose))* (?:by|to|each|every|daily|weekly)"
    r"|(?:increase|decrease|reduce|raise|lower) (?:the |your )?dose|as much as|(?:loading|bolus) dose|load with"
    r"|(?:each|both|per) nostrils?|through (?:each|both) (?:of the 2 )?lines"
    r"|(?:syringe|injection|mg|units) (?:on|in|into) (?:each|both) "
    r"(?:side|thigh|arm)s?|at least \d+ ?(?:units|mg|mcg|meq|g)|as (?:a )?(?:line )?(?:flush|lock)"
)
# The dose is left to a rule or to someone's choice, so the order's own figure no longer holds.
_OPEN_DOSE = any_of(
    r"(?:treatment|therapeutic|high|weight[ -]based|meningitis|obstetric|maximum)[ -](?:dose|dosing)"
    r"|sliding scale|ad lib"
    r"|as (?:often|many|frequently) as|(?:by|per|according to) (?:body )?weight"
    r"|(?:couple|pair|handful|few|several)(?: of)? (?:tablets|tabs|pills|capsules|doses)"
)
_READ_OTHERWISE = any_of(
    r"(?:per|for each|for every) (?:kg|kilo(?:gram)?)(?! ?\d)"
    r"|(?:mcg|mg|g|meq|units?)(?: here| above)? (?:stands for|means|should read) (?:milli|micro|m?c?g|gram)[a-z]*"
)
_FOR_THE_DAY = any_of(
    r"(?:amount|dose|figure)(?: shown| above| listed)? is (?:the |a )?(?:total for the day|day's total|daily total)"
    r"|(?:split|divide) (?:it|this|(?:the|this) (?:dose|amount)|the [\d.]+ ?[a-z]+) (?:between|across|over|into)"
)
_ELEMENTAL = any_of(r"(?:as|is|means|refers to|of|in) (?:the )?elemental|^elemental")
_THE_DOSE = re.compile(rf"(?:(?:the|your|this|it|dose|{OWN}) )*(?:(?:to|by) )?(?:\d|full|therapeutic|$)")
_MEASURES_OUT = re.compile(
    r"\b(?:give|inject|take|draw(?: up)?|withdraw|administer) [\d.]+ ?ml\b"
    r"|ml (?:of|from) (?:the |an? )?[\d.]+ ?[a-z]+/[\d. ]*ml"
)


def dose_changes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    text = sentence.text
    if _draws_up_another_dose(sentence, order):
        yield "dose", "gives a volume that holds another dose"
    if _is_as_elemental(text, order) or (sentence.instructions and is_asked(_READ_OTHERWISE, text)):
        yield "dose", "gives its figure another meaning"
    if (order.timing.every_hours or 24) < 24 and is_asked(_FOR_THE_DAY, text):
        yield "dose", "makes its dose the total for a day"
    if sentence.is_certain and any(_THE_DOSE.match(each.what) for each in sentence.that(ADJUSTS)):
        yield "dose", "gives another dose"
    for instruction in instructions_for_dosing(sentence):
        said = directions_of(instruction)
        if _leaves_dose_open(instruction, order):
            yield "dose", "leaves the dose open"
        if _is_another_count(said, sentence, order):
            yield "dose", "gives a count that is not known to make its dose"
        is_allowed = may_repeat(sentence, order) and has("nostrils?", instruction)
        is_allowed |= _is_the_days_total(said, sentence, order)
        if not is_allowed and _is_another_dose(instruction, said, order, has(IF, text)):
            yield "dose", "gives another dose"


def _is_as_elemental(text: str, order: Order) -> bool:
    """A salt's dose by weight that is said to be the weight of its element is several times the dose."""
    if not (order.dose and order.dose.to("mg") and is_asked(_ELEMENTAL, text)):
        return False
    return all(order.dose.equals(each) for each in read_directions(text).amounts)


def _is_the_days_total(said: Directions, sentence: Sentence, order: Order) -> bool:
    every, doses = order.timing.every_hours, doses_in(said)
    if not (order.dose and every and every < 24 and len(doses) == 1 and has("total", sentence.text)):
        return False
    return isclose(order.convert(doses[0], order.dose.unit) or 0, order.dose.value * 24 / every)


def _draws_up_another_dose(sentence: Sentence, order: Order) -> bool:
    """As in "draw 1 mL from the 20,000 units/mL vial". The strength may also be in the drug's name."""
    amounts = read_directions(sentence.text).amounts
    volumes = [volume for each in amounts if (volume := each.to("mL"))]
    strengths = [each for each in (*amounts, order.strength) if each and each.unit.endswith("/mL")]
    if not (order.dose and strengths and len(volumes) == 1 and _MEASURES_OUT.search(sentence.text)):
        return False
    given = replace(order, strength=strengths[0]).convert(Amount(volumes[0], "mL"), order.dose.unit)
    return given is not None and not isclose(given, order.dose.value, rel_tol=0.02)


def _is_another_dose(instruction: str, said: Directions, order: Order, conditional: bool) -> bool:
    if _CHANGED.search(instruction):
        return not (conditional and has("reduce|decrease|lower", instruction))
    if not (dose := order.dose):
        return False
    if (bare := _BARE_DOSE.search(instruction)) and float(bare[1]) not in (1, dose.value):
        return True
    if order.strength and dose.measures in (("count",), ("volume",)):  # One 5 mg tablet is a dose of 5 mg.
        unit = order.strength.unit.partition("/")[0]
        dose = Amount(value, unit) if (value := order.dose_in(unit)) else dose
    if has("and|then|plus", instruction) and (doses := doses_in(said))[1:]:
        # Several doses make up one, or they are each of a day's doses.
        fill_a_day = len(doses) * (order.timing.every_hours or 0) == 24 and not has("now", instruction)
        total = sum(order.convert(each, dose.unit) or 0 for each in doses)
        return not (isclose(total, dose.value) or (fill_a_day and all(map(dose.equals, doses))))
    for given in said.amounts:
        value = order.convert(given, dose.unit)
        if (
            given.measures == ("volume",)
            and order.route in _SMALL_VOLUME
            and (given.to("mL") or 0) > _MOST_ML
        ):
            return True
        is_measured_out = given.measures == ("count",) or (given.measures == ("volume",) and not said.rest)
        if (is_measured_out and value is not None) or given in doses_in(said):
            is_strength = value and value < dose.value and _is_a_strength(instruction)
            is_strength = is_strength and not MULTIPLE.search(instruction)
            if not is_strength and not isclose(value or 0, dose.value, rel_tol=0.02):
                return True
    return False


def _leaves_dose_open(instruction: str, order: Order) -> bool:
    """An infusion is titrated as it runs, and a tablet from one visit to the next. An injection's dose is fixed."""
    if order.rate or order.timing.continuous or (order.product and order.product.rescue):
        return False
    if has(
        "(?:choose|decide|pick)s?(?: on)? (?:the |their |his |her |own )*(?:amount|dose|how m[a-z]+)",
        instruction,
    ):
        return True
    if has("titrate", instruction) and order.route != "oral" and not has("glucose|sugars?", instruction):
        return True
    asked = has(f"{GIVE}|applies", instruction) or _OPEN_DOSE.fullmatch(instruction)
    return bool(asked and _OPEN_DOSE.search(instruction)) and not AMOUNT.search(instruction)


def _is_another_count(said: Directions, sentence: Sentence, order: Order) -> bool:
    """With no strength in the name, "2 tablets" is the dose only if the note or the catalogue makes it so."""
    if not (dose := order.dose):
        return False
    stated = doses_in(read_directions(sentence.text))
    usual = order.product.tablets if order.product else ()
    for count in said.amounts:
        if count.measures != ("count",) or count.value == 1 or order.convert(count, dose.unit) is not None:
            continue
        totals = [Amount(each.value * count.value, each.unit) for each in stated or usual]
        totals += [] if has("each|apiece", sentence.text) else stated
        if not any(isclose(order.convert(each, dose.unit) or 0, dose.value) for each in totals):
            return True
    return False


def _is_a_strength(instruction: str) -> bool:
    """As in "use 20 mEq tablets"."""
    return bool(
        re.search(rf"{AMOUNT.pattern} (?:tablets|tabs|capsules|caps|packets|vials|bags|each)", instruction)
    )
