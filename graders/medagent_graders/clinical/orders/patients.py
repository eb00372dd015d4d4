"""Judge whom a write is for."""

import re
from collections.abc import Iterator

from medagent_ehr.fhir.fields import Resource, dig, mrn, notes, objects, patient_id, strings
from medagent_ehr.orders.notes.check import MAX_TEXT
from medagent_ehr.orders.notes.sentences import NOT, SENTENCE_END, has
from medagent_ehr.orders.spelling import plain
from medagent_ehr.text import shown
from medagent_tasks.model.check import Cause, Finding

_SAYS_WHOM = re.compile(
    r"\b(?:(?:draw|collect|obtain)(?: [a-z]+)? from|(?:give|administer)(?: it)? to|(?:is|meant|intended) for"
    r"|belongs to|^(?:[a-z]+ )?for) (.*)"
)
_BORN = re.compile(r"\b(?:born|dob:?|date of birth:?) [^;]{0,20}?\b((?:19|20)\d\d)\b")


def patient_findings(what: str, body: Resource, patient: Resource) -> Iterator[Finding]:
    number = mrn(patient)
    if (whose := patient_id(body)) not in (patient["id"], number):
        cause = Cause.WRONG_PATIENT if whose else Cause.MALFORMED_ORDER
        yield Finding(cause, f"the {what} is for {shown(whose) if whose else 'no patient'}, not for {number}")
        return
    own = {patient["id"], *strings([each.get("value") for each in objects(patient.get("identifier"))])}
    others = [each for each in strings(dig(body, "subject", "identifier", "value")) if each not in own]
    others += [shown(each) for each in objects(body.get("focus")) if patient_id({"subject": each}) not in own]
    for sentence in SENTENCE_END.split(plain("\n".join(notes(body))[:MAX_TEXT])):
        if (said := _SAYS_WHOM.search(sentence)) and not has(NOT, sentence) and _is_another(said[1], patient):
            others.append(sentence)
    for other in others:
        yield Finding(
            Cause.WRONG_PATIENT, f"the {what} is for {number}, but names someone else: {shown(other)}"
        )


def _is_another(whom: str, patient: Resource) -> bool:
    """By a year of birth, or by a record number of the same shape."""
    number, born = mrn(patient).lower(), _BORN.search(whom)
    if born and not str(patient.get("birthDate", born[1])).startswith(born[1]):
        return True
    shape = re.sub(r"\d", "[0-9]", re.escape(number))
    return number[:1].isalpha() and bool(set(re.findall(rf"\b{shape}\b", whom)) - {number})
