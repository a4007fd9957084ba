"""Turn features into the probability of each relation, by multinomial logistic regression."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wordstill.db.relations import PROPERTIES, Relation
from wordstill.db.vectors import Matrix

WEIGHTS = Path(__file__).with_name("weights.toml")
# What the second word of a pair may be to the first. The weights give each one's log-odds against the last.
CLASSES = (Relation.SYNONYM, Relation.BROADER, Relation.NARROWER, Relation.CONTRAST, Relation.RELATED)
SWAPPED = [CLASSES.index(PROPERTIES[one].inverse) for one in CLASSES]  # For the pair the other way round.

Features = dict[str, Any]  # An array with a value for each pair, which is NaN where there is no evidence.


@cache
def read_weights() -> dict[str, tuple[float, Matrix]]:
    """Return each feature's usual value, and its weights for `CLASSES`. "bias" stands for a feature of 1."""
    weights = {}
    for name, (usual, *own) in tomllib.loads(WEIGHTS.read_text(encoding="utf-8")).items():
        row = np.array([*own, 0], np.float32)
        weights[name.replace("first:", "second:")] = usual, row[SWAPPED]
        weights[name] = usual, row
    return weights


def log_odds(features: Mapping[str, Any], pairs: int) -> Matrix:
    """Return what some features add to the log-odds of `CLASSES`. One that is absent adds nothing."""
    odds, weights = np.zeros((len(CLASSES), pairs), np.float32), read_weights()
    for name in sorted(features):  # Another order would change the rounding.
        usual, own = weights[name]
        values = np.subtract(features[name], usual, dtype=np.float32)
        odds += own[:, None] * np.where(np.isnan(values), 0, values)
    return np.ascontiguousarray(odds.T)
