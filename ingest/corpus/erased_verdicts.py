"""Delete what users have stored of erased text: verdicts on its words, and imported quotations of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordstill.db import sqlfile
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.connection import Connection, Row, column
from wordstill.db.corpora import Corpus, all_corpora
from wordstill.db.spaces import all_spaces
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.text.tokens import tokeniser


@contextmanager
def forgetting_verdicts(connection: Connection, corpus: Corpus, counts: dict[str, int]) -> Iterator[None]:
    """Surround an erasure, and then delete each verdict on a term that it took out, wholly or in part.

    A term that the corpus never had was typed by the user, and stays. If the whole corpus went, so does one
    that another corpus has, or an ordinary word of a space. The number goes into `counts`.
    """
    sqlfile.load(__file__, "forget_quotations").run(connection, {"corpus": corpus.id})
    named = sqlfile.load(__file__, "verdict_terms").run(connection, {"corpus": corpus.id})
    before = _traces(connection, corpus, named)
    yield
    corpora = all_corpora(connection)
    if not (left := [one for one in corpora if one.id == corpus.id]):
        before = [set() if row["is_ordinary"] else had for row, had in zip(named, before, strict=True)]
    after = [_traces(connection, one, named) for one in left or corpora]
    gone = [
        row
        for row, had, *has in zip(named, before, *after, strict=True)
        if had.difference(*has) and row["term"] not in set().union(*has)
    ]
    values = {"spaces": [row["space"] for row in gone], "terms": [row["term"] for row in gone]}
    if deleted := sqlfile.load(__file__, "erase_verdicts").run(connection, values):
        counts["verdicts"] = len(deleted)
        for space in (space for space in all_spaces(connection) if space.name in values["spaces"]):
            assemble_concepts(connection, space.name, space.id, match_labels=False)


def _traces(connection: Connection, corpus: Corpus, named: list[Row]) -> list[set[str]]:
    """Return what the corpus has of each term: the term itself if any form occurs, and any of its tokens."""
    own = tokeniser(corpus.language, corpus.rules)
    tokens = {form: own.tokens(own.spelling(form)) for row in named for form in row["forms"]}
    stored = "SELECT folded FROM wordstill.token WHERE corpus_id = %s AND folded = ANY (%s)"
    known = set(column(connection, stored, [corpus.id, list(set().union(*tokens.values()))]))
    phrases = [form for form in tokens if len(tokens[form]) > 1]
    terms = find_terms(connection, corpus, phrases, Matching(plurals=False))
    known |= {text for text, term in terms.items() if term}
    return [
        known.intersection(tokens[row["term"]])
        | {row["term"] for form in row["forms"] if own.spelling(form) in known}
        for row in named
    ]
