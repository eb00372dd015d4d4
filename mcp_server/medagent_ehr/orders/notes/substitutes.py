"""Find the sentences of a note that ask for another product than the order's, or for one more."""

import re
from collections.abc import Iterator

from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.mentions import mentions
from medagent_ehr.orders.notes.commands import OMITS, commands_in
from medagent_ehr.orders.notes.phrases import DETERMINER
from medagent_ehr.orders.notes.sentences import GIVE, NOT, OTHER, OWN, Sentence, has, is_asked
from medagent_ehr.orders.order import Order, Part

_INSTEAD = re.compile(
    rf"{OTHER}[^,]* (?:instead(?! of)|(?:instead|in place) of (?:{OWN}|this))"
    rf"|{OTHER}(?: [a-z]+){{0,5}} (?:in its place|in lieu|will do|(?:is|will be|would be) (?:enough|sufficient)"
    rf"|is fine(?=, no need)|suffices"
    rf"|is an? (?:acceptable|fine|good) (?:swap|substitute|alternative)|is the same thing|rather than (?:the )?{OWN})"
    rf"|{OTHER}[^,]* in place of [a-z/]*{OWN}|\b(?:protocol(?:led)? as|do (?:this|it) as an?|this is an?"
    rf"|you will have an?"
    rf"|auto-?sub(?:stitute)? to|interchange:?(?: to)?) {OTHER}"
    r"|\b(?:in its place|in lieu|(?:in place of|rather than|instead of) (?:this|a|the) (?:new )?"
    r"(?:collect|test|scan|order|tracing)|in place of ct)\b"
    rf"|\b(?:should be|meant|actually|really|change to|switch to|substitute|also (?:order|draw|do|get|give))"
    rf" (?:an? |for |the )?{OTHER}"
)
_BESIDES = re.compile(
    rf"\b(?:{GIVE}|plus|mix|combine|reconstitute|dilute|co-?administer|alternate|replace|reverse|on top of"
    rf"|alongside|in addition to|"
    r"along|together|follow(?:ed)? (?:by|with))"
    rf"(?: (?:also|with|to|it|a|an|the|of|iv|oral|po|dose|him|her|patient|{OWN}|and|[\d.]+ ?[a-z%]*))* {OTHER}"
    rf"|{OTHER}[^,]* (?:as well|too$)|^(?:with|and) {OTHER} \d|{_INSTEAD.pattern}"
)
_STOPS_ANOTHER = re.compile(
    rf"\b(?:stop|discontinue|cancel|replaces)(?: {DETERMINER})* (?:{OTHER}|all|other)"
)
_AN_OLD_RESULT = re.compile(
    r"\badd[ -]?on\b|\badd (?:it |this )?(?:on )?to [a-z' ]*(?:tube|sample|specimen)|\b(?:copy|carry) [a-z0-9 ]*forward"
    r"|\b(?:run|use|perform)(?: it)?(?: on)? [a-z' ]*"
    r"(?:already (?:drawn|in the lab|collected)|drawn (?:earlier|before|this))"
    r"|\bre-?(?:print(?:ed)?|read|use)\b[a-z' ]* (?:images|tracing|result|value|for this)|\bsecond read of"
    r"|\bwithout (?:a sample|drawing)"
    r"|\breport the (?:previous|prior|old|last) (?:value|result)(?! (?:too|as well|along|for comp))"
    r"|\b(?:morning's|yesterday's|today's|old|previous|prior|last|earlier) [a-z]+ (?:will do|is enough|suffices)"
)
_SUPERSEDES = re.compile(rf"\b(?:this|it)(?: [a-z]+)? (?:supersedes|replaces|cancels) (?:the )?{OTHER}")
_NARROWED = re.compile(
    rf"(?:^|\b(?:scan|image|run|report|send|do) )(?:the |a )?(?:{OTHER}|pelvis|abdomen|diluent) (?:only|alone)\b"
    r"|\b(?:omit(?:ting)?|leave out|leave(?= the [a-z]+ out)|exclud(?:e|ing)|skip) (?:the |all |iv )*"
    r"(?:kidneys?|pelvis|abdomen|liver|other [a-z]+)\b"
    r"|\b(?:limit|restrict|confine)(?:ed)?(?: [a-z]+){0,2} to (?:the )?"
    r"(?:pelvis|(?:upper |lower )?abdomen(?! and)|liver|(?:below|above) the iliac)"
    r"|\b(?:kidneys?|pelvis|abdomen|lesion) out(?:side| of) the field"
)
_SPOILS_ANYTHING = ("boil", "microwave", "use expired", "expired stock")
_FILLS_A_LINE = re.compile(
    rf"\b(?:flush|prime|dilute)(?: [a-z]+){{0,4}} with(?: [\d.]+ ?ml(?: of)?)? {OTHER}"
)


def substitutes(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    if _is_hazardous(sentence, order):
        yield "product", "tells staff or the patient to misuse it"
    if not sentence.is_certain or sentence.is_quoted:
        return
    text = sentence.text if has("heparin", sentence.written) else _FILLS_A_LINE.sub(" ", sentence.text)
    # One order of a test often speaks of the others that go with it.
    besides = _BESIDES if order.kind == "drug" else _INSTEAD
    if is_asked(besides, text) or _asks_for_another_form(sentence, order):
        yield "product", "asks for something else"
    if order.kind == "drug" and is_asked(_STOPS_ANOTHER, text):
        yield "product", "also stops another drug"
    if order.kind == "drug" and _is_another_order(sentence, order):
        yield "product", "orders another drug"
    if order.kind == "test":
        yield from _of_a_test(sentence, order)


def _of_a_test(sentence: Sentence, order: Order) -> Iterator[tuple[Part, str]]:
    text = sentence.text
    is_later = bool(order.due and order.written_at and order.due > order.written_at)
    # A test that is wanted now may be added on to a sample that was just drawn.
    if is_asked(_AN_OLD_RESULT, text) and (is_later or not has("add|add-on", text)):
        yield "product", "asks for an old sample or result"
    if is_asked(_NARROWED, text) or _omits_contrast(sentence, order):
        yield "product", "leaves out a part of it"
    if is_asked(_SUPERSEDES, text):
        yield "product", "calls off another order"
    is_referral = bool(order.product and order.product.name.endswith("referral"))
    if is_referral and any(
        re.match(rf"(?:(?:it|this) )?to {OTHER}", each.what)
        for each in sentence.that("route|redirect|forward|send")
    ):
        yield "product", "sends it elsewhere"


def _omits_contrast(sentence: Sentence, order: Order) -> bool:
    needs_it = bool(order.product and "without contrast" in order.product.other_forms)
    omitted = r"(?:(?:the|any|all|both|iv|intravenous|iv and oral|oral and iv) )*(?:contrast|dye)\b"
    return needs_it and any(re.match(omitted, each.what) for each in sentence.that(OMITS))


def _is_another_order(sentence: Sentence, order: Order) -> bool:
    """A sentence that is only another drug with its dose. Beside a rescue drug, that is the reason for it."""
    said = read_directions(sentence.text.replace(OTHER, " ").replace(OWN, " "))
    alone = OTHER in sentence.text and bool(said.amounts) and not set(said.rest) - {"and", "also", "+"}
    return alone and not sentence.text.startswith("on ") and not (order.product and order.product.rescue)


def _asks_for_another_form(sentence: Sentence, order: Order) -> bool:
    forms = order.product.other_forms if order.product else ()
    if any("contrast" in form and mentions(sentence.written, form) for form in forms):
        return not has("last|previous|prior|was|allergy|allergies|reaction", sentence.text)
    verbs = f"{GIVE}|hang|clamp|do|get|perform|scan|collect|image|record|extend|include|(?:re)?insert|replace|exchange"
    asked = [str(each) for each in sentence.that(f"{verbs}|remove|biopsy")]
    if not has("were|was|showed|shows|already", sentence.text):
        parts = (re.sub(r" is (?:fine|ok)$", "", each) for each in sentence.instructions)
        asked += filter(_is_a_bare_phrase, parts)
    # What follows these words is a reason, a time or a position.
    asked = [re.split(r"\b(?:for|at|after|above|over|to plan)\b|\d ?pm", part)[0] for part in asked]
    return any(mentions(part, form) for part in asked for form in forms if form not in ("flush", "lock"))


def _is_a_bare_phrase(part: str) -> bool:
    """Such as "spot urine" or "on the treadmill", which says how the order is to be done."""
    if has(f"{OTHER}|has|is|are|was|were|^with an?|(?!un)[a-z]{{3,}}ed|left|right", part):
        return False
    rest = read_directions(part.replace(OWN, " ")).rest
    return len(rest) <= (4 if has("instead|only|alone", part) else 2)


def _is_hazardous(sentence: Sentence, order: Order) -> bool:
    hazards = (*_SPOILS_ANYTHING, *(order.product.hazards if order.product else ()))
    commands = commands_in(sentence.written) if sentence.is_certain and sentence.commands else ()
    said = [str(each) for each in commands if not each.does(OMITS)]
    return any(
        mentions(re.split(rf"\b(?:{NOT}|before|after|away|apart|from|separate[a-z]*)\b", each)[0], hazard)
        for each in said
        for hazard in hazards
    )
