"""Alembic migrations, which make the store's tables. Its views and functions are in `db/schema/`."""

from pathlib import Path


def run_script(revision_file: str) -> None:
    """Execute the .sql file that has the revision's name."""
    from alembic import op

    script = Path(revision_file).with_suffix(".sql").read_text(encoding="utf-8")
    op.get_bind().exec_driver_sql(script, execution_options={"no_parameters": True})
