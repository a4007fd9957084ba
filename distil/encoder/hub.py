"""Fetch a model's files from Hugging Face, or find them in its cache."""

import logging
from collections.abc import Sequence
from pathlib import Path

from wordstill.db.errors import ModelError

log = logging.getLogger(__name__)


def cached_folder(name: str, revision: str | None) -> Path | None:
    """Return the cache's folder for a model, which may lack files, or None if it has none."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:  # It is no valid name, which a download will say.
        return None
    return Path(config).parent if isinstance(config, str) else None


def download(name: str, revision: str | None, patterns: Sequence[str]) -> Path:
    """Download the files of a model's top folder that match `patterns`, and return that folder."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError

    try:
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=[*patterns], ignore_patterns=["*/*"])
        )
    except GatedRepoError:
        raise ModelError(
            f"The model {name!r} is gated. Accept its terms on Hugging Face, then run `hf auth login` "
            "or set HF_TOKEN."
        ) from None
    except Exception as error:  # The hub's client raises errors of several unrelated families.
        raise ModelError(
            f"Could not fetch the model {name!r} ({first_line(error)}). Check the name and the network, "
            "or give a folder. A private model needs `hf auth login`."
        ) from None


def fetch_file(name: str, revision: str, file: str) -> None:
    """Put one file of a model into its cached folder, if the model has it."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        if try_to_load_from_cache(name, file, revision=revision) is None:  # The cache also notes absences.
            hf_hub_download(name, file, revision=revision)
    except RemoteEntryNotFoundError:
        pass
    except Exception as error:
        log.warning("Could not fetch %s of %s (%s), so it counts as absent.", file, name, first_line(error))


def first_line(error: BaseException) -> str:
    """Return the first line of a library's error, which is enough for a message."""
    return str(error).strip().partition("\n")[0].rstrip(".")
