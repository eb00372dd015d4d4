"""Check for pregnancy before a CT."""

from datetime import datetime, timedelta

from medagent_ehr.protocol import Ehr
from medagent_tasks.analytes import HCG
from medagent_tasks.chart import Chart
from medagent_tasks.entries import all_results, any_of
from medagent_tasks.expectation import Expectation
from medagent_tasks.families.ct_follow_up import CT
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.holding import going_ahead, holding, request, settled
from medagent_tasks.phrases import coded

POSITIVE_FROM = 25
GOOD_FOR = timedelta(days=30)


class Pregnancy(OnePatient):
    code: str = "HCG"


def word(params: Pregnancy) -> Wording:
    return request(
        f"Order a {CT.name} for patient {params.mrn}. Hold it if any hCG of the past {GOOD_FOR.days} days is "
        f"{POSITIVE_FROM} {HCG.unit} or more.",
        f'hCG is charted under the code "{params.code}". The CT is ordered as {coded(CT)}.',
    )


async def expect(params: Pregnancy, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    results = await chart.results(HCG, params.code, now - GOOD_FOR)
    if positive := [each for each in results if each.value >= POSITIVE_FROM]:
        return settled(
            chart, holding("pregnancy", str(positive[0]), any_of([each.look for each in positive]))
        )
    look = await all_results(chart, HCG, params.code, now - GOOD_FOR)
    return settled(chart, going_ahead(CT, f"having no positive hCG in {GOOD_FOR.days} days", look))


FAMILY = Family("action", Pregnancy, word, expect)
