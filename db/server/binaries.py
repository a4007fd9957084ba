"""Download PostgreSQL and pgvector from conda-forge, once for each user."""

import asyncio
import fcntl
import logging
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from wordstill.db.errors import StoreError

# A data folder opens only under the major version that wrote it.
POSTGRES_MAJOR = 18
PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8"]

log = logging.getLogger(__name__)


def postgres_programs() -> Path:
    """Return the folder that holds `postgres`, `initdb` and `psql`, downloading them if need be."""
    prefix = _install_prefix()
    if not (prefix / ".complete").exists():
        # Under root the server runs as another user, who has to read these files.
        umask = os.umask(0o022)
        try:
            _install_once(prefix)
        finally:
            os.umask(umask)
    return prefix / "bin"


def _install_prefix() -> Path:
    if chosen := os.environ.get("WORDSTILL_PROGRAMS"):
        parent = Path(chosen).expanduser().resolve()
    elif os.geteuid() == 0:
        parent = platformdirs.site_cache_path("wordstill")  # Root's home is closed to the server's user.
    else:
        parent = platformdirs.user_cache_path("wordstill")
    return parent / f"postgresql-{POSTGRES_MAJOR}"


def _install_once(prefix: Path) -> None:
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        lock = (prefix / ".lock").open("w")
    except OSError as error:
        raise StoreError(
            f"Cannot install PostgreSQL in {prefix}: {error.strerror}. "
            "Set WORDSTILL_PROGRAMS to a folder that you can write to."
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / ".complete").exists():
            return
        log.info("Downloading PostgreSQL %d and pgvector from conda-forge to %s.", POSTGRES_MAJOR, prefix)
        try:
            # Use a separate thread, because a notebook's main thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _download(prefix)).result()
        except Exception as error:  # rattler's errors share no base class.
            raise StoreError(
                f"Could not download PostgreSQL from conda-forge: {error}. "
                "Check the network, or use a server of your own with --db postgresql://..."
            ) from None
        (prefix / ".complete").touch()


async def _download(prefix: Path) -> None:
    import rattler

    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        records = await rattler.solve(
            ["conda-forge"],
            PACKAGES,
            gateway=rattler.Gateway(cache_dir=Path(scratch, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)
