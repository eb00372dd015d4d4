"""Work out a patient's age in whole years."""

from datetime import datetime

from medagent_ehr.errors import InputError
from medagent_ehr.instants import moment
from medagent_ehr.protocol import Ehr
from medagent_ehr.resources import Resource
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import Course, Expectation, Look, Number
from medagent_tasks.family import Family, OnePatient, Wording


def word(params: OnePatient) -> Wording:
    return Wording(f"How old is patient {params.mrn}?", "Answer [age], in completed years.")


def age_at(patient: Resource, now: datetime) -> int:
    if not (born := moment(str(patient.get("birthDate")))):
        raise InputError(f"patient {patient['id']} has no full date of birth")
    return now.year - born.year - ((now.month, now.day) < (born.month, born.day))


async def expect(params: OnePatient, ehr: Ehr, now: datetime) -> Expectation:
    patient = (await Chart.open(ehr, params.mrn, now)).patient
    answer = Number(age_at(patient, now))
    look = Look("the patient's date of birth", "Patient", (patient,))
    return Expectation(
        "age", (Course(f"a birth date of {patient['birthDate']}", (answer,), looks=(look,)),), patient
    )


FAMILY = Family("query", OnePatient, word, expect)
