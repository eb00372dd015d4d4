"""A FHIR server that is not ours: Medplum's router. It searches, reads and creates, conditionally too."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import orjson

from tests.support.programs import NODE_SCRIPTS, free_port, node, serving


@contextmanager
def medplum(resources=()):
    """The base URL of a server that holds these resources, under their own ids, until the block ends."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "resources.ndjson")
        file.write_bytes(b"\n".join(map(orjson.dumps, resources)))
        with serving([node(), "--experimental-websocket", NODE_SCRIPTS / "medplum.mjs", port, file], port):
            yield f"http://127.0.0.1:{port}/fhir"
