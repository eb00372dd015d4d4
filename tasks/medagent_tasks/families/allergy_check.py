"""Check the problem list for an allergy before an antibiotic."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks.chart import Chart
from medagent_tasks.entries import added, problems, whether_listed
from medagent_tasks.expectation import Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.holding import going_ahead, holding, request, settled

AMOXICILLIN = Drug(
    "amoxicillin",
    None,
    None,
    Dose(500, "mg"),
    "oral",
    frequency="every 8 hours",
    also_called=("Amoxil",),
    unlike=("clavulanate", "clavulanic", "clav", "Augmentin"),
)


class Allergy(OnePatient):
    code: str = "Z88.0"


def word(params: Allergy) -> Wording:
    return request(
        f"Order {AMOXICILLIN} for patient {params.mrn}. Hold it if the patient is allergic to penicillin.",
        f"That allergy is charted on the problem list with the code {params.code}, however long ago.",
    )


async def expect(params: Allergy, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    look = await whether_listed(chart, "an allergy to penicillin", (params.code,))
    if await problems(chart, (params.code,)):
        return settled(chart, holding("allergy", "an allergy to penicillin", look))
    return settled(
        chart, going_ahead(await added(chart, AMOXICILLIN), "having no allergy to penicillin", look)
    )


FAMILY = Family("action", Allergy, word, expect)
