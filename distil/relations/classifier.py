"""Turn features into the probability of each relation, by multinomial logistic regression."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from wordstill.db.relations import PROPERTIES, Relation
from wordstill.db.vectors import Matrix

WEIGHTS = Path(__file__).with_name("weights.toml")
# What the second word of a pair may be to the first. The weights give each one's odds against the last.
CLASSES = tuple(one for one in Relation if PROPERTIES[one].prior)
SWAPPED = [CLASSES.index(PROPERTIES[one].inverse) for one in CLASSES]  # For the pair the other way round.
MERITS = np.array([PROPERTIES[one].merit for one in CLASSES], np.float32)

Features = dict[str, Any]  # An array with a value for each pair, which is NaN where there is no evidence.


@cache
def read_weights() -> dict[str, Any]:
    """Return the weights of each stage."""
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))


def predict(features: Mapping[str, Any], stage: str) -> Matrix:
    """Return a row of `CLASSES` for each pair, by the weights of the stage "cheap" or "entailment".

    A feature that is absent counts as having its mean.
    """
    weights = read_weights()[stage]
    odds = np.zeros((len(next(iter(features.values()))), len(CLASSES)), np.float32)
    odds[:, :-1] = weights["bias"]
    for name in sorted(features.keys() & weights.keys()):  # A set's order would change the rounding.
        mean, *own = weights[name]
        odds[:, :-1] += np.outer(np.nan_to_num(features[name] - np.float32(mean)), np.float32(own))
    return np.asarray(scipy.special.softmax(odds, axis=1))
