"""Make models of the default models' shapes with random weights, and text for them, with no download."""

import random
import string
from itertools import product
from pathlib import Path
from typing import Any

import torch
import transformers

from wordstill.distil.encoder.entailment import LABELS

BASE: dict[str, Any] = {"hidden_size": 768, "intermediate_size": 3072, "num_attention_heads": 12}
ENCODER: dict[str, Any] = {"model_type": "mpnet", "num_hidden_layers": 12, "max_position_embeddings": 514}
ENTAILMENT = {
    "model_type": "deberta-v2",
    "num_hidden_layers": 6,
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 256,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "id2label": dict(enumerate(LABELS)),
}

_SPECIAL_TOKENS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
_STEMS = ["".join(pair) for pair in product(_SYLLABLES, repeat=2)]


def save_model(folder: Path, layout: dict[str, Any]) -> None:
    """Save a model of the size `BASE`, with a tokenizer for the words of `random_words`."""
    transformers.logging.disable_progress_bar()
    tokenizer = _tokenizer()
    config = transformers.AutoConfig.for_model(**BASE, **layout, vocab_size=len(tokenizer), pad_token_id=1)
    kind: Any = transformers.AutoModel
    if "id2label" in layout:
        kind = transformers.AutoModelForSequenceClassification
    model, generator = kind.from_config(config), torch.Generator().manual_seed(0)
    with torch.no_grad():
        for name, values in model.named_parameters():
            # As transformers starts them, biases and positions would count for too little to show a fault.
            spread = values.shape[1] ** -0.5 if values.dim() == 2 else 0.05
            spread = 1 if "embeddings.weight" in name or "relative_attention_bias" in name else spread
            values.normal_(int(name.endswith("LayerNorm.weight")), spread, generator=generator)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def random_words(rng: random.Random, count: int) -> list[str]:
    """Return invented words. As in English prose, about one in eight has a second word piece."""
    return [
        stem + (rng.choice(_SYLLABLES) if rng.random() < 0.125 else "")
        for stem in rng.choices(_STEMS, k=count)
    ]


def _tokenizer() -> Any:
    # Single characters spell the sentences on which each model is tried as it loads.
    characters = [*string.ascii_lowercase, *string.digits, *string.punctuation]
    endings = [f"##{ending}" for ending in [*_SYLLABLES, *characters]]
    pieces = [*_SPECIAL_TOKENS, *_STEMS, *characters, *endings]
    return transformers.BertTokenizer({piece: id_ for id_, piece in enumerate(pieces)})
