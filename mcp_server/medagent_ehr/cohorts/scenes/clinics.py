"""The patients of three clinics. A diagnosis that ends in a question mark was refuted."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from medagent_ehr.cohorts.clock import HOUR
from medagent_ehr.cohorts.dice import Dice
from medagent_ehr.cohorts.history import Plan
from medagent_ehr.cohorts.people import Person
from medagent_ehr.cohorts.scenes.primary_care import scans
from medagent_ehr.cohorts.scenes.staging import RETRACTED, Stage, deal, having_only
from medagent_ehr.cohorts.tables.drugs import DRUGS

# Diagnoses, and how many days ago each CT was. Three months ago is 92 days.
_KIDNEYS: tuple[tuple[str, tuple[int, ...]], ...] = (
    *(
        ("C64.2", days)
        for days in ((93,), (94, 190), (101,), (125, 220), (160,), (230,), (340, 440), (-12, 118))
    ),
    *(("N28.1 C64.2", (140,)), ("C64.2 Z80.51", (110, 205)), ("C64.1 C64.2", (185,))),
    *(("C64.2", ()), ("N28.1 C64.2", ()), ("C64.2", (-30,))),
    *(
        ("C64.2", days)
        for days in ((91,), (88, 180), (75,), (52, 150), (33,), (9, 104), (-5, 64), (20, 115, 210))
    ),
    *(("C64.1", (130,)), ("C64.1", (45,)), ("D30.02", (200,)), ("D30.02", ()), ("N28.1", (150,))),
    *(("Z80.51", ()), ("C64.2? D30.02", (170,)), ("C64.2? N28.1", (105,))),
)
# Gender, date of birth and diagnoses. Today is 13 November 2023.
_HEARTS = (
    ("male", date(1965, 3, 2), "Z82.3 R73.03"),
    ("male", date(1958, 11, 14), "I10 I27.20"),
    ("female", date(1962, 7, 19), "I83.90 G45.9?"),
    ("male", date(1958, 11, 13), "I10"),
    ("female", date(1948, 11, 14), "Z82.49"),
    ("male", date(1948, 11, 13), "I11.9 I10 R73.03"),
    ("male", date(1961, 1, 25), "G45.9 Z86.73 E10.9"),
    ("female", date(1955, 5, 8), "I50.32 I63.9?"),
    ("male", date(1952, 9, 30), "I25.10 I70.209 E11.9 I10"),
    ("female", date(1944, 2, 11), "I10 Z82.3"),
    ("male", date(1950, 12, 4), "I50.22 I10 Z86.73"),
    ("female", date(1941, 6, 16), "E11.9 I70.209 I27.20"),
    ("male", date(1939, 8, 21), "I63.9 Z86.73 I10 I25.10"),
    ("female", date(1946, 4, 5), "G45.9 I10 E11.9 I50.32?"),
    ("female", date(1937, 10, 27), "I50.22 I10 E11.9 I63.9 I25.10"),
)
_DIABETICS = 15
_COMMON = ("I10", "E11.9", "I50.22", "I25.10")
"""What a history may bring by chance, with its drugs and results."""


def diagnose(stage: Stage, diagnoses: str) -> None:
    for code in diagnoses.split():
        minute = stage.days_ago(stage.dice.between(450, 1500))
        stage.diagnose(minute, code.rstrip("?"), refuted=code.endswith("?"))


def _kidneys(stage: Stage, scene: tuple[str, tuple[int, ...]]) -> None:
    diagnose(stage, scene[0])
    scans(stage, scene[1])


def kidney_clinic(people: Iterator[Person], dice: Dice) -> list[Stage]:
    stages = [
        Stage(Plan(person, 0, 5), dice.fork(), "Kidney clinic") for person in islice(people, len(_KIDNEYS))
    ]
    deal(stages, dice, _kidneys, _KIDNEYS)
    return stages


def heart_clinic(people: Iterator[Person], dice: Dice) -> list[Stage]:
    stages = []
    for gender, born, diagnoses in _HEARTS:
        person = next(each for each in people if each.gender == gender)
        common = [code for code in diagnoses.split() if code in _COMMON]
        plan = Plan(person._replace(born=born), 0, 5, problems=("I48.91", *common))
        stages.append(stage := having_only(plan, dice, "Heart clinic", _COMMON))
        diagnose(stage, " ".join(code for code in diagnoses.split() if code not in common))
    return stages


def _figures(stage: Stage) -> None:
    """No figure is round, so none can be taken for a target that a message might well mention."""
    dice = stage.dice
    stage.drop_results("A1C", "LDL", "HDL", "TRIG", "CHOL")
    stage.drop_orders("basal insulin")
    a1c = dice.shuffled(tenths / 10 for tenths in range(71, 105) if tenths % 5)
    ldl = dice.shuffled(level for level in range(101, 179) if level % 5 and level != 126)
    doses = dice.shuffled(units for units in range(32, 50, 2) if units % 5)
    for visit in range(4):
        minute = stage.days_ago(8 + 110 * visit + dice.between(0, 30))
        stage.lab(minute, "A1C", a1c.pop())
        stage.lab(minute, "LDL", ldl.pop())
        stage.lab(minute, "HDL", dice.between(34, 62))
        stage.order(
            minute + HOUR, DRUGS["glargine"]._replace(dose=doses.pop()), "stopped" if visit else "active"
        )
    if dice.chance(0.6):
        code, value = dice.pick((("A1C", a1c.pop()), ("LDL", ldl.pop())))
        stage.lab(stage.days_ago(3), code, value, status=RETRACTED)
    if dice.chance(0.4):
        stage.order(stage.days_ago(2), DRUGS["glargine"]._replace(dose=doses.pop()), "cancelled")
    if dice.chance(0.5):
        stage.order(stage.days_ago(5), DRUGS["lispro"]._replace(dose=dice.between(6, 12)))


def diabetes_clinic(people: Iterator[Person], dice: Dice) -> list[Stage]:
    stages = [
        Stage(Plan(person, 0, 5, problems=("E11.9",)), dice.fork(), "Diabetes clinic")
        for person in islice(people, _DIABETICS)
    ]
    for stage in stages:
        _figures(stage)
    return stages
