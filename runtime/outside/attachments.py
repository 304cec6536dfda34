"""Images and documents in messages. One that a model refuses gives way to a note, or it would fail every round."""

import re
from collections.abc import Container, Sequence

from runtime.outside.provider import blocks_of
from runtime.ports import Fault, Json

KINDS = ("image", "document")
MOST_REMEMBERED = 4096
REFUSALS = (400, 415, 422)
# llama.cpp and Ollama answer 500 to content that their model cannot take.
UNSUPPORTED = re.compile(r"\bimages?\b|multimodal|content\[\]\.type", re.I)


class Attachments:
    """What one profile's model has read and refused, by fingerprint. Forgetting one costs a refused request."""

    def __init__(self) -> None:
        self._readable: dict[int, bool] = {}

    def sort(self, messages: Sequence[Json]) -> tuple[set[int], set[int]]:
        """Those that were refused, and those not tried yet."""
        found = {_fingerprint(block) for message in messages for block in blocks_of(message) if block["type"] in KINDS}
        return {each for each in found if self._readable.get(each) is False}, found - self._readable.keys()

    def remember(self, fingerprints: set[int], readable: bool) -> None:
        self._readable |= dict.fromkeys(fingerprints, readable)
        while len(self._readable) > MOST_REMEMBERED:
            del self._readable[next(iter(self._readable))]


def may_have_caused(fault: Fault) -> bool:
    if fault.kind == "rejected":
        return fault.status in REFUSALS
    return fault.status == 500 and bool(UNSUPPORTED.search(fault.message))


def with_notes(messages: Sequence[Json], refused: Container[int]) -> list[Json]:
    def shown(block: Json) -> Json:
        return note(block) if block["type"] in KINDS and _fingerprint(block) in refused else block

    return [message | {"content": list(map(shown, blocks_of(message)))} for message in messages]


def note(block: Json) -> Json:
    name = f"{block['type']} {block['title']}" if block.get("title") else block["type"]
    return {"type": "text", "text": f"[The attached {name} could not be read.]"}


def _fingerprint(block: Json) -> int:
    # A string keeps its hash, so a large file is not read again in each round.
    return hash(tuple(map(str, block["source"].values())))
