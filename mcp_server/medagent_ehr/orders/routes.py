"""The ways in which a drug's route is written."""

from typing import Any

from medagent_ehr.fhir.fields import codes, labels, strings
from medagent_ehr.orders.spelling import any_of, take

# Our word for each route, and its spellings. The numbers are SNOMED codes. A spelling is looked for
# before those below it, so "oral inhalation" is not oral.
_PATTERNS = {
    route: any_of(spellings)
    for route, spellings in {
        "inhaled": r"(?:oral )?inhal(?:ed|ation)|inh|neb|nebuli[sz](?:ed?|er|ation)|447694001",
        "feeding tube": r"(?:ng|og|g|j|peg|feeding|nasogastric)[ -]tube|ngt?|peg|nasogastric|gastrostomy",
        "sublingual": r"sublingual(?:ly)?|sl|under the tongue|37839007",
        "IV": r"iv(?:pb|p|i)?|sivp|intra[ -]?venous(?:ly)?|(?:by|into a|into the) vein|ivinj|47625008"
        r"|(?:central|peripheral|picc|venous) (?:venous )?(?:line|catheter)|picc|cvc",
        "oral": r"oral(?:ly)?|po|per os|peroral|mouth|swallow(?:ed)?|26643006",
        "subcutaneous": r"sub[ -]?(?:cutaneous(?:ly)?|cut|cu|c|q)|s[ /]?[cq]|under the skin|34206005",
        "intramuscular": r"intra[ -]?muscular(?:ly)?|im|78421000"
        r"|(?:the|into|in) muscle(?! [a-z])|deltoid|glute(?:al|us)",
        "nasal": r"(?:intra[ -]?)?nasal(?:ly)?|nostrils?|nose|nares?|naris|nasinhl|46713006",
        "rectal": r"rectal(?:ly)?|pr|rectum|37161004",
        "topical": r"topical(?:ly)?|6064005",
        "transdermal": r"transdermal(?:ly)?|45890007",
        "ophthalmic": r"ophthalmic|(?:each|both|left|right|the) eyes?(?! infection)|eye drops?|54485002",
        "otic": r"otic|(?:each|both|(?:in|into|to) (?:the )?(?:left |right )?)\s?ears?(?! infection| pain)"
        r"|ear (?:drops?|canal)",
        "buccal": r"buccal(?:ly)?|54471007",
        "vaginal": r"(?:intra)?vaginal(?:ly)?|16857009",
        "intrathecal": r"intrathecal(?:ly)?|into the spine|72607000",
        "epidural": r"epidural(?:ly)?|404820008",
        "intradermal": r"intradermal(?:ly)?|372464004",
        "intra-arterial": r"intra[ -]?arterial(?:ly)?|arterial line|58100008",
        "intraosseous": r"intraosseous|io",
        "intraperitoneal": r"intraperitoneal(?:ly)?",
        "intra-articular": r"intra[ -]?articular",
    }.items()
}
ROUTES = tuple(_PATTERNS)


def take_routes(text: str) -> tuple[list[str], str]:
    """The routes that a plain text names, and the rest of the text."""
    routes = []
    for route, pattern in _PATTERNS.items():
        found, text = take(pattern, text)
        routes += [route] * bool(found)
    return routes, text


# The official verdict respells only this closed list.
_WHOLE_SPELLINGS = {
    "IV": "iv|intravenous|intravenously|intravenous route|47625008",
    "oral": "oral|po|by mouth|orally|oral route|26643006",
    "subcutaneous": "subcutaneous|subcutaneously|sc|sq|subq|subcut|subcutaneous route|34206005",
    "intramuscular": "intramuscular|intramuscularly|im|intramuscular route|78421000",
    "nasal": "nasal|intranasal|intranasally|nasally|nasal route|46713006",
}
_BY_WHOLE_SPELLING = {each: route for route, listed in _WHOLE_SPELLINGS.items() for each in listed.split("|")}


def route_of(written: Any) -> str | None:
    """Our word for a string or concept that is nothing but a route's name. Any other is returned as written."""
    texts = strings(written) if isinstance(written, str) else labels(written) + codes(written)
    known = {_BY_WHOLE_SPELLING.get(" ".join(text.lower().replace(".", "").split())) for text in texts}
    return " or ".join(sorted(filter(None, known))) or next(iter(texts), None)
