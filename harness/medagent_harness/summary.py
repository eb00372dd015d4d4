"""Sum a run up: `summary.json` and `report.html`."""

from contextlib import closing

from medagent_harness.files import write_json
from medagent_harness.results import graded_episodes
from medagent_harness.run_folder import SUMMARY, RunFolder
from medagent_harness.scores import Summary
from medagent_harness.tally import Tally

__all__ = ["Summary", "conclude", "summarize"]


def summarize(folder: RunFolder) -> Summary:
    """Of what the folder holds now. Nothing is written."""
    tally = Tally(folder)
    for episode in graded_episodes(folder):
        tally.add(episode)
    return tally.summary()


def conclude(folder: RunFolder, *, exports: bool = False) -> Summary:
    """Write the summary and the report of what the folder holds, in one pass over its episodes. Markdown and
    CSV are written when asked for, or where earlier ones would be left with old scores."""
    from medagent_harness.report.exports import has_exports, write_exports
    from medagent_harness.report.html import HtmlReport

    tally = Tally(folder)
    with closing(HtmlReport(folder)) as report:
        for episode in graded_episodes(folder):
            tally.add(episode)
            report.add(episode)
        summary = tally.summary()
        absent = None if summary.official else {"official"}
        write_json(folder.path / SUMMARY, summary.model_dump(mode="json", exclude=absent))
        report.write(summary)
    if exports or has_exports(folder):
        write_exports(folder, summary)
    return summary
