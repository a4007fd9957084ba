"""List a word's mentions line by line, and the collocates round them. The work is done by SQL functions."""

from typing import Literal

from psycopg import sql

from wordstill.db.connection import Connection, Row, rows, scalar, snapshot
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.spaces import find_space
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_choice, check_count
from wordstill.query.lookups.headwords import headword, reading

Position = Literal["before", "after", "sentence"]
Sort = Literal["random", "document", "left", "right"]
Measure = Literal["logdice", "pmi"]

# These are also the defaults of the SQL functions.
DEFAULT_WINDOW = 3
SORTED_SAMPLE, COLLOCATE_SAMPLE = 500, 2000
WIDEST_WINDOW = 100

_SENTENCES_BY_SENSE = """
    SELECT sense, array_agg(sentence_id) FROM wordstill.sense_mentions
    WHERE space = %s AND word = %s GROUP BY sense
"""


def concordance(
    store: Store,
    word: str,
    n: int = 20,
    *,
    sort: Sort = "random",
    containing: str | None = None,
    position: Position = "sentence",
    window: int = DEFAULT_WINDOW,
    offset: int = 0,
    sample: int = SORTED_SAMPLE,
    exact: bool = False,
    corpus: str | None = None,
    space: str | None = None,
    sense: int | None = None,
) -> list[Row]:
    """Return a line for each of `n` mentions of a word, with the text before it and after it.

    Only mentions that have the word `containing` at `position` are listed. A `sort` other than random orders
    a `sample` of the lines, or all if that is 0. All forms of the word count, unless `exact`. Every row has
    the `total` number of lines, which may be an estimate. `sense` keeps the sentences of one stored sense.
    """
    values: Row = {"sort": check_choice("--sort", sort, Sort), "exact": exact, "n": check_count("-n", n)}
    values |= {"skip": check_count("--offset", offset, 0), "sample": check_count("--sample", sample, 0)}
    values |= placing(position, window) | {"containing": None, "among": None}
    words = {"word": word} | ({"containing": containing} if containing else {})
    if sense is not None:
        if corpus not in (None, find_space(store.connection, space).corpus):
            raise InputError(f"Senses belong to a space. Name one of the corpus {corpus} with --space.")
        space, values["among"] = _sentences_of_sense(store.connection, space, word, sense)
    return call(store.connection, "list_lines", corpus, space, words, values)


def _sentences_of_sense(
    connection: Connection, space: str | None, word: str, sense: int
) -> tuple[str, list[int]]:
    """Return the space's name, and the ids of a stored sense's sentences."""
    with reading(connection, space) as found:
        own = headword(connection, found, word)
        senses = dict(connection.execute(_SENTENCES_BY_SENSE, [found.name, own]).fetchall())
    if not senses:
        command = ["distil", "senses", own, "--space", found.name]
        raise NotFound(f"{own!r} has no stored senses. This finds them:", command=command)
    if sense not in senses:
        raise NotFound(f"{own!r} has no sense {sense}. It has: {', '.join(map(str, sorted(senses)))}.")
    return found.name, senses[sense]


def contrast(
    store: Store,
    first: str,
    second: str,
    k: int = 10,
    *,
    position: Position = "sentence",
    window: int = DEFAULT_WINDOW,
    sample: int = COLLOCATE_SAMPLE,
    corpus: str | None = None,
    space: str | None = None,
) -> list[Row]:
    """Return the collocates that tell two words apart: up to `k` of the first, and then of the second."""
    values = {"k": check_count("-k", k), "sample": check_count("--sample", sample, 0)}
    words = {"first": first, "second": second}
    return call(store.connection, "contrast", corpus, space, words, values | placing(position, window))


def corpus_to_read(connection: Connection, corpus: str | None, space: str | None) -> Corpus:
    """Return the corpus called `corpus`, or else that of `space`, or else the last one ingested."""
    if space is not None:
        found = find_space(connection, space)
        if corpus is None and (corpus := found.corpus) is None:
            raise NotFound(f"The space {space} has no corpus, and so no sentences. Name one with --corpus.")
    return find_corpus(connection, corpus)


def placing(position: str, window: int) -> Row:
    """Check where another word is to stand, and return that as arguments for the SQL functions."""
    if not 1 <= window <= WIDEST_WINDOW:
        raise InputError(f"--window must be between 1 and {WIDEST_WINDOW}, not {window:,}.")
    return {"side": check_choice("--position", position, Position), "reach": window}


def call(
    connection: Connection, function: str, corpus: str | None, space: str | None, words: Row, values: Row
) -> list[Row]:
    """Return the rows of a SQL function. If there are none because the corpus lacks a word, say so."""
    from wordstill.ingest.text.sentences import normalise

    with snapshot(connection):
        own = corpus_to_read(connection, corpus, space)
        words = {name: normalise(word) for name, word in words.items()}
        given = values | words | {"corpus": own.name, "space": space}
        named = (sql.SQL("{} => {}").format(sql.Identifier(name), sql.Placeholder(name)) for name in given)
        statement = sql.SQL("SELECT * FROM {}({})").format(
            sql.Identifier("wordstill", function), sql.SQL(", ").join(named)
        )
        if found := rows(connection, statement, given):
            return found
        written = {name: _as_written(connection, own, space, word) for name, word in words.items()}
        return [] if given.get("exact") or written == words else rows(connection, statement, given | written)


def _as_written(connection: Connection, corpus: Corpus, space: str | None, word: str) -> str:
    """Return the word, or its plural if the corpus has only that. Raise NotFound if it has neither."""
    from wordstill.ingest.terms.spelling import require_term

    first = "SELECT true FROM wordstill.concordance(%s, 1, corpus => %s, space => %s)"
    if scalar(connection, first, [word, corpus.name, space]):
        return word
    return " ".join(require_term(connection, corpus, word).forms[0].tokens)
