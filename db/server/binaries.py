"""Download PostgreSQL, pgvector and pandoc from conda-forge, once for each user."""

import asyncio
import fcntl
import logging
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import platformdirs

from wordstill.db.errors import StoreError

# A data folder opens only under the major version that wrote it.
POSTGRES_MAJOR = 18


class Bundle(NamedTuple):
    """Names packages that are installed together, their folder, and what to do if they cannot be had."""

    name: str
    folder: str
    packages: list[str]
    remedy: str


POSTGRES = Bundle(
    "PostgreSQL",
    f"postgresql-{POSTGRES_MAJOR}",
    [f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8"],
    "use a server of your own with --db postgresql://...",
)
# A later series may change the options, or the text that a file gives.
PANDOC = Bundle("pandoc", "pandoc-3.12", ["pandoc >=3.12,<3.13"], "save the file as HTML, Word or PDF.")

log = logging.getLogger(__name__)


def postgres_programs() -> Path:
    """Return the folder that holds `postgres`, `initdb` and `psql`, downloading them if need be."""
    return _installed(POSTGRES)


def pandoc_program() -> Path:
    """Return the path of pandoc, downloading it if need be."""
    return _installed(PANDOC) / "pandoc"


def _installed(bundle: Bundle) -> Path:
    prefix = _programs_folder() / bundle.folder
    if not (prefix / ".complete").exists():
        # Under root the server runs as another user, who has to read these files.
        umask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with (prefix / ".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not (prefix / ".complete").exists():
                    _install(bundle, prefix)
        except OSError as error:
            raise StoreError(
                f"Cannot install {bundle.name} in {prefix}: {error.strerror}. "
                "Set WORDSTILL_PROGRAMS to a folder that you can write to."
            ) from None
        finally:
            os.umask(umask)
    return prefix / "bin"


def _programs_folder() -> Path:
    if chosen := os.environ.get("WORDSTILL_PROGRAMS"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        return platformdirs.site_cache_path("wordstill")  # Root's home is closed to the server's user.
    return platformdirs.user_cache_path("wordstill")


def _install(bundle: Bundle, prefix: Path) -> None:
    log.info("Downloading %s from conda-forge to %s.", bundle.name, prefix)
    try:
        # Use a separate thread, because a notebook's main thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _download(bundle.packages, prefix)).result()
    except Exception as error:  # rattler's errors share no base class.
        raise StoreError(
            f"Could not download {bundle.name} from conda-forge: {error}. "
            f"Check the network, or {bundle.remedy}"
        ) from None
    (prefix / ".complete").touch()


async def _download(packages: list[str], prefix: Path) -> None:
    import rattler

    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=Path(scratch, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)
