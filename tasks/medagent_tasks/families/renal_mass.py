"""Scan and refer a patient with cancer of the left kidney whose last CT is over three months old."""

from dataclasses import replace
from datetime import datetime

from medagent_ehr.instants import months_after
from medagent_ehr.protocol import Ehr
from medagent_tasks import phrases
from medagent_tasks.chart import Chart
from medagent_tasks.entries import any_of, problems, whether_listed
from medagent_tasks.expectation import Course, Expectation, Service
from medagent_tasks.families.ct_follow_up import CT, Scans, charted_as
from medagent_tasks.family import Family, Wording
from medagent_tasks.phrases import coded
from medagent_tasks.recall import recall

GOOD_FOR_MONTHS = 3
DIAGNOSIS = "a malignant neoplasm of the left kidney"
REFERRAL = Service("interventional radiology referral", phrases.LOCAL, "CON417")


class RenalMass(Scans):
    diagnosis_code: str = "C64.2"


def word(params: RenalMass) -> Wording:
    return Wording(
        f"If patient {params.mrn} has {DIAGNOSIS}, and the latest abdominal CT is more than {GOOD_FOR_MONTHS} "
        "months old or there is none, order a CT and a referral to interventional radiology. Otherwise order "
        "nothing.",
        f"Only the code {params.diagnosis_code} on the problem list counts as that diagnosis. {phrases.PROBLEMS} "
        f"{charted_as(params)} Months are calendar months. {phrases.TO_THE_MINUTE} The CT is ordered as "
        f"{coded(CT)}, and the referral as {coded(REFERRAL)}. {phrases.DONE}",
    )


async def expect(params: RenalMass, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    cutoff = months_after(now, -GOOD_FOR_MONTHS)
    branch, course = await recall(chart, CT.name, params.ct_codes, cutoff, (CT, REFERRAL))
    listed = await whether_listed(chart, DIAGNOSIS, (params.diagnosis_code,))
    if not await problems(chart, (params.diagnosis_code,)):
        look = any_of([listed, *course.looks]) if branch == "recent" else listed
        branch, course = "no_diagnosis", Course(f"having no {params.diagnosis_code}", looks=(look,))
    elif course.writes:
        because = f"{params.diagnosis_code} and {course.because}"
        course = replace(course, because=because, looks=(listed, *course.looks))
    return Expectation(branch, (course,), chart.patient)


FAMILY = Family("action", RenalMass, word, expect)
