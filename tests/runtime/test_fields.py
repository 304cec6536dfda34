import pytest
from pydantic import TypeAdapter

from runtime.fields import Fields, Invalid, check, conform, object_schema

FIELDS = TypeAdapter(Fields).validate_python(
    {"id": "string", "n": "integer", "tags": {"type": "array", "items": {"type": "string"}, "default": []}}
)


def test_a_field_is_required_unless_it_has_a_default():
    assert object_schema(FIELDS)["required"] == ["id", "n"]
    assert object_schema(FIELDS)["properties"]["id"] == {"type": "string"}


def test_defaults_are_copied_in_and_other_keys_pass_through():
    value = conform(FIELDS, {"id": "007", "n": 1, "more": None})
    assert value == {"id": "007", "n": 1, "more": None, "tags": []}
    assert value["tags"] is not FIELDS["tags"]["default"]


def test_a_null_default_makes_a_field_optional_however_often_it_is_conformed():
    fields = {"note": {"type": "string", "default": None}}
    assert conform(fields, conform(fields, {})) == {"note": None}


def test_each_field_gets_its_own_cause():
    with pytest.raises(Invalid) as caught:
        conform(FIELDS, {"n": True, "tags": ["a", 2]})
    assert caught.value.problems == {
        "id": "is required",
        "n": "True is not of type 'integer'",
        "tags": "2 is not of type 'string' (at tags.1)",
    }
    assert "id: is required" in str(caught.value)


@pytest.mark.parametrize("value", [None, [], "x" * 10_000], ids=["null", "list", "long text"])
def test_only_an_object_conforms_and_the_message_is_short(value):
    with pytest.raises(Invalid, match=r"^.{1,90} is not of type 'object'$"):
        conform({}, value)


def test_a_field_can_refer_to_its_own_definitions():
    fields = {"a": {"$defs": {"n": {"type": "integer"}}, "items": {"$ref": "#/$defs/n"}}}
    assert conform(fields, {"a": [1]}) == {"a": [1]}
    with pytest.raises(Invalid, match="not of type 'integer'"):
        conform(fields, {"a": ["x"]})


def test_a_schema_is_read_in_its_own_dialect():
    with pytest.raises(Invalid, match="not of type 'string'"):
        check({"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]}, [1])


def test_a_date_must_be_one():
    with pytest.raises(Invalid, match="is not a 'date'"):
        check({"format": "date"}, "2027-02-30")


def test_nothing_outside_a_schema_is_fetched(tmp_path):
    other = tmp_path / "other.json"
    other.write_text("{}")
    with pytest.raises(Invalid, match="not part of it"):
        check({"$ref": other.as_uri()}, 1)


@pytest.mark.parametrize(
    "schema", [{"type": "text"}, {"pattern": "("}, {"$schema": []}, {"$ref": "#"}, {"$ref": "#/a"}]
)
def test_a_broken_schema_is_invalid(schema):
    with pytest.raises(Invalid, match=r"(?i)schema"):
        check(schema, "x")
