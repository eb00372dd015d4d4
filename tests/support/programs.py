"""This project's commands, and the outside programs that `make tools` installs in `.tools/`."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"
NODE_SCRIPTS = ROOT / "tests" / "node"
MEDAGENT = str(Path(sys.executable).with_name("medagent"))
MEDAGENT_MCP = str(Path(sys.executable).with_name("medagent-mcp"))

_PLACES = [TOOLS / "conda" / "bin", NODE_SCRIPTS / "node_modules" / ".bin", Path(sys.executable).parent]
TOOL_PATH = os.pathsep.join([*map(str, _PLACES), os.environ.get("PATH", "")])


def program(name):
    """The path of an outside program. The test is skipped where it is missing."""
    return shutil.which(name, path=TOOL_PATH) or pytest.skip(f"{name} is not installed: run `make tools`")


def node():
    """Node, with the packages that the scripts in `tests/node` import."""
    if not (NODE_SCRIPTS / "node_modules").is_dir():
        pytest.skip("the Node packages are not installed: run `make tools`")
    return program("node")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **popen):
    """Run a server until the block ends, once it listens on loopback at `port`."""
    process = subprocess.Popen([str(part) for part in command], **popen)
    try:
        deadline = time.monotonic() + 90
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, f"{command[0]} exited with status {process.returncode}"
            assert time.monotonic() < deadline, f"{command[0]} never listened"
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()
