"""Find the sentences of a note that give an order another date."""

import re
from collections.abc import Iterator
from datetime import timedelta

from medagent_ehr.fhir.dates import moment
from medagent_ehr.orders.amounts import AMOUNT
from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.notes.sentences import IF, MAX_SENTENCE, OWN, WATCH, WEEKDAY, Sentence, has
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import any_of, plain

_CARRY_OUT = (
    r"do|done|perform(?:ed)?|scheduled?|book|drawn?|collect|start(?:ing)?|begin|give|administer|remove|wait|"
    r"commence|initiate|(?:first|1st) dose|to be given|be seen|effective|takes? effect|place on|pull"
    r"|next available|get this|defer|postpone|slip|come|(?<!may )see|follow[ -]?up|"
    r"appointment|visit|opening|slot"
)
_MONTHS = (
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may jun(?:e)? jul(?:y)? aug(?:ust)? sep(?:t|tember)? "  # noqa: SIM905
    "oct(?:ober)? nov(?:ember)? dec(?:ember)?".split()
)
_LATER = any_of(
    r"(?:(?:in|after|wait|for(?= .* from now)) "
    r"|(?=\d+ [a-z]+ (?:from (?:now|today)|out$|after (?:start|discharge|going))))"
    r"(?P<n>\d{1,4}|an?|a few|several)(?:(?:-| to )\d\d?)? "
    r"(?P<unit>hour|day|week|month|year)s?"
    r"(?! (?:of|before|after(?! (?:start|discharge|going))|between|apart))"
    r"|(?!^next year's)next (?P<next>week|month|year)|(?P<date>\d{4}-\d\d-\d\d)"
    r"|in (?P<year>20\d\d)(?!-)"
    rf"|(?P<skip>day after )?(?P<tomorrow>tomorrow)|(?P<weekday>{WEEKDAY})"
    rf"|(?P<today>(?<!from )(?:today|now)|(?:before|prior to) (?:discharge|leaving|(?:he|she|the patient) leaves)"
    rf"|tonight)"
    rf"|(?:in |for (?!next)|until |end of |(?P<coming>next )|\d\d?(?:st|nd|rd|th)? (?:of )?|(?=[a-z]+ \d))"
    rf"(?P<month>{'|'.join(_MONTHS)})"
    r"(?:(?: \d\d?,?)? (?P<of_year>20\d\d))?"
    r"|(?P<far>(?:next|in the|until) (?:spring|summer|autumn|fall|winter)"
    r"|(?:after|in|until) (?:the )?(?:new year|christmas|holidays)|(?:around|at|after) easter"
    r"|(?:\d-)?year waiting list)"
)
_FOLLOWS_UP = re.compile(
    rf"(?:\bfollow[ -]?up|^{OWN}|^repeat(?: {OWN}| tracing| test)?) (in \d[\d/]* ?[a-z]*)"
)
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "year": 365}
_SHORT_UNITS = {"h|hrs?": "hour", "d|/7": "day", "wks?|/52": "week", "mos?|mths?": "month", "yrs?": "year"}
_WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_A_SEASON_AWAY = 30
"""Days. An order that is due sooner is put off by "next spring" or "after the holidays"."""
_TIME_LIMIT = re.compile(r"\bafter (\d+) hours\b")
_TIME_SO_FAR = re.compile(
    r"\b(?:now(?: at)?|been in(?: place)?(?: for)?|in place(?: for)?) (\d+)(?:\.\d+)? ?h"
)


def other_dates(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    text, parts = sentence.text, list(sentence.instructions)
    if has(IF, text) or has_elapsed(text, order.note):
        return
    if order.kind == "test":
        parts += _when_to_do_a_test(sentence, order)
        if _is_another_hour(sentence, order):
            yield "due", "gives it another time of day"
    elif has(WATCH, text):  # A date with no verb is that of the test.
        parts = [
            each
            for each in parts
            if has(_CARRY_OUT, each) and not has("follow[ -]?up|visit|appointment", each)
        ]
    if any(_is_another_date(_in_full(part), order) for part in parts):
        yield "due", "gives it another date"


def _when_to_do_a_test(sentence: Sentence, order: Order) -> Iterator[str]:
    """The further ways in which a note dates a test, each as an instruction."""
    text = sentence.text
    yield from map(str, sentence.that("come|book|schedule|defer|postpone"))
    yield from (f"do {each.what}" for each in sentence.that("get|do") if each.what.startswith("this"))
    if has("(?:book|schedule|collect)(?: it)? (?:for )?then", text):
        dates = _LATER.finditer(plain(order.note[:MAX_SENTENCE]))
        yield from (f"do {each[0]}" for each in dates if each["of_year"] or each["date"])
    if days_until_due(order) >= 1:  # To recheck, or to follow up, is then to carry this order out.
        yield from (f"do {each.what}" for each in sentence.that("collect|recheck"))
        if not has("again|then|thereafter|after", text):
            yield from (f"do {each}" for each in _FOLLOWS_UP.findall(text))


def _is_another_hour(sentence: Sentence, order: Order) -> bool:
    """Whether a test that is set for a morning is said to be for the evening."""
    in_the_evening = (
        rf"^(?:collect|recheck|repeat)(?: {OWN})?(?: tomorrow)? at [\d:]+ ?(?:pm|in the evening|tonight)\b"
    )
    is_set = order.due and order.due_has_time and days_until_due(order) > 0 and order.due.hour < 12
    return bool(is_set and re.search(in_the_evening, sentence.text))


def _in_full(text: str) -> str:
    """With "3 wks" and "3/52" as "3 week", and a fortnight as two."""
    for short, unit in _SHORT_UNITS.items():
        text = re.sub(rf"(?<=\d) ?(?:{short})\b", f" {unit}", text)
    return text.replace("a fortnight", "2 weeks")


def _names_only_the_order(text: str, order: Order) -> bool:
    if order.kind == "drug" and has("drawn?|collect|repeat", text):
        return False
    own = (
        f"{_CARRY_OUT}|{OWN}|due|stop|it|this|order|test|scan|vaccine|catheter|foley|drug|should|can|may|your"
        f"|from|blood|recheck|tracing|lab"
    )
    return not read_directions(any_of(own).sub(" ", text)).rest


def has_elapsed(text: str, note: str) -> bool:
    """Whether the note says that a time limit is already past: "Remove after 48 hours; now at 60 hours"."""
    limit, so_far = _TIME_LIMIT.search(text), _TIME_SO_FAR.search(plain(note[:MAX_SENTENCE]))
    return bool(limit and so_far and int(so_far[1]) >= int(limit[1]))


def days_until_due(order: Order) -> float:
    return (order.due - order.written_at) / timedelta(days=1) if order.due and order.written_at else 0


def _is_another_date(instruction: str, order: Order) -> bool:
    found = _LATER.search(instruction)
    if not found or not order.written_at:
        return False
    before = instruction[: found.start()]
    if found[0] == "in 24 hours" and re.search(rf"{AMOUNT.pattern} $", before):  # A day's total.
        return False
    if (before and not has(f"{_CARRY_OUT}|due|stop", before + found[0])) or has(
        "repeat|again|next|another", before
    ):
        return False
    if found["coming"] and re.fullmatch(_MONTHS[order.written_at.month - 1], found["month"]):
        return (order.due or order.written_at).year == order.written_at.year
    # Other things happen today and tomorrow too, so a near date counts only where the order is all that is named.
    is_near = found["unit"] == "hour" or any(
        found[name] for name in ("today", "tomorrow", "weekday", "month")
    )
    if is_near and not _names_only_the_order(before or instruction[found.end() :], order):
        return False
    due = order.due or order.written_at
    if found["today"]:
        return has(_CARRY_OUT, before) and due.date() > order.written_at.date()
    if found["far"]:
        return days_until_due(order) < _A_SEASON_AWAY
    if found["month"] and found["of_year"] and int(found["of_year"]) != due.year:
        return int(found["of_year"]) > due.year
    if found["month"]:
        return has(_CARRY_OUT, before) and not re.fullmatch(_MONTHS[due.month - 1], found["month"])
    if found["weekday"] and (day := re.match(r" (\d\d?) [a-z]{3}", instruction[found.end() :])):
        return int(day[1]) != due.day
    if found["weekday"]:
        return _WEEK.index(found["weekday"][:3]) != due.weekday()
    if date := found["date"] or found["year"]:
        named = moment(date)
        days = (named - order.written_at) / timedelta(days=1) if named else 0
        if days < 0:
            return False
    elif found["tomorrow"]:
        days = 2 if found["skip"] else 1
    else:
        number = found["n"] or "a"
        count = int(number) if number.isdigit() else 1 if number in ("a", "an") else 3
        days = count * _DAYS[found["unit"] or found["next"]]
    due_in = days_until_due(order)
    if order.starts_today and not due_in:
        return days > 1 / 12
    return abs(days - due_in) > max(1.5, due_in / 8)
