"""Opening a database."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from runtime.store import database
from runtime.store.database import StoreError
from runtime.store.schema import metadata
from tests.support.stores import start

DEFINITIONS = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL",
    "postgresql": "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
}


def definitions(connection):
    """Alembic compares neither an index's condition nor SQLite's table options. Columns may be in any order."""
    found = connection.scalars(text(DEFINITIONS[connection.dialect.name]))
    return sorted(sorted(line.strip(" \t,").replace('"', "") for line in each.splitlines()) for each in found)


async def test_the_migrations_give_the_schema(store):
    def compare(connection):
        created = definitions(connection)
        metadata.drop_all(connection)
        connection.execute(text("DELETE FROM alembic_version"))
        database.upgrade(connection)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert (definitions(connection), database.revision(connection)) == (created, database.REVISION)

    await store.read(compare)


async def test_a_database_from_a_newer_version_is_left_alone(url, store, open_store):
    await store.write(lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(StoreError, match="A newer Handrail wrote this database"):
        await open_store(url)


@pytest.mark.parametrize("exists", [False, True])
async def test_a_sqlite_database_is_durable_and_private_to_its_owner(tmp_path, open_store, exists):
    file = tmp_path / "50% of it?.db"
    if exists:
        file.touch()
        file.chmod(0o664)
    store = await open_store(f"sqlite:///{file}", as_bot=True)
    await store.commit(start("a"))
    modes = {each.name.removeprefix(file.name): each.stat().st_mode & 0o777 for each in tmp_path.iterdir()}
    assert modes == dict.fromkeys(("", "-wal", "-shm", ".lock"), 0o600)
    assert await store.read(lambda connection: connection.scalar(text("PRAGMA synchronous"))) == 2
    assert database.sqlite_file(store.url) == file


async def test_what_cannot_be_a_database_is_refused_with_the_cause(tmp_path, open_store):
    (tmp_path / "notes").write_text("These are only notes. " * 100)
    causes = {"notes": "not a database", "notes/handrail.db": "exists", "": "is not a file"}
    for name, cause in causes.items():
        with pytest.raises(StoreError, match=cause):
            await open_store(f"sqlite:///{tmp_path}/{name}")
    with pytest.raises(StoreError, match="would lose every run"):
        await open_store("sqlite:///:memory:")
