"""The people, groups and channels of the workspace."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

TEAM = "T0PLAY"
OTHER_TEAM = "T0OTHER"
DOMAIN = "playground"
APP = "A0HANDRAIL"
BOT_USER = "U0BOT"
BOT_ID = "B0HANDRAIL"


@dataclass(slots=True)
class Person:
    id: str
    name: str
    handle: str
    email: str | None
    timezone: str = "Europe/London"
    team: str = TEAM
    guest: bool = False
    bot: bool = False
    deactivated: bool = False

    @property
    def external(self) -> bool:
        return self.team != TEAM


@dataclass(slots=True)
class Group:
    id: str
    handle: str
    members: list[str]


@dataclass(slots=True)
class Channel:
    id: str
    name: str
    members: set[str]
    private: bool = False
    archived: bool = False
    shared: bool = False
    """Someone from another organisation has joined."""
    dm_with: str | None = None
    group_dm: bool = False

    @property
    def kind(self) -> str:
        """As an event's `channel_type` gives it."""
        return "im" if self.dm_with else "mpim" if self.group_dm else "group" if self.private else "channel"

    def scope(self, action: str) -> str:
        return f"{self.kind if self.dm_with or self.group_dm else self.kind + 's'}:{action}"

    def visible_to(self, user: str) -> bool:
        return not self.private or user in self.members


class Workspace:
    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self._changed = on_change
        self.people: dict[str, Person] = {BOT_USER: Person(BOT_USER, "Handrail", "handrail", None, bot=True)}
        self.groups: dict[str, Group] = {}
        self.channels: dict[str, Channel] = {}
        self.mentions: dict[str, str] = {
            "@handrail": f"<@{BOT_USER}>",
            **{f"@{audience}": f"<!{audience}>" for audience in ("here", "channel", "everyone")},
        }
        """What Slack turns each typed `@name` and `#name` into."""

    def add_person(
        self,
        id: str,
        name: str,
        *,
        email: str | None = None,
        timezone: str = "Europe/London",
        guest: bool = False,
        external: bool = False,
    ) -> Person:
        """They join every public channel. `U0AUDITOR` is `@auditor`, and by default auditor@example.com."""
        handle = id.removeprefix("U0").lower()
        team = OTHER_TEAM if external else TEAM
        self.people[id] = person = Person(id, name, handle, email or f"{handle}@example.com", timezone, team, guest)
        self.mentions[f"@{handle}"] = f"<@{id}>"
        for channel in self.channels.values():
            if not channel.private:
                self.join(channel.id, id)
        return person

    def add_group(self, id: str, handle: str, members: Iterable[str]) -> Group:
        self.groups[id] = group = Group(id, handle, list(members))
        self.mentions[f"@{handle}"] = f"<!subteam^{id}|@{handle}>"
        self._changed()
        return group

    def add_channel(
        self, id: str, name: str, *, members: Iterable[str] | None = None, private: bool = False
    ) -> Channel:
        """Without `members` it holds everyone, the bot included."""
        self.channels[id] = channel = Channel(id, name, set(), private)
        self.mentions[f"#{name}"] = f"<#{id}|{name}>"
        for user in self.people if members is None else members:
            self.join(id, user)
        return channel

    def dm(self, user: str) -> Channel:
        """The person's conversation with the bot."""
        id = "D" + user[1:]
        if id not in self.channels:
            self.channels[id] = Channel(id, self.people[user].handle, {user, BOT_USER}, private=True, dm_with=user)
        return self.channels[id]

    def add_group_dm(self, id: str, users: Iterable[str]) -> Channel:
        """These people's conversation with the bot. Its id looks like a channel's."""
        members = {*users, BOT_USER}
        name = f"mpdm-{'--'.join(sorted(self.people[user].handle for user in members))}-1"
        self.channels[id] = channel = Channel(id, name, members, private=True, group_dm=True)
        self._changed()
        return channel

    def find_channel(self, name: str) -> Channel | None:
        """By id or name, or a person's id for their DM."""
        if name in self.channels:
            return self.channels[name]
        if name in self.people:
            return self.dm(name)
        name = name.removeprefix("#")
        return next((each for each in self.channels.values() if each.name == name and not each.dm_with), None)

    def channel(self, name: str) -> Channel:
        if channel := self.find_channel(name):
            return channel
        raise LookupError(f"There is no channel {name}.")

    def set_members(self, group: str, members: Iterable[str]) -> None:
        """`group` is an id or a handle."""
        by_handle = {each.handle: each for each in self.groups.values()}
        (self.groups.get(group) or by_handle[group.removeprefix("@")]).members = list(members)
        self._changed()

    def join(self, channel: str, user: str) -> None:
        joined = self.channel(channel)
        joined.members.add(user)
        joined.shared |= self.people[user].external
        self._changed()

    def leave(self, channel: str, user: str) -> None:
        self.channel(channel).members.discard(user)
        self._changed()

    def remove_bot(self, channel: str) -> None:
        self.leave(channel, BOT_USER)

    def archive(self, channel: str, archived: bool = True) -> None:
        self.channel(channel).archived = archived
        self._changed()

    def deactivate(self, user: str) -> None:
        self.people[user].deactivated = True
        self._changed()


def default_workspace(on_change: Callable[[], None] = lambda: None) -> Workspace:
    workspace = Workspace(on_change)
    workspace.add_person("U0CLERK", "Clerk")
    workspace.add_person("U0MANAGER", "Finance manager")
    workspace.add_person("U0CONTROLLER", "Controller")
    workspace.add_person("U0ENGINEER", "Engineer")
    workspace.add_person("U0ONCALL", "On-call engineer")
    workspace.add_person("U0LEAD", "Release lead")
    workspace.add_person("U0ADMIN", "Admin")
    workspace.add_person("U0GUEST", "Guest", guest=True)
    workspace.add_person("U0PARTNER", "Partner", external=True)
    workspace.add_group("S0FINANCE", "finance", ["U0CLERK", "U0MANAGER", "U0CONTROLLER"])
    workspace.add_group("S0CONTROL", "controllers", ["U0CONTROLLER"])
    workspace.add_group("S0RELEASE", "release", ["U0ENGINEER", "U0ONCALL", "U0LEAD"])
    workspace.add_channel("C0GENERAL", "general")
    workspace.add_channel("C0FINANCE", "finance")
    workspace.add_channel("C0DEPLOYS", "deploys")
    workspace.add_channel("C0OPS", "agent-ops")
    for user in workspace.people:
        if user != BOT_USER:
            workspace.dm(user)
    return workspace
