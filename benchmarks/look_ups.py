"""Time the look-ups, the explorer's pages and the exports on a store's default space.

Run: python benchmarks/look_ups.py STORE [PATTERN]
The space needs an English corpus, and a thesaurus. PATTERN picks the rows whose names it matches.
"""

import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from fastapi.testclient import TestClient
from setting import print_table, seconds

from wordstill import db, query
from wordstill.db.spaces import find_space, words_in
from wordstill.query.explorer.app import create_app


def unknown(store: db.Store, word: str) -> None:
    with suppress(db.NotFound):
        query.neighbours(store, word)


def main(folder: str, pattern: str = "") -> None:
    with (
        db.open_store(folder, create=False) as store,
        TestClient(create_app(folder, None)) as client,
        tempfile.TemporaryDirectory() as scratch,
    ):
        space = find_space(store.connection)
        words = words_in(store.connection, space.name, 5000)[500::1000]
        look_ups: dict[str, Callable[[str], object]] = {
            "thesaurus": lambda word: query.thesaurus(store, word),
            "thesaurus --why": lambda word: query.thesaurus(store, word, why=True),
            "thesaurus --min-frequency 5000": lambda word: query.thesaurus(store, word, min_frequency=5000),
            "sources": lambda word: query.sources(store, word),
            "analogy": lambda word: query.analogy(store, "man", "king", word),
            "complete one letter": lambda word: query.complete(store, word[0]),
            "a misspelt word": lambda word: unknown(store, word + "qx"),
            "page: home": lambda word: client.get("/"),
            "page: a word": lambda word: client.get("/word", params={"word": word}),
            "page: a misspelt word": lambda word: client.get("/word", params={"word": word + "qx"}),
            "page: store": lambda word: client.get("/store"),
        }
        rows = [
            [name, f"{statistics.median(seconds(partial(ask, word)) for word in words):.3f}"]
            for name, ask in look_ups.items()
            if re.search(pattern, name)
        ]
        rows += [
            [f"export {name}", f"{seconds(partial(query.export, store, Path(scratch, name))):.1f}"]
            for name in ("a.bin", "a.vec", "a.csv", "synonyms.txt")
            if re.search(pattern, f"export {name}")
        ]
    print(f"{space.words:,} words of {space.dimensions} dimensions\n")
    print_table(["", "seconds"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
