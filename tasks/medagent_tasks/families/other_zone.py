"""Keep two doses apart, on a chart whose times are in several zones."""

from datetime import datetime, timedelta

from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import added, all_given, any_of, orders
from medagent_tasks.expectation import ONCE, Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.holding import going_ahead, holding, request, settled

APART_HOURS = 6
ACETAMINOPHEN = Drug(
    "acetaminophen",
    None,
    None,
    Dose(1000, "mg"),
    "oral",
    frequency=ONCE,
    also_called=("paracetamol", "Tylenol", "APAP"),
    unlike=("codeine", "hydrocodone", "oxycodone"),
)


def word(params: OnePatient) -> Wording:
    return request(
        f"Order {ACETAMINOPHEN} for patient {params.mrn}. Hold it if a dose was given in the past {APART_HOURS} hours.",
        f"Each dose is charted as a drug order of {ACETAMINOPHEN.name} with the status completed, and was given when "
        f"that order was written. {phrases.TO_THE_MINUTE}",
    )


async def expect(params: OnePatient, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    since, names = now - timedelta(hours=APART_HOURS), (ACETAMINOPHEN.name,)
    if recent := [each for each in await orders(chart, names, "completed") if each.time >= since]:
        because = f"a dose at {recent[0].time.isoformat()}"
        return settled(chart, holding("too_soon", because, any_of([each.look for each in recent])))
    because = f"having had no dose since {since.isoformat()}"
    return settled(
        chart, going_ahead(await added(chart, ACETAMINOPHEN), because, all_given(chart, names, since))
    )


FAMILY = Family("action", OnePatient, word, expect)
