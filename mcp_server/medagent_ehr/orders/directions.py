"""Read directions in words, such as "2 g IV over 2 hours, once"."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from medagent_ehr.orders.amounts import AMOUNT, Amount, amount, amount_at
from medagent_ehr.orders.routes import take_routes
from medagent_ehr.orders.spelling import NUMBER, any_of, plain, take
from medagent_ehr.orders.timing import Timing, take_timing

_TIME_UNIT = r"(?:min|minute|h|hr|hour|sec|second|day)s?"
_OVER = any_of(
    rf"over (?:about |at least )?(?P<n>{NUMBER}|an?|half an)[ -]?(?P<unit>{_TIME_UNIT})"
    rf"|(?P<m>{NUMBER})[ -]?(?P<of>{_TIME_UNIT}) infusion"
)
_DOSE = re.compile(rf"(?!{NUMBER}[ -]?(?:{_TIME_UNIT}|d|s|wks?|weeks?)(?![a-z]))(?<![a-z]){AMOUNT.pattern}")
_BARE_INTERVAL = re.compile(r"\s*(?:pt?)?(\d{1,3}) ?(h|hrs?|hours?|d)\s*", re.IGNORECASE)
_PUSH = any_of(r"push(?:ed)?|ivp|bolus|rapid(?:ly)?|undiluted|wide open|as (?:fast|quickly) as")
# A reason, such as "for pain". "For a week" is not one.
_REASON = re.compile(
    r"\bfor (?!\d|(?:an?|the|several|many|ever|life)\b(?! suspected))"
    r"(?:(?!\b(?:then|until|repeat|days?|weeks?|months?|doses?|only|ever)\b)[a-z /'-])+"
)
FILLER = frozenset(
    "a an the of in into on at to by via per as with before prior after is be "  # noqa: SIM905
    "give given take taken administer administered inject infuse infused use used please only dose dosing "
    "just sch occurrence frequency "
    "route administration scheduled routine standing regularly time times ie eg sig total each every "
    "injection inj infusion drip piggyback intermittent line peripheral central pump slow slowly deep "
    "tablet tablets tab capsule capsules spray solution liquid abdomen thigh arm".split()
)


@dataclass(frozen=True)
class Directions:
    amounts: tuple[Amount, ...]
    """Doses, rates and strengths."""
    hours: tuple[float, ...]
    """Each statement of how long an infusion runs."""
    routes: tuple[str, ...]
    push: bool
    """Whether it is to be injected at once."""
    timing: Timing
    rest: tuple[str, ...]
    """The words that were not understood."""

    @property
    def whole_timing(self) -> Timing:
        """The timing of a text that should say nothing else. Words that were not understood are extra."""
        extra = (*self.timing.extra, " ".join(self.rest)) if self.rest else self.timing.extra
        return replace(self.timing, extra=extra)


@lru_cache(maxsize=2048)
def read_directions(written: str) -> Directions:
    over, text = take(_OVER, plain(written))
    doses, text = take(_DOSE, text)
    routes, text = take_routes(re.sub(r"\b(?:1|either|each) (?=nostril|nare)", "", text))
    push, text = take(_PUSH, text)
    timing, text = take_timing(text)
    rest = re.findall(r"[^\W_]+|[+&<>]", _REASON.sub(" ", text))
    return Directions(
        amounts=tuple(map(amount_at, doses)),
        hours=tuple(map(_hours, over)),
        routes=tuple(routes),
        push=bool(push) or bool(re.search(r"\bs?ivp\b", plain(written))),
        timing=timing,
        rest=tuple(word for word in rest if word not in FILLER),
    )


def read_frequency(written: str) -> Directions:
    """Read a field that holds only a frequency. There, "8h" and ISO 8601's "PT8H" mean every 8 hours."""
    bare = _BARE_INTERVAL.fullmatch(written)
    return read_directions(f"every {bare[1]} {bare[2]}" if bare else written)


def _hours(found: re.Match[str]) -> float:
    number = found["n"] or found["m"]
    value = {"a": 1, "an": 1, "half an": 0.5}.get(number) or float(number)
    return amount(value, found["unit"] or found["of"]).to("h") or 0
