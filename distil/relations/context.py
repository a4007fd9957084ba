"""Hold what is judged: the entries of a space or a draft, with its inputs and its corpus."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from psycopg import sql

from wordstill.db.bulk import Integers
from wordstill.db.connection import column, rows
from wordstill.db.corpora import CURRENT_RULES, steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.lineage import ENCODE
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, current_thesaurus, private_spellings, space_or_none, spellings_in
from wordstill.db.vectors import Matrix, vectors_of
from wordstill.distil.methods.linear import centred
from wordstill.distil.options import Judging
from wordstill.distil.relations.pairs import Entries, Flags, Links, Pairs, read_entries
from wordstill.distil.relations.spelling import Spellings
from wordstill.distil.relations.usage import Usage
from wordstill.distil.steps.run import Run
from wordstill.distil.vocabulary.candidates import Candidates
from wordstill.distil.vocabulary.key_terms import score_terms
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.phrase_scores import Floats
from wordstill.ingest.text.tokens import Tokeniser, tokeniser

LEAST_USUAL_SHARE = 0.25  # Of a word's uses, for an abbreviation. With less, it must be near its long form.
TOPICS = 80  # LSA's first dimensions, which tell subjects apart.

_FACTS = """
    SELECT corpus.name AS corpus, space.language, space.rules
    FROM wordstill.space LEFT JOIN wordstill.corpus ON corpus.id = corpus_id WHERE space.id = %s
"""
_COSINES = """
    SELECT (SELECT 1 - (one.embedding <=> other.embedding) FROM {vectors} AS one, {vectors} AS other
            WHERE one.word = first AND other.word = second)
    FROM unnest(%b::text[], %b::text[]) WITH ORDINALITY AS given (first, second, place) ORDER BY place
"""


@dataclass(frozen=True)
class JudgingContext:
    """A thesaurus to judge, with all that may give evidence on it."""

    run: Run
    space: Space | Draft
    entries: Entries
    inputs: Sequence[Space]
    reader: CorpusReader | None
    tokeniser: Tokeniser

    @property
    def has_vectors(self) -> bool:
        """Whether the space has vectors, which a fused thesaurus has not."""
        return self.space.dimensions is not None

    @cached_property
    def focus(self) -> Flags:
        """For each word, whether its pairs are to be judged. At first all are."""
        return np.ones(len(self.entries.words), bool)

    def in_focus(self, pairs: Pairs) -> Pairs:
        """Return the pairs that hold a word in focus."""
        return pairs[self.focus[pairs.first] | self.focus[pairs.second]]

    @cached_property
    def spellings(self) -> Spellings:
        """The words, ready to be compared by their spelling."""
        return Spellings(self.run.connection, self.forms, self.tokeniser)

    @cached_property
    def input_vectors(self) -> dict[str, Matrix]:
        """The words' vectors in the first input of each kind of evidence: prompt, counts or lsa."""
        spaces = {kind: one for one in reversed(self.inputs) if (kind := _kind_of(one))}
        return {kind: _centred_vectors(space, self.entries.words, kind) for kind, space in spaces.items()}

    @cached_property
    def private(self) -> set[str]:
        """The words and forms that only one document of many has."""
        return private_spellings(self.run.connection, self.space.id)

    @cached_property
    def forms(self) -> list[list[str]]:
        """The spellings of each word, with the headword first."""
        forms = {word: [word] for word in self.entries.words}
        aliases = "SELECT word, alias FROM wordstill.space_alias WHERE space_id = %s AND is_listed ORDER BY 2"
        for word, alias in self.run.connection.execute(aliases, [self.space.id]):
            forms[word].append(alias)
        return list(forms.values())

    @cached_property
    def usage(self) -> Usage | None:
        """The patterns that join the words, if there is a corpus."""
        return Usage(self.reader, self.forms) if self.reader else None

    @cached_property
    def candidates(self) -> Candidates | None:
        """How the corpus uses each of its words and phrases, if there is one."""
        return self.run.once(Candidates, self.reader) if self.reader else None

    @cached_property
    def term_scores(self) -> Floats | None:
        """How far each word is a term of the field, if there is a corpus. A term's score is positive."""
        return score_terms(self.candidates, self.entries.words) if self.candidates else None

    @cached_property
    def definitions(self) -> dict[Relation, Links]:
        """Links, both ways, between the words that the corpus itself equates. Each has its sentence's id."""
        found: dict[Relation, Links] = {}
        for relation in (Relation.ABBREVIATION, Relation.SYNONYM):
            own = [
                one for one in (self.reader.equivalents if self.reader else []) if one.relation == relation
            ]
            pairs = Pairs(self.indices([one.term for one in own]), self.indices([one.other for one in own]))
            is_usual = np.array([one.uses >= LEAST_USUAL_SHARE * one.uses_in_any_case for one in own], bool)
            is_kept = is_usual | self.entries.lists(pairs) | self.entries.lists(pairs.swapped)
            is_kept |= relation == Relation.SYNONYM
            kept = np.flatnonzero(is_kept & (pairs.first >= 0) & (pairs.second >= 0))
            kept = kept[np.unique(pairs[kept].keys, return_index=True)[1]]
            ids = np.array([own[index].sentence_id for index in kept], np.int64)
            links = pairs[kept].as_links(ids, len(self.entries.words))
            found[relation] = links.maximum(links.T)
        return found

    @cached_property
    def defined(self) -> Links:
        """All the `definitions`, with the value 1."""
        abbreviations, synonyms = self.definitions.values()
        return (abbreviations + synonyms).sign().astype(np.float32)

    def indices(self, words: Sequence[str]) -> Integers:
        """Return the index of each word's headword, or -1."""
        index: dict[str | None, int] = {word: number for number, word in enumerate(self.entries.words)}
        found = spellings_in(self.run.connection, self.space.id, words)
        return np.array([index.get(word, -1) for word in found], np.int64)

    def measure(self, pairs: Pairs) -> Matrix:
        """Return the pairs' cosines, or NaN where a word has no vector."""
        if not self.has_vectors:
            return np.full(len(pairs), np.nan, np.float32)
        query = sql.SQL(_COSINES).format(vectors=self.space.vectors.identifier)
        words = [[self.entries.words[index] for index in side] for side in (pairs.first, pairs.second)]
        return np.array(column(self.run.connection, query, words), np.float32)


def current_inputs(space: Space) -> list[Space]:
    """Return the spaces that a space was made from, except any that have been replaced or removed."""
    current = "SELECT parent FROM wordstill.lineage WHERE space = %s AND is_current ORDER BY position"
    found = (
        space_or_none(space.connection, name) for name in column(space.connection, current, [space.name])
    )
    return [one for one in found if one and one.dimensions]


def _kind_of(space: Space) -> str | None:
    if space.recipe.kind == ENCODE and "{}" in space.recipe.settings["encoding"]:
        return "prompt"
    return space.recipe.method if space.recipe.method in ("counts", "lsa") else None


def _centred_vectors(space: Space, words: list[str], kind: str) -> Matrix:
    """Return the words' vectors in an input, centred and of length 1. NaN where it has none."""
    spellings = spellings_in(space.connection, space, words)
    vectors = vectors_of(space.connection, space, spellings)[:, : TOPICS if kind == "lsa" else None]
    is_absent = ~vectors.any(axis=1)
    vectors = centred(vectors)
    vectors[is_absent] = np.nan
    return vectors


@contextmanager
def judging_context(
    run: Run, space: Space | Draft, inputs: Sequence[Space], judging: Judging
) -> Iterator[JudgingContext]:
    """Yield the context for judging a space or a draft. No ingest can change its corpus meanwhile."""
    connection = run.connection
    (own,) = rows(connection, _FACTS, [space.id])
    reader, language, rules = None, own["language"] or judging.language or "en", own["rules"] or CURRENT_RULES
    with ExitStack() as held:
        if name := judging.corpus or own["corpus"]:
            corpus = held.enter_context(steady_corpus(connection, name))
            reader, language, rules = run.reader(corpus), corpus.language, corpus.rules
        entries = read_entries(connection, space.id, current_thesaurus(connection, space.id))
        yield JudgingContext(run, space, entries, inputs, reader, tokeniser(language, rules))
