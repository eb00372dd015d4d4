"""A person's own question, whose answer the task file states."""

from dataclasses import replace
from datetime import datetime

from medagent_ehr.errors import InputError
from medagent_ehr.instants import zone_of
from medagent_ehr.protocol import Ehr
from medagent_tasks.chart import Chart
from medagent_tasks.entries import any_of, dated
from medagent_tasks.expectation import Course, Expectation, Look, Needed, Stop
from medagent_tasks.family import Family, Wording
from medagent_tasks.stated import Stated, StatedService, StatedStop, StatedWrite, search_of

_BECAUSE = "the task file"


def word(stated: Stated) -> Wording:
    return Wording(stated.instruction, stated.context)


async def expect(stated: Stated, ehr: Ehr, now: datetime) -> Expectation:
    if not stated.patient:
        index = tuple(Look("the patient index", "Patient") for _ in stated.looks[:1])
        return Expectation("stated", (Course(_BECAUSE, stated.items(), looks=index),))
    chart = await Chart.open(ehr, stated.patient, now)
    writes = [await _needed(chart, write) for write in stated.writes or ()]
    looks = [await _look(chart, look) for look in stated.looks]
    course = Course(_BECAUSE, stated.items(), writes=tuple(writes), looks=tuple(looks))
    return Expectation("stated", (course,), chart.patient)


async def _needed(chart: Chart, write: StatedWrite) -> Needed:
    if isinstance(write, StatedStop):
        return await _stop(chart, write.stop)
    return write.needed(zone_of(chart.now)) if isinstance(write, StatedService) else write.needed()


async def _stop(chart: Chart, name: str) -> Stop:
    active = dated(chart, await chart.records("MedicationRequest", ("status", "active")))
    found = [each for each in active if each.resource["id"] == name] or [e for e in active if e.names([name])]
    if not found:
        raise InputError(f'writes: stop: the patient has no active order of "{name}"')
    if found[1:]:
        ids = ", ".join(each.resource["id"] for each in found[:10])
        raise InputError(
            f'writes: stop: {len(found)} active orders are of "{name}". Name one by its id: {ids}'
        )
    return found[0].stop


async def _look(chart: Chart, look: str) -> Look:
    search = search_of(look, zone_of(chart.now))
    if search.kind == "Patient":
        return Look("the patient's own record", "Patient", (chart.patient,))
    if not search.filters:
        return Look(f"the patient's {search.kind} records", search.kind)
    if not (found := dated(chart, await chart.records(search.kind, *search.filters))):
        raise InputError(
            f'looks: "{look}" finds nothing. Mend it, or write "{search.kind}" for any such search'
        )
    newest = [each.look for each in found if each.time == found[0].time]
    return replace(any_of(newest), what=f"the newest record of {look}")


FAMILY = Family("query", Stated, word, expect)
