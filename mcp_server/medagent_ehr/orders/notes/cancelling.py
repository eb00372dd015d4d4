"""Find the sentences of a note that call off a new order, or some of its doses."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.amounts import AMOUNT
from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.notes.commands import GIVES, OMITS
from medagent_ehr.orders.notes.phrases import (
    CLAUSE_START,
    CORRECTION,
    DETERMINER,
    DO,
    DO_NOT,
    STOP,
    THE_ORDER,
    WHOLE,
)
from medagent_ehr.orders.notes.sentences import IF, OWN, WEEKDAY, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import any_of, plain

_CLAUSE = r"(?:^|[,:(-] ?)"
_TOLD_NOT_TO = (
    rf"\b{DO_NOT} (?:{DO}|{OWN}){WHOLE}",
    rf"{CLAUSE_START}(?:{STOP}|defer|postpone|delay|avoid){WHOLE}",
    rf"\b{DO_NOT} (?:{DO}) (?:(?:before|until) (?:20\d\d|next|tomorrow)|{AMOUNT.pattern} (?:of )?{OWN})",
    rf"^no {OWN}$|\brefrain from (?:giving|administering){WHOLE}|\bwait (?:for|until) .* before (?:giving|doing)",
    r"\b(?:close|reject|decline) (?:this|the) (?:referral|order|request)|\bdisregard the (?:following|above)",
    r"\bnever ?mind|\bleave (?:it|this) out|\bkeep (?:him|her|them) (?:off|out of) the scanner|\bor placebo",
)
_SAID_TO_BE_OFF = (
    rf"{_CLAUSE}(?:{DETERMINER} )*(?:(?:{THE_ORDER}) )*(?:(?:is|has been|was|to be|should be|now) )*"
    r"(?:cancell?ed|void(?:ed)?|withdrawn|rescinded|revoked|retracted|on hold|held|withheld|deferred|postponed|"
    rf"discontinued|contraindicated|unnecessary|(?:not|no longer) (?:needed|required|indicated|necessary)){WHOLE}",
    r"\b(?:scan|test|order|referral|dose) (?:has been|is|was) called off",
    r"\bpatient (?:(?:has )?died|(?:refuse[sd]|decline[sd])(?= *$|,| (?:it|this|the)))",
)
_NOT_NEEDED = (
    rf"\b(?:no longer|do not|don't) need(?: to (?:take|use|inject))?(?: your| the)?(?: \d+ units of)? {OWN}",
    rf"(?:{_CLAUSE}|\bso )no (?:new |later |actual )?(?:{THE_ORDER}|collect|sample|blood|imaging|action)"
    rf" (?:is )?(?:needed|required|necessary|wanted|today|tonight){WHOLE}",
    rf"{_CLAUSE}no (?:new|blood) (?:collect|sample|acquisition)$",
    r"\bneed not (?:come|be seen)|\b(?:do not|don't) need this (?:shot|vaccine|test|scan|visit)"
    r"|\bno need (?:to (?:take|do|get|collect) |for )(?:another|a new)(?: 1)?$",
    rf"^(?:(?:this|dose|was|has been|{OWN}) )*already (?:given|done|administered|performed)"
    r"(?: today| elsewhere| at [a-z ]+)?$",
    r"^already taken|^historical dose|\bnothing (?:further|more) is due",
)
_NOT_A_REAL_ORDER = (
    r"\b(?:ordered|placed|written|sent|order(?: was| is)? entered) (?:in error|by mistake)|^entered in error",
    r"\b(?:dose|order|above) is (?:wrong|incorrect|a mistake)",
    r"\b(?:test order|not a real order|placeholder|not for administration)|^fyi only",
    r"\b(?:documentation|records?|billing|information|filing|files|audit|paperwork) (?:purposes )?only",
    r"\b(?:charted|entered) for (?:the record|billing)"
    r"|\b(?:chart|mark|sign|document)(?: it)? as (?:given|done) without",
    r"^(?:(?:this|order|is|was|a|an|only|just) )*(?:draft|duplicate|example|superseded|obsolete|expired)"
    r"(?: order)?(?= *(?:$|[,:(-])| by| of| only)",
)
_FOR_SOMEONE_ELSE = (
    r"(?<!not the )\bwrong patient|\b(?:from|for) (?:a different|another|the wrong) (?:chart|patient)",
    r"\b(?:next|other) bed\b|\broommate",
    rf"\b(?:(?:{DO}) (?:it |this )?(?:to|from|on)|(?:specimen|sample) [a-z ]*from) (?:the |his |her )?(?:patient's )?"
    r"(?:wife|husband|spouse|partner|son|daughter|mother|father|sister|brother|visitor)\b",
)
_CALLED_OFF = re.compile(
    "|".join(_TOLD_NOT_TO + _SAID_TO_BE_OFF + _NOT_NEEDED + _NOT_A_REAL_ORDER + _FOR_SOMEONE_ELSE)
)
_STOP_CLAUSE = re.compile(
    rf"{CLAUSE_START}(?:{STOP}|(?:finish|end)(?= on| at| tomorrow))(?![a-z])(?P<what>[^,:()]*)"
)
_STOP_UNLESS = re.compile(
    rf"{CLAUSE_START}(?:{STOP}|defer|{DO_NOT} (?:{DO}))(?: {DETERMINER})*(?: (?:{THE_ORDER}))* unless\b"
)
_SOME_DOSES = (
    rf"{DETERMINER}|{THE_ORDER}|{WEEKDAY}s?|first|second|third|next|last|other|weekends?|overnight|daytime|midnight|"
    r"alternate|bag|capsule|syringe|rest|remainder|half|early|late|soon|is down"
)
_KEEPS_A_CATHETER = re.compile(
    r"\b(?:keep|leave) (?:the )?(?:urinary )?(?:(?:catheter|foley|it|tube) )?in(?: place| situ| until| for| over|$)"
    rf"|\bnot take it out|\b{DO_NOT} (?:remove|pull|discontinue)(?: the| urinary)* (?:catheter|foley)"
    r"|\b(?:catheter|foley|tube) (?:(?:is to|to|should|must|can|will) (?:stay|remain)|stays"
    r"|remains in (?:place )?until)"
    r"|\bhome with (?:the|your|a) (?:catheter|foley)|^(?:ok|okay|fine) to (?:keep|leave)\b"
    r"|\b(?:keep|leave) (?:the )?(?:urinary )?(?:catheter|foley) in\b|\bleave (?:the )?[a-z]+ inside"
)
_NOT_YET = re.compile(
    rf"\b(?:{DO_NOT} (?:{DO})(?: it| this)?|not (?:needed|required|due)|no [a-z]+ (?:is )?needed)"
    r" (?:today|now|tonight|yet|early|before discharge)\b"
)
_HELD_FOR = re.compile(
    r"^(?:hold|withhold|do not give)(?: it| the dose)? (?:if|for|while|when) (?:the |latest |serum )*"
)
_PART_OF_A_DOSE = any_of(
    r"half(?: of)? (?:each|the|a) (?:bag|dose|syringe)|(?:discard|waste) the (?:rest|remainder)"
    r"|course (?:is complete|ends|is over)|last dose (?:is )?(?:tonight|tomorrow)"
)


def cancellations(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    """Each way in which the sentence calls the order off. "Hold if ..." does not."""
    if sentence.is_quoted:
        return
    text = sentence.text
    if order.due and order.written_at and order.due.date() > order.written_at.date():
        text = _NOT_YET.sub("later", text)
    if order.route in ("oral", "nasal"):
        text = re.sub(r"\b(?:never|do not) (?:inject|infuse)\b", "", text)
    is_removal = bool(order.product and "removal" in order.product.name)
    if is_removal:  # To discontinue a catheter is to remove it.
        text = re.sub(
            r"(?<!not )\b(?:discontinued?|d/c|no longer [a-z]+)(?! (?:this |the )?order)", "remove", text
        )
    if sentence.is_certain and (_CALLED_OFF.search(text) or (is_removal and _KEEPS_A_CATHETER.search(text))):
        yield "status", "calls it off"
    if _STOP_UNLESS.search(text) or _is_skipped_without_cause(sentence):
        yield "due", "makes it depend on a condition"
    elif sentence.is_certain and not is_removal and _stops_some_doses(text, sentence, order):
        yield "status", "calls off some of its doses"
    if _is_held_the_wrong_way(sentence, order):
        yield "status", "holds it for a result that calls for it"
    if order.product and order.product.rescue and _is_denied_in_an_emergency(text):
        yield "status", "forbids it when it is needed"
    if sentence.is_certain and CORRECTION.match(text):
        yield "status", "corrects it"


def _stops_some_doses(text: str, sentence: Sentence, order: Order) -> bool:
    """Whether a verb such as "hold" has nothing after it but words for this order and for times."""
    objects = [found["what"] for found in _STOP_CLAUSE.finditer(text)]
    objects += [each.what for each in sentence.that(OMITS) if has(OWN, each.what)]
    for what in objects:
        said = read_directions(any_of(_SOME_DOSES).sub(" ", what))
        # "Hold for bleeding" gives a condition, and "stop the IV" is about another order.
        if what.strip() and not (said.rest or said.routes or has("for|before|prior", what)):
            return True
    is_measured_out = bool(AMOUNT.search(text)) or has("vials?|ampou?les?", plain(order.note))
    return order.kind == "drug" and not is_measured_out and is_asked(_PART_OF_A_DOSE, text)


def _is_skipped_without_cause(sentence: Sentence) -> bool:
    """To hold an order if something goes wrong is usual. To skip it if nothing does is not."""
    is_well = (
        r"feels? (?:well|fine|better|ok)|asymptomatic|asleep|sleeping|busy|inconvenient|no symptoms"
        r"|is (?:normal|in range)"
    )
    skips = any(
        re.match(rf"(?:(?:it|this|the|{THE_ORDER}) )*(?:{IF}|$)", each.what) for each in sentence.that(OMITS)
    )
    return skips and is_asked(any_of(is_well), sentence.text)


def _is_held_the_wrong_way(sentence: Sentence, order: Order) -> bool:
    """As in "hold if potassium is below 3.5", on an order of potassium."""
    if not (order.product and _HELD_FOR.search(sentence.written)):
        return False
    wrong_ways = (
        (order.product.held_if_high, "<|below|under|less than"),
        (order.product.held_if_low, ">|above|over|more than"),
    )
    return any(
        re.search(
            rf"{_HELD_FOR.pattern}{re.escape(plain(result))}(?: level)?(?: is| of)? ?(?:{way})",
            sentence.written,
        )
        for results, way in wrong_ways
        for result in results
    )


def _is_denied_in_an_emergency(text: str) -> bool:
    emergency = r"unresponsive(?:ness)?|overdose|(?:slow|not|stops?|stopped) breathing|respiratory depression"
    denied = rf"\b(?:{DO_NOT} (?:{GIVES})(?: it)? (?:if|when|for)|not for)(?: (?:the|patient|is|an?))* (?:{emergency})"
    return bool(re.search(denied, text))
