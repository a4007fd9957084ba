"""Fit the rotation between two spaces, and store it with each word's counterparts in the other."""

from dataclasses import dataclass

import numpy as np

from wordstill.db import bulk, locks
from wordstill.db.connection import Connection, scalar, snapshot
from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.spaces import find_space, read_frequencies, read_labels, require_vectors
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.db.verdicts import attach_counterpart_verdicts
from wordstill.distil.alignment import translating
from wordstill.distil.encoder.coverage import model_for_both, warn_unless_covered
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.mentions.token_vectors import fastest_encoder
from wordstill.distil.methods.linear import centred, mean_of, procrustes
from wordstill.distil.search.word_vectors import encode_texts
from wordstill.distil.steps.run import Run

MOST_WORDS = 50_000  # Of each space. The time grows with their product.
COUNTERPARTS = 20
FEWEST_PAIRS, PAIRS_PER_AXIS = 10, 3

_PUBLISHED_AT = "SELECT published_at FROM wordstill.space WHERE id = %s"
_DELETE = "DELETE FROM wordstill.alignment WHERE ARRAY[space, other] <@ %s"
_OUTDATED = """
    SELECT other, model FROM wordstill.alignment JOIN wordstill.space ON name = space
    WHERE name = %s AND as_of <> published_at
"""


@dataclass(frozen=True)
class AlignmentReport:
    """What `align` did. `cosine` is the mean over a tenth of the `pairs` of words, rotated by the rest."""

    space: str
    other: str
    model: str | None  # The one that paired the words of two languages.
    pairs: int
    cosine: float


class _Words:
    """A space's most frequent words, with their centred vectors."""

    def __init__(self, connection: Connection, name: str) -> None:
        with snapshot(connection):
            self.space = space = require_vectors(find_space(connection, name))
            frequencies, labels = read_frequencies(connection, space, MOST_WORDS), read_labels(space)
            stored = unit(vectors_of(connection, space, list(frequencies)))
            self.as_of = scalar(connection, _PUBLISHED_AT, [space.id])
        self.words, self.labels = list(frequencies), [labels.get(word, word) for word in frequencies]
        self.centre, self.vectors = mean_of(stored), centred(stored)
        # With no frequencies, Zipf's law gives them from the words' order.
        uses = np.array([count or 1 / rank for rank, count in enumerate(frequencies.values(), 1)], np.float32)
        self.log_shares = np.log(uses / uses.sum())


def align(
    store: Store,
    space: str,
    to: str,
    *,
    model: str | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> AlignmentReport:
    """Fit the map between two spaces, in both directions. Updates of either keep it up to date.

    Spaces of one language are fitted on the words that they share, unless a multilingual `model` is named.
    """
    if space == to:
        raise InputError("Name two different spaces, as in `distil align english --to german`.")
    return _align(Run(store, device=device, precision=precision), [space, to], model)


def update_alignments(run: Run, name: str) -> None:
    """Fit again the maps that were fitted to an earlier state of a space."""
    for other, model in run.connection.execute(_OUTDATED, [name]).fetchall():
        log.info("Aligning %s to %s again.", name, other)
        try:
            _align(run, [name, other], model)
        except InputError as error:  # The space itself is built, and does not fail for this.
            log.warning("%s", error)
            run.connection.execute(_DELETE, [[name, other]])


def _align(run: Run, names: list[str], model: str | None) -> AlignmentReport:
    connection = run.connection
    # Locks on both spaces would make their two updates wait for each other.
    with locks.writing(connection), locks.hold(connection, f"the alignment of {' and '.join(sorted(names))}"):
        first, second = (_Words(connection, name) for name in names)
        if model is None and first.space.language != second.space.language:
            model = model_for_both(first.space.language, second.space.language)
        of_model = _read_by_model(run, model, [first, second]) if model else []
        own, other = translating.mutual_pairs(*of_model) if model else _shared_words(first, second)
        if len(own) < FEWEST_PAIRS:
            raise InputError(
                f"{' and '.join(names)} have {len(own)} words in common, and an alignment needs "
                f"{FEWEST_PAIRS}. Give them more words or, if their languages differ, name a --model."
            )
        rotation = _rotation(first.vectors[own], second.vectors[other])
        with connection.transaction():
            connection.execute(_DELETE, [names])
            _store(first, second, rotation, model, of_model)
            _store(second, first, rotation.T, model, of_model[::-1])
            attach_counterpart_verdicts(connection)
    cosine = _held_out_cosine(first.vectors[own], second.vectors[other])
    return AlignmentReport(first.space.name, second.space.name, model, len(own), cosine)


def _rotation(source: Matrix, target: Matrix) -> Matrix:
    """Return the rotation on as many axes as the pairs can fix. More would bring any words together."""
    return procrustes(source, target, len(source) // PAIRS_PER_AXIS)


def _held_out_cosine(source: Matrix, target: Matrix) -> float:
    is_held = np.arange(len(source)) % 10 == 0
    rotated = unit(source[is_held] @ _rotation(source[~is_held], target[~is_held]))
    return float(np.einsum("ij,ij->i", rotated, target[is_held]).mean())


def _shared_words(first: _Words, second: _Words) -> tuple[bulk.Integers, bulk.Integers]:
    _, own, other = np.intersect1d(first.words, second.words, return_indices=True)
    return own, other


def _read_by_model(run: Run, model: str, both: list[_Words]) -> list[translating.Side]:
    """Encode each word alone. It is given in its usual case, without which German nouns are misread."""
    files = find_model(model)
    encoder = fastest_encoder(
        run.store, files, parse_encoding("sentence", files.layers), run.device, run.precision
    )
    sides = []
    for one in both:
        warn_unless_covered(files, one.space.language)
        vectors = centred(encode_texts(encoder, one.labels, "words"))
        sides.append(translating.Side(vectors, one.log_shares, np.array(list(map(hash, one.words)))))
    return sides


def _store(
    own: _Words, other: _Words, rotation: Matrix, model: str | None, of_model: list[translating.Side]
) -> None:
    """Store one direction of an alignment. Only translations have a confidence."""
    connection, key = own.space.connection, (own.space.name, other.space.name)
    row = *key, own.as_of, model, own.centre.tolist(), rotation.tolist()
    bulk.copy_rows(connection, "wordstill.alignment", None, [row])
    rotated = unit(own.vectors @ rotation)
    if model:
        sides = map(translating.Side.joined_with, of_model, [rotated, other.vectors])
        places, scores = translating.best_candidates(*sides, k=COUNTERPARTS)
        confidences = translating.confidences(scores).tolist()
    else:
        places, scores = translating.nearest(rotated, other.vectors, COUNTERPARTS)
        confidences = [[]] * len(scores)
    neighbours = ([other.words[place] for place in some] for some in places.tolist())
    listed = zip(own.words, neighbours, scores.tolist(), confidences, strict=True)
    bulk.copy_rows(connection, "wordstill.counterpart", None, (key + row for row in listed))
