"""The deployment's limits, and the part of them that an agent may lower."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from runtime.config.values import DAY, HOUR, Count, Dollars, Duration, Model, Seconds, SmallCount, Timeout, Whole

Repeats = Annotated[Whole, Field(ge=2)]


class TurnLimits(Model):
    rounds: Count = 99
    timeout: Duration = 240.0
    tokens: Count = 500_000
    repeats: Repeats = 3


class FiringLimits(Model):
    turns: Count = 10
    timeout: Duration = 900.0
    tokens: Count = 2_000_000


class FunctionLimits(Model):
    calls: Count = 1000
    items: Count = 1000
    parallel: Count = 8


class DelegationLimits(Model):
    wait: Seconds = 30.0
    timeout: Duration = 240.0
    depth: Annotated[Count, Field(le=16)] = 3
    children: Count = 8


class RecoveryLimits(Model):
    lease: Duration = 60.0
    max_failures: Count = 10
    give_up_after: Duration = HOUR


class SpendLimits(Model):
    day: Dollars | None = None
    month: Dollars | None = None


class Execution(Model):
    concurrency: SmallCount = 4
    queue_limit: Annotated[Whole, Field(ge=0, le=65_536)] = 16
    backlog: Count = 100_000
    run_timeout: Timeout = 300.0
    model_timeout: Timeout = 60.0
    tool_timeout: Timeout = 30.0
    max_steps: SmallCount = 32
    model_requests_per_step: SmallCount = 4
    tool_calls_per_step: SmallCount = 3
    turn: TurnLimits = TurnLimits()
    firing: FiringLimits = FiringLimits()
    function: FunctionLimits = FunctionLimits()
    delegation: DelegationLimits = DelegationLimits()
    recovery: RecoveryLimits = RecoveryLimits()
    abandon_after: Duration = 31 * DAY
    spend: SpendLimits = SpendLimits()


class LoweredTurn(Model):
    rounds: Count | None = None
    timeout: Duration | None = None
    tokens: Count | None = None
    repeats: Repeats | None = None


class AgentLimits(Model):
    turn: LoweredTurn = LoweredTurn()
    spend: SpendLimits = SpendLimits()

    @model_validator(mode="before")
    @classmethod
    def _nest(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        rest = dict(given)
        for group, model in (("turn", LoweredTurn), ("spend", SpendLimits)):
            flat = {key: rest.pop(key) for key in model.model_fields if key in rest}
            if flat and group in rest:
                raise ValueError(f"put {', '.join(flat)} under `{group}`, beside the others")
            if flat:
                rest[group] = flat
        return rest
