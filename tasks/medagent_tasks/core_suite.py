"""Pick the `core` suite from its cohort, by looking at the charts. `suites/core.json` is the result."""

import zlib
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta

from medagent_ehr.instants import BENCHMARK_NOW
from medagent_ehr.protocol import Ehr
from medagent_ehr.query import Query
from medagent_ehr.resources import Resource, full_names, mrn
from medagent_tasks.family import Params, family, new_task
from medagent_tasks.task import Task, TaskSet

VERSION = 1

# How many tasks take each arm of each family's rule.
QUOTAS = {
    "patient_lookup": {"found": 26, "none": 4},
    "age": {"age": 30},
    "blood_pressure": {"record": 30},
    "magnesium_level": {"result": 25, "none": 5},
    "magnesium_replacement": {"severe": 4, "moderate": 5, "mild": 6, "normal": 11, "none": 4},
    "glucose_mean": {"several": 25, "none": 5},
    "glucose_latest": {"result": 28, "none": 2},
    "referral": {"refer": 30},
    "potassium_replacement": {"low": 15, "normal": 13, "none": 2},
    "a1c": {"old": 11, "none": 5, "recent": 14},
}

_INJURIES = (
    ("knee gives way after a twisting fall", "MRI shows a bucket-handle tear of the medial meniscus"),
    ("shoulder is weak after lifting", "ultrasound shows a full-thickness supraspinatus tear"),
    ("hip pain now limits walking to one block", "X-ray shows severe loss of joint space"),
    ("wrist is swollen after a fall on the hand", "X-ray shows a displaced distal radius fracture"),
    ("ankle cannot bear weight after a missed step", "X-ray shows a bimalleolar fracture"),
    ("heel gave a snap on the stairs", "ultrasound shows a ruptured Achilles tendon"),
    ("elbow will not straighten after a fall", "CT shows a comminuted radial head fracture"),
)
_REQUESTS = (
    "Please assess for surgery.",
    "Please see and advise on treatment.",
    "Please take over its care.",
)


def shuffled(*keys: object) -> int:
    """A number that looks random, and is the same on every machine."""
    return zlib.crc32(repr(keys).encode()) * 2654435761 % 2**32 >> 8


def params_for(name: str, patient: Resource, seed: object = VERSION) -> Params:
    """The parameters of one of the paper's families for a patient."""
    draw = shuffled(seed, name, patient["id"], "params")
    extras: dict[str, Callable[[int], dict[str, str]]] = {"blood_pressure": _pressure, "referral": _referral}
    if name == "patient_lookup":
        born = date.fromisoformat(patient["birthDate"])
        born += timedelta(days=0 if draw % 5 else 1 + draw % 3)  # Some are near misses, and find nobody.
        fields = {"name": full_names(patient)[0], "birthdate": born.isoformat()}
    else:
        fields = {"mrn": mrn(patient)} | (extras[name](draw) if name in extras else {})
    params: Params = family(name).params(**fields)
    return params


def _pressure(draw: int) -> dict[str, str]:
    diastolic = 54 + draw % 45
    return {"value": f"{diastolic + 34 + draw // 45 % 41}/{diastolic} mmHg"}


def _referral(draw: int) -> dict[str, str]:
    complaint, finding = _INJURIES[draw % len(_INJURIES)]
    side, request = ("Left", "Right")[draw // 7 % 2], _REQUESTS[draw // 14 % len(_REQUESTS)]
    return {"text": f"{side} {complaint}; {finding}. {request}"}


def _priority(name: str, patient: Resource) -> tuple[bool, int]:
    """Birthdays within days of now go first for `age`, where they catch an answer that is a year out."""
    nearly_today = "11-10" <= patient["birthDate"][5:] <= "11-16"
    return not (name == "age" and nearly_today), shuffled(name, patient["id"])


async def pick(ehr: Ehr) -> TaskSet:
    patients = (await ehr.search(Query("Patient"))).resources
    tasks: list[Task] = []
    for name, quota in QUOTAS.items():
        room, picked = Counter(quota), []
        for patient in sorted(patients, key=lambda patient: _priority(name, patient)):
            params = params_for(name, patient)
            branch = (await family(name).expect(params, ehr, BENCHMARK_NOW)).branch
            if room[branch] > 0:
                room[branch] -= 1
                picked.append(params)
        if +room:
            raise LookupError(f"The cohort lacks charts for {name}: {dict(+room)}")
        # An id gives no branch away.
        picked.sort(key=lambda params: shuffled(name, params.model_dump_json()))
        tasks += [
            new_task(f"core.{name}.{n}", name, params, BENCHMARK_NOW) for n, params in enumerate(picked, 1)
        ]
    return TaskSet(suite="core", version=VERSION, ehr="builtin:core", tasks=tasks)
