"""A stdio MCP server that can be made to misbehave."""

import os
import sys

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("fickle")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def about() -> dict[str, object]:
    print("token is", os.environ.get("ERP_TOKEN"), file=sys.stderr, flush=True)
    return {"pid": os.getpid(), "cwd": os.getcwd(), "python": sys.executable, "token": os.environ.get("ERP_TOKEN")}


@server.tool()
def add(a: int, b: int) -> int:
    return a + b


@server.tool()
def crash() -> None:
    os._exit(1)


if __name__ == "__main__":
    server.run()
