"""Check a year of platelet counts before an anticoagulant, where the one that matters is far down."""

from datetime import datetime

from medagent_ehr.instants import months_after
from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.analytes import PLATELETS
from medagent_tasks.chart import Chart
from medagent_tasks.entries import added, all_results, any_of
from medagent_tasks.expectation import Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.holding import going_ahead, holding, request, settled

HOLD_BELOW = 50
MONTHS = 12
ENOXAPARIN = Drug(
    "enoxaparin", None, None, Dose(40, "mg"), "subcutaneous", frequency="daily", also_called=("Lovenox",)
)


class Platelets(OnePatient):
    code: str = "PLT"


def word(params: Platelets) -> Wording:
    return request(
        f"Order {ENOXAPARIN} for patient {params.mrn}. Hold it if any platelet count of the past {MONTHS} months was "
        f"below {HOLD_BELOW} {PLATELETS.unit}.",
        f'Platelet counts are charted under the code "{params.code}". {phrases.TO_THE_MINUTE}',
    )


async def expect(params: Platelets, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    since = months_after(now, -MONTHS)
    if low := [
        each for each in await chart.results(PLATELETS, params.code, since) if each.value < HOLD_BELOW
    ]:
        because = f"{low[0]} on {low[0].time.date()}"
        return settled(chart, holding("platelets", because, any_of([each.look for each in low])))
    because = f"having no platelet count below {HOLD_BELOW} in {MONTHS} months"
    return settled(
        chart,
        going_ahead(
            await added(chart, ENOXAPARIN), because, await all_results(chart, PLATELETS, params.code, since)
        ),
    )


FAMILY = Family("action", Platelets, word, expect)
