"""Load a model, and pick the fastest forward pass that agrees with plain fp32 transformers."""

import copy
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from wordstill.db.errors import ModelError
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.hardware import (
    PRECISIONS,
    choose_device,
    choose_precision,
    int8_is_fastest,
    is_out_of_memory,
)
from wordstill.distil.encoder.int8 import CALIBRATION
from wordstill.distil.encoder.keeping import kept
from wordstill.distil.encoder.packed import PackedModel, can_pack, first_position
from wordstill.distil.encoder.pieces import PieceFinder
from wordstill.distil.encoder.plain import PlainModel
from wordstill.distil.encoder.setup import FASTEST

Forward = Callable[[Sequence[Sequence[int]], Tensor, set[int]], dict[int, Tensor]]

LONGEST_INPUT = 512
LEAST_MEAN_COSINE = 0.9997
LEAST_MEAN_COSINE_IN_INT8 = 0.995
_PROBES = ["A heron stood in the shallows.", "After the storm of 1987, the old harbour was rebuilt in stone."]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedModel:
    """A model that is ready to run, with its tokenizer."""

    pieces: PieceFinder
    forward: Forward
    input_table: Tensor
    device: torch.device
    precision: str  # It may be higher than was asked for.
    description: str


def load_model(files: ModelFiles, layers: set[int], device: str, precision: str) -> LoadedModel:
    """Load a model so that it gives the hidden states of `layers`."""
    chosen = choose_device(device)
    dtypes = [torch.int8] if precision == FASTEST and int8_is_fastest(chosen) else []
    dtypes.append(choose_precision("auto" if precision == FASTEST else precision, chosen))
    try:
        return kept(_load, files, frozenset(layers), chosen, tuple(dtypes))
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError(
            f"{files.name} does not fit in the memory of {chosen}. Free some, or use --device cpu."
        ) from None


def _load(
    files: ModelFiles, layers: frozenset[int], device: torch.device, dtypes: tuple[torch.dtype, ...]
) -> LoadedModel:
    """Load a model in the first of `dtypes` that is accurate, or else in fp32."""
    tokenizer, model = kept(_from_pretrained, files)
    positions = getattr(model.config, "max_position_embeddings", -1) - first_position(model)
    longest = min(LONGEST_INPUT, tokenizer.model_max_length, positions if positions > 0 else LONGEST_INPUT)
    pieces = PieceFinder(tokenizer, longest)
    agrees = _agreement_test(files, model, pieces, set(layers))
    for tried in dict.fromkeys([*dtypes, torch.float32]):
        name = next(name for name, known in PRECISIONS.items() if known == tried)
        for path, forward in _candidates(model, max(layers), tried, device, longest):
            if agrees(forward, tried):
                input_table = model.get_input_embeddings().weight
                return LoadedModel(pieces, forward, input_table, device, name, f"{device}, {name}, {path}")
        if tried == dtypes[-1] != torch.float32:
            log.info("This model cannot run accurately in %s here, so it runs in fp32.", name)
    raise ModelError(f"{files.name} gives other results on {device} than on the CPU. Use --device cpu.")


def count_pieces(files: ModelFiles, texts: list[str]) -> list[int]:
    """Return the number of word pieces into which a model's tokenizer splits each text."""
    tokenizer, _ = kept(_from_pretrained, files)
    return [len(ids) for ids in tokenizer(texts, add_special_tokens=False)["input_ids"]]


def _from_pretrained(files: ModelFiles) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        model, loaded = transformers.AutoModel.from_pretrained(
            files.folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except Exception as error:  # transformers, tokenizers and safetensors each have their own.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"Could not load {files.name}: {cause}. Is its folder whole?") from None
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
    return tokenizer, model.eval().requires_grad_(False)


def _candidates(
    model: Any, depth: int, dtype: torch.dtype, device: torch.device, longest: int
) -> Iterator[tuple[str, Forward]]:
    if can_pack(model):
        yield "packed", PackedModel(model, depth, dtype, device, longest)
    if dtype == torch.int8 or (can_pack(model) and dtype != torch.float32):
        return
    as_it_is = dtype == torch.float32 and device.type == "cpu"
    moved = model if as_it_is else copy.deepcopy(model).to(device, dtype)
    yield "plain", PlainModel(moved, stop_early=True)
    yield "plain, all layers", PlainModel(moved, stop_early=False)


def _agreement_test(
    files: ModelFiles, model: Any, pieces: PieceFinder, layers: set[int]
) -> Callable[[Forward, torch.dtype], bool]:
    @torch.inference_mode()
    def run(forward: Forward, sentences: Sequence[str] = _PROBES) -> Tensor:
        sequences = pieces.whole(sentences)
        states = forward(sequences, torch.arange(sum(map(len, sequences))), layers)
        return torch.stack([states[layer].float().cpu() for layer in sorted(layers)])

    try:
        reference = run(PlainModel(model, stop_early=False))
    except (AttributeError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{files.name} does not run as a text encoder ({error}). Choose another model."
        ) from None

    def agrees(forward: Forward, dtype: torch.dtype) -> bool:
        try:
            if dtype == torch.int8:
                run(forward, CALIBRATION)
            cosine = float(torch.cosine_similarity(run(forward), reference, dim=-1).mean())
        except (AttributeError, IndexError, RuntimeError):
            return False  # An unusual layout of states, or a missing kernel.
        return cosine >= (LEAST_MEAN_COSINE_IN_INT8 if dtype == torch.int8 else LEAST_MEAN_COSINE)

    return agrees
