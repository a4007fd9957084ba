"""The encoder (BERT-base, masked target) beside transformers, ONNX Runtime and the limit of the processor."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import torch
from onnx_peer import OnnxEncoder
from setting import Figure, scratch_store, seconds
from stock import StockEncoder
from torch import Tensor

from wordstill import distil, ingest
from wordstill.db import open_store
from wordstill.db.corpora import find_corpus
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.hardware import choose_precision
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.mentions.vocabulary import most_frequent_words

MODEL, LAYERS, WIDTH = "google-bert/bert-base-uncased", 12, 768
WORDS, BATCH_SIZES = 30, (8, 16, 32)


def sample_targets() -> list[Target]:
    with scratch_store() as folder, open_store(folder) as store:
        ingest.ingest_wikipedia(store)
        words = most_frequent_words(store.connection, find_corpus(store.connection), WORDS)
        mentions = [
            row for word in words for row in distil.select(store, word, distil.Recipe(strategy="random"))
        ]
    return [Target(row["sentence"], row["start"], row["end"]) for row in mentions]


def operations(lengths: Sequence[int]) -> float:
    """Those that the result needs: no padding, and in the last layer only keys, values and the target."""
    full_layer = sum(24 * WIDTH**2 * n + 4 * WIDTH * n**2 for n in lengths)
    last_layer = sum(4 * WIDTH**2 * n + 20 * WIDTH**2 + 4 * WIDTH * n for n in lengths)
    return (LAYERS - 1) * full_layer + last_layer


@torch.inference_mode()
def peak_operations_a_second(dtype: torch.dtype) -> float:
    """The best rate of any product of the model's shapes or of large squares, plain or prepacked."""
    best = 0.0
    shapes = [(rows, *weight) for rows in (512, 2048) for weight in ((WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH))]
    for rows, inner, columns in [*shapes, (2048, 2048, 2048)]:
        left, weight = torch.randn(rows, inner).to(dtype), torch.randn(columns, inner).to(dtype)
        products: list[Callable[[], object]] = [partial(torch.nn.functional.linear, left, weight)]
        if torch.backends.mkldnn.is_available():
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
            products.append(partial(torch.ops.mkldnn._linear_pointwise, left, packed, None, "none", [], ""))
        for product in products:
            best = max(best, 2 * rows * inner * columns / min(seconds(product) for _ in range(8)))
    return best


def in_order(encoder: Encoder, targets: Sequence[Target]) -> Tensor:
    vectors = torch.empty(len(targets), WIDTH)
    for encoded in encoder.encode(targets):
        vectors[encoded.targets] = torch.from_numpy(encoded.vectors[0])
    return vectors


class _Race:
    """Each way's best time. Rounds are interleaved, so that a busy moment hurts all alike."""

    def __init__(self) -> None:
        self.ways: dict[str, Callable[[], Tensor]] = {}
        self.times: dict[str, float] = {}
        self.vectors: dict[str, Tensor] = {}

    def enter(self, ways: dict[str, Callable[[], Tensor]]) -> str:
        """Run each once, keep the fastest for later rounds, and return its name."""
        for name, way in ways.items():
            self._run(name, way)
        best = min(ways, key=self.times.__getitem__)
        self.ways[best] = ways[best]
        return best

    def repeat(self) -> None:
        for name, way in self.ways.items():
            self._run(name, way)

    def _run(self, name: str, way: Callable[[], Tensor]) -> None:
        began = time.perf_counter()
        self.vectors[name] = way()
        self.times[name] = min(self.times.get(name, float("inf")), time.perf_counter() - began)


def figures() -> list[Figure]:
    targets, dtype = sample_targets(), choose_precision("auto", torch.device("cpu"))
    load = partial(Encoder, find_model(MODEL), parse_encoding("mask", LAYERS), device="cpu")
    encoder, rounded, race = load(), load(precision="int8"), _Race()

    def peer(name: str, stock: StockEncoder) -> str:
        encode = partial(stock.encode, targets, masked=True, sort=True)
        return race.enter(
            {f"{name}, batches of {size}": partial(encode, batch_size=size) for size in BATCH_SIZES}
        )

    ours = race.enter({encoder.model.description: partial(in_order, encoder, targets)})
    stock, onnx = peer("transformers", StockEncoder(MODEL, dtype)), peer("ONNX Runtime", OnnxEncoder(MODEL))
    int8 = race.enter({f"asked for int8: {rounded.model.description}": partial(in_order, rounded, targets)})
    peak = peak_operations_a_second(dtype)
    race.repeat()
    peak = max(peak, peak_operations_a_second(dtype))
    lengths = [len(found.ids) for found in encoder.model.pieces.find(targets, masked=True) if found]
    rates = {name: len(targets) / spent for name, spent in race.times.items()}
    limit = len(targets) * peak / operations(lengths)
    worst = {
        name: torch.cosine_similarity(race.vectors[name], race.vectors[onnx]).min() for name in (ours, int8)
    }
    shown = {name: f"{rates[name]:.1f} sentences/s, cosine ≥ {cosine:.4f}" for name, cosine in worst.items()}
    return [
        Figure(
            f"encoder ({ours})",
            shown[ours],
            f"the limit of {peak / 1e9:.0f} GFLOPS: {limit:.1f}",
            f"{rates[ours] / limit:.0%} of it",
            "≥ 80%",
            rates[ours] >= 0.8 * limit,
        ),
        *(
            Figure(
                "the same",
                "",
                f"{name}: {rates[name]:.1f}",
                f"{rates[ours] / rates[name]:.2f}× as fast",
                "> 1×",
                rates[ours] > rates[name],
            )
            for name in (stock, onnx)
        ),
        Figure(
            "the same with `--precision int8`",
            shown[int8],
            f"its own default: {rates[ours]:.1f}",
            f"{rates[int8] / rates[ours]:.2f}× as fast",
            "> 1×, cosine ≥ 0.995",
            "int8" in rounded.model.description and rates[int8] > rates[ours] and bool(worst[int8] >= 0.995),
        ),
    ]
