"""Corpora: documents, sentences, the mention index, terms and PMI."""

import sys

from alembic import op
from psycopg import sql

from wordstill.migrations import run_script

revision = "0001"
down_revision = None

# lower() follows the server's locale, and may know only ASCII. A table of letters gives every server
# the same answer as `wordstill.ingest.tokens.fold`.
FOLD = r"""
CREATE FUNCTION wordstill.fold(word text) RETURNS text LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN btrim(regexp_replace(
    CASE WHEN octet_length(word) = length(word) THEN lower(word COLLATE "C")
         ELSE translate(regexp_replace(normalize(word) COLLATE "C", '(?<=[Ά-ώ])Σ(?![Ά-ώ])', 'ς', 'g'), {}, {})
    END COLLATE "C", '[ \t\n\r]+', ' ', 'g'))
"""


def upgrade() -> None:
    capitals = [letter for letter in map(chr, range(sys.maxunicode + 1)) if letter.lower() != letter]
    before = "’\N{NO-BREAK SPACE}" + "".join(capitals)
    after = "' " + "".join(letter.lower()[0] for letter in capitals)
    fold = sql.SQL(FOLD).format(before, after).as_string()
    op.get_bind().exec_driver_sql(fold, execution_options={"no_parameters": True})
    run_script(__file__)
