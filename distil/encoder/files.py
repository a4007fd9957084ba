"""Find a model's files, in a folder or on Hugging Face, and tell exactly which weights they are."""

import hashlib
import json
import re
import socket
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import huggingface_hub as hf

from wordstill.db.console.messages import log
from wordstill.db.errors import ModelError
from wordstill.db.lineage import StoredRecipe
from wordstill.distil.encoder.defaults import PINNED_REVISIONS
from wordstill.distil.encoder.encodings import Encoding, parse_encoding
from wordstill.distil.encoder.sentence_modules import SentenceModules, read_modules

# No Python files. pytorch_model.bin is a pickle, and is taken only for CharacterBERT, which has nothing else.
_WANTED = ["*.json", "*.txt", "*.model", "*.codes", "model.safetensors", "model-*.safetensors"]
_NEEDED = ["model.safetensors", "tokenizer.json", "tokenizer_config.json"]
_PICKLE = "pytorch_model.bin"
_NAMES_CHARACTER_BERT = re.compile(rb"character_?bert", re.IGNORECASE).search
_LAYER_COUNTS = ("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers")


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
                _fetch_file(self.name, self.revision, file)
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
        text = encoding.template, encoding.is_cached, modules.prompt, modules.is_lower_cased
        return encoding.masked, encoding.window, text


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
    with suppress(ValueError):  # It is no valid name, which the download will say.
        if isinstance(cached := hf.try_to_load_from_cache(name, "config.json", revision=revision), str):
            folder = Path(cached).parent
            if all((folder / file).exists() for file in _NEEDED) or is_character_bert(folder):
                return folder
    log.info("Fetching %s from Hugging Face.", name)
    folder = _download(name, revision, [*_WANTED, "README.md"])
    config = folder / "config.json"
    if (
        not any(folder.glob("*.safetensors"))
        and config.exists()
        and _NAMES_CHARACTER_BERT(config.read_bytes())
    ):
        _download(name, folder.name, [_PICKLE])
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


def _download(name: str, revision: str | None, patterns: Sequence[str]) -> Path:
    """Download the files of a model's top folder that match `patterns`, and return that folder."""
    from huggingface_hub.errors import GatedRepoError

    try:
        return Path(
            hf.snapshot_download(name, revision=revision, allow_patterns=[*patterns], ignore_patterns=["*/*"])
        )
    except GatedRepoError:
        raise ModelError(
            f"The model {name!r} is gated. Accept its terms on Hugging Face, then run `hf auth login` "
            "or set HF_TOKEN."
        ) from None
    except Exception as error:  # The hub's client raises errors of several unrelated families.
        wanted = f"revision {revision} of the model" if revision else "the model"
        raise ModelError(
            f"Could not fetch {wanted} {name!r} ({first_line(error)}). Check the name and the network, "
            "or give a folder. A private model needs `hf auth login`."
        ) from None


def _fetch_file(name: str, revision: str, file: str) -> None:
    """Put one file of a model into its cached folder, if the model has it."""
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # The cache also notes absences.
    if hf.try_to_load_from_cache(name, file, revision=revision) or _is_unlisted(name, revision, file):
        return
    try:
        hf.hf_hub_download(name, file, revision=revision)
    except RemoteEntryNotFoundError:
        pass
    except Exception as error:  # To go on without it could pool in the wrong way.
        raise ModelError(
            f"Could not fetch {file} of the model {name!r} ({first_line(error)}). Check the network, "
            "or give a folder."
        ) from None


def _is_unlisted(name: str, revision: str, file: str) -> bool:
    """Tell whether the cache has the list of a model's files, and `file` is not among them."""
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        return all(listed.path != file for listed in hf.get_cached_repo_tree(name, revision=revision))
    except CachedRepoTreeNotFoundError:
        return False


def first_line(error: BaseException) -> str:
    """Return the first line of a library's error, which is enough for a message."""
    return str(error).strip().partition("\n")[0].rstrip(".")
