"""Distil static vectors for a search index's words into the space of its passages' vectors."""

from collections.abc import Callable
from itertools import chain

import numpy as np
import scipy

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Row, scalar
from wordstill.db.vectors import Matrix, Vectors, decode_halfvecs, unit
from wordstill.distil.encoder.pieces import Encoded
from wordstill.distil.mentions.token_vectors import TokenVectors

MOST_WORDS, MOST_PASSAGES = 100_000, 100_000  # They bound the memory. Rarer words are matched only by BM25.
BARE_WORD_WEIGHT = 1.5  # Beside the regression's vector.
RIDGE, ITERATIONS = 1.0, 8


def distil_words(model: TokenVectors, space_id: int) -> tuple[list[int], Vectors]:
    """Return the ids of the index's stems that lack a vector, and a headword and a vector for each.

    A vector has two parts. One is the model's vector of the bare word. The other comes from a ridge
    regression of the passages' vectors on their words, and so tells what the word adds to a passage here.
    """
    connection = model.connection
    stems = sqlfile.load(__file__, "list_stems").run(connection, {"space": space_id, "most": MOST_WORDS})
    ids, words = [stem["id"] for stem in stems], [stem["spelling"] for stem in stems]
    values = {"space": space_id, "encoder": model.encoder_id, "stems": ids, "most": MOST_PASSAGES}
    if not (passages := sqlfile.load(__file__, "read_passages").run(connection, values, binary=True)):
        return [], Vectors([], np.zeros((0, 0), np.float32))
    targets = decode_halfvecs([passage["sent"] for passage in passages])
    bare = encode_texts(model, words, "words", targets.shape[1])
    is_known = bare.any(axis=1)
    targets -= _centre(model, space_id, "passage_centre", targets)
    bare[is_known] -= _centre(model, space_id, "word_centre", bare[is_known])
    fitted = unit(_ridge(_tf_idf(passages, stems), targets))
    # A word that lies near the mean of all words says little.
    importance = np.square(bare).sum(axis=1, keepdims=True)
    return ids, Vectors(words, importance * (fitted + BARE_WORD_WEIGHT * unit(bare)))


def encode_texts(model: TokenVectors, texts: list[str], kind: str, width: int = 1) -> Matrix:
    """Return the model's unit vector for each text alone, or zeros if it knows no piece of it.

    `width` serves if it knows no text at all.
    """
    vectors: dict[int, Matrix] = {}
    targets = [{"row": row, "text": text, "start": 0, "end": len(text)} for row, text in enumerate(texts)]

    def keep(rows: list[Row], batch: Encoded) -> None:
        vectors.update(zip((row["row"] for row in rows), unit(batch.vectors[0]), strict=True))

    model.encode_rows(lambda size: iter(bulk.batched(targets, size)), keep, len(texts), kind)
    unknown = np.zeros(max(map(len, vectors.values()), default=width), np.float32)
    return np.array([vectors.get(row, unknown) for row in range(len(texts))]).reshape(-1, len(unknown))


def _centre(model: TokenVectors, space_id: int, column: str, vectors: Matrix) -> Matrix:
    """Return the centre that the index has in `column`. A new index takes the mean of `vectors`."""
    keep = (
        f"UPDATE wordstill.search_index SET {column} = coalesce({column}, %s::real[]::halfvec) "
        f"WHERE space_id = %s RETURNING {column}::real[]"
    )
    mean = vectors.sum(axis=0) / max(len(vectors), 1)
    return np.array(scalar(model.connection, keep, [mean.tolist(), space_id]), np.float32)


def _tf_idf(passages: list[Row], stems: list[Row]) -> scipy.sparse.csr_array:
    """Return a unit row of weights for each passage, with a column for each of `stems`."""
    ids = np.array([stem["id"] for stem in stems])
    used = np.fromiter(chain.from_iterable(passage["stems"] for passage in passages), np.int64)
    owners = np.arange(len(passages)).repeat([len(passage["stems"]) for passage in passages])
    is_wanted = np.isin(used, ids)
    cells = owners[is_wanted], ids.searchsorted(used[is_wanted])
    weights = scipy.sparse.csr_array((np.ones(is_wanted.sum()), cells), shape=(len(passages), len(ids)))
    weights.data = (1 + np.log(weights.data)) * np.array([stem["idf"] for stem in stems])[weights.indices]
    weights.data /= scipy.sparse.linalg.norm(weights, axis=1).repeat(np.diff(weights.indptr))
    return weights.astype(np.float32)


def _ridge(inputs: scipy.sparse.csr_array, targets: Matrix) -> Matrix:
    """Solve a ridge regression roughly, by preconditioned conjugate gradients on all columns at once."""
    shape, transposed = (inputs.shape[1], targets.shape[1]), inputs.T.tocsr()
    diagonal = (inputs.power(2).sum(axis=0) + RIDGE)[:, None]

    def operator(apply: Callable[[Matrix], Matrix]) -> scipy.sparse.linalg.LinearOperator:
        return scipy.sparse.linalg.LinearOperator(
            (shape[0] * shape[1],) * 2, lambda flat: apply(flat.reshape(shape)).ravel(), dtype=np.float32
        )

    normal = operator(lambda vectors: transposed @ (inputs @ vectors) + RIDGE * vectors)
    scaling = operator(lambda vectors: vectors / diagonal)
    solution, _ = scipy.sparse.linalg.cg(
        normal, (transposed @ targets).ravel(), maxiter=ITERATIONS, M=scaling
    )
    return np.asarray(solution.reshape(shape), np.float32)
