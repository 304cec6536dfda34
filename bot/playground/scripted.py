"""The demo's model when there is no API key. It follows fixed plays, and takes every figure from real tool results."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.playground.model_answers import Answer, Json, Seen, blocks_of, call, text_of
from bot.playground.scene import Suggestion
from runtime.record.run import FINISH

__all__ = ["SUGGESTIONS", "respond"]

SUGGESTIONS = [
    Suggestion("@handrail why is INV-1002 on hold?", "#finance", "U0CLERK"),
    Suggestion("@handrail pay INV-1001", "#finance", "U0CLERK"),
    Suggestion("@handrail invoice: settle INV-1002", "#finance", "U0CLERK"),
    Suggestion("@handrail deploy checkout", "#deploys", "U0ENGINEER"),
    Suggestion("@handrail audit every invoice, one call at a time", "#finance", "U0CLERK"),
]
REPERTOIRE = "\n".join(
    [
        "I am a scripted model. Start the demo with `ANTHROPIC_API_KEY` set to talk to Claude. I can play these:\n",
        *(f"- `{each.text.removeprefix('@handrail ')}` in {each.channel}" for each in SUGGESTIONS),
        "- `summarise the unpaid invoices` in #finance",
    ]
)

_WRITTEN = re.compile(r"[^\n]* wrote, ([^\n]*):\n(>.*)", re.DOTALL)
_INVOICE = re.compile(r"\bINV[- ]?(\d+)", re.IGNORECASE)
_GO_ON = (["continue"], ["go", "on"], ["carry", "on"], ["keep", "going"])
_DIGEST = {"summarise", "summarize", "list"}
_FILLER = {"handrail", "u0bot", "helper", "ok", "yes", "please", "now", "can", "you"}


@dataclass(eq=False)
class _Pause(Exception):
    """Ends a play early. Each request plays it from the top, so it gets one step further with each new result."""

    answer: Answer


class _Conversation:
    """The latest request in a conversation, and the calls made since."""

    def __init__(self, seen: Seen) -> None:
        self.words: list[str] = []
        self.invoice: str | None = None
        """The last one that a person named."""
        self._results: list[tuple[str, Json, str]] = []
        uses: dict[str, Json] = {}
        for message in seen.messages:
            for block in blocks_of(message["content"]):
                if block["type"] == "tool_use":
                    uses[block["id"]] = block
                elif block["type"] == "tool_result":
                    use = uses[block["tool_use_id"]]
                    self._results.append((use["name"], use["input"], text_of(block.get("content", ""))))
                elif block["type"] == "text" and message["role"] == "user":
                    self._hear(block["text"])

    def _hear(self, text: str) -> None:
        written = _WRITTEN.fullmatch(text)
        text = written[2] if written else text
        words = [word for word in re.findall(r"\w+", text.lower()) if word not in _FILLER]
        if written and (written[1].endswith("not addressed to you") or words in _GO_ON):
            return
        # Of the texts that no person wrote, only a schedule's message asks for something.
        if not written and _DIGEST.isdisjoint(words[:1]):
            return
        self.words, self._results = words, []
        if named := _INVOICE.search(text):
            self.invoice = f"INV-{named[1]}"

    def value(self, tool: str, **arguments: Any) -> Json:
        text = next((text for name, sent, text in self._results if (name, sent) == (tool, arguments)), None)
        if text is None:
            raise _Pause(call(tool, **arguments))
        try:
            # A note about an approver's edit may come before the result.
            return dict(json.loads(text.rpartition("\n")[2]))
        except ValueError:
            # Only a result is JSON. This is an error, a denial or a lost result.
            raise _Pause(Answer(f"I stopped at `{tool}`. {text}")) from None


def respond(seen: Seen) -> Answer:
    talk = _Conversation(seen)
    try:
        answer = _phase(seen, talk) if FINISH in seen.tools else _chat(seen, talk)
    except _Pause as pause:
        answer = pause.answer
    if isinstance(answer, str):
        return Answer(answer)
    if missing := [name for name, _ in answer.calls if name not in seen.tools]:
        return Answer(f"That needs `{missing[0]}`, which I do not have here. {REPERTOIRE}")
    return answer


def _chat(seen: Seen, talk: _Conversation) -> str:
    match talk.words:
        case ["audit", *_]:
            return _audit(talk)
        case [verb, *rest] if verb in _DIGEST and "invoices" in rest:
            return _digest(talk)
        case ["pay", *_] if talk.invoice:
            return _pay(talk)
        case ["why", *_] if seen.tools == ["erp__get_delivery"]:
            # An approver is asking under the invoice script's card.
            return _review(seen, talk)
        case words if _INVOICE.search(" ".join(words)):
            return _explain(talk)
    return REPERTOIRE


def _explain(talk: _Conversation) -> str:
    bill = talk.value("erp__get_invoice", invoice=talk.invoice)
    order = talk.value("erp__get_order", order=bill["order"])
    state = "is paid" if bill["paid"] else "is unpaid"
    return f"**{bill['invoice']}** from {bill['vendor']} {state}. {_difference(talk, bill, order)}"


def _pay(talk: _Conversation) -> str:
    bill = talk.value("erp__get_invoice", invoice=talk.invoice)
    if bill["paid"]:
        return f"{bill['invoice']} is already paid."
    payment = talk.value("erp__post_payment", invoice=bill["invoice"], amount=bill["amount"])
    return (
        f"Paid {bill['vendor']} {_dollars(payment['amount'])} for {payment['invoice']}. Receipt {payment['receipt']}."
    )


def _digest(talk: _Conversation) -> str:
    unpaid = [bill for bill in talk.value("erp__list_invoices")["invoices"] if not bill["paid"]]
    if not unpaid:
        return "Every invoice is paid."
    total = _dollars(sum(bill["amount"] for bill in unpaid))
    lines = (f"- {bill['invoice']}, {bill['vendor']}: {_dollars(bill['amount'])}" for bill in unpaid)
    return "\n".join([f"**Unpaid invoices: {len(unpaid)}, for {total} in all**\n", *lines])


def _audit(talk: _Conversation) -> str:
    """Takes more rounds than the example's helper has in one turn."""
    lines = []
    for bill in talk.value("erp__list_invoices")["invoices"]:
        order = talk.value("erp__get_order", order=bill["order"])
        lines.append(f"- **{bill['invoice']}**: {_difference(talk, bill, order)}")
    return "\n".join([f"I audited {len(lines)} invoices.\n", *lines])


def _difference(talk: _Conversation, bill: Json, order: Json) -> str:
    delivered = talk.value("erp__get_delivery", order=order["order"])["delivered"]
    return (
        f"It bills {_dollars(bill['amount'])} for {bill['quantity']} {order['item']}, and {order['order']} "
        f"ordered {order['quantity']} for {_dollars(order['amount'])}. {delivered} were delivered."
    )


def _phase(seen: Seen, talk: _Conversation) -> Answer | str:
    """A script's intake or `prompt` phase, known by the fields that end it."""
    fields = next(tool["input_schema"]["properties"] for tool in seen.body["tools"] if tool["name"] == FINISH)
    if fields.keys() == {"invoice"}:
        return call(FINISH, invoice=talk.invoice) if talk.invoice else "Which invoice? Give its number, as in INV-1002."
    if fields.keys() == {"service"} and (services := fields["service"].get("enum")):
        named = [service for service in services if service in talk.words]
        return call(FINISH, service=named[0]) if len(named) == 1 else f"Which service: {' or '.join(services)}?"
    if fields.keys() == {"summary"} and "erp__get_delivery" in seen.tools:
        return call(FINISH, summary=_review(seen, talk))
    said = "\n".join(text_of(message["content"]) for message in seen.messages if message["role"] == "user")
    return call(FINISH, **{name: _filled(name, schema, said) for name, schema in fields.items()})


def _filled(name: str, schema: Json, said: str) -> Any:
    """For an agent that it has no play for: the last `NAME=VALUE` that was written, or else a placeholder."""
    kind = str(schema.get("type", "string"))
    if written := re.findall(rf'\b{re.escape(name)}=(?:"([^"]*)"|(\S+))', said):
        text = "".join(written[-1])
        with suppress(ValueError):
            return text if kind == "string" else json.loads(text)
    blank = {"number": 1, "integer": 1, "boolean": True, "array": [], "object": {}}.get(kind, f"(scripted {name})")
    return schema.get("default", schema.get("enum", [blank])[0])


def _review(seen: Seen, talk: _Conversation) -> str:
    return _difference(talk, _earlier(seen, "vendor"), _earlier(seen, "item"))


def _earlier(seen: Seen, key: str) -> Json:
    """The earlier result that has this key. They come last in a phase's first message, after what people wrote."""
    told = blocks_of(seen.messages[0]["content"])[-1]["text"]
    if found := re.search(rf'\{{[^{{}}]*"{key}":[^{{}}]*\}}', told):
        return dict(json.loads(found[0]))
    raise _Pause(Answer(REPERTOIRE))


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}"
