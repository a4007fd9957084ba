"""Give each word its vector in a cached prompt. That is also its one token vector, so it is stored once."""

from collections.abc import Sequence
from functools import partial

from wordstill.db.bulk import batched
from wordstill.db.connection import Row, column
from wordstill.db.drafts import Draft
from wordstill.db.spaces import find_space
from wordstill.db.vectors import Vectors
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.precisions import bits_of
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.ingest.terms.term import Term

_LENDERS = """
    SELECT other.name FROM wordstill.space AS own JOIN wordstill.space AS other USING (encoder_id, corpus_id)
    WHERE own.id = %s AND other.published_at IS NOT NULL AND other.precision_bits >= %s
    ORDER BY other.id DESC LIMIT 1
"""


def encode_cached_prompts(draft: Draft, vectors: TokenVectors, terms: Sequence[Term]) -> int:
    """Write the terms' vectors, and return how many were encoded. The others come from an earlier space."""
    connection, template = draft.connection, str(vectors.setup.encodings[0].template)
    draft.set(encoder_id=vectors.encoder_id)
    bits: set[int] = set()
    for name in column(connection, _LENDERS, [draft.id, vectors.least_bits]):
        draft.copy_vectors(lender := find_space(connection, name), [term.text for term in terms])
        bits.add(lender.precision_bits or 0)
    done = draft.words_with_vectors()
    targets = {term.text: Target.prompt(template, term.usual_spelling) for term in terms}
    rows: list[Row] = [
        {"word": word, "text": text, "start": start, "end": end}
        for word, (text, start, end) in targets.items()
        if word not in done
    ]

    def keep(batch: list[Row], encoded: Encoded) -> None:
        draft.write_vectors(Vectors([row["word"] for row in batch], encoded.vectors[0]))
        bits.add(bits_of(encoded.precision))

    made = vectors.encode_rows(partial(batched, rows), keep, len(rows), "words") if rows else 0
    draft.set(precision_bits=min(bits, default=None))
    return made
