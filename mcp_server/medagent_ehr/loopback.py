"""Serve a web app to this machine alone."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from medagent_ehr.errors import InputError


def listen(port: int, refusal: str) -> socket.socket:
    """`refusal` opens the message for a port that cannot be had."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"{refusal}: {os.strerror(error.errno or 0)}. Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Answer until interrupted."""
    config = uvicorn.Config(app, lifespan="off", log_config=None, access_log=False, ws="none")
    await uvicorn.Server(config).serve([listener])
