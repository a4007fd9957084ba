"""Find the pairs of terms that a corpus itself declares equal, in brackets and in definition lists."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wordstill.db.connection import Connection, snapshot
from wordstill.db.corpora import Corpus
from wordstill.db.relations import Relation
from wordstill.ingest.terms.abbreviations import abbreviates, abbreviations_in
from wordstill.ingest.text.tokens import tokeniser

MOST_FOR_A_TERM = 3

_WITH_BRACKETS = """
    SELECT id, text FROM wordstill.sentence
    WHERE id > %(first)s AND id <= (SELECT indexed_to FROM wordstill.corpus WHERE id = %(corpus)s)
      AND NOT retired AND (strpos(text, '(') > 0 OR strpos(text, '（') > 0)
"""
_DEFINITIONS = (
    "SELECT document_id, term, definition, sentence_id FROM wordstill.definitions WHERE corpus = %s"
)
_USES = """
    SELECT text, folded, occurrences FROM wordstill.token
    JOIN wordstill.token_count ON token_count.corpus_id = token.corpus_id AND token_id = id
    WHERE token.corpus_id = %s AND folded IN (SELECT unnest(%b::text[]))
"""
_CROSS_REFERENCE = re.compile(r"(?:see|siehe|véase|voir|vedi|zie|veja|→):? (.+)", re.IGNORECASE)
_FIRST_CLAUSE = re.compile(r".*?(?= \(|[,;:] | [-–—] |\.?$)")


class Equivalent(NamedTuple):
    """Two terms, and a sentence that equates them. Of an abbreviation, `term` is the short form."""

    term: str
    other: str
    relation: Relation
    sentence_id: int
    uses: int = 0  # Of the term as it was written there, if it is one token.
    uses_in_any_case: int = 0  # CAT is seldom what cat means.


def find_equivalents(connection: Connection, corpus: Corpus) -> list[Equivalent]:
    """Return the abbreviations that a corpus defines, and its glossaries' cross-references, folded.

    A term keeps only the few that are given most often.
    """
    fold = tokeniser(corpus.language, corpus.rules).fold
    found = [*_in_definition_lists(connection, corpus), *_in_brackets(connection, corpus)]
    uses: dict[str, int] = {}
    uses_in_any_case: Counter[str] = Counter()
    for text, folded, count in connection.execute(
        _USES, [corpus.id, sorted({fold(one.term) for one in found})]
    ):
        uses[text] = count
        uses_in_any_case[folded] += count
    first = {(fold(one.term), fold(one.other)): one for one in reversed(found)}
    times = Counter((fold(one.term), fold(one.other)) for one in found)
    kept, taken = [], Counter[str]()
    for term, other in sorted(times, key=lambda pair: (-times[pair], pair)):
        taken[term] += 1
        if taken[term] <= MOST_FOR_A_TERM:
            one = first[term, other]
            counts = uses.get(one.term, 0), uses_in_any_case[term]
            kept.append(Equivalent(term, other, one.relation, one.sentence_id, *counts))
    return kept


def _in_brackets(connection: Connection, corpus: Corpus) -> list[Equivalent]:
    with snapshot(connection), connection.cursor("sentences_with_brackets") as sentences:
        sentences.itersize = 10_000
        sentences.execute(_WITH_BRACKETS, {"first": corpus.first_id, "corpus": corpus.id})
        return [
            Equivalent(short, long, Relation.ABBREVIATION, sentence_id)
            for sentence_id, text in sentences
            for short, long in abbreviations_in(text)
        ]


def _in_definition_lists(connection: Connection, corpus: Corpus) -> Iterator[Equivalent]:
    definitions = connection.execute(_DEFINITIONS, [corpus.name]).fetchall()
    defined = {(document, _first_clause(term).lower()) for document, term, _, _ in definitions}
    for document, listed, definition, sentence_id in definitions:
        reference = _CROSS_REFERENCE.fullmatch(definition)
        term, other = _first_clause(listed), _first_clause(reference[1] if reference else definition)
        # Any long sentence has a keyword's letters somewhere, so here its main words must each give one.
        initials = {word[0] for word in other.lower().split() if len(word) > 3}
        if abbreviates(term, other) and initials <= set(term.lower()):
            yield Equivalent(term, other, Relation.ABBREVIATION, sentence_id)
        elif reference and (document, other.lower()) in defined:  # Otherwise it may name a chapter.
            yield Equivalent(term, other, Relation.SYNONYM, sentence_id)


def _first_clause(text: str) -> str:
    return found[0] if (found := _FIRST_CLAUSE.match(text)) else text
