"""How a call of Slack's Web API can fail."""

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError

from runtime.ports import Json

FAULTS = (SlackClientError, aiohttp.ClientError, OSError)
"""All that the client raises, timeouts included."""
LIMITED = {"ratelimited", "rate_limited"}
TROUBLE = {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org"}
"""Codes for a fault of Slack's own, which passes."""


def reply_in(error: SlackApiError) -> tuple[int, Json]:
    """Its HTTP status and its body, which is empty unless it is a JSON object."""
    # For a reply that is not JSON, the SDK passes on aiohttp's response instead of its own.
    data = getattr(error.response, "data", None)
    return getattr(error.response, "status_code", None) or error.response.status, data if isinstance(data, dict) else {}
