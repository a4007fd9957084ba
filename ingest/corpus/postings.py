"""Sort the mention index in bounded memory, and store it in chunks."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import IO

import numpy as np

from wordstill.db import bulk
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.workers.local import ahead

# Migration 0006 describes the format. A sentence's "place" is the low 29 bits of its hash.
PLACE_BITS, ID_BITS, LEVELS, TOKENS_SHARING = 29, 24, 128, 32
CHUNK_ENTRIES = 480  # Keeps a row under the 2 kB at which Postgres would move it to TOAST.
MOST_ENTRIES_OF_RARE = CHUNK_ENTRIES // TOKENS_SHARING
BUCKET_POSTINGS = 500_000

_POSTING = np.dtype([("token", np.int32), ("place", np.int32), ("sentence", np.int64)])
_COLUMNS = ("corpus_id", "key", "first_place", "last_place", "block", "entries")
_Chunk = tuple[int, int, int, int, bytes]


class PostingSorter:
    """Sorts postings, which are (token, sentence) pairs, by a bucket sort through a temporary `file`.

    Each token's count is known in advance, so the buckets are about equal in size.
    """

    def __init__(self, expected: Integers, file: IO[bytes]) -> None:
        self._expected, self._before = expected, np.cumsum(expected) - expected
        self._file = file
        self._buffered: list[np.ndarray] = []
        self._extents: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))

    def add(self, tokens: Integers, sentence_hashes: Integers, sentence_ids: Integers) -> None:
        """Add one posting for each token and the sentence at the same index."""
        places = sentence_hashes & ((1 << PLACE_BITS) - 1)
        self._buffered.append(np.rec.fromarrays([tokens, places, sentence_ids], _POSTING))
        if sum(map(len, self._buffered)) >= BUCKET_POSTINGS:
            self._spill()

    def store(self, connection: Connection, corpus_id: int) -> None:
        """Sort the postings, and copy them into the table `posting` in chunks."""
        self._spill()
        self._file.flush()
        chunked = ahead(_chunks(self._read(bucket)) for bucket in sorted(self._extents))
        rows = ((corpus_id, *chunk) for chunks in chunked for chunk in chunks)
        bulk.copy_rows(connection, "wordstill.posting", _COLUMNS, rows)

    def _spill(self) -> None:
        """Append the buffered postings to the temporary file, grouped by bucket."""
        if not sum(map(len, self._buffered)):
            return
        postings, self._buffered = np.concatenate(self._buffered), []
        tokens, places = postings["token"], postings["place"]
        # Places are uniform, so this is close to a posting's position in the sorted whole.
        buckets = (self._before[tokens] + (self._expected[tokens] * places >> PLACE_BITS)) // BUCKET_POSTINGS
        order = np.argsort(buckets.astype(np.min_scalar_type(buckets.max())), kind="stable")
        postings, buckets = postings[order], buckets[order]
        for start, end in pairwise([*_run_starts(buckets).tolist(), len(buckets)]):
            self._extents[int(buckets[start])].extend([self._file.tell(), (end - start) * _POSTING.itemsize])
            self._file.write(postings[start:end].tobytes())

    def _read(self, bucket: int) -> np.ndarray:
        extents, file = self._extents[bucket], self._file.fileno()
        return np.frombuffer(b"".join(map(os.pread, repeat(file), extents[1::2], extents[::2])), _POSTING)


def _chunks(postings: np.ndarray) -> list[_Chunk]:
    blocks = postings["sentence"] >> ID_BITS
    present = np.unique(blocks).tolist()
    return [chunk for block in present for chunk in _chunks_of_block(postings[blocks == block], block)]


def _chunks_of_block(postings: np.ndarray, block: int) -> Iterator[_Chunk]:
    order = np.argsort(postings["token"].astype(np.int64) << PLACE_BITS | postings["place"])
    tokens, places, sentences = (
        postings[field][order].astype(np.int64) for field in ("token", "place", "sentence")
    )
    is_rare = np.repeat(lengths := _run_lengths(tokens), lengths) <= MOST_ENTRIES_OF_RARE
    for rare in (True, False):
        if not (chosen := is_rare == rare).any():
            continue
        keys = -1 - tokens[chosen] // TOKENS_SHARING if rare else tokens[chosen]
        position_in_run = np.arange(len(keys)) - np.repeat(_run_starts(keys), _run_lengths(keys))
        starts = np.flatnonzero(position_in_run % CHUNK_ENTRIES == 0)
        chunk_ids = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(keys)))
        firsts = np.minimum.reduceat(places[chosen], starts)
        lasts = np.maximum.reduceat(places[chosen], starts)
        if rare:
            levels = tokens[chosen] % TOKENS_SHARING
        else:
            levels = (places[chosen] - firsts[chunk_ids]) * LEVELS // (lasts - firsts + 1)[chunk_ids]
        entries = np.sort(chunk_ids << 32 | levels << ID_BITS | sentences[chosen] & ((1 << ID_BITS) - 1))
        arrays = bulk.encode_arrays(entries.astype(np.int32), np.append(starts, len(keys)))
        yield from zip(keys[starts].tolist(), firsts.tolist(), lasts.tolist(), repeat(block), arrays)


def _run_starts(values: Integers) -> Integers:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def _run_lengths(values: Integers) -> Integers:
    return np.diff(_run_starts(values), append=len(values))
