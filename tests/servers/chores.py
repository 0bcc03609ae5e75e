"""A server on the official Python SDK, and a client for it that prints all that it saw.

Usage: chores.py serve stdio|http|sse, or chores.py MODE... -- URL | COMMAND ARGS...
"""

import json
import os
import socket
import sys
from typing import Annotated

import anyio
import uvicorn
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field

server = MCPServer("chores", log_level="CRITICAL")


@server.tool()
def locate(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    return f"in {region}"


@server.tool()
async def count(ctx: Context) -> int:
    await ctx.report_progress(1, 2)
    await anyio.sleep(0.1)
    return 2


@server.tool()
async def change(ctx: Context) -> str:
    await ctx.notify_tools_changed()
    return "changed"


async def use(mode, target):
    seen = {"progress": []}

    async def note(progress, total, message):
        seen["progress"].append(progress)

    if not target[0].startswith("http://"):
        target = [StdioServerParameters(command=target[0], args=target[1:], env=dict(os.environ))]
    async with Client(target[0], mode=mode) as client:
        seen["revision"] = client.protocol_version
        seen["tools"] = [tool.name for tool in (await client.list_tools()).tools]
        seen["located"] = (await client.call_tool("locate", {"region": "Málaga"})).content[0].text
        seen["counted"] = (await client.call_tool("count", progress_callback=note)).content[0].text
        if client.protocol_version >= "2026-07-28":
            async with client.listen(tools_list_changed=True) as subscription:
                await client.call_tool("change")
                async for event in subscription:
                    seen["event"] = type(event).__name__
                    break
    print(json.dumps(seen))


if sys.argv[1:] == ["serve", "stdio"]:
    server.run()
elif sys.argv[1] == "serve":
    application = server.sse_app() if sys.argv[2] == "sse" else server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    print("listening on", listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(application, log_level="critical")).run([listener])
else:
    split = sys.argv.index("--")
    for mode in sys.argv[1:split]:
        anyio.run(use, mode, sys.argv[split + 1 :])
