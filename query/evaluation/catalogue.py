"""List the known benchmarks, each with its path in a benchmarks folder, and download them into a cache."""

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
    """A published dataset for one task.

    If `url` is an archive, `members` are the files to extract from it into the folder `path`.
    """

    task: Task
    name: str
    path: str
    url: str | None = None
    members: tuple[str, ...] = ()
    checksum: Checksum | None = None
    by_default: bool = True


_VECTO = "https://raw.githubusercontent.com/vecto-ai/word-benchmarks/222317b3369de74c97720a2fdc40afbefe0c28ed"
_GENESIS = "https://raw.githubusercontent.com/SapienzaNLP/genesis"


def _from_vecto(task: Task, folder: str, *names: str) -> list[Benchmark]:
    return [
        Benchmark(task, name, f"{folder}/{name}.csv", f"{_VECTO}/word-{folder}/monolingual/en/{name}.csv")
        for name in names
    ]


BENCHMARKS = [
    Benchmark(
        Task.THESAURUS,
        "wordnet",
        "wordnet",
        "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
        ("dict/data.noun", "dict/index.noun"),
    ),
    *(
        Benchmark(Task.RELATIONS, f"antsynnet-{part}s", f"relations/antsyn/{part}-pairs.test")
        for part in ("adjective", "noun", "verb")
    ),
    Benchmark(Task.RELATIONS, "cogalex-v", "relations/cogalex5"),
    *(
        Benchmark(
            Task.RELATIONS,
            f"cogalex-vi-{name}",
            f"relations/cogalex6/gold_{name}_data.txt",
            by_default=name == "english",
        )
        for name in ("english", "chinese", "german", "italian")
    ),
    Benchmark(
        Task.SIMILARITY,
        "simlex-999",
        "similarity/SimLex-999",
        "https://fh295.github.io/SimLex-999.zip",
        ("SimLex-999/SimLex-999.txt",),
        Checksum("sha256", "30f40eb18f41b08b65dfbc328f473e8b69ba444b1c9d053c1adde2324fc76315"),
    ),
    *_from_vecto(
        Task.SIMILARITY, "similarity", "wordsim353-sim", "semeval17", "wordsim353-rel", "men", "mturk-771"
    ),
    *_from_vecto(Task.CATEGORISATION, "categorization", "ap", "battig"),
    Benchmark(Task.CLASSIFICATION, "mcrae", "classification/mcrae"),
    *(
        Benchmark(Task.CLASSIFICATION, name, f"classification/{name}", by_default=False)
        for name in ("wordnet-supersenses", "babelnet-domains")
    ),
    Benchmark(
        Task.SUBSTITUTION,
        "lst",
        "substitution/alasca-format/lst_test.tsv",
        f"{_GENESIS}/1652533951d8e0e1717a3cde4f084e7c5829fc05/data/lst/lst_test.tsv",
    ),
    Benchmark(
        Task.SUBSTITUTION,
        "coinco-twsi",
        "substitution/alasca-format/coinco_twsi_dev.tsv",
        f"{_GENESIS}/93772440417fc8c3cb87d92d6d3f57f4f9a54ad5/data/coinco_twsi/coinco_twsi_dev.tsv",
    ),
    *(Benchmark(Task.SUBSTITUTION, name, f"substitution/{name}") for name in ("semeval07", "coinco")),
    *(
        Benchmark(Task.ONTOLOGY, name, f"ontology/{name}", by_default=name != "sumo")  # SUMO needs 10 GB.
        for name in ("wine", "economy", "olympics", "transport", "sumo")
    ),
]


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
