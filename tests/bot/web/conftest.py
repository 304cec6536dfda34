import pytest

from tests.support.front import serving


@pytest.fixture
async def api(tmp_path):
    async with serving(tmp_path) as client:
        yield client
