import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.playground import checks, reading
from bot.slack import richtext
from bot.slack.richtext import arguments, authored, link, plain, split, text
from runtime.templates import fill_marked

MARKUP = ["*", "_", "`", "```", "\n", "> ", "<!here>", "<@U0X>", "https://x.test", ":tada:", "[a](", ")", ">", " ", "a"]
markup = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=12).map("".join)


def inline(template, **data):
    blocks = authored(json.loads(json.dumps(fill_marked(template, data))))
    checks.message_blocks(blocks, {})
    return [element for part in blocks[0]["elements"] for element in part["elements"]]


@pytest.mark.parametrize(
    ("template", "x", "element"),
    [
        ("*{{ x }}*", "a*b", text("a*b", bold=True)),
        ("**{{ x }}**", " <!here> ", text(" <!here> ", bold=True)),
        ("*_{{ x }}_*", "a", text("a", bold=True, italic=True)),
        ("`{{ x }}`", "a`b", text("a`b", code=True)),
        ("{{ x }}_{{ x }}_{{ x }} in snake_case_name", "a", text("a_a_a in snake_case_name")),
        ("2 * 3 * 4 at 10:30:00", "", text("2 * 3 * 4 at 10:30:00")),
        ("<@{{ x }}>", "U0CLERK", richtext.user("U0CLERK")),
        ("<@{{ x }}>", "U0CLERK> <!here", text("<@U0CLERK> <!here>")),
        ("<!{{ x }}>", "here", text("<!here>")),
        ("<!subteam^{{ x }}>", "S0A", text("<!subteam^S0A>")),
        ("<!subteam^S0A|@a>", "", richtext.group("S0A")),
        ("<#C0A>", "", richtext.channel("C0A")),
        ("<!here>", "", {"type": "broadcast", "range": "here"}),
        (":tada:", "", {"type": "emoji", "name": "tada"}),
        (":{{ x }}:", "tada", text(":tada:")),
        ("<https://x.test/{{ x }}|See {{ x }}>", "a/b c", link("https://x.test/a%2Fb%20c", "See a/b c")),
        ("[See](https://x.test/?q={{ x }}&a=1)", "1&b=2", link("https://x.test/?q=1%26b%3D2&a=1", "See")),
        ("https://x.test/a_b_c", "", link("https://x.test/a_b_c", "")),
        ("https://x.test{{ x }}", ".other.test/", text("https://x.test.other.test/")),
        ("https://x.test/a/{{ x }}/b", "..", text("https://x.test/a/../b")),
        ("<{{ x }}|See>", "https://x.test", text("<https://x.test|See>")),
    ],
)
def test_the_author_writes_markup_and_data_does_not(template, x, element):
    assert inline(template, x=x) == [element]


def test_quotes_and_fences_hold_their_data():
    pieces = fill_marked("*Hi* <@U0A>\n> {{ x }}\n> b\n```sql\n{{ x }} <!here>\n```\nBye\n", {"x": "1\n```"})
    parts = authored(pieces)[0]["elements"]
    assert [(part["type"].removeprefix("rich_text_"), reading.plain(part)) for part in parts] == [
        ("section", "Hi <@U0A>"),
        ("quote", "1\n```\nb"),
        ("preformatted", "1\n``` <!here>"),
        ("section", "Bye"),
    ]
    assert plain(pieces).startswith("Hi @U0A\n1\n")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(markup, st.booleans()), max_size=6), st.integers(20, 80))
def test_any_pieces_split_into_valid_parts_that_keep_the_data(pieces, limit):
    parts = split(pieces, limit)
    for part in parts:
        assert sum(len(piece) for piece, _ in part) <= limit
        checks.message_blocks(authored(part), {})
    data = "".join(piece for piece, is_data in pieces if is_data)
    assert "".join(piece for part in parts for piece, is_data in part if is_data) == data
    assert inline("{{ x }}.", x=data) == [text(data + ".")]


def test_a_cut_fence_goes_on_in_the_next_part():
    parts = split(fill_marked("```\n{{ x }}\n```", {"x": "line\n" * 100}), 120)
    assert {each["type"] for part in parts for each in authored(part)[0]["elements"]} == {"rich_text_preformatted"}
    assert "".join(map(plain, parts)) == "line\n" * 100


def test_the_builders_make_blocks_that_slack_accepts():
    block = richtext.paragraph("", text(""), "By ", richtext.user("U0A"), " ", richtext.date(1_800_000_000.5))
    assert reading.plain(checks.message_blocks([block, richtext.paragraph("")], {})[0]) == (
        "By <@U0A> 2027-01-15 08:00 UTC"
    )


def test_arguments_read_plainly_and_hide_nothing():
    values = {"n": 12, "id": "12", "to": "a\u202eb", "memo": "hi\nn: 1", "x\ny": "", "all": [{"a": None}, [], "null"]}
    blocks, complete = arguments(values, 1000)
    assert complete
    assert reading.plain(checks.message_blocks(blocks, {})).split("\n") == [
        *("n: 12", 'id: "12"', "to: a⟨U+202E⟩b", "memo:", "    │ hi", "    │ n: 1", 'x⟨U+000A⟩y: ""'),
        *("all:", "    1.", "        a: null", "    2. []", '    3. "null"'),
    ]


def test_a_long_argument_does_not_hide_the_next():
    blocks, complete = arguments({"memo": "x" * 5000, "amount": 9}, 500)
    assert not complete
    assert reading.plain(blocks).endswith("more characters)\namount: 9")


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=90) | markup,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=4),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(max_size=4), values, max_size=4), st.integers(20, 300))
def test_arguments_keep_to_the_limit_and_say_when_they_are_cut(given_values, limit):
    blocks, complete = arguments(given_values, limit)
    assert len(reading.plain(checks.message_blocks(blocks, {}))) <= limit
    assert not reading.pings(blocks)
    assert complete == (blocks == arguments(given_values, 1_000_000)[0])
