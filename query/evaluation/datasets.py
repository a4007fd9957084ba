"""Find the files to score: the user's own, or benchmarks of `catalogue.csv`, downloaded into a cache."""

import csv
import os
import shutil
import tarfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from wordstill.db.errors import InputError
from wordstill.ingest.files.download import Checksum, download
from wordstill.ingest.files.streams import COMPRESSION_SUFFIXES, require_readable
from wordstill.ingest.sources.lexicons.wordnet import wordnet_folder
from wordstill.query.evaluation.tasks import TASKS

SYSTEM_WORDNET = Path("/usr/share/wordnet")

_PACKED = ("", ".tar.gz", *COMPRESSION_SUFFIXES)
_TABLES = (".csv", ".tsv", ".txt", *COMPRESSION_SUFFIXES)


class Benchmark(NamedTuple):
    """A row of the catalogue: a published dataset for one task, with its `path` in a folder of benchmarks.

    If `url` is an archive, `members` lists the files to extract from it into the folder `path`.
    """

    task: str
    name: str
    by_default: str  # yes or no
    path: str
    url: str = ""
    members: str = ""
    sha256: str = ""


_LISTED = Path(__file__).with_name("catalogue.csv").read_text(encoding="utf-8").splitlines()
BENCHMARKS = [Benchmark(**row) for row in csv.DictReader(_LISTED)]


class Dataset(NamedTuple):
    """A named file or folder of gold data for one task."""

    name: str
    path: Path
    is_known: bool = True  # False for the user's own data.


def find_datasets(task: str, data: str | os.PathLike[str] | None, names: Sequence[str]) -> list[Dataset]:
    """Return the task's datasets at the path `data`, or else its known benchmarks, fetched if need be.

    If there are `names`, only those datasets are returned.
    """
    known = {benchmark.name: benchmark for benchmark in BENCHMARKS if benchmark.task == task}
    if data is None and not known:
        raise InputError(
            f"`{task}` scores a list of your own. Give it with --data, as docs/reference/evaluation.md says."
        )
    if data is None:
        chosen = _choose(list(known), names, known)
        if not names:  # Skip benchmarks that cannot be downloaded, unless the task has no others.
            chosen = [name for name in chosen if known[name].url] or chosen
        return [Dataset(name, _obtain(known[name])) for name in chosen]
    path = require_readable(Path(data).expanduser())
    if task == "thesaurus" and (folder := wordnet_folder(path)):
        found = [Dataset("wordnet", folder)]
    else:
        found = [Dataset(name, at) for name, one in known.items() if (at := _locate(one, path))]
    if not found and task == "thesaurus" and any((path / one.path).exists() for one in BENCHMARKS):
        return find_datasets(task, None, names)  # A folder of benchmarks seldom holds WordNet.
    by_name = {dataset.name: dataset for dataset in found or _own_datasets(task, path)}
    return [by_name[name] for name in _choose(list(by_name), names, known)]


def _choose(present: list[str], wanted: Sequence[str], known: dict[str, Benchmark]) -> list[str]:
    """Return the wanted names in their proper case or, if none is wanted, those that run by default."""
    folded = {name.lower(): name for name in present}
    for name in wanted:
        if name.lower() not in folded:
            raise InputError(f"There is no dataset {name!r} here. Choose from: {', '.join(present)}.")
    if wanted:
        return list(dict.fromkeys(folded[name.lower()] for name in wanted))
    return [name for name in present if name not in known or known[name].by_default == "yes"] or present


def _locate(benchmark: Benchmark, path: Path) -> Path | None:
    """Find a benchmark at or below `path`.

    `path` may be the benchmark itself, one of its files, or any folder on the way down to it.
    """
    parts = Path(benchmark.path).parts
    names = [parts[-1] + ending for ending in _PACKED] + benchmark.members.split()
    if path.resolve().name in [Path(name).name for name in names]:
        return path
    folders = [path.joinpath(*parts[start:-1]) for start in range(len(parts))]
    below = (folder / (parts[-1] + ending) for folder in folders for ending in _PACKED)
    return next((place for place in below if place.exists()), None)


def _own_datasets(task: str, path: Path) -> list[Dataset]:
    """Return the user's own data as datasets: one for `path`, or one for each file in it."""
    if not path.is_dir() or not TASKS[task].file_per_dataset:
        return [Dataset(path.resolve().name.partition(".")[0] or path.name, path, False)]
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in _TABLES and not file.name.upper().startswith(("README", "LICEN", "."))
    ]
    if not files:
        raise InputError(f"{path} holds no data for {task}. Give a file, or a folder of .csv or .txt files.")
    # The name `mean` is taken by the row that averages the datasets.
    are_distinct = len({"mean", *(file.stem for file in files)}) > len(files)
    return [Dataset(file.stem if are_distinct else file.name, file, False) for file in files]


def _obtain(benchmark: Benchmark) -> Path:
    """Return the path of a benchmark on this machine. If there is none, download it into the cache."""
    if benchmark.name == "wordnet":
        for place in filter(None, [os.environ.get("WNSEARCHDIR"), SYSTEM_WORDNET]):
            if folder := wordnet_folder(Path(place)):
                return folder
    parent = os.environ.get("WORDSTILL_DOWNLOADS") or platformdirs.user_cache_path("wordstill") / "downloads"
    if found := _locate(benchmark, cache := Path(parent, "benchmarks")):
        return found
    target = cache / benchmark.path
    if not benchmark.url:
        raise InputError(
            f"Wordstill has no address for {benchmark.name}. Get it as docs/reference/evaluation.md says, "
            f"and give its path with --data or put it at {target}."
        )
    try:
        fetched = download(benchmark.url, Checksum("sha256", benchmark.sha256) if benchmark.sha256 else None)
    except InputError as error:
        raise InputError(f"{error} Or give a copy of {benchmark.name} with --data.") from None
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / ".lock"), TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        if benchmark.members:
            draft.mkdir()
            for member in benchmark.members.split():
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
