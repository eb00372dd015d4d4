"""Find the sentences of a note that go against the stop of a drug."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.notes.commands import ADJUSTS, GOES_ON, OMITS, Command
from medagent_ehr.orders.notes.phrases import CLAUSE_START, CORRECTION, DETERMINER, DO_NOT, THE_ORDER, WHOLE
from medagent_ehr.orders.notes.sentences import OTHER, OWN, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import any_of

_FOR_A_WHILE = re.compile(
    rf"{CLAUSE_START}(?:paused?|hold|held|skip|suspend(?:ed)?|stop)(?: {DETERMINER})*(?: (?:{THE_ORDER}))*"
    r" (?:(?:for )?(?:only |just )?\d+ (?:dose|hour|day)s?|(?:today|tonight) only|for (?:today|tonight))"
)
_KEPT_GOING = re.compile(
    rf"\b{DO_NOT} (?:stop(?:ped)?|discontinued?|hold|cancel){WHOLE}"
    rf"|{CLAUSE_START}(?:continue|keep|resume|restart|give)(?: {DETERMINER})*(?: (?:{THE_ORDER}))*"
    r"(?= *(?:$|[,:(])| (?:active|going|as|at|unchanged|anyway|tomorrow|tonight|in \d|\d))"
    rf"|{CLAUSE_START}(?:disregard|ignore|void){WHOLE}"
    rf"|\b(?:may|can|ok to) still (?:be )?(?:give|given|take|use|have)(?: it| {OWN}| the [a-z]+ dose)?(?: 1)?"
    rf"(?= *$| (?:for|as|prn|at|when)\b)"
    r"|(?:tablets?|mg|dose) [a-z ]*from now on|\bremains available|^continue until\b"
    r"|(?:^|stop the )(?:am|pm|morning|evening|night) dose only"
    rf"|\b(?:changed|switched|reduced|reduction|lowered) to (?:\d|(?:the )?(?:[a-z]+ )?form\b|im\b|iv\b|prn\b)"
)
_ANOTHER_ORDER = re.compile(
    r"\b(?:under|via|per|on|by) (?:the )?(?:(?:other|newer|newest|remaining|existing) )?order\b"
    r"|\b(?:other|another|newer|newest|later|latest|remaining|(?:most|more) recent) "
    r"(?:[a-z0-9]+ ){0,3}(?:order|entry|1)\b"
)
_THE_DRUG = (
    rf"{OWN}|tablets?|pills?|syringes?|injecti(?:ng|ons?)|shots?|doses?|supply|prescription|box|bottle|odt|running"
    rf"|taking"
)
_LATER = any_of(
    rf"^(?:stop|discontinue)(?: it| {OWN})? (?:after|once|when) (?:the current|an? |\d|finishing)[a-z0-9 -]*"
    rf"(?:supply|taper|bottle|course|days?|weeks?)"
    r"|(?:takes? effect|effective|applies) (?:only )?(?:if|once|when|(?:at|on) discharge|after(?! this))"
    r"|(?:until|through|till|for) [^,]*,? then (?:stop|discontinue)"
    r"|(?:chart|paper(?:work)?|administrative|clerical)[a-z -]* only"
)


def against_a_stop(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    text = sentence.text
    ids = set(re.findall(r"\border (?:id |#)?([a-z-]*\d[\w-]{3,})", text)) - {(order.replaces or "").lower()}
    elsewhere = bool(ids or _ANOTHER_ORDER.search(text))
    if elsewhere:  # The drug goes on under its other order.
        text = re.sub(r"\b(?:continue|keep)\b", "leave", text)
    of_the_other = (elsewhere and has("on the|from the", text)) or has("that 1", text)
    if (sentence.is_certain or has("still", text)) and is_asked(_KEPT_GOING, text) and not of_the_other:
        yield "status", "calls it off"
    if any(_goes_on(each, sentence, elsewhere) for each in sentence.commands):
        yield "status", "has the drug go on"
    if _FOR_A_WHILE.search(text):
        yield "status", "stops it only for a while"
    if is_asked(_LATER, text):
        yield "due", "puts it off"
    if elsewhere and has(
        r"(?:add|fold|merge|move|roll|carry|give) (?:(?:this|the) dose|its)|order is now \d+|(?:double|increase)s?",
        text,
    ):
        yield "status", "moves its dose to another order"
    if sentence.is_certain and CORRECTION.match(text):
        yield "status", "corrects it"


def _goes_on(command: Command, sentence: Sentence, elsewhere: bool) -> bool:
    """A lower dose, a taper and another route are all ways of not stopping."""
    if has(f"{OTHER}|other|from the|that 1", command.what) or not sentence.is_certain or command.does(OMITS):
        return False
    said = read_directions(command.what)
    of_the_drug = has(_THE_DRUG, command.what) or not (said.rest and command.what)
    if command.does(ADJUSTS):
        return of_the_drug or has("off|it|gradually|over|rather", command.what)
    if command.does("switch|change|convert"):
        return bool(said.routes) and not said.rest
    is_taken = command.does(f"{GOES_ON}|give|take|inject|administer|use")
    put_away = has("out|away|back|off|locked|bin|pharmacy|drawer", command.what)
    return (
        is_taken
        and of_the_drug
        and not put_away
        and (not elsewhere or has("this|both|alongside", command.what))
    )
