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

log = logging.getLogger(__name__)


class Bundle(NamedTuple):
    """Names packages that are installed together, their folder, and what to do if they cannot be had."""

    name: str
    folder: str
    packages: list[str]
    remedy: str

    @property
    def prefix(self) -> Path:
        """The folder that it is installed in."""
        if chosen := os.environ.get("WORDSTILL_PROGRAMS"):
            return Path(chosen).expanduser().resolve() / self.folder
        if os.geteuid() == 0:  # Root's home is closed to the server's user.
            return platformdirs.site_cache_path("wordstill") / self.folder
        return platformdirs.user_cache_path("wordstill") / self.folder

    def program(self, name: str) -> Path:
        """Return the path of one of its programs, downloading them if need be."""
        if not (self.prefix / ".complete").exists():
            # Under root the server runs as another user, who has to read these files.
            umask = os.umask(0o022)
            try:
                self.prefix.mkdir(parents=True, exist_ok=True)
                with (self.prefix / ".lock").open("w") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    if not (self.prefix / ".complete").exists():
                        # Use a separate thread, because a notebook's main thread already runs an event loop.
                        with ThreadPoolExecutor(1) as thread:
                            thread.submit(asyncio.run, self._download()).result()
            except OSError as error:
                raise StoreError(
                    f"Cannot install {self.name} in {self.prefix}: {error.strerror}. "
                    "Set WORDSTILL_PROGRAMS to a folder that you can write to."
                ) from None
            finally:
                os.umask(umask)
        return self.prefix / "bin" / name

    async def _download(self) -> None:
        log.info("Downloading %s from conda-forge to %s.", self.name, self.prefix)
        try:
            import rattler

            with tempfile.TemporaryDirectory(dir=self.prefix.parent) as scratch:
                records = await rattler.solve(
                    ["conda-forge"],
                    self.packages,
                    gateway=rattler.Gateway(cache_dir=Path(scratch, "index")),
                    virtual_packages=rattler.VirtualPackage.detect(),
                )
                cache = Path(scratch, "packages")
                await rattler.install(records, self.prefix, cache_dir=cache, show_progress=False)
        except Exception as error:  # rattler's errors share no base class.
            raise StoreError(
                f"Could not download {self.name} from conda-forge: {error}. "
                f"Check the network, or {self.remedy}"
            ) from None
        (self.prefix / ".complete").touch()


POSTGRES = Bundle(
    "PostgreSQL",
    f"postgresql-{POSTGRES_MAJOR}",
    [f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8"],
    "use a server of your own with --db postgresql://...",
)
# A later series may change the options, or the text that a file gives.
PANDOC = Bundle("pandoc", "pandoc-3.12", ["pandoc >=3.12,<3.13"], "save the file as HTML, Word or PDF.")
