"""The baseline: a server on the bare MCP SDK, with one tool that echoes. It imports nothing of ours.

python bare.py stdio [FILE]       serve, answering each call with the JSON in FILE
python bare.py memory N CALLS     make N connections to it in this process, with CALLS calls in all
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from mcp import Client, types
from mcp.server import Server
from mcp.server.stdio import stdio_server


def bare_server(text: str = "{}") -> Server[Any]:
    structured = json.loads(text)

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(name="echo", input_schema={"type": "object"})])

    async def call_tool(*_: Any) -> types.CallToolResult:
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=structured)

    return Server("bare", on_list_tools=list_tools, on_call_tool=call_tool)


async def serve(text: str) -> None:
    server = bare_server(text)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def connect(connections: int, calls: int) -> None:
    server = bare_server()
    for number in range(connections):
        async with Client(server, validate_tool_results=False, cache=None) as client:
            await client.list_tools()
            for _ in range(number, calls, connections):
                await client.call_tool("echo", {})


if __name__ == "__main__":
    mode, *given = sys.argv[1:]
    if mode == "stdio":
        asyncio.run(serve(Path(given[0]).read_text() if given else "{}"))
    else:
        asyncio.run(connect(*map(int, given)))
