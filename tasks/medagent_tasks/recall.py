"""The shape that follow-up protocols share: order something if it was last done too long ago, or never."""

from collections.abc import Sequence
from datetime import datetime

from medagent_tasks.chart import Chart
from medagent_tasks.entries import Entry, all_done, any_of, procedures
from medagent_tasks.expectation import Course, Look, Needed


async def recall(
    chart: Chart,
    what: str,
    codes: Sequence[str],
    cutoff: datetime,
    writes: tuple[Needed, ...],
    elsewhere: tuple[Sequence[Entry], Look] | None = None,
) -> tuple[str, Course]:
    """The branch and its course. `elsewhere` has the times that it was done and charted other than as a
    procedure, and the look that shows them."""
    others, looks = (elsewhere[0], [elsewhere[1]]) if elsewhere else ((), [])
    done = sorted([*await procedures(chart, codes), *others], key=lambda each: each.time, reverse=True)
    if recent := [each for each in done if each.time >= cutoff]:
        return "recent", Course(str(recent[0]), looks=(any_of([each.look for each in recent]),))
    looks += [await all_done(chart, what, code, cutoff) for code in codes]
    because = f"a last {what} on {done[0].time.date()}" if done else f"having had no {what}"
    return "old" if done else "none", Course(because, writes=writes, looks=tuple(looks))
