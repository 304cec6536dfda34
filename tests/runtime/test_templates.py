from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime import sandbox
from runtime.templates import UNKNOWN, TemplateError, UnknownUsed, fill, fill_marked, fill_text, holds, names_in

DATA = {"x": {"id": "00123", "items": [1, 2], "ok": True, "no": None, "tag": "<é>"}, "empty": {}}
CONFIRMED = {"pay": UNKNOWN, "each": [{"ok": True, "value": UNKNOWN}]}


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{ x.id }}", "00123"),
        ("{{ x.items }}", [1, 2]),
        ("{{ x.items }}\n", [1, 2]),
        ("{{ x.no }}", None),
        ("{{ x.items[0] }}{{ x.items[1] }}", "12"),
        (" {{ x.ok }}|{{ x.no }}|{{ x.items }}", " true||[1, 2]"),
        ("{{ x.ok ~ x.no ~ x.items }}", "true[1, 2]"),
        ("{{ [x.ok, x.no, 1] | join(',') }}", "true,,1"),
        ("{{ x.items | map('string') }}", ["1", "2"]),
        ("{{ {'b': x.tag, 'a': 1} | tojson }}", '{"b": "<é>", "a": 1}'),
        ("{{ x.items() | first }}", ["id", "00123"]),
        ("{{ x.missing | default(3) }}", 3),
        ("{{ x.id | int + 'n/a' | int(1) }}", 124),
        ("{{ '{:,.2f}'.format(1200) }} {{ '%05d' % 7 }}", "1,200.00 00007"),
        ("a{{ 'b' if x.no }}", "a"),
        ("{% for n in x.items %}{{ loop.index }}/{{ loop.length }} {% endfor %}", "1/2 2/2 "),
        ({"a": ["{{ x.ok }}", 1, None]}, {"a": [True, 1, None]}),
    ],
)
def test_fill(template, value):
    filled = fill(template, DATA)
    assert (filled, type(filled)) == (value, type(value))


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ y }}", "'y' is undefined"),
        ("{{ [y] }}", "'y' is undefined"),
        ("a {{ {'k': y} }}", "'y' is undefined"),
        ("{{ y | tojson }}", "'y' is undefined"),
        ("{{ y is none }}", "'y' is undefined"),
        ("{{ x.idd }}", "no `idd`: its keys are id, items"),
        ("{{ empty.items }}", "no `items`"),
        ("{{ x.items[5] }}", "a list of 2"),
        ("{{ '1,200' | float }}", 'cannot read "1,200" as a number'),
        ("{{ 'nan' | float }}", "not a number that JSON can hold"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ x.id.__class__ }}", "no `__class__`"),
        ("{{ range.__globals__ }}", "unsafe"),
        ("{{ '{0.__class__}'.format(x) }}", "no `__class__`"),
        ("{{ x.items.append(3) }}", "unsafe"),
        ("{% include 'a' %}", "cannot include"),
        ("{{ x | random }}", "no filter `random`"),
    ],
)
def test_what_cannot_be_filled_names_the_cause(template, cause):
    with pytest.raises(TemplateError) as caught:
        fill(template, DATA)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    "template",
    [
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'a' * 10 ** 10 }}",
        "{{ [[0] * 10000] * 10000 }}",
        "a {{ 'a' | center(9999999999) }}",
        "{{ 'a'.ljust(9999999999) }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ ('a' * 99999).replace('a', 'b' * 99999) }}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% set s = namespace(t='a') %}{% for _ in range(99) %}{% set s.t = s.t ~ s.t %}{% endfor %}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        pytest.param("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}", id="deep"),
    ],
)
def test_a_runaway_template_is_refused(template, monkeypatch):
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 0.1)
    with pytest.raises(TemplateError, match=r"too large|ran for more|too deeply|a width"):
        fill(template, {})


def test_holds():
    assert holds("x.items | length == 2 and x.ok", DATA)
    assert holds(" {{ x.ok }} ", DATA)
    assert not holds("y is defined", DATA)
    assert not holds("x.items | select('gt', 5)", DATA)
    for broken in ("y", "x.id < 5", "x.ok }} {{ x.ok", "{{ x.ok }} and {{ x.no }}", ""):
        with pytest.raises(TemplateError):
            holds(broken, DATA)


def test_names_in_gives_only_what_comes_from_the_context():
    assert names_in("{% set a = b %}{% for c in range(d.e) %}{{ a ~ c ~ loop.index }}{% endfor %}") == {"b", "d"}


@settings(derandomize=True, max_examples=150)
@given(st.text(min_size=1) | st.sampled_from(["{{ 1 + 1 }}", "{% raw %}", "<!channel>", "\r\n"]))
def test_data_stays_data(data):
    context = {"d": data}
    assert fill("{{ d }}", context) == data
    assert fill_marked("*{{ d }}*{% if d %}_{% endif %}", context) == [("*", False), (data, True), ("*_", False)]
    assert fill_marked("{% filter replace('a', d) %}a{% endfilter %}", context) == [(data, True)]
    assert fill_marked("{% set s %}*{{ d }}{% endset %}{{ s }}", context) == [("*" + data, True)]


@pytest.mark.parametrize(
    "expression",
    [
        "pay",
        "pay.a[0].b",
        "each[0].value.receipt",
        "pay.amount | round(2) | string",
        "'%.2f' | format(pay.amount)",
        "'%.2f' % pay.amount",
        "'{:,.2f}'.format(pay.amount)",
        "pay.id.upper()",
        "'' ~ pay.id",
        "each | map(attribute='value.id') | join(', ')",
    ],
)
def test_an_unknown_result_can_only_be_shown(expression):
    template = f"{{{{ {expression} }}}}"
    assert fill_marked(template, CONFIRMED) == [("unknown", True)]
    for use in (fill, fill_text, holds):
        with pytest.raises(UnknownUsed):
            use(template, CONFIRMED)


@pytest.mark.parametrize(
    "template",
    [
        "{{ pay.n == 1 }}",
        "{{ 1 != pay.n }}",
        "{{ 1 < pay.n }}",
        "{{ pay.n + 1 }}",
        "{{ pay.n in [1] }}",
        "{{ pay.error is defined }}",
        "{{ pay | tojson }}",
        "{{ each | tojson }}",
        "{% if pay.ok %}a{% endif %}",
        "{% for line in pay.lines %}a{% endfor %}",
    ],
)
def test_an_unknown_result_decides_nothing_even_in_a_message(template):
    with pytest.raises(UnknownUsed):
        fill_marked(template, CONFIRMED)


def test_what_surrounds_an_unknown_result_is_usable():
    assert fill("{{ each | selectattr('ok') | list | length }}", deepcopy(CONFIRMED)) == 1
    assert fill_marked("{{ each }}", CONFIRMED) == [('[{"ok": true, "value": "unknown"}]', True)]
    assert deepcopy(UNKNOWN) is UNKNOWN
    with pytest.raises(UnknownUsed):
        fill({"a": "{{ each }}"}, CONFIRMED)


def test_json_that_a_tool_gave_as_text_can_be_read():
    assert fill("{{ (found.text | fromjson).ids }}", {"found": {"text": '{"ids": [1, "02"]}'}}) == [1, "02"]
    for text in ("No results.", "NaN", "[" * 5000, 7):
        with pytest.raises(TemplateError, match="needs text that is JSON"):
            fill("{{ text | fromjson }}", {"text": text})
