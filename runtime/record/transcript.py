"""A conversation's messages, as the Messages API has them. They only grow: thinking is bound to its prefix."""

import json
from collections.abc import Iterable

from runtime.ports import Json
from runtime.record.events import Heard
from runtime.record.run import CHECK_TASK, READ_RESULT, Call, Line, Talk
from runtime.record.values import Outcome

PAGE = 20_000
"""The most characters of one tool result that a model gets at once."""
LONGEST_THREAD = 100_000
"""The most characters of earlier messages that a new conversation is told."""
THINKING = ("thinking", "redacted_thinking")
MEDIA = ("image", "document")


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def answer_in(content: Iterable[Json]) -> str:
    return "".join(block["text"] for block in content if block["type"] == "text")


def line_of(heard: Heard) -> Line:
    """Every line of a message is quoted, so that nobody can write a heading in another person's name."""
    if heard.by is None:
        return Line(heard.text)
    aside = "" if heard.turn else ", not addressed to you"
    quoted = "\n".join(f"> {line}" for line in heard.text.splitlines())
    return Line(f"{heard.name} ({heard.by}) wrote, {heard.when}{aside}:\n{quoted}", more=heard.more)


def add(talk: Talk, role: str, blocks: list[Json]) -> None:
    if blocks and talk.messages and talk.messages[-1]["role"] == role:
        talk.messages[-1] = {"role": role, "content": [*talk.messages[-1]["content"], *blocks]}
    elif blocks:
        talk.messages.append({"role": role, "content": blocks})


def tell(talk: Talk, thread: list[Line], text: str) -> None:
    lines = [] if talk.kind == "step" else [line for line in thread[talk.heard :] if line.talk != talk.id]
    told: list[Json] = []
    room = LONGEST_THREAD
    for line in reversed(lines):
        if room <= 0:
            told.append(text_block("(Earlier messages are left out.)"))
            break
        room -= len(line.text)
        told += [text_block(line.text), *reversed(line.blocks)]
    talk.heard = len(thread)
    blocks = [*reversed(told), text_block(text)]
    add(talk, "user", [block for block in blocks if block["type"] != "text" or block["text"].strip()])


def end_round(talk: Talk) -> None:
    """Answer every call of the last reply."""
    results = [_result(talk, call, call.outcome or Outcome()) for call in talk.calls]
    add(talk, "user", results)
    # Waiting for a task is no repetition.
    seen = [
        (call.target, json.dumps(call.arguments, sort_keys=True), result["content"][:PAGE])
        for call, result in zip(talk.calls, results, strict=True)
        if call.target != CHECK_TASK
    ]
    if seen:
        talk.signatures.append(hash(tuple(sorted(seen))))
    talk.calls = []


def _result(talk: Talk, call: Call, outcome: Outcome) -> Json:
    text = (outcome.error.message if outcome.error else outcome.text).strip() or "(No output.)"
    if len(text) > PAGE and call.target != READ_RESULT:
        talk.long_results[call.id] = text
        text = page(call.id, text, 0)
    if call.approval and call.approval.edited and call.approval.verdict:
        edited = json.dumps(call.arguments, ensure_ascii=False)
        text = f"An approver edited the arguments to {edited}. Do not retry the old ones.\n{text}"
    return {"type": "tool_result", "tool_use_id": call.use_id, "content": text} | (
        {"is_error": True} if outcome.error else {}
    )


def page(result: str, text: str, offset: int) -> str:
    end = offset + PAGE
    if end >= len(text):
        return text[offset:]
    return (
        f"{text[offset:end]}\n[Shortened: this is characters {offset} to {end} of {len(text)}. "
        f'To read on, call {READ_RESULT} with result "{result}" and offset {end}.]'
    )


def strip(talk: Talk, *, media: bool = False) -> None:
    """Remove thinking, which the model would refuse once anything before it has changed."""
    messages, talk.messages = talk.messages, []
    for message in messages:
        blocks = [
            text_block("(A file that the model could not read.)") if media and block["type"] in MEDIA else block
            for block in message["content"]
            if block["type"] not in THINKING
        ]
        add(talk, message["role"], blocks)


def flatten(messages: Iterable[Json]) -> str:
    return "\n\n".join(
        f"{message['role']}: {text}" for message in messages for block in message["content"] if (text := _flat(block))
    )


def _flat(block: Json) -> str:
    match block["type"]:
        case "text":
            return str(block["text"])
        case "tool_use":
            return f"(calls {block['name']} with {json.dumps(block['input'], ensure_ascii=False)})"
        case "tool_result":
            return f"(result) {block['content']}"
    return "(a file)" if block["type"] in MEDIA else ""
