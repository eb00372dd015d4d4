"""A measured figure and its target, and the timing of a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

MEDAGENT = str(Path(sys.executable).with_name("medagent"))
MEDAGENT_MCP = str(Path(sys.executable).with_name("medagent-mcp"))


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""
    """What it was worked out from, such as both sides of a ratio."""

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return not too_high and not (self.at_least is not None and self.value < self.at_least)


def ratio(
    what: str,
    ours: float,
    baseline: float,
    unit: str,
    at_most: float | None = None,
    at_least: float | None = None,
) -> Figure:
    return Figure(
        what,
        ours / baseline,
        "times",
        at_most,
        at_least,
        f"{rounded(ours)} against {rounded(baseline)} {unit}",
    )


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory."""


# A child starts with its parent's peak memory on its books, so a small process stands between.
_METER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - started, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def cost_of(*command: str | Path, env: dict[str, str] | None = None) -> Cost:
    """Run a whole process, which must succeed."""
    with tempfile.NamedTemporaryFile("r") as reading:
        metered = [sys.executable, "-c", _METER, reading.name, *map(str, command)]
        done = subprocess.run(metered, env=os.environ | (env or {}), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        seconds, peak = map(float, reading.read().split())
    return Cost(seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(measures: Sequence[Callable[[], float]], repeats: int = 5) -> list[float]:
    """The median of each. They take turns, so that a noisy spell falls on all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(taken) for taken in zip(*rounds, strict=True)]
