"""The HTTP server: the API, webhooks, MCP, metrics and health."""
