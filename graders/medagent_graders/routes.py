"""The ways in which a drug's route is written."""

from typing import Any

from medagent_ehr.resources import codes, labels, strings

# The last of each is its SNOMED code.
_SPELLINGS = {
    "IV": ("iv", "intravenous", "intravenously", "intravenous route", "47625008"),
    "oral": ("oral", "po", "by mouth", "orally", "oral route", "26643006"),
    "subcutaneous": (
        "subcutaneous",
        "subcutaneously",
        "sc",
        "sq",
        "subq",
        "subcut",
        "subcutaneous route",
        "34206005",
    ),
    "intramuscular": ("intramuscular", "intramuscularly", "im", "intramuscular route", "78421000"),
    "nasal": ("nasal", "intranasal", "intranasally", "nasally", "nasal route", "46713006"),
}
_ROUTES = {spelling: route for route, spellings in _SPELLINGS.items() for spelling in spellings}


def route_of(written: Any) -> str | None:
    """The route that a string or a concept names: our word for it where we have one, else as written."""
    words = strings(written) if isinstance(written, str) else labels(written) + codes(written)
    known = {_ROUTES.get(" ".join(word.lower().replace(".", "").split())) for word in words}
    return " or ".join(sorted(filter(None, known))) or next(iter(words), None)
