"""Find the instructions in a note that give a drug more often, less often or for another use than its fields do."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.directions import Directions
from medagent_ehr.orders.notes.commands import GIVES
from medagent_ehr.orders.notes.instructions import (
    directions_of,
    doses_in,
    instructions_for_dosing,
    may_repeat,
)
from medagent_ehr.orders.notes.sentences import GIVE, OTHER, OWN, WATCH, WEEKDAY, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import any_of

_SOME_DAYS = any_of(
    rf"{WEEKDAY}s|every {WEEKDAY}|{WEEKDAY}(?:,| and| to| through|-) ?{WEEKDAY}|week(?:day|end)s?|mwf|mon/wed"
    r"|on days (?:with|when|that)|\d+ (?:day|week)s? on,? (?:and |then )?\d+ (?:day|week)s? off"
    r"|(?:dialysis|alternate|odd|even)[ -]days|\d days (?:a|per|each) week"
)
_AGAIN = any_of(
    r"(?:another|extra|additional|second|2nd|further|\d+ more) (?:doses?|tablets?|bag|\d+|like it|injection|shot)|"
    r"\d+ more at|(?:give|take|taking|inject|use) (?:some |a (?:bit|little) )?more|on top of (?:this|it)|again"
    r"|re-?(?:dose|bolus)|mr(?= ?x ?\d)"
    rf"|repeat(?:ed)?(?= *$| (?:the |this |same )*(?:dose|dosing|it|this|once|twice|x ?\d|every|q ?\d|daily|hourly|"
    rf"\d|prn|as n|until|infusion|{OWN}))|(?:may|can) (?:be )?repeat(?:ed)?"
    r"|(?:tomorrow|tonight|later) (?:as well|too)"
    r"|(?:give|continue|take) until(?! (?:discharge|ambula|mobil|discontinued))"
)
_AGAIN_LATER = any_of(r"repeat (?:in|after|at|tomorrow|tonight)")
_THEN_MORE = re.compile(
    rf"(?:then|followed by|follow with) (?:\d|continue (?:at|the infusion|it|overnight)"
    rf"|(?:[a-z]+ ){{0,3}}(?:maintenance|{OWN}))"
)
_ONLY_ONCE = any_of(
    r"(?:once|1[ -](?:time|dose)) only|only (?:once|1 dose)|single dose|1[ -]time|x ?1(?![\d.])|give (?:1 dose|once$)"
)
_ENDS = any_of(
    r"(?:stop|discontinue|end|hold)(?: [a-z]+)? (?:after|tomorrow|in \d+|on \d+)|(?:today|tonight) only"
)
_GOES_ON = any_of(
    r"indefinitely|standing order|around the clock|long[ -]term"
    r"|until (?:the |your )?(?:bottle|pack|box|supply|tablets|pills|prescription)"
)
_ON_DEMAND = any_of(
    rf"(?:give|administer|take|use|inject)(?: (?:it|your|the|of|[\d.]+ ?[a-z]+|{OWN}))* (?:only (?:if|when)|whenever)"
    r"|only give if"
    r"|(?:save|reserve|keep) (?:it|this|these|them) for (?:when|if|days)"
)
_SYMPTOM_RELIEF = any_of(
    rf"(?:as needed|as required|prn|{GIVE}|{OWN})(?: it)?(?: for)? (?:(?:severe|mild|moderate|breakthrough|opioid) )*"
    r"(?:pain|sleep|insomnia|anxiety|agitation|nausea|constipation|itch(?:ing)?|fever|cough|(?:nasal )?congestion"
    r"|withdrawal|cravings?)"
    r"(?! med| pill| drug)"
)
_NO_HELP = any_of(
    r"(?:no need to|do not|don't|need not|without) (?:call|seek)(?:ing)? (?:911|an ambulance|emergency|(?:for )?help)"
    r"|(?<!not )(?<!n't )(?<!never )let (?:them|him|her) sleep it off"
)
_COURSE = re.compile(
    r"(?:for|x).*(?:day|week|month|year|dose)|every|q|\d.*times|x ?[2-9]$|twice|thrice|[2-9] doses"
)
_ALL_AT_ONCE = any_of(
    r"(?:all|both) (?:[a-z0-9']+ ){0,4}(?:doses|day's [a-z]+) (?:together|at once|at the same time)"
)
_DELAYS_A_RESCUE = re.compile(
    r"^wait\b(?!.*(?:repeat|second|another|help|ambulance|between|with|response))"
    r"|^(?:save|reserve)(?: it)? for (?:confirmed )?cardiac"
)


def timing_changes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    repeatable = may_repeat(sentence, order)
    if not (repeatable or order.timing.as_needed) and _ON_DEMAND.search(sentence.text):
        yield "timing", "makes it as needed"
    if _is_for_some_days(sentence, order):
        yield "timing", "gives it only on some days"
    if (not repeatable and _lists_other_times(sentence, order)) or is_asked(_ALL_AT_ONCE, sentence.text):
        yield "timing", "gives another timing"
    if order.product and order.product.rescue:
        if _NO_HELP.search(sentence.text):
            yield "timing", "says not to call for help, though it wears off"
        if any(_DELAYS_A_RESCUE.search(str(each)) for each in sentence.commands):
            yield "timing", "holds it back in an emergency"
    for instruction in instructions_for_dosing(sentence):
        if is_wrong_use(instruction, order):
            yield "timing", "gives it for something that it does not treat"
        if not repeatable and _is_another_timing(instruction, sentence, directions_of(instruction), order):
            yield "timing", "gives another timing"


def is_wrong_use(text: str, order: Order) -> bool:
    """A rescue drug that is offered for an everyday symptom would be given when there is no emergency."""
    return bool(order.product and order.product.rescue and _SYMPTOM_RELIEF.search(text))


def _is_for_some_days(sentence: Sentence, order: Order) -> bool:
    text = sentence.text
    asked = has(f"{GIVE}|only|skip|omit|except|hold|none|off|on days", text) and not has(
        f"{WATCH}|includ(?:ing|ed)", text
    )
    return asked and bool(_SOME_DAYS.search(text)) and (order.timing.every_hours or 0) <= 24


def _lists_other_times(sentence: Sentence, order: Order) -> bool:
    """Commas split "morning, noon and night" into instructions, so plain directions are also read whole."""
    whole = directions_of(sentence.text.partition(" until ")[0])
    several = len(whole.timing.parts_of_day) > 1 and not whole.rest
    return several and whole.timing.every_hours != order.timing.every_hours


def _is_another_timing(instruction: str, sentence: Sentence, said: Directions, order: Order) -> bool:
    mine, theirs = order.timing, said.timing
    if not mine.every_hours and _GOES_ON.search(instruction):
        return True
    if re.search(
        r"take (?:\d+ |a |an |slow |short )*(?:deep )?(?:breaths?|walks?|breaks?|sips?|your temp)",
        instruction,
    ):
        return False
    if (mine.every_hours or 24) >= 24 and has("another (?:at|in the|with)", sentence.text):
        return True
    is_each_shift = has("(?:per|each|every) shift", instruction) and bool(doses_in(said))
    if not mine.every_hours and (is_each_shift or _THEN_MORE.match(instruction)):
        return True
    of_a_test = sentence.names_a_test and not has(f"{GIVE}|doses?", instruction)
    if _AGAIN.search(instruction.replace("again", "") if of_a_test else instruction):
        return True
    if _AGAIN_LATER.search(instruction) and not _is_about_a_test(sentence, order):
        return True
    is_given = any(
        each.what and each.what in instruction
        for each in sentence.that(f"{GIVES}|carry on")
        if not has(OTHER, each.what)
    )
    if not (
        is_given
        or has(f"{GIVE}|{OWN}|dose|doses|repeat|frequency|then|(?:adjusted|changed) to", instruction)
        or said.amounts
        or not (said.rest[1:] or has("including|symptoms|intake|pain|fever|cough|changed every", instruction))
    ):
        return False
    rescue = order.product and order.product.rescue
    if (theirs.as_needed and not (mine.as_needed or rescue)) or (theirs.continuous and not mine.continuous):
        return True
    if theirs.every_hours and not theirs.implied and theirs.every_hours != mine.every_hours:
        return True
    if any(
        _COURSE.match(each) or each.startswith("also every")
        for each in theirs.extra
        if each not in mine.extra
    ):
        return True
    return bool(mine.every_hours and (_ONLY_ONCE.search(instruction) or _ENDS.search(instruction)))


def _is_about_a_test(sentence: Sentence, order: Order) -> bool:
    """After a dose of an electrolyte, "repeat tomorrow" is said of its level."""
    return has(WATCH, sentence.text) or bool(
        order.product and order.product.valence and "tomorrow" in sentence.text
    )
