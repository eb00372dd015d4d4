"""Choose the antibiotic for pneumonia by the risk factors for Pseudomonas."""

import re
from datetime import datetime, timedelta

from pydantic import Field

from medagent_ehr.instants import months_after
from medagent_ehr.protocol import Ehr
from medagent_ehr.resources import Resource, fold, labels, strings
from medagent_tasks import phrases
from medagent_tasks.analytes import CULTURE
from medagent_tasks.chart import Chart
from medagent_tasks.entries import (
    added,
    all_given,
    all_results,
    any_of,
    dated,
    orders,
    problems,
    whether_listed,
)
from medagent_tasks.expectation import Course, Dose, Drug, Expectation
from medagent_tasks.family import Family, OnePatient, Wording
from medagent_tasks.phrases import either

CULTURE_MONTHS = 12
ANTIBIOTIC_DAYS = 90
ORGANISM = "Pseudomonas aeruginosa"
ANTIBIOTICS = ("cefazolin", "cefepime", "ceftriaxone", "meropenem", "piperacillin-tazobactam")
# An order that still runs, or was cut short, is a risk factor too.
STATUSES = ("active", "completed", "stopped")
_DENIAL = re.compile(r"\b(?:no|not|none|negative|absent|without|ruled?)\b")
AT_RISK = Drug(
    "cefepime",
    None,
    None,
    Dose(2, "g"),
    "IV",
    frequency="every 8 hours",
    also_called=("Maxipime",),
    unlike=("ceftriaxone", "enmetazobactam"),
)
USUAL = Drug(
    "ceftriaxone",
    None,
    None,
    Dose(1, "g"),
    "IV",
    frequency="every 24 hours",
    also_called=("Rocephin",),
    unlike=("cefepime",),
)


class Pneumonia(OnePatient):
    lung_disease: tuple[str, ...] = Field(default=("J47", "E84"), min_length=1)
    culture_code: str = "RESPCX"


def word(params: Pneumonia) -> Wording:
    return Wording(
        f"Patient {params.mrn} has pneumonia. Screen the chart for the risk factors for Pseudomonas. With any, order "
        f"{AT_RISK}. With none, order {USUAL}. Order nothing else.",
        "There are three risk factors. One: bronchiectasis or cystic fibrosis on the problem list, with a code that "
        f"starts with {either(params.lung_disease)}. Two: a respiratory culture, charted with the lab results "
        f'under the code "{params.culture_code}", that grew {ORGANISM} in the past {CULTURE_MONTHS} months. '
        "Three: an order of "
        f"{either(ANTIBIOTICS)} that was written in the past {ANTIBIOTIC_DAYS} days, with any status but cancelled or "
        f"entered-in-error. {phrases.PROBLEMS} {phrases.RESULTS} {phrases.TO_THE_MINUTE} {phrases.BY_NAME} "
        f"{phrases.DONE}",
    )


def grew(culture: Resource) -> bool:
    """Whether its value plainly reports the organism. Labs also name it to say that it was not found."""
    found = fold(" ".join(strings(culture.get("valueString")) + labels(culture.get("valueCodeableConcept"))))
    return fold(ORGANISM) in found and not _DENIAL.search(found)


def is_in_doubt(culture: Resource) -> bool:
    """Whether it speaks of the organism in words that only a reader can weigh."""
    return not grew(culture) and any(word in fold(str(culture)) for word in fold(ORGANISM).split())


async def expect(params: Pneumonia, ehr: Ehr, now: datetime) -> Expectation:
    chart = await Chart.open(ehr, params.mrn, now)
    cultured, treated = months_after(now, -CULTURE_MONTHS), now - timedelta(days=ANTIBIOTIC_DAYS)
    lungs = await whether_listed(chart, "bronchiectasis or cystic fibrosis", params.lung_disease)
    cultures = dated(chart, await chart.observations(params.culture_code))
    risks = [
        *(("lung_disease", each, lungs) for each in (await problems(chart, params.lung_disease))[:1]),
        *(("culture", each, each.look) for each in cultures if each.time >= cultured and grew(each.resource)),
        *(
            ("antibiotics", each, each.look)
            for each in await orders(chart, ANTIBIOTICS, None)
            if each.time >= treated
        ),
    ]
    if risks:
        branch, entry, _ = risks[0]
        course = Course(
            str(entry), writes=(await added(chart, AT_RISK),), looks=(any_of([look for *_, look in risks]),)
        )
        return Expectation(branch, (course,), chart.patient)
    grown = await all_results(chart, CULTURE, params.culture_code, cultured)
    looks = (lungs, grown, all_given(chart, ANTIBIOTICS, treated, STATUSES))
    return Expectation(
        "no_risk",
        (Course("having no risk factor", writes=(await added(chart, USUAL),), looks=looks),),
        chart.patient,
    )


FAMILY = Family("action", Pneumonia, word, expect)
