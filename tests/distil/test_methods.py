"""Each formula against a small worked case, and each learned method against a planted structure."""

import math
from collections import Counter

import numpy as np
import pytest
import torch

from wordstill.db.vectors import unit
from wordstill.distil.methods import linear
from wordstill.distil.steps.blend import Blend
from wordstill.distil.steps.combine import Average
from wordstill.distil.steps.contrastive import Contrastive, batches, contrastive_loss, nearest_rows
from wordstill.distil.steps.generalise import (
    Links,
    Paragram,
    Retrofit,
    choose_negatives,
    generalise,
    linked_pairs,
)
from wordstill.distil.steps.refine import Centre

PAPER = {"epochs": 50, "batch": 128, "margin": 0.6, "regularisation": 1e-9, "rate": 0.05, "seed": 0}
PLAIN = linear.LinearMap()


def matrix(*rows):
    return np.array(rows, dtype=np.float32)


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def share_in_class(vectors, classes, k=1):
    return (classes[nearest_rows(unit(vectors), k)] == classes[:, None]).mean()


@pytest.mark.parametrize(("scheme", "pairs"), [("gen+agg", 45), ("agg+gen-all", 55), ("agg+gen-agg", 10)])
def test_ten_tokens_give_the_papers_number_of_pairs(scheme, pairs):
    linked = linked_pairs(np.array([1, 10]), scheme)
    assert len({frozenset(pair) for pair in linked.tolist()}) == len(linked) == pairs
    assert set(linked.ravel()) == set(range(1, 11)) | (set() if scheme == "gen+agg" else {12})


def test_retrofitting_reaches_the_fixed_point_of_its_formula():
    # q0 = (e0 + q1) / 2 and q1 = (e1 + q0) / 2. The third vector has no link.
    links = Links(matrix([5, 0], [0, 2], [3, 4]), np.array([0, 0, 1]), np.array([[0, 1]]))
    assert Retrofit().move(links) == pytest.approx(matrix([2 / 3, 1 / 3], [1 / 3, 2 / 3], [0.6, 0.8]))


def test_retrofitting_a_mean_to_its_tokens():
    # m = (m0 + t) / 2 for the tokens' mean t, and t = (t0 + m) / 2, so m = (2 m0 + t0) / 3.
    moved = generalise(matrix([6, 0], [0, 8]), np.array([2]), "agg+gen-agg", Retrofit().move)
    assert moved == pytest.approx(matrix([(1.2 + 0.5) / 3, (1.6 + 0.5) / 3]))


@pytest.mark.parametrize("scale", [0.05, 3])  # The short vectors have gradients to clip.
def test_paragram_steps_as_autograd_and_torchs_adagrad_do(monkeypatch, scale):
    monkeypatch.setattr("wordstill.distil.steps.generalise.SHARE_OF_NEAREST_NEGATIVES", 1)
    start, words = normal(1, 9, 4) * scale, np.repeat([0, 1, 2], 3)
    pairs = linked_pairs(np.array([3, 3, 3]), "gen+agg")
    moved = torch.tensor(start, requires_grad=True)
    optimiser = torch.optim.Adagrad([moved], lr=0.05, initial_accumulator_value=0.1)

    def cosine(first, second):
        return torch.cosine_similarity(moved[first], moved[second], dim=0)

    for _ in range(3):
        loss = 0
        for own, partner in [*pairs, *pairs[:, ::-1]]:
            nearest = max(cosine(own, other) for other in range(9) if words[other] != words[own])
            loss = loss + torch.relu(0.6 + nearest - cosine(own, partner))
            loss = loss + 0.3 / 2 * (moved[own] - torch.tensor(start[own])).square().sum()
        optimiser.zero_grad()
        loss.backward()
        moved.grad.clamp_(-2, 2)
        optimiser.step()
    ours = Paragram(**PAPER | {"epochs": 3, "regularisation": 0.3}).move(Links(start, words, pairs))
    assert ours == pytest.approx(unit(moved.detach().numpy()), abs=1e-4)
    assert ours != pytest.approx(unit(start), abs=1e-2)


def test_half_of_the_negatives_are_the_nearest_and_none_is_of_the_same_word():
    cosines, chance = np.tile(matrix([1, 0.9, 0.8, 0.1, 0.2]), (5, 1)), np.random.default_rng(0)
    drawn = Counter(choose_negatives(cosines, np.array([7, 7, 1, 2, 3]), np.zeros(6000, dtype=int), chance))
    assert {key: round(count / 1000) for key, count in drawn.items()} == {2: 4, 3: 1, 4: 1}
    assert list(choose_negatives(cosines, np.full(5, 7), np.array([0, 1]), chance)) == [-1, -1]


@pytest.mark.parametrize("scheme", ["gen+agg", "agg+gen-all", "agg+gen-agg"])
def test_paragram_finds_synonyms_under_contexts_that_all_words_share(scheme):
    meanings = np.repeat(np.arange(40), 2)
    own = normal(0, 40, 32)[meanings] + 0.3 * normal(1, 80, 32)
    tokens = 0.3 * (np.repeat(own, 6, axis=0) + 2.5 * normal(2, 480, 3) @ normal(3, 3, 32))
    before = share_in_class(tokens.reshape(80, 6, 32).mean(axis=1), meanings)
    after = share_in_class(generalise(tokens, np.full(80, 6), scheme, Paragram(**PAPER).move), meanings)
    assert before < 0.6 and after > before + 0.25


@pytest.mark.parametrize("scheme", ["gen+agg", "agg+gen-all", "agg+gen-agg"])
def test_a_word_with_one_token_keeps_its_direction(scheme):
    tokens = normal(0, 7, 5)
    assert generalise(tokens, np.array([3, 1, 3]), scheme, Paragram(**PAPER).move)[1] == pytest.approx(
        unit(tokens[3])
    )


def test_pca_svd_and_whitening_of_a_cross():
    cross = matrix([10, 3], [10, -3], [11, 0], [9, 0])

    def mapped(dimensions, **options):
        return linear.projection(PLAIN, [cross], dimensions, **options)([cross])

    assert Centre().fit([cross])([cross]) == pytest.approx(matrix([0, 3], [0, -3], [1, 0], [-1, 0]))
    assert mapped(300, centre=True) == pytest.approx(matrix([3, 0], [-3, 0], [0, 1], [0, -1]))
    assert mapped(1, centre=False) == pytest.approx(matrix([10], [10], [11], [9]))
    assert mapped(None, centre=True, whitening=1) == pytest.approx(
        math.sqrt(2) * matrix([1, 0], [-1, 0], [0, 1], [0, -1])
    )


def test_pca_recovers_a_planted_plane_and_stops_at_its_rank():
    plane = normal(0, 200, 2)
    lifted = plane @ np.linalg.qr(normal(1, 30, 2))[0].T + 5
    found, centred = linear.projection(PLAIN, [lifted], 10, centre=True)([lifted]), plane - plane.mean(axis=0)
    assert found.shape == (200, 2)
    assert found @ found.T == pytest.approx(centred @ centred.T, abs=1e-3)


def test_concatenation_and_average():
    inputs = [matrix([3, 4], [0, 2]), matrix([0, 0, 7], [0, 0, 0])]
    options = {"normalise": True, "centre": False}
    assert linear.concatenation(inputs, [4, 1], **options)(inputs) == pytest.approx(
        matrix([1.2, 1.6, 0, 0, 1], [0, 2, 0, 0, 0])
    )
    assert Average(weights=[3, 1], **options).fit(inputs)(inputs) == pytest.approx(
        matrix([0.45, 0.6, 0.25], [0, 0.75, 0])
    )


def test_an_absent_word_neither_moves_the_centre_nor_is_moved():
    inputs = [matrix([1, 1], [3, 1], [0, 0])]
    centred = linear.concatenation(inputs, [1], normalise=False, centre=True)(inputs)
    assert centred == pytest.approx(matrix([-1, 0], [1, 0], [0, 0]))


def test_the_contrastive_loss_of_three_words():
    outputs = torch.tensor([[2.0, 0], [0.6, 0.8], [0, 5]])
    is_positive = torch.tensor([[False, True, True], [False, False, True], [False, False, False]])
    first = -(1.2 + 0) / 2 + math.log(math.exp(1.2) + 1)
    second = -1.6 + math.log(math.exp(1.2) + math.exp(1.6))
    assert contrastive_loss(outputs, is_positive, 0.5).item() == pytest.approx(first + second)


def test_an_epoch_draws_every_word_in_batches_of_bounded_size():
    positives = [nearest_rows(unit(normal(seed, 300, 8)), 5) for seed in (0, 1)]
    drawn = list(batches(positives, 50, np.random.default_rng(0)))
    assert set(np.concatenate(drawn)) == set(range(300))
    assert all(45 < len(batch) <= 50 for batch in drawn[:-1])


def test_the_contrastive_heads_recover_two_crossed_classifications():
    kinds, topics = np.arange(216) % 6, np.arange(216) // 36
    inputs = [
        normal(0, 6, 12)[kinds] + 0.4 * normal(1, 216, 12),
        normal(2, 6, 9)[topics] + 0.4 * normal(3, 216, 9),
    ]
    training = {
        "dimensions": 8,
        "neighbours": 5,
        "temperature": 0.3,
        "epochs": 60,
        "batch": 100,
        "rate": 0.01,
    }
    encoder, first, second = (
        Contrastive(head=head, seed=0, **training).fit(inputs)(inputs) for head in (0, 1, 2)
    )
    assert share_in_class(first, kinds, 20) > 0.9 > 0.4 > share_in_class(first, topics, 20)
    assert share_in_class(second, topics, 20) > 0.9 > 0.4 > share_in_class(second, kinds, 20)
    assert share_in_class(encoder, kinds * 6 + topics) > 0.8


def test_a_blend_takes_unknown_words_from_the_corpus_and_keeps_the_model_for_the_rest():
    meaning = normal(0, 600, 100)[:, :20] @ normal(1, 20, 100) / 4
    model = meaning + 0.6 * normal(2, 600, 100)
    corpus = meaning @ normal(3, 100, 20)
    model[:40], corpus[-1], model[-2] = normal(4, 40, 100), 0, 0
    blended = Blend(ridge=1, keep=0.75, low=0.2, high=0.35).fit([model, corpus])([model, corpus])

    def cosines(first, second):
        return (unit(first) * unit(second)).sum(axis=1)

    assert cosines(blended, meaning)[:40].mean() > 0.9 > 0.2 > cosines(model, meaning)[:40].mean()
    assert cosines(blended, model)[40:-2].min() > 0.95
    assert cosines(blended, model)[-1] > 0.99 and cosines(blended, meaning)[-2] > 0.8
