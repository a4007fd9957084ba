"""List the known benchmarks, with the path of each in a benchmarks folder and its download address."""

from typing import NamedTuple

from wordstill.ingest.files.download import Checksum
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
