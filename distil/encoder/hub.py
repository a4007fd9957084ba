"""Fetch a model's files from Hugging Face, or find them in its cache."""

from collections.abc import Sequence
from pathlib import Path

import huggingface_hub as hf

from wordstill.db.errors import ModelError


def cached_folder(name: str, revision: str | None) -> Path | None:
    """Return the cache's folder for a model, which may lack files, or None if it has none."""
    try:
        config = hf.try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:  # It is no valid name, which a download will say.
        return None
    return Path(config).parent if isinstance(config, str) else None


def download(name: str, revision: str | None, patterns: Sequence[str]) -> Path:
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


def fetch_file(name: str, revision: str, file: str) -> None:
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
