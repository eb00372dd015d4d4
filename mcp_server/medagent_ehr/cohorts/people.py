"""Invented people."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from medagent_ehr.cohorts.dice import Dice
from medagent_ehr.cohorts.tables.names import FAMILY, GIVEN
from medagent_ehr.instants import BENCHMARK_NOW

_TODAY = BENCHMARK_NOW.date()


class Person(NamedTuple):
    mrn: str
    name: str
    """The given names and then the family name."""
    gender: str
    born: date

    @property
    def age(self) -> int:
        before_birthday = (_TODAY.month, _TODAY.day) < (self.born.month, self.born.day)
        return _TODAY.year - self.born.year - before_birthday


def invent_person(dice: Dice) -> Person:
    """An adult of 24 to 92, more often old than young, as in a hospital."""
    gender = dice.pick(("female", "male"))
    days_old = max(dice.between(24 * 366, 92 * 365), dice.between(24 * 366, 75 * 365))
    name = f"{dice.pick(GIVEN[gender])} {dice.pick(FAMILY)}"
    return Person(f"S{dice.between(1_000_000, 8_999_999)}", name, gender, _TODAY - timedelta(days=days_old))


def invent_people(count: int, dice: Dice, besides: Iterable[Person] = ()) -> list[Person]:
    """People who may share a surname, but no MRN or full name, with each other or with `besides`."""
    taken = {key for person in besides for key in (person.mrn, person.name)}
    people: list[Person] = []
    while len(people) < count:
        person = invent_person(dice)
        if person.mrn not in taken and person.name not in taken:
            taken |= {person.mrn, person.name}
            people.append(person)
    return people
