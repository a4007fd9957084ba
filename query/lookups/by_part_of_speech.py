"""Keep only those results of a look-up that have one part of speech, tagging them on demand."""

from collections.abc import Callable

from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space
from wordstill.ingest.terms.parts_of_speech import PartOfSpeech, parts_of_speech
from wordstill.query.lookups.filters import check_choice
from wordstill.query.lookups.forms import terms_of

TAGGED_AT_ONCE = 50
LEAST_SEARCHED = 1000  # A rare part of speech may be looked for among this many words, or ten times k.


def first_with_pos(
    connection: Connection, space: Space, nearest: Callable[[int], list[Row]], k: int, pos: str | None
) -> list[Row]:
    """Return the first `k` rows whose neighbour has the part of speech `pos`, ranked afresh.

    `nearest` gives the best rows, as many as it is asked for. With no `pos`, every row passes.
    """
    if pos is None:
        return nearest(k)
    check_choice("--pos", pos, PartOfSpeech)
    if space.corpus is None:
        raise InputError(f"{space.name} has no corpus, so there are no sentences to tag. Leave out --pos.")
    corpus = find_corpus(connection, space.corpus)
    kept: list[Row] = []
    seen: set[str] = set()
    for depth in (max(k, space.thesaurus_depth or 0), max(10 * k, LEAST_SEARCHED)):
        rows = [row for row in nearest(depth) if row["neighbour"] not in seen]
        while rows and len(kept) < k:
            batch, rows = rows[:TAGGED_AT_ONCE], rows[TAGGED_AT_ONCE:]
            words = [row["neighbour"] for row in batch]
            tags = parts_of_speech(connection, corpus, terms_of(connection, space, corpus, words))
            kept += [row for row in batch if tags.get(row["neighbour"]) == pos]
            seen.update(words)
        if len(kept) >= k:
            break
    return [row | {"rank": rank} for rank, row in enumerate(kept[:k], 1)]
