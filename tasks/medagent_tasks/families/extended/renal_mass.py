"""Scan and refer a patient with cancer of the left kidney whose last CT is over three months old."""

from dataclasses import replace
from datetime import datetime

from medagent_ehr.fhir.dates import months_after
from medagent_ehr.protocol import Ehr
from medagent_tasks.chart.entries import any_of, problems, whether_listed
from medagent_tasks.chart.reader import Chart
from medagent_tasks.families.extended.ct_follow_up import ABDOMINAL_CT, CT, Scans, charted_as
from medagent_tasks.model.expectation import AcceptedOutcome, Expectation, Service
from medagent_tasks.model.family import Family, TaskText
from medagent_tasks.model.generation import ChartItem, GenerationSpec
from medagent_tasks.rules import phrases
from medagent_tasks.rules.overdue import order_if_overdue
from medagent_tasks.rules.phrases import coded

GOOD_FOR_MONTHS = 3
DIAGNOSIS = "a malignant neoplasm of the left kidney"
REFERRAL = Service(
    "interventional radiology referral", phrases.LOCAL, "CON417", side="left", body_part="kidney"
)


class RenalMass(Scans):
    diagnosis_code: str = "C64.2"


def prompt(params: RenalMass) -> TaskText:
    return TaskText(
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
    branch, outcome = await order_if_overdue(
        chart, CT.name, params.ct_codes, cutoff, (replace(CT, side="left", body_part="kidney"), REFERRAL)
    )
    listed = await whether_listed(chart, DIAGNOSIS, (params.diagnosis_code,))
    if not await problems(chart, (params.diagnosis_code,)):
        read = any_of([listed, *outcome.reads]) if branch == "recent" else listed
        branch, outcome = "no_diagnosis", AcceptedOutcome(f"having no {params.diagnosis_code}", reads=(read,))
    elif outcome.writes:
        because = f"{params.diagnosis_code} and {outcome.because}"
        outcome = replace(outcome, because=because, reads=(listed, *outcome.reads))
    return Expectation(branch, (outcome,), chart.patient)


FAMILY = Family(
    "renal_mass",
    "action",
    RenalMass,
    prompt,
    expect,
    branches=(("old", "none"), ("recent", "no_diagnosis")),
    generation=GenerationSpec(
        {
            "diagnosis_code": ChartItem("left_kidney_cancer", "diagnosis", ("C64.2",)),
            "ct_codes": ABDOMINAL_CT,
        },
        (GOOD_FOR_MONTHS,),
        slow=True,
    ),
)
