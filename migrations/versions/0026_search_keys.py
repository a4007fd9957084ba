"""Index spellings without accents, hyphens and spaces, so that a search finds a term however it is typed."""

from alembic import op

revision = "0026"
down_revision = "0025"

KEY = r"normalize(regexp_replace(normalize(translate({}, 'øłđ -', 'old'), NFD), '[\u0300-\u036f]', '', 'g'))"


def upgrade() -> None:
    """Index the words, their other forms, and the words of verdicts."""
    for table, space, spelling in [
        ("space_word", "(space_id + 0)", "word"),
        ("space_alias", "(space_id + 0)", "alias"),
        ("verdict", "(space || '')", "headword"),
    ]:
        columns = f"{space}, ({KEY.format(spelling)})"
        op.execute(f"CREATE INDEX {table}_search_key ON wordstill.{table} ({columns})")
