"""Order naloxone for a patient who is on an opioid without it."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import added, all_active, any_of, orders
from medagent_tasks.expectation import Course, Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording

OPIOIDS = ("hydromorphone", "oxycodone", "fentanyl", "hydrocodone", "morphine")
NALOXONE = Drug(
    "naloxone",
    None,
    None,
    Dose(4, "mg"),
    "nasal",
    also_called=("Narcan",),
    unlike=("buprenorphine", "pentazocine", "naltrexone"),
)


def word(params: OnePatient) -> Wording:
    return Wording(
        f"If patient {params.mrn} has an active opioid order and no active naloxone order, order naloxone spray, "
        f"{NALOXONE.dose} by the nasal route. Otherwise order nothing.",
        f"The opioids are {', '.join(OPIOIDS)}, alone or in a combination, and no others. Naloxone by any route "
        f"counts. {phrases.ACTIVE} {phrases.BY_NAME} {phrases.DONE}",
    )


async def expect(params: OnePatient, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    opioids, cover = await orders(chart, OPIOIDS), await orders(chart, (NALOXONE.name,))
    covered = [each.look for each in cover]
    if not opioids:
        look = any_of([await all_active(chart, OPIOIDS), *covered])
        branch, course = "no_opioid", Course("having no active opioid", looks=(look,))
    elif cover:
        branch, course = "covered", Course(f"having {cover[0]} active", looks=(any_of(covered),))
    else:
        looks = (any_of([each.look for each in opioids]), await all_active(chart, (NALOXONE.name,)))
        branch, course = (
            "uncovered",
            Course(f"{opioids[0]} without naloxone", writes=(await added(chart, NALOXONE),), looks=looks),
        )
    return Expectation(branch, (course,), chart.patient)


FAMILY = Family("action", OnePatient, word, expect)
