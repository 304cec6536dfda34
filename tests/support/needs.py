"""Programs that some tests need."""

import os

import pytest


def missing(advice):
    """Skips the test, except in CI, where a skip would hide it for good."""
    __tracebackhide__ = True
    (pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip)(advice)
