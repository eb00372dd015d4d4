"""A real model, served by llama.cpp on loopback. It proves the wire format, and solves no tasks."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.programs import TOOLS, free_port, program, serving

MODEL = TOOLS / "models" / "smollm2-135m-instruct.gguf"
_TEMPLATE = Path(__file__).with_name("smollm_tools.jinja")


@contextmanager
def llama_server(context=2048):
    """Gives the settings that point a run at it: `Settings(**flags, limit=2)`.

    It takes one request at a time, and reads only what differs from the last one. Every new token of a
    prompt costs time, so keep the rounds and the results few."""
    server, port = program("llama-server"), free_port()
    if not MODEL.exists():
        pytest.skip("the test model is not made: run `make tools`")
    command = [server, "--model", MODEL, "--alias", "smollm2", "--chat-template-file", _TEMPLATE]
    command += ["--host", "127.0.0.1", "--port", port, "--ctx-size", context, "--parallel", 1, "--no-warmup"]
    command += ["--threads", 1, "--device", "none"]  # More threads, or BLAS, are slower on a busy machine.
    command += ["--flash-attn", "on", "--cache-type-k", "q8_0", "--cache-type-v", "q8_0"]  # Twice as fast.
    with serving(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        url = f"http://127.0.0.1:{port}"
        while httpx.get(f"{url}/health", timeout=60).status_code == 503:
            assert process.poll() is None, "llama-server could not load the model"
            time.sleep(0.1)
        yield {"model": "openai:smollm2", "base_url": f"{url}/v1", "max_tokens": 48, "concurrency": 1}
