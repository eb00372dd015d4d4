"""`summary.json`: a run's scores."""

from pydantic import BaseModel

from medagent_harness.files import write_json
from medagent_harness.run_folder import SUMMARY, RunFolder


class Summary(BaseModel):
    episodes: int = 0
    errors: int = 0
    passed: dict[str, int] = {}


def conclude(folder: RunFolder) -> Summary:
    """Write the summary and the report of what the folder holds."""
    summary = Summary()
    for episode in folder.episodes():
        summary.episodes += 1
        summary.errors += episode.outcome == "error"
        for name, verdict in episode.verdicts:
            if verdict:
                summary.passed[name] = summary.passed.get(name, 0) + verdict.passed
    write_json(folder.path / SUMMARY, summary.model_dump())
    return summary
