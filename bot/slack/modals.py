"""Modals: a choice's form and reason, a call's arguments to edit, and all of what a card had no room for."""

import sys
from collections.abc import Iterator

from bot.slack import cards, forms, richtext, words
from bot.slack.cards import Button
from runtime.desk import answers
from runtime.desk.answers import Refused
from runtime.fields import Invalid
from runtime.ports import Json
from runtime.record.questions import Choice, Question

PAGE = "page"
"""What the `action_id` of a button that turns the page starts with."""

_REASON = "reason"
_LONGEST_TITLE = 24
_BLOCK = 3000
_BLOCKS_ON_A_PAGE = 4
_MOST_ELEMENTS = 400


def modal(title: str, blocks: list[Json], close: str = "Close") -> Json:
    shown = {"title": words.plain(title, _LONGEST_TITLE), "close": words.plain(close, _LONGEST_TITLE)}
    return {"type": "modal", **shown, "blocks": blocks}


def needed(choice: Choice) -> bool:
    return choice.reason or choice.form is not None


def form(question: Question, choice: Choice) -> Json:
    editing = answers.is_edit(question, choice)
    blocks, _ = cards.subject(question, values=choice.form is None)
    if choice.form is not None:
        blocks += forms.inputs(choice.form, answers.held(question, choice))
    if choice.reason:
        element = {"type": "plain_text_input", "action_id": _REASON, "multiline": True}
        taken = any(block.get("label", {}).get("text") == "Reason" for block in blocks)
        label = words.plain("Reason for your answer" if taken else "Reason", _LONGEST_TITLE)
        blocks.append({"type": "input", "block_id": _REASON, "label": label, "element": element})
    if editing:
        blocks.append(words.small("Saving does not approve it. A change clears earlier votes."))
    elif choice.form is not None and (choice.quorum > 1 or choice.require):
        blocks.append(words.small("Changing a value clears earlier votes."))
    return modal(choice.label, blocks, "Cancel") | {
        "callback_id": cards.ANSWER,
        "private_metadata": str(Button(question.id, question.revision, choice.label)),
        "submit": words.plain("Save" if editing else choice.label, _LONGEST_TITLE),
    }


def entered(question: Question, choice: Choice, state: Json) -> tuple[str, Json | None]:
    """The reason and the values in a submitted form. Raises Invalid."""
    reason = state.get(_REASON, {}).get(_REASON, {}).get("value") or ""
    return reason, None if choice.form is None else forms.read(choice.form, answers.held(question, choice), state)


def rejection(question: Question, choice: Choice, invalid: Invalid) -> Json:
    """The answer to a submission whose values do not fit."""
    if errors := forms.errors(choice.form or {}, answers.held(question, choice), invalid.problems):
        return {"response_action": "errors", "errors": errors}
    return refusal(Refused(f"The values do not fit: {invalid}"), {})


def refusal(why: Refused, view: Json) -> Json:
    """The answer to a submission that did not count. Where trying again may work, what was typed stays."""
    inputs = [block["block_id"] for block in view.get("blocks", ()) if block["type"] == "input"]
    if inputs and isinstance(why, answers.Unchecked):
        return {"response_action": "errors", "errors": {inputs[0]: str(why)}}
    return {"response_action": "update", "view": modal("Not counted", richtext.authored(why.pieces))}


def whole(question: Question, page: int) -> Json:
    blocks = [block for part in richtext.split(question.text, _BLOCK) for block in richtext.authored(part)]
    if (values := cards.shown_values(question)) is not None:
        (listed,), _ = richtext.arguments(values, sys.maxsize)
        blocks += map(cards.quoted, _portions(listed["elements"][0]["elements"]))
    starts = range(0, len(blocks), _BLOCKS_ON_A_PAGE) or [0]
    page = min(page, len(starts) - 1)
    shown = [*cards.title(question), *blocks[starts[page] :][:_BLOCKS_ON_A_PAGE]]
    turns = [
        cards.button(label, f"{PAGE}:{label}", Button(question.id, question.revision, page=to))
        for label, to in (("Previous", page - 1), ("Next", page + 1))
        if 0 <= to < len(starts)
    ]
    if turns:
        shown += [words.small(f"Page {page + 1} of {len(starts)}"), {"type": "actions", "elements": turns}]
    return modal("In full", shown)


def _portions(elements: list[Json]) -> Iterator[list[Json]]:
    """Each fits a block, and ends at the end of a line where it can."""
    portion: list[Json] = []
    size = 0
    for element in elements:
        for start in range(0, len(element["text"]), _BLOCK):
            text = element["text"][start : start + _BLOCK]
            nearly_full = size > _BLOCK * 2 // 3 or len(portion) > _MOST_ELEMENTS * 2 // 3
            if size + len(text) > _BLOCK or len(portion) == _MOST_ELEMENTS or (nearly_full and text[0] == "\n"):
                yield portion
                portion, size, text = [], 0, text.removeprefix("\n")
            if text:
                portion.append(element | {"text": text})
                size += len(text)
    if portion:
        yield portion
