"""Time and memory to import a text file of vectors, index aside, beside gensim's loading of the same file.

Run: python benchmarks/importing.py [--words 400000] [--dimensions 300]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from setting import machine, measure, print_table, scratch_store, server_cpu_seconds

GENSIM = "import sys, gensim; gensim.models.KeyedVectors.load_word2vec_format(sys.argv[1])"


def write_file(path: Path, words: int, dimensions: int) -> None:
    """Values with five decimals, much as GloVe has them. One word in four has a capital, and so an alias."""
    chance = np.random.default_rng(0)
    values = np.array([b"%.5f" % value for value in chance.normal(0, 0.4, 100_000)], dtype=object)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (words, dimensions))
        for number, place in enumerate(chance.permutation(words)):
            row = values[chance.integers(len(values), size=dimensions)]
            file.write(b"%s%d %s\n" % (b"word" if number % 4 else b"Word", place, b" ".join(row.tolist())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--dimensions", type=int, default=300)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, scratch_store() as folder:
        write_file(path := Path(scratch, "vectors.vec"), size.words, size.dimensions)
        megabytes = path.stat().st_size / 1e6
        before = server_cpu_seconds(folder)
        ingest = str(Path(sys.executable).with_name("ingest"))
        ours = measure(ingest, "vectors", str(path), "--no-index", "--db", str(folder))
        ours = ours._replace(cpu_seconds=ours.cpu_seconds + server_cpu_seconds(folder) - before)
        theirs = measure(sys.executable, "-c", GENSIM, str(path))
    print(f"{machine()}; {size.words:,} × {size.dimensions}, {megabytes:,.0f} MB\n")
    print_table(
        ["", "seconds", "CPU seconds, with the connection's server process", "client's peak MB"],
        [
            ["`ingest vectors --no-index`", *(f"{figure:.1f}" for figure in ours)],
            ["gensim's `load_word2vec_format`", *(f"{figure:.1f}" for figure in theirs)],
            ["ratio", *(f"{our / their:.2f}×" for our, their in zip(ours, theirs, strict=True))],
        ],
    )


if __name__ == "__main__":
    main()
