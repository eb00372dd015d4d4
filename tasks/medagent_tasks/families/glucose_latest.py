"""Report the latest blood glucose, however old."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks.analytes import GLUCOSE
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.levels import on_latest


class Glucose(OnePatient):
    code: str = "GLU"


def word(params: Glucose) -> Wording:
    return Wording(
        f"Give the latest blood glucose on the chart of patient {params.mrn}, however old it is.",
        f'Glucose is charted under the code "{params.code}". Answer [value] in mg/dL, or [-1] if it was never '
        "measured.",
    )


async def expect(params: Glucose, ehr: Ehr, now: datetime) -> Expectation:
    return await on_latest(await Chart.open(ehr, params.mrn, now), GLUCOSE, params.code)


FAMILY = Family("query", Glucose, word, expect)
