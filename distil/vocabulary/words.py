"""Find the words of a space in a corpus, and store them as terms."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.db.relations import Relation
from wordstill.distil.vocabulary.counting import CountedText
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import key_of
from wordstill.ingest.terms.equivalents import Equivalent, find_equivalents
from wordstill.ingest.terms.inflections import Inflections
from wordstill.ingest.terms.lemmas import find_lemmas
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.ngrams import Tokens
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.terms.sequences import SequenceFinder
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.blocks import Block, Blocks
from wordstill.ingest.text.content import is_content_word
from wordstill.ingest.text.tokens import tokeniser

_SPLITS = """
    SELECT place - 1, split FROM unnest(%b::text[]) WITH ORDINALITY AS listed (spelling, place),
         wordstill.split_spelling(%s, spelling) AS split
"""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What a list of words comes to in a corpus."""

    corpus: Corpus
    terms: list[Term]  # Any support words come last.
    absent: list[str]  # Asked for, but never mentioned.
    merged: dict[str, str]  # Asked for, and counted as another word: bananas as banana.

    def with_absent(self) -> list[Term]:
        """Return the terms and, as terms with no forms, the absent words. A prompt needs no mention."""
        own = tokeniser(self.corpus.language, self.corpus.rules)
        return self.terms + [Term(word[: limits.TITLE_CHARACTERS], (), tokeniser=own) for word in self.absent]

    def mentioned(self) -> list[Term]:
        """Return the terms that the corpus mentions, and report the absent words."""
        if all(term.is_support for term in self.terms):
            what = (
                f"none of the listed words ({some_of(self.absent, 5)})" if self.absent else "no content word"
            )
            raise InputError(f"The corpus {self.corpus.name} mentions {what}. Check --words and --corpus.")
        if self.absent:
            sizes = counted(len(self.absent), "word"), some_of(self.absent, 50)
            log.warning("No mention in the corpus, for %s: %s.", *sizes)
        return self.terms


class CorpusReader:
    """One revision of a corpus, which keeps what takes a whole pass to find."""

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self.connection, self.corpus, self.blocks = connection, corpus, Blocks(connection, corpus)
        self.counted = CountedText(connection, corpus, self.blocks)

    @cached_property
    def uncounted_uses(self) -> Counter[str]:
        """The uses that earn a word no entry: in repeated sentences, or as a foreign function word."""
        return self.counted.uncounted_uses(keep_foreign_content=True)

    @cached_property
    def counted_words(self) -> int:
        """The number of words outside repeated and foreign sentences, and at least 1."""
        return max(self.corpus.words - self.counted.uncounted_uses().total(), 1)

    @cached_property
    def lemmas(self) -> dict[str, str]:
        """The lemma of each inflected form."""
        return find_lemmas(self.connection, self.corpus, self.blocks)

    @cached_property
    def equivalents(self) -> list[Equivalent]:
        """The abbreviations and cross-references that the text defines."""
        return find_equivalents(self.connection, self.corpus)

    @cached_property
    def long_forms(self) -> list[str]:
        """What the abbreviations stand for."""
        return [one.other for one in self.equivalents if one.relation is Relation.ABBREVIATION]

    @cached_property
    def inflections(self) -> Inflections:
        """What pools the forms of phrases."""
        return Inflections(self.connection, self.corpus)

    def resolve(self, words: Sequence[str], matching: Matching) -> Vocabulary:
        """Find the term of each word, as `resolve_vocabulary` does."""
        return resolve_vocabulary(self.connection, self.corpus, words, matching, self.blocks)

    def phrase_uses(self, min_count: int, pooled: bool = True) -> Uses:
        """Count the possible phrases that have `min_count` uses, with or without their other forms."""
        roots = self.inflections.roots if pooled else {}
        return Uses(Tokens(self.connection, self.corpus, min_count, roots), self.counted, min_count)

    def citation_forms(self, phrases: Sequence[str]) -> dict[str, str]:
        """Map the other forms of some phrases to their citation forms. English has none."""
        if not self.inflections.roots:
            return {}
        return self.inflections.citation_forms(phrases, dict(self.folded_tokens), self.blocks)

    @cached_property
    def folding(self) -> "Folding":
        """What cuts spellings into folded tokens."""
        return Folding(self)

    @cached_property
    def folded_tokens(self) -> list[tuple[int, str]]:
        """The id and the folded text of each token."""
        listed = "SELECT id, folded FROM wordstill.token WHERE corpus_id = %s ORDER BY id"
        return self.connection.execute(listed, [self.corpus.id], binary=True).fetchall()


def default_size(corpus_words: int) -> int:
    """Return the number of words whose mentions are encoded, unless a recipe says otherwise.

    It grows with the root of the corpus's size: 1,000 for the sample.
    """
    return min(max(int(round(1.6 * math.sqrt(corpus_words), -2)), 100), 50_000)


def most_frequent_words(reader: CorpusReader, top: int, lemmas: Mapping[str, str] | None = None) -> list[str]:
    """Return the `top` most frequent content words. With `lemmas`, all forms of a word count together."""
    # Any word with uncounted uses may give up its place.
    uses = _uses_by_lemma(reader, lemmas or {}, floor=1, most=top + len(reader.uncounted_uses))
    return [word for word, _ in uses.most_common(top)]


def words_with_uses(reader: CorpusReader, floor: int, lemmas: Mapping[str, str] | None = None) -> list[str]:
    """Return the words and identifiers that have at least `floor` uses, most frequent first.

    With `lemmas`, all forms of a word count together.
    """
    return [
        word
        for word, uses in _uses_by_lemma(reader, lemmas or {}, floor).most_common()
        if uses >= floor and is_content_word(word, reader.corpus.language)
    ]


def _uses_by_lemma(
    reader: CorpusReader, lemmas: Mapping[str, str], floor: int, most: int | None = None
) -> Counter[str]:
    """Add up the uses that count, of the words with `floor` uses or the `most` frequent content words."""
    values = {"corpus": reader.corpus.id, "floor": floor, "most": most, "only_content": most is not None}
    forms = [*lemmas, *set(lemmas.values())]
    totals: Counter[str] = Counter()
    for row in sqlfile.load(__file__, "read_frequencies").run(reader.connection, values | {"forms": forms}):
        totals[lemmas.get(row["text"], row["text"])] += row["frequency"] - reader.uncounted_uses[row["text"]]
    return +totals


def resolve_vocabulary(
    connection: Connection,
    corpus: Corpus,
    words: Sequence[str],
    matching: Matching,
    blocks: Iterable[Block] | None = None,
) -> Vocabulary:
    """Find the term of each word in the corpus. Words with the same forms become one term."""
    found = find_terms(connection, corpus, words, matching, blocks)
    # Where only "bananas" occurs, it and "banana" have the same forms, and must not be two entries.
    fewest_aliases_first = sorted(filter(None, found.values()), key=lambda term: len(term.aliases))
    by_forms = {term.token_ids: term for term in fewest_aliases_first}
    found = {word: term and by_forms[term.token_ids] for word, term in found.items()}
    by_text: dict[str, Term] = {}
    for term in filter(None, found.values()):  # A plural may lead to its singular without the other forms.
        by_text[term.text] = max(term, by_text.get(term.text, term), key=lambda one: len(one.forms))
    return Vocabulary(
        corpus=corpus,
        terms=list(by_text.values()),
        absent=[word for word, term in found.items() if term is None],
        merged={word: term.text for word, term in found.items() if term and term.text != word},
    )


def store_terms(connection: Connection, corpus: Corpus, terms: Sequence[Term]) -> dict[int, Term]:
    """Store the terms and return them by id. One that this revision already has keeps its id, and its PMI."""
    forms = [json.dumps(term.forms_json.obj) for term in terms]
    signatures = [key_of(term.text, own) for term, own in zip(terms, forms, strict=True)]
    columns = [signatures, [term.text for term in terms], forms, [term.frequency for term in terms]]
    connection.execute(
        "INSERT INTO wordstill.term (corpus_id, revision, signature, text, forms, frequency) "
        "SELECT %s, %s, * FROM unnest(%b::uuid[], %b::text[], %b::text[]::jsonb[], %b::bigint[]) "
        "ORDER BY 3 ON CONFLICT DO NOTHING",  # One order for all writers, so that they cannot deadlock.
        [corpus.id, corpus.revision, *columns],
    )
    stored = (
        "SELECT signature, id FROM wordstill.term "
        "WHERE corpus_id = %s AND revision = %s AND signature = ANY (%b::uuid[])"
    )
    ids = dict(connection.execute(stored, [corpus.id, corpus.revision, signatures]).fetchall())
    return {ids[signature]: term for signature, term in zip(signatures, terms, strict=True)}


class Folding:
    """Numbers a corpus's folded tokens, and cuts spellings into those. `numbers` is by token id."""

    def __init__(self, reader: CorpusReader) -> None:
        self._reader, tokens = reader, reader.folded_tokens
        self._number_of = {folded: id_ for id_, folded in tokens}
        self.numbers = np.zeros(max(self._number_of.values(), default=0) + 1, np.int64)
        self.numbers[[id_ for id_, _ in tokens]] = [self._number_of[folded] for _, folded in tokens]
        self._splits: dict[str, list[tuple[int, ...]]] = {}

    def split(self, spellings: list[str]) -> list[list[tuple[int, ...]]]:
        """Return the ways to cut each spelling."""
        corpus, number_of, doubtful = self._reader.corpus, self._number_of, {}
        fold = tokeniser(corpus.language, corpus.rules).spelling
        for spelling in set(spellings) - self._splits.keys():
            # Most are folded tokens with spaces between, which `split_spelling` would cut just there.
            if spelling.isascii() and all(numbers := tuple(map(number_of.get, spelling.split(" ")))):
                self._splits[spelling] = [tuple(filter(None, numbers))]
            else:
                self._splits[spelling], doubtful[spelling] = [], fold(spelling)
        typed = list(doubtful)
        for index, split in sorted(
            self._reader.connection.execute(_SPLITS, [[*doubtful.values()], corpus.id])
        ):
            self._splits[typed[index]].append(tuple(number_of.get(token, 0) for token in split))
        return [self._splits[spelling] for spelling in spellings]


class SpellingFinder:
    """Finds spellings in any case, as sequences of folded tokens. Of two that are equal, the first wins."""

    def __init__(self, reader: CorpusReader, spellings: Iterable[str]) -> None:
        self._numbers = reader.folding.numbers
        owners: dict[tuple[int, ...], int] = {}
        for index, splits in enumerate(reader.folding.split(list(spellings))):
            for split in splits:
                owners.setdefault(split, index)
        self._finder, self._owners = SequenceFinder(list(owners)), np.array(list(owners.values()), np.int64)

    def find(self, block: Block) -> Iterator[tuple[int, Integers, Integers]]:
        """Yield the matches of each length: that length, where each starts, and the index of its spelling."""
        for length, places, found in self._finder.find(block, self._numbers[block.tokens]):
            yield length, places, self._owners[found]
