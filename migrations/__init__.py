"""Alembic migrations: every fixed table, view and function of the schema `wordstill`."""

import re
from collections.abc import Iterable
from pathlib import Path


def run_script(revision_file: str) -> None:
    """Execute the .sql file that has the revision's name."""
    from alembic import op

    script = Path(revision_file).with_suffix(".sql").read_text(encoding="utf-8")
    op.get_bind().exec_driver_sql(script, execution_options={"no_parameters": True})


def tables_after(phrase: str, versions: Iterable[str]) -> set[str]:
    """Return the tables and views that these versions' SQL names after `phrase`, a regular expression."""
    scripts = (
        path for version in versions for path in Path(__file__).parent.glob(f"versions/{version}_*.sql")
    )
    naming = re.compile(rf"\b(?:{phrase}) (?:IF (?:NOT )?EXISTS )?(?:wordstill\.)?(\w+)")
    return {name for path in scripts for name in naming.findall(path.read_text(encoding="utf-8"))}
