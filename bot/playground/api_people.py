"""Looking up people and groups, and the bot itself."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.playground.arguments import Arguments
from bot.playground.refusal import Json, Refusal
from bot.playground.state import State
from bot.playground.workspace import BOT_ID, BOT_USER, TEAM, Person


def auth_test(state: State, args: Arguments) -> Json:
    return {
        "url": f"{state.url}/",
        "team": "Playground",
        "team_id": TEAM,
        "user": state.workspace.people[BOT_USER].handle,
        "user_id": BOT_USER,
        "bot_id": BOT_ID,
        "is_enterprise_install": False,
    }


def open_connection(state: State, args: Arguments) -> Json:
    return {"url": f"ws{state.url.removeprefix('http')}/link?ticket={state.delivery.ticket()}"}


def _wire(state: State, person: Person) -> Json:
    profile = {"real_name": person.name, "display_name": person.name, "team": person.team}
    if person.email and state.granted("users:read.email"):
        profile["email"] = person.email
    offset = datetime.fromtimestamp(state.clock.now(), ZoneInfo(person.timezone)).utcoffset()
    return {
        "id": person.id,
        "team_id": person.team,
        "name": person.handle,
        "real_name": person.name,
        "deleted": person.deactivated,
        "tz": person.timezone,
        "tz_offset": int(offset.total_seconds()) if offset else 0,
        "profile": profile,
        "is_bot": person.bot,
        "is_restricted": person.guest,
        "is_ultra_restricted": False,
        **({"is_stranger": True} if person.external else {}),
    }


def user_info(state: State, args: Arguments) -> Json:
    person = state.workspace.people.get(args.text("user"))
    if person is None:
        raise Refusal("user_not_found")
    return {"user": _wire(state, person)}


def lookup_by_email(state: State, args: Arguments) -> Json:
    email = args.required("email").lower()
    for person in state.workspace.people.values():
        if (person.email or "").lower() == email and not person.deactivated and not person.external:
            return {"user": _wire(state, person)}
    raise Refusal("users_not_found")


def list_groups(state: State, args: Arguments) -> Json:
    return {
        "usergroups": [
            {"id": group.id, "team_id": TEAM, "name": group.handle.title(), "handle": group.handle, "date_delete": 0}
            | ({"users": list(group.members)} if args.flag("include_users") else {})
            | ({"user_count": len(group.members)} if args.flag("include_count") else {})
            for group in state.workspace.groups.values()
        ]
    }


def group_members(state: State, args: Arguments) -> Json:
    group = state.workspace.groups.get(args.required("usergroup"))
    if group is None:
        raise Refusal("no_such_subteam")
    return {"users": list(group.members)}
