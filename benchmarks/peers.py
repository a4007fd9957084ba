"""Build the peers of a space, on its corpus and with its words, and read figures off an evaluation."""

import numpy as np

from wordstill import db, distil
from wordstill.db.connection import Row
from wordstill.db.spaces import find_space, words_in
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


def build_peers(store: db.Store, space: str, trainings: dict[str, Row]) -> None:
    """Build `PEERS`. `trainings` has the settings of "fasttext" and "skipgram"."""
    found = find_space(store.connection, space)
    words: Row = {"corpus": found.corpus, "words": words_in(store.connection, space), "lemmas": True}
    distil.run(store, distil.Recipe(encoding="sentence:{}", allow_int8=True, **words), name="bare-word")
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


def figure(rows: list[Row], space: str, metric: str, group: str | None = None, interval: bool = True) -> str:
    """Return the first figure of its kind, with its 95% interval."""
    for row in rows:
        if (row["space"], row["metric"]) == (space, metric) and group in (None, row["group"]):
            return f"{row['value']:.1f}" + (f" ({row['low']:.1f}–{row['high']:.1f})" if interval else "")
    return ""
