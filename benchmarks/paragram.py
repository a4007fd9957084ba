"""PARAGRAM's time beside that of encoding as many sentences to layer 5, and its memory at three sizes.

Run: python benchmarks/paragram.py STORE
STORE needs a corpus in which 10,000 words have 10 mentions. The token vectors are BERT's at layer 0, which
cost little to make. The encoding to layer 5 is timed on a sample and scaled up.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from setting import machine, measure, print_table

from wordstill import db, distil

MODEL = "google-bert/bert-base-uncased"


def main(folder: str) -> None:
    program, rows = str(Path(sys.executable).with_name("distil")), []
    with db.open_store(folder, create=False) as store:
        for words in (2_500, 5_000, 10_000):
            name = f"benchmark-paragram-{words}"
            recipe = distil.Recipe(model=MODEL, strategy="random", top=words, seed=1)
            distil.run(store, replace(recipe, encoding="layer:0"), name=name, replace=True, device="cpu")
            work = distil.estimate(store, replace(recipe, encoding="layer:5"), name=f"{name}-layer5")
            encoding = work.encoding_seconds * work.mentions / work.to_encode
            # A new seed, so that a rerun of this script does the work again.
            options = ["--seed", str(int(time.time())), "--no-thesaurus", "--replace", "--db", folder]
            cost = measure(program, "refine", name, *options)
            figures = [f"{cost.seconds:.0f}", f"{encoding:.0f}", f"{cost.seconds / encoding:.2f}×"]
            rows.append([f"{work.mentions:,}", *figures, f"{cost.peak_megabytes:.0f}"])
    print(machine(), end="\n\n")
    print_table(["token vectors", "`distil refine`, seconds", "encoding, seconds", "ratio", "peak MB"], rows)


if __name__ == "__main__":
    main(sys.argv[1])
