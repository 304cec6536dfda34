"""The most that a piece of work can take, and how such bounds add up."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from runtime.config.settings import McpProfile, ModelProfile
from runtime.config.steps import Step

_ADDED = ("seconds", "waiting", "requests", "calls", "tokens", "steps", "starts", "rounds", "exempt")
_HUGE = 10**18
"""Nested bounds multiply, and would overflow a float."""


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    waiting: float = 0
    """Parked, for people and timers."""
    requests: float = 0
    calls: float = 0
    tokens: float = 0
    steps: float = 0
    starts: float = 0
    rounds: float = 0
    """Those of the requests that are the run's own, and so count against `turn.rounds`."""
    exempt: float = 0
    """Those of the tokens that `finally` phases spend, which no caller's limit stops."""
    # The rest are the largest in any part of the work, and do not add up.
    lingers: float = 0
    """1 if it can also wait for a lock or a message, which only `abandon_after` ends."""
    winding_up: float = 0
    """Seconds that it can still take once its caller has ended: a write in flight lands, and `finally` phases run."""
    overtime: float = 0
    """The same for its children. It waits for them, even past its own clock."""
    at_once: float = 0
    """Model requests in flight together. Each has passed the check on tokens."""
    request_tokens: float = 0
    reply_tokens: float = 0
    context_price: float = 0
    """For a full context window."""
    input_price: float = 0
    """For a counted token. Infinite when it is unknown."""
    output_price: float = 0

    def __or__(self, other: "Cost") -> "Cost":
        """One or the other."""
        return Cost(*map(max, vars(self).values(), vars(other).values()))

    def __add__(self, other: "Cost") -> "Cost":
        return replace(self | other, **{name: getattr(self, name) + getattr(other, name) for name in _ADDED})

    def __mul__(self, times: float) -> "Cost":
        return replace(self, **{name: min(getattr(self, name) * times, _HUGE) for name in _ADDED}) if times else Cost()

    def within(self, **bounds: float) -> Self:
        cut = replace(self, **{name: min(getattr(self, name), bound) for name, bound in bounds.items()})
        return replace(cut, tokens=min(cut.tokens, cut.requests * cut.request_tokens))

    @property
    def parks(self) -> bool:
        return self.waiting > 0 or self.lingers > 0

    @property
    def overshoot(self) -> float:
        """Tokens are checked before a request, so a limit can be passed by the requests in flight."""
        return self.at_once * self.request_tokens

    @property
    def dollars(self) -> float | None:
        if self.input_price == float("inf"):
            return None
        output = min(self.tokens, self.requests * self.reply_tokens)
        by_tokens = output * max(self.output_price, self.input_price) + (self.tokens - output) * self.input_price
        return min(by_tokens, self.requests * (self.context_price + self.reply_tokens * self.output_price))


def either(costs: Iterable[Cost]) -> Cost:
    most = Cost()
    for cost in costs:
        most |= cost
    return most


def call_seconds(overall: float, profile: ModelProfile | McpProfile | None, step: Step | None) -> float:
    """One call or request with all its retries. `overall` is the deployment's timeout for it."""
    once = min(overall, (step and step.timeout) or overall, profile.request_timeout if profile else overall)
    pause = profile.retry.max_delay_seconds if profile else 0
    attempts = profile.retry.max_attempts if profile else 1
    tries = step.retry.attempts if step and step.retry else 1
    # A step honours a Retry-After as long as the deployment's timeout.
    return tries * min(overall, attempts * once + (attempts - 1) * pause) + (tries - 1) * max(overall, pause, 5)
