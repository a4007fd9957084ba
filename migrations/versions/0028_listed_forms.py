"""Let a space keep a phrase's plural that never occurs for look-ups, but out of entries and exports."""

from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    """Add the column. A space fills it at its next build."""
    op.execute("ALTER TABLE wordstill.space_alias ADD is_listed boolean NOT NULL DEFAULT true")
