import gc
import os
from pathlib import Path

import pytest

from tests.support.postgres import Postgres
from tests.support.team import Team


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=("sqlite", "postgresql"),
        default="sqlite",
        help="What the `database` and `team` fixtures run on.",
    )


def pytest_configure():
    # No test speaks TLS, and each HTTP client would load the system's certificates. This folder has none.
    os.environ.pop("SSL_CERT_FILE", None)
    os.environ["SSL_CERT_DIR"] = str(Path(__file__).parent)
    gc.set_threshold(20_000)


def pytest_runtest_logstart():
    # Each test's garbage goes before the next, and what is left is not searched again, so no test meets a long pause.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    url = postgres.create()
    yield url
    postgres.sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture
def database(request, tmp_path):
    """The URL of an empty database, of the kind that `--database` names."""
    if request.config.getoption("database") == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'config/handrail.db'}"


@pytest.fixture
async def team(tmp_path, database):
    async with Team(tmp_path / "config", database) as team:
        yield team
