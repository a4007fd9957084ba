"""Decide the relation of each pair: by rule where spelling settles it, and otherwise by the classifier."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.db.relations import PROPERTIES, Relation
from wordstill.db.vectors import Matrix
from wordstill.distil.relations.classifier import CLASSES, MERITS, SWAPPED, Features, predict
from wordstill.distil.relations.entailment import LANGUAGE, find_entailment_model
from wordstill.distil.relations.evidence import Evidence
from wordstill.distil.relations.pairs import Flags
from wordstill.distil.relations.usage import PATTERNS

# The classifier gives the probability that WordNet lists a relation, and WordNet lacks most true pairs.
# So a pair's relation is argmax(probability * prior).
PRIORS = np.array([PROPERTIES[one].prior for one in CLASSES], np.float32)
MUTUAL_ENTAILMENT_BONUS = 10  # A further factor for synonyms.
# The model calls many a pair that it does not know a contradiction, so only a firm one stands for a contrast.
FIRM_CONTRADICTION, WEAK_CONTRAST_FACTOR = 0.95, 0.03
# The classifier was fitted on near neighbours, and says little of the far ones that a short word list brings.
# So each relation's log-odds against `related` fall by FAR_SLOPE * max(LEAST_NEAR_COSINE - cosine, 0).
LEAST_NEAR_COSINE, FAR_SLOPE = 0.3, 15
# Two words of one stem are synonyms (intent, intention), and not just family, from this probability up.
LEAST_PROBABILITY_WITHIN_FAMILY = 0.2
# The patterns that may be given as the reason for a relation, the most telling first.
TELLING_PATTERNS = {
    Relation.SYNONYM: ("alias", "bracket", "or", "slash"),
    Relation.BROADER: ("example", "class"),
    Relation.NARROWER: ("example", "class"),
    Relation.CONTRAST: ("opposition", "and", "or", "comma"),
}


class Rule(NamedTuple):
    """Pairs whose relation needs no classifier, with a fixed confidence and the name of the reason."""

    pairs: Flags | Integers
    relation: Relation
    confidence: float
    reason: str


@dataclass(frozen=True)
class Judgements:
    """What the second word of each pair is to the first. Each array has a row for each pair."""

    probabilities: Matrix  # The classifier's, for each of `CLASSES`.
    adjusted: Matrix  # After the correction by `PRIORS`.
    relations: NDArray[np.object_]
    confidences: Matrix
    reasons: NDArray[np.object_]
    sentence_ids: Integers  # The sentence that shows the reason, or 0.
    with_model: int  # How many pairs the entailment model read.

    def overrule(self, rule: Rule, sentence_id: int = 0) -> None:
        """Give some pairs the relation that a rule has found."""
        self.relations[rule.pairs], self.confidences[rule.pairs] = rule.relation, rule.confidence
        self.reasons[rule.pairs], self.sentence_ids[rule.pairs] = rule.reason, sentence_id

    def take(self, indices: Integers, is_swapped: Flags) -> "Judgements":
        """Return the judgements at `indices`, each inverted where its pair is wanted the other way round."""
        taken = replace(self, **{name: own[indices] for name, own in vars(self).items() if np.ndim(own)})
        taken.relations[is_swapped] = [PROPERTIES[one].inverse for one in taken.relations[is_swapped]]
        for by_class in (taken.probabilities, taken.adjusted):
            by_class[is_swapped] = by_class[is_swapped][:, SWAPPED]
        return taken


def decide(evidence: Evidence, budget: int, *, asks_all: bool = False) -> Judgements:
    """Judge the pairs, asking the entailment model about at most `budget` of them."""
    pairs, rules = evidence.pairs, rules_for(evidence)
    probabilities = _cheap_probabilities(evidence)
    adjusted = np.tile(PRIORS, (len(pairs), 1))
    is_askable = np.full(len(pairs), True) if asks_all else is_undecided(rules)
    asked = choose_pairs_to_ask(evidence, probabilities, is_askable, budget)
    if len(asked) and evidence.context.tokeniser.language == LANGUAGE:
        model = evidence.context.run.once(find_entailment_model)
        features, read = evidence.entailment_features(model, asked)
        probabilities[asked] = predict(with_cheap_odds(features, probabilities[asked]), "entailment")
        adjusted[asked[_are_interchangeable(features)], 0] *= MUTUAL_ENTAILMENT_BONUS
        is_weak = features["bare: chance of contradiction"] < FIRM_CONTRADICTION
        adjusted[asked[is_weak], CLASSES.index(Relation.CONTRAST)] *= WEAK_CONTRAST_FACTOR
    else:
        asked = read = asked[:0]
    adjusted *= probabilities
    adjusted /= adjusted.sum(axis=1, keepdims=True)
    classes = adjusted.argmax(axis=1)
    judgements = Judgements(
        probabilities,
        adjusted,
        relations=np.array(CLASSES, object)[classes],
        confidences=adjusted.max(axis=1),
        reasons=np.full(len(pairs), "vectors", object),
        sentence_ids=np.zeros(len(pairs), np.int64),
        with_model=len(asked),
    )
    if usage := evidence.usage:
        for relation, patterns in TELLING_PATTERNS.items():
            for pattern in reversed(patterns):
                shown_by = usage.sentence_ids[:, PATTERNS.index(pattern)]
                is_shown = (classes == CLASSES.index(relation)) & (shown_by > 0)
                judgements.reasons[is_shown], judgements.sentence_ids[is_shown] = pattern, shown_by[is_shown]
    has_no_pattern = judgements.sentence_ids[asked] == 0
    judgements.reasons[asked[has_no_pattern]] = "entailment"
    judgements.sentence_ids[asked[has_no_pattern]] = read[has_no_pattern]
    family, *others = rules
    judgements.overrule(
        family._replace(pairs=family.pairs & ~_are_synonyms_of_one_stem(evidence, judgements))
    )
    for rule in others:
        judgements.overrule(rule)
    return judgements


def rules_for(evidence: Evidence) -> list[Rule]:
    """Return what spelling settles. A later rule overrules an earlier one."""
    pairs, spellings = evidence.pairs, evidence.context.spellings
    return [
        Rule(spellings.are_family(pairs), Relation.FAMILY, 0.95, "stem"),
        Rule(spellings.are_negations(pairs), Relation.CONTRAST, 0.8, "negation"),
        Rule(spellings.differ_in_number(pairs), Relation.CONTRAST, 0.8, "number"),
        Rule(spellings.are_variants(pairs), Relation.VARIANT, 0.95, "spelling"),
    ]


def is_undecided(rules: list[Rule]) -> Flags:
    """Tell which pairs no rule settles."""
    return np.asarray(~np.any([rule.pairs for rule in rules], axis=0))


def choose_pairs_to_ask(evidence: Evidence, probabilities: Matrix, among: Flags, budget: int) -> Integers:
    """Return the pairs most worth asking about: those likely to mean much the same, and much used."""
    uses = np.nan_to_num(evidence.context.entries.frequencies[evidence.pairs.first], nan=1)
    order = np.argsort(-probabilities[:, MERITS > 0].sum(axis=1) * np.sqrt(uses), kind="stable")
    return order[among[order]][:budget]


def with_cheap_odds(features: Features, probabilities: Matrix) -> Features:
    """Add the first stage's log-odds to the features, for the second stage."""
    odds = np.log(probabilities.clip(min=1e-6))
    return features | {
        f"odds of {name}": odds[:, place] - odds[:, -1] for place, name in enumerate(CLASSES[:-1])
    }


def _cheap_probabilities(evidence: Evidence) -> Matrix:
    """Return the probabilities of `CLASSES` by the evidence that needs no model."""
    probabilities = predict(evidence.cheap_features(), "cheap")
    if evidence.context.has_vectors:
        shortfall = np.nan_to_num(LEAST_NEAR_COSINE - evidence.cosines).clip(min=0)
        probabilities[:, :-1] *= np.exp(-FAR_SLOPE * shortfall)[:, None]
    return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))


def _are_synonyms_of_one_stem(evidence: Evidence, judgements: Judgements) -> Flags:
    """Tell which pairs share their stems and are used alike, which only counts of contexts can show."""
    is_likely = (judgements.probabilities[:, 0] >= LEAST_PROBABILITY_WITHIN_FAMILY) & (
        judgements.relations == Relation.SYNONYM
    )
    has_counts = "counts" in evidence.context.inputs_by_kind
    return np.asarray(is_likely & has_counts & evidence.context.spellings.have_same_stems(evidence.pairs))


def _are_interchangeable(features: Features) -> Flags:
    """Tell which pairs entail each other, in their sentence if they have one, and do not contradict."""
    in_sentence, bare = (
        features[f"{source}: chance of mutual entailment"] for source in ("sentence", "bare")
    )
    is_mutual = np.where(np.isnan(in_sentence), bare, in_sentence) > 0.5
    return np.asarray(is_mutual & (features["bare: chance of contradiction"] < 0.5))
