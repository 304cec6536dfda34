"""Bedrock's and Vertex's paths, credentials and framing, in front of the model stand-in."""

import base64
import json
import re
import struct
from zlib import crc32

import aiohttp
from aiohttp import web

from tests.support.servers.web import Site

BEDROCK = re.compile(r"/model/(?P<model>.+)/invoke-with-response-stream")
VERTEX = re.compile(r"/projects/[^/]+/locations/[^/]+/publishers/anthropic/models/(?P<model>.+):streamRawPredict")
EXCEPTIONS = {"rate_limit_error": "throttlingException", "invalid_request_error": "validationException"}
AWS_KEYS = {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "not-a-real-secret"}


class Clouds(Site):
    def __init__(self, model):
        super().__init__(self._forward)
        self._model = model

    async def _forward(self, request):
        bedrock, body = BEDROCK.fullmatch(request.path), await request.json()
        if not (route := bedrock or VERTEX.fullmatch(request.path)):
            return web.json_response({"message": "No such operation"}, status=404)
        given = request.headers.get("Authorization")
        if given != f"Bearer {self._model.api_key}" and not (bedrock and given == await _signature(request)):
            return web.json_response({"message": "The security token is invalid"}, status=403)
        if not body.pop("anthropic_version", None) or "model" in body or ("stream" in body) == bool(bedrock):
            return web.json_response({"message": "Malformed input request"}, status=400)

        sent = {"json": body | {"model": route["model"], "stream": True}, "headers": {"X-Api-Key": self._model.api_key}}
        async with aiohttp.request("POST", f"{self._model.url}/v1/messages", **sent) as reply:
            if not reply.ok:
                error = await reply.json()
                headers = {name: value for name, value in reply.headers.items() if name == "Retry-After"}
                error = {"message": error["error"]["message"]} if bedrock else error
                return web.json_response(error, status=reply.status, headers=headers)
            response = web.StreamResponse()
            response.content_type = "application/vnd.amazon.eventstream" if bedrock else "text/event-stream"
            await response.prepare(request)
            try:
                async for line in reply.content:
                    await response.write(_frame(line) if bedrock else line)
            except aiohttp.ClientError:
                request.transport.close()
            return response


async def _signature(request):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    if not (signed := re.search(r"SignedHeaders=([^,]+)", request.headers.get("Authorization", ""))):
        return ""
    headers = {name: request.headers[name] for name in signed[1].split(";")}
    same = AWSRequest("POST", f"http://{request.host}{request.raw_path}", headers, await request.read())
    same.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials(*AWS_KEYS.values()), "bedrock", "eu-west-1")
    signature = signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same)
    return f"AWS4-HMAC-SHA256 Credential={signer.scope(same)}, SignedHeaders={signed[1]}, Signature={signature}"


def _frame(line):
    """A server-sent event's data, as a message of an AWS event stream."""
    if not line.startswith(b"data: "):
        return b""
    data = line.removeprefix(b"data: ")
    if error := json.loads(data).get("error"):
        kind = EXCEPTIONS.get(error["type"], "serviceUnavailableException")
        headers, payload = {":message-type": "exception", ":exception-type": kind}, {"message": error["message"]}
    else:
        headers, payload = (
            {":message-type": "event", ":event-type": "chunk"},
            {"bytes": base64.b64encode(data).decode()},
        )
    head = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name.encode(), 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    rest = head + json.dumps(payload).encode()
    prelude = struct.pack(">II", len(rest) + 16, len(head))
    message = prelude + struct.pack(">I", crc32(prelude)) + rest
    return message + struct.pack(">I", crc32(message))
