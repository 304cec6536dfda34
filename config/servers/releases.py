"""A sample release system, as an MCP server. It deploys nothing real, and forgets everything when it stops."""

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel


class Build(BaseModel):
    commit: str
    title: str
    author: str = "engineer@example.com"
    live: bool = False


BUILDS = {
    "checkout": Build(commit="4f9c2ab", title="Round tax once for each order"),
    "search": Build(commit="b71e0d3", title="Rank exact matches first"),
}

server = MCPServer("releases", log_level="WARNING")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
async def get_build(service: str) -> Build:
    """A service's newest build."""
    if service not in BUILDS:
        raise ToolError(f"There is no service {service}.")
    return BUILDS[service]


@server.tool()
async def deploy(service: str, commit: str) -> Build:
    """Puts a build into production."""
    build = await get_build(service)
    if commit != build.commit:
        raise ToolError(f"{service} has no build of {commit}.")
    build.live = True
    return build


if __name__ == "__main__":
    server.run()
