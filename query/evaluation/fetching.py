"""Download a benchmark from its publisher, and keep it in a cache."""

import os
import shutil
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from filelock import FileLock

from wordstill.db.errors import InputError
from wordstill.ingest.files.download import download
from wordstill.query.evaluation.catalogue import Benchmark


def cache_folder() -> Path:
    """Return the folder in which downloaded benchmarks are kept."""
    parent = os.environ.get("WORDSTILL_DOWNLOADS") or platformdirs.user_cache_path("wordstill") / "downloads"
    return Path(parent, "benchmarks")


def fetch(benchmark: Benchmark) -> Path:
    """Return the path of a benchmark in the cache, after downloading and unpacking it if it is not there."""
    target = cache_folder() / benchmark.path
    if target.exists():
        return target
    if benchmark.url is None:
        raise InputError(
            f"Wordstill has no address for {benchmark.name}. Get it as docs/reference/evaluation.md says, "
            f"and give its path with --data or put it at {target}."
        )
    try:
        fetched = download(benchmark.url, benchmark.checksum)
    except InputError as error:
        raise InputError(f"{error} Or give a copy of {benchmark.name} with --data.") from None
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / ".lock"), TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        if benchmark.members:
            draft.mkdir()
            for member in benchmark.members:
                (draft / Path(member).name).write_bytes(_read_member(fetched, member))
        else:
            shutil.copyfile(fetched, draft)
        if not target.exists():
            draft.rename(target)
    return target


def _read_member(archive: Path, member: str) -> bytes:
    try:
        if zipfile.is_zipfile(archive):
            return zipfile.Path(archive, member).read_bytes()
        with tarfile.open(archive) as opened:
            if file := opened.extractfile(member):
                return file.read()
    except (KeyError, EOFError, OSError, tarfile.TarError, zipfile.BadZipFile):
        pass
    raise InputError(
        f"The download {archive} does not hold {member}. Delete it and try again, or use --data."
    )
