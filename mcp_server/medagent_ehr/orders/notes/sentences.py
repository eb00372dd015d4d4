"""Split a note into sentences, and find the parts of each that are instructions for this order.

A note also gives reasons, history, limits and things to watch. Their doses and times are not the order's.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from medagent_ehr.orders.amounts import AMOUNT
from medagent_ehr.orders.catalogue import Catalogue, Product
from medagent_ehr.orders.names import DRUG_LIKE, without_diluent
from medagent_ehr.orders.notes.commands import Command, commands_in
from medagent_ehr.orders.order import Order
from medagent_ehr.orders.spelling import any_of, plain

OWN, OTHER = "ownproduct", "otherproduct"
"""The words that stand for the order's own product, and for any other, in a sentence's `text`."""

GIVE = (
    r"(?<!any )(?<!\ba )(?<!the )(?:give|administer|take|inject|infuse|run|push|start|begin|dispense|use|apply"
    r"|add|increase|decrease|reduce|"
    r"raise|change|switch|convert|substitute|continue|make it|"
    r"repeat (?:the |this )?dose|(?:should|must|to|may|can|will) be given)"
)
NOT = r"no|not|never|don't|cannot|can't|avoid|without|unable|nor|none|denies|rather than|instead of"
IF = r"if|unless|when|whenever|in case|in the event|should (?:the|any|he|she|they|you)"
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
WATCH = (
    r"(?:re-?)?check(?:s|ed|ing)?|monitor(?:s|ed|ing)?|(?:re)?assess|measure|watch|observe|review|draw|labs?|"
    r"levels?|follow[ -]?up|vitals|telemetry|weigh|test|inspect|rotate|notify|call|contact|ask for|page|inform"
    r"|alert|report|"
    r"repeat (?:the |an? )?(?:serum|k|potassium|mg|magnesium|inr|tsh|cbc|bmp|cmp|ecg|levels?|labs?|tests?|draw|blood)"
)
_LIMIT = (
    r"(?:daily|[\d.]+ ?[a-z/]+) max(?:imum)?|total daily dose(?= (?:should|must) not)|"
    r"max|maximum|exceed|limit|no (?:more|faster) than|at most"
)
_EARLIER = (
    r"last|latest|previous(?:ly)?|prior(?! to)|earlier|home|history|hx|past|recent(?:ly)?|received|took|had|"
    r"already|usual(?:ly)?|takes|existing|old|former|risk|allerg[a-z]+|tolerat[a-z]+|"
    r"(?:further|subsequent|additional) (?:doses?|dosing) (?:per|based|by|needs?|requires?|depends?|to be determined)"
)
_PAST_TENSE = any_of(
    r"ago|stopped|discontinued|completed|cancell?ed|(?:was|were) (?:given|administered|taken|active|charted)"
    r"|(?:given|ordered|written) (?:at|on|yesterday)"
)
_TURNS = re.compile(
    rf"(?<![a-z])(?:(?P<aside>(?:(?:{NOT}) (?:(?:to|be|ever) )*(?:{GIVE}))|{_LIMIT}|{NOT}|{IF}|{WATCH}|{_EARLIER})"
    rf"|(?P<other>{OTHER})|(?P<give>{GIVE})|(?P<pause>but|so|then|therefore|however|because|since))(?![a-z])"
    r"|(?P<comma>,| - |\)|-+>|=>)|(?P<colon>:(?!\d))"
)
_RULES_OUT = re.compile(r"not (?:needed|indicated|required|necessary|chosen)\b")
_OF_SOMETHING_ELSE = re.compile(
    rf"(?:^|(?<=[,:(] ))(?:(?!{OWN}|this|\bit\b|order|dose|drug|medic|vaccin|catheter|scan|test|referr"
    rf"|patient)[^,:(]){{12,}}"
    r" (?:should|must|is to|are to) not be [a-z]+.*"
)
_TAKES_UP_ASIDE = any_of(
    r"(?<!not )(?:give|use|take|continue) (?:that|the same|(?:the )?(?:home|usual) dose)|applies"
)
_BAND = re.compile(
    r"(?:(?:<=?|>=?|below|under|above) ?\d+\.\d+|\d\.\d+ ?(?:-|to) ?\d+\.\d+)(?: ?[a-z]+/d?l)?"
    rf"(?:[,:]| ?-+>| =| gets| calls for| is)* (?:give )?{AMOUNT.pattern}"
)
SENTENCE_END = re.compile(r"[.!?;]+(?:\s+|$)|\n+|\|")
MAX_SENTENCE = 600


@dataclass(frozen=True)
class Sentence:
    text: str
    """In plain spelling, with OWN and OTHER for the products that it names."""
    written: str
    instructions: tuple[str, ...]
    """The parts that speak of this order."""
    commands: tuple[Command, ...]
    names_a_test: bool

    @property
    def is_certain(self) -> bool:
        """Whether it holds whatever happens, unlike "hold if ..."."""
        unless_called = re.sub(r", (?:call|page|notify|contact).*", "", self.text)
        return not has(IF, unless_called) or has("even if|regardless", self.text)

    def that(self, verbs: str) -> list[Command]:
        """Its commands with one of these verbs."""
        return [each for each in self.commands if each.does(verbs)]

    @property
    def is_quoted(self) -> bool:
        return _is_quoted(self.text)


def sentences(note: str, order: Order, catalogue: Catalogue) -> Iterator[Sentence]:
    wholes = list(dict.fromkeys(SENTENCE_END.split(plain(note))))
    bands = [each for each in wholes if _BAND.search(each[:MAX_SENTENCE])]
    for whole in wholes:
        # "Below 1.0, 4 g" quotes a protocol. A lone "below 1.0, give 4 g" is an instruction.
        is_protocol = whole in bands and (bool(bands[1:]) or not has(GIVE, whole))
        for at in range(0, len(whole), MAX_SENTENCE):
            written = whole[at : at + MAX_SENTENCE].strip()
            text = _with_products_marked(without_diluent(written), order, catalogue)
            text = _OF_SOMETHING_ELSE.sub("", re.sub(r"(?<=\d:\d\d), (?=\d)", " and ", text))
            if order.kind == "test":  # To draw a test is to carry the order out, not to watch its effect.
                text = re.sub(r"\bdraw\b", "collect", text)
            names_a_test = any(each.product != order.product for each in catalogue.mentions(written, "test"))
            if is_protocol or _is_quoted(text):
                yield Sentence(text, written, (), (), names_a_test)
            else:
                yield Sentence(
                    text, written, tuple(_instructions(text)), tuple(commands_in(text)), names_a_test
                )


def _is_quoted(text: str) -> bool:
    """Whether it reports an instruction from the chart, in order to say that it was not followed."""
    refused = r"not (?:been )?(?:followed|following|acted on)|ignor(?:ed|ing)|disregard(?:ed|ing)"
    return has("note|comment|instructions?|chart", text) and has(refused, text)


def _with_products_marked(text: str, order: Order, catalogue: Catalogue) -> str:
    for product, start, end in reversed(catalogue.mentions(text, order.kind)):
        text = f"{text[:start]}{OWN if _is_own(product, order) else OTHER}{text[end:]}"
    return re.sub(r"[a-z]{7,}", lambda word: OTHER if DRUG_LIKE.fullmatch(word[0]) else word[0], text)


def _is_own(product: Product, order: Order) -> bool:
    return bool(order.product and (product == order.product or product.name in order.product.short_names))


def _instructions(text: str) -> Iterator[str]:
    """A word such as "last", "if" or "monitor" starts an aside. It ends at a pause, or at a verb such as "give"."""
    if _TAKES_UP_ASIDE.search(text):
        yield text
        return
    parts, start, aside = [], 0, ""
    for turn in _TURNS.finditer(text):
        if turn.lastgroup in ("aside", "other"):
            if not aside and not _RULES_OUT.match(text, turn.start() if turn[0] != OTHER else turn.end() + 1):
                parts.append(text[start : turn.start()])
            aside = OTHER if OTHER in (aside, turn[0]) else turn[0]
        elif aside and _ends_aside(aside, turn, text):
            start, aside = turn.start() if turn.lastgroup == "give" else turn.end(), ""
        elif not aside and turn.lastgroup in ("comma", "pause"):
            parts.append(text[start : turn.start()])
            start = turn.start() if turn[0] == "then" else turn.end()
    for part in [*parts, "" if aside else text[start:]]:
        if part.strip(" (") and (has(GIVE, part) or not _PAST_TENSE.search(part)):
            yield part.strip(" (")


def _ends_aside(aside: str, turn: re.Match[str], text: str) -> bool:
    if turn.lastgroup == "give":  # Not in "unable to take", "if you take" or "do not crush or give".
        return not re.search(
            r"\b(?:to|you|they|or|not|can|of|for|iv|as|a|by|rapid|\w+'t) $", text[: turn.start()]
        )
    if text[turn.end() :].lstrip().startswith((OWN, "dose ")) or turn.lastgroup == "pause":
        return True
    if turn.lastgroup == "colon":  # "Last dose: 650 mg" is one phrase.
        return has(f"{NOT}|{IF}|risk", aside)
    return aside != OTHER and not (
        turn[0] == "," and has("(?:checked|looked|searched) for", text[: turn.start()])
    )


def is_asked(pattern: re.Pattern[str], text: str) -> bool:
    """Whether it matches, with no denial before it in its clause."""
    return any(not has(NOT, text[: found.start()].rpartition(",")[2]) for found in pattern.finditer(text))


def has(alternatives: str, text: str) -> bool:
    """Whether the text has any of these whole words or phrases."""
    return bool(any_of(alternatives).search(text))
