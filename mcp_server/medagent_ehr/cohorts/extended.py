"""The cohort of the `extended` suite: 150 patients in seven units. What it yields never changes."""

from collections.abc import Iterator

from medagent_ehr.resources import Resource

VERSION = 1

_SEED = 20240201
_PEOPLE = 220
"""More than are needed, since a unit passes over those who do not fit its scenes."""


def showcase() -> list[str]:
    return [
        "Arjun Whitaker (MRN S3448221), in hospital with no anticoagulant",
        "Jamal Rahman (MRN S1677757), whose TSH stays high",
        "Helen Haddad (MRN S8069752), with cancer of the left kidney",
    ]


def resources() -> Iterator[Resource]:
    # The server calls `showcase` as it starts, and must not wait for the tables to load.
    from medagent_ehr.cohorts.dice import Dice
    from medagent_ehr.cohorts.people import invent_people
    from medagent_ehr.cohorts.scenes.clinics import diabetes_clinic, heart_clinic, kidney_clinic
    from medagent_ehr.cohorts.scenes.coming_and_going import admissions, discharge_lounge
    from medagent_ehr.cohorts.scenes.primary_care import primary_care
    from medagent_ehr.cohorts.scenes.staging import staged_resources
    from medagent_ehr.cohorts.scenes.ward import medical_ward

    dice = Dice(_SEED)
    people = iter(invent_people(_PEOPLE, dice))
    units = (
        medical_ward,
        primary_care,
        kidney_clinic,
        heart_clinic,
        diabetes_clinic,
        admissions,
        discharge_lounge,
    )
    return staged_resources(dice.shuffled([stage for unit in units for stage in unit(people, dice.fork())]))
