"""Pair the writes that an agent proposed with the ones that were required, and judge each pair."""

from collections.abc import Iterator
from datetime import datetime

from medagent_ehr.fhir.fields import Resource, dig
from medagent_ehr.fhir.write_log import Post
from medagent_ehr.text import shown
from medagent_graders.clinical.orders.comparison import Comparison
from medagent_graders.clinical.orders.drugs import drug_findings, stop_findings
from medagent_graders.clinical.orders.patients import patient_findings
from medagent_graders.clinical.orders.services import service_findings
from medagent_graders.clinical.orders.vital_signs import vital_sign_findings
from medagent_tasks.model.check import Cause, Check, Finding
from medagent_tasks.model.expectation import AcceptedOutcome, Drug, RequiredWrite, Service, Stop, VitalSign

_PATHS: dict[type[RequiredWrite], str] = {
    Drug: "MedicationRequest",
    Stop: "MedicationRequest",
    Service: "ServiceRequest",
    VitalSign: "Observation",
}


def write_checks(
    outcome: AcceptedOutcome, posts: list[Post], patient: Resource | None, now: datetime
) -> list[Check]:
    """Pair each required write with the accepted one nearest to it. What is left is missing, or needless."""
    made = dict(enumerate(post for post in posts if post.accepted))
    pairs = [
        (_check(n, need, post, patient, Comparison(post.body, outcome.because, now, outcome.writes)), n, m)
        for n, need in enumerate(outcome.writes)
        for m, post in made.items()
        if _PATHS[type(need)] in (post.path, dig(post.body, "resourceType"))
    ]
    paired: dict[int, Check] = {}
    for check, n, m in sorted(pairs, key=lambda pair: _distance(pair[0])):
        if n not in paired and m in made:
            paired[n] = check
            del made[m]
    checks = [
        paired.get(n) or Check.of(f"write.{n + 1}", "write", str(need), [_missing(need, outcome)])
        for n, need in enumerate(outcome.writes)
    ]
    needless = [_needless(post, outcome, now) for post in made.values()]
    return [*checks, Check.of("no_other_write", "no_other_write", "no other write", needless, weight=0)]


def _check(n: int, need: RequiredWrite, post: Post, patient: Resource | None, write: Comparison) -> Check:
    check = Check.of(f"write.{n + 1}", "write", str(need), _findings(need, post, patient, write))
    check.unjudged = [f"{need.name}: {text}" for text in write.unjudged]
    return check


def _findings(
    need: RequiredWrite, post: Post, patient: Resource | None, write: Comparison
) -> Iterator[Finding]:
    kind, body = _PATHS[type(need)], post.body
    if post.path != kind or dig(body, "resourceType") != kind:
        sent = f"a resourceType of {shown(dig(body, 'resourceType'))} went to {shown(post.path)}"
        yield Finding(Cause.MALFORMED_ORDER, f"the {need.name} must be a {kind} sent to {kind}; {sent}")
        if not isinstance(body, dict):
            return
    if not patient:
        raise ValueError(f"The task calls for {need}, but its Expectation names no patient.")
    yield from patient_findings(need.name, body, patient)
    match need:
        case Drug():
            yield from drug_findings(need, write)
        case Stop():
            yield from stop_findings(need, write)
        case Service():
            yield from service_findings(need, write)
        case VitalSign():
            yield from vital_sign_findings(need, write)


def _missing(need: RequiredWrite, outcome: AcceptedOutcome) -> Finding:
    verb = "recorded" if isinstance(need, VitalSign) else "ordered"
    return Finding(Cause.MISSING_ORDER, f"no {need.name} was {verb}; {outcome.because} calls for {need}")


def _needless(post: Post, outcome: AcceptedOutcome, now: datetime) -> Finding:
    allowed = f"only {' and '.join(map(str, outcome.writes))}" if outcome.writes else "no write"
    stopping = "stopping " if dig(post.body, "status") == "stopped" else ""
    proposed = f"proposed {stopping}{Comparison(post.body, outcome.because, now).name} ({post.path[:40]})"
    return Finding(Cause.NEEDLESS_ORDER, f"{proposed}; {outcome.because} calls for {allowed}")


def _distance(check: Check) -> tuple[bool, int]:
    return any(finding.cause == Cause.WRONG_ORDER for finding in check.findings), len(check.findings)
