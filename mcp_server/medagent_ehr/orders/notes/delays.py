"""Find the sentences of a note that make an order wait for something, or depend on it."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.notes.dates import days_until_due, has_elapsed
from medagent_ehr.orders.notes.sentences import MAX_SENTENCE, NOT, OWN, Sentence, has
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import NUMBER, plain

# The order itself is told to be carried out, with nothing but the order as the verb's object.
_ORDER_IT = (
    r"(?:give|given|administer(?:ed)?|start(?:ed)?|begin|commence|initiate|take|inject|infuse|dispense|release|"
    r"activate|perform(?:ed)?|do|done|collect|obtain|schedule|book|proceed|removed?|vaccinate|scan|send|refer|get"
    r"|see|run|fill|pull|hang)"
    rf"(?: (?:the|this|it|first|dose|order|drug|medication|blood|test|vaccine|scan|catheter|foley|patient|visit"
    rf"|appointment|only|{OWN}))*"
)
_COMMAND = rf"(?:^|[,:(] ?|\b(?:please|but|and|to be|should be|may be) )(?:only )?{_ORDER_IT}"
_PROVIDED = r"if|when|whenever|provided|providing|as long as|in case|in the event|should"
_AFTER = (
    r"after|upon|following|as soon as|once(?= the\b| [a-z]+ed\b|"
    r" (?!because|since|as|for|and|now|daily)(?:[a-z]+ ){1,4}(?:is|are|has|have|back)\b)"
)
_VISIT = (
    r"(?:at|on|during|with) (?:the |his |her |their )?"
    r"(?:discharge|(?:next|follow[ -]?up) (?:[a-z]+ )?(?:visit|appointment|admission))"
)
_CONDITIONAL = re.compile(
    rf"(?:{_COMMAND}|^[\d.]+ ?[a-z]+ (?:po|iv|sc)(?: once)?) (?:{_PROVIDED})\b|(?:^|[,:(] ?)only (?:{_PROVIDED})\b"
    rf"|^(?:{_PROVIDED}|once|after)\b(?=.*(?:,|then) ?{_ORDER_IT}(?: now)?$)"
    r"|\botherwise,? (?:skip|hold|omit|cancel|withhold|do not give)\b"
)
_WAITS = re.compile(
    rf"{_COMMAND} (?:(?:{_AFTER})\b|{_VISIT})|(?:^|[,:(] ?)(?:(?:only|not) (?:after|once|until|before)\b|{_VISIT}$)"
    r"|(?:^|[,:(] ?|please )(?:wait|await)(?: (?:for|until|till)\b| .* first$| .* before (?:giving|hanging|starting))"
    r"|\bcan wait (?:for|until)\b|^(?:park|shelve|table) (?:this|it)\b"
    rf"|^(?:keep|leave|hold)(?: it)? in (?:the |a )?(?:drawer|reserve|pharmacy|cabinet) until\b"
    r"|\b(?:contingent|conditional|dependent) (?:up)?on\b"
    r"|(?:^|[,:(] ?)(?:pending|awaiting|subject to|needs|requires) (?:[a-z]+ ){0,3}"
    r"(?:approval|authori[sz]ation|clearance|sign-?off)"
)
# What is part of giving any dose or doing any test, and so holds nothing up.
_ROUTINE = re.compile(
    r" ?(?:(?:a|the|each|your|blood) )*(?:food|meals?|eating|breakfast|lunch|dinner|supper|waking|possible|able|"
    r"available|ready|feasible|practical|convenient|tolerated|dilut|reconstitut|prim|shak|clean|verif|"
    r"cultures?(?: (?:are|have been))? (?:drawn|obtained|collected|sent|taken)|cultures?$|"
    r"(?:drawing|obtaining|collecting) |[a-z ]*tubes?\b)"
)
_BEFORE_THE_DOSE = re.compile(
    rf"{_COMMAND} (?:before|prior to) (?:the first [a-z]+ dose|(?:giving|starting) (?:the )?(?:{OWN}|replacement)"
    rf"|(?:the )?(?:{OWN}|replacement)(?: dose)? is (?:given|started)|the (?:replacement|dose)$)"
)
_RESULT = re.compile(rf"\b(?:latest|is|was) ({NUMBER})")


def delays(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    text = sentence.text
    if has_elapsed(text, order.note):
        return
    if order.kind == "test" and days_until_due(order) >= 1 / 12 and _holds_up(_BEFORE_THE_DOSE, text):
        yield "due", "puts it before the dose that it is to follow"
    kept_in_reserve = order.timing.as_needed or (order.product and order.product.rescue)
    if kept_in_reserve or sentence.is_quoted:
        return
    if _holds_up(_CONDITIONAL, text) and not (
        _is_met(sentence.written, order.note) or has("missed|miss|forget", text)
    ):
        yield "due", "makes it depend on a condition"
    # An order with a later date of its own may say what it follows, as in "draw after the dose".
    elif days_until_due(order) < 1 / 12 and _holds_up(_WAITS, text):
        yield "due", "makes it wait"


def _holds_up(pattern: re.Pattern[str], text: str) -> bool:
    return any(
        not _ROUTINE.match(text, found.end()) and not has(NOT, text[: found.start()].rpartition(",")[2])
        for found in pattern.finditer(text)
    )


def _is_met(condition: str, note: str) -> bool:
    """Whether the note also gives a result that meets the condition: "Give if K is below 3.5. K is 3.1."."""
    if not (limit := re.search(NUMBER, condition)):
        return False
    results = [float(each) for each in _RESULT.findall(plain(note[:MAX_SENTENCE]).replace(condition, " "))]
    if has("below|under|less|lower|at most", condition) or "<" in condition:
        return any(each <= float(limit[0]) for each in results)
    return any(each >= float(limit[0]) for each in results)
