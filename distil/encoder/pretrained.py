"""Load a model's weights and tokenizer on the CPU, in fp32."""

from typing import Any

import torch
import transformers

from wordstill.db.errors import ModelError
from wordstill.distil.encoder.files import ModelFiles, is_character_bert
from wordstill.distil.encoder.hub import first_line
from wordstill.distil.encoder.packed import first_position
from wordstill.distil.encoder.pieces import PieceFinder

LONGEST_INPUT = 512

_T5_FAMILY = ("t5", "mt5", "umt5")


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
