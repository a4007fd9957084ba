"""Read how a Sentence-BERT model makes one vector of a sentence: its prompt, pooling and later modules."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordstill.db.errors import ModelError

# Each mode, with its flag in the files of earlier versions. Several modes are joined in this order.
POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "SiLU", "Sigmoid")  # Classes of torch.nn.
NORMALISE = "normalised"


@dataclass(frozen=True)
class Dense:
    """A linear layer on the pooled vector."""

    weights: Path = field(compare=False)  # Each node of a cluster has its own path.
    activation: str
    has_residual: bool


@dataclass(frozen=True)
class SentenceModules:
    """What comes before and after the transformer. A model that names none of it gives the plain mean."""

    prompt: str = ""
    is_lower_cased: bool = False
    pooling: tuple[str, ...] = ("mean",)
    pools_prompt: bool = True
    later: tuple[Dense | str, ...] = ()  # Each is a Dense, or NORMALISE.

    @property
    def is_mean(self) -> bool:
        """Whether the vector is the mean of the sentence's own pieces, at most scaled to length 1."""
        return self in (SentenceModules(), SentenceModules(later=(NORMALISE,)))

    @property
    def label(self) -> str:
        """A name that differs whenever the vectors do. It is empty for the plain mean."""
        if self.is_mean:
            return NORMALISE if self.later else ""
        parts: list[object] = [self.prompt, self.is_lower_cased, self.pooling, self.pools_prompt]
        for module in self.later:
            if isinstance(module, Dense):
                parts += [hashlib.sha256(module.weights.read_bytes()).hexdigest(), module.activation]
            parts.append(isinstance(module, Dense) and module.has_residual)
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def read_modules(name: str, locate: Callable[[str], Path]) -> SentenceModules:
    """Read the modules of the model `name`. `locate` gives the path of a file, which may be absent."""

    def read(file: str) -> Any:
        return json.loads(path.read_text(encoding="utf-8-sig")) if (path := locate(file)).is_file() else {}

    try:
        if not (listed := read("modules.json")):
            return SentenceModules()
        prompts = read("config_sentence_transformers.json")
        prompt = prompts.get("prompts", {}).get(prompts.get("default_prompt_name")) or ""
        pooling: dict[str, Any] = {}
        later: list[Dense | str] = []
        for module in listed:
            kind, folder = module["type"].rpartition(".")[2], module["path"]
            if kind == "Pooling" and not (pooling := read(f"{folder}/config.json")):
                raise ModelError(
                    f"{name} lacks {folder}/config.json, which says how it pools. Copy the whole model."
                )
            if kind == "Dense":
                later.append(
                    _dense(name, read(f"{folder}/config.json"), locate(f"{folder}/model.safetensors"))
                )
            elif kind == "Normalize":
                later.append(NORMALISE)
            elif kind not in ("Transformer", "Pooling", "Dropout"):
                raise _unsupported(name, f"a module {kind}")
        is_lower_cased = bool(read("sentence_bert_config.json").get("do_lower_case"))
        pools_prompt = not prompt or pooling.get("include_prompt", True)
        return SentenceModules(prompt, is_lower_cased, _modes(name, pooling), pools_prompt, tuple(later))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"The Sentence-BERT files of {name} are damaged ({error!r}). Save it again."
        ) from None


def _modes(name: str, pooling: dict[str, Any]) -> tuple[str, ...]:
    flagged = [mode for mode, flag in POOLING_FLAGS.items() if pooling.get(flag)]
    named = pooling.get("pooling_mode") or flagged or "mean"
    modes = (named,) if isinstance(named, str) else tuple(named)
    if unknown := set(modes) - POOLING_FLAGS.keys():
        raise _unsupported(name, f"the pooling {min(unknown)}")
    return modes


def _dense(name: str, config: dict[str, Any], weights: Path) -> Dense:
    if not (config and weights.is_file()):
        raise ModelError(
            f"{name} lacks the config.json or model.safetensors of {weights.parent.name}. Check the network. "
            "If you trust the model, load it with sentence-transformers and call save(FOLDER)."
        )
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ACTIVATIONS:
        raise _unsupported(name, f"the activation {activation}")
    return Dense(weights, activation, bool(config.get("use_residual")))


def _unsupported(name: str, part: str) -> ModelError:
    return ModelError(
        f"{name} has {part}, which Wordstill cannot follow. Choose another model, or --encoding last."
    )
