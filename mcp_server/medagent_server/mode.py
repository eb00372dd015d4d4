"""What a value of `--writes` decides about a server."""

from typing import NamedTuple

from medagent_ehr.protocol import Ehr
from medagent_server.server import AroundCalls
from medagent_server.toolbox import Tool


class Mode(NamedTuple):
    ehr: Ehr
    """What lies below the recorder."""
    tools: tuple[Tool, ...]
    instructions: str = ""
    """Added to the server's own."""
    around: AroundCalls | None = None
