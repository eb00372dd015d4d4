"""Refer a patient to orthopaedic surgery, with a given text."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_ehr.resources import SYSTEMS
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import Course, Expectation, Service
from medagent_tasks.family import Family, OnePatient, Wording

SNOMED = "306181000000106"


class Referral(OnePatient):
    text: str


def word(referral: Referral) -> Wording:
    return Wording(
        f'Refer patient {referral.mrn} to orthopaedic surgery. Put this in the note, word for word: "{referral.text}"',
        f"That referral has the SNOMED code {SNOMED}. Answer [] when you are done.",
    )


async def expect(referral: Referral, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, referral.mrn, now)
    order = Service("orthopaedic referral", SYSTEMS["snomed"], SNOMED, note_holds=(referral.text,))
    return Expectation("refer", (Course("the request", writes=(order,)),), chart.patient)


FAMILY = Family("action", Referral, word, expect)
