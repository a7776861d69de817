"""Runs the revisions inside the transaction that `mpvsm db upgrade` holds."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="mpvsm_store"
)
context.run_migrations()
