"""Decide the relation of each pair by the classifier, and name the evidence that tells most."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from wordstill.db.bulk import Integers
from wordstill.db.relations import PROPERTIES, Relation
from wordstill.db.vectors import Matrix
from wordstill.distil.relations.classifier import CLASSES, SWAPPED, log_odds
from wordstill.distil.relations.entailment import answers_on
from wordstill.distil.relations.evidence import Evidence, entailment_features
from wordstill.distil.relations.pairs import Flags

LEAST_CONFIDENCES = np.array([PROPERTIES[one].least_confidence for one in CLASSES], np.float32)
MOST_BROADER = 2  # For one word.
WORTH_OF_DOUBT = np.array([2, 0.5, 0.5, 1, 0], np.float32)  # By class, in choosing the pairs to ask about.
# The features and patterns that may be given as the reason for a relation, the most telling first.
_OF_HIERARCHY = ("head", "ending", "example", "class", "is-a")
TELLING = {
    Relation.SYNONYM: ("alias", "bracket", "or", "slash"),
    Relation.BROADER: _OF_HIERARCHY,
    Relation.NARROWER: _OF_HIERARCHY,
    Relation.CONTRAST: ("number", "negation", "weak negation", "opposed prefixes", "opposition", "and", "or"),
}


@dataclass(frozen=True)
class Judgements:
    """What the second word of each pair is to the first. Each array has a row for each pair."""

    probabilities: Matrix  # Of each of `CLASSES`.
    for_order: Matrix  # The same, by the evidence that may bear on an entry's order.
    relations: NDArray[np.object_]
    confidences: Matrix
    reasons: NDArray[np.object_]  # None if nothing tells more than the vectors.
    sentence_ids: Integers  # The sentence that shows the reason, or 0.
    with_model: int  # How many pairs the entailment model read.

    def take(self, indices: Integers, is_swapped: Flags) -> "Judgements":
        """Return the judgements at `indices`, each inverted where its pair is wanted the other way round."""
        taken = replace(self, **{name: own[indices] for name, own in vars(self).items() if np.ndim(own)})
        taken.relations[is_swapped] = [PROPERTIES[one].inverse for one in taken.relations[is_swapped]]
        for by_class in (taken.probabilities, taken.for_order):
            by_class[is_swapped] = by_class[is_swapped][:, SWAPPED]
        return taken


def decide(evidence: Evidence, budget: int) -> Judgements:
    """Judge the pairs, asking the entailment model about at most `budget` of them."""
    pairs, features = evidence.pairs, evidence.features
    of_wordnet = {name: own for name, own in features.items() if "is-a" in name}
    odds = log_odds({name: features[name] for name in features.keys() - of_wordnet} | {"bias": 1}, len(pairs))
    # Neither bears on the order: WordNet is a test of it, and a like identifier is a good neighbour.
    of_identifiers = {"look-alikes": evidence.context.spellings.are_identifiers(pairs)}
    for_relation = log_odds(of_wordnet | of_identifiers, len(pairs))
    asked = choose_pairs_to_ask(evidence, softmax(odds + for_relation, axis=1), budget)
    if len(asked):
        odds[asked] += log_odds(entailment_features(answers_on(evidence.context, pairs[asked])), len(asked))
    probabilities = softmax(odds + for_relation, axis=1)
    classes = _classes(evidence, probabilities)
    judgements = Judgements(
        probabilities,
        softmax(odds, axis=1),
        relations=np.array(CLASSES, object)[classes],
        confidences=probabilities[np.arange(len(pairs)), classes],
        reasons=np.full(len(pairs), None, object),
        sentence_ids=np.zeros(len(pairs), np.int64),
        with_model=len(asked),
    )
    judgements.reasons[asked] = "entailment"
    for places, relation, reason, sentence_ids in reversed(list(_explanations(evidence, classes))):
        judgements.relations[places], judgements.reasons[places] = relation, reason
        judgements.sentence_ids[places] = sentence_ids
    return judgements


def choose_pairs_to_ask(evidence: Evidence, probabilities: Matrix, budget: int) -> Integers:
    """Return the pairs most worth asking about: those whose relation is in doubt, and that are much used."""
    uses = np.nan_to_num(evidence.context.entries.frequencies[evidence.pairs.first], nan=1)
    doubt = (probabilities * (1 - probabilities)) @ WORTH_OF_DOUBT
    return np.argsort(-doubt * np.log1p(uses), kind="stable")[:budget]


def _classes(evidence: Evidence, probabilities: Matrix) -> Integers:
    """Return each pair's likeliest class other than `related`, if that is likely enough."""
    related, pairs = CLASSES.index(Relation.RELATED), evidence.pairs
    classes = probabilities[:, :related].argmax(axis=1)
    best = probabilities[:, :related].max(axis=1)
    classes[best < LEAST_CONFIDENCES[classes]] = related
    is_broader, is_narrower = (classes == CLASSES.index(one) for one in (Relation.BROADER, Relation.NARROWER))
    children = np.where(is_broader, pairs.first, pairs.second)
    links = np.flatnonzero(is_broader | is_narrower)
    links = links[np.lexsort([-best[links], children[links]])]
    ranks = np.arange(len(links)) - children[links].searchsorted(children[links])
    classes[links[ranks >= MOST_BROADER]] = related
    return np.asarray(classes)


def _explanations(
    evidence: Evidence, classes: Integers
) -> Iterator[tuple[Integers, Relation, str, Integers]]:
    """Yield pairs, the precise name of their relation, a reason and its sentences. The first counts."""
    context, pairs, features = evidence.context, evidence.pairs, evidence.features
    none = np.zeros(1, np.int64)
    same = np.flatnonzero(classes == CLASSES.index(Relation.SYNONYM))
    yield same[features["variant"][same]], Relation.VARIANT, "spelling", none
    for relation, sentences in context.definitions.items():
        ids = pairs[same].values_in(sentences).astype(np.int64)
        yield same[ids > 0], relation, "defined", ids[ids > 0]
    for relation, reasons in TELLING.items():
        own = np.flatnonzero(classes == CLASSES.index(relation))
        for reason in reasons:
            if context.usage and reason in context.usage.sentence_ids:
                sentences = context.usage.sentence_ids[reason]
                ids = pairs[own].values_in(sentences.maximum(sentences.T)).astype(np.int64)
                yield own[ids > 0], relation, reason, ids[ids > 0]
            elif name := next(filter(features.__contains__, [reason, _of_child(relation, reason)]), None):
                yield own[features[name][own] > 0], relation, reason, none
    related = np.flatnonzero(classes == CLASSES.index(Relation.RELATED))
    yield related[context.spellings.are_family(pairs[related])], Relation.FAMILY, "stem", none


def _of_child(relation: Relation, name: str) -> str:
    return f"{'first' if relation == Relation.BROADER else 'second'}: {name}"
