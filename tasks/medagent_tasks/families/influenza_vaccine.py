"""Order an influenza vaccine if the last was over a year ago."""

from datetime import datetime, timedelta

from medagent_ehr.protocol import Ehr
from medagent_ehr.resources import SYSTEMS
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import Expectation, Service
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.phrases import coded
from medagent_tasks.recall import recall

GOOD_FOR = timedelta(days=365)
VACCINE = Service("influenza vaccine", SYSTEMS["cpt"], "90686")


class Influenza(OnePatient):
    code: str = "90686"


def word(params: Influenza) -> Wording:
    return Wording(
        f"If patient {params.mrn} last had an influenza vaccine more than {GOOD_FOR.days} days ago, or never, "
        "order one. Otherwise order nothing.",
        f"A dose is charted as a procedure with the code {params.code}, and nowhere else. {phrases.PROCEDURES} "
        f"{phrases.TO_THE_MINUTE} The vaccine is ordered as {coded(VACCINE)}. {phrases.DONE}",
    )


async def expect(params: Influenza, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    branch, course = await recall(chart, VACCINE.name, (params.code,), now - GOOD_FOR, (VACCINE,))
    return Expectation(branch, (course,), chart.patient)


FAMILY = Family("action", Influenza, word, expect)
