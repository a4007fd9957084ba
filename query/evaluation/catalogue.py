"""Read the known benchmarks from `catalogue.csv`, and download them from their publishers into a cache."""

import csv
import os
import shutil
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from wordstill.db.errors import InputError
from wordstill.ingest.files.download import Checksum, download
from wordstill.query.evaluation.tasks import Task


class Benchmark(NamedTuple):
    """A published dataset for one task, with its `path` in a folder of benchmarks.

    If `url` is an archive, `members` are the files to extract from it into the folder `path`.
    """

    task: Task
    name: str
    path: str
    url: str | None = None
    members: tuple[str, ...] = ()
    checksum: Checksum | None = None
    by_default: bool = True


def _benchmark(row: dict[str, str]) -> Benchmark:
    checksum = Checksum("sha256", row["sha256"]) if row["sha256"] else None
    source = row["url"] or None, tuple(row["members"].split()), checksum
    return Benchmark(Task(row["task"]), row["name"], row["path"], *source, row["by_default"] == "yes")


_LISTED = Path(__file__).with_suffix(".csv").read_text(encoding="utf-8").splitlines()
BENCHMARKS = list(map(_benchmark, csv.DictReader(_LISTED)))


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
