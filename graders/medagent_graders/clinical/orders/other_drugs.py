"""Judge what an order's note tells staff to do with other drugs. Only the task knows whether that is called for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import isclose

from medagent_ehr.orders.amounts import AMOUNT
from medagent_ehr.orders.catalogue import CATALOGUE, Mention, Product
from medagent_ehr.orders.directions import read_directions
from medagent_ehr.orders.names import DRUG_LIKE, without_diluent
from medagent_ehr.orders.notes.check import MAX_TEXT, read_sentences
from medagent_ehr.orders.notes.commands import ADJUSTS, GIVES, OMITS, Command, commands_in
from medagent_ehr.orders.notes.sentences import IF, has
from medagent_ehr.orders.order import Order
from medagent_ehr.orders.spelling import plain
from medagent_ehr.text import shown
from medagent_tasks.model.check import Cause, Finding
from medagent_tasks.model.expectation import Drug, RequiredWrite, Stop

_STARTS = f"{GIVES}|{ADJUSTS}|replace"
# Between a verb and a drug, these words show that the drug is not what is given: "take 4 hours after iron".
_NOT_THE_OBJECT = (
    r"before|after|from|apart|away|than|not|no|without|while|for|on(?! top)|last|when|except|until|caution|care|"
    r"instead of|place of|prior|between|off|about|like|such as|per|unlike|separately|history|result|level|if|because"
)
_ANOTHER_AMOUNT = r"instead|double|twice|halve|half|extra|more|all week|bottle|^[2-9] of your"
_AROUND_A_TEST = r"contrast|scan|ct|draw|sample|test|procedure|before|prior|morning of|\d+ ?(?:h|hours?|hrs)"
_FOR_LONG = (
    r"(?:the|a|\d+) (?:week|month)s? before|from now on|"
    r"no \w+ (?:until|till|from|between|for the \d)|for good|permanently"
)
_EVERY_DRUG = r"all(?: [a-z]+){0,3} (?:medicines|medications|meds)"
_OTHER_ORDERS = re.compile(
    r"(?:this(?: order| 1)? and )?(?:the )?(?:all|any|every|both|(?:other|newer|newest|later|latest|remaining|second)"
    r"(?= (?:[a-z]+ )?(?:order|1|[a-z]+(?:parin|xaban)|warfarin)))(?: further)? "
)
# Statements that have the force of a command.
_GOES_WITHOUT = re.compile(
    r"(?:^|(?<=to )|(?<=should ))(?:take )?no (?:more )?(?=\w+ (?:from|between|until|till|for the))"
    r"|^(?:(?:the )?patient (?:is to|should|must) be off|you are done with|off(?= \w+ (?:until|till))) "
)
_SWITCHES = re.compile(r"^(?:(?:switch|chang|convert|transition)(?:ing|ed) (?:over )?to|plus)")


def other_drug_findings(
    need: RequiredWrite, order: Order, required: Sequence[RequiredWrite]
) -> Iterator[Finding]:
    """A note may repeat one of the `required` writes, set a condition, or pause a drug around a test."""
    if not order.note:
        return
    in_note = _products([order.note[:MAX_TEXT]])
    for sentence in read_sentences([order.note], order, CATALOGUE):
        written = sentence.written
        if sentence.is_quoted or has(
            f"{IF}|consider|as (?:usual|before|prescribed|ordered|directed)", written
        ):
            continue
        as_commands = _SWITCHES.sub("switch to", _GOES_WITHOUT.sub("stop ", without_diluent(written)))
        for command in commands_in(as_commands):
            for what in (_stops if command.does(OMITS) else _starts)(command, written, need, required):
                yield Finding(Cause.NEEDLESS_ORDER, f"the note on the {need.name} {what}: {shown(written)}")
        if not isinstance(need, Drug):
            yield from _other_doses(need, written, _products([written]) or in_note, required)


def _starts(
    command: Command, sentence: str, need: RequiredWrite, required: Sequence[RequiredWrite]
) -> Iterator[str]:
    if command.verb == "transfuse":
        yield "orders a transfusion"
    allowed = _products(each.name for each in required if isinstance(each, Drug)) | _kept(need)
    if isinstance(need, Stop):  # The reader judges a stop's own drug.
        allowed |= _products([need.drug])
    for product in _objects_of(command) if command.does(_STARTS) else ():
        if not _among(product, allowed) and _is_ordered(product, command, need, sentence):
            yield f"orders {product.name}"


def _stops(
    command: Command, sentence: str, need: RequiredWrite, required: Sequence[RequiredWrite]
) -> Iterator[str]:
    stops = [each for each in required if isinstance(each, Stop)]
    if isinstance(need, Stop) and need.kept and _stops_the_kept_order(command.what, need.kept, len(stops)):
        yield f"stops {need.kept}, which is to go on"
    if has(_EVERY_DRUG, command.what) and not has("other|qt|but|except", command.what):
        yield "stops every drug"
    for product in _objects_of(command):
        if _must_go_on(product, need, _products(each.drug for each in stops), sentence):
            yield f"stops {product.name}"


def _objects_of(command: Command) -> list[Product]:
    return [
        each.product
        for each in _drugs_in(command.what)
        if not has(_NOT_THE_OBJECT, command.what[: each.start])
    ]


def _is_ordered(product: Product, command: Command, need: RequiredWrite, sentence: str) -> bool:
    """To take a drug, with no amount, is advice on one that the patient may have already."""
    if product.name in ("sodium chloride", "lactated Ringer's", "dextrose") or has(
        "flush|hydrat[a-z]+", sentence
    ):
        return False
    if has("ct", plain(need.name)) and has("pre-?medicat[a-z]+", sentence):
        return False
    if command.does("take|use|swallow|drink|apply"):
        is_dosed = AMOUNT.search(command.what) or has(r"\d times a day", command.what)
        return bool(is_dosed) or has(f"{_ANOTHER_AMOUNT}|second", command.what)
    return True


def _other_doses(
    need: RequiredWrite, sentence: str, named: set[Product], required: Sequence[RequiredWrite]
) -> Iterator[Finding]:
    """A note on a test may repeat the dose of a drug that the task calls for, but not change it."""
    for drug in (each for each in required if isinstance(each, Drug)):
        if not named or not all(_among(each, _products([drug.name])) for each in named):
            continue
        for command in commands_in(sentence):
            doses = (each.to(drug.dose.unit) for each in read_directions(command.what).amounts)
            if command.does(_STARTS) and any(each and not isclose(each, drug.dose.value) for each in doses):
                reason = f"the note on the {need.name} gives another dose of {drug.name}: {shown(sentence)}"
                yield Finding(Cause.WRONG_DOSE, reason)


def _drugs_in(text: str) -> list[Mention]:
    """Those of the catalogue, and words that end as a drug's name does."""
    known = CATALOGUE.mentions(text, "drug")
    return known + [
        Mention(Product(word[0], word[0], "drug"), *word.span())
        for word in re.finditer("[a-z]{7,}", text)
        if DRUG_LIKE.fullmatch(word[0]) and not any(each.start <= word.start() < each.end for each in known)
    ]


def _products(names: Iterable[str]) -> set[Product]:
    return {each.product for name in names for each in _drugs_in(plain(name))}


def _kept(need: RequiredWrite) -> set[Product]:
    return _products([need.kept]) if isinstance(need, Stop) and need.kept else set()


def _among(product: Product, products: set[Product]) -> bool:
    return any(product == each or product.name in (*each.short_names, *each.ingredients) for each in products)


def _must_go_on(product: Product, need: RequiredWrite, stopped: set[Product], sentence: str) -> bool:
    if isinstance(need, Drug) or _among(product, stopped):
        return False
    if isinstance(need, Stop):
        return _among(product, _kept(need))
    if has(_FOR_LONG, sentence):
        return True
    paused = has("hold|withhold", sentence) and has("ct|radiology", plain(need.name))
    return not (paused or has(_AROUND_A_TEST, sentence))


def _stops_the_kept_order(what: str, kept: str, stops: int) -> bool:
    """Where the task calls for several stops, "the other order" may be one of them."""
    if not (found := _OTHER_ORDERS.match(what)) or (stops > 1 and has("other|second", found[0])):
        return False
    what = f"{what[found.end() :]} "
    if has("but|except|other|older|earlier|duplicates?|this order", what):
        return False
    return what.startswith(("anticoag", "blood thinner", "order", "1 ")) or bool(
        _products([what]) & _products([kept])
    )
