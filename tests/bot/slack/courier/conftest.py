import pytest

from tests.support.post_office import post_office


@pytest.fixture
async def office(tmp_path):
    async with post_office(tmp_path, ops_channel="#agent-ops") as office:
        yield office
