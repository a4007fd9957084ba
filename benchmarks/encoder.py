"""The encoder (BERT-base, masked target) beside transformers, ONNX Runtime and the limit of the processor."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import torch
from onnx_peer import OnnxEncoder
from setting import Figure, scratch_store, seconds
from torch import Tensor

from wordstill import distil, ingest
from wordstill.db import open_store
from wordstill.db.corpora import find_corpus
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.hardware import choose_precision
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.encoder.stock import StockEncoder
from wordstill.distil.vocabulary.words import CorpusReader, most_frequent_words

MODEL, LAYERS, WIDTH = "google-bert/bert-base-uncased", 12, 768
WORDS, BATCH_SIZES = 30, (8, 16, 32)


def sample_targets() -> list[Target]:
    with scratch_store() as folder, open_store(folder) as store:
        ingest.ingest_wikipedia(store)
        words = most_frequent_words(CorpusReader(store.connection, find_corpus(store.connection)), WORDS)
        mentions = [
            row for word in words for row in distil.select(store, word, distil.Recipe(strategy="random"))
        ]
    return [Target(row["sentence"], row["start"], row["end"]) for row in mentions]


def operations(lengths: Sequence[int]) -> float:
    """Those that the result needs: no padding, and in the last layer only keys, values and the target."""
    full_layer = sum(24 * WIDTH**2 * n + 4 * WIDTH * n**2 for n in lengths)
    last_layer = sum(4 * WIDTH**2 * n + 20 * WIDTH**2 + 4 * WIDTH * n for n in lengths)
    return (LAYERS - 1) * full_layer + last_layer


def products(rows: int, inner: int, columns: int, dtype: torch.dtype) -> list[Callable[[], object]]:
    """The ways to multiply random matrices of this shape, plain and prepacked."""
    if dtype == torch.int8:
        left = torch.randint(256, (rows, inner), dtype=torch.uint8)
        weight = torch.randint(-127, 128, (columns, inner), dtype=dtype)
        packed = torch.ops.onednn.qlinear_prepack(weight, [rows, inner])
        scales, zeros = torch.ones(columns), torch.zeros(columns, dtype=torch.long)
        given = (left, 1.0, 0, packed, scales, zeros, None, 1.0, 0, torch.float32)
        return [partial(torch.ops.onednn.qlinear_pointwise, *given, "none", [], "")]
    left, weight = torch.randn(rows, inner).to(dtype), torch.randn(columns, inner).to(dtype)
    ways: list[Callable[[], object]] = [partial(torch.nn.functional.linear, left, weight)]
    if torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
        ways.append(partial(torch.ops.mkldnn._linear_pointwise, left, packed, None, "none", [], ""))
    return ways


@torch.inference_mode()
def peak_operations_a_second(dtype: torch.dtype) -> float:
    """The best rate of any product of the model's shapes or of large squares."""
    shapes = [(rows, *weight) for rows in (512, 2048) for weight in ((WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH))]
    return max(
        2 * math.prod(shape) / min(seconds(product) for _ in range(8))
        for shape in [*shapes, (2048, 2048, 2048)]
        for product in products(*shape, dtype)
    )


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
    kinds = {ours: dtype, int8: torch.int8}
    peaks = {name: peak_operations_a_second(kind) for name, kind in kinds.items()}
    race.repeat()
    peaks = {name: max(peaks[name], peak_operations_a_second(kind)) for name, kind in kinds.items()}
    lengths = [len(found.ids) for found in encoder.model.pieces.find(targets, masked=True) if found]
    rates = {name: len(targets) / spent for name, spent in race.times.items()}
    worst = {
        name: torch.cosine_similarity(race.vectors[name], race.vectors[onnx]).min() for name in (ours, int8)
    }
    shown = {name: f"{rates[name]:.1f} sentences/s, cosine ≥ {cosine:.4f}" for name, cosine in worst.items()}

    def share_of_limit(name: str, least: float) -> Figure:
        limit = len(targets) * peaks[name] / operations(lengths)
        return Figure(
            f"encoder ({name})",
            shown[name],
            f"the limit of {peaks[name] / 1e9:.0f} G operations a second: {limit:.1f}",
            f"{rates[name] / limit:.0%} of it",
            f"≥ {least:.0%}",
            rates[name] >= least * limit,
        )

    return [
        share_of_limit(ours, 0.8),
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
        share_of_limit(int8, 0.65),
    ]
