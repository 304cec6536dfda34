import pytest

from runtime.clock import Clock
from runtime.store.store import Store


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    return f"sqlite:///{tmp_path}/handrail.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
async def open_store():
    """Each store is as a process of its own."""
    opened = []

    async def open_store(url, clock=None, **options):
        opened.append(await Store(url, clock or Clock()).open(**options))
        return opened[-1]

    yield open_store
    for store in opened:
        await store.close()


@pytest.fixture
async def store(url, open_store):
    return await open_store(url)
