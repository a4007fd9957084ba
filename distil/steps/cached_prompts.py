"""Give each word its vector in a cached prompt. That is also its one token vector, so it is stored once."""

from collections.abc import Sequence
from functools import partial

from psycopg.types.json import Jsonb

from wordstill.db.bulk import batched
from wordstill.db.connection import Row, scalar
from wordstill.db.drafts import Draft
from wordstill.db.spaces import find_space, words_in
from wordstill.db.vectors import Vectors, unit
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.precisions import bits_of
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.distil.steps.run import Run
from wordstill.ingest.terms.term import Term

_LENDER = """
    SELECT other.name FROM wordstill.space AS own JOIN wordstill.space AS other USING (encoder_id, corpus_id)
    WHERE own.id = %s AND other.published_at IS NOT NULL AND other.precision_bits >= %s AND other.recipe @> %s
      AND (other.recipe @> %s OR other.name = %s)
    ORDER BY other.name = own.name DESC, other.id DESC LIMIT 1
"""


def encode_cached_prompts(run: Run, draft: Draft, vectors: TokenVectors, terms: Sequence[Term]) -> int:
    """Write the terms' vectors, and return how many were encoded. The others come from an earlier space.

    That space must have spelt its words alike, so be of the same text. Only an update keeps what it has.
    """
    connection, template = draft.connection, str(vectors.setup.encodings[0].template)
    draft.set(encoder_id=vectors.encoder_id)
    settings = {name: draft.recipe.settings[name] for name in ("pooling", "ordinary_case")}
    alike = Jsonb(settings), Jsonb({"corpus_revision": draft.recipe.corpus_revision})
    name = scalar(
        connection, _LENDER, [draft.id, vectors.least_bits, *alike, draft.name if run.reuse else None]
    )
    bits: set[int] = set()
    lent: frozenset[str] = frozenset()
    if name and not run.fresh:
        lender, lent = find_space(connection, name), frozenset(words_in(connection, name))
        lent &= {term.text for term in terms}
        bits.add(lender.precision_bits or 0)
        if run.reuse and name == draft.name:
            draft.kept = lent
        else:
            draft.copy_vectors(lender, list(lent))
    rows: list[Row] = []
    for term in (term for term in terms if term.text not in lent):
        text, start, end = Target.prompt(template, term.usual_spelling)
        rows.append({"word": term.text, "text": text, "start": start, "end": end})

    def keep(batch: list[Row], encoded: Encoded) -> None:
        values = encoded.vectors[0] if settings["pooling"] == "mean" else unit(encoded.vectors[0])
        draft.write_vectors(Vectors([row["word"] for row in batch], values))
        bits.add(bits_of(encoded.precision))

    made = vectors.encode_rows(partial(batched, rows), keep, len(rows), "words") if rows else 0
    draft.set(precision_bits=min(bits, default=None))
    return made
