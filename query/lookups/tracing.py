"""Trace a result back to the sentences that it came from, and a sentence to its document."""

from wordstill.db import sqlfile
from wordstill.db.connection import Row, rows, scalar
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.forms import sample_mentions, terms_of
from wordstill.query.lookups.headwords import headword, reading

# For words that have no token vectors, sentences are picked straight from the corpus.
MENTIONS_COMPARED = 50  # Of each word.
CONTEXT_REACH = 6  # Tokens on each side.
MOST_SAMPLED = 1000

_SELECTED = """
    SELECT sentence, span_start AS start, span_end AS "end", sentence_id, document_id,
           coalesce(nullif(title, ''), document_id) AS source, strategy, padding, topic
    FROM wordstill.selections WHERE space = %s AND word = %s ORDER BY rank LIMIT %s OFFSET %s
"""


def evidence(store: Store, word: str, neighbour: str, n: int = 5, *, space: str | None = None) -> list[Row]:
    """Return the `n` most similar pairs of a mention of `word` and a mention of `neighbour`.

    Each row has similarity, word_mention and neighbour_mention. A mention has sentence, start, end, source
    and sentence_id. If either word has no token vectors, pairs are chosen by the context that they share,
    and their similarity is None.
    """
    with reading(store.connection, space) as found:
        first, second = (headword(store.connection, found, each) for each in (word, neighbour))
        return closest_pairs(found, first, [second], check_count("n", n))


def closest_pairs(space: Space, word: str, neighbours: list[str], n: int) -> list[Row]:
    """Return, for each of the neighbours, the `n` most similar pairs of its mentions and those of `word`."""
    values = {"space": space.id, "word": word, "neighbours": neighbours, "n": n}
    pairs = sqlfile.load(__file__, "evidence").run(space.connection, values)
    done = {word, *(row["neighbour"] for row in pairs)}
    return pairs + _sample_pairs(space, word, [one for one in neighbours if one not in done], n)


def _sample_pairs(space: Space, word: str, neighbours: list[str], n: int) -> list[Row]:
    """Return, for each neighbour, the `n` pairs of its mentions and those of `word` that share most context.

    They are rows of `evidence`, with no similarity.
    """
    if space.corpus is None or not neighbours:
        return []
    corpus = find_corpus(connection := space.connection, space.corpus)
    terms = terms_of(connection, space, corpus, [word, *neighbours])
    if not terms or terms[0].text != word:
        return []
    values = {"terms": [term.text for term in terms], "forms": [term.forms_json for term in terms], "n": n}
    values |= {"corpus": corpus.id, "words": corpus.words, "reach": CONTEXT_REACH}
    values["sample"] = min(max(n, MENTIONS_COMPARED), MOST_SAMPLED)

    def with_span(mention: Row) -> Row:
        spans = terms[0].tokeniser.spans(mention["sentence"])
        first, last = mention.pop("first_token"), mention.pop("last_token")
        return mention | {"start": spans[first - 1][0], "end": spans[last - 1][1]}

    return [
        {"neighbour": row["neighbour"], "similarity": None}
        | dict(zip(("word_mention", "neighbour_mention"), map(with_span, row["mentions"]), strict=True))
        for row in sqlfile.load(__file__, "shared_contexts").run(connection, values)
    ]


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
        if scalar(connection, selected, [found.id, own]):
            return rows(connection, _SELECTED, [found.name, own, n, offset])
        if found.corpus is None:
            return []
        corpus = find_corpus(connection, found.corpus)
        return [
            {key: row[key] for key in ("sentence", "start", "end", "sentence_id", "document_id", "source")}
            | {"strategy": "corpus", "padding": False, "topic": None}
            for term in terms_of(connection, found, corpus, [own])
            for row in sample_mentions(connection, corpus, term, min(offset + n, MOST_SAMPLED))[offset:]
        ]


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
    sentences = rows(
        store.connection,
        "SELECT id AS sentence_id, text AS sentence, kind::text, opens_paragraph FROM wordstill.sentence "
        "WHERE id >= %s AND id < %s ORDER BY id",
        [first + check_count("offset", offset, 0), first + min(offset + n, found[0]["length"])],
    )
    return found[0] | {"offset": offset, "sentences": sentences}
