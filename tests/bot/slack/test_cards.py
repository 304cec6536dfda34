from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.playground import block_kit, checks, reading
from bot.slack import cards, modals
from runtime.record.questions import Choice, Question, Verdict, Vote
from runtime.record.values import Stop

BASE = Question(
    "q", "question", "r", "r", "invoice", [Choice("Pay")], 1_800_000_000, ["S0FINANCE"], requester="U0CLERK"
)
ASK = replace(BASE, text=[("Pay INV-1?", False)], on_timeout="give_up", barred=["U0CLERK"])
APPROVAL = replace(
    BASE,
    kind="approval",
    tool="erp.pay",
    arguments={"amount": 5},
    choices=[Choice("Approve"), Choice("Deny", reason=True), Choice("Edit", form={"type": "object"})],
)
DOUBT = replace(APPROVAL, kind="unknown_outcome", sent_at=1_700_000_000, choices=[Choice("It happened")])
LIMIT = replace(BASE, kind="limit", stop=Stop("out_of_rounds", "turn.rounds", 3, 3), choices=[Choice("Continue")])
KINDS = [ASK, APPROVAL, DOUBT, LIMIT]


def drawn(question, **options):
    """As Slack would take it."""
    text, blocks = cards.draw(question, **options)
    assert text
    return checks.message_blocks(blocks, {"@here": "<!here>"})


def labels(blocks):
    return [reading.plain(button) for _, button in reading.buttons(blocks)]


def test_an_open_card_says_who_asked_who_may_answer_and_what_silence_leads_to():
    assert reading.plain(drawn(ASK)).splitlines() == [
        "Pay INV-1?",
        "Pay",
        "Asked by invoice for <@U0CLERK>",
        "Who may answer: <!subteam^S0FINANCE>, but not <@U0CLERK>",
        "With no answer by 2027-01-15 08:00 UTC, it goes on to give_up.",
    ]


@pytest.mark.parametrize("question", KINDS, ids=lambda question: question.kind)
@pytest.mark.parametrize("how", ["answered", "expired", "withdrawn", "message", "continued", "closed"])
@pytest.mark.parametrize("pointer", [False, True])
def test_every_ending_takes_the_buttons_away_and_names_who_ended_it(question, how, pointer):
    by = None if how == "expired" else "U0MANAGER"
    closed = replace(question, channel="C0OPS", verdict=Verdict(how, 0, question.choices[0].label, by))
    blocks = drawn(closed, pointer=pointer)
    assert not labels(blocks)
    assert ("<@U0MANAGER>" if by else "Expired") in reading.plain(blocks)


def test_a_pointer_shows_nothing_of_what_is_asked():
    text = reading.plain(drawn(replace(ASK, channel="C0OPS"), pointer=True))
    assert "<#C0OPS>" in text
    assert "INV-1" not in text


def test_votes_and_missing_voters_are_on_the_card():
    choice = Choice("Pay", quorum=2, require=["U0CONTROLLER"])
    question = replace(ASK, choices=[choice], votes=[Vote("U0MANAGER", "Pay")])
    assert "Pay: 1 of 2 (<@U0MANAGER>). Still needs <@U0CONTROLLER>" in reading.plain(drawn(question))


HOSTILE = st.lists(
    st.sampled_from(["<!channel>", "@here", "<@U0ADMIN>", "*", "`", "&", "\n", "x" * 2500, "&" * 900]), max_size=12
).map("".join)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(KINDS), HOSTILE, st.integers(1, 20), st.booleans())
def test_any_data_gives_a_card_and_modals_that_slack_takes_and_that_ping_nobody(question, data, count, closed):
    choices = [Choice(f"{n}{'&' * 70}", quorum=9, reason=True, form={}, values={"a": data}) for n in range(count)]
    question = replace(
        question,
        text=[("Pay ", False), (data, True)],
        arguments={data: data, "list": [data] * count},
        detail=data,
        who=[f"{data}{n}@example.com" for n in range(count)],
        choices=choices,
        votes=[Vote(f"U{n}", choices[0].label, data) for n in range(count)],
        verdict=Verdict("answered", 0, choices[0].label, "U1", reason=data) if closed else None,
    )
    assert not reading.pings(drawn(question, nobody=True)) & {"channel", "here", "U0ADMIN"}
    checks.view(block_kit.Modal, modals.form(question, choices[0]), {})
    checks.view(block_kit.Modal, modals.whole(question, 1), {})


def test_show_all_pages_through_every_argument():
    rows = [f"row-{n:04}-{'x' * 30}" for n in range(1500)]
    question = replace(APPROVAL, arguments={"body": "é" * 20_000, "rows": rows})
    assert labels(drawn(question)) == ["Approve", "Deny", "Edit", "Show all"]
    assert "Show all" not in labels(drawn(APPROVAL))
    pages = []
    while not pages or "Next" in labels(pages[-1]):
        pages.append(checks.view(block_kit.Modal, modals.whole(question, len(pages)), {})["blocks"])
    text = "".join(map(reading.plain, pages))
    assert text.count("é") == 20_000
    assert all(row in text for row in rows)
