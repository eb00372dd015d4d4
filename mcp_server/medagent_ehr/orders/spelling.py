"""Bring free text to one spelling, so that each pattern has fewer cases to match."""

import re
from functools import cache, lru_cache

from medagent_ehr.fhir.fields import fold

NUMBER = r"(?<![\d.])(?:\d{1,12}(?:\.\d{1,12})?|\.\d{1,12})"

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000}
_ANY = "|".join([*_VALUES, *_SCALES])
_IN_WORDS = re.compile(rf"\b(?:{'|'.join(_VALUES)})(?:[ -](?:{_ANY})\b){{0,4}}\b")
_SIGNS = str.maketrans(
    {"\u00d7": "x", "\u03bc": "u", "\u2019": "'", "\u2264": "<=", "\u2265": ">=", "_": " "}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u00ad\ufeff*", "")
)


@lru_cache(maxsize=2048)
def plain(text: str) -> str:
    """Lower case, with numbers in digits: "Two tablets B.I.D." is "2 tablets bid", and "5,000" is "5000"."""
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"(?<=[\d)]) ?\* ?(?=\d)", " x ", fold(text)).translate(_SIGNS))
    text = re.sub(r"(?<![\w./])(?:[a-z]\.){1,3}[a-z]\b\.?", lambda found: found[0].replace(".", ""), text)
    text = re.sub(r"\bq\.? ?(\d+)\.? ?([hd])\b", r"q\1\2", text)
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))|(?<=\b\d) (?=000\b)|(?<=\b\d\d) (?=000\b)", "", text)
    text = re.sub(r"(?<=\d),(?=\d\d? ?(?:m?g|mcg|meq)\b)", ".", text)
    text = re.sub(r"\bi{1,3}(?= (?:tab|cap|po\b))", lambda found: str(len(found[0])), text)
    text = re.sub(r"\b(\d{1,3})k(?= ?(?:units?|u|iu)\b)", r"\g<1>000", text)
    return re.sub(r"\b(\d+) \(\1\)", r"\1", _IN_WORDS.sub(_digits, text)).strip()


def _digits(found: re.Match[str]) -> str:
    total = 0
    for word in re.split("[ -]", found[0]):
        total = total * _SCALES[word] if word in _SCALES else total + _VALUES[word]
    return str(total)


def take(pattern: re.Pattern[str], text: str) -> tuple[list[re.Match[str]], str]:
    """Every match, and the text with spaces where they stood."""
    found = list(pattern.finditer(text))
    return found, pattern.sub(lambda each: " " * len(each[0]), text) if found else text


@cache
def any_of(alternatives: str) -> re.Pattern[str]:
    """A pattern for any of several whole words or phrases, which are separated by |."""
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])")
