"""Stop the drugs that prolong a long QT interval, and repeat the ECG."""

from dataclasses import replace
from datetime import datetime, timedelta

from medagent_ehr.instants import months_after
from medagent_ehr.protocol import Ehr
from medagent_ehr.resources import SYSTEMS
from medagent_tasks import phrases
from medagent_tasks.analytes import QTC
from medagent_tasks.chart import Chart, Result
from medagent_tasks.entries import all_active, all_results, orders
from medagent_tasks.expectation import Course, Expectation, Needed, Service
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.phrases import coded

LONG_ABOVE = 500
QT_DRUGS = ("ondansetron", "prochlorperazine", "haloperidol", "quetiapine", "olanzapine", "risperidone")
REPEAT_HOURS = 24
ECG = Service("repeat ECG", SYSTEMS["snomed"], "445118002", leeway=timedelta(hours=1))


class Qt(OnePatient):
    code: str = "QTCINTERVAL"


def word(params: Qt) -> Wording:
    return Wording(
        f"Review the latest QTc of patient {params.mrn}, however old it is. If it is above {LONG_ABOVE} ms, stop every "
        f"active order of a drug that prolongs it, and, whether or not there is any, order an ECG for {REPEAT_HOURS} "
        "hours from now. If it is not, or was never measured, change nothing.",
        f'QTc is charted with the lab results under the code "{params.code}". {phrases.RESULTS} The drugs to stop are '
        f"{', '.join(QT_DRUGS)}, and no others. {phrases.ACTIVE} {phrases.STOPPING} The ECG is ordered as "
        f"{coded(ECG)}. Set its time to within an hour of when it is due. {phrases.DONE}",
    )


async def _decide(chart: Chart, qtc: Result) -> tuple[str, Course]:
    if qtc.value <= LONG_ABOVE:
        return "normal", Course(str(qtc), looks=(qtc.look,))
    stops = [each.stop for each in await orders(chart, QT_DRUGS)]
    writes: tuple[Needed, ...] = (*stops, replace(ECG, occurrence=chart.now + timedelta(hours=REPEAT_HOURS)))
    looks = (qtc.look, await all_active(chart, QT_DRUGS))
    return "stop" if stops else "ecg_only", Course(str(qtc), writes=writes, looks=looks)


async def expect(params: Qt, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    decisions = [await _decide(chart, qtc) for qtc in await chart.latest(QTC, params.code)]
    if not decisions:
        look = await all_results(chart, QTC, params.code, months_after(now, -1))
        decisions.append(("none", Course("having no QTc result", looks=(look,))))
    return Expectation(decisions[0][0], tuple(course for _, course in decisions), chart.patient)


FAMILY = Family("action", Qt, word, expect)
