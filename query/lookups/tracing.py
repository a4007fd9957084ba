"""Trace a result back to the sentences that it came from, and a sentence to its document."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, rows, scalar
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.headwords import headword, reading
from wordstill.query.lookups.samples import sample_pairs, sample_sources


def evidence(store: Store, word: str, neighbour: str, n: int = 5, *, space: str | None = None) -> list[Row]:
    """Return the `n` most similar pairs of a mention of `word` and a mention of `neighbour`.

    Each row has similarity, word_mention and neighbour_mention. A mention has sentence, start, end, source
    and sentence_id. If either word has no token vectors, pairs are chosen by the context that they share,
    and their similarity is None.
    """
    connection = store.connection
    with reading(connection, space) as found:
        first, second = (headword(connection, found, each) for each in (word, neighbour))
        return closest_pairs(connection, found, first, [second], check_count("n", n))


def closest_pairs(
    connection: Connection, space: Space, word: str, neighbours: list[str], n: int
) -> list[Row]:
    """Return, for each of the neighbours, the `n` most similar pairs of its mentions and those of `word`."""
    values = {"space": space.id, "word": word, "neighbours": neighbours, "n": n}
    pairs = sqlfile.load(__file__, "evidence").run(connection, values)
    done = {word, *(row["neighbour"] for row in pairs)}
    return pairs + sample_pairs(connection, space, word, [one for one in neighbours if one not in done], n)


def sources(store: Store, word: str, n: int = 100, *, space: str | None = None, offset: int = 0) -> list[Row]:
    """Return the mentions that a word's vector was built from, each with its document and strategy.

    They come in the order in which they were selected. A word for which none was selected gets a sample of
    the corpus's, whose strategy is "corpus".
    """
    connection = store.connection
    with reading(connection, space) as found:
        own = headword(connection, found, word)
        n, offset = check_count("n", n), check_count("offset", offset, 0)
        selected = "SELECT true FROM wordstill.selection WHERE space_id = %s AND word = %s LIMIT 1"
        if not scalar(connection, selected, [found.id, own]):
            return sample_sources(connection, found, own, n, offset)
        return rows(
            connection,
            'SELECT sentence, span_start AS start, span_end AS "end", sentence_id, document_id, '
            "coalesce(nullif(title, ''), document_id) AS source, strategy, padding, topic "
            "FROM wordstill.selections WHERE space = %s AND word = %s ORDER BY rank LIMIT %s OFFSET %s",
            [found.name, own, n, offset],
        )


def document(store: Store, sentence_id: int, n: int = 100, *, offset: int | None = None) -> Row:
    """Return the document that a sentence is from, with a page of `n` of its `sentences`.

    With no `offset`, the page is the one that contains the sentence.
    """
    found = rows(
        store.connection,
        "SELECT corpus.name AS corpus, user_id AS document_id, title, retired_in IS NOT NULL AS is_replaced, "
        "document.sentences AS length, first_sentence_id, language "
        "FROM wordstill.document JOIN wordstill.corpus ON corpus.id = corpus_id "
        "WHERE document.id = (SELECT document_id FROM wordstill.sentence WHERE id = %s)",
        [sentence_id],
    )
    if not found:
        raise NotFound(
            f"No sentence has the id {sentence_id}. It may have been erased. Look the word up again."
        )
    first = found[0].pop("first_sentence_id")
    if offset is None:
        offset = (sentence_id - first) // check_count("n", n) * n
    else:
        check_count("offset", offset, 0)
    sentences = rows(
        store.connection,
        "SELECT id AS sentence_id, text AS sentence, kind::text, opens_paragraph FROM wordstill.sentence "
        "WHERE id >= %s AND id < %s ORDER BY id",
        [first + offset, first + min(offset + n, found[0]["length"])],
    )
    return found[0] | {"offset": offset, "sentences": sentences}
