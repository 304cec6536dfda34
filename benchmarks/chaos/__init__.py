"""Real bot processes under faults, judged only by what the MCP server and Slack saw."""
