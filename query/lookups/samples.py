"""Pick sentences straight from the corpus, for words that have no token vectors."""

from typing import TYPE_CHECKING

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.spaces import Space
from wordstill.query.lookups.forms import terms_of

if TYPE_CHECKING:
    from wordstill.ingest.terms.term import Term

MENTIONS_COMPARED = 50  # Of each word.
CONTEXT_REACH = 6  # Tokens on each side.
MOST_SAMPLED = 1000


def sample_mentions(connection: Connection, corpus: Corpus, term: "Term", n: int, seed: int = 0) -> list[Row]:
    """Return a random sample of the sentences that hold a term, with its span in each."""
    values = {"corpus": corpus.id, "term": term.text, "forms": term.forms_json, "n": n, "seed": seed}
    return [
        {"sentence": row["sentence"], "start": span[0], "end": span[1]} | row
        for row in sqlfile.load(__file__, "mentions").run(connection, values)
        if (span := term.find_in(row["sentence"]))
    ]


def sample_sources(connection: Connection, space: Space, word: str, n: int, offset: int = 0) -> list[Row]:
    """Return a page of a sample of a word's mentions, in all its forms, as rows of `sources`."""
    if space.corpus is None:
        return []
    corpus = find_corpus(connection, space.corpus)
    return [
        {key: row[key] for key in ("sentence", "start", "end", "sentence_id", "document_id", "source")}
        | {"strategy": "corpus", "padding": False, "topic": None}
        for term in terms_of(connection, space, corpus, [word])
        for row in sample_mentions(connection, corpus, term, min(offset + n, MOST_SAMPLED))[offset:]
    ]


def sample_pairs(connection: Connection, space: Space, word: str, neighbours: list[str], n: int) -> list[Row]:
    """Return, for each neighbour, the `n` pairs of its mentions and those of `word` that share most context.

    They are rows of `evidence`, with no similarity.
    """
    if space.corpus is None or not neighbours:
        return []
    corpus = find_corpus(connection, space.corpus)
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
