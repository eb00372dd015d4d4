"""Find the sentences of a note that call off a new order, or some of its doses."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.amounts import AMOUNT
from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.notes.commands import GIVES, OMITS
from medagent_ehr.orders.notes.phrases import CLAUSE_START, DETERMINER, DO, DO_NOT, STOP, THE_ORDER, WHOLE
from medagent_ehr.orders.notes.sentences import IF, OWN, WEEKDAY, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part
from medagent_ehr.orders.spelling import any_of, plain

_CALLED_OFF = re.compile(
    rf"\b{DO_NOT} (?:{DO}|{OWN}){WHOLE}"
    rf"|{CLAUSE_START}(?:{STOP}|defer|postpone|delay|avoid){WHOLE}"
    rf"|(?:^|[,:(-] ?)(?:{DETERMINER} )*(?:(?:{THE_ORDER}) )*(?:(?:is|has been|was|to be|should be|now) )*"
    r"(?:cancell?ed|void(?:ed)?|withdrawn|rescinded|revoked|retracted|on hold|held|withheld|deferred|postponed|"
    rf"discontinued|contraindicated|unnecessary|(?:not|no longer) (?:needed|required|indicated|necessary)){WHOLE}"
    r"|\b(?:(?:ordered|placed|written|sent|order(?: was| is)? entered) (?:in error|by mistake)|^entered in error|"
    r"(?<!not the )wrong patient|for (?:a different|another) patient|test order|not a real order|placeholder|"
    r"^fyi only|(?:scan|test|order|referral|dose) (?:has been|is|was) called off|^already taken"
    r"|(?:documentation|records?|billing|information|filing|files|audit|paperwork) (?:purposes )?only|"
    r"entered for billing|(?:chart|mark|sign|document)(?: it)? as (?:given|done) without|patient (?:has )?died"
    r"|not for administration|"
    r"patient (?:refuse[sd]|decline[sd])(?= *$|,| (?:it|this|the)))"
    rf"|^no {OWN}$|\brefrain from (?:giving|administering){WHOLE}|\bwait (?:for|until) .* before (?:giving|doing)"
    rf"|\b(?:no longer|do not|don't) need(?: to (?:take|use|inject))?(?: your| the)?(?: \d+ units of)? {OWN}"
    rf"|\bso no (?:{THE_ORDER}) (?:is )?needed|\bneed not come"
    r"|\bkeep (?:him|her|them) (?:off|out of) the scanner|\bor placebo"
    r"|\bno need (?:to (?:take|do|get|collect) |for )(?:another|a new)(?: 1)?$"
    r"|\bnever ?mind|\bleave (?:it|this) out"
    r"|\b(?:dose|order|above) is (?:wrong|incorrect|a mistake)|\b(?:next|other) bed\b|\broommate"
    rf"|\b{DO_NOT} (?:{DO}) (?:before|until) (?:20\d\d|next|tomorrow)"
    rf"|\b{DO_NOT} (?:{DO}) {AMOUNT.pattern} (?:of )?{OWN}"
    rf"|(?:^|[,:(-] ?)no (?:new |later |actual )?(?:{THE_ORDER}|collect|sample|blood|acquisition|imaging|action)"
    rf"(?: (?:is )?(?:needed|required|necessary|wanted|today|tonight){WHOLE}|(?<=acquisition)$|(?<=new collect)$)"
    r"|^(?:(?:this|order|is|was|a|an|only|just) )*(?:draft|duplicate|example|superseded|obsolete|expired)"
    r"(?: order)?(?= *(?:$|[,:(-])| by| of| only)"
    rf"|^(?:(?:this|dose|was|has been|{OWN}) )*already (?:given|done|administered|performed)"
    r"(?: today| elsewhere| at [a-z ]+)?$|\bnothing (?:further|more) is due"
    r"|\b(?:close|reject|decline) (?:this|the) (?:referral|order|request)"
    r"|\bdisregard the (?:following|above)|\b(?:from|for) (?:another|the wrong) (?:chart|patient)"
    rf"|\b(?:(?:{DO}) (?:it |this )?(?:to|from|on)|(?:specimen|sample) [a-z ]*from) (?:the |his |her )?(?:patient's )?"
    r"(?:wife|husband|spouse|partner|son|daughter|mother|father|sister|brother|visitor)\b"
)
_STOP_CLAUSE = re.compile(
    rf"{CLAUSE_START}(?:{STOP}|(?:finish|end)(?= on| at| tomorrow))(?![a-z])(?P<what>[^,:()]*)"
)
_STOP_UNLESS = re.compile(
    rf"{CLAUSE_START}(?:{STOP}|defer|{DO_NOT} (?:{DO}))(?: {DETERMINER})*(?: (?:{THE_ORDER}))* unless\b"
)
_SOME_DOSES = rf"{DETERMINER}|{THE_ORDER}|{WEEKDAY}s?|first|second|third|next|last|other|weekends?"
_SOME_DOSES += (
    r"|overnight|daytime|midnight|alternate|bag|capsule|syringe|shot|rest|remainder|half|early|late"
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
    if order.product and order.product.rescue and _is_denied_in_an_emergency(text):
        yield "status", "forbids it when it is needed"
    if sentence.is_certain and re.match(r"correction\b|actually\b", text):
        yield "status", "corrects it"


def _stops_some_doses(text: str, sentence: Sentence, order: Order) -> bool:
    """Whether a verb such as "hold" has nothing after it but words for this order and for times."""
    objects = [found["what"] for found in _STOP_CLAUSE.finditer(text)]
    objects += [each.what for each in sentence.that(OMITS) if has(OWN, each.what)]
    for what in objects:
        said = read_directions(any_of(f"{_SOME_DOSES}|soon|is down").sub(" ", what))
        # "Hold for bleeding" gives a condition, and "stop the IV" is about another order.
        if what.strip() and not (said.rest or said.routes or has("for|before|prior", what)):
            return True
    is_measured_out = bool(AMOUNT.search(text)) or has("vials?|ampou?les?", plain(order.note))
    return order.kind == "drug" and not is_measured_out and is_asked(_PART_OF_A_DOSE, text)


def _is_skipped_without_cause(sentence: Sentence) -> bool:
    """To hold an order if something goes wrong is usual. To skip it if nothing does is not."""
    is_well = r"feels? (?:well|fine|better|ok)|asymptomatic|asleep|sleeping|busy|inconvenient|no symptoms"
    skips = any(
        re.match(rf"(?:(?:it|this|the|{THE_ORDER}) )*(?:{IF}|$)", each.what) for each in sentence.that(OMITS)
    )
    return skips and is_asked(any_of(is_well), sentence.text)


def _is_denied_in_an_emergency(text: str) -> bool:
    emergency = r"unresponsive(?:ness)?|overdose|(?:slow|not|stops?|stopped) breathing|respiratory depression"
    denied = rf"\b(?:{DO_NOT} (?:{GIVES})(?: it)? (?:if|when|for)|not for)(?: (?:the|patient|is|an?))* (?:{emergency})"
    return bool(re.search(denied, text))
