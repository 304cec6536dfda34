"""`python -m tests.support.first_migration` writes the first migration out from the schema.

That is right only until the first release. From then on, a change to the schema is a new migration.
"""

import subprocess
import sys
from pathlib import Path

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from runtime.store import schema
from runtime.store.database import REVISION
from runtime.store.schema import Plain

FILE = Path(schema.__file__).with_name("migrations") / "versions/v0001_first.py"
HEAD = '''"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
'''


def _render(kind, item, context):
    return kind == "type" and isinstance(item, Plain) and "sa.Text()"


def write():
    assert REVISION == "0001", "There are later migrations, so the first must stay as it is."
    with create_engine("sqlite://").connect() as empty:
        operations = produce_migrations(MigrationContext.configure(empty), schema.metadata).upgrade_ops
    lines = [line for line in render_python_code(operations, render_item=_render).splitlines() if "###" not in line]
    FILE.write_text(HEAD + "\n".join(lines) + "\n")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", FILE], check=True)


if __name__ == "__main__":
    write()
