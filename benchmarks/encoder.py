"""Time the encoder (BERT-base, masked target) beside transformers and the limit of matrix multiplication.

Run: python benchmarks/encoder.py
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import torch
from setting import machine, print_table, scratch_store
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
from wordstill.distil.vocabulary import most_frequent_words

MODEL, LAYERS, WIDTH = "google-bert/bert-base-uncased", 12, 768
WORDS, ROUNDS = 60, 3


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


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_order(encoder: Encoder, targets: Sequence[Target]) -> Tensor:
    vectors = torch.empty(len(targets), WIDTH)
    for encoded in encoder.encode(targets):
        vectors[encoded.targets] = torch.from_numpy(encoded.vectors[0])
    return vectors


def main() -> None:
    targets, dtype = sample_targets(), choose_precision("auto", torch.device("cpu"))
    ours = Encoder(find_model(MODEL), parse_encoding("mask", LAYERS), device="cpu")
    plain, stock = StockEncoder(MODEL, torch.float32), StockEncoder(MODEL, dtype)
    lengths = [len(found.ids) for found in ours.model.pieces.find(targets, masked=True) if found]
    ways: dict[str, Callable[[], Tensor]] = {
        "plain": partial(plain.encode, targets, masked=True, batch_size=32, sort=False),
        **{
            f"stock {size}": partial(stock.encode, targets, masked=True, batch_size=size, sort=True)
            for size in (8, 16, 32)
        },
        "ours": partial(in_order, ours, targets),
    }
    times = dict.fromkeys(ways, float("inf"))
    vectors: dict[str, Tensor] = {}
    for round_ in range(ROUNDS):  # Interleaved, so that a busy moment hurts all alike.
        for name, way in ways.items():
            if name != "plain" or round_ == 0:
                began = time.perf_counter()
                vectors[name] = way()
                times[name] = min(times[name], time.perf_counter() - began)
    limit = operations(lengths) / (peak := peak_operations_a_second(dtype))
    best = min((name for name in times if name.startswith("stock")), key=times.__getitem__)
    labels = {
        "plain": "transformers, fp32, batches of 32",
        best: f"transformers, sorted, same precision, batches of {best.split()[1]} (the best of 8, 16, 32)",
        "ours": f"Wordstill ({ours.model.description})",
    }
    print(f"{machine()}; {len(targets)} sentences of {sum(lengths) / len(lengths):.0f} pieces on average\n")
    rows = [
        [
            label,
            f"{len(targets) / times[name]:.1f}",
            f"{times[best] / times[name]:.2f}×",
            f"{limit / times[name]:.0%}",
            f"{torch.cosine_similarity(vectors[name], vectors['plain']).min():.4f}",
        ]
        for name, label in labels.items()
    ]
    ceiling = [f"{len(targets) / limit:.1f}", f"{times[best] / limit:.2f}×", "100%", ""]
    rows.append([f"matrix-multiplication limit ({peak / 1e9:.0f} GFLOPS)", *ceiling])
    print_table(
        ["way", "sentences a second", "to the best stock", "of the limit", "worst cosine to fp32"], rows
    )


if __name__ == "__main__":
    main()
