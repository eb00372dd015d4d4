"""A program for `--command` that starts in a moment: MCP over HTTP, with the standard library alone.

Its argument is Python to run, with `call`, `list_tools` and `report` at hand.
"""

import json
import os
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit


def request(method, params):
    url = urlsplit(os.environ["MEDAGENT_MCP_URL"])
    connection = HTTPConnection(url.netloc)
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    connection.request("POST", url.path, json.dumps(message), headers)
    return json.load(connection.getresponse())["result"]


def call(tool, **arguments):
    return request("tools/call", {"name": tool, "arguments": arguments})


def list_tools():
    return request("tools/list", {})


def report(**facts):
    print(json.dumps(facts), flush=True)


if __name__ == "__main__":
    exec(sys.argv[1])
