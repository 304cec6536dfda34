import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.playground import block_kit, checks
from bot.playground.views import View
from bot.slack import forms
from runtime.fields import Invalid, object_schema

SCHEMA = {
    "type": "object",
    "properties": {
        "invoice": {"type": "string", "title": "Invoice", "description": "Its number"},
        "amount": {"type": "number", "maximum": 5000},
        "count": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        "urgent": {"type": "boolean"},
        "currency": {"$ref": "#/$defs/Currency"},
        "due": {"type": "string", "format": "date"},
        "lines": {"type": "array"},
    },
    "required": ["invoice", "amount"],
    "$defs": {"Currency": {"enum": ["EUR", "USD"]}},
}
VALUES = {"invoice": "INV-1", "amount": 10.0, "urgent": True, "currency": "EUR", "extra": "7"}


def modal(schema, values):
    words = {"type": "plain_text", "text": "Edit"}
    body = {"type": "modal", "title": words, "submit": words, "blocks": forms.inputs(schema, values)}
    return View("U0CLERK", checks.view(block_kit.Modal, body, {}))


def submit(entered, schema=SCHEMA, values=VALUES):
    state, refused = modal(schema, values).fill({f"field:{name}": value for name, value in entered.items()})
    assert not refused
    return forms.read(schema, values, state)


def test_inputs_are_labelled_and_prefilled():
    view = modal(SCHEMA, VALUES)
    assert view.inputs == {
        **dict.fromkeys(["count", "due", "lines"]),
        "Invoice": "INV-1",
        "amount": "10.0",
        "urgent": "Yes",
        "currency": "EUR",
        "extra": "7",
    }
    assert [block["block_id"] for block in view.blocks if not block["optional"]] == ["field:invoice", "field:amount"]


@pytest.mark.parametrize(
    ("name", "entered", "value"),
    [
        ("invoice", "00123", "00123"),
        ("amount", "1,250.00", 1250.0),
        ("amount", " 12 ", 12),
        ("amount", "-.5", -0.5),
        ("count", "12,345,678,901,234,567,891", 12345678901234567891),
        ("urgent", "No", False),
        ("currency", "USD", "USD"),
        ("due", " 2027-02-01", "2027-02-01"),
        ("lines", '[{"a": 1.5}]', [{"a": 1.5}]),
        ("extra", "8", "8"),
    ],
)
def test_what_is_entered_takes_its_fields_type(name, entered, value):
    edited = submit({name: entered})
    assert edited == {**VALUES, name: value}
    assert type(edited[name]) is type(value)


@pytest.mark.parametrize(
    ("name", "entered"),
    [
        *(("amount", bad) for bad in ("1,25", "0,250", "1.250,00", "NaN", "inf", "-1e999", "1_0", ".", "5001", " ")),
        ("amount", "0.12345678901234567891"),
        ("count", "1.5"),
        ("due", "2027-02-30"),
        *(("lines", bad) for bad in ("[1,", "[NaN]", "[1e999]", "{}", "[" * 3000)),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_entry_is_refused_on_its_own_input(name, entered):
    with pytest.raises(Invalid) as refusal:
        submit({name: entered})
    assert list(forms.errors(SCHEMA, VALUES, refusal.value.problems)) == [f"field:{name}"]


def test_clearing_an_optional_field_leaves_it_out():
    assert submit({"urgent": None, "currency": None, "extra": ""}) == {"invoice": "INV-1", "amount": 10.0}


def test_a_null_default_may_be_left_alone():
    schema = object_schema({"reason": {"type": "string", "default": None}})
    assert submit({}, schema, {"reason": None}) == {"reason": None}


def test_what_does_not_fit_is_kept_and_its_problem_goes_on_the_first_input():
    values = {"body": "x" * 3001, **{f"n{n}": n for n in range(150)}}
    assert "body is too long to edit" in modal({}, values).plain
    assert submit({"n0": "5"}, {}, values) == {**values, "n0": 5}
    assert forms.errors({}, values, {"body": "is wrong", "": "no"}) == {"field:n0": "body: is wrong; no"}


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(), json_values, max_size=5))
def test_an_untouched_form_gives_back_exactly_its_values(values):
    assert repr(submit({}, {"type": "object", "required": list(values)}, values)) == repr(values)
