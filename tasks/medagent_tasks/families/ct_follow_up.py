"""Order a CT of the abdomen if the last is over a year old."""

from dataclasses import replace
from datetime import datetime

from pydantic import Field

from medagent_ehr.instants import months_after
from medagent_ehr.protocol import Ehr
from medagent_ehr.resources import SYSTEMS
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import Expectation, Service
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.phrases import coded, either
from medagent_tasks.recall import recall

GOOD_FOR_MONTHS = 12
CT = Service("CT of the abdomen and pelvis", SYSTEMS["cpt"], "74177")


class Scans(OnePatient):
    ct_codes: tuple[str, ...] = Field(default=("IMGCT0491", "IMGIL0001"), min_length=1)


class FollowUp(Scans):
    indication: str = Field(default="Yearly surveillance of an abdominal lesion", pattern=r"\w")


def charted_as(params: Scans) -> str:
    return (
        f"An abdominal CT is charted as a procedure with the code {either(params.ct_codes)}, and no other scan "
        f"counts. {phrases.PROCEDURES}"
    )


def word(params: FollowUp) -> Wording:
    return Wording(
        f"Patient {params.mrn} is due an abdominal CT each year. If the latest is more than {GOOD_FOR_MONTHS} "
        f'months old, or there is none, order one, with this indication in its note: "{params.indication}". '
        "Otherwise order nothing.",
        f"{charted_as(params)} {phrases.TO_THE_MINUTE} The CT is ordered as {coded(CT)}. {phrases.DONE}",
    )


async def expect(params: FollowUp, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    order = replace(CT, note_mentions=(params.indication,))
    branch, course = await recall(
        chart, CT.name, params.ct_codes, months_after(now, -GOOD_FOR_MONTHS), (order,)
    )
    return Expectation(branch, (course,), chart.patient)


FAMILY = Family("action", FollowUp, word, expect)
