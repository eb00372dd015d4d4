"""Run folders to vary, and the command `medagent` in this process."""

import asyncio
import io
import json
import shutil
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple
from unittest.mock import patch

import pytest

from medagent_harness.cli.app import main
from tests.support.runs import lines_of, manifest_of, played, small_suite


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def prose(self):
        """The output without its wrapping."""
        return " ".join(self.out.split())


def medagent(*arguments):
    out, err = io.StringIO(), io.StringIO()
    argv = ["medagent", *map(str, arguments)]
    with (
        patch("sys.argv", argv),
        patch("signal.signal"),  # The test runner keeps its own handlers, and its garbage.
        patch("gc.freeze"),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as left,
    ):
        main()
    return Done(left.value.code, out.getvalue(), err.getvalue())


class SavedRuns:
    """Copies of real runs of the small suite. Each is played once."""

    def __init__(self, folder):
        self._folder = folder
        self.tasks = small_suite(self._new_folder())
        self._played = cache(self._play)

    def copy(self, agent="reference", **settings):
        return shutil.copytree(self._played(agent, **settings), self._new_folder() / agent)

    def _play(self, agent, **settings):
        out = self._new_folder()
        asyncio.run(played(out, tasks=self.tasks, agent=agent, **settings))
        return out

    def _new_folder(self):
        return Path(mkdtemp(dir=self._folder))


def write_lines(path, lines):
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return path


def edit(run, **changes):
    """By family, fields to set in its episodes. None takes them out."""
    changed = ((line, changes.get(line["family"], {})) for line in lines_of(run))
    write_lines(run / "episodes.jsonl", [line | change for line, change in changed if change is not None])
    return run


def edit_manifest(run, **changes):
    manifest = manifest_of(run)
    for name, change in changes.items():
        manifest[name] = manifest[name] | change if isinstance(change, dict) else change
    (run / "manifest.json").write_text(json.dumps(manifest))
    return run


def tally(rate):
    return rate["passed"], rate["total"]


ERROR = {"outcome": "error", "detail": "the EHR is down", "verdicts": {}}
