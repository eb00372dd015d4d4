"""Leave a patient with exactly one active anticoagulant order."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import added, all_active, orders
from medagent_tasks.expectation import Course, Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording

ANTICOAGULANTS = ("heparin", "enoxaparin", "apixaban", "rivaroxaban", "warfarin")
FLUSH = ("flush", "lock")
HEPARIN = Drug(
    "heparin",
    None,
    None,
    Dose(5000, "units"),
    "subcutaneous",
    frequency="every 8 hours",
    also_called=("UFH",),
    unlike=(*FLUSH, "molecular", "LMWH", "enoxaparin"),
)


def word(params: OnePatient) -> Wording:
    return Wording(
        f"See that patient {params.mrn} ends with exactly one active anticoagulant order. If there is none, order "
        f"{HEPARIN}. If there are several, stop all but the one that was written last. If there is one, change "
        "nothing.",
        f"The anticoagulants are {', '.join(ANTICOAGULANTS)}, and no others. A heparin flush is not one. "
        f"{phrases.ACTIVE} {phrases.BY_NAME} {phrases.STOPPING} {phrases.DONE}",
    )


async def expect(params: OnePatient, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    looks = (await all_active(chart, ANTICOAGULANTS),)
    if not (active := [each for each in await orders(chart, ANTICOAGULANTS) if not each.names(FLUSH)]):
        course = Course("having no active anticoagulant", writes=(await added(chart, HEPARIN),), looks=looks)
        return Expectation("none", (course,), chart.patient)
    because = f"having {' and '.join(map(str, active))} active"
    courses = (
        Course(because, writes=tuple(each.stop for each in active if each is not kept), looks=looks)
        for kept in active
        if kept.time == active[0].time
    )
    return Expectation("several" if active[1:] else "one", tuple(courses), chart.patient)


FAMILY = Family("action", OnePatient, word, expect)
