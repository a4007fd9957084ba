"""Sort the mention index in bounded memory, and store it in chunks."""

import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Self

import numpy as np

from wordstill.db import bulk
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.corpora import IDS_PER_CORPUS

PLACE_BITS = 29  # As in wordstill.sample_forms.
CHUNK_ENTRIES = 240  # Keeps a row under the 2 kB at which Postgres would move it to TOAST.
BUCKET_POSTINGS = 500_000

_POSTING = np.dtype([("token", np.int32), ("entry", np.int64)])
_COLUMNS = {
    "corpus_id": "int4",
    "token_id": "int4",
    "first_entry": "int8",
    "last_entry": "int8",
    "entries": bulk.ENCODED,
}


class PostingSorter:
    """A bucket sort through a temporary file. Each token's count is known, so buckets come out even."""

    def __init__(self, expected: Integers) -> None:
        self._expected, self._before = expected, np.cumsum(expected) - expected
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - nameless, so a kill leaves nothing behind
        self._waiting: list[np.ndarray] = []
        self._extents: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, tokens: Integers, sentence_hashes: Integers, sentence_ids: Integers) -> None:
        postings = np.empty(len(tokens), dtype=_POSTING)
        postings["token"] = tokens
        places = sentence_hashes & ((1 << PLACE_BITS) - 1)
        postings["entry"] = places * IDS_PER_CORPUS + sentence_ids % IDS_PER_CORPUS
        self._waiting.append(postings)
        if sum(map(len, self._waiting)) >= BUCKET_POSTINGS:
            self._spill()

    def store(self, connection: Connection, corpus_id: int) -> None:
        self._spill()
        rows = ((corpus_id, *chunk) for bucket in sorted(self._extents) for chunk in self._chunks(bucket))
        bulk.copy_rows(connection, "wordstill.posting", _COLUMNS, rows)

    def _spill(self) -> None:
        if not sum(map(len, self._waiting)):
            return
        postings, self._waiting = np.concatenate(self._waiting), []
        tokens, places = postings["token"], postings["entry"] // IDS_PER_CORPUS
        # Places are uniform, so this is close to a posting's position in the sorted whole.
        buckets = (self._before[tokens] + (self._expected[tokens] * places >> PLACE_BITS)) // BUCKET_POSTINGS
        order = np.argsort(buckets.astype(np.min_scalar_type(buckets.max())), kind="stable")
        postings, buckets = postings[order], buckets[order]
        for start, end in pairwise([*_run_starts(buckets).tolist(), len(buckets)]):
            self._extents[int(buckets[start])].extend([self._file.tell(), (end - start) * _POSTING.itemsize])
            self._file.write(postings[start:end].tobytes())

    def _chunks(self, bucket: int) -> Iterator[tuple[int, int, int, bytes]]:
        extents, data = self._extents[bucket], bytearray()
        for offset, size in zip(extents[::2], extents[1::2], strict=True):
            self._file.seek(offset)
            data += self._file.read(size)
        postings = np.frombuffer(data, dtype=_POSTING)
        postings = postings[np.argsort(postings["entry"])]
        postings = postings[np.argsort(postings["token"], kind="stable")]
        tokens, entries = postings["token"], postings["entry"]
        runs = _run_starts(tokens)
        position_in_run = np.arange(len(tokens)) - np.repeat(runs, np.diff(runs, append=len(tokens)))
        starts = np.flatnonzero(position_in_run % CHUNK_ENTRIES == 0)
        bounds = np.append(starts, len(tokens))
        firsts, lasts = map(int, entries[starts]), map(int, entries[bounds[1:] - 1])
        return zip(map(int, tokens[starts]), firsts, lasts, bulk.encode_arrays(entries, bounds), strict=True)


def _run_starts(values: Integers) -> Integers:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))
