"""When and how often a drug is given, from any usual spelling or from FHIR's own fields."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from medagent_ehr.fhir.fields import is_number, strings
from medagent_ehr.orders.amounts import amount
from medagent_ehr.orders.spelling import NUMBER, any_of, take
from medagent_ehr.text import shown

ONCE = "once"


@dataclass(frozen=True)
class Timing:
    """With nothing set, the order does not say."""

    once: bool = False
    every_hours: float | None = None
    continuous: bool = False
    as_needed: bool = False
    extra: tuple[str, ...] = ()
    """Whatever else it says that could change the doses given: "for 3 days", "then", a second frequency."""
    implied: bool = field(default=False, compare=False)
    """Whether `every_hours` rests only on a time of day or a meal, as in "at bedtime"."""
    parts_of_day: frozenset[str] = field(default=frozenset(), compare=False)
    """Such as "morning" and "evening". Bedtime counts as evening."""

    @property
    def frequency(self) -> str | None:
        """One of "once", "every 8 hours" or "continuous"."""
        if self.every_hours:
            return f"every {self.every_hours:g} hours"
        return "continuous" if self.continuous else ONCE if self.once else None

    def __str__(self) -> str:
        extra = f"({'; '.join(self.extra)})" if self.extra else None
        return " ".join(strings([self.frequency, "as needed" if self.as_needed else None, extra]))


def combined(timings: Iterable[Timing]) -> Timing:
    """What several statements say together. The first frequency counts, and any other is extra."""
    said = list(timings)
    first = next((each for each in said if each.frequency), Timing())
    extra = [f"also {each.frequency}" for each in said if each.frequency not in (None, first.frequency)]
    extra += [text for each in said for text in each.extra]
    as_needed = any(each.as_needed for each in said)
    parts = frozenset(part for each in said for part in each.parts_of_day)
    return replace(first, as_needed=as_needed, extra=tuple(dict.fromkeys(extra)), parts_of_day=parts)


_UNIT = r"(?:(?:min|minute|hr|hour|day|wk|week)s?|h|d)"
_PART = r"(?:morning|evening|night|afternoon|bedtime|noon|breakfast|lunch|dinner|supper|am|pm|hs)"
_COUNT = r"(?:once|twice|thrice|\d+ ?(?:x|times?|doses?))"
_HARMLESS = any_of(
    r"(?:do not|don't|not to be|no|never|without) (?:repeat(?:s|ed|ing)?|refills?|(?:further|more|additional) doses)"
    r"|non[ -]?(?:recurring|repeating)|not (?:prn|as needed)|(?:a?round|around)[ -]the[ -]clock|atc"
    r"|until (?:discontinued|further notice|stopped)|ongoing|indefinitely|(?:at the )?same time"
    r"|(?:\d+(?: ?(?:-|to) ?\d+)? ?(?:min|minute|hour)s?)"
    r"(?= (?:before|prior to|after) (?:break|food|meal|eat|a meal|the first))"
    r"|(?:on an )?empty stomach|(?:with or without|with|without|before|after) (?:food|water|a meal|eating)"
    r"|with (?:a (?:full )?glass|plenty) of water"
)
_AS_NEEDED = any_of(r"prn|sos|on demand|(?:as|if|when)[ -](?:needed|required|necessary)")
_RANGE = any_of(
    rf"(?:every|q) ?\d+ ?(?:-|to|or) ?\d+ ?(?:{_UNIT})?|\d ?(?:-|to|or) ?\d ?(?:x|times)|once or twice"
)
_SO_MANY = any_of(
    rf"(?P<count>{_COUNT})[ -]?(?:(?:(?:a|per|each|every|in|/) ?)?(?P<unit>day|d|week|24 ?h(?:ours|rs?)?)"
    r"|(?P<adverb>daily|weekly))|(?P<first>daily),? once"
)
_EVERY = any_of(
    rf"(?:(?:once|1 ?(?:x|time|dose)) )?(?:every|each|q)[ -]?(?P<n>{NUMBER}|other)?[ -]?(?P<unit>{_UNIT}|hourly)"
    r"|(?P<hourly>\d+)[ -]?(?:hourly|hrly|hour intervals)|(?:q|every) ?(?P<bare>\d+)(?![\d.]| ?[a-z])"
)
_SHORTHAND = {
    any_of(spellings): hours
    for spellings, hours in {
        r"qod|(?:on )?alternate days": 48,
        r"229797004": 24,  # The numbers are SNOMED codes.
        r"bid|bd|229799001": 12,
        r"tid|tds|229798009": 8,
        r"qid|qds": 6,
        r"hourly": 1,
        r"weekly": 168,
        r"biw": 84,
        r"tiw": 56,
        r"monthly|(?:every|each|once a) month": 720,
    }.items()
}
_DAILY = any_of(
    rf"(?:once )?(?:daily|everyday|od|qdaily|nightly|mane|nocte|(?:a|per) night|(?:every|each|q)(?= {_PART}))"
)
_JOINED_PARTS = re.compile(
    rf"((?:{_PART}|\d)\b,?) (?:and|&) (?=(?:(?:in|at|the|every|with|before) )*(?:{_PART}|\d))"
)
_CLOCK = any_of(r"\d\d?(?::\d\d){0,2} ?[ap]m|\d\d?(?::\d\d){1,2}|(?<!\d)(?<!in )[012]\d[03]0(?!\d)")
_PART_OF_DAY = any_of(_PART)
_SAME_PART = {"am": "morning", "breakfast": "morning", "lunch": "noon"}
_SAME_PART |= dict.fromkeys(("pm", "night", "bedtime", "hs", "dinner", "supper"), "evening")
_MEALS = any_of(r"(?:with|before|after|for|at) (?:(?:each|every) meal|meals)|ac|pc")
_ONE_DOSE = any_of(
    r"once(?:[ -]off)?|(?:for )?(?:x ?1(?![\d.])|(?<![\d.])1[ -]?(?:x|time|off|dose))(?! ?(?:day|week|month))"
    r"|times 1|single(?![ -](?:agent|use|lumen))"
)
_NOW = any_of(
    rf"(?:stat|now|immediately|asap|today|tonight|this {_PART})(?:,? (?:and then|then|and)(?= *$))?"
)
_STARTING = any_of(
    rf"(?:start(?:ing)?|begin(?:ning)?|(?:first|1st) dose) (?:stat|now|today|tonight|this {_PART})"
)
_ONE_DAY = any_of(r"for (?:today|tonight)|(?:today|tonight) only")
_CONTINUOUS = any_of(r"continuous(?:ly)?|cont|gtt")
_COURSE = any_of(
    rf"(?:for|x) ?(?:a total of )?(?:\d+|an?) ?(?:more )?"
    rf"(?:{_UNIT}|months?|years?|doses?(?! review| change| adjust))|x ?\d+(?!\.?\d)|{_COUNT}"
)


def take_timing(text: str) -> tuple[Timing, str]:
    """What a plain text says of timing, and the rest of the text."""
    _, text = take(_HARMLESS, text)
    as_needed, text = take(_AS_NEEDED, text)
    ranges, text = take(_RANGE, text)
    text = re.sub(r"\b(?:when you wake(?: up)?|(?:up)?on waking)\b", "in the morning", text)
    text = _JOINED_PARTS.sub(r"\1 ", re.sub(r"\bq(am|pm|hs)\b", r"every \1", text))
    intervals, text = _take_intervals(text)
    _, text = take(_STARTING, text) if intervals else ([], text)
    one_day, text = take(_ONE_DAY, text) if intervals else ([], text)
    one_dose, text = take(_ONE_DOSE, text)
    now, text = take(_NOW, text)
    continuous, text = take(_CONTINUOUS, text)
    courses, text = take(_COURSE, text)
    meals, text = take(_MEALS, text)
    clock, text = take(_CLOCK, text)
    parts, text = take(_PART_OF_DAY, text)
    named = frozenset(_SAME_PART.get(each[0], each[0]) for each in parts)
    a_day = max(len({each[0] for each in clock}), len(named))

    if any(each[0].endswith("meal") for each in meals) and set(intervals) <= {24}:
        intervals.append(8)
    implied = not intervals and a_day < 2
    if a_day > 1 and set(intervals) <= {24}:  # "Morning and evening" is twice a day.
        intervals = [24 / a_day]
    elif not (intervals or one_dose or now) and (a_day or meals):
        intervals = [24 if a_day else 8]
    elif intervals == [24] and [each[0] for each in one_dose] == ["once"]:  # "Once in the morning, daily"
        one_dose = []
    said = [Timing(every_hours=hours, implied=implied) for hours in intervals] + [
        Timing(continuous=True)
    ] * bool(continuous)
    if one_dose or (now and not said):
        said.append(Timing(once=True))
    extra = [each[0] for each in ranges + courses + one_day]
    if intervals and a_day > max(1, 24 / intervals[0]):
        extra.append(f"at {a_day} times of day")
    said.append(Timing(as_needed=bool(as_needed), extra=tuple(extra), parts_of_day=named))
    return combined(said), text


def _take_intervals(text: str) -> tuple[list[float], str]:
    hours = []
    found, text = take(_SO_MANY, text)
    for each in found:
        count = each["count"] or "once"
        times = {"once": 1, "twice": 2, "thrice": 3}.get(count) or float(re.sub(r"\D", "", count)[:9])
        hours.append((168 if (each["unit"] or each["adverb"] or "d")[0] == "w" else 24) / (times or 1e-9))
    found, text = take(_EVERY, text)
    for each in found:
        number = each["n"] or each["hourly"] or each["bare"] or "1"
        unit = (each["unit"] or "h").removesuffix("ly")
        hours.append(amount(2 if number == "other" else float(number[:20]), unit).to("h") or 1e-9)
    for pattern, interval in _SHORTHAND.items():
        found, text = take(pattern, text)
        hours += [interval] * len(found)
    daily, text = take(_DAILY, text)
    # In "every 8 hours daily", the last word adds nothing.
    return list(dict.fromkeys(hours + [24] * bool(daily and (not hours or max(hours) > 24)))), text


_LONGEST_OFFSET = 120
"""Minutes from a meal or a time of day. A longer offset makes it another time."""
_READ_ELSEWHERE = {"duration", "durationUnit", "boundsPeriod", "id", "offset"}
_READ_HERE = {"frequency", "period", "periodUnit", "count", "when", "timeOfDay"}


def read_repeat(repeat: dict[str, Any]) -> Timing:
    """What a FHIR `Timing.repeat` says, apart from the length of an infusion and the start."""
    extra = [
        f"{name[:40]} {shown(value)}"
        for name, value in repeat.items()
        if name not in _READ_ELSEWHERE | _READ_HERE
        and value is not None
        and (not name.endswith("Max") or value != repeat.get(name.removesuffix("Max")))
        and not (name == "dayOfWeek" and len(set(strings(value))) == 7)
    ]
    if is_number(offset := repeat.get("offset", 0)) and offset > _LONGEST_OFFSET:
        extra.append(f"offset by {offset:g} minutes")
    times, period, count = (repeat.get(name) for name in ("frequency", "period", "count"))
    if any(each is not None and not (is_number(each) and each > 0) for each in (times, period, count)):
        return Timing(extra=(*extra, f"repeat {shown(repeat)}"))
    when = strings(repeat.get("when"))
    a_day = max(len(when), len(strings(repeat.get("timeOfDay"))))
    clock = sorted(int(each[:2]) for each in strings(repeat.get("timeOfDay")) if each[:2].isdecimal())
    if any(later - earlier < 24 / len(clock) / 3 for earlier, later in pairwise(clock)):
        extra.append("at times that are too close together")
    if count == 1 and (times or 1) == 1 and a_day < 2:
        return Timing(once=True, extra=tuple(extra))
    if count:
        extra.append(f"for {count:g} doses")
    if period is None:
        if a_day:
            return Timing(every_hours=8 if set(when) & {"C", "AC", "PC"} else 24 / a_day, extra=tuple(extra))
        return Timing(once=times == 1, extra=(*extra, *[f"{times} times"] * (times not in (None, 1))))
    if not (hours := amount(period, str(repeat.get("periodUnit"))).to("h")):
        return Timing(extra=(*extra, f"every {period:g} {shown(repeat.get('periodUnit'))}"))
    hours /= times or 1
    return Timing(every_hours=min(hours, 24 / a_day) if a_day > 1 else hours, extra=tuple(extra))
