"""A stdio server spoken to line by line, so that a test sees all that it prints and can kill it."""

import json
import subprocess
from contextlib import contextmanager


class StdioServer:
    def __init__(self, process):
        self.process = process
        self._sent = 0

    def send(self, method, **params):
        self._sent += 1
        self._write({"id": self._sent, "method": method, "params": params})

    def receive(self):
        return json.loads(self.process.stdout.readline())["result"]

    def shake_hands(self):
        self.send(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "t", "version": "1"},
        )
        self.receive()
        self._write({"method": "notifications/initialized"})

    def tools(self):
        self.send("tools/list")
        return [tool["name"] for tool in self.receive()["tools"]]

    def call(self, tool, **arguments):
        """The result, or the text of the error."""
        self.send("tools/call", name=tool, arguments=arguments)
        result = self.receive()
        return result["content"][0]["text"] if result.get("isError") else result["structuredContent"]

    def leave(self):
        """The exit status. Nothing more may have been printed."""
        assert self.process.communicate(timeout=60)[0] == ""
        return self.process.returncode

    def _write(self, message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self.process.stdin, flush=True)


@contextmanager
def stdio_server(*command, **popen):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(list(map(str, command)), **pipes, **popen) as process:
        try:
            server = StdioServer(process)
            server.shake_hands()
            yield server
        finally:
            process.kill()
