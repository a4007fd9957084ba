"""Drop the two functions that have no file in `db/schema/`, where the others are kept from here on."""

from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    """Drop them."""
    op.execute("DROP FUNCTION wordstill.search, wordstill.add_width")
