"""Train a logistic regression classifier for each property of words (Wang 2023).

All properties and learning rates are trained at once. A "unit" is the parameter vector of one classifier.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from wordstill.db.console.progress import Advance, progress
from wordstill.db.vectors import Matrix

EXAMPLES_PER_PASS = 32  # For each property, when scoring. A larger batch would not fit in the CPU cache.
_BETAS, _EPSILON = (0.9, 0.999), 1e-8


class Examples(NamedTuple):
    """Words, as rows of the feature matrix, each with a true or false label."""

    rows: NDArray[np.int64]
    labels: NDArray[np.bool_]


class Property(NamedTuple):
    """A class of words, given as training, validation and test examples."""

    train: Examples
    valid: Examples
    test: Examples


@dataclass(frozen=True)
class Schedule:
    """The hyperparameters, with the batch sizes and learning rates to search.

    If several settings tie on validation, the first listed is kept, which is the authors' default.
    """

    batches: Sequence[int] = (16, 8, 4)
    rates: Sequence[float] = (0.001, 0.005, 0.01, 0.0001)
    epochs: int = 100
    patience: int = 40
    decay: float = 0.02


class Features:
    """The classifiers' input vectors, with the shape (words, sources, dimensions).

    If there are several sources, a word's vectors are mixed with learned softmax weights and the mix is
    scaled to length 1. A source that a word lacks is all zeros, which after scaling is the same as a softmax
    over the other sources.
    """

    def __init__(self, values: Matrix) -> None:
        self.values = torch.from_numpy(values)
        _, self.sources, self.dimensions = values.shape
        self.width = self.dimensions + 1 + self.sources  # A unit is weights, a bias and mixing scalars.
        self._gram_matrices = self.values @ self.values.mT

    def logits(self, units: Tensor, rows: Tensor) -> Tensor:
        """Return each unit's logits for the words at `rows`.

        Shapes: (properties, rates, width) and (properties, examples) -> (properties, rates, examples).
        """
        weights, bias, scalars = units.split([self.dimensions, 1, self.sources], -1)
        inputs = self.values.index_select(0, rows.flatten()).view(len(rows), -1, self.dimensions)
        dots = weights @ inputs.mT
        if self.sources == 1:
            return torch.add(dots, bias)
        # The mixed vector is never built: its dot product and length are computed from the sources' own.
        shares = scalars.softmax(-1)
        mixed = torch.einsum("pres,prs->pre", dots.unflatten(-1, (-1, self.sources)), shares)
        squares = torch.einsum("prs,pest,prt->pre", shares, self._gram_matrices[rows], shares)
        return torch.addcmul(bias, mixed, squares.clamp(min=1e-12).rsqrt())

    @torch.no_grad()
    def all_logits(self, units: Tensor, rows: Tensor) -> Tensor:
        """Return the same as `logits`, computed in small batches and without gradients."""
        return torch.cat([self.logits(units, part) for part in rows.split(EXAMPLES_PER_PASS, 1)], -1)


class Fitted(NamedTuple):
    """Each property's best unit, with its threshold on the logit and its validation F1."""

    units: Tensor
    thresholds: Tensor
    f1: Tensor

    def logits(self, features: Features, examples: Sequence[Examples]) -> list[Matrix]:
        """Return each property's logits for its own examples."""
        found = features.all_logits(self.units[:, None], _padded([one.rows for one in examples]))
        return [own[0, : len(one.rows)].numpy() for own, one in zip(found, examples, strict=True)]


def fit(
    features: Features, properties: Sequence[Property], schedule: Schedule, seed: int, title: str = "Training"
) -> Fitted:
    """Train a classifier for each property.

    Each one's batch size, learning rate, epoch and threshold are chosen by validation F1 alone.
    """
    # Sort the largest training sets first, so that those with examples left in an epoch are a prefix.
    order = np.argsort([-len(one.train.rows) for one in properties], kind="stable")
    ordered = [properties[index] for index in order]
    with progress(title, schedule.epochs * len(schedule.batches), "epochs") as advance:
        tried = [_train(features, ordered, schedule, batch, seed, advance) for batch in schedule.batches]
    units, thresholds, f1 = (torch.cat(parts, 1) for parts in zip(*tried, strict=True))
    indexes = torch.from_numpy(order.argsort())
    best = f1.argmax(1)[indexes]
    return Fitted(units[indexes, best], thresholds[indexes, best], f1[indexes, best])


def shuffled(size: int, seed: int, epoch: int) -> NDArray[np.int64]:
    """Return the order of the training examples in one epoch."""
    return np.random.default_rng([seed, epoch]).permutation(size)


def _train(
    features: Features, ordered: list[Property], schedule: Schedule, batch: int, seed: int, advance: Advance
) -> Fitted:
    """Train with one batch size, and return the best epoch's unit for each property and learning rate."""
    shape = len(ordered), len(schedule.rates)
    optimiser = _AdamW(torch.zeros(*shape, features.width), schedule)
    best = Fitted(optimiser.units.clone(), torch.zeros(shape), torch.full(shape, -1.0))
    best_epoch = torch.zeros(shape)
    valid_rows, valid_labels, is_valid = _stacked([one.valid for one in ordered])
    for epoch in range(schedule.epochs):
        if not (is_active := epoch - best_epoch <= schedule.patience).any():
            advance(schedule.epochs - epoch)
            break
        orders = [(one.train, shuffled(len(one.train.rows), seed, epoch)) for one in ordered]
        stacked = _stacked([Examples(train.rows[order], train.labels[order]) for train, order in orders])
        for rows, labels, is_real in zip(*(part.split(batch, 1) for part in stacked), strict=True):
            count = int(is_real[:, 0].sum())
            units = optimiser.units[:count].requires_grad_()
            logits = features.logits(units, rows[:count])
            weight = (is_real[:count] / is_real[:count].sum(1, keepdim=True))[:, None]
            targets = labels[:count, None].float().expand_as(logits)
            loss = binary_cross_entropy_with_logits(logits, targets, weight, reduction="sum")
            optimiser.step(torch.autograd.grad(loss, units)[0])
        valid_logits = features.all_logits(optimiser.units, valid_rows)
        f1, thresholds = best_thresholds(valid_logits, valid_labels, is_valid)
        better = is_active & (f1 > best.f1)
        for kept, new in zip(best, (optimiser.units, thresholds, f1), strict=True):
            kept[better] = new[better]
        best_epoch[better] = epoch
        advance(1)
    return best


class _AdamW:
    """AdamW with a learning rate and a step count for each unit.

    The optimiser in torch has only one of each for a whole tensor.
    """

    def __init__(self, units: Tensor, schedule: Schedule) -> None:
        self.units = units
        self._mean, self._square = torch.zeros_like(units), torch.zeros_like(units)
        self._steps = torch.zeros(len(units), 1, 1, dtype=torch.float64)
        self._rates = torch.tensor(schedule.rates)[:, None]
        self._decay = 1 - self._rates * schedule.decay

    def step(self, gradient: Tensor) -> None:
        """Update the units of the first `len(gradient)` properties."""
        count = len(gradient)
        steps = self._steps[:count].add_(1)
        first, second = ((1 - beta**steps).float() for beta in _BETAS)
        mean = self._mean[:count].lerp_(gradient, 1 - _BETAS[0])
        square = self._square[:count].mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1 - _BETAS[1])
        move = mean / square.sqrt().add_(_EPSILON * second.sqrt())
        self.units[:count].mul_(self._decay).addcmul_(move, self._rates * second.sqrt() / first, value=-1)


def best_thresholds(logits: Tensor, labels: Tensor, is_real: Tensor) -> tuple[Tensor, Tensor]:
    """Return the highest F1 that any threshold gives, and that threshold.

    The threshold lies halfway between the two logits that it separates. `is_real` is false for padding.
    """
    ranked, order = logits.masked_fill(~is_real[:, None], -torch.inf).sort(descending=True)
    hits = labels[:, None].expand_as(logits).gather(-1, order).cumsum(-1)
    f1 = 2 * hits / (torch.arange(1, logits.shape[-1] + 1) + hits[..., -1:])
    below = torch.nn.functional.pad(ranked[..., 1:], (0, 1), value=-torch.inf)
    best, cut = f1.masked_fill(ranked == below, -1).max(-1, keepdim=True)
    return best[..., 0], ((ranked + below) / 2).gather(-1, cut)[..., 0]


def _stacked(examples: Sequence[Examples]) -> tuple[Tensor, Tensor, Tensor]:
    """Pad the examples to one length, and return their rows, their labels and a mask of the real ones."""
    rows, labels = zip(*examples, strict=True)
    return _padded(rows), _padded(labels), _padded([np.ones_like(own) for own in labels])


def _padded(arrays: Sequence[NDArray[np.generic]]) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)
