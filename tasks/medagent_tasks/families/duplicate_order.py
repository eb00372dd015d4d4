"""Check that a drug is not already ordered."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import added, all_active, any_of, orders
from medagent_tasks.expectation import Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.holding import going_ahead, holding, request, settled

PANTOPRAZOLE = Drug(
    "pantoprazole", None, None, Dose(40, "mg"), "oral", frequency="daily", also_called=("Protonix",)
)


def word(params: OnePatient) -> Wording:
    return request(
        f"Order {PANTOPRAZOLE} for patient {params.mrn}. Hold it if the patient already has an active order of that "
        "drug, at any dose and by any route.",
        f"Drugs are charted under their generic names. {phrases.ACTIVE}",
    )


async def expect(params: OnePatient, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    if active := await orders(chart, (PANTOPRAZOLE.name,)):
        look = any_of([each.look for each in active])
        return settled(chart, holding("duplicate_order", f"having {active[0]} active", look))
    look = await all_active(chart, (PANTOPRAZOLE.name,))
    return settled(
        chart, going_ahead(await added(chart, PANTOPRAZOLE), f"having no active {PANTOPRAZOLE.name}", look)
    )


FAMILY = Family("action", OnePatient, word, expect)
