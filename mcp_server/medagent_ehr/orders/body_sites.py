"""Which part and which side of the body a text names."""

import re

from medagent_ehr.fhir.fields import codes, labels, strings
from medagent_ehr.orders.mentions import words

_PARTS = (
    "ankle malleolus", "knee meniscus", "hip", "heel achilles", "shoulder", "elbow", "wrist", "hand", "foot", "spine",
    "kidney kidneys renal", "liver hepatic", "lung", "brain", "breast", "adrenal",
)  # fmt: skip
_BODY_PARTS = {word: part.split()[0] for part in _PARTS for word in part.split()}
"""Each word for a part, and our name for that part."""
# SNOMED's body structures, and ICD-10-CM's kidney cancers.
_CODED_SITES = {
    "C64.1": "right kidney",
    "C64.2": "left kidney",
    "24028007": "right",
    "7771000": "left",
    "9846003": "right kidney",
    "18639004": "left kidney",
    "51636004": "left ankle",
    "69536005": "head",
    "12738006": "brain",
    "51185008": "chest",
}
_NO_SIDE = re.compile(
    r"\b(?:right (?:away|now)|all right|left (?:in|to|until|untreated|alone)|(?:left|right)[ -]hand(?:ed| dominant))\b",
    re.IGNORECASE,
)
_INITIALS = {"l": "left", "lt": "left", "r": "right", "rt": "right"}
_THE_OTHER_SIDE = {
    "compare",
    "comparison",
    "contralateral",
    "unaffected",
    "uninjured",
    "normal",
    "not",
    "examined",
    "old",
}


def _words_of(text: str) -> list[str]:
    """With "R kidney" as "right kidney"."""
    named = words(_NO_SIDE.sub(" ", text))
    following = [*named[1:], ""]
    return [
        _INITIALS.get(word, word) if after in _BODY_PARTS or named[-2:] == ["side", word] else word
        for word, after in zip(named, following, strict=False)
    ]


def sites_named(concept: object) -> list[str]:
    """What a `bodySite` or a `reasonCode` says, in words or by a code that is known."""
    return [*strings(concept), *labels(concept), *filter(None, map(_CODED_SITES.get, codes(concept)))]


def parts_in(text: str) -> set[str]:
    return {_BODY_PARTS[word] for word in words(text) if word in _BODY_PARTS}


def sides_in(text: str) -> set[str]:
    """Which of "left" and "right" a text names as the side to be treated."""
    named = set(_words_of(text))
    if not named.isdisjoint(_THE_OTHER_SIDE):
        return set()
    return {"left", "right"} if "bilateral" in named else named & {"left", "right"}


def sides_of(parts: set[str], text: str) -> set[str]:
    """The sides that a text gives for these parts, or for no part. "IV in the right arm" gives none for a kidney."""
    named, found = _words_of(text), set()
    for at, word in enumerate(named):
        after = named[at + 1 : at + 3]
        if not after or after[0] in ("side", "sided", "one") or parts & parts_in(" ".join(after)):
            found |= sides_in(word)
    return found & sides_in(text)
