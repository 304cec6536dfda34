import json
from base64 import b64encode

import pytest
from aiohttp import web

from bot.playground.model import Answer
from runtime.ports import Bounds
from tests.support.servers.outside import PROVIDERS, after, fault_of, request, user
from tests.support.servers.web import Site


def attached(kind, media_type, data, **more):
    source = {"type": "base64", "media_type": media_type, "data": b64encode(data).decode()}
    return {"type": kind, "source": source, **more}


PICTURE = attached("image", "image/png", b"\x89PNG\r\n\x1a\n a receipt")
PDF = attached("document", "application/pdf", b"%PDF-1.4 an invoice", title="invoice.pdf")
BROKEN = attached("document", "application/pdf", b"<html>Sign in</html>", title="order.pdf")


def carries(seen, block):
    return block["source"]["data"] in json.dumps(seen.body)


@PROVIDERS
async def test_images_and_pdfs_reach_the_model(model, open_models, provider):
    model.play("I see.")
    message = user([PICTURE, PDF, {"type": "text", "text": "Compare these"}])
    assert (await (await open_models(provider=provider)).ask(request(message))).attempts == 1
    seen = model.requests[0]
    assert carries(seen, PICTURE) and carries(seen, PDF) and seen.last_text == "Compare these"


@PROVIDERS
async def test_a_refused_file_becomes_a_note_and_the_conversation_goes_on(model, open_models, provider):
    models, messages, attempts = await open_models(provider=provider), [user([PICTURE])], []
    model.respond = lambda seen: "I see."
    for following in ([BROKEN], [PDF], "Thanks", "Bye"):
        reply = await models.ask(request(*messages))
        messages += after(reply, following)
        attempts.append(reply.attempts)
    seen = model.requests[-1]
    assert attempts == [1, 2, 1, 1]
    assert [carries(seen, block) for block in (PICTURE, BROKEN, PDF)] == [True, False, True]
    assert "[The attached document order.pdf could not be read.]" in seen.transcript

    restarted = await open_models(provider=provider)
    assert (await restarted.ask(request(*messages))).stop_reason == "end_turn"


async def test_a_text_only_server_that_answers_500_gets_a_note(model, open_models):
    model.play(Answer("image input is not supported", status=500), "I cannot see it.")
    await (await open_models(provider="openai_compatible")).ask(request(user([PICTURE])))
    assert model.requests[1].body["messages"][-1] == user("[The attached image could not be read.]")


async def test_a_server_known_to_leave_documents_out_gets_a_note(open_models):
    events = [{"type": "message_delta", "delta": {"stop_reason": "end_turn"}}, {"type": "message_stop"}]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    async with Site(lambda _: web.Response(text=stream, headers={"Server": "llama.cpp"})) as site:
        reply = await (await open_models(base_url=site.url)).ask(request(user([PDF])))
    assert reply.attempts == 2 and b"invoice.pdf could not be read" in site.bodies[1]


@pytest.mark.parametrize(("status", "left", "attempts"), [(500, None, 1), (401, None, 1), (400, 1, 1), (400, None, 2)])
async def test_a_file_is_not_blamed_for_another_fault(model, open_models, status, left, attempts):
    models = await open_models()
    model.play(*[Answer(status=status)] * attempts, "I see.")
    fault = await fault_of(models.ask(request(user([PICTURE]), bounds=Bounds(attempts_left=left))))
    assert (fault.status, fault.attempts) == (status, attempts)
    await models.ask(request(user([PICTURE])))
    assert carries(model.requests[-1], PICTURE)


async def test_a_chat_server_gets_a_text_document_as_text_and_is_sent_no_address_to_fetch(model, open_models):
    text = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Total: 12"}}
    link = {"type": "image", "source": {"type": "url", "url": f"{model.url}/a.png"}}
    model.play("I see.")
    await (await open_models(provider="openai_compatible")).ask(request(user([text, link])))
    assert model.requests[0].last_text == "Total: 12\n\n[The attached image could not be read.]"
