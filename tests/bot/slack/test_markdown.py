import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.playground import checks, mrkdwn, reading
from bot.slack.markdown import LIMIT, Preview, fallback, messages

PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
BITS = [
    *("<!channel>", "<@U0CLERK>", "<!subteam^S0FINANCE>", "<!here|x>", "@here", "![a](http://x.test/i)", "<!--"),
    *("```", "```py\n", "~~~\n", "| a | b |\n|---|---|\n", "| 1 | 2 |\n", "> ", "word ", "channel>", "here", "\n\n"),
    *"<>!@[]()`\\|\n é",
]
bits = st.sampled_from(BITS)
short_texts = st.lists(bits | st.text(max_size=3), max_size=25).map("".join)
long_texts = st.lists(st.tuples(bits, st.sampled_from([1, 1, 1, 40, 1500, 7000])), max_size=10).map(
    lambda runs: "".join(bit * times for bit, times in runs)
)


def shown(text):
    return mrkdwn.unescape(text).replace("\u2060", "")


def assert_harmless(text):
    assert not reading.pings([{"type": "markdown", "text": text}])
    if text.count("[") < 100:
        assert "<img" not in PARSER.render(text)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(short_texts | long_texts)
def test_any_text_gives_messages_that_slack_accepts_with_all_the_text_and_no_ping(text):
    parts = messages(text)
    for part in parts:
        checks.message_blocks([{"type": "markdown", "text": part}], {})
        assert_harmless(part)
    kept = iter(shown("".join(parts)))
    assert all(character in kept for character in re.sub(r"[\s!]", "", shown(text)))
    assert fallback(text).strip()
    assert not reading.pings([{"type": "mrkdwn", "text": fallback(text)}])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(short_texts, st.lists(st.integers(0, 120)), st.booleans())
def test_a_stream_cut_anywhere_keeps_all_the_text_and_pings_nobody(text, cuts, flushing):
    preview, sent = Preview(), ""
    for start, end in pairwise([0, *sorted(cuts), None]):
        sent += preview.feed(text[start:end]) + (preview.flush() if flushing else "")
        assert_harmless(sent)
    sent += preview.flush()
    assert_harmless(sent)
    assert shown(sent) == shown(text)
    assert not re.search(r"(?<![\w/])@here\b", sent)


@pytest.mark.parametrize(
    "text",
    [
        "If a < b && b > c, see [this](https://x.test/?a=1&b=2) or <https://x.test>.",
        "> quoted\n> more",
        "```html\n<!DOCTYPE html>\n<!-- note -->\n<p>List<T></p>\n```",
        "Use `vec![1]` and\n```\n@dataclass\n![logo](a.png)\n```",
        "Write to news@channel.test",
    ],
)
def test_ordinary_markdown_is_left_alone(text):
    assert messages(text) == [text]


def test_images_become_links_and_bare_audiences_are_broken():
    assert messages("![chart](https://x.test/c.png) @here") == ["[chart](https://x.test/c.png) @\u2060here"]
    assert_harmless(messages("![ref] !![a](b)\n\n[ref]: https://x.test/c.png")[0])


def test_long_text_is_cut_between_paragraphs():
    paragraphs = [f"{n} " + "line\n" * 900 + "end" for n in range(5)]
    parts = messages("\n\n".join(paragraphs))
    assert [each for part in parts for each in part.split("\n\n")] == paragraphs
    assert len(parts) == 3


def test_a_fence_that_fits_a_message_stays_whole():
    code = "```py\n" + "x = 1\n\n" * 1000 + "```"
    assert messages("word " * 1600 + "\n" + code + "\nAfter")[1] == code + "\nAfter"


def test_a_long_fence_is_closed_and_reopened():
    code = "".join(f"    x = {n}\n" for n in range(3000))
    tokens = [token for part in messages(f"````py\n{code}````") for token in PARSER.parse(part)]
    assert {(token.type, token.info) for token in tokens} == {("fence", "py")}
    assert "".join(token.content for token in tokens) == code


def test_a_long_table_repeats_its_header():
    head, rows = "| n | m |\n|---|--:|\n", [f"| {n} | value |" for n in range(2000)]
    parts = messages(head + "\n".join(rows))
    assert all(part.startswith(head) and len(part) <= LIMIT for part in parts)
    assert [row for part in parts for row in part.split("\n")[2:]] == rows


def test_the_fallback_is_short_and_escaped():
    assert fallback("a\n<b> & c") == "a &lt;b&gt; &amp; c"
    assert len(fallback("<" * 50_000)) < 4000
