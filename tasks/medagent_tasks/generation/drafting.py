"""Try a family on one chart on one morning, and keep the task only if it can be graded beyond dispute."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from medagent_ehr.errors import InputError, Refusal
from medagent_ehr.horizon import Horizon
from medagent_ehr.instants import milliseconds, zone_of
from medagent_ehr.protocol import Ehr, Page, Wrapper
from medagent_ehr.query import Query
from medagent_ehr.resources import Resource, covers, dig, time_field
from medagent_ehr.rewinding import Rewinder
from medagent_tasks.core_suite import params_for
from medagent_tasks.expectation import Look
from medagent_tasks.families.pneumonia_antibiotic import is_in_doubt
from medagent_tasks.family import Params, family
from medagent_tasks.generation.recipes import RECIPES
from medagent_tasks.generation.survey import Survey, Timeline

_DAY = 86_400_000


class Unfit(Exception):
    """Why a morning yields no task, in words that hold nothing of the patient."""


@dataclass(frozen=True)
class Draft:
    params: Params
    now: datetime
    branch: str
    gist: str
    """The same for two tasks that ask one thing of one state of a chart."""


class Drafter:
    def __init__(self, name: str, ehr: Ehr, survey: Survey, seed: int) -> None:
        self._name = name
        self._recipe = RECIPES[name]
        self._ehr = ehr
        self._survey = survey
        self._seed = seed
        # A look-up is the same task on any morning, and trying it again means a search of every patient.
        self._timeless: dict[Params, Draft] = {}
        fields = family(name).params.model_fields
        self._codes: dict[str, Any] = {
            field: survey.commonest_code(item)
            if fields[field].annotation is str
            else survey.items[item].codes
            for field, item in self._recipe.items.items()
        }

    async def draft(self, timeline: Timeline, now: datetime) -> Draft:
        params = self._params(Rewinder(now).rewind(timeline.patient), now)
        if params in self._timeless:
            return self._timeless[params]
        self._check_codes(timeline, milliseconds(now))
        view = _Witness(Horizon(self._ehr, now))
        try:
            expectation = await family(self._name).expect(params, view, now)
        except (InputError, Refusal):
            raise Unfit(
                "the patient shares an identity with another, or lacks a full date of birth"
            ) from None
        self._check_units(look for course in expectation.courses for look in course.looks)
        _check_edges(view.records(), self._recipe.edges(now))
        if self._name == "pneumonia_antibiotic":
            _check_cultures(view.records())
        course = expectation.courses[0]
        records = [record.get("id") for record in _deciding(course.looks)]
        draft = Draft(params, now, expectation.branch, repr((params, course.because, course.answer, records)))
        if not expectation.patient:
            self._timeless[params] = draft
        return draft

    def _params(self, patient: Resource, now: datetime) -> Params:
        with suppress(LookupError, ValueError, TypeError):
            params = params_for(self._name, patient, (self._seed, now.isoformat()))
            if getattr(params, "birthdate", "") < now.date().isoformat():
                return params.model_copy(update=self._codes)
        raise Unfit("the patient lacks a name or a full date of birth, or is days old")

    def _check_codes(self, timeline: Timeline, now: int) -> None:
        """The task names one code. An agent that saw a newer record under another would be right to use it."""
        for field, item in self._recipe.items.items():
            if not isinstance(code := self._codes[field], str) or len(self._survey.uses[item]) < 2:
                continue
            marks = timeline.marks[item][: timeline.known(item, now + _DAY)]
            named = [mark.known for mark in marks if code in mark.codes and mark.known <= now]
            if any(
                code not in mark.codes and (not named or mark.known >= named[-1] - _DAY) for mark in marks
            ):
                raise Unfit(f"the chart has a recent {item} under another code than {code}")

    def _check_units(self, looks: Iterable[Look]) -> None:
        labs = {
            name: item for name in self._recipe.items.values() if (item := self._survey.items[name]).units
        }
        for record in _deciding(looks) if labs else ():
            quantity = record.get("valueQuantity")
            unit = str(dig(quantity, "unit") or dig(quantity, "code") or "")
            for name, item in labs.items():
                if not item.codes_of(record):
                    continue
                if unit.lower() not in item.units:
                    raise Unfit(
                        f'{name} is in "{unit[:40]}", which cannot be converted'
                        if unit
                        else f"{name} has no unit"
                    )
                if dig(quantity, "comparator"):
                    raise Unfit(f"{name} is given only as a bound, such as <1")


def _deciding(looks: Iterable[Look]) -> Iterator[Resource]:
    for look in looks:
        yield from () if look.window else look.records
        yield from _deciding(look.or_else)


def _check_edges(records: Iterable[Resource], edges: list[datetime]) -> None:
    """A record that is dated by its day alone, or by a period, may lie on both sides of an edge."""
    for record in records if edges else ():
        time = time_field(record)
        if (not isinstance(time, str) or ":" not in time) and (covered := covers(time)):
            low, high, _ = covered.in_zone(zone_of(edges[0]))
            if any(low < milliseconds(edge) < high for edge in edges):
                raise Unfit("a record is dated too roughly to tell whether it is inside the rule's window")


def _check_cultures(records: Iterable[Resource]) -> None:
    if any(record["resourceType"] == "Observation" and is_in_doubt(record) for record in records):
        raise Unfit("a culture speaks of Pseudomonas without plainly reporting its growth")


class _Witness(Wrapper):
    """Keeps what a family read, and answers from that when it asks again."""

    def __init__(self, inner: Ehr) -> None:
        super().__init__(inner)
        self._pages: dict[Query, Page] = {}

    async def search(self, query: Query) -> Page:
        if query not in self._pages:
            self._pages[query] = await self.inner.search(query)
        return self._pages[query]

    def records(self) -> Iterator[Resource]:
        return (
            each for query, page in self._pages.items() if query.kind != "Patient" for each in page.resources
        )
