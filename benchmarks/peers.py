"""Build the spaces that the default is compared with: the bare model, skip-gram and fastText."""

from typing import Any

import numpy as np

from wordstill import db, distil
from wordstill.db.connection import Row
from wordstill.db.spaces import find_space
from wordstill.distil.options import Judging
from wordstill.distil.relations.context import judging_context
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.steps.run import Run

PEERS = {
    "bare-word": "the bare model",
    "bare-word-centre": "the same, centred",
    "fasttext": "fastText",
    "fasttext-centre": "fastText, centred",
    "skipgram": "skip-gram",
    "skipgram-centre": "skip-gram, centred",
}
# For the large corpus. Skip-gram's settings beat a window of 5 with 5 epochs on the tuning half.
LARGE: dict[str, Row] = {
    "skipgram": {"window": 2, "epochs": 12, "sample": 1e-4},
    "fasttext": {"sample": 1e-4},
}
# For small corpora, three times gensim's epochs.
SMALL: dict[str, Row] = {
    "skipgram": {"window": 2, "epochs": 15, "min_count": 5},
    "fasttext": {"epochs": 15, "min_count": 5},
}


def build_peers(
    store: db.Store, trainings: dict[str, Row], allow_int8: bool | None = None, **words: Any
) -> None:
    """Build `PEERS`. `words` are the options that choose the corpus and the vocabulary."""
    distil.run(store, distil.Recipe(encoding="sentence:{}", allow_int8=allow_int8, **words), name="bare-word")
    for method, settings in trainings.items():
        distil.baseline(store, method, name=method, **words, **settings)
    for name in ("bare-word", *trainings):
        distil.refine(store, name, "centre", normalise=True)


def put_family_last(store: db.Store, name: str) -> None:
    """Give a space entries that are in cosine order, except that each word's family comes last."""
    space = find_space(store.connection, name)
    with judging_context(Run(store), space, [], Judging()) as context:
        entries, spellings = context.entries, context.spellings
        shape = entries.neighbours.shape
        pairs = Pairs(np.arange(shape[0]).repeat(shape[1]), entries.neighbours.ravel().clip(min=0))
        is_family = (spellings.are_family(pairs) & ~spellings.are_variants(pairs)).reshape(shape)
    rows = []
    for word, near, scores, own in zip(
        entries.words, entries.neighbours, entries.scores, is_family, strict=True
    ):
        order = np.argsort(own[near >= 0], kind="stable")
        rows.append([space.id, word, [entries.words[one] for one in near[order]], scores[order].tolist()])
    with store.connection.transaction(), store.connection.cursor() as cursor:
        cursor.execute("DELETE FROM wordstill.judged_entry WHERE space_id = %s", [space.id])
        cursor.executemany(
            "INSERT INTO wordstill.judged_entry VALUES (%s, %s, %s, %s, '{}', '{}', '{}', '{}')", rows
        )
