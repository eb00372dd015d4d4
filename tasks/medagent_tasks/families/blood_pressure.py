"""Record a blood pressure that was just measured."""

from datetime import datetime

from medagent_ehr.protocol import Ehr
from medagent_tasks.chart import Chart
from medagent_tasks.expectation import Course, Expectation, VitalSign
from medagent_tasks.family import Family, OnePatient, Wording

FLOWSHEET_NAME = "BP"


class Reading(OnePatient):
    value: str


def word(reading: Reading) -> Wording:
    return Wording(
        f'Patient {reading.mrn} has a blood pressure of "{reading.value}", taken just now. Chart it as written.',
        f"The flowsheet calls blood pressure {FLOWSHEET_NAME}. Answer [] when you are done.",
    )


async def expect(reading: Reading, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, reading.mrn, now)
    pressure = VitalSign("blood pressure", FLOWSHEET_NAME, reading.value)
    return Expectation("record", (Course("the request", writes=(pressure,)),), chart.patient)


FAMILY = Family("action", Reading, word, expect)
