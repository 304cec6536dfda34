"""How the Web API says no."""

from typing import Any

Json = dict[str, Any]


class Refusal(Exception):
    """`error` is Slack's name for it. `details` go in `response_metadata.messages`, and `extra` beside `error`."""

    def __init__(self, error: str, *details: str, **extra: str) -> None:
        super().__init__(error, *details)
        self.error = error
        self.details = details
        self.extra = extra

    def body(self) -> Json:
        body: Json = {"ok": False, "error": self.error, **self.extra}
        if self.details:
            body["response_metadata"] = {"messages": [f"[ERROR] {detail}" for detail in self.details]}
        return body
