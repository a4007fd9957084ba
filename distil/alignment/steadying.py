"""Rotate a space onto the one that it replaces, so that vectors which users have stored stay usable."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wordstill.db import bulk
from wordstill.db.console.messages import log
from wordstill.db.drafts import Draft
from wordstill.db.spaces import Space, find_space, space_or_none, words_in
from wordstill.db.vectors import (
    Matrix,
    Vectors,
    fetch_vectors,
    read_topic_vectors,
    unit,
    vectors_of,
)
from wordstill.distil.methods.linear import procrustes
from wordstill.distil.methods.sampling import ranks_to_fit
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.transforms import ROTATION, load_arrays, store_arrays

LEAST_STEADY_COSINE = 0.9
ANCHORS = 500
_ANCHOR_ARRAYS = ("anchor_keys", "anchor_vectors")


def rotate_onto_previous(draft: Draft) -> None:
    """Turn a newly fitted draft so that its words lie as near as they can to their previous vectors."""
    if draft.previous and draft.dimensions and draft.dimensions == draft.previous.dimensions:
        own = _written(draft)
        earlier = vectors_of(draft.connection, draft.previous, own.words)
        if earlier.any():
            rotation = procrustes(unit(own.values), unit(earlier))
            store_arrays(draft.connection, draft.id, [(ROTATION, rotation)])
            _rotate(draft, own, rotation)


def rotate_as_before(draft: Draft, space: Space) -> None:
    """Turn the words that the fit of `space` has placed in a draft, as that space's own were turned."""
    if draft.dimensions and (stored := load_arrays(space, [ROTATION])):
        _rotate(draft, _written(draft), stored[ROTATION])


def _written(draft: Draft) -> Vectors:
    listed = f"SELECT word, halfvec_send(embedding) FROM {draft.vectors.name}"
    shape = draft.vectors.count(draft.connection), draft.dimensions or 0
    return fetch_vectors(draft.connection, listed, None, shape)


def _rotate(draft: Draft, own: Vectors, rotation: Matrix) -> None:
    connection = draft.connection
    keys, of_topics = read_topic_vectors(connection, draft.id, len(rotation))
    connection.execute(f"TRUNCATE {draft.vectors.name}")
    connection.execute("DELETE FROM wordstill.topic_vector WHERE space_id = %s", [draft.id])
    draft.write_vectors(Vectors(own.words, own.values @ rotation))
    draft.write_topic_vectors(keys, of_topics @ rotation)


@contextmanager
def reporting_movement(run: Run, name: str) -> Iterator[None]:
    """Surround the replacement of a space, and then say how far its vectors have moved.

    Small moves add up. So a space keeps some words' vectors as they were at the last warning: its anchors.
    """
    earlier = space_or_none(run.connection, name)
    if not (earlier and earlier.dimensions):
        yield
        return
    before = _sample(earlier)
    anchors = tuple(map(load_arrays(earlier, _ANCHOR_ARRAYS).get, _ANCHOR_ARRAYS, before))
    yield
    space = find_space(run.connection, name)
    run.cosine_to_earlier = last = _mean_cosine(space, *before)
    if (in_all := min(last, _mean_cosine(space, *anchors))) < LEAST_STEADY_COSINE:
        since = "the earlier ones" if in_all == last else "those of several updates ago"
        log.warning(
            "The vectors of %s have a mean cosine of only %.2f to %s. Write any that you stored again, such "
            "as those from `embed`.",
            *(name, in_all, since),
        )
        anchors = _sample(space)
    else:
        log.info(
            "The vectors have a mean cosine of %.3f to the earlier ones, so stored ones stay usable.", last
        )
    store_arrays(run.connection, space.id, zip(_ANCHOR_ARRAYS, anchors, strict=True))


def _sample(space: Space) -> tuple[bulk.Integers, Matrix]:
    """Return hashes of some words, mostly frequent ones, and their vectors. An erased word leaves no text."""
    words = words_in(space.connection, space.name)
    words = [words[rank] for rank in ranks_to_fit(len(words), ANCHORS)]
    values = vectors_of(space.connection, space, words) if space.dimensions else np.zeros((len(words), 0))
    return np.array(list(map(_key, words))), values.astype(np.float16)


def _mean_cosine(space: Space, keys: bulk.Integers, earlier: Matrix) -> float:
    """Compare a sample with the vectors that its words have now. A word that has gone counts as 0."""
    if earlier.shape[1] != space.dimensions:
        return 0
    words = {_key(word): word for word in words_in(space.connection, space.name)}
    now = vectors_of(space.connection, space, list(map(words.get, keys.tolist())))
    cosines = np.einsum("ij,ij->i", unit(now), unit(earlier.astype(np.float32)))
    return float(cosines.sum() / max(earlier.any(axis=1).sum(), 1))


def _key(word: str) -> int:
    return zlib.crc32(word.encode())
