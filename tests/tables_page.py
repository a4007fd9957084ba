"""Write docs/background/tables.md from the tables of a new store: python tests/tables_page.py

The page's introduction and each table's description are written by hand, and are kept.
"""

import re
import tempfile
from pathlib import Path

from wordstill import db

PAGE = Path(__file__).parents[1] / "docs/background/tables.md"
UNDESCRIBED = "Say here what the table holds."
_COLUMNS = """
    SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull,
           EXISTS (SELECT FROM pg_constraint
                   WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey)),
           (SELECT other.relname FROM pg_constraint JOIN pg_class AS other ON other.oid = confrelid
            WHERE conrelid = attrelid AND conkey = ARRAY[attnum])
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
    WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r' AND relname <> 'alembic_version'
    ORDER BY 1, attnum
"""
_SHORTER = {"timestamp with time zone": "timestamptz", "double precision": "float8"}


def render(connection, page):
    """Return the page with a row for each table that the store has. Tables that it lists keep their order."""
    introduction, rule, rows = page.partition("|---|---|---|\n")
    described = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", rows, re.MULTILINE))
    columns = {table: [] for table in described}
    for table, name, kind, is_required, is_key, refers_to in connection.execute(_COLUMNS):
        shown = f"**{name}**" if is_key else name
        kind = f"→ {refers_to}" if refers_to else _SHORTER.get(kind, kind)
        columns.setdefault(table, []).append(f"{shown} `{kind}{'' if is_required else '?'}`")
    return (introduction + rule) + "".join(
        f"| `{table}` | {described.get(table, UNDESCRIBED)} | {', '.join(listed)} |\n"
        for table, listed in columns.items()
        if listed
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        try:
            with db.open_store(folder) as store:
                PAGE.write_text(render(store.connection, PAGE.read_text()))
        finally:
            db.stop(folder)
