"""Give each word its vector in a cached prompt. That is also its one token vector, so it is stored once."""

from collections.abc import Sequence
from functools import partial

from wordstill.db.bulk import batched
from wordstill.db.connection import Row, scalar
from wordstill.db.drafts import Draft
from wordstill.db.spaces import find_space, words_in
from wordstill.db.vectors import Vectors
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.precisions import bits_of
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.ingest.terms.term import Term

_LENDER = """
    SELECT other.name FROM wordstill.space AS own JOIN wordstill.space AS other USING (encoder_id, corpus_id)
    WHERE own.id = %s AND other.published_at IS NOT NULL AND other.precision_bits >= %s
    ORDER BY other.name = own.name DESC, other.id DESC LIMIT 1
"""


def encode_cached_prompts(draft: Draft, vectors: TokenVectors, terms: Sequence[Term], reuse: bool) -> int:
    """Write the terms' vectors, and return how many were encoded. The others come from an earlier space.

    With `reuse`, the draft keeps those of the space that it replaces.
    """
    connection, template = draft.connection, str(vectors.setup.encodings[0].template)
    draft.set(encoder_id=vectors.encoder_id)
    bits: set[int] = set()
    lent: frozenset[str] = frozenset()
    if name := scalar(connection, _LENDER, [draft.id, vectors.least_bits]):
        lender, lent = find_space(connection, name), frozenset(words_in(connection, name))
        lent &= {term.text for term in terms}
        bits.add(lender.precision_bits or 0)
        if reuse and name == draft.name:
            draft.kept = lent
        else:
            draft.copy_vectors(lender, list(lent))
    rows: list[Row] = []
    for term in (term for term in terms if term.text not in lent):
        text, start, end = Target.prompt(template, term.usual_spelling)
        rows.append({"word": term.text, "text": text, "start": start, "end": end})

    def keep(batch: list[Row], encoded: Encoded) -> None:
        draft.write_vectors(Vectors([row["word"] for row in batch], encoded.vectors[0]))
        bits.add(bits_of(encoded.precision))

    made = vectors.encode_rows(partial(batched, rows), keep, len(rows), "words") if rows else 0
    draft.set(precision_bits=min(bits, default=None))
    return made
