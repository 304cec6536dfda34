"""Files that people attach to messages."""

import secrets
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from aiohttp import web

from bot.playground.refusal import Json

Upload = tuple[str, str, bytes]
"""A name, a MIME type and the content."""


@dataclass(frozen=True, slots=True)
class File:
    name: str
    mimetype: str
    content: bytes = field(repr=False)
    user: str
    channel: str
    origin: str = field(repr=False)
    id: str = field(default_factory=lambda: "F" + secrets.token_hex(5).upper())

    def wire(self) -> Json:
        folder, name = f"{self.origin}/files-pri/{self.id}", quote(self.name, safe="")
        return {
            "id": self.id,
            "name": self.name,
            "title": self.name,
            "mimetype": self.mimetype,
            "filetype": PurePosixPath(self.name).suffix[1:].lower() or "binary",
            "size": len(self.content),
            "user": self.user,
            "mode": "hosted",
            "is_external": False,
            "file_access": "visible",
            "url_private": f"{folder}/{name}",
            "url_private_download": f"{folder}/download/{name}",
        }

    def response(self) -> web.Response:
        return web.Response(
            body=self.content, headers={"Content-Type": self.mimetype, "Content-Disposition": "attachment"}
        )


async def sign_in(request: web.Request) -> web.Response:
    """Where a refused download lands. As in Slack, a client that follows redirects sees a 200."""
    return web.Response(text="<!DOCTYPE html><title>Sign in</title>Sign in to see this file.", content_type="text/html")
