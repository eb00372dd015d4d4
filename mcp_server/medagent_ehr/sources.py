"""Open the EHR that an `--ehr` value names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from medagent_ehr.cohorts.catalog import Notify, cohort_store
from medagent_ehr.errors import InputError
from medagent_ehr.protocol import Ehr
from medagent_ehr.store import Store, is_store

BUILTIN = "builtin:"
DEFAULT_SOURCE = f"{BUILTIN}core"


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def cohort_name(source: str) -> str | None:
    return source.removeprefix(BUILTIN) if source.startswith(BUILTIN) else None


def portable(source: str) -> str:
    """A source as a manifest or a client keeps it: it opens from any folder, and holds no secret."""
    if is_url(source) or cohort_name(source) is not None:
        return source
    return str(Path(source).expanduser().resolve())


@asynccontextmanager
async def open_ehr(source: str, notify: Notify = lambda _: None) -> AsyncIterator[Ehr]:
    """`notify` hears of anything slow, such as a cohort being built or a server still starting."""
    name = cohort_name(source)
    path = Path(source).expanduser() if name is None else cohort_store(name, notify)
    if not is_store(path):
        raise InputError(f"{source} is not a store.")
    with closing(Store(path)) as store:
        yield store
