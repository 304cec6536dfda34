"""The Slack app that a config needs, and no more."""

import re

from runtime.analysis.names import people_named
from runtime.config.config import Config
from runtime.config.values import is_group
from runtime.ports import Json
from runtime.templates import is_template

DESCRIPTION = "Runs AI agents inside limits, and stops for a person where a person should decide."

_ALWAYS = {
    "app_mentions:read": "mentions",
    "chat:write": "answers and cards",
    "channels:history": "threads in public channels",
    "groups:history": "threads in private channels",
    "im:history": "direct messages",
    "mpim:history": "group messages",
    "channels:read": "the names of public channels",
    "groups:read": "the names of private channels",
    "mpim:read": "telling a group message from a channel",
    "im:write": "asking approvers in a direct message",
    "users:read": "telling members from guests",
    "files:read": "attached files",
}
_EVENTS = ("app_mention", "app_home_opened", "message.channels", "message.groups", "message.im", "message.mpim")


def scopes(config: Config) -> dict[str, str]:
    """The bot's scopes, each with what it is for."""
    needed, people = dict(_ALWAYS), people_named(config)
    # A template may be filled with either kind of name.
    if any(is_template(name) or "@" in name[1:] for name in people):
        needed["users:read.email"] = "people named by email"
    if any(is_template(name) or is_group(name) for name in people):
        needed["usergroups:read"] = "people named by group"
    if config.settings.slack.agents_feature:
        return needed | {"assistant:write": "the working status and the Stop button"}
    return needed | {"reactions:write": "the working status"}


def uses_http(config: Config) -> bool:
    return config.settings.slack.signing_secret is not None and config.settings.slack.app_token is None


def manifest(config: Config, name: str = "Handrail", url: str | None = None) -> Json:
    """`url` is where Slack reaches the bot's HTTP server. Without it the app uses Socket Mode."""
    agents = config.settings.slack.agents_feature
    delivery = {"request_url": url.rstrip("/").removesuffix("/slack/events") + "/slack/events"} if url else {}
    return {
        "display_information": {"name": name, "description": DESCRIPTION},
        "features": {
            "bot_user": {"display_name": re.sub(r"[^a-z0-9._-]+", "-", name.lower()), "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            **({"agent_view": {"agent_description": DESCRIPTION}} if agents else {}),
        },
        "oauth_config": {"scopes": {"bot": sorted(scopes(config))}},
        "settings": {
            "socket_mode_enabled": not url,
            "interactivity": {"is_enabled": True, **delivery},
            "event_subscriptions": {**delivery, "bot_events": [*_EVENTS, *(["agent_session_stopped"] * agents)]},
        },
    }
