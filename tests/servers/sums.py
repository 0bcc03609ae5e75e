"""A small server on the official Python SDK, for behaviour checks. Usage: sums.py [http]"""

import os
import socket
import sys

import anyio
import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.responses import Response

server = MCPServer("sums")


@server.tool()
def add(a: int, b: int) -> int:
    return a + b


@server.tool()
def refuse(text: str) -> str:
    raise ToolError(text + os.environ.get("SUMS_WORD", ""))


@server.tool()
def read(path: str) -> str:
    with open("/" + path) as file:
        return file.read()


@server.tool()
async def hang() -> str:
    await anyio.sleep_forever()


@server.tool()
def die() -> str:
    os._exit(3)


async def guarded(scope, receive, send):
    token = dict(scope.get("headers", [])).get(b"authorization")
    if scope["type"] == "http" and token != b"Bearer open-sesame":
        return await Response(status_code=403 if token else 401)(scope, receive, send)
    await application(scope, receive, send)


if sys.argv[1:] == ["http"]:
    application = server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    print("listening on", listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])
else:
    server.run()
