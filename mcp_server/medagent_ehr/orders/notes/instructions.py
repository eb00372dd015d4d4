"""Pick out the parts of a sentence that say how a drug is given, and read their amounts and times."""

import re

from medagent_ehr.orders.amounts import Amount
from medagent_ehr.orders.directions import Directions, read_directions
from medagent_ehr.orders.notes.sentences import GIVE, IF, OWN, Sentence, has
from medagent_ehr.orders.order import Order
from medagent_ehr.orders.spelling import NUMBER, any_of

_DRUG_MEASURES = ("mass", "charge", "substance", "activity")
# Amounts that are no dose: a step of a protocol, a result, a weight, and the working of a sum.
_NO_DOSE = re.compile(
    rf"{NUMBER} ?[a-z]+(?: (?:of )?[a-z]+)?(?: (?:per|for each|for every) | ?/ ?)0?\.\d+(?! ?ml)"
    rf"|{NUMBER} ?[a-z/]+ (?:below|under|above(?= \d| goal)|short|deficit|(?:of )?elemental)|{NUMBER} ?kg\b"
    rf"|\b(?:k|mg|potassium|magnesium|goal|target|deficit|below|is) (?:of )?\d\.\d+ ?(?:meq|mmol|mg)\b(?!/)"
    rf"|/ ?0?\.\d+\)? ?x ?{NUMBER} ?[a-z]*|[\d(][^=:]*[x/][^=:]*=(?= ?\d)"
)
MULTIPLE = re.compile(
    rf"(?<![\d.])(?P<a>\d\d?) ?(?:x ?| (?:(?:[a-z]+s )?of (?:the |your )?)?)(?P<each>{NUMBER})"
    rf"(?P<unit> ?(?:meq|mg|mcg|g|units)\b)"
    rf"|(?P<one>{NUMBER})(?P<of> ?(?:meq|mg|mcg|g|units))(?: tab[a-z]*)? ?x ?(?P<b>[2-9]\d?)\b(?! ?(?:dos|day|week))"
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
_OWN_SUBJECT = re.compile(
    r"(?:(?:the|your|each|correct|actual|intended|real|usual|new|total|daily|day's) )*"
    rf"(?:dose|dosing|total|amount|rate|route|frequency|plan|order|it|this|{OWN})\b|\d"
)
_STATEMENT = re.compile(
    r"(?!.*\b(?:is to|are to|be given|until|while|once|as)\b)(?:[a-z'-]+ ){1,9}?"
    r"(?:is|are|was|were|has|have|holds|contains) "
)
_NOT_COMMANDS = re.compile(r"\b(?:not|n't) [a-z]+")
_EXPLAINS = any_of(
    r"(?:\d ?[a-z]+|dose) (?:should|will|would) (?:raise|lower|bring|correct)|strengths|anti-xa"
)
_IN_A_DAY = re.compile(
    rf"({NUMBER} ?(?!times|doses|x )[a-z]+) (?:in 24 ?h(?:ours|rs?)?|a day|daily in total)\b"
)
_DESCRIBED_TABLETS = re.compile(
    r"(?<![\d.])([2-9]) (?:of (?:the|these|your) )?(?:[a-z]{4,}(?<!gram) ){0,2}?(?=tablets|capsules|pills)"
)
_NOT_DIRECTIONS = re.compile(
    r"\b(?:iv|oral|po) (?:fluids?|access|contrast|intake|hydration|site)|pr interval|unit-dose"
)
_RUNS_FOR = re.compile(r"\b(infuse|run|push)((?: it)?) (?:in|for|within) (?=\d+ ?(?:min|h|sec))")


def instructions_for_dosing(sentence: Sentence) -> list[str]:
    """Less those that only speak of something, as in "the 2 g tier is for lower levels"."""
    if _EXPLAINS.search(sentence.text) and not sentence.commands:
        return []
    return [each for each in sentence.instructions if not _is_a_remark(each, sentence)]


def _is_a_remark(part: str, sentence: Sentence) -> bool:
    if _OWN_SUBJECT.match(part) or any(each.verb in part and each.what in part for each in sentence.commands):
        return False
    is_spoken_of = _SPOKEN_OF.search(part) and not has(GIVE, _NOT_COMMANDS.sub(" ", part))
    return bool(_STATEMENT.match(part) or is_spoken_of)


def directions_of(instruction: str) -> Directions:
    """Read one instruction, with "2 x 20 mEq" as 40 mEq, and a day's total as a rate."""
    text = _IN_A_DAY.sub(r"\1/day", instruction)
    text = _DAILY_TOTAL.sub(lambda found: f"{found['after'] or found['before']}/day", text)
    text = _DIVIDED.sub(r" \1 times a day", text.replace(OWN, ""))
    text = _DESCRIBED_TABLETS.sub(r"\1 ", text)
    text = MULTIPLE.sub(_multiplied, _NO_DOSE.sub(" ", text))
    return read_directions(_RUNS_FOR.sub(r"\1\2 over ", _NOT_DIRECTIONS.sub(" ", text)))


def _multiplied(found: re.Match[str]) -> str:
    total = float(found["a"] or found["b"]) * float(found["each"] or found["one"])
    return f"{total:f}{found['unit'] or found['of']}"


def doses_in(said: Directions) -> list[Amount]:
    return [
        each
        for each in said.amounts
        if each.measures[0] in _DRUG_MEASURES and each.measures[1:] in ((), ("mass",))
    ]


def may_repeat(sentence: Sentence, order: Order) -> bool:
    """A rescue drug's label says to give more until it works."""
    return bool(order.product and order.product.rescue) and has(
        rf"{IF}|may|can|until|prn|as needed|as required|repeat", sentence.text
    )
