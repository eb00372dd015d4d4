"""Make a store from FHIR files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from medagent_ehr.errors import InputError
from medagent_ehr.intake import Account, Intake
from medagent_ehr.protocol import EhrInfo
from medagent_ehr.resources import CHART_KINDS, Resource
from medagent_ehr.store_writer import write_store

Progress = Callable[[int], None]
"""Hears now and then how many resources have been taken."""

_PROGRESS_EVERY = 1000
_FILES_NAMED = 10


@dataclass(frozen=True)
class Imported:
    info: EhrInfo
    account: Account

    def notes(self) -> list[str]:
        """What was passed over and why, a line for each reason."""
        lines = []
        if kinds := self.account.other_kinds:
            listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
            lines.append(f"Passed over, as no tool reads them: {listed}.")
        files = list(self.account.other_files.items())
        lines += [f"Passed over {path}: {reason}." for path, reason in files[:_FILES_NAMED]]
        if more := files[_FILES_NAMED:]:
            lines.append(f"Passed over {len(more):,} more such files.")
        return lines + [f"{remark}: {count:,}." for remark, count in self.account.remarks.items()]


def import_files(paths: Sequence[Path], out: Path, progress: Progress = lambda _: None) -> Imported:
    taken = 0

    def counted(resources: Iterable[Resource]) -> Iterator[Resource]:
        nonlocal taken
        for taken, resource in enumerate(resources, 1):
            if taken % _PROGRESS_EVERY == 0:
                progress(taken)
            yield resource
        if not taken:
            kinds = ", ".join(CHART_KINDS)
            raise InputError(
                f"{', '.join(map(str, paths))} holds no FHIR resource that the tools read ({kinds}). "
                "Name NDJSON or JSON files, or a folder of them."
            )

    with closing(Intake()) as intake:
        info = write_store(out, counted(_resources(intake, paths)))
    if repeats := taken - sum(info.counts.values()):
        intake.account.remarks["Resources passed over for a later one with the same id"] = repeats
    return Imported(info, intake.account)


def _resources(intake: Intake, paths: Sequence[Path]) -> Iterator[Resource]:
    for path in paths:
        yield from intake.folder(path) if path.is_dir() else intake.file(path)
    yield from intake.finish()
