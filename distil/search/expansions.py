"""Choose and weigh what a search for each word should also find.

Besides its other names, a word gets those near neighbours that occur in the same passages. Lucene gives a
word and its synonyms the rarity of the commonest, so a much commoner neighbour would weaken a rare word.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, PROPERTIES, SAME_MEANING, Relation
from wordstill.db.vectors import Matrix
from wordstill.distil.mentions.contexts import read_passages
from wordstill.distil.relations.classifier import Features
from wordstill.distil.relations.context import JudgingContext
from wordstill.distil.relations.pairs import Flags, Pairs, products
from wordstill.distil.relations.storing import Entry
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.engine_tokens import engine_stems, engine_tokens
from wordstill.ingest.text.general import is_ordinary_word

NEIGHBOURS_WEIGHED, MOST_NEIGHBOURS_KEPT = 50, 20
MAX_FREQUENCY_RATIO, LEAST_WEIGHT = 1.5, 0.03
SURE_SYNONYM_WEIGHT = 0.3  # At least.
# weight = sigmoid(features · coefficients). training/fit_expansions.py fits them.
VECTORS_ONLY = {"cosine": 8.13, "log frequency": -0.36, "log frequency ratio": -0.39, "intercept": -4.14}
WITH_CORPUS = {
    "cosine": 8.69,
    "share of passages": 5.44,
    "log frequency": -0.77,
    "log frequency ratio": -0.33,
    "intercept": -3.67,
}
WITH_PROMPT_AND_LSA = {
    "cosine": 2.71,
    "cosine by prompt": 3.69,
    "cosine by topics": 2.37,
    "share of passages": 3.04,
    "log frequency": -0.58,
    "log frequency ratio": -0.38,
    "intercept": -4.03,
}
COEFFICIENTS = (VECTORS_ONLY, WITH_CORPUS, WITH_PROMPT_AND_LSA)

PASSAGE_SENTENCES = 20
MOST_SENTENCES = 2_000_000  # A larger corpus is sampled.
CELLS_AT_ONCE = 5_000_000
SMOOTHING = 2  # In passages.


class Expander:
    """Finds the expansions of a space's words, given the relation and confidence of each judged pair."""

    def __init__(
        self, context: JudgingContext, judged: Pairs, relations: NDArray[np.object_], confidences: Matrix
    ) -> None:
        self._context, self._judged = context, judged
        self._relations, self._confidences = relations, confidences
        self._words, self._forms = context.entries.words, context.forms
        language = context.tokeniser.language
        self._stems = engine_stems(context.run.connection, language, (f for own in self._forms for f in own))
        numbers = {self._stems[word]: number for number, word in enumerate(self._words)}
        self._stem_of = np.array([numbers[self._stems[word]] for word in self._words], np.int64)
        unwanted = function_words(language)
        is_content = np.array(
            [bool(self._stems[word]) and context.tokeniser.fold(word) not in unwanted for word in self._words]
        )
        self._is_searchable = is_content & [word not in context.private for word in self._words]
        self._in_capitals, self._needs_capitals = abbreviations_needing_capitals(context)

    def rows(self) -> Iterator[Entry]:
        """Yield the expansions of each public content word and abbreviation in capitals."""
        for short, long_forms in self._in_capitals.items():
            names, relations = [short, *long_forms], [None, *[Relation.ABBREVIATION] * len(long_forms)]
            yield short, names, relations, [1.0] * len(names)
        pairs, weights = self._weighted_pairs()
        labels = np.append(self._relations, [None])[self._judged.indices_of(pairs)]
        bounds = pairs.first.searchsorted(np.arange(len(self._words) + 1))
        for index, (start, end) in enumerate(pairwise(bounds.tolist())):
            if self._is_searchable[index] and (self._context.focus[index] or start < end):
                forms = self._irregular_forms(index)
                yield (
                    self._words[index],
                    [self._words[index], *forms, *(self._words[one] for one in pairs.second[start:end])],
                    [None, *[Relation.FAMILY] * len(forms), *labels[start:end]],
                    [1.0] * (1 + len(forms)) + weights[start:end].tolist(),
                )

    @cached_property
    def candidates(self) -> tuple[Pairs, Features]:
        """The neighbours that may be weighed, with their features. Only single tokens take part.

        Lucene no longer adds up the frequencies of a word's synonyms if one of them is a phrase.
        """
        entries = self._context.entries
        near = entries.neighbours[:, :NEIGHBOURS_WEIGHED]
        is_single = np.array([len(engine_tokens(word)) == 1 for word in self._words])
        # An engine counts all the words of a stem as one. With no frequencies, all count as middling.
        uses = np.bincount(self._stem_of, np.nan_to_num(entries.frequencies))[self._stem_of]
        log_uses = np.log(np.where(uses > 0, uses, 100), dtype=np.float32)
        is_wanted = (near >= 0) & is_single[:, None] & is_single[near]
        is_wanted &= self._context.focus[:, None] | self._context.focus[near]
        is_wanted &= log_uses[near] <= log_uses[:, None] + np.log(MAX_FREQUENCY_RATIO)
        first, ranks = np.nonzero(is_wanted & (self._stem_of[near] != self._stem_of[:, None]))
        pairs = Pairs(first, near[first, ranks])
        kept = self._are_allowed(pairs)
        pairs = pairs[kept]
        log_ratios = log_uses[pairs.second] - log_uses[pairs.first]
        # The scores of a fused thesaurus are not cosines.
        features = {"cosine": entries.scores[pairs.first, ranks[kept]] * self._context.has_vectors}
        if reader := self._context.reader:
            numbers = {
                form: stem
                for own, stem in zip(self._forms, self._stem_of.tolist(), strict=True)
                for form in own
            }
            features["share of passages"] = passage_shares(reader, numbers, self._by_stem(pairs))
        if reader and self._context.input_vectors.keys() >= {"prompt", "lsa"}:
            for name, kind in [("prompt", "prompt"), ("topics", "lsa")]:
                vectors = self._context.input_vectors[kind]
                features[f"cosine by {name}"] = np.nan_to_num(products(vectors, pairs))
        features |= {"log frequency": log_uses[pairs.first], "log frequency ratio": log_ratios}
        return pairs, features | {"intercept": np.ones(len(pairs), np.float32)}

    def _weighted_pairs(self) -> tuple[Pairs, Matrix]:
        """Return each word's other names and its weighed neighbours, by word and then heaviest first."""
        near, features = self.candidates
        coefficients = next(own for own in COEFFICIENTS if own.keys() == features.keys())
        weights = scipy.special.expit(sum(coefficients[name] * one for name, one in features.items()))
        near, weights = near[weights >= LEAST_WEIGHT], weights[weights >= LEAST_WEIGHT]
        near, weights = _best_of_groups(near, weights, self._stem_of[near.second])
        is_top = np.arange(len(near)) - near.first.searchsorted(near.first) < MOST_NEIGHBOURS_KEPT
        is_same = np.isin(self._relations, [name for name, own in PROPERTIES.items() if own.is_same_term])
        is_sure = (self._relations == Relation.SYNONYM) & (self._confidences >= DEFAULT_MIN_CONFIDENCE)
        is_name = (is_same | is_sure) & self._are_allowed(self._judged)
        # Names that share their stems all stay, since PostgreSQL tells "write-ahead" from "write ahead".
        pairs = Pairs.joined([self._judged[is_name], near[is_top]])
        weights = np.append(np.where(is_same, 1, SURE_SYNONYM_WEIGHT)[is_name], weights[is_top])
        return _best_of_groups(pairs, weights.round(2), pairs.second)

    def _are_allowed(self, pairs: Pairs) -> Flags:
        """Tell which pairs are of searchable words, need no capitals, and have stems that are no contrast."""
        contrasts = self._by_stem(self._judged[self._relations == Relation.CONTRAST])
        is_contrast = Pairs.joined([contrasts, contrasts.swapped]).indices_of(self._by_stem(pairs)) >= 0
        spellings = self._context.spellings
        is_negation = pairs.values_in(sum(spellings.negations.values())) > 0
        is_same = np.isin(np.append(self._relations, [None])[self._judged.indices_of(pairs)], SAME_MEANING)
        is_contrast |= ~is_same & (is_negation | spellings.differ_in_number(pairs))
        is_allowed = ~is_contrast & (self._needs_capitals.indices_of(pairs) < 0)
        return np.asarray(self._is_searchable[pairs.first] & self._is_searchable[pairs.second] & is_allowed)

    def _by_stem(self, pairs: Pairs) -> Pairs:
        return Pairs(self._stem_of[pairs.first], self._stem_of[pairs.second])

    def _irregular_forms(self, index: int) -> list[str]:
        """Return one form of a single word for each stem that is not its own, such as "mice" for "mouse"."""
        forms = [form for form in self._forms[index] if form not in self._context.private]
        by_stem = {self._stems[form]: form for form in reversed(forms)}  # Its own comes last.
        return sorted(form for stem, form in by_stem.items() if len(stem) == 1 and form != self._words[index])


def _best_of_groups(pairs: Pairs, weights: Matrix, groups: Integers) -> tuple[Pairs, Matrix]:
    """Keep each word's heaviest pair of each group, and order them by word and then heaviest first."""
    order = np.lexsort([pairs.second, -weights, pairs.first])
    kept = order[np.sort(np.unique(Pairs(pairs.first, groups).keys[order], return_index=True)[1])]
    return pairs[kept], weights[kept]


def abbreviations_needing_capitals(context: JudgingContext) -> tuple[dict[str, list[str]], Pairs]:
    """Map each, in capitals, to its long forms. Also return the pairs of their headwords, both ways round."""
    language, words, long_forms = context.tokeniser.language, context.entries.words, dict[str, list[str]]()
    found = [
        one
        for one in (context.reader.equivalents if context.reader else [])
        if one.relation is Relation.ABBREVIATION
        if one.term in function_words(language)
        or (2 * one.uses < one.uses_in_any_case and is_ordinary_word(one.term, language))
    ]
    pairs = Pairs(context.indices([one.term for one in found]), context.indices([one.other for one in found]))
    for one, long in zip(found, pairs.second.tolist(), strict=True):
        # Imported vectors may have the capitals as a word of their own.
        if long >= 0 and words[long] not in context.private and one.term.upper() not in words:
            long_forms.setdefault(one.term.upper(), []).append(one.other)
    pairs = pairs[(pairs.first >= 0) & (pairs.second >= 0)]
    return long_forms, Pairs.joined([pairs, pairs.swapped])


def passage_shares(reader: CorpusReader, numbers: Mapping[str, int], pairs: Pairs) -> Matrix:
    """Return the share of each second word's passages that have the first.

    `numbers` maps folded tokens to the numbers by which the pairs name them.
    """
    connection, corpus, tokens = reader.connection, reader.corpus, reader.folded_tokens
    number_of_token = np.full(max((id_ for id_, _ in tokens), default=0) + 2, -1, np.int32)
    number_of_token[[id_ for id_, _ in tokens]] = [numbers.get(folded, -1) for _, folded in tokens]
    # No token has the last id. It gives every word a column.
    number_of_token[-1] = max(numbers.values(), default=0)
    one_in = 1 + corpus.sentences // MOST_SENTENCES
    parts = [
        (some.words(number_of_token) > 0)[some.hashes % one_in == 0]
        for some in read_passages(connection, corpus, reader.blocks, PASSAGE_SENTENCES)
    ]
    if not parts:
        return np.zeros(len(pairs), np.float32)
    passages = scipy.sparse.vstack(parts).T.tocsr()  # A row for each word.
    counts = np.diff(passages.indptr)
    cells = np.cumsum(counts[pairs.first] + counts[pairs.second], dtype=np.int64)
    shared = np.zeros(len(pairs), np.float32)
    for some in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(cells // CELLS_AT_ONCE)) + 1):
        shared[some] = np.diff(passages[pairs.first[some]].multiply(passages[pairs.second[some]]).indptr)
    return np.asarray(shared / (counts[pairs.second] + SMOOTHING), np.float32)
