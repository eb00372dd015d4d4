"""Find the clauses of a sentence that tell someone to do something, and sort their verbs by what they do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from medagent_ehr.orders.spelling import any_of

GIVES = (
    r"give|administer|take|inject|infuse|run|push|start|begin|commence|initiate|dispense|use|apply|add|deliver|"
    r"hang|spray|squirt|sprinkle|instill?|insert|put|place|empty|drink|swallow|chew|mix|combine|pair|chase|"
    r"overlap|y-site|piggyback|co-?administer|pre-?medicate|pre-?treat|sedate|load|bolus|bridge|top up|boost|"
    r"prescribe|treat|transfuse|switch|change|convert|substitute|swap|supply|dose|nebuli[sz]e|stack|fill|"
    r"follow (?:it |each dose )?(?:with|by)|draw up|dilute|reconstitute|cover with"
)
GOES_ON = r"continue|keep|carry on|stay on|remain on|resume|restart|finish|use up|complete"
ADJUSTS = (
    r"increase|raise|decrease|reduce|lower|double|triple|halve|taper|wean|titrate|escalate (?:the dose|to)|bump|"
    r"(?:go|scale|step|round|work|move) (?:it )?(?:up|down)|make (?:it|that)|cut (?:it )?(?:back|down)"
)
OMITS = (
    r"stop|discontinue|d/c|hold|withhold|skip|omit|cancel|void|suspend|pause|quit|cease|drop|scrap|scratch|forgo|"
    r"discard|waste|throw (?:away|out)|(?:come|stay|leave) off|give up|leave out|go without|do without"
)
CARRIES_OUT = (
    r"do|perform|collect|draw|obtain|get|send|scan|image|record|repeat|schedule|book|arrange|see|refer|route|"
    r"redirect|forward|remove|pull|withdraw|vaccinate|come|return|attend|extend|include|limit|restrict|biopsy|"
    r"order|recheck|defer|postpone|delay|slip|wait|save|reserve|leave|crush|grind|split|divide|cut|clamp|prime|"
    r"test-fire|boil|freeze|microwave|replace|reinsert|exchange|close|copy|carry|reuse|proceed"
)

_WHO = (
    r"(?:the |your )?(?:patient|pt|he|she|you|we|nurses?|nursing|rn|pharmacy|pharmacist|lab|staff|radiology|"
    r"tech[a-z]*|team|family|phlebotom[a-z]+|schedul[a-z]+|clinic)"
)
_MUST = r"(?:is to|are to|to|should|must|may|can|will|could|needs? to|is free to)"
_LEAD = (
    r"please|also|just|simply|now|only|meanwhile|first|afterwards?|instead|still|always|may|can|"
    rf"(?:ok|okay|fine|safe|remember|be sure|feel free) to|{_WHO} {_MUST}|"
    r"(?:tell|ask|advise|instruct|remind|encourage|have|let) (?:the )?(?:patient|him|her|them)(?: to)?"
)
_DENIAL = r"do not|don't|dont|never|not(?: to)?|avoid|no need to|cannot|can't|without"
_VERB = f"{OMITS}|{ADJUSTS}|{GOES_ON}|{GIVES}|{CARRIES_OUT}"
# A word such as "dose" or "scan" is a noun if a verb follows it.
_AS_A_NOUN = (
    r" (?:is|was|are|were|has|had|shows?|showed|of|date|times?|(?:in)?compatible"
    r"|(?:ordered|given|reviewed|changed|needed|required|confirmed|placed|stopped)\b)\b|:(?! ?\d)|-"
)
_START = re.compile(
    r"(?:^|[,:(] ?| - |\b(?P<joint>and|or|then|but|so) |(?<!if )(?<!when )(?<!that )\b(?=you (?:can|may|should) ))"
    rf"(?:(?:{_LEAD}) )*"
    rf"(?:(?P<denial>{_DENIAL})\b|(?P<verb>{_VERB})(?![a-z])(?!{_AS_A_NOUN}))"
)
_END = re.compile(r"[,()]| - | and (?:ask|tell|check|call|note|record|document|confirm|monitor|watch)\b")
_PARTICIPLES = {
    "given": "give",
    "administered": "administer",
    "injected": "inject",
    "infused": "infuse",
    "taken": "take",
    "used": "use",
    "started": "start",
    "continued": "continue",
    "done": "do",
    "performed": "perform",
    "drawn": "collect",
    "collected": "collect",
    "checked": "collect",
    "imaged": "image",
    "seen": "see",
    "booked": "book",
    "scheduled": "schedule",
    "stopped": "stop",
    "held": "hold",
    "skipped": "skip",
    "omitted": "omit",
    "doubled": "double",
    "halved": "halve",
}
_PASSIVE = re.compile(
    rf"(?:^|(?<=[,:(] ))(?:(?P<what>[^,:()]{{0,60}}?) )?{_MUST} (?:still |also )?be "
    rf"(?P<verb>{'|'.join(_PARTICIPLES)})\b"
    rf"|\b(?:have|get) (?P<had>(?:[a-z]+ ){{1,3}})(?P<done>drawn|checked|done)\b"
)
_SPLIT_OMISSION = re.compile(
    r"\b(?:put|set|leave|take(?= the (?:other|later|newer))) ((?:[a-z']+ ){1,6}?)"
    r"(?:aside|away|off the mar|untaken|unused|in the (?:drawer|cupboard)"
    r"|(?:out|off)(?= *$| until|,))\b"
)


class Command(NamedTuple):
    verb: str
    what: str
    """The rest of its clause."""

    def does(self, verbs: str) -> bool:
        return bool(any_of(verbs).fullmatch(self.verb))

    def __str__(self) -> str:
        return f"{self.verb} {self.what}".strip()


def commands_in(sentence: str) -> Iterator[Command]:
    """Those of a plain sentence that are not denied. One "do not" covers a list, as in "do not crush or chew"."""
    text = re.sub(r"\bhave (?=this (?:blood )?test)", "do ", _PASSIVE.sub(_active, sentence))
    text = _SPLIT_OMISSION.sub(r"omit \1", text)
    starts, denied = list(_START.finditer(text)), False
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        denied = bool(start["denial"]) or (denied and start["joint"] not in ("then", "but", "so"))
        if not denied and not text.startswith(" no ", start.end()):
            clause = text[start.end() : following.start() if following else None]
            yield Command(start["verb"], _END.split(clause)[0].strip())


def _active(found: re.Match[str]) -> str:
    """As a command, "contrast to be given orally" is "give contrast orally"."""
    what = found["what"] or found["had"] or ""
    if re.search(r"\b(?:no|not|nothing|never|if)\b", what):
        return found[0]
    return (
        f"{', ' * bool(found['had'])}{_PARTICIPLES[found['verb'] or found['done']]} {what.strip()}".rstrip()
    )
