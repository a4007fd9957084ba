"""Find the pairs of terms that a corpus itself declares equal, as abbreviations or in its glossaries."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import Corpus
from wordstill.db.relations import Relation
from wordstill.ingest.terms.abbreviations import CUE, LONGEST_SHORT_FORM, abbreviations_in, first_clause
from wordstill.ingest.text.tokens import tokeniser

MOST_FOR_A_TERM = 3
SENTENCES_PER_READ = 100_000

_DEFINITIONS = (
    "SELECT document_id, term, definition, sentence_id FROM wordstill.definitions WHERE corpus = %s"
)
_USES = """
    SELECT text, folded, occurrences FROM wordstill.token
    JOIN wordstill.token_count ON token_count.corpus_id = token.corpus_id AND token_id = id
    WHERE token.corpus_id = %s AND folded IN (SELECT unnest(%b::text[]))
"""
_CROSS_REFERENCE = re.compile(r"(?:see|siehe|véase|voir|vedi|zie|veja|→):? (.+)", re.IGNORECASE)


class Equivalent(NamedTuple):
    """Two terms, and a sentence that equates them. Of an abbreviation, `term` is the short form."""

    term: str
    other: str
    relation: Relation
    sentence_id: int
    uses: int = 0  # Of the term as it was written there (EME or EMEs), if it is one token.
    uses_in_any_case: int = 0  # CAT is seldom what cat means.


def find_equivalents(connection: Connection, corpus: Corpus) -> list[Equivalent]:
    """Return the abbreviations that a corpus defines, and its glossaries' cross-references, folded."""
    fold = tokeniser(corpus.language, corpus.rules).fold
    found = [*_cross_references(connection, corpus), *_abbreviations(connection, corpus)]
    uses: Counter[str] = Counter()
    uses_in_any_case: Counter[str] = Counter()
    spellings = sorted({fold(text) for one in found for text in _both_numbers(one.term)})
    for text, folded, count in connection.execute(_USES, [corpus.id, spellings]):
        uses[text] = count
        uses_in_any_case[folded] += count
    first = {(fold(one.term), fold(one.other)): one for one in reversed(found)}
    times = Counter((fold(one.term), fold(one.other)) for one in found)
    kept, taken = [], Counter[str]()
    for term, other in sorted(times, key=lambda pair: (-times[pair], pair)):
        taken[term] += 1
        if taken[term] <= MOST_FOR_A_TERM:
            one = first[term, other]
            texts = _both_numbers(one.term)
            counts = sum(uses[text] for text in texts), sum(uses_in_any_case[fold(text)] for text in texts)
            kept.append(Equivalent(term, other, one.relation, one.sentence_id, *counts))
    return kept


def _both_numbers(term: str) -> list[str]:
    singular = term.removesuffix("s")
    return [singular, singular + "s"] if len(singular) > 2 and singular[-1].isupper() else [term]


def _abbreviations(connection: Connection, corpus: Corpus) -> Iterator[Equivalent]:
    last = scalar(connection, "SELECT indexed_to FROM wordstill.corpus WHERE id = %s", [corpus.id])
    for done in range(corpus.first_id, last or 0, SENTENCES_PER_READ):
        values = {"done": done, "last": min(done + SENTENCES_PER_READ, last), "longest": LONGEST_SHORT_FORM}
        for row in sqlfile.load(__file__, "defining_sentences").run(connection, values | {"cue": CUE}):
            for short, long in abbreviations_in(row["text"], corpus.language):
                yield Equivalent(short, long, Relation.ABBREVIATION, row["id"])


def _cross_references(connection: Connection, corpus: Corpus) -> Iterator[Equivalent]:
    definitions = connection.execute(_DEFINITIONS, [corpus.name]).fetchall()
    defined = {(document, first_clause(term).lower()) for document, term, _, _ in definitions}
    for document, term, definition, sentence_id in definitions:
        reference = _CROSS_REFERENCE.fullmatch(definition)
        # What the list does not define may be a chapter.
        if reference and (document, (other := first_clause(reference[1])).lower()) in defined:
            yield Equivalent(first_clause(term), other, Relation.SYNONYM, sentence_id)
