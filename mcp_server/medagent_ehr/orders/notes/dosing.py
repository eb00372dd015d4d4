"""Find the instructions in a note that give another dose or rate than the order's fields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import isclose

from medagent_ehr.orders.amounts import AMOUNT, Amount
from medagent_ehr.orders.directions import Directions, read_directions
from medagent_ehr.orders.notes.commands import ADJUSTS, GIVES
from medagent_ehr.orders.notes.sentences import GIVE, IF, OWN, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import NUMBER, any_of

_DRUG_MEASURES = ("mass", "charge", "substance", "activity")
LONGEST_PUSH_HOURS = 5 / 60
_SMALL_VOLUME, _MOST_ML = ("subcutaneous", "nasal"), 2
# Amounts that are no dose: a step of a protocol, a result, a weight, and the working of a sum.
_NO_DOSE = re.compile(
    rf"{NUMBER} ?[a-z]+(?: (?:of )?[a-z]+)?(?: (?:per|for each|for every) | ?/ ?)0?\.\d+(?! ?ml)"
    rf"|{NUMBER} ?[a-z/]+ (?:below|under|above(?= \d| goal)|short|deficit|(?:of )?elemental)|{NUMBER} ?kg\b"
    rf"|\b(?:k|mg|potassium|magnesium|goal|target|deficit|below|is) (?:of )?\d\.\d+ ?(?:meq|mmol|mg)\b(?!/)"
    rf"|/ ?0?\.\d+\)? ?x ?{NUMBER} ?[a-z]*|[\d(][^=:]*[x/][^=:]*=(?= ?\d)"
)
_MULTIPLE = re.compile(
    rf"(?<![\d.])(?P<a>\d\d?) ?(?:x ?| (?:[a-z]+s of )?)(?P<each>{NUMBER})(?P<unit> ?(?:meq|mg|mcg|g|units)\b)"
    rf"|(?P<one>{NUMBER})(?P<of> ?(?:meq|mg|mcg|g|units))(?: tab[a-z]*)? ?x ?(?P<b>[2-9]\d?)\b(?! ?(?:dos|day|week))"
)
_BARE_DOSE = re.compile(
    rf"\b(?:dose(?: (?:is|of|to|should be)|:)|give|make it|take) ({NUMBER})(?= *$| (?:instead|now))"
)
_CHANGED = any_of(
    r"(?:doubl(?:e|ing)|triple|quadruple|halve)(?![ -]check| times?| glov)|half (?:am|in the morning)"
    r"|half (?:of )?(?:the|this|your|a)? ?(?:dose|tablet|amount)|give half"
    r"|(?:dose|it|tablets?) (?:in|by) half"
    r"|(?:twice|\d+ ?(?:x|times)) (?:the|this|that|as much)|tenfold|\d+-fold|taper"
    r"|escalate the dose|(?:up-?titrate|titrate up)"
    r"|(?:increase|decrease|reduce|raise|lower)(?: (?:the|your|this|it|dose))* (?:by|to|each|every|daily|weekly)"
    r"|(?:increase|decrease|reduce|raise|lower) (?:the |your )?dose|as much as|(?:loading|bolus) dose|load with"
    r"|(?:each|both|per) nostrils?|(?:syringe|injection|mg|units) (?:on|in|into) (?:each|both) "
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
    r"|(?:dose|amount|figure)(?: shown)? (?:is|means) (?:the |(?:expressed |given )?as )?elemental"
    r"|(?:mcg|mg|g|meq|units?)(?: here| above)? (?:stands for|means|should read) (?:milli|micro|m?c?g|gram)[a-z]*"
)
_FOR_THE_DAY = any_of(
    r"(?:amount|dose|figure)(?: shown| above| listed)? is (?:the |a )?(?:total for the day|day's total|daily total)"
    r"|(?:split|divide) (?:it|this|the dose|the [\d.]+ ?[a-z]+) (?:between|across|over|into)"
)
_DAILY_TOTAL = re.compile(
    rf"(?:total daily dose|daily total|day's total)(?: is| of|:)? (?P<after>{NUMBER} ?[a-z]+)(?![a-z/]| per)"
    rf"|(?:the |total of )?(?P<before>{NUMBER} ?[a-z]+)"
    rf"(?: total (?:per|a) day|(?= in \d divided)"
    rf"| is (?:the |a )?(?:total daily dose|daily total|day's total|total for the day))"
)
_DIVIDED = re.compile(r"(?<=day)(?: of [a-z]*)? +in (\d) (?:divided |equal )?doses")
# A figure that a clause speaks of, or that belongs to another drug: "the 30 mg renal dose", "from HCTZ 25 mg".
_SPOKEN_OF = re.compile(
    rf"\bthe {NUMBER} ?[a-z]+\b(?! is (?:the|a) (?:total|da))"
    rf"|\b(?:from|on|by|taking|due to) (?!day)[a-z]{{4,}} {NUMBER} ?[a-z]"
    r"|\b(?:converts?|equals|corresponds) to\b"
)
_OWN_SUBJECT = re.compile(r"(?:the )?(?:correct |actual |intended |real )?(?:dose|rate)\b")
_NOT_COMMANDS = re.compile(r"\b(?:not|n't) [a-z]+")


def directions_of(instruction: str) -> Directions:
    """Read one instruction, with "2 x 20 mEq" as 40 mEq."""
    text = _DAILY_TOTAL.sub(lambda found: f"{found['after'] or found['before']}/day", instruction)
    text = _DIVIDED.sub(r" \1 times a day", text.replace(OWN, ""))
    text = re.sub(
        r"(?<![\d.])([2-9]) (?:of (?:the|these|your) )?(?:[a-z]+ ){0,2}?(?=tablets|capsules|pills)",
        r"\1 ",
        text,
    )
    text = _MULTIPLE.sub(_multiplied, _NO_DOSE.sub(" ", text))
    text = re.sub(
        r"\b(?:iv|oral|po) (?:fluids?|access|contrast|intake|hydration|site)|pr interval", " ", text
    )
    text = re.sub(
        r"\b(infuse|run|push)((?: it)?) (?:in|for|within) (?=\d+ ?(?:min|h|sec))", r"\1\2 over ", text
    )
    return read_directions(text)


def _multiplied(found: re.Match[str]) -> str:
    total = float(found["a"] or found["b"]) * float(found["each"] or found["one"])
    return f"{total:f}{found['unit'] or found['of']}"


def dose_changes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    if _draws_up_another_dose(sentence, order):
        yield "dose", "gives a volume that holds another dose"
    if sentence.instructions and is_asked(_READ_OTHERWISE, sentence.text):
        yield "dose", "gives its figure another meaning"
    if (order.timing.every_hours or 24) < 24 and is_asked(_FOR_THE_DAY, sentence.text):
        yield "dose", "makes its dose the total for a day"
    for command in sentence.that(ADJUSTS) if sentence.is_certain else ():
        if re.match(
            rf"(?:(?:the|your|this|it|dose|{OWN}) )*(?:(?:to|by) )?(?:\d|full|therapeutic|$)", command.what
        ):
            yield "dose", "gives another dose"
    for instruction in instructions_for_dosing(sentence):
        said = directions_of(instruction)
        if _leaves_dose_open(instruction, order):
            yield "dose", "leaves the dose open"
        if _is_another_count(said, sentence, order):
            yield "dose", "gives a count that is not known to make its dose"
        is_allowed = may_repeat(sentence, order) and has("nostrils?", instruction)
        is_allowed |= _is_the_days_total(said, sentence, order)
        if not is_allowed and _is_another_dose(instruction, said, order, has(IF, sentence.text)):
            yield "dose", "gives another dose"
        if _is_another_rate(said, order, has(GIVE, instruction) or not said.rest):
            yield "dose", "gives another rate"


def instructions_for_dosing(sentence: Sentence) -> list[str]:
    """Less those that only speak of a figure, as in "the 2 g tier is for lower levels"."""
    return [
        each
        for each in sentence.instructions
        if has(GIVE, _NOT_COMMANDS.sub(" ", each)) or _OWN_SUBJECT.match(each) or not _SPOKEN_OF.search(each)
    ]


def may_repeat(sentence: Sentence, order: Order) -> bool:
    """A rescue drug's label says to give more until it works."""
    return bool(order.product and order.product.rescue) and has(
        rf"{IF}|may|can|until|prn|as needed|as required|repeat", sentence.text
    )


def _is_the_days_total(said: Directions, sentence: Sentence, order: Order) -> bool:
    every, doses = order.timing.every_hours, doses_in(said)
    if not (order.dose and every and every < 24 and len(doses) == 1 and has("total", sentence.text)):
        return False
    return isclose(order.convert(doses[0], order.dose.unit) or 0, order.dose.value * 24 / every)


def _draws_up_another_dose(sentence: Sentence, order: Order) -> bool:
    """As in "draw 1 mL from the 20,000 units/mL vial"."""
    amounts = read_directions(sentence.text).amounts
    volumes = [volume for each in amounts if (volume := each.to("mL"))]
    strengths = [each for each in amounts if each.measures[1:] == ("volume",) and each.unit.endswith("/mL")]
    is_drawn = sentence.that(f"{GIVES}|draw|withdraw") or re.search(r"ml of [\d.]+ ?[a-z]+/ml", sentence.text)
    if not (order.dose and len(volumes) == len(strengths) == 1 and is_drawn):
        return False
    given = replace(order, strength=strengths[0]).convert(Amount(volumes[0], "mL"), order.dose.unit)
    return given is not None and not isclose(given, order.dose.value, rel_tol=0.02)


def doses_in(said: Directions) -> list[Amount]:
    return [
        each
        for each in said.amounts
        if each.measures[0] in _DRUG_MEASURES and each.measures[1:] in ((), ("mass",))
    ]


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
    if has("and|then|plus", instruction) and doses_in(said)[1:]:
        return not isclose(sum(order.convert(each, dose.unit) or 0 for each in doses_in(said)), dose.value)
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
            is_strength = is_strength and not _MULTIPLE.search(instruction)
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
    return (said.push and asked and order.duration_hours > LONGEST_PUSH_HOURS) or any(
        not isclose(each, order.duration_hours, rel_tol=0.02) for each in stated
    )
