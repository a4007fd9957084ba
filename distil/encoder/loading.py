"""Load a model, and pick the fastest forward pass that agrees with plain fp32 transformers."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor

from wordstill.db.console.messages import log
from wordstill.db.errors import ModelError
from wordstill.distil.encoder.files import ModelFiles, first_line, is_character_bert
from wordstill.distil.encoder.hardware import (
    PRECISIONS,
    choose_device,
    choose_precision,
    int8_is_fastest,
    is_out_of_memory,
)
from wordstill.distil.encoder.packed import PackedModel, can_pack, first_position
from wordstill.distil.encoder.pieces import PieceFinder
from wordstill.distil.encoder.plain import PlainModel
from wordstill.distil.encoder.precisions import FASTEST
from wordstill.distil.encoder.products import CALIBRATION

Forward = Callable[[Sequence[Sequence[int]], Tensor, set[int]], dict[int, Tensor]]

LEAST_MEAN_COSINE = 0.9997
LEAST_MEAN_COSINE_IN_INT8 = 0.995
LEAST_COSINE_OF_SHORT_PROBE = 0.98
_SHORT_PROBE = "a word"  # Short inputs take other kernels, and a wrong one is far off.
_PROBES = ["A heron stood in the shallows.", "After the storm of 1987, the old harbour was rebuilt in stone."]

LONGEST_INPUT = 512

_T5_FAMILY = ("t5", "mt5", "umt5")


@dataclass(frozen=True)
class LoadedModel:
    """A model that is ready to run, with its tokenizer."""

    pieces: PieceFinder
    forward: Forward
    input_rows: Callable[[Tensor], Tensor]  # The embeddings of word pieces, with no position added.
    device: torch.device
    precision: str  # It may be higher than was asked for.
    description: str


def load_model(files: ModelFiles, layers: set[int], device: str, precision: str) -> LoadedModel:
    """Load a model so that it gives the hidden states of `layers`. If a GPU fails, `auto` takes the CPU."""
    chosen = choose_device(device)
    try:
        return _load(files, layers, chosen, precision)
    except RuntimeError as error:
        cause = "it does not fit in memory" if is_out_of_memory(error) else first_line(error)
    problem = f"{files.name} cannot run on {chosen}: {cause}."
    if chosen.type == "cpu":
        raise ModelError(f"{problem} Choose another model.")
    if device != "auto":
        raise ModelError(f"{problem} Use --device cpu.")
    log.warning("%s It runs on the CPU instead.", problem)
    return load_model(files, layers, "cpu", precision)


def _load(files: ModelFiles, layers: set[int], device: torch.device, precision: str) -> LoadedModel:
    """Load a model in the first precision that is accurate, or raise what stopped the last, which is fp32."""
    dtypes = [torch.int8] if precision == FASTEST and int8_is_fastest(device) else []
    dtypes.append(choose_precision("auto" if precision == FASTEST else precision, device))
    pieces, model = load_pretrained(files)
    check, table = _accuracy_check(files, model, pieces, layers), model.get_input_embeddings()
    input_rows = table.weight.__getitem__ if hasattr(table, "weight") else table
    for tried in dict.fromkeys([*dtypes, torch.float32]):
        name = next(name for name, known in PRECISIONS.items() if known == tried)
        for path, forward in _candidates(model, max(layers), tried, device):
            try:
                check(forward, tried)
                return LoadedModel(pieces, forward, input_rows, device, name, f"{device}, {name}, {path}")
            except (AttributeError, IndexError, RuntimeError) as error:
                # An unusual layout of states, or a missing kernel. With no memory, fp32 would fail too.
                if is_out_of_memory(error):
                    raise
                cause = first_line(error)
        if tried == dtypes[-1] != torch.float32:
            log.info("This model cannot run accurately in %s here, so it is tried in fp32.", name)
    raise RuntimeError(cause)


def _candidates(
    model: Any, depth: int, dtype: torch.dtype, device: torch.device
) -> Iterator[tuple[str, Forward]]:
    if can_pack(model):
        yield "packed", PackedModel(model, depth, dtype, device, LONGEST_INPUT)
    if dtype == torch.int8 or (can_pack(model) and dtype != torch.float32):
        return
    as_it_is = dtype == torch.float32 and device.type == "cpu"
    moved = model if as_it_is else copy.deepcopy(model).to(device, dtype)
    if device.type == "mps":  # See `packed.LONGEST_FOR_PLAIN_ATTENTION`.
        moved.set_attn_implementation("eager")
    yield "plain", PlainModel(moved, stop_early=True)
    yield "plain, all layers", PlainModel(moved, stop_early=False)


def _accuracy_check(
    files: ModelFiles, model: Any, pieces: PieceFinder, layers: set[int]
) -> Callable[[Forward, torch.dtype], None]:
    """Return a function that raises a RuntimeError unless a forward pass agrees with the model in fp32."""

    @torch.inference_mode()
    def run(forward: Forward, sentences: Sequence[str]) -> Tensor:
        sequences = pieces.whole(sentences)
        states = forward(sequences, torch.arange(sum(map(len, sequences))), layers)
        return torch.stack([states[layer].float().cpu() for layer in sorted(layers)])

    try:
        expected = [
            (texts, run(PlainModel(model, stop_early=False), texts)) for texts in (_PROBES, [_SHORT_PROBE])
        ]
    except (AttributeError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{files.name} does not run as a text encoder ({error}). Choose another model."
        ) from None

    def check(forward: Forward, dtype: torch.dtype) -> None:
        if dtype == torch.int8:
            run(forward, CALIBRATION)
        usual, short = (
            torch.cosine_similarity(run(forward, texts), right, dim=-1).mean() for texts, right in expected
        )
        least = LEAST_MEAN_COSINE_IN_INT8 if dtype == torch.int8 else LEAST_MEAN_COSINE
        if not (usual >= least and short >= LEAST_COSINE_OF_SHORT_PROBE):
            raise RuntimeError("it gives other results than transformers does on the CPU")

    return check


def load_pretrained(files: ModelFiles) -> tuple[PieceFinder, Any]:
    """Return the finder of a model's word pieces, and its encoder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        if is_character_bert(files.folder):
            from wordstill.distil.encoder.character_bert import load_character_bert

            pieces, model = load_character_bert(files.folder, LONGEST_INPUT)
        else:
            pieces, model = _load_with_transformers(files)
    except ModelError:
        raise
    except Exception as error:  # transformers, tokenizers and safetensors each have their own.
        raise ModelError(f"Could not load {files.name}: {first_line(error)}. Is its folder whole?") from None
    return pieces, model.eval().requires_grad_(False)


def _load_with_transformers(files: ModelFiles) -> tuple[PieceFinder, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
    config = transformers.AutoConfig.from_pretrained(files.folder, trust_remote_code=False)
    # A T5 that was trained to embed sentences is saved without its decoder.
    kind = (
        transformers.AutoModelForTextEncoding if config.model_type in _T5_FAMILY else transformers.AutoModel
    )
    model, loaded = kind.from_pretrained(
        files.folder,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    # transformers fills in what is missing at random, and makes up an empty tokenizer.
    if missing := [key for key in loaded["missing_keys"] if "pooler" not in key]:
        raise ModelError(f"The weights of {files.name} lack {min(missing)}. Save the whole model again.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{files.name} has no tokenizer. Save one in that folder with save_pretrained.")
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    if max(tokenizer.get_added_vocab().values(), default=0) >= len(model.get_input_embeddings().weight):
        raise ModelError(
            f"The tokenizer of {files.name} has tokens that its model lacks. Resize the embeddings."
        )
    positions = getattr(model.config, "max_position_embeddings", -1) - first_position(model)
    longest = min(LONGEST_INPUT, tokenizer.model_max_length, positions if positions > 0 else LONGEST_INPUT)
    return PieceFinder(tokenizer, longest), model
