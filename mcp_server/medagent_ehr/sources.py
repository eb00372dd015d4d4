"""Open the EHR that an `--ehr` value names."""

import asyncio
import shutil
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from medagent_ehr.cohorts.catalog import Notify, cohort_store
from medagent_ehr.errors import InputError, printable
from medagent_ehr.protocol import Ehr
from medagent_ehr.settings import TOKEN_VARIABLE
from medagent_ehr.store import Store, is_store

BUILTIN = "builtin:"
DEFAULT_SOURCE = f"{BUILTIN}core"
STARTUP_WAIT = 600.0
"""Seconds that a run gives a server to start. The official container takes minutes under emulation."""
BRIEF_WAIT = 3.0

_WORTH_IMPORTING = 50_000


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def cohort_name(source: str) -> str | None:
    return source.removeprefix(BUILTIN) if source.startswith(BUILTIN) else None


def portable(source: str) -> str:
    """A source as a manifest or a client keeps it: it opens from any folder, and holds no secret."""
    if is_url(source):
        return checked_url(source)
    if cohort_name(source) is not None:
        return source
    return str(Path(source).expanduser().resolve())


def checked_url(source: str) -> str:
    """No message here repeats the URL, which may hold a secret."""
    if "@" in source:
        raise InputError(
            "The EHR's URL has a user name or password in it, which would end up in run folders. "
            f"Take it out, and put a bearer token in {TOKEN_VARIABLE}."
        )
    if "?" in source or "#" in source:
        raise InputError(
            "The EHR's URL must be a FHIR base, with no query, such as http://localhost:8080/fhir/. "
            f"A token goes in {TOKEN_VARIABLE}."
        )
    try:
        parts = urlsplit(source)
        valid = parts.hostname and parts.port != 0 and source.isprintable() and " " not in source
    except ValueError:
        valid = False
    if not valid:
        raise InputError("The EHR's URL has no valid host and port. Write it as http://localhost:8080/fhir/.")
    return source


def local_path(source: str) -> Path:
    path = Path(source).expanduser()
    if not source or not path.exists():
        if "@" in source and ":" in source:  # A URL with a mistyped start.
            checked_url(source)
        raise InputError(
            f'There is no file or folder "{source}". An EHR is FHIR files, a store, '
            f"{BUILTIN}NAME, or a URL that starts with http:// or https://."
        )
    return path


@asynccontextmanager
async def open_ehr(
    source: str, notify: Notify = lambda _: None, *, wait: float = BRIEF_WAIT
) -> AsyncIterator[Ehr]:
    """`notify` hears of anything slow, such as a cohort being built or a server still starting.

    `wait` is how many seconds a server is given to start, unless MEDAGENT_FHIR_WAIT says.
    """
    if is_url(source):
        from medagent_ehr.handshake import open_server

        async with open_server(checked_url(source), notify, wait) as server:
            yield server
        return
    name = cohort_name(source)
    path = local_path(source) if name is None else cohort_store(name, notify)
    if is_store(path):
        with closing(Store(path)) as store:
            yield store
        return
    with (
        TemporaryDirectory(prefix="medagent-", ignore_cleanup_errors=True) as folder,
        closing(Store(await _load(path, Path(folder, "store.sqlite"), notify))) as store,
    ):
        # Hosts end a stdio server with a signal, and a copy of someone's charts must not outlive that.
        # Windows deletes no open file, so there it goes on the way out.
        store.hold()
        shutil.rmtree(folder, ignore_errors=True)
        yield store


async def _load(files: Path, store: Path, notify: Notify) -> Path:
    from medagent_ehr.importing import import_store

    abandoned = threading.Event()

    def progress(taken: int) -> None:
        if abandoned.is_set():
            raise asyncio.CancelledError
        if taken == _WORTH_IMPORTING:
            notify(f"Loading {files}. To do this only once, make a store with `medagent ehr import`.")

    try:
        imported = await asyncio.to_thread(import_store, [files], store, progress)
    finally:
        abandoned.set()
    for note in imported.notes():
        notify(printable(note))
    return store
