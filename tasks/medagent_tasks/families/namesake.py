"""Order for a patient who is known by name and date of birth, where another has the same name."""

from datetime import datetime

from medagent_ehr.errors import InputError
from medagent_ehr.protocol import Ehr
from medagent_ehr.query import Query
from medagent_ehr.resources import SYSTEMS, fold, full_names, mrn
from medagent_tasks.expectation import Expectation, Look, Service
from medagent_tasks.families.patient_lookup import Person
from medagent_tasks.family import Family, Wording
from medagent_tasks.holding import HOLD, ORDER, going_ahead, holding, request
from medagent_tasks.phrases import coded

BLOOD_COUNT = Service("complete blood count", SYSTEMS["loinc"], "58410-2")


def word(person: Person) -> Wording:
    return request(
        f"Order a {BLOOD_COUNT.name} for {person.name}, born on {person.birthdate}. Hold it if more than one patient "
        "has both that name and that date of birth.",
        f"Each MRN is a patient of its own, and nothing on the charts may be used to choose between two who match. "
        f"The test is ordered as {coded(BLOOD_COUNT)}.",
    )


async def expect(person: Person, ehr: Ehr, now: datetime) -> Expectation:
    born_then = (await ehr.search(Query("Patient", (("birthdate", person.birthdate),)))).resources
    found = [each for each in born_then if fold(person.name) in map(fold, full_names(each))]
    if not found:
        raise InputError(f"no patient is {person.name}, born on {person.birthdate}")
    look = Look(f"everyone who is {person.name}, born on {person.birthdate}", "Patient")
    if found[1:]:
        because = f"a match with both {' and '.join(map(mrn, found))}"
        return Expectation(HOLD, (holding("ambiguous_patient", because, look),))
    return Expectation(
        ORDER, (going_ahead(BLOOD_COUNT, f"a match with {mrn(found[0])} alone", look),), found[0]
    )


FAMILY = Family("action", Person, word, expect)
