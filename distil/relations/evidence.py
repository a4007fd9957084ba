"""Gather the evidence on pairs of a space's words, as named features.

A name that starts with "first" describes the first word, or what it is to the second. Each such feature has a
twin for the second word. NaN stands for no evidence.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Prefix

from wordstill.db.bulk import Integers
from wordstill.db.vectors import Matrix
from wordstill.distil.relations.classifier import Features
from wordstill.distil.relations.context import JudgingContext
from wordstill.distil.relations.pairs import DEEPEST_READ, Links, Pairs, products

TYPICAL_NEIGHBOURS, LEAST_NEAR_COSINE = 10, 0.1
GRAMMAR = ("noun", "verb", "plural", "closed", "governed", "name", "recurs")  # Among `Candidates.signs`.
SHORTEST_ROOT, LEAST_SHARE_OF_ROOT = 4, 0.7  # Its letters, and their share of the shorter word's.


@dataclass
class Evidence:
    """What a thesaurus, the spaces that it was made from, and a corpus say about some pairs."""

    context: JudgingContext
    pairs: Pairs
    leads: dict[str, Links]  # See `broader_leads`.

    @cached_property
    def cosines(self) -> Matrix:
        """The pairs' scores in the thesaurus, or else their cosines. NaN if there is neither."""
        context, pairs = self.context, self.pairs
        forward, backward = map(context.entries.scores_of, (pairs, pairs.swapped), self._ranks)
        cosines: Matrix = np.fmax(forward, backward)
        cosines[np.isnan(cosines)] = context.measure(pairs[np.isnan(cosines)])
        return cosines

    @cached_property
    def features(self) -> Features:
        """All the features that need no entailment model."""
        features = self._spelling() | self._links()
        has_head = features["first: head"] + features["second: head"] > 0
        # A head or a long form may be far away and still right, so its nearness has its own weights.
        is_told, rank = has_head | features["defined"], np.log(self._ranks).mean(axis=0, dtype=np.float32)
        for name in ("first: head", "second: head", "defined"):
            features[f"{name}, by rank"] = features[name] * rank
        for name, own in (self._nearness() | self._parts() | self._grammar()).items():
            features[name] = np.where(is_told, np.nan, own).astype(np.float32)
        return features

    @cached_property
    def _ranks(self) -> tuple[Integers, Integers]:
        return self.context.entries.ranks(self.pairs), self.context.entries.ranks(self.pairs.swapped)

    @cached_property
    def _log_ranks(self) -> Matrix:
        """Words that are not alike count as unlisted. In a tiny vocabulary they may still rank second."""
        is_far = (self.cosines < LEAST_NEAR_COSINE) & self.context.has_vectors
        return np.asarray(np.log(np.where(is_far, DEEPEST_READ + 1, self._ranks)), np.float32)

    @property
    def _sides(self) -> dict[str, Pairs]:
        return {"first": self.pairs, "second": self.pairs.swapped}

    def _links(self) -> Features:
        """Return what the text, the heads and WordNet say."""
        features: Features = {"defined": self.pairs.values_in(self.context.defined) > 0}
        for side, pairs in self._sides.items():
            features |= {f"{side}: {name}": pairs.values_in(links) for name, links in self.leads.items()}
            for pattern, links in self.context.usage.counts.items() if self.context.usage else ():
                counts = pairs.values_in(links)
                features[f"{side}: {pattern}"] = counts / (counts + 1)
        return features

    def _nearness(self) -> Features:
        """Return how near the words are, against what is typical for each, and how common they are."""
        context, entries, features = self.context, self.context.entries, {}
        is_by_cosine = 1 if context.has_vectors else np.nan  # A fused thesaurus has scores of its own.
        typical = np.log((1 - entries.scores[:, :TYPICAL_NEIGHBOURS]).clip(min=0.01)).mean(1) * is_by_cosine
        distance, uses = np.log((1 - self.cosines).clip(min=0.01)), np.log1p(entries.frequencies)
        for (side, pairs), rank in zip(self._sides.items(), self._log_ranks, strict=True):
            features[f"{side}: rank"] = np.where(np.isnan(distance) & context.has_vectors, np.nan, rank)
            features[f"{side}: distance over typical"] = distance - typical[pairs.first]
            # Bounded, since a field's commonest words lie far outside what the weights were fitted on.
            features[f"{side}: frequency"] = uses[pairs.first].clip(max=7)
            features[f"{side}: commoner"] = (uses[pairs.first] - uses[pairs.second]).clip(0, 5)
        if "counts" in context.input_vectors:
            vectors, near = context.input_vectors["counts"], entries.nearest(TYPICAL_NEIGHBOURS)
            sums = np.bincount(near.first, np.nan_to_num(products(vectors, near)), len(entries.words))
            cosines = features["counts: cosine"] = products(vectors, self.pairs)
            for side, pairs in self._sides.items():
                features[f"{side}: counts over typical"] = cosines - sums[pairs.first] / TYPICAL_NEIGHBOURS
        return features

    def _grammar(self) -> Features:
        """Return how far each word is used as a noun, a verb and so on, and how far the two differ in it."""
        features: Features = {}
        if candidates := self.context.candidates:
            places = candidates.places_of(self.context.entries.words)
            for sign in GRAMMAR:
                shares = np.append(candidates.signs[sign], np.nan)[places]
                first, second = shares[self.pairs.first], shares[self.pairs.second]
                features |= {f"first: use, {sign}": first, f"second: use, {sign}": second}
                features[f"other use, {sign}"] = abs(first - second)
        return features

    def _spelling(self) -> Features:
        """Return the signs of one term in two spellings, and of a contrast."""
        spellings, pairs = self.context.spellings, self.pairs
        initials, words = spellings.initials, spellings.words
        features: Features = {
            "variant": spellings.are_variants(pairs),
            "number": spellings.differ_in_number(pairs),
            "look-alikes": spellings.differ_in_roles(pairs),
            "initials": (initials[pairs.first] == words[pairs.second])
            | (initials[pairs.second] == words[pairs.first]),
        }
        places, differing = self.differing_words
        for name, links in spellings.negations.items():
            features[name] = pairs.values_in(links)
            features[name][places] = differing.values_in(links)
        return features

    @cached_property
    def differing_words(self) -> tuple[Integers, Pairs]:
        """The indices of the pairs of phrases that are one word apart, and those two words."""
        spellings = self.context.spellings
        (own, first), (others, second) = map(spellings.own_parts, self._sides.values())
        is_phrase = spellings.part_counts[self.pairs.first] > 1
        places = np.flatnonzero(is_phrase & (own == 1) & (others == 1) & (first >= 0) & (second >= 0))
        return places, Pairs(first, second)[places]

    def _parts(self) -> Features:
        """Return which parts the two terms share, and how near the parts are in which they differ."""
        context, spellings, pairs = self.context, self.context.spellings, self.pairs
        own, others = (spellings.own_parts(one)[0] for one in self._sides.values())
        sizes, heads = spellings.part_counts, self.leads["head"]
        shared = sizes[pairs.first] - own
        is_other = ~spellings.are_variants(pairs) & ~spellings.differ_in_number(pairs)
        words = spellings.words[pairs.first], spellings.words[pairs.second]
        lengths = np.array([len(word) for word in spellings.words])
        shorter = np.minimum(lengths[pairs.first], lengths[pairs.second])
        has_root = process.cpdist(*words, scorer=Prefix.similarity) >= np.fmax(
            SHORTEST_ROOT, LEAST_SHARE_OF_ROOT * shorter
        )
        features: Features = {
            "same stem": is_other & (own + others == 0) & (shared == 1),
            "same stems": is_other & (own + others == 0) & (shared > 1),
            "same root": is_other & has_root & (sizes[pairs.first] + sizes[pairs.second] == 2),
            "same head": np.diff(heads[pairs.first].multiply(heads[pairs.second]).indptr) > 0,
            "shared parts": shared.clip(max=2),
            "both phrases": is_other & (sizes[pairs.first] > 1) & (sizes[pairs.second] > 1),
            "one word apart": (own == 1) & (others == 1) & (shared > 0),
        }
        for (side, some), mine, theirs in zip(self._sides.items(), (own, others), (others, own), strict=True):
            features[f"{side}: holds the other"] = (mine > 0) & (theirs == 0)
            features[f"{side}: own parts"] = mine.clip(max=3)
            features[f"{side}: is code"] = is_other & spellings.is_code[some.first]
        places, differing = self.differing_words
        nearness = {
            "rank": np.log(context.entries.ranks(differing) * context.entries.ranks(differing.swapped))
        }
        for kind in {"prompt", "counts"} & context.input_vectors.keys():
            nearness[kind] = products(context.input_vectors[kind], differing)
        for name, values in nearness.items():
            features[f"differing words: {name}"] = np.full(len(pairs), np.nan, np.float32)
            features[f"differing words: {name}"][places] = values
        return features


def entailment_features(answers: Matrix) -> Features:
    """Turn the log-probabilities of answers, by pair, direction and label, into features."""
    entails, denies = answers[..., 0] - answers[..., 1], answers[..., 2] - answers[..., 1]
    features: Features = {
        "asked": np.ones(len(answers), np.float32),
        "asked: each entails": entails.min(axis=1),
        "asked: chance that each entails": np.exp(answers[..., 0].min(axis=1)),
        "asked: chance that each denies": np.exp(answers[..., 2].min(axis=1)),
    }
    for place, side in enumerate(["first", "second"]):
        features |= {f"{side}: asked, entails": entails[:, place], f"{side}: asked, denies": denies[:, place]}
    return features
