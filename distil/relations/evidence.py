"""Gather the evidence on pairs of a space's words, as named features."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.vectors import Matrix
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.relations.classifier import Features
from wordstill.distil.relations.context import JudgingContext
from wordstill.distil.relations.entailment import Question, answers_to, swapped
from wordstill.distil.relations.pairs import Pairs, products
from wordstill.distil.relations.usage import PATTERNS, Usage

TYPICAL_NEIGHBOURS = 10


@dataclass
class Evidence:
    """What a thesaurus, the spaces that it was made from, and a corpus say about some pairs."""

    context: JudgingContext
    pairs: Pairs

    @cached_property
    def cosines(self) -> Matrix:
        """The pairs' scores in the thesaurus, or else their cosines. NaN if there is neither."""
        context, pairs = self.context, self.pairs
        forward, backward = map(context.entries.scores_of, (pairs, pairs.swapped), self._ranks)
        cosines: Matrix = np.fmax(forward, backward)
        cosines[np.isnan(cosines)] = context.measure(pairs[np.isnan(cosines)])
        return cosines

    @cached_property
    def _ranks(self) -> tuple[Integers, Integers]:
        return self.context.entries.ranks(self.pairs), self.context.entries.ranks(self.pairs.swapped)

    @cached_property
    def usage(self) -> Usage | None:
        """The pairs' patterns and the words' sentences, if there is a corpus."""
        context = self.context
        return Usage(context.reader, context.forms(), self.pairs) if context.reader else None

    def cheap_features(self) -> Features:
        """Return all the features that need no model."""
        return self._nearness() | dict(self._input_cosines()) | self._patterns()

    def _nearness(self) -> Features:
        entries, pairs, ranks, features = self.context.entries, self.pairs, self._ranks, {}
        is_by_cosine = 1 if self.context.has_vectors else np.nan  # A fused thesaurus has scores of its own.
        distances = np.log((1 - entries.scores[:, :TYPICAL_NEIGHBOURS]).clip(min=0.01)) * is_by_cosine
        distance = np.log((1 - self.cosines).clip(min=0.01))
        typical = distances.mean(1)
        for side, words, rank in (("first", pairs.first, ranks[0]), ("second", pairs.second, ranks[1])):
            features[f"{side}: rank"] = np.where(
                np.isnan(self.cosines) & self.context.has_vectors, np.nan, np.log(rank)
            )
            features[f"{side}: distance over typical"] = distance - typical[words]
            features[f"{side}: distance over least"] = distance - distances[words, 0]
        # Bounded, since a field's commonest words lie far outside what the weights were fitted on.
        first, second = (np.log1p(entries.frequencies[words]) for words in (pairs.first, pairs.second))
        features["frequency"], features["frequency gap"] = (
            first.clip(max=6),
            np.abs(second - first).clip(max=4),
        )
        return features

    def _input_cosines(self) -> Iterator[tuple[str, Matrix]]:
        """Yield the cosines in each kind of input, and the typical cosine of each word of the pairs."""
        entries, pairs = self.context.entries, self.pairs
        nearest = entries.neighbours[:, :TYPICAL_NEIGHBOURS]
        near = Pairs(np.nonzero(nearest >= 0)[0], nearest[nearest >= 0])
        for kind in self.context.inputs_by_kind:
            vectors = self.context.input_vectors(kind)
            typical = np.full(nearest.shape, np.nan, np.float32)
            typical[nearest >= 0] = products(vectors, near)
            cosines = products(vectors, pairs)
            means = np.nansum(typical, 1) / np.isfinite(typical).sum(1).clip(min=1)
            yield f"{kind}: cosine", cosines
            yield f"{kind}: over first's typical", cosines - means[pairs.first]
            yield f"{kind}: over second's typical", cosines - means[pairs.second]

    def _patterns(self) -> Features:
        if not self.usage:
            return {}
        frequencies = np.nan_to_num(self.context.entries.frequencies)
        rarer = np.minimum(frequencies[self.pairs.first], frequencies[self.pairs.second])
        features: Features = {}
        for number, pattern in enumerate(PATTERNS):
            forward, backward = self.usage.counts[:, number].T.astype(np.float32)
            features[f"{pattern}: seen"] = (forward + backward) / (forward + backward + 2)
            features[f"{pattern}: share"] = np.sqrt((forward + backward) / (rarer + 20)).clip(max=1)
            features[f"{pattern}: direction"] = (forward - backward) / (forward + backward + 2)
        return features

    def entailment_features(self, model: ModelFiles, chosen: Integers) -> tuple[Features, Integers]:
        """Ask about the chosen pairs both ways: as bare words, and swapped in a sentence.

        Return the features of those pairs, and the id of each one's sentence, or 0.
        """
        pairs, words = self.pairs[chosen], self.context.entries.words
        bare = [
            Question(words[first], words[second])
            for first, second in zip(pairs.first, pairs.second, strict=True)
        ]
        sentence_ids, in_sentences = self._in_sentences(pairs)
        questions = [asked for one in bare + in_sentences for asked in (one, one.reversed)]
        answers = answers_to(self.context.run, model, questions).reshape(-1, 2, 3)
        of_sentences = np.full((len(pairs), 2, 3), np.nan, np.float32)
        of_sentences[sentence_ids > 0] = answers[len(pairs) :]
        features = _of_answers("bare", answers[: len(pairs)]) | _of_answers("sentence", of_sentences)
        return features, sentence_ids

    def _in_sentences(self, pairs: Pairs) -> tuple[Integers, list[Question]]:
        """Ask in a sentence of each pair's rarer word, which is likelier to have the shared sense."""
        if not self.usage:
            return np.zeros(len(pairs), np.int64), []
        examples = self.usage.examples[pairs.first]
        listed = "SELECT id, text, hash FROM wordstill.sentence WHERE id = ANY (%b::bigint[])"
        found = self.context.run.connection.execute(listed, [np.unique(examples[:, 0]).tolist()])
        sentences = {id_: (text, self.context.tokeniser.spans(text), hash_) for id_, text, hash_ in found}
        questions = []
        for (sentence_id, first, end), other in zip(examples.tolist(), pairs.second, strict=True):
            if sentence_id:
                text, spans, hash_ = sentences[sentence_id]
                questions.append(
                    Question(*swapped(text, spans, first, end, self.context.entries.words[other]), hash_)
                )
        return examples[:, 0], questions


def _of_answers(source: str, answers: Matrix) -> Features:
    """Turn answers, by pair, direction and label, into the log-odds of entailment and of contradiction."""
    features: Features = {}
    for label, place in (("entails", 0), ("denies", 2)):
        odds = answers[..., place] - answers[..., 1]
        features |= {f"{source}: first {label}": odds[:, 0], f"{source}: second {label}": odds[:, 1]}
        features[f"{source}: each {label}"] = odds.min(axis=1)
    probabilities = np.exp(answers)
    features[f"{source}: chance of mutual entailment"] = probabilities[..., 0].min(axis=1)
    features[f"{source}: chance of contradiction"] = probabilities[..., 2].max(axis=1)
    return features
