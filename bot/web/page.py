"""A run's page. It is one document with no script, and it loads nothing."""

import asyncio
import json
from base64 import b64encode
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from aiohttp import web
from jinja2 import Environment, StrictUndefined, Template

from bot import links
from bot.web import page_graph
from runtime.analysis.flow import Flow
from runtime.desk import phrases
from runtime.desk.access import standing
from runtime.desk.account import Account, account_for
from runtime.desk.answers import Refused, Unchecked, confirming
from runtime.desk.commands import state_of
from runtime.desk.requests import target_of
from runtime.engine.deployment import Deployment
from runtime.ports import Unconfirmed
from runtime.record.values import ENDINGS

_FIRST_LINES, _LAST_LINES = 200, 800
_MOST_WRITES = 200
_MOST_PEOPLE = 50
_LONGEST = 4000
_UNITS = ((86_400, "days"), (3600, "hours"), (60, "minutes"))
_AGAIN = "In Slack, press “What happened” on the run to get a new one."


async def serve(deployment: Deployment, request: web.Request) -> web.Response:
    """Whether the link's person may see the run is checked again, so that it ends with their access."""
    run, (person, until, signature) = (
        request.match_info["id"],
        (request.query.get(k, "") for k in ("for", "until", "sig")),
    )
    if not links.is_signed(deployment.config, run, person, until, signature):
        return _page(403, problem="This link is not valid", remedy=_AGAIN)
    if int(until) <= deployment.clock.now():
        return _page(410, problem="This link has expired", remedy=_AGAIN)
    try:
        with confirming():
            account = await account_for(deployment, await standing(deployment, person), run)
    except Refused as refusal:
        return _page(503 if isinstance(refusal, Unchecked) else 403, problem="This run cannot be shown", remedy=refusal)
    return _page(200, problem=None, **_contents(deployment, account), names=await _names(deployment, account))


def _contents(deployment: Deployment, account: Account) -> dict[str, Any]:
    row, run, lines, writes = account.row, account.run, account.history.lines, account.history.writes
    entered = [line.deed.subject for line in lines if line.run == row.id and line.deed.what == "entered"]
    left_out = max(len(lines) - _FIRST_LINES - _LAST_LINES, 0)
    ended = row.ended if row.status in ENDINGS else None
    return {
        "row": row,
        "run": run,
        "state": state_of(row),
        "version": lines[0].version,
        "took": ended and _lasted(ended - row.created),
        "worked": _lasted(run.clock),
        "error": ended and row.summary.error,
        "pause": None if ended else deployment.store.pauses.current,
        "meters": account.meters,
        "graph": run.steps and page_graph.draw(Flow(deployment.config, target_of(row), run.definition), entered),
        "node_width": page_graph.WIDTH,
        "writes": writes[:_MOST_WRITES],
        "more_writes": len(writes[_MOST_WRITES:]),
        "lines": [*lines[:_FIRST_LINES], *lines[_FIRST_LINES + left_out :]],
        "left_out": left_out,
        "gap_at": _FIRST_LINES,
        "now": deployment.clock.now(),
    }


def _lasted(seconds: float) -> str:
    size, unit = next(((size, unit) for size, unit in _UNITS if seconds >= 2 * size), (1, "s"))
    return f"{round(seconds / size, 1):g} {unit}"


async def _names(deployment: Deployment, account: Account) -> dict[str, str]:
    names: dict[str, str] = {}

    async def look_up(id: str) -> None:
        with suppress(Unconfirmed):
            if person := await deployment.directory.person(id):
                names[id] = person.name

    people = dict.fromkeys(line.deed.by for line in account.history.lines if line.deed.by)
    await asyncio.gather(*map(look_up, list(people)[:_MOST_PEOPLE]))
    return names


def _shown(text: str) -> str:
    more = f"… ({len(text) - _LONGEST:,} more characters)" if len(text) > _LONGEST else ""
    return "\n".join(map(phrases.visible, text[:_LONGEST].split("\n"))) + more


@cache
def _template() -> tuple[Template, str]:
    """And the policy that allows its one style sheet."""
    source, style = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".html", ".css"))
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters |= {"shown": _shown, "json": lambda value: _shown(json.dumps(value, indent=2, ensure_ascii=False))}
    allowed = b64encode(sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{allowed}'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return jinja.from_string(source, {"style": style, "phrases": phrases}), policy


def _page(status: int, **contents: Any) -> web.Response:
    template, policy = _template()
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }
    return web.Response(status=status, text=template.render(contents), content_type="text/html", headers=headers)
