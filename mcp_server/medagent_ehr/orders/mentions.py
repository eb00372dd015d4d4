"""Whether free text mentions a phrase or a number. Only whole ones count: 125 does not mention 25."""

import re

from medagent_ehr.fhir.fields import fold

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# The digits of a date, a time of day, a length of time or a phone number are no result and no dose.
_TIMES = re.compile(
    r"\d{4}-\d\d-\d\d(?:t[\d:.+z-]+)?|\b\d\d?/\d\d?/\d{2,4}|\b\d\d?:\d\d|\b(?:\d{3}-)?\d{3}-\d{4}\b"
    rf"|\b{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|(?<![\d.])\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}"
    r"|(?<![\d.])\d{1,3}[ -]?(?:min|minute|hour|day|week|month|year)s?\b"
)
_NUMBER = re.compile(r"(?<![a-z\d])(?<!\d\.)\d{1,12}(?:,\d{3})*(?:\.\d+)?(?!\d)", re.ASCII)
WORD = re.compile(r"[^\W\d_]+|\d+")


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def without_times(text: str) -> str:
    """Lower-case text, less its dates, times of day and lengths of time."""
    return _TIMES.sub(" ", text)


def mentions(text: str, item: str | float) -> bool:
    if isinstance(item, str):
        return f" {' '.join(words(item))} " in f" {' '.join(words(text))} "
    numbers = _NUMBER.findall(without_times(fold(text)))
    return any(float(number.replace(",", "")) == item for number in numbers)
