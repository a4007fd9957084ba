"""Fit the weights by which entries are judged, and write them to distil/relations/weights.toml.

Run: PYTHONPATH=benchmarks python training/fit_judging.py STORE BENCHMARKS [TERM_LIST...]
STORE is that of quality.py, and BENCHMARKS a folder for `query evaluate --data`. The labels are WordNet's,
for pairs of words that no reported test uses: not the quality page's nouns, nor any word of the similarity
and relation benchmarks or of the term lists.
"""

import argparse
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import nouns
import numpy as np
import tomli_w
from setting import WORDNET
from sklearn.linear_model import LogisticRegression
from wordnet import ANTONYM, read_wordnet

from wordstill import db, distil, query
from wordstill.db.spaces import find_space, space_or_none
from wordstill.distil.judging import choose_candidates
from wordstill.distil.options import Judging
from wordstill.distil.relations import classifier
from wordstill.distil.relations.classifier import CLASSES, Features
from wordstill.distil.relations.context import current_inputs, judging_context
from wordstill.distil.relations.entailment import find_entailment_model
from wordstill.distil.relations.evidence import Evidence
from wordstill.distil.relations.judgements import is_undecided, rules_for, with_cheap_odds
from wordstill.distil.relations.usage import PATTERNS
from wordstill.distil.steps.run import Run
from wordstill.query.evaluation.wordnet import Relation

PARTS = ["noun", "verb", "adj"]
FEWEST_USES = 10
LIKELIEST_ASKED, OTHERS_ASKED = 10_000, 1_500
# A pair takes the first of these that WordNet gives it, with that index into CLASSES.
LABELS = {
    Relation.SYNONYM: 0,
    ANTONYM: 3,
    Relation.HYPERNYM: 1,
    Relation.HYPONYM: 2,
    Relation.CO_HYPONYM: 3,
}
# The pairs are repeated without the evidence that `fast` and imported spaces lack: (weight, prefixes).
CHEAP_VIEWS = [
    (1, ()),
    (0.3, ("mentions", "lsa")),
    (0.2, ("mentions", "lsa", "prompt", "counts", "frequency", *PATTERNS)),
]
ENTAILMENT_VIEWS = [(1, ()), (0.3, ("sentence",))]
HEADER = """\
# Written by training/fit_judging.py. Each feature has its mean, and then its weight in the log-odds of
# synonym, broader, narrower and contrast against related.
"""


def unreported_words(store: db.Store, benchmarks: Path, term_lists: Sequence[Path]) -> list[str]:
    """WordNet's lower-case words that the corpus has, less all that a reported test uses."""
    used = set(nouns.vocabulary(store, benchmarks))
    data = [("similarity", benchmarks), ("similarity", benchmarks / "similarity/multisimlex/english.tsv")]
    for task, path in [*data, ("relations", benchmarks), *(("terms", path) for path in term_lists)]:
        used.update(word.lower() for word in query.benchmark_words(task, data=path))
    synsets = (line.partition("|")[0] for part in PARTS for line in (WORDNET / f"data.{part}").open())
    common = set(re.findall(r" ([a-z-]{3,}) [0-9a-f] ", "".join(synsets)))
    frequent = "SELECT word FROM wordstill.words WHERE corpus = 'wiki' AND is_content AND frequency >= %s"
    return sorted(
        common.intersection(word for (word,) in store.connection.execute(frequent, [FEWEST_USES])) - used
    )


def wordnet_relations(evidence: Evidence) -> list[str | None]:
    relations, words = read_wordnet(WORDNET, PARTS), evidence.context.entries.words
    return [
        next((one for one in LABELS if words[second] in relations[one].get(words[first], ())), None)
        for first, second in zip(evidence.pairs.first, evidence.pairs.second, strict=True)
    ]


def fit(
    features: Features, labels: np.ndarray, views: Sequence[tuple[float, tuple[str, ...]]]
) -> dict[str, list[float]]:
    names, values = list(features), np.column_stack(list(features.values())).astype(np.float32)
    means, spreads = np.nanmean(values, axis=0), np.nanstd(values, axis=0) + 1e-6
    scaled = np.nan_to_num((values - means) / spreads)
    rows = np.vstack([scaled * [not name.startswith(hidden) for name in names] for _, hidden in views])
    weights = np.repeat([weight for weight, _ in views], len(labels))
    model = LogisticRegression(C=0.05, max_iter=1000).fit(rows, np.tile(labels, len(views)), weights)
    slopes = (model.coef_[:-1] - model.coef_[-1]) / spreads
    fitted = {"bias": model.intercept_[:-1] - model.intercept_[-1]}
    fitted |= {name: [means[place], *slopes[:, place]] for place, name in enumerate(names)}
    return {name: [round(float(number), 3) for number in own] for name, own in fitted.items()}


def write(stages: Mapping[str, Mapping[str, list[float]]]) -> None:
    one_line_each = (
        re.sub(r",\n\]", "]", tomli_w.dumps(stages)).replace("[\n    ", "[").replace("\n    ", " ")
    )
    classifier.WEIGHTS.write_text(HEADER + "\n" + one_line_each)
    classifier.read_weights.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("benchmarks", type=Path)
    parser.add_argument("term_lists", type=Path, nargs="*")
    given = parser.parse_args()
    with db.open_store(given.store) as store:
        words = unreported_words(store, given.benchmarks, given.term_lists)
        if not space_or_none(store.connection, "train"):
            distil.run(store, distil.Recipe(corpus="wiki", words=words), name="train")
        space = find_space(store.connection, "train")
        with judging_context(Run(store), space, current_inputs(space), Judging()) as context:
            pairs, _ = choose_candidates(context.entries, context.spellings, is_whole=False).distinct()
            is_free = np.isin(context.entries.words, words)  # A listed plural may have led to another word.
            pairs = pairs[
                is_free[pairs.first]
                & is_free[pairs.second]
                & is_undecided(rules_for(Evidence(context, pairs)))
            ]
            evidence = Evidence(context, pairs)
            relations, cheap = wordnet_relations(evidence), evidence.cheap_features()
            labels = np.array([LABELS[one] if one else len(CLASSES) - 1 for one in relations])
            stages = {"cheap": fit(cheap, labels, CHEAP_VIEWS)}
            write(stages)
            probabilities = classifier.predict(cheap, "cheap")
            # Opposites are too few to be left to chance.
            opposites = [place for place, one in enumerate(relations) if one == ANTONYM]
            others = np.random.default_rng(0).choice(len(pairs), OTHERS_ASKED)
            asked = np.unique([*np.argsort(-probabilities[:, 0])[:LIKELIEST_ASKED], *others, *opposites])
            answers, _ = evidence.entailment_features(find_entailment_model(), asked)
            write(
                stages
                | {
                    "entailment": fit(
                        with_cheap_odds(answers, probabilities[asked]), labels[asked], ENTAILMENT_VIEWS
                    )
                }
            )
    print(
        f"Fitted on {len(pairs):,} pairs of {is_free.sum():,} words, {len(asked):,} of them with entailment."
    )
    print(dict(zip(map(str, CLASSES), np.bincount(labels).tolist(), strict=True)))


if __name__ == "__main__":
    main()
