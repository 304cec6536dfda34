"""A message's files, as content blocks for a model."""

import asyncio
import codecs
import json
import re
from base64 import b64encode
from struct import error as StructError
from struct import unpack_from

import aiohttp
from yarl import URL

from runtime.ports import Json

MOST_FILES = 5
TEXT_BYTES = 100_000
IMAGE_BYTES = 3_750_000
"""5 MB in base64."""
PDF_BYTES = 10_000_000
TOTAL_BYTES = 10_000_000
IMAGE_SIDE = 8000
PDF_PAGES = 100
DOWNLOAD_SECONDS = 30

_MOST_REDIRECTS = 3
_SLACK_DOMAINS = ("slack.com", "slack-gov.com", "slack-edge.com", "slack-files.com")
_LIMITS = {"text": TEXT_BYTES, "image": IMAGE_BYTES, "document": PDF_BYTES}
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_TEXT_TYPE = re.compile(r"text/.*|.*[/+-](?:json|ndjson|xml|yaml|toml|sql|javascript|sh)")
_JPEG_FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
_JPEG_SEGMENTS = 1000


class _Unreadable(Exception):
    pass


async def attachments(files: list[Json], session: aiohttp.ClientSession, token: str, api_url: str) -> list[Json]:
    """Every file is named in a text block, with its content or with why it cannot be read."""

    async def load(file: Json, position: int) -> tuple[int, list[Json]]:
        try:
            if position >= MOST_FILES:
                raise _Unreadable(f"only the first {MOST_FILES} files of a message are read")
            kind = _kind(file)
            data = await _download(file, _LIMITS[kind], session, token, api_url)
            return len(data), _blocks(_name(file), kind, data)
        except _Unreadable as why:
            return 0, [_unreadable(file, str(why))]

    blocks: list[Json] = []
    left = TOTAL_BYTES
    loaded = await asyncio.gather(*(load(file, position) for position, file in enumerate(files)))
    for file, (size, content) in zip(files, loaded, strict=True):
        if size > left:
            blocks.append(_unreadable(file, f"a message's files may come to {TOTAL_BYTES:,} bytes in all"))
        else:
            blocks += content
            left -= size
    return blocks


def may_have_token(url: URL, api_url: str) -> bool:
    if url.raw_user or url.raw_password or not url.raw_host:
        return False
    api = URL(api_url)
    if (url.scheme, url.raw_host, url.port) == (api.scheme, api.raw_host, api.port):
        return True
    slacks = any(f".{url.raw_host}".endswith(f".{domain}") for domain in _SLACK_DOMAINS)
    return slacks and url.scheme == "https" and url.port == 443


def _name(file: Json) -> str:
    return json.dumps(str(file.get("name") or file.get("title") or file.get("id"))[:200], ensure_ascii=False)


def _unreadable(file: Json, why: str) -> Json:
    return {"type": "text", "text": f"The attached file {_name(file)} is unreadable: {why}."}


def _kind(file: Json) -> str:
    if file.get("is_external") or not file.get("url_private"):
        raise _Unreadable("Slack does not hold its content, or does not share it")
    media_type = str(file.get("mimetype") or "unknown").partition(";")[0].lower()
    if media_type in _IMAGE_TYPES:
        return "image"
    if media_type == "application/pdf":
        return "document"
    if _TEXT_TYPE.fullmatch(media_type):
        return "text"
    raise _Unreadable(f"its type is {media_type[:100]}, and only text, PDF, PNG, JPEG, GIF and WebP are read")


async def _download(file: Json, limit: int, session: aiohttp.ClientSession, token: str, api_url: str) -> bytes:
    too_large = _Unreadable(f"it is larger than {limit:,} bytes")
    if (file.get("size") or 0) > limit:
        raise too_large
    try:
        url = URL(file["url_private"])
        for redirects in range(_MOST_REDIRECTS + 1):
            if not may_have_token(url, api_url):
                raise _Unreadable("its address is not Slack's")
            async with session.get(
                url,
                headers={"Authorization": f"Bearer {token}"},
                allow_redirects=False,
                raise_for_status=False,
                timeout=aiohttp.ClientTimeout(total=DOWNLOAD_SECONDS),
            ) as response:
                if 300 <= response.status < 400 and "Location" in response.headers:
                    url = url.join(URL(response.headers["Location"]))
                    continue
                _require_content(response, may_be_page=file.get("mimetype") == "text/html" and not redirects)
                data = bytearray()
                async for chunk in response.content.iter_any():
                    data += chunk
                    if len(data) > limit:
                        raise too_large
                return bytes(data)
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise _Unreadable(f"the download failed ({type(error).__name__})") from None
    raise _Unreadable("the download was redirected too often")


def _require_content(response: aiohttp.ClientResponse, may_be_page: bool) -> None:
    # To a token that may not read files, Slack can give its sign-in page with a 200.
    sign_in = response.status == 200 and response.content_type == "text/html" and not may_be_page
    if sign_in or response.status in (401, 403):
        raise _Unreadable("Slack refused the download; the app needs the scope files:read")
    if response.status != 200:
        raise _Unreadable(f"Slack answered HTTP {response.status}")


def _blocks(name: str, kind: str, data: bytes) -> list[Json]:
    if not data:
        raise _Unreadable("it is empty")
    if kind == "text":
        return [{"type": "text", "text": f"The attached file {name}:\n{_decoded(data)}"}]
    media_type = _image_type(data) if kind == "image" else _pdf_type(data)
    source = {"type": "base64", "media_type": media_type, "data": b64encode(data).decode()}
    return [{"type": "text", "text": f"The attached file {name}:"}, {"type": kind, "source": source}]


def _decoded(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        # What spreadsheets on Windows write.
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise _Unreadable("its content is not text")
    return text


def _pdf_type(data: bytes) -> str:
    if not data.startswith(b"%PDF-") or not re.search(rb"startxref\s+\d+\s+%%EOF", data[-2048:]):
        raise _Unreadable("its content is not a whole PDF")
    if re.search(rb"/Encrypt\s*(?:\d+\s+\d+\s+R|<<)", data):
        raise _Unreadable("it is encrypted")
    # Pages inside compressed object streams go uncounted.
    if len(re.findall(rb"/Type\s*/Page\b", data)) > PDF_PAGES:
        raise _Unreadable(f"it has more than {PDF_PAGES} pages")
    return "application/pdf"


def _image_type(data: bytes) -> str:
    """By the bytes, since a model's API refuses an image whose stated type is wrong."""
    try:
        media_type, sides = _measure(data)
    except (StructError, ValueError):
        raise _Unreadable("its content is not a whole PNG, JPEG, GIF or WebP image") from None
    if not all(0 < side <= IMAGE_SIDE for side in sides):
        raise _Unreadable(f"it is {sides[0]} by {sides[1]} pixels, and a side may be 1 to {IMAGE_SIDE}")
    return media_type


def _measure(data: bytes) -> tuple[str, tuple[int, ...]]:
    if data.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") and b"IDAT" in data and b"IEND\xaeB`\x82" in data:
        return "image/png", unpack_from(">II", data, 16)
    if data.startswith((b"GIF87a", b"GIF89a")) and data.endswith(b"\0;"):
        return "image/gif", unpack_from("<HH", data, 6)
    if data.startswith(b"\xff\xd8\xff") and data.rfind(b"\xff\xd9") > data.find(b"\xff\xda") > 0:
        return "image/jpeg", _jpeg_sides(data)
    if data.startswith(b"RIFF") and unpack_from("<I", data, 4)[0] + 8 <= len(data):
        return "image/webp", _webp_sides(data)
    raise ValueError


def _jpeg_sides(data: bytes) -> tuple[int, int]:
    position = 2
    for _ in range(_JPEG_SEGMENTS):
        marker, length = unpack_from(">xBH", data, position)
        if marker in _JPEG_FRAMES:
            height, width = unpack_from(">HH", data, position + 5)
            return width, height
        position += 1 if marker == 0xFF else 2 + length
    raise ValueError


def _webp_sides(data: bytes) -> tuple[int, int]:
    match data[8:16]:
        case b"WEBPVP8 ":
            width, height = unpack_from("<HH", data, 26)
            return width & 0x3FFF, height & 0x3FFF
        case b"WEBPVP8L":
            (bits,) = unpack_from("<I", data, 21)
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"WEBPVP8X":
            width, height = unpack_from("<3s3s", data, 24)
            return int.from_bytes(width, "little") + 1, int.from_bytes(height, "little") + 1
    raise ValueError
