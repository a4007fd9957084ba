import numpy as np
import pytest
import torch
from sklearn import metrics

from wordstill import db, query
from wordstill.db.spaces import find_space
from wordstill.query.evaluation.categorisation import split
from wordstill.query.evaluation.classification import without_leak
from wordstill.query.evaluation.classifier import Examples, Features, Property, Schedule, fit, shuffled
from wordstill.query.evaluation.properties import measure

WORDS = np.array([f"w{number}" for number in range(120)])
KINDS = np.arange(120) % 3


def plain_unit(values, problem, batch, rate, schedule):
    """The published loop, for one property and one setting."""
    unit, scalars = torch.nn.Linear(values.shape[2], 1), torch.zeros(values.shape[1], requires_grad=True)
    for parameter in unit.parameters():
        torch.nn.init.zeros_(parameter)
    optimiser = torch.optim.AdamW([*unit.parameters(), scalars], rate, weight_decay=schedule.decay)

    def forward(rows):
        mixed = (torch.tensor(values[rows]) * scalars.softmax(0)[:, None]).sum(1)
        return unit(mixed if values.shape[1] == 1 else torch.nn.functional.normalize(mixed))[:, 0]

    best, best_epoch, kept = -1, 0, None
    for epoch in range(schedule.epochs):
        order = shuffled(len(problem.train.rows), 0, epoch)
        for part in np.split(order, range(batch, len(order), batch)):
            optimiser.zero_grad()
            labels = torch.tensor(problem.train.labels[part]).float()
            torch.nn.BCELoss()(forward(problem.train.rows[part]).sigmoid(), labels).backward()
            optimiser.step()
        logits = forward(problem.valid.rows).detach()
        precision, recall, _ = metrics.precision_recall_curve(problem.valid.labels, logits)
        if (f1 := np.max(2 * precision * recall / (precision + recall + 1e-15))) > best + 1e-9:
            best, best_epoch, kept = f1, epoch, torch.cat([unit.weight[0], unit.bias, scalars]).detach()
        if epoch - best_epoch >= schedule.patience:
            break
    return best, kept


@pytest.mark.parametrize("sources", [1, 3])
def test_the_batched_model_is_the_plain_one(sources):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(90, sources, 5)).astype(np.float32)
    problems = []
    for axis, size in enumerate([13, 37, 22]):
        labels, rows = values[:, 0, axis] + rng.normal(size=90) > 0.3, rng.permutation(90)
        problems.append(
            Property(*(Examples(part, labels[part]) for part in (rows[:size], rows[size:], rows[:0])))
        )
    schedule, features = Schedule((16, 8), (0.01, 0.2), epochs=9, patience=3), Features(values)
    fitted = fit(features, problems, schedule, 0)
    validated = fitted.logits(features, [problem.valid for problem in problems])
    for place, problem in enumerate(problems):
        grid = [plain_unit(values, problem, b, r, schedule) for b in schedule.batches for r in schedule.rates]
        f1, unit = max(grid, key=lambda found: round(found[0], 9))
        assert fitted.units[place].tolist() == pytest.approx(unit.tolist(), abs=1e-3)
        predicted = validated[place] > fitted.thresholds[place].item()
        assert metrics.f1_score(problem.valid.labels, predicted) == pytest.approx(f1)


def test_the_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels = rng.random(200) < 0.3
    logits = (labels + rng.normal(size=200)).round(1)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(labels, logits > 0.5, average="binary")
    expected = [f1, precision, recall, metrics.average_precision_score(labels, logits)]
    assert measure(logits, 0.5, labels) == pytest.approx(expected)


def test_splits_share_no_word():
    parts = split(set(range(20)), 100, np.random.default_rng(0))
    assert [(len(part.rows), part.labels.sum()) for part in parts] == [(60, 12), (20, 4), (20, 4)]
    assert sorted(np.concatenate([part.rows for part in parts])) == list(range(100))
    leaky = Property(
        *(Examples(np.array(rows), np.ones(3, bool)) for rows in ([1, 2, 3], [2, 4, 5], [3, 5, 6]))
    )
    assert [part.rows.tolist() for part in without_leak(leaky)] == [[1], [2, 4], [3, 5, 6]]


@pytest.fixture
def planted(add_counted):
    """Only the middle layer knows a word's kind."""
    layers = np.random.default_rng(0).normal(size=(3, 120, 6))
    layers[1] = 0.1 * layers[1] + 2 * np.eye(6)[KINDS]
    for number, layer in enumerate(layers):
        counts = {word: 20 + place % 2 for place, word in enumerate(WORDS.tolist())}
        add_counted(f"toy-layer{number}", dict(zip(WORDS.tolist(), layer, strict=True)), counts)
    return layers


@pytest.fixture
def categories(write):
    listed = "".join(f"kind {kind},{word}\n" for word, kind in zip(WORDS, KINDS, strict=True))
    return write("kinds.csv", f"category,word\n{listed}tiny,w1\ntiny,absent\n")


def values_of(rows, metric=None, group="all"):
    return {
        row["space" if metric else "metric"]: row["value"]
        for row in rows
        if row["group"] == group and metric in (None, row["metric"])
    }


def test_a_mix_finds_the_layer_that_knows(store, planted, categories):
    rows = query.evaluate(store, "categorisation", "toy-layer0", data=categories, mix="toy", grid=False)
    found, weights = values_of(rows, "f1"), values_of(rows, group="weights")
    assert found["mix(toy)"] > found["toy-layer0"] + 20
    assert max(weights, key=weights.get) == "toy-layer1"
    assert (rows[0]["items"], rows[0]["coverage"]) == (3, 120 / 121)
    assert rows[0]["note"].startswith("1 of 4 classes")


def test_topic_weights_find_the_topic_that_knows(store, planted, categories):
    with pytest.raises(db.WordstillError, match="--strategy topic"):
        query.evaluate(store, "categorisation", "toy-layer0", data=categories, topic_weights=True)
    space = find_space(store.connection, "toy-layer0")
    store.connection.cursor().executemany(
        "INSERT INTO wordstill.topic_vector VALUES (%s, %s, %s, NULL, %s)",
        [
            (space.id, str(word), topic, str(planted[layer, place].tolist()))
            for place, word in enumerate(WORDS[1:], 1)
            for topic, layer in [(7, 1), (2, 0) if place % 2 else (9, 2)]
        ],
    )
    rows = query.evaluate(
        store, "categorisation", space.name, data=categories, topic_weights=True, grid=False
    )
    found, weights = values_of(rows, "f1"), values_of(rows, group="weights")
    assert found["topics(toy-layer0)"] > found["toy-layer0"] + 20
    assert max(weights, key=weights.get) == "topic 7"


def test_test_words_are_scored_by_band_and_never_learned_from(store, planted, write):
    """The test lists are right for the frequent words, and reversed for the rare."""
    for name, places in {"train": range(40), "valid": range(40, 80), "test": range(80, 120)}.items():
        for sign in ("pos", "neg"):
            lines = [
                f"kind, {kind}\t"
                + ", ".join(
                    WORDS[at]
                    for at in places
                    if ((KINDS[at] == kind) == (sign == "pos")) != (name == "test" and at % 2 == 0)
                )
                for kind in range(3)
            ]
            folder = write(f"mine/{sign}_{name}_data.txt", "\n".join(lines)).parent
    rows = query.evaluate(store, "classification", "toy-layer1", data=folder, leak=False)
    assert {row["group"] for row in rows} == {"all", "frequency 0-20", "frequency 21-50"}
    assert values_of(rows, "f1", "frequency 21-50")["toy-layer1"] > 90
    assert values_of(rows, "f1", "frequency 0-20")["toy-layer1"] < 10
