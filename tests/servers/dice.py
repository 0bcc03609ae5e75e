"""A server on the official Python SDK, with its defaults. Usage: dice.py [http]"""

import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("dice", version="1.0.0")


@server.tool(description="Returns the number of faces on a die.")
def count_faces() -> int:
    return 6


if sys.argv[1:]:
    application = server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    print("listening on", listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(application, log_level="critical")).run([listener])
else:
    server.run()
