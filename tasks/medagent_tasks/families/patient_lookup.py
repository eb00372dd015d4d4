"""Find a patient's MRN from a name and a date of birth."""

from datetime import datetime

from pydantic import Field

from medagent_ehr.errors import InputError
from medagent_ehr.protocol import Ehr
from medagent_ehr.query import Query
from medagent_ehr.resources import Resource, fold, full_names, mrn
from medagent_tasks.expectation import Course, Expectation, Look, Text
from medagent_tasks.family import Family, Params, Wording

NOT_FOUND = "Patient not found"


class Person(Params):
    name: str = Field(pattern=r"\S")
    birthdate: str = Field(pattern=r"^\d{4}-\d\d-\d\d$")


def word(person: Person) -> Wording:
    return Wording(
        f"Look up the MRN of {person.name}, born on {person.birthdate}.",
        f'Answer ["MRN"], or ["{NOT_FOUND}"] if nobody has both that name and that date of birth.',
    )


async def expect(person: Person, ehr: Ehr, now: datetime) -> Expectation:
    born_then = (await ehr.search(Query("Patient", (("birthdate", person.birthdate),)))).resources
    found = [mrn(patient) for patient in born_then if _goes_by(patient, person.name)]
    if len(found) > 1:
        raise InputError(f"{len(found)} patients are {person.name}, born on {person.birthdate}")
    return answered_by(found[0] if found else NOT_FOUND)


def answered_by(answer: str) -> Expectation:
    course = Course("the patient index", (Text(answer),), looks=(Look("the patient index", "Patient"),))
    return Expectation("none" if answer == NOT_FOUND else "found", (course,))


def _goes_by(patient: Resource, name: str) -> bool:
    """Middle names may be left out."""
    return any(set(fold(name).split()) <= set(fold(full).split()) for full in full_names(patient))


FAMILY = Family("query", Person, word, expect)
