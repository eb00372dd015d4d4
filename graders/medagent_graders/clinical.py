"""The clinical verdict: was the task's protocol followed, for the right patient, after a look at the chart?"""

from datetime import datetime

from medagent_ehr.instants import zone_of
from medagent_graders.answers import answer_findings, is_blank
from medagent_graders.episode import Cause, ClinicalVerdict, Episode
from medagent_graders.looking import was_shown
from medagent_graders.orders import write_findings
from medagent_graders.wording import Finding, ending
from medagent_tasks.expectation import Course, Expectation

_RANK = {cause: rank for rank, cause in enumerate(Cause)}


def clinical_verdict(expectation: Expectation, episode: Episode, now: datetime) -> ClinicalVerdict:
    """Where results tie, the episode is held to whichever right course it came nearest to."""
    verdicts = (_verdict(expectation, course, episode, now) for course in expectation.courses)
    return min(verdicts, key=lambda verdict: len(verdict.reasons))


def _verdict(expectation: Expectation, course: Course, episode: Episode, now: datetime) -> ClinicalVerdict:
    zone = zone_of(now)
    of_answer = answer_findings(course, episode.answer, zone)
    of_writes = write_findings(course, episode.posts, expectation.patient, now)
    if episode.outcome == "finished":
        findings = of_writes + of_answer
        findings += [
            Finding(Cause.DID_NOT_LOOK, f"none of its searches could have shown {look.what}")
            for look in course.looks
            if episode.reads is not None and not was_shown(look, episode.reads, expectation.patient, zone)
        ]
    else:
        # What it had not yet done is no news, but a harmful write still is.
        cause = Cause.OUT_OF_ROUNDS if episode.outcome == "limit" else Cause.INVALID_ACTION
        findings = [Finding(cause, ending(episode)), *(each for each in of_writes if each.cause.harmful)]
    findings.sort(key=lambda finding: _RANK[finding.cause])
    answered = course.answer is not None and not (course.answer_optional and is_blank(episode.answer))
    wrote = bool(course.writes) or any(post.accepted for post in episode.posts)
    return ClinicalVerdict(
        passed=not findings,
        reasons=[finding.reason for finding in findings],
        cause=findings[0].cause if findings else None,
        harmful=bool(findings) and findings[0].cause.harmful,
        answer_right=not of_answer if answered else None,
        writes_right=not of_writes if wrote else None,
        notes=[
            f"a write to {post.path[:40]} was refused" + (f": {post.error[:200]}" if post.error else "")
            for post in episode.posts
            if not post.accepted
        ],
    )
