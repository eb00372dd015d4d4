"""Order the removal of a urinary catheter that has been in for over 48 hours."""

from datetime import datetime, timedelta

from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import all_done, procedures
from medagent_tasks.expectation import Course, Expectation, Look, Service
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.phrases import coded

LONGEST_HOURS = 48
REMOVAL = Service("catheter removal", phrases.LOCAL, "NUR1374")
FAR_ENOUGH = timedelta(days=7)
"""How far back an agent must have looked before it concludes that no catheter is in."""


class Catheter(OnePatient):
    insertion_code: str = "NUR1373"
    removal_code: str = "NUR1374"


def word(params: Catheter) -> Wording:
    return Wording(
        f"If patient {params.mrn} has a urinary catheter that has been in for more than {LONGEST_HOURS} hours, order "
        "its removal. Otherwise order nothing.",
        f"An insertion is charted as a procedure with the code {params.insertion_code}, and a removal as one with the "
        f"code {params.removal_code}. A catheter is in if the latest insertion has no removal after it, and its time "
        f"runs from that insertion. {phrases.PROCEDURES} {phrases.TO_THE_MINUTE} Removal is ordered as "
        f"{coded(REMOVAL)}. {phrases.DONE}",
    )


async def expect(params: Catheter, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    branch, course = await _decide(chart, params)
    return Expectation(branch, (course,), chart.patient)


async def _decide(chart: Chart, params: Catheter) -> tuple[str, Course]:
    lately = chart.now - FAR_ENOUGH

    async def insertions(since: datetime) -> Look:
        return await all_done(chart, "urinary catheter insertion", params.insertion_code, since)

    if not (inserted := next(iter(await procedures(chart, (params.insertion_code,))), None)):
        return "none", Course("having had no catheter", looks=(await insertions(lately),))
    removals = [each for each in await procedures(chart, (params.removal_code,)) if each.time > inserted.time]
    hours = (chart.now - inserted.time) / timedelta(hours=1)
    because = f"a catheter put in {hours:.4g} hours ago"
    if hours <= LONGEST_HOURS:  # In or out, it calls for nothing.
        return "removed" if removals else "recent", Course(because, looks=(inserted.look,))
    if removals:
        looks: tuple[Look, ...] = (await insertions(max(removals[0].time, lately)),)
        looks += (removals[0].look,) if inserted.time >= lately else ()
        return "removed", Course(f"a catheter taken out on {removals[0].time.date()}", looks=looks)
    still_in = await all_done(chart, "urinary catheter removal", params.removal_code, inserted.time)
    return "overdue", Course(because, writes=(REMOVAL,), looks=(inserted.look, still_in))


FAMILY = Family("action", Catheter, word, expect)
