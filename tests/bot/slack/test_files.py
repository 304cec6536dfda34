import struct
import zlib
from base64 import b64decode

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from bot.playground.slack import Playground
from bot.slack.files import MOST_FILES, PDF_PAGES, TEXT_BYTES, attachments, may_have_token
from runtime.clock import Clock


def png(width=1):
    chunks = [b"IHDR" + struct.pack(">IIB4x", width, 1, 8), b"IDAT" + zlib.compress(bytes(width + 1)), b"IEND"]
    framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pdf(body=b""):
    return b"%PDF-1.4\n1 0 obj <</Type /Page>> endobj\n" + body + b"\nstartxref\n9\n%%EOF\n"


@pytest.fixture
async def read():
    """Shares each `(type, content)` from a file server. Content is bytes, or a whole response."""
    served = []

    async def serve(request):
        assert request.headers["Authorization"] == "Bearer xoxb-1"
        content = served[int(request.path[1:])]
        return web.Response(body=content) if isinstance(content, bytes) else content

    async def read(*shared):
        served[:] = [content for _, content in shared]
        files = [
            {"name": f"file{n}", "mimetype": kind, "url_private": str(server.make_url(f"/{n}"))}
            for n, (kind, _) in enumerate(shared)
        ]
        return await attachments(files, session, "xoxb-1", str(server.make_url("/api/")))

    async with RawTestServer(serve) as server, aiohttp.ClientSession() as session:
        yield read


def redirect(to):
    return web.Response(status=302, headers={"Location": str(to)})


async def test_text_images_and_pdfs_reach_the_model_with_their_names_and_true_types(read):
    blocks = await read(("text/csv", "café".encode("utf-16")), ("image/jpeg", png()), ("application/pdf", pdf()))
    assert [block["type"] for block in blocks] == ["text", "text", "image", "text", "document"]
    assert blocks[0]["text"] == 'The attached file "file0":\ncafé'
    assert (blocks[2]["source"]["media_type"], b64decode(blocks[2]["source"]["data"])) == ("image/png", png())


@pytest.mark.parametrize(
    ("kind", "content", "why"),
    [
        ("application/zip", b"PK", "its type is application/zip"),
        ("text/plain", b"x" * (TEXT_BYTES + 1), "larger than"),
        ("text/plain", b"a\0b", "not text"),
        ("text/plain", web.Response(text="Sign in", content_type="text/html"), "files:read"),
        ("text/plain", web.Response(status=404), "HTTP 404"),
        ("image/png", b"", "empty"),
        ("image/png", b"words", "not a whole"),
        ("image/png", png()[:-12], "not a whole"),
        ("image/png", png(8001), "8001 by 1"),
        ("application/pdf", pdf()[:-10], "not a whole PDF"),
        ("application/pdf", pdf(b"/Encrypt 2 0 R"), "encrypted"),
        ("application/pdf", pdf(b"/Type /Page " * PDF_PAGES), "pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_any_other_file_is_named_as_unreadable_with_the_cause(read, kind, content, why):
    [block] = await read((kind, content))
    assert block["text"].startswith('The attached file "file0" is unreadable')
    assert why in block["text"]


async def test_files_past_the_count_or_the_total_size_are_named(read):
    large = ("application/pdf", pdf(bytes(6_000_000)))
    blocks = await read(large, large, *[("text/plain", b"a")] * (MOST_FILES - 1))
    assert ["unreadable" in block["text"] for block in blocks[2:]] == [True, False, False, False, True]


async def test_a_redirect_is_followed_only_where_the_token_may_go(read):
    asked = []

    async def record(request):
        asked.append(request)
        return web.Response()

    async with RawTestServer(record) as other:
        contents = [redirect(other.make_url("/")), redirect("/2"), b"moved"]
        blocks = await read(*(("text/plain", content) for content in contents))
    assert "not Slack's" in blocks[0]["text"]
    assert blocks[1]["text"].endswith("moved")
    assert not asked


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://files.slack.com/f", True),
        ("http://files.slack.com/f", False),
        ("https://files.slack.com:8443/f", False),
        ("https://notslack.com/f", False),
        ("https://slack.com.x.test/f", False),
        ("https://slack.com@x.test/f", False),
        ("/f", False),
    ],
)
def test_only_https_on_slacks_own_hosts_may_have_the_token(url, allowed):
    assert may_have_token(URL(url), "https://slack.com/api/") is allowed


@pytest.mark.parametrize(("scopes", "ending"), [(["files:read"], "<p>Hi</p>"), (["chat:write"], "scope files:read.")])
async def test_slacks_sign_in_page_is_not_taken_for_a_shared_page(scopes, ending):
    slack = Playground(Clock(), scopes=scopes)
    await slack.start()
    try:
        message = await slack.say("U0CLERK", "#finance", "See", files=[("a.html", "text/html", b"<p>Hi</p>")])
        async with aiohttp.ClientSession() as session:
            [block] = await attachments([message.files[0].wire()], session, slack.bot_token, slack.api_url)
    finally:
        await slack.close()
    assert block["text"].endswith(ending)
