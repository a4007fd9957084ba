"""Find a model's files, and tell exactly which weights they are."""

import hashlib
import json
import logging
import re
import socket
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wordstill.db.errors import ModelError
from wordstill.db.lineage import StoredRecipe
from wordstill.distil.encoder import hub
from wordstill.distil.encoder.defaults import PINNED_REVISIONS
from wordstill.distil.encoder.encodings import Encoding, parse_encoding
from wordstill.distil.encoder.sentence_modules import SentenceModules, read_modules

# No Python files. pytorch_model.bin is a pickle, and is taken only for CharacterBERT, which has nothing else.
_WANTED = ["*.json", "*.txt", "*.model", "*.codes", "model.safetensors", "model-*.safetensors"]
_PICKLE = "pytorch_model.bin"
_NAMES_CHARACTER_BERT = re.compile(rb"character_?bert", re.IGNORECASE).search
_LAYER_COUNTS = ("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    """A model's files on this machine."""

    name: str
    folder: Path
    revision: str  # The hub's commit, or a hash of a local folder's files.
    layers: int

    @cached_property
    def sentence_modules(self) -> SentenceModules:
        """The model's Sentence-BERT modules. They are fetched, since other programs do not cache them."""

        def locate(file: str) -> Path:
            if not Path(self.name).is_absolute():
                hub.fetch_file(self.name, self.revision, file)
            return self.folder / file

        return read_modules(self.name, locate)

    def revision_for(self, encoding: Encoding) -> str:
        """Return what a recipe records of the weights, which includes any modules that the encoding reads."""
        if encoding.whole_sentence and not self.sentence_modules.is_mean:
            return f"{self.revision}+{self.sentence_modules.label}"
        return self.revision

    def input_for(self, encoding: Encoding) -> Hashable:
        """Return what decides the text that the model sees. Encodings that agree on it share a pass."""
        modules = self.sentence_modules if encoding.whole_sentence else SentenceModules()
        return encoding.masked, encoding.template, encoding.window, modules.prompt, modules.is_lower_cased


def find_model(name: str, revision: str | None = None) -> ModelFiles:
    """Find a model by its folder or its name on the hub.

    Without a `revision`, a default model has its pinned one, and any other the one that is cached.
    """
    local = Path(name).expanduser()
    if local.is_dir():
        folder, name = local.resolve(), str(local.resolve())
    elif name.startswith((".", "/", "~")):
        raise ModelError(f"There is no folder {name}. Give a model's folder, or its name on Hugging Face.")
    else:
        folder = _from_hub(name, revision or PINNED_REVISIONS.get(name))
    layers = _count_layers(folder, name)
    if not any(folder.glob("*.safetensors")) and not is_character_bert(folder):
        raise ModelError(
            f"{name} has no safetensors weights, and other formats can run code when they load. "
            "If you trust it, load it with transformers and call save_pretrained(FOLDER)."
        )
    return ModelFiles(name, folder, _hash_folder(folder) if local.is_dir() else folder.name, layers)


def find_recorded(recipe: StoredRecipe) -> tuple[ModelFiles, Encoding] | None:
    """Find the model and the encoding that built a space, or return None if the weights have changed."""
    files = find_model(name := recipe.settings["model"], recipe.model_revisions.get(name))
    encoding = parse_encoding(recipe.settings["encoding"], files.layers).in_domain(
        recipe.settings.get("domain")
    )
    return (files, encoding) if files.revision_for(encoding) == recipe.model_revision else None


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


def is_character_bert(folder: Path) -> bool:
    """Recognise CharacterBERT by its tensors' names, since early checkpoints have BERT's config.json."""
    for path in (folder / "model.safetensors", folder / _PICKLE):
        if path.is_file():
            with path.open("rb") as file:
                return b"._char_embedding_weights" in file.read(1 << 20)
    return False


def _from_hub(name: str, revision: str | None) -> Path:
    folder = hub.cached_folder(name, revision)
    needed = ["model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    if folder and (all((folder / file).exists() for file in needed) or is_character_bert(folder)):
        return folder
    log.info("Fetching %s from Hugging Face.", name)
    folder = hub.download(name, revision, [*_WANTED, "README.md"])
    config = folder / "config.json"
    if (
        not any(folder.glob("*.safetensors"))
        and config.exists()
        and _NAMES_CHARACTER_BERT(config.read_bytes())
    ):
        hub.download(name, folder.name, [_PICKLE])
    return folder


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
    patterns = [*_WANTED, _PICKLE] if is_character_bert(folder) else _WANTED
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:40]
