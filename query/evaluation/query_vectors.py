"""Place a word in its sentence in a space, by the model and encoding that made the space."""

from collections.abc import Sequence

import numpy as np

from wordstill.db.console.progress import progress
from wordstill.db.errors import ModelError
from wordstill.db.lineage import ENCODE
from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.distil.api import load_transform
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles, find_recorded
from wordstill.distil.encoder.pieces import Target
from wordstill.query.evaluation.questions import Question
from wordstill.query.evaluation.shared_words import SharedWords

_Reading = tuple[ModelFiles, Encoding]


def query_vectors(
    store: Store, spaces: Sequence[Space], questions: Sequence[Question]
) -> tuple[list[Matrix], dict[str, str]]:
    """Return a matrix of query vectors for each space, and notes by space.

    A query with no vector is zeros.
    """
    readings = [_readings(space) for space in spaces]
    encoded = _encode(list(dict.fromkeys(one for own in readings for one in own)), questions)
    matrices, notes = [], {}
    for space, own in zip(spaces, readings, strict=True):
        parts = [encoded[reading] for reading in own]
        if not own:
            matrices.append(_static(space, questions))
            notes[space.name] = "no encoding maps into it, so each query is the target's static vector"
            continue
        matrices.append(parts[0] if len(parts) == 1 else load_transform(store, space.name)(parts))
        if all(encoding.template for _, encoding in own):
            notes[space.name] = "its encoding reads the target without the sentence"
    return matrices, notes


def _readings(space: Space) -> list[_Reading]:
    """Return how to encode for a space: one way if it is pooled, one for each part of a concatenation."""
    recipes = (
        [part.recipe for part in space.recipe.inputs] if space.recipe.method == "concat" else [space.recipe]
    )
    if any(recipe.kind != ENCODE for recipe in recipes):
        return []
    readings = []
    for recipe in recipes:
        if not (reading := find_recorded(recipe)):
            model = recipe.settings["model"]
            raise ModelError(f"{model} has changed since {space.name} was built. Build the space again.")
        readings.append(reading)
    return readings


def _static(space: Space, questions: Sequence[Question]) -> Matrix:
    lemmas = SharedWords([space], (question.lemma for question in questions))
    padded = np.vstack([lemmas.vectors(space), np.zeros(space.dimensions or 0, dtype=np.float32)])
    return padded[[lemmas.rows.get(question.lemma, -1) for question in questions]]


def _encode(readings: list[_Reading], questions: Sequence[Question]) -> dict[_Reading, Matrix]:
    """Encode the questions in each way. Encodings that give a model the same input share one pass."""
    passes: dict[tuple[ModelFiles, object], list[Encoding]] = {}
    for files, encoding in readings:
        passes.setdefault((files, files.input_for(encoding)), []).append(encoding)
    encoded: dict[_Reading, Matrix] = {}
    for (files, _), encodings in passes.items():
        from wordstill.distil.encoder.batches import Encoder

        encoder, template = Encoder(files, *encodings), encodings[0].template
        targets = [one.target if template is None else _prompted(template, one.lemma) for one in questions]
        found: list[Matrix] = []
        with progress("Encoding", len(targets), "queries") as advance:
            for batch in encoder.encode(targets):
                found = found or [np.zeros((len(targets), one.shape[1]), np.float32) for one in batch.vectors]
                for matrix, vectors in zip(found, batch.vectors, strict=True):
                    matrix[batch.targets] = vectors
                advance(len(batch.targets))
        if not found:
            raise ModelError(
                f"{files.name} knows none of the target words. Use data in a language it covers."
            )
        encoded |= {(files, one): matrix for one, matrix in zip(encodings, found, strict=True)}
    return encoded


def _prompted(template: str, word: str) -> Target:
    before, _, after = template.partition("{}")
    return Target(before + word + after, len(before), len(before) + len(word))
