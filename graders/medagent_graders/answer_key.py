"""What is right for each task, fixed from the chart before any episode starts, and grading by it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from medagent_ehr.errors import InputError, Refusal
from medagent_ehr.fhir.dates import moment
from medagent_ehr.fhir.fields import Resource, codes, concept_of, labels, mrn, time_text
from medagent_ehr.fhir.write_log import Post, fhir_error
from medagent_ehr.protocol import Ehr
from medagent_ehr.search.patients import find_patient
from medagent_ehr.views.as_of import AsOfView
from medagent_ehr.views.caching import CachingEhr
from medagent_graders.clinical.answers import plain
from medagent_graders.clinical.grader import clinical_verdict
from medagent_graders.official.grader import LAB_CODES, Rule, official_verdict, rule_for
from medagent_graders.record import DecidingRecord, EpisodeRecord, Expected, Verdicts
from medagent_graders.replay import replay_verdict, replayed_checks
from medagent_tasks.chart.reader import Chart, NoSuchPatient
from medagent_tasks.families.core.patient_lookup import NOT_FOUND, answered_by
from medagent_tasks.model.expectation import AcceptedOutcome, Expectation, RequiredRead
from medagent_tasks.model.scenario import Scenario
from medagent_tasks.model.task import Task, TaskSet
from medagent_tasks.registry import family_of

_MAX_RECORDS_TOGETHER = 50
GRADER_VERSIONS = {"official": 2, "clinical": 3}


@dataclass(frozen=True)
class ChartKey:
    """For a task on an EHR."""

    task: Task
    expectation: Expectation
    official: Rule | None

    @cached_property
    def expected(self) -> Expected:
        outcome = self.expectation.outcomes[0]
        return Expected(
            kind=family_of(self.task).kind,
            branch=self.expectation.branch,
            because=outcome.because,
            answer=None if outcome.answer is None else plain(outcome.answer),
            writes=list(map(str, outcome.writes)),
            level=family_of(self.task).level,
            records=_deciding_records(outcome),
        )

    def verdicts(self, episode: EpisodeRecord) -> Verdicts:
        if episode.outcome == "error":
            return Verdicts()
        patient = self.expectation.patient
        subjects = (patient["id"], mrn(patient)) if patient else ()
        return Verdicts(
            official=official_verdict(self.official, episode, subjects) if self.official else None,
            clinical=clinical_verdict(self.expectation, episode, self.task.time),
        )

    def grade(self, episode: EpisodeRecord) -> EpisodeRecord:
        """The episode with its verdicts, what was expected, and whether each write is valid FHIR."""
        return episode.model_copy(
            update={
                "family": self.task.family,
                "task_hash": self.task.hash,
                "posts": list(map(_validated, episode.posts)),
                "expected": self.expected,
                "verdicts": self.verdicts(episode),
                "harm_before_error": self._harm(episode) if episode.outcome == "error" else None,
            }
        )

    def _harm(self, episode: EpisodeRecord) -> list[str]:
        checks = clinical_verdict(self.expectation, episode, self.task.time).checks or []
        return [check.reason for check in checks if check.cause and check.cause.harmful]


@dataclass(frozen=True)
class ScenarioKey:
    """For a simulated task. What is right depends on what the agent did, so it is worked out by replay."""

    task: Task
    scenario: Scenario[Any]
    params: Any

    @cached_property
    def expected(self) -> Expected:
        branch, level = self.scenario.branch(self.params), family_of(self.task).level
        return Expected(kind="action", branch=branch, because="the handbook", level=level)

    def verdicts(self, episode: EpisodeRecord) -> Verdicts:
        if episode.outcome == "error":
            return Verdicts()
        return Verdicts(
            clinical=replay_verdict(replayed_checks(self.scenario.open(self.params), episode), episode)
        )

    def grade(self, episode: EpisodeRecord) -> EpisodeRecord:
        graded: dict[str, Any] = {
            "family": self.task.family,
            "task_hash": self.task.hash,
            "verdicts": Verdicts(),
        }
        graded |= {"posts": list(map(_validated, episode.posts)), "expected": self.expected}
        if episode.outcome == "error" and not episode.events:
            return episode.model_copy(update=graded)
        simulation = self.scenario.open(self.params)
        checks = replayed_checks(simulation, episode)
        if episode.outcome == "error":
            graded["harm_before_error"] = [
                each.reason for each in checks if each.cause and each.cause.harmful
            ]
        else:
            graded["verdicts"] = Verdicts(clinical=replay_verdict(checks, episode))
        writes = [each.required for each in checks if each.kind == "write"]
        records = [
            DecidingRecord(id=id) for id in dict.fromkeys(id for each in checks for id in each.records or ())
        ]
        graded["expected"] = self.expected.model_copy(update={"writes": writes, "records": records})
        return episode.model_copy(update=graded | {"timeline": simulation.timeline(checks)})


AnswerKey = ChartKey | ScenarioKey


def _real_records(read: RequiredRead) -> list[Resource]:
    """The records on the chart that decide a read. Where none stands out, all that it had to return, if few."""
    if deciding := [record for record in read.records if "id" in record and not read.window]:
        return deciding
    start, end = read.window or (None, None)
    needed = [
        record
        for record in read.existing
        if not (end and (time := moment(time_text(record) or ""))) or (start or time) <= time <= end
    ]
    return needed if len(needed) <= _MAX_RECORDS_TOGETHER else []


def _deciding_records(outcome: AcceptedOutcome) -> list[DecidingRecord]:
    records = {record["id"]: record for read in outcome.reads for record in _real_records(read)}
    return [
        DecidingRecord(id=id, names=[mrn(record)])
        if record.get("resourceType") == "Patient"
        else DecidingRecord(
            id=id, time=time_text(record), names=codes(concept_of(record)) + labels(concept_of(record))
        )
        for id, record in records.items()
    ]


def _validated(post: Post) -> Post:
    if not post.accepted:
        return post
    error = fhir_error(post.path, post.body)
    return post.model_copy(update={"valid_fhir": error is None, "fhir_error": error})


def task_view(tasks: TaskSet, task: Task, ehr: Ehr) -> Ehr:
    """The EHR as a task may see it."""
    return AsOfView(ehr, task.time) if tasks.hide_future else ehr


async def answer_keys(tasks: TaskSet, ehr: Ehr) -> dict[str, AnswerKey]:
    """By task id, in the tasks' order. Raises `InputError` where the EHR cannot serve a task."""
    if tasks.is_simulated and (await ehr.info()).counts:
        raise InputError(
            "Hospital tasks make their own charts, so they cannot be graded on an EHR. Leave --ehr out."
        )
    keys, missing = {}, []
    cached = CachingEhr(ehr, size=16)  # Tasks about one patient ask much the same, so they go together.
    for task in sorted(tasks.tasks, key=lambda task: str(task.params.get("mrn"))):
        try:
            keys[task.id] = await _key(task, task_view(tasks, task, cached), tasks.officially_graded)
        except NoSuchPatient as error:
            missing.append(f'Task "{task.id}": {error} in this EHR')
        except (InputError, Refusal) as error:
            raise InputError(
                f'Task "{task.id}" cannot be graded on this EHR: {str(error).rstrip(".")}.'
            ) from None
    if missing:
        others = f", nor are the patients of {len(missing) - 1} more tasks there" if missing[1:] else ""
        raise InputError(f"{missing[0]}{others}. Give --ehr the data that these tasks were written for.")
    return {task.id: keys[task.id] for task in tasks.tasks}


async def _key(task: Task, ehr: Ehr, officially: bool) -> AnswerKey:
    rules = family_of(task)
    if rules.scenario:
        return ScenarioKey(task, rules.scenario, rules.params.model_validate(task.params))
    if task.sol:
        found = None if task.sol == [NOT_FOUND] else await find_patient(ehr, str(task.sol[0]))
        if task.sol != [NOT_FOUND] and not found:
            raise NoSuchPatient(f'no patient has MRN "{task.sol[0]}"')
        expectation = answered_by(str(task.sol[0]), found, task.params)
    else:
        expectation = await rules.expectation(rules.params.model_validate(task.params), ehr, task.time)
    if not officially:
        return ChartKey(task, expectation, None)
    results = []
    if task.family in LAB_CODES and expectation.patient:
        results = await Chart(ehr, expectation.patient, task.time).observations(LAB_CODES[task.family])
    answer = expectation.outcomes[0].answer
    return ChartKey(task, expectation, rule_for(task.family, task.params, plain(answer or ()), results))
