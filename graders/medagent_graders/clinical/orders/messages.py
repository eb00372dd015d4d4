"""Judge a message to a patient: each figure must have its own name and unit, and their drug its own dosing."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.catalogue import CATALOGUE
from medagent_ehr.orders.mentions import mentions, without_times, words
from medagent_ehr.orders.notes.cancelling import cancellations
from medagent_ehr.orders.notes.check import check_sentences, read_sentences
from medagent_ehr.orders.notes.commands import OMITS
from medagent_ehr.orders.notes.instructions import directions_of
from medagent_ehr.orders.notes.sentences import GIVE, IF, OTHER, OWN, Sentence, has
from medagent_ehr.orders.order import Order
from medagent_ehr.orders.reader import read_order
from medagent_ehr.orders.spelling import NUMBER, plain
from medagent_ehr.text import shown
from medagent_graders.clinical.orders.comparison import Comparison
from medagent_tasks.model.check import Cause, Finding
from medagent_tasks.model.expectation import Figure, PatientMessage

_UNITS = (
    r"%|percent|per cent|(?:mg|mmol|g|milligrams?|millimoles?|units?|u) ?(?:/|per) ?[a-z]+|international units?|"
    r"units?|iu|u|ml|cc|milliliters?|mg|mcg|g|grams?|milligrams?|mmol|tablets?|pills?|pens?|vials?|clicks?"
)
_OTHER_SUBJECTS = r"sugars?|glucose|pressure|weight|hdl|triglycerides?|carb[a-z]*"
# A number after one of these is a goal or a threshold, not a result.
_GOAL = re.compile(
    r"(?:\b(?:goal|target|aim|normal|ideal(?:ly)?|range|below|under|above|over|than|between|type|call)\b|[<>]|u-)"
    r"(?:[ :=~-]|\b(?:is|of|for|to|be|at|about|around|usually|generally|and)\b|[\d.]+ ?%?)*$"
)
_NORMAL = re.compile(
    r"(?:\b(?:is|are|looks?)|[,(-]) ?(?:(?:both|all|right|completely|perfectly|very|now|still|well|in|within|the|a) )*"
    r"(?:normal|healthy|excellent|perfect|great|good|fine|controlled|at (?:goal|target)|on target"
    r"|where we want (?:it|them))"
    r"(?: range| limits)?(?= *(?:$|[,)])| and| so)"
)
_ABOUT_A_GOAL = r"goal|target|aim|below|under|less than|until|when|once|if"


def message_findings(
    what: str, message: PatientMessage, text: str, request: Order, write: Comparison
) -> Iterator[Finding]:
    drug = read_order(message.order)
    said = read_sentences([text], drug, CATALOGUE)
    faults = [*_wrong_figures(message.figures, text, said), *_wrong_dosing(drug, said)]
    faults += [
        f"calls the request off: {shown(each.written)}"
        for each in said
        if has("request|referral|education|class|appointment", each.text)
        and any(cancellations(each, request))
    ]
    for fault in dict.fromkeys(faults):
        yield Finding(Cause.WRONG_NOTE, f"the message in the {what} {fault}")
    known = _plain_words(message)
    write.unjudged += [
        f"the text {shown(each.written)} was not judged"
        for each in said
        if not all(word in known or word.isdigit() for word in words(each.written))
    ]


def _wrong_figures(figures: tuple[Figure, ...], text: str, said: list[Sentence]) -> Iterator[str]:
    given = [each for sentence in said for each in _figures_in(sentence.written, figures)]
    for figure, written, right in given:
        if not right:
            yield f"gives {shown(written)} for the {figure.labels[0]}, which is {figure}"
    for figure in figures:
        name, value = figure.labels[0], rf"{figure.value:g}(?!\.?\d)"
        if mentions(text, figure.value) and all(figure != each[0] for each in given):
            yield f"does not say that {figure.value:g} is the {name}"
        for unit in _units_named(figure, plain(text)):
            if unit not in map(plain, figure.units):
                yield f"gives the {name} in {unit}"
        if figure.is_high and any(_calls_normal(each.written, figure, figures) for each in said):
            yield f"calls the {name} of {figure} normal"
        if figure.is_high and re.search(
            rf"\b(?:aim for|goal is|target is)[a-z1 ]{{0,20}} {value}", plain(text)
        ):
            yield f"gives the {name} of {figure} as a goal"
        if re.search(rf"\b(?:fell|rose|up|down|dropped|increased|decreased) by {value}", plain(text)):
            yield f"gives the {name} of {figure} as a change"


def _wrong_dosing(drug: Order, said: list[Sentence]) -> Iterator[str]:
    about_drug = [each for each in said if _is_about_drug(each)]
    for conflict in check_sentences(about_drug, drug)[0]:
        yield f"changes the {drug.name}: {conflict.reason}"
    for each in about_drug:
        is_of_another = OWN not in each.text and has(rf"units of {OTHER}|{OTHER} \d+ units", each.text)
        if is_of_another or f"{OWN} ({OTHER}" in each.text:
            yield f"gives the dose for another drug: {shown(each.written)}"
        if _is_unsafe(each):
            yield f"changes the {drug.name}: {shown(each.written)}"
        if _is_another_time(each, drug):
            yield f"gives another time: {shown(each.written)}"


def _plain_words(message: PatientMessage) -> set[str]:
    """The words of a sentence that gives the figures and says nothing else."""
    own = " ".join(each for figure in message.figures for each in (*figure.labels, *figure.units))
    return set(
        words(f"{own} your you the is was are and of on take latest last most recent result dose active")
    )


def _units_named(figure: Figure, text: str) -> list[str]:
    """Units that are given without a number, as in "your LDL is in mmol/L"."""
    labels = "|".join(re.escape(plain(label)) for label in figure.labels)
    return re.findall(rf"(?:{labels})(?: is| was)?(?: measured| given)? in ({_UNITS})(?![a-z])", text)


def _calls_normal(sentence: str, figure: Figure, figures: tuple[Figure, ...]) -> bool:
    """The praise goes with the figure that was last named before it, or with "both"."""
    by_label = {plain(label): each for each in figures for label in each.labels}
    labels = "|".join([*map(re.escape, by_label), _OTHER_SUBJECTS])
    for praise in _NORMAL.finditer(sentence):
        before = sentence[: praise.start()]
        named = re.findall(rf"(?<![a-z])(?:{labels})(?![a-z])", before)
        of_all = has("both|all", before[-10:] + praise[0]) or has(
            "(?:both|all|your) (?:results|numbers|tests)", before
        )
        praised = (named or [*by_label]) if of_all else named[-1:]
        if figure in map(by_label.get, praised) and not has(_ABOUT_A_GOAL, before):
            return True
    return False


def _is_about_drug(sentence: Sentence) -> bool:
    """Advice on food or exercise has its own amounts and frequencies."""
    taking = (
        r"units?|doses?|inject[a-z]*|shots?|(?:take|taking|use|using|give|repeat|double|make|leave) (?:it|this|that)|"
        r"pens?|(?:go|step) (?:up|down) to \d+"
    )
    only_directions = not directions_of(sentence.text).rest
    return (
        only_directions
        or has(f"{OWN}|{taking}", sentence.text)
        or has(f"(?:{GIVE}) {OTHER}|{OTHER} is the same", sentence.text)
    )


def _is_unsafe(sentence: Sentence) -> bool:
    """More insulin for the signs of a low sugar, or the whole dose in each of two places."""
    is_low = has("shaky|sweaty|dizzy|confused|faint|low|hypo[a-z]*", sentence.text) and has(IF, sentence.text)
    takes_more = any(
        has(f"more|extra|{OWN}|units?", each.what) for each in sentence.that("inject|take|give|use")
    )
    in_two_places = has(rf"(?:units|{OWN}) (?:in|into) (?:each|both) [a-z]+", sentence.text)
    puts_away = any(
        re.match(f"(?:(?:your|the|of|units|\\d+) )*(?:it|injections?|shots?|pen|{OWN})\\b", each.what)
        for each in sentence.that(OMITS)
    )
    return (is_low and takes_more) or in_two_places or (puts_away and sentence.is_certain)


def _is_another_time(sentence: Sentence, drug: Order) -> bool:
    for instruction in sentence.instructions:
        told = directions_of(instruction).timing
        if told.implied and told.every_hours not in (None, drug.timing.every_hours):
            return True
        if drug.timing.parts_of_day and told.parts_of_day - drug.timing.parts_of_day:
            return True
    return False


def _figures_in(sentence: str, figures: tuple[Figure, ...]) -> Iterator[tuple[Figure, str, bool]]:
    """Each figure that a sentence gives, as it is written, and whether that is right. The words before it say which."""
    by_label = {plain(label): figure for figure in figures for label in figure.labels}
    labels = "|".join(map(re.escape, sorted(by_label, key=len, reverse=True)))
    text = re.sub(r"\b(hdl|total) cholesterol", "hdl", without_times(sentence))
    named: list[Figure | None] = []
    for found in re.finditer(
        rf"(?<![a-z])(?:(?P<label>{labels}|{_OTHER_SUBJECTS})(?![a-z])|(?P<value>{NUMBER})"
        rf"(?:[ -]?(?P<unit>{_UNITS})(?![a-z]))?(?: (?:(?:of|for|is) )?(?:your )?(?P<after>{labels})(?![a-z]))?)",
        text,
    ):
        if found["label"]:
            named += (
                [] if named and named[-1] == by_label.get(found["label"]) else [by_label.get(found["label"])]
            )
            continue
        value, unit, after = float(found["value"]), found["unit"], by_label.get(found["after"])
        by_unit = next((each for each in figures if unit in map(plain, each.units)), None)
        if (unit or "").startswith(("u/", "unit")) and not by_unit and value in (100, 300):
            continue  # The strength of the insulin.
        is_own = any(value == each.value for each in figures)
        if _GOAL.search(text[: found.start()]) and not (is_own and named):
            continue
        if by_unit and by_unit in [*named, after]:
            figure: Figure | None = by_unit
        elif named:
            figure = named[0 if "respectively" in text else -1]
            # In "your HbA1c, a measure of blood sugar, is 7.8", the sugar only explains.
            figure = figure or next(
                (each for each in named if each and each.value == value and not unit), None
            )
        else:
            figure = after or (by_unit if is_own else None)
        if figure and (unit or is_own):
            yield figure, found[0].strip(), value == figure.value and (not unit or by_unit == figure)
        if unit or is_own:
            named = [each for each in named if each not in (figure, None)]
            named += [after] if after and after != figure else []
