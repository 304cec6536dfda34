import pytest

from tests.support.desk import open_desk


@pytest.fixture
async def desk(tmp_path):
    async with open_desk(tmp_path) as desk:
        yield desk


@pytest.fixture
def slack(desk):
    return desk.slack
