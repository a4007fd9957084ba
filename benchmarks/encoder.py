"""Time the encoder (BERT-base, masked target) beside transformers, ONNX Runtime and the processor's limit.

Run: python benchmarks/encoder.py
"""

import math
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from setting import machine, new_parser, print_table, scratch_store, seconds
from torch import Tensor

from wordstill import distil, ingest
from wordstill.db import open_store
from wordstill.db.corpora import find_corpus
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.hardware import choose_precision
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.encoder.stock import StockModel
from wordstill.distil.vocabulary.words import CorpusReader, most_frequent_words

MODEL, LAYERS, WIDTH = "google-bert/bert-base-uncased", 12, 768
WORDS, BATCH_SIZES = 30, (8, 16, 32)
_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class _LastState(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Tensor) -> Any:
        return self.model(**dict(zip(_INPUTS, inputs, strict=True))).last_hidden_state


class OnnxEncoder(StockModel):
    """The same BERT in ONNX Runtime, with its transformer fusions. On a CPU it has fp32 but no bf16."""

    def __init__(self, model: str) -> None:
        super().__init__(model, torch.float32)
        self.model.set_attn_implementation("eager")
        example = self.tokenizer(["A heron waded.", "Yes."], padding=True, return_tensors="pt")
        config, options = self.model.config, onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _LastState(self.model).eval(),
                tuple(example[name] for name in _INPUTS),
                path := str(Path(folder, "model.onnx")),
                input_names=_INPUTS,
                dynamic_axes={name: {0: "sentences", 1: "pieces"} for name in _INPUTS},
                dynamo=False,
            )
            fused = optimize_model(path, "bert", config.num_attention_heads, config.hidden_size, opt_level=1)
            fused.save_model_to_file(path)
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def last_state(self, inputs: Any) -> Tensor:
        feed = {
            wanted.name: inputs[wanted.name].numpy().astype("int32" if "32" in wanted.type else "int64")
            for wanted in self._session.get_inputs()
        }
        return torch.from_numpy(self._session.run(None, feed)[0])


def sample_targets() -> list[Target]:
    with scratch_store() as folder, open_store(folder) as store:
        ingest.ingest_wikipedia(store)
        words = most_frequent_words(CorpusReader(store.connection, find_corpus(store.connection)), WORDS)
        mentions = [
            row for word in words for row in distil.select(store, word, distil.Recipe(strategy="random"))
        ]
    return [Target(row["sentence"], row["start"], row["end"]) for row in mentions]


def operations(lengths: Sequence[int]) -> float:
    """Count those needed: no padding, and in the last layer only keys, values and the target."""
    full_layer = sum(24 * WIDTH**2 * n + 4 * WIDTH * n**2 for n in lengths)
    last_layer = sum(4 * WIDTH**2 * n + 20 * WIDTH**2 + 4 * WIDTH * n for n in lengths)
    return (LAYERS - 1) * full_layer + last_layer


def products(rows: int, inner: int, columns: int, dtype: torch.dtype) -> list[Callable[[], object]]:
    """Return the ways to multiply random matrices of this shape, plain and prepacked."""
    left, weight = torch.randn(rows, inner).to(dtype), torch.randn(columns, inner).to(dtype)
    ways: list[Callable[[], object]] = [partial(torch.nn.functional.linear, left, weight)]
    if torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
        ways.append(partial(torch.ops.mkldnn._linear_pointwise, left, packed, None, "none", [], ""))
    return ways


@torch.inference_mode()
def peak_operations_a_second(dtype: torch.dtype) -> float:
    """Return the best rate of any product of the model's shapes or of large squares."""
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


def main() -> None:
    new_parser(__doc__).parse_args()
    targets, dtype = sample_targets(), choose_precision("auto", torch.device("cpu"))
    load = partial(Encoder, find_model(MODEL), parse_encoding("mask", LAYERS), device="cpu")
    encoder, rounded, race = load(), load(precision="int8"), _Race()

    def peer(name: str, stock: StockModel) -> str:
        mask = stock.tokenizer.mask_token
        masked = [Target(text[:start] + mask + text[end:], start, start + 1) for text, start, end in targets]
        encode = partial(stock.encode, masked, sort=True)
        return race.enter(
            {f"{name}, batches of {size}": partial(encode, batch_size=size) for size in BATCH_SIZES}
        )

    ours = race.enter({encoder.model.description: partial(in_order, encoder, targets)})
    stock, onnx = peer("transformers", StockModel(MODEL, dtype)), peer("ONNX Runtime", OnnxEncoder(MODEL))
    int8 = race.enter({f"asked for int8: {rounded.model.description}": partial(in_order, rounded, targets)})
    peak = peak_operations_a_second(dtype)
    race.repeat()
    peak = max(peak, peak_operations_a_second(dtype))
    lengths = [len(found.ids) for found in encoder.model.pieces.find(targets, masked=True) if found]
    rates = {name: len(targets) / race.times[name] for name in (ours, int8, stock, onnx)}
    cosines = {
        name: f"{torch.cosine_similarity(race.vectors[name], race.vectors[onnx]).min():.4f}" for name in rates
    }
    rates[f"the limit of {peak / 1e9:.0f} GFLOPS"] = len(targets) * peak / operations(lengths)
    print(f"{machine()}; {len(targets)} sentences\n")
    print_table(
        ["encoder", "sentences a second", "to Wordstill's", "least cosine to fp32"],
        [
            [name, f"{rate:.1f}", f"{rate / rates[ours]:.2f}×", cosines.get(name, "")]
            for name, rate in rates.items()
        ],
    )


if __name__ == "__main__":
    main()
