"""The ranges of the settings under `execution`."""

import pytest
from pydantic import ValidationError

from runtime.config.limits import Execution

COUNTS = ("concurrency", "max_steps", "model_requests_per_step", "tool_calls_per_step")
TIMEOUTS = ("run_timeout", "model_timeout", "tool_timeout")
RANGES = (
    [(name, (1, 1024), (0, 1025)) for name in COUNTS]
    + [(name, (0.1, 3600), (0, 3601)) for name in TIMEOUTS]
    + [("queue_limit", (0, 65_536), (-1, 65_537))]
)


@pytest.mark.parametrize(("name", "ends", "beyond"), RANGES)
def test_each_end_of_a_range_is_taken_and_a_value_past_it_is_refused_by_name(name, ends, beyond):
    assert tuple(getattr(Execution.model_validate({name: value}), name) for value in ends) == ends
    for value in beyond:
        with pytest.raises(ValidationError, match=name):
            Execution.model_validate({name: value})
