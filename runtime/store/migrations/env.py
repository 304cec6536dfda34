"""Alembic's entry point. `database.migrate` passes the connection, inside a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
