import pytest

from tests.support.team import Team


@pytest.fixture
async def team(tmp_path):
    async with Team(tmp_path / "config") as team:
        yield team
