"""Fit the weights by which entries are judged, and write them to distil/relations/weights.toml.

Run: PYTHONPATH=benchmarks python training/fit_judging.py STORE WIKI --spaces NAME... --thesauri NAME=SKOS...
                                                          --reported FILE...
STORE has default spaces of English corpora, and WIKI is the store of quality.py. WordNet labels the synonyms
and opposites of every space, and each thesaurus labels its own space. No pair is fitted on that shares a line
of a --reported file, nor a pair of the quality page's nouns with a word of their test half. Each thesaurus is
first scored by a fit that leaves out its space.
"""

import argparse
import lzma
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import softmax
from setting import WORDNET

from wordstill import db, distil, query
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, find_space, words_in
from wordstill.distil.judging import default_budget, gather_evidence
from wordstill.distil.options import Judging
from wordstill.distil.relations import classifier
from wordstill.distil.relations.classifier import CLASSES, SWAPPED
from wordstill.distil.relations.context import current_inputs, judging_context
from wordstill.distil.relations.entailment import answers_on
from wordstill.distil.relations.evidence import Evidence, entailment_features
from wordstill.distil.relations.judgements import choose_pairs_to_ask
from wordstill.distil.relations.usage import PATTERNS
from wordstill.distil.steps.run import Run
from wordstill.ingest.thesauri.skos import read_skos
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.skos import Reference
from wordstill.query.evaluation.wordnet import read_synsets

SYNONYM, BROADER, NARROWER, CONTRAST, RELATED = np.eye(len(CLASSES), dtype=bool)
# A label is the set of classes that its source allows. WordNet's hierarchy is a feature, so it cannot be a
# label too. A thesaurus lists no opposites, so its pairs are fitted without that class.
UNKNOWN, NO_SYNONYM_OR_OPPOSITE = np.zeros(len(CLASSES), bool), BROADER | NARROWER | RELATED
THESAURUS_WEIGHT = 10  # Of a pair, against one of WordNet's. There are far fewer.
PENALTIES = [3, 60, 60, 3, 0]  # On each class's squared weights. Few pairs show the hierarchy.
SHARE_OF_FAR_PAIRS = 0.1  # Of those with no relation. They are sampled, and weighed up.
OF_THE_CORPUS = ("counts", "frequency", "commoner", "stated", "use,", *(f": {one}" for one in PATTERNS))
# Shares of the pairs lose the evidence that `fast`, other languages and imported vectors lack.
VIEWS = {
    (): 0.55,
    ("asked",): 0.25,
    ("is-a",): 0.1,
    ("asked", "prompt", *OF_THE_CORPUS): 0.1,
}
HEADER = """\
# Written by training/fit_judging.py. Each feature has the value at which it tells nothing, and then its
# weights in the log-odds of synonym, broader, narrower and contrast against related. A feature of the first
# word stands for its twin too, with broader and narrower exchanged.
"""

Pair = tuple[str, str]


class Examples(NamedTuple):
    """Labelled pairs of one space."""

    features: dict[str, np.ndarray]
    labels: np.ndarray
    weights: np.ndarray
    left_out: np.ndarray  # The classes of which the source says nothing.


class WordNet:
    """Labels pairs of words as synonyms, opposites or neither, in any sense and part of speech."""

    def __init__(self) -> None:
        self._senses: dict[str, set[str]] = defaultdict(set)
        links: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for part, letter in {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}.items():
            for offset, synset in read_synsets(WORDNET / f"data.{part}"):
                for word in synset.words:
                    self._senses[word].add(letter + offset)
                for symbol, to, kind, _ in synset.pointers:
                    links[symbol][letter + offset].add(kind.replace("s", "a") + to)
        self._opposite, self._similar = links["!"], links["&"]
        self._by_letters: dict[str, set[str]] = defaultdict(set)
        for word, own in self._senses.items():
            self._by_letters[re.sub("[ -]", "", word)] |= own

    def label(self, first: str, second: str) -> np.ndarray:
        one, other = (
            self._senses.get(word) or self._by_letters.get(re.sub("[ -]", "", word))
            for word in (first, second)
        )
        if not one or not other:
            return UNKNOWN
        if one & other:
            return SYNONYM
        return CONTRAST if self._opposes(one, other) or self._opposes(other, one) else NO_SYNONYM_OR_OPPOSITE

    def _opposes(self, senses: set[str], others: set[str]) -> bool:
        """An adjective is also opposed to those that are similar to its antonym: wet, arid."""
        opposites = (opposite for sense in senses for opposite in self._opposite.get(sense, ()))
        return any(one in others or others & self._similar.get(one, set()) for one in opposites)


def wordnet_labels(evidence: Evidence, listed: Sequence[Pair], wordnet: WordNet) -> np.ndarray:
    """Label the pairs that WordNet has, and phrases by the one word in which they differ.

    No source lists what a text defines, a hyphen for a space, another number, or look-alikes. Those labels
    follow from what the relations mean.
    """
    labels, words = np.array([wordnet.label(*pair) for pair in listed]), evidence.context.entries.words
    places, differing = evidence.differing_words
    for place, first, second in zip(places, differing.first, differing.second, strict=True):
        if not labels[place].any():
            labels[place] = wordnet.label(words[first], words[second])
    is_respaced = [first.replace("-", " ") == second.replace("-", " ") for first, second in listed]
    labels[evidence.features["number"]] = CONTRAST
    labels[evidence.features["look-alikes"]] = RELATED
    labels[evidence.features["defined"] | is_respaced] = SYNONYM
    return labels


def thesaurus_labels(reference: Reference, listed: Sequence[Pair]) -> np.ndarray:
    synonyms, broader = (
        {word: reference.related(word, relation) for word in reference.concepts_of}
        for relation in (Relation.SYNONYM, Relation.BROADER)
    )

    def label(first: str, second: str) -> np.ndarray:
        if first not in synonyms or second not in synonyms:
            return UNKNOWN
        if second in synonyms[first]:
            return SYNONYM
        if second in broader[first]:
            return BROADER
        return NARROWER if first in broader[second] else RELATED

    return np.array([label(*pair) for pair in listed])


def examples_of(
    store: db.Store, space: Space, wordnet: WordNet, skos: Path | None, is_reported: Callable[[Pair], bool]
) -> Iterator[Examples]:
    """Yield a space's pairs as WordNet labels them, and as its thesaurus does.

    The entailment model is asked about those that the present weights would choose.
    """
    with judging_context(Run(store), space, current_inputs(space), Judging()) as context:
        evidence, words = gather_evidence(context)[1], context.entries.words
        pairs, features = evidence.pairs, dict(evidence.features)
        listed = [
            (words[first], words[second]) for first, second in zip(pairs.first, pairs.second, strict=True)
        ]
        ranks = features["first: rank"] + features["second: rank"]
        by_wordnet = wordnet_labels(evidence, listed, wordnet)
        # WordNet itself may have made so far a candidate.
        by_wordnet[(ranks > 9) & ~features["variant"]] = UNKNOWN
        sources = {1: by_wordnet}
        if skos:
            sources[THESAURUS_WEIGHT] = thesaurus_labels(
                Reference(space, read_skos(skos, "en").concepts), listed
            )
        is_free = ~np.array([*map(is_reported, listed)])
        known = {name: own for name, own in features.items() if name in classifier.read_weights()}
        odds = classifier.log_odds(known | {"bias": 1}, len(pairs))
        asked = choose_pairs_to_ask(evidence, softmax(odds, axis=1), default_budget(context))
        asked = asked[is_free[asked] & np.any([*sources.values()], axis=(0, 2))[asked]]
        for name, own in entailment_features(answers_on(context, pairs[asked])).items():
            features[name] = np.zeros(len(pairs), np.float32)
            features[name][asked] = own
    for weight, labels in sources.items():
        shares = np.where(labels[:, -1] & (ranks > 3.5) & (features["asked"] == 0), SHARE_OF_FAR_PAIRS, 1)
        shares = shares if weight == 1 else np.sqrt(shares)
        kept = is_free & labels.any(axis=1) & (np.random.default_rng(0).random(len(pairs)) < shares)
        seen = {name: own[kept] for name, own in features.items() if weight > 1 or "is-a" not in name}
        print(space.name, dict(zip(map(str, CLASSES), labels[is_free].sum(axis=0).tolist(), strict=True)))
        left_out = np.tile(CONTRAST if weight > 1 else UNKNOWN, (kept.sum(), 1))
        yield Examples(seen, labels[kept], weight / shares[kept], left_out)


def twin_of(name: str) -> str:
    return re.sub("first|second", lambda side: "second" if side[0] == "first" else "first", name, count=1)


def fit(examples: Sequence[Examples]) -> None:
    """Maximise the probability of the classes that each label allows, and write the weights."""
    names = sorted({name for one in examples for name in one.features})
    twins = [names.index(twin_of(name)) for name in names]
    values = np.vstack(
        [
            np.column_stack([one.features.get(name, np.zeros(len(one.labels))) for name in names])
            for one in examples
        ]
    ).astype(np.float32)
    usual = np.nanmean(values, axis=0) * np.isnan(values).any(axis=0)
    usual = (usual + usual[twins]) / 2
    values = np.nan_to_num(values - usual)
    spreads = np.maximum((values.std(axis=0) + values.std(axis=0)[twins]) / 2, 0.3)
    shown = np.array([[not any(part in name for part in hidden) for name in names] for hidden in VIEWS])
    values *= shown[np.random.default_rng(0).choice(len(VIEWS), len(values), p=[*VIEWS.values()])] / spreads
    centres = (values.mean(axis=0) + values.mean(axis=0)[twins]) / 2  # Only so that the search converges.
    rows = torch.tensor(values - centres)
    is_ruled_out = torch.tensor(~np.vstack([one.labels for one in examples]))
    is_left_out = torch.tensor(np.vstack([one.left_out for one in examples]))
    weights = torch.tensor(np.concatenate([one.weights for one in examples]), dtype=torch.float32)
    is_free = torch.tensor(np.array([BROADER | NARROWER if "is-a" in name else ~RELATED for name in names]))
    raw = torch.zeros(len(names), len(CLASSES), requires_grad=True)
    bias = torch.tensor(-4.0 * ~RELATED, dtype=torch.float32, requires_grad=True)
    optimiser = torch.optim.LBFGS([raw, bias], max_iter=150, line_search_fn="strong_wolfe")

    def symmetric() -> tuple[torch.Tensor, torch.Tensor]:
        return (raw + raw[twins][:, SWAPPED]) / 2 * is_free, (bias + bias[SWAPPED]) / 2

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        slopes, intercepts = symmetric()
        odds = (rows @ slopes + intercepts).masked_fill(is_left_out, -1e4)
        surprise = odds.logsumexp(1) - odds.masked_fill(is_ruled_out, -1e4).logsumexp(1)
        total = (surprise @ weights + (slopes.square() * torch.tensor(PENALTIES)).sum()) / len(rows)
        total.backward()
        return total

    optimiser.step(loss)
    slopes, intercepts = (one.detach().numpy() for one in symmetric())
    fitted = {"bias": [0, *(intercepts - intercepts[-1] - centres @ slopes)[:-1]]}
    fitted |= {name: [usual[at], *slopes[at, :-1] / spreads[at]] for at, name in enumerate(names)}
    lines = [
        f'"{name}" = {[round(float(number), 3) + 0 for number in own]}\n'
        for name, own in fitted.items()
        if not name.startswith("second")
    ]
    classifier.WEIGHTS.write_text(HEADER + "".join(lines))
    classifier.read_weights.cache_clear()


def reported_pairs(files: Sequence[Path]) -> set[frozenset[str]]:
    texts = (lzma.decompress(one.read_bytes()) if one.suffix == ".xz" else one.read_bytes() for one in files)
    lines = (re.split("[\t,]", line) for text in texts for line in text.decode().lower().splitlines())
    return {frozenset(pair) for fields in lines for pair in combinations(fields, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("wiki", type=Path)
    parser.add_argument("--spaces", nargs="*", default=[])
    parser.add_argument("--thesauri", nargs="+", required=True)
    parser.add_argument("--reported", type=Path, nargs="*", default=[])
    given = parser.parse_args()
    thesauri = {name: Path(file) for name, _, file in (one.partition("=") for one in given.thesauri)}
    wordnet, reported, tuning = WordNet(), reported_pairs(given.reported), Settings(half="tune")
    with db.open_store(given.wiki) as wiki, db.open_store(given.store) as store:
        nouns = set(words_in(wiki.connection, "default"))

        def is_reported(pair: Pair) -> bool:
            return frozenset(pair) in reported or (
                nouns.issuperset(pair) and not all(map(tuning.keeps, pair))
            )

        stores = {"default": wiki} | dict.fromkeys([*given.spaces, *thesauri], store)
        examples = {
            name: [
                *examples_of(own, find_space(own.connection, name), wordnet, thesauri.get(name), is_reported)
            ]
            for name, own in stores.items()
        }
        for left_out, skos in thesauri.items():
            fit([one for name, own in examples.items() if name != left_out for one in own])
            distil.judge(store, left_out)
            for row in query.evaluate(store, "skos", [left_out], data=skos):
                print(f"{left_out}, {row['group']}: {row['metric']} {row['value']:.1f} of {row['items']:,}")
        fit([one for own in examples.values() for one in own])


if __name__ == "__main__":
    main()
