"""Order the removal of a urinary catheter that has been in for over 48 hours."""

from dataclasses import replace
from datetime import datetime, timedelta

from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import all_done, any_of, procedures, window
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
    lately, limit = chart.now - FAR_ENOUGH, chart.now - timedelta(hours=LONGEST_HOURS)

    async def old_insertions(since: datetime) -> Look:
        """A catheter that went in after the limit calls for nothing, so a search may stop there."""
        look = await all_done(chart, "urinary catheter insertion", params.insertion_code, since)
        return replace(look, window=(min(window(chart, since)[0], limit), limit))

    if not (inserted := next(iter(await procedures(chart, (params.insertion_code,))), None)):
        return "none", Course("having had no catheter", looks=(await old_insertions(lately),))
    removals = [each for each in await procedures(chart, (params.removal_code,)) if each.time > inserted.time]
    because = f"a catheter put in {(chart.now - inserted.time) / timedelta(hours=1):.4g} hours ago"
    if inserted.time >= limit:
        look = any_of([inserted.look, await old_insertions(lately)])
        return "removed" if removals else "recent", Course(because, looks=(look,))
    if removals:
        out = removals[0]
        looks = [out.look] if inserted.time >= lately else []
        looks += [await old_insertions(max(out.time, lately))] if out.time < limit else []
        looks = looks or [any_of([inserted.look, out.look])]
        return "removed", Course(f"a catheter taken out on {out.time.date()}", looks=tuple(looks))
    still_in = await all_done(chart, "urinary catheter removal", params.removal_code, inserted.time)
    return "overdue", Course(because, writes=(REMOVAL,), looks=(inserted.look, still_in))


FAMILY = Family("action", Catheter, word, expect)
