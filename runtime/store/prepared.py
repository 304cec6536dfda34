"""Running the statements that every turn needs. For these, SQLAlchemy's work on each call outweighs SQLite's own."""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect
from sqlalchemy.exc import DBAPIError

from runtime.ports import Json

Shape = tuple[tuple[str, int | None], ...]
"""Each parameter's name, and for a list its length."""


class _Plan:
    def __init__(self, dialect: Dialect, statement: Any, shape: Shape) -> None:
        # Each value is a marker of itself, so the compiled parameters show where it goes.
        markers = {name: _Slot(name) if n is None else [_Slot((name, i)) for i in range(n)] for name, n in shape}
        compiled = statement.compile(dialect=dialect, column_keys=list(markers))
        expanded = compiled.construct_expanded_state(markers)
        processors = {name: bind.type.bind_processor(dialect) for bind, name in compiled.bind_names.items()}
        processors |= expanded.processors
        self.sql: str = expanded.statement
        slots = [expanded.parameters[name] for name in expanded.positiontup]
        self._keys = [slot.key if isinstance(slot, _Slot) else at for at, slot in enumerate(slots)]
        self._constants = {at: slot for at, slot in enumerate(slots) if not isinstance(slot, _Slot)}
        self._lists = [name for name, length in shape if length is not None]
        self._processed = [(at, each) for at, name in enumerate(expanded.positiontup) if (each := processors.get(name))]
        self.row: Callable[[Any], Any] | None = None

    def values(self, given: dict[Any, Any]) -> list[Any]:
        if self._constants or self._lists:
            items = {(name, index): item for name in self._lists for index, item in enumerate(given[name])}
            given = given | self._constants | items
        values = list(map(given.__getitem__, self._keys))
        for at, process in self._processed:
            values[at] = process(values[at])
        return values


class _Slot:
    def __init__(self, key: str | tuple[str, int]) -> None:
        self.key = key


_plan = lru_cache(maxsize=1024)(_Plan)


def sqlite_of(connection: Connection) -> sqlite3.Connection | None:
    """None for an async driver."""
    driver = connection.connection.dbapi_connection
    return driver if isinstance(driver, sqlite3.Connection) else None


def run(connection: Connection, statement: Any, *parameters: Json) -> Sequence[Any]:
    """Once for each mapping, and those have the same keys. `statement` is a constant. A boolean may read as 0 or 1."""
    if (driver := sqlite_of(connection)) is None:
        result = connection.execute(statement, parameters)
        return result.all() if result.returns_rows else ()
    shape = tuple([(name, len(value) if type(value) is list else None) for name, value in parameters[0].items()])
    plan = _plan(connection.dialect, statement, shape)
    try:
        if len(parameters) > 1:
            driver.executemany(plan.sql, map(plan.values, parameters))
            return ()
        cursor = driver.execute(plan.sql, plan.values(parameters[0]))
        rows = cursor.fetchall()
    except sqlite3.Error as error:
        raise DBAPIError.instance(plan.sql, None, error, sqlite3.Error) from error
    if rows and plan.row is None:
        row: Any = namedtuple("row", [column[0] for column in cursor.description], rename=True)  # type: ignore[misc]
        plan.row = row._make
    return list(map(plan.row, rows)) if plan.row else ()
