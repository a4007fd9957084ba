"""Alembic's entry point. `wordstill.db.server.schema.migrate` supplies the connection and its transaction."""

from alembic import context

connection = context.config.attributes["connection"]
# CREATE SCHEMA IF NOT EXISTS needs a right on the database even when the schema exists.
if not connection.exec_driver_sql("SELECT true FROM pg_namespace WHERE nspname = 'wordstill'").scalar():
    connection.exec_driver_sql("CREATE SCHEMA wordstill")
context.configure(connection=connection, version_table_schema="wordstill")
context.run_migrations()
