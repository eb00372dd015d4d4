"""A run's scores on the terminal."""

from pathlib import Path

from medagent_harness.summary import Summary


def print_summary(summary: Summary, folder: Path) -> None:
    print(summary.passed, "of", summary.episodes, "in", folder)
