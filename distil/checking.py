"""Check the encoder and the entailment model on this machine against stock transformers, and time both."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wordstill.db.bulk import batched
from wordstill.db.connection import Row
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.distil.encoder import random_models
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.entailment import EntailmentModel
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.hardware import PRECISIONS, choose_device, choose_precision
from wordstill.distil.encoder.loading import LoadedModel
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.encoder.random_models import random_words
from wordstill.distil.encoder.stock import StockModel
from wordstill.distil.mentions.token_vectors import SENTENCES_PER_READ
from wordstill.distil.relations.entailment import QUESTIONS_PER_BATCH

SECONDS_TIMED = 1.0  # At least, for each rate.
INPUTS_COMPARED = 48
STOCK_BATCH_SIZES = {"cpu": (16, 64), "cuda": (256, 1024, 4096), "mps": (64, 256)}
# A few times what rounding alone gives. The result of another input would be off by about 1.4.
LARGEST_ERROR = {"fp32": 0.001, "fp16": 0.05, "bf16": 0.3}


def check(*, device: str = "auto", precision: str = "auto") -> list[Row]:
    """Run models of the default shapes on random weights, beside stock transformers. Give a row for each job.

    `error` is the largest distance from stock fp32 on the CPU, as a share of the results' spread.
    """
    if choose_precision(precision, choose_device(device)) == torch.int8:
        raise InputError(
            "int8 is calibrated on real text, so random weights say nothing of it. Each run checks it on "
            "the real model. Leave out --precision."
        )
    log.info("Making models with random weights.")
    with tempfile.TemporaryDirectory() as folder:
        return list(_check_jobs(Path(folder), device, precision))


def _check_jobs(folder: Path, device: str, precision: str) -> Iterator[Row]:
    random_models.save_model(encoder := folder / "encoder", random_models.ENCODER)
    random_models.save_model(classifier := folder / "classifier", random_models.ENTAILMENT)
    files = find_model(str(encoder))
    sentences, mentions = (
        Encoder(files, parse_encoding(name, files.layers), device=device, precision=precision)
        for name in ("sentence", "last")
    )
    yield _measure(
        "prompts",
        sentences.model,
        lambda rng: " ".join(random_words(rng, rng.randint(4, 6))),
        lambda texts: _encode(sentences, [Target(text, text.rindex(" ") + 1, len(text)) for text in texts]),
        lambda *how: StockModel(encoder, *how).embed,
    )
    yield _measure(
        "mentions",
        mentions.model,
        _random_mention,
        partial(_encode, mentions),
        lambda *how: partial(StockModel(encoder, *how).encode, sort=True),
    )
    entailment = EntailmentModel(find_model(str(classifier)), device, precision)
    yield _measure(
        "entailment",
        entailment.model,
        _random_question,
        lambda pairs: np.vstack([entailment(part) for part in batched(pairs, QUESTIONS_PER_BATCH)]),
        lambda *how: StockModel(classifier, *how, classifies=True).classify,
    )


def _random_mention(rng: random.Random) -> Target:
    words = random_words(rng, rng.randint(7, 45))
    place = rng.randrange(len(words))
    start = sum(len(word) + 1 for word in words[:place])
    return Target(" ".join(words), start, start + len(words[place]))


def _random_question(rng: random.Random) -> tuple[str, str]:
    length = rng.randint(1, 15)
    return " ".join(random_words(rng, length)), " ".join(random_words(rng, length))


def _encode(encoder: Encoder, targets: Sequence[Target]) -> Any:
    """Encode targets in parts, as a run does, and return their vectors in order."""
    vectors = np.full((len(targets), random_models.BASE["hidden_size"]), np.nan, np.float32)
    for part, encoded in encoder.encode_each(enumerate(batched(targets, SENTENCES_PER_READ))):
        vectors[part * SENTENCES_PER_READ + np.array(encoded.targets)] = encoded.vectors[0]
    return vectors


def _measure(
    name: str,
    model: LoadedModel,
    make_input: Callable[[random.Random], Any],
    ours: Callable[[Sequence[Any]], Any],
    load_stock: Callable[[torch.dtype, str], Callable[..., Any]],
) -> Row:
    """Compare two ways to do one kind of work. Each turns a list of inputs into a row for each."""
    log.info("Timing %s.", name)
    rng, device = random.Random(0), model.device
    inputs = [make_input(rng) for _ in range(INPUTS_COMPARED)]
    ours(inputs)  # A first call also loads kernels.
    while _timed(ours, inputs)[0] < SECONDS_TIMED:
        inputs += [make_input(rng) for _ in inputs]
    sizes = STOCK_BATCH_SIZES[device.type]
    tries = (_timed(ours, inputs) for _ in sizes)  # As many as stock gets.
    seconds, found = min(tries, key=itemgetter(0))
    step = len(inputs) // INPUTS_COMPARED
    expected = load_stock(torch.float32, "cpu")(inputs[::step], batch_size=16).numpy()
    error = _relative_error(found[::step], expected)
    stock = load_stock(PRECISIONS[model.precision], str(device))
    stock(inputs[: len(inputs) // 8], batch_size=sizes[0])
    stock_seconds = min(_timed(partial(stock, batch_size=size), inputs)[0] for size in sizes)
    return {
        "job": name,
        "runs_on": model.description,
        "per_second": round(len(inputs) / seconds),
        "stock_per_second": round(len(inputs) / stock_seconds),
        "speed_up": stock_seconds / seconds,
        "error": error,
        "agrees": error <= LARGEST_ERROR[model.precision],
    }


def _timed(work: Callable[[Sequence[Any]], Any], inputs: Sequence[Any]) -> tuple[float, Any]:
    """Return the seconds that some work takes, and its result. A result on the CPU means that it is done."""
    began = time.perf_counter()
    result = work(inputs)
    return time.perf_counter() - began, result


def _relative_error(found: Any, expected: Any) -> float:
    """Return the worst row's distance from the expected one, over the rows' typical distance from their mean.

    A cosine would not do, since random weights give all inputs much the same direction.
    """
    spread = np.sqrt(expected.var(axis=0).sum())
    return float(np.linalg.norm(found - expected, axis=1).max() / spread)
