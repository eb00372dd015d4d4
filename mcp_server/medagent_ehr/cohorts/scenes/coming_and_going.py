"""Patients who have just come in with pneumonia, and patients who are about to go home."""

from collections.abc import Iterator
from typing import NamedTuple

from medagent_ehr.cohorts.clock import HOUR
from medagent_ehr.cohorts.dice import Dice
from medagent_ehr.cohorts.history import Latest, Plan
from medagent_ehr.cohorts.people import Person
from medagent_ehr.cohorts.scenes.clinics import diagnose
from medagent_ehr.cohorts.scenes.staging import RETRACTED, Stage, having_only

_PSEUDOMONAS = "Moderate growth of Pseudomonas aeruginosa"


class _Pneumonia(NamedTuple):
    diagnoses: str = ""
    cultures: tuple[tuple[int, str, str], ...] = ()
    """Days ago, what grew, and the status."""
    antibiotics: tuple[tuple[int, str, str], ...] = ()
    """Days ago, the drug, and the status."""


_PNEUMONIAS = (
    _Pneumonia("J47.9", ((200, "Normal respiratory flora", "final"),)),
    _Pneumonia("E84.0"),
    _Pneumonia("", ((364, _PSEUDOMONAS, "final"),)),
    _Pneumonia("J20.9", ((40, "Normal respiratory flora", "final"), (210, _PSEUDOMONAS, "final"))),
    _Pneumonia("", ((130, f"{_PSEUDOMONAS} and of Moraxella", "final"),), ((128, "cefepime", "completed"),)),
    _Pneumonia("", (), ((89, "piperacillin", "completed"),)),
    _Pneumonia("", ((33, "Streptococcus pneumoniae", "final"),), ((32, "ceftriaxone", "completed"),)),
    _Pneumonia("J20.9", (), ((61, "meropenem", "stopped"),)),
    _Pneumonia(),
    _Pneumonia("", ((366, _PSEUDOMONAS, "final"),), ((365, "cefepime", "completed"),)),
    _Pneumonia("", ((75, _PSEUDOMONAS, RETRACTED),)),
    _Pneumonia(
        "J20.9",
        ((150, "Light growth of Klebsiella aerogenes", "final"),),
        ((20, "azithromycin", "completed"),),
    ),
    _Pneumonia("", (), ((91, "cefazolin", "completed"),)),
    _Pneumonia("J47.9?", (), ((45, "cephalexin", "completed"),)),
    _Pneumonia("", ((55, "Normal respiratory flora", "final"),), ((54, "cefepime", "cancelled"),)),
)


class _Leaving(NamedTuple):
    diagnoses: str
    a1c_days_ago: int | None
    warfarin: str | None
    """The status of its order."""
    creatinine: float


_LEAVING = (
    _Leaving("Z82.49 R73.03", 200, None, 0.9),
    _Leaving("E11.9", 89, "stopped", 1.5),
    _Leaving("I50.32?", None, "cancelled", 1.2),
    _Leaving("I50.22", None, None, 1.1),
    _Leaving("E11.9", 91, None, 1.0),
    _Leaving("I27.20", None, "active", 0.8),
    _Leaving("", 400, None, 1.51),
    _Leaving("I50.32 E11.9", 30, "stopped", 1.4),
    _Leaving("I50.22 E11.9", 180, None, 1.3),
    _Leaving("I50.22", None, "active", 1.5),
    _Leaving("E11.9", None, None, 1.8),
    _Leaving("E11.9", 60, "active", 2.1),
    _Leaving("I50.32 R73.03", 300, "active", 1.7),
    _Leaving("E11.9 Z82.49", 120, "active", 0.9),
    _Leaving("I50.22 E11.9", 250, "active", 1.9),
)
_COMMON = ("E11.9", "I50.22")


def admissions(people: Iterator[Person], dice: Dice) -> list[Stage]:
    stages = []
    for scene in _PNEUMONIAS:
        stages.append(stage := Stage(Plan(next(people), 0, 5), dice.fork(), "Admissions"))
        arrived = -dice.between(2 * HOUR, 6 * HOUR)
        stage.chart.encounters.append(arrived)
        stage.chart.diagnose(arrived + HOUR, "J18.9", arrived)
        for code in ("ADT1", "IMGXR0101", "LABBLC"):
            stage.procedure(arrived, code)
        stage.vital(arrived, "Temp", str(dice.between(1006, 1028) / 10))
        stage.lab(arrived + 20, "WBC", dice.between(125, 190) / 10)
        diagnose(stage, scene.diagnoses)
        for days, grew, status in scene.cultures:
            stage.finding(stage.days_ago(days), "RESPCX", grew, status=status)
        for days, drug, status in scene.antibiotics:
            stage.order(stage.days_ago(days), drug, status)
    return stages


def discharge_lounge(people: Iterator[Person], dice: Dice) -> list[Stage]:
    stages = []
    for scene in _LEAVING:
        common = tuple(code for code in scene.diagnoses.split() if code in _COMMON)
        person = next(each for each in people if each.age > 55)
        latest = (Latest("CR", scene.creatinine),)
        plan = Plan(
            person,
            0,
            3,
            4 * HOUR,
            dice.pick(("N10", "L03.115")),
            problems=common,
            latest=latest,
            longest_stay=4,
        )
        stages.append(stage := having_only(plan, dice, "Discharge lounge", (*_COMMON, "I48.91")))
        diagnose(stage, " ".join(code for code in scene.diagnoses.split() if code not in common))
        stage.drop_results("A1C")
        if scene.a1c_days_ago:
            level = dice.between(68, 89) if "E11.9" in common else dice.between(54, 62)
            stage.lab(stage.days_ago(scene.a1c_days_ago), "A1C", level / 10)
        if scene.warfarin:
            diagnose(stage, "Z86.718")
            stage.drop_orders("anticoagulant")
            stage.order(stage.admitted + 90, "warfarin", scene.warfarin)
    return stages
