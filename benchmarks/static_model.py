"""Export a space as a static model, and compare its vectors of the corpus's sentences with those of `embed`.

Run: python benchmarks/static_model.py STORE [--space NAME]
"""

import tempfile
import time

import numpy as np
from model2vec import StaticModel
from setting import new_parser, print_table, run_parts

from wordstill import db, query
from wordstill.db.connection import column
from wordstill.db.spaces import find_space
from wordstill.db.vectors import unit

SENTENCES = "SELECT text FROM wordstill.sentences WHERE corpus = %s ORDER BY md5(text) LIMIT 1000"


def agreement(store: db.Store, space: str | None = None) -> None:
    texts = column(store.connection, SENTENCES, [find_space(store.connection, space).corpus])
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        query.export(store, folder, form="model2vec", space=space)
        exporting = time.perf_counter() - began
        model = StaticModel.from_pretrained(folder)
    began = time.perf_counter()
    ours = query.embed(store, texts, space=space)
    embedding = time.perf_counter() - began
    cosines = (unit(ours) * model.encode(texts)).sum(axis=1)[ours.any(axis=1)]
    row = [len(texts), f"{cosines.mean():.3f}", f"{np.percentile(cosines, 5):.3f}"]
    header = ["sentences", "mean cosine", "5th percentile", "export, s", "`query.embed`, s"]
    print_table(header, [[*row, f"{exporting:.1f}", f"{embedding:.1f}"]])


if __name__ == "__main__":
    parser = new_parser(__doc__, "store")
    parser.add_argument("--space")
    run_parts(parser, agreement)
