import pytest
from jsonschema import Draft202012Validator

from runtime.outside.schemas import acceptable_schema
from tests.support.servers.outside import request

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
TREE = {"type": "object", "properties": {"a": TEXT, "more": {"$ref": "#/definitions/tree"}}}


def holding(schema):
    return {"type": "object", "properties": {"a": schema}}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({}, {"a": 1}, []),
        (holding(TEXT) | {"$schema": "http://json-schema.org/draft-07/schema#", "x-order": 1}, {"a": ""}, {"a": 1}),
        (holding(TEXT | {"nullable": True}), {"a": None}, {"a": 1}),
        (holding(TEXT | {"required": True, "description": 7}), {"a": ""}, {"a": 1}),
        (holding({"type": "any", "minLength": 2}), {"a": 1}, {"a": "x"}),
        (holding(NUMBER | {"minimum": 0, "exclusiveMinimum": True}), {"a": 1}, {"a": 0}),
        (holding({"items": [TEXT, NUMBER], "additionalItems": False}), {"a": ["", 1]}, {"a": ["", 1, 1]}),
        (holding({"$ref": "elsewhere.json"}), {"a": 1}, []),
        ({"oneOf": [holding(TEXT) | {"required": ["a"]}, holding(NUMBER) | {"required": ["a"]}]}, {"a": 1}, {}),
        ({"anyOf": [holding(TEXT) | {"required": ["a"]}, {"required": ["b"]}]}, {"b": 1}, {"a": 1}),
        ({"allOf": [holding(TEXT), {"required": ["b"]}]}, {"a": "", "b": 1}, {"a": ""}),
        ({"$ref": "#/definitions/tree", "definitions": {"tree": TREE}}, {"more": {"a": ""}}, {"more": {"a": 1}}),
        ({"properties": {"$filter": TEXT, "a": TEXT}, "additionalProperties": False}, {"$filter": ""}, {"a": 1}),
        ({"properties": {"nullable": TEXT, "definitions": NUMBER}}, {"nullable": ""}, {"definitions": ""}),
    ],
)
async def test_an_awkward_schema_is_accepted_and_keeps_its_meaning(model, open_models, schema, good, bad):
    model.play("Fine.")
    await (await open_models()).ask(request(tools=[{"name": "odd", "description": "", "input_schema": schema}]))
    sent = Draft202012Validator(model.requests[0].body["tools"][0]["input_schema"])
    assert sent.is_valid(good) and not sent.is_valid(bad)


def test_an_array_always_says_what_it_holds():
    schema = acceptable_schema(holding({"type": ["array", "null"], "items": {"type": "array"}}))
    assert schema["properties"]["a"]["items"] == {"type": "array", "items": {}}


def test_a_property_with_a_refused_name_is_still_described():
    assert "$filter" in acceptable_schema({"properties": {"$filter": TEXT}})["description"]
