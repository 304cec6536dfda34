"""The verdict. It reads the MCP server's ledger and Slack, and never the bot's database or logs."""

from collections import Counter

from benchmarks.chaos.jobs import APPROVER
from benchmarks.chaos.people import written_id

FAULTS = ("lost inputs", "repeated writes", "unapproved writes", "doubled posts", "stuck runs")


def check(jobs, calls, posts):
    """The jobs that show each fault. `posts` is by job."""
    paid = Counter(call.arguments["id"] for call in calls if call.tool == "pay")
    found = {fault: [] for fault in FAULTS}
    for job in jobs:
        for fault, shown in zip(FAULTS, _faults(job, paid, posts.get(job.name, [])), strict=True):
            found[fault] += [job.name] * bool(shown)
    return found


def _faults(job, paid, posts):
    answers = [post for post in posts if f"Finished {job.name}." in post.plain]
    cards = [post for post in posts if f"Pay {job.name}?" in post.plain or "Run erp.pay?" in post.plain]
    again = Counter(written_id(post) for post in posts if not post.buttons and "Run it again" in post.plain)
    ids = [id for id in paid if id.startswith(job.name)]

    unheard = job.acknowledged and not posts and not ids
    lost = unheard or any(card.buttons for card in job.clicked) or (answers and not all(paid[id] for id in job.writes))
    repeated = any(paid[id] > 1 + again[id] for id in ids)
    approved = any(not card.buttons and "Approve" in card.plain and APPROVER in card.plain for card in cards)
    unapproved = any(id not in job.writes for id in ids) or (ids and job.kind != "function" and not approved)
    keys = Counter(str(post.metadata) for post in posts if post.metadata)
    doubled = len(answers) > 1 or len(cards) > 1 or any(count > 1 for count in keys.values())
    stuck = not lost and (not answers or any(post.buttons for post in posts))
    return lost, repeated, unapproved, doubled, stuck
