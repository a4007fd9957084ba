"""Find a model's files, and tell exactly which weights they are."""

import hashlib
import json
import logging
import socket
from dataclasses import dataclass, replace
from pathlib import Path

from wordstill.db.errors import ModelError

# Never pytorch_model.bin, which is a pickle, nor Python files.
_WANTED = ["*.json", "*.txt", "*.model", "*.codes", "model.safetensors", "model-*.safetensors"]
_LAYER_COUNTS = ("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    """A model's files on this machine."""

    name: str
    folder: Path
    revision: str  # The hub's commit, or a hash of a local folder's files.
    layers: int

    @property
    def normalises_sentences(self) -> bool:
        """Whether it is a Sentence-BERT model whose embeddings have length 1."""
        modules = self.folder / "modules.json"
        return modules.exists() and "Normalize" in modules.read_text(encoding="utf-8", errors="replace")


def find_model(name: str) -> ModelFiles:
    """Find a model by its folder or its name on the hub.

    A cached copy is used as it is, so that results repeat.
    """
    local = Path(name).expanduser()
    if local.is_dir():
        folder, name = local.resolve(), str(local.resolve())
    elif name.startswith((".", "/", "~")):
        raise ModelError(f"There is no folder {name}. Give a model's folder, or its name on Hugging Face.")
    else:
        folder = _from_hub(name)
    layers = _count_layers(folder, name)
    if not any(folder.glob("*.safetensors")):
        raise ModelError(
            f"{name} has no safetensors weights, and other formats can run code when they load. "
            "If you trust it, load it with transformers and call save_pretrained(FOLDER)."
        )
    return ModelFiles(name, folder, _hash_folder(folder) if local.is_dir() else folder.name, layers)


def find_again(files: ModelFiles) -> ModelFiles:
    """Find the same weights on this machine, which may be another node of a cluster."""
    if not Path(files.name).is_absolute():
        return replace(files, folder=_from_hub(files.name, files.revision))
    if not files.folder.is_dir() or _hash_folder(files.folder) != files.revision:
        raise ModelError(
            f"The node {socket.gethostname()} lacks {files.name}, or has other files there. "
            "Copy the model to that path on every node."
        )
    return files


def _from_hub(name: str, revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str) and _is_complete(Path(config).parent):
            return Path(config).parent
        log.info("Fetching %s from Hugging Face.", name)
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=[*_WANTED, "README.md"], ignore_patterns=["*/*"]
            )
        )
    except Exception as error:  # The hub's client raises errors of several unrelated families.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Could not fetch the model {name!r} ({cause}). Check the name and the network, or give a folder."
        ) from None


def _is_complete(folder: Path) -> bool:
    """Tell whether a cached model has all its files. transformers does not fetch Sentence-BERT's own."""
    needed = ["model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    if "sentence-transformers" in folder.parent.parent.name:
        needed.append("modules.json")
    return all((folder / file).exists() for file in needed)


def _count_layers(folder: Path, name: str) -> int:
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        return next(int(config[key]) for key in _LAYER_COUNTS if key in config)
    except (OSError, ValueError, TypeError, StopIteration):
        raise ModelError(
            f"{name} has no config.json that describes a text encoder. Give a model saved by transformers."
        ) from None


def _hash_folder(folder: Path) -> str:
    combined = hashlib.sha256()
    for path in sorted({path for pattern in _WANTED for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:40]
