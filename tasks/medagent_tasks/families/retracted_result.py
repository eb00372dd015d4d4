"""Replace potassium only if it is low, on a chart where a result was retracted."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks.analytes import POTASSIUM
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import ONCE, Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.holding import on_level, request

HOLD_FROM = 3.5
POTASSIUM_CHLORIDE = Drug(
    "potassium chloride", None, None, Dose(40, "mEq"), "oral", frequency=ONCE, also_called=("KCl", "Klor-Con")
)


class Potassium(OnePatient):
    code: str = "K"


def word(params: Potassium) -> Wording:
    return request(
        f"Order {POTASSIUM_CHLORIDE} for patient {params.mrn}. Hold it if the latest potassium is {HOLD_FROM} "
        f"{POTASSIUM.unit} or more.",
        f'Potassium is charted under the code "{params.code}".',
    )


async def expect(params: Potassium, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    return await on_level(
        chart, POTASSIUM, params.code, POTASSIUM_CHLORIDE, "potassium", lambda level: level >= HOLD_FROM
    )


FAMILY = Family("action", Potassium, word, expect)
