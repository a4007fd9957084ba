"""Measure how much commoner each word of a space is in its corpus than in general language."""

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import Space
from wordstill.db.vectors import Matrix
from wordstill.ingest.text.content import function_words

_PARTS = """
    SELECT text, frequency, text || coalesce(plurals, '{}') FROM wordstill.word
    WHERE corpus_id = %s AND text IN (SELECT unnest(%b::text[]))
"""


def keyness_and_frequencies(connection: Connection, space: Space, words: list[str]) -> tuple[Matrix, Matrix]:
    """Return the log of that ratio for each word, and its frequency. NaN stands for what is unknown.

    A phrase has the mean keyness of its content words.
    """
    from wordstill.ingest.text.general import GeneralFrequencies, has_general_frequencies  # Slow to import.

    listed = sqlfile.load(__file__, "list_spellings").run(connection, {"words": words, "space": space.id})
    frequencies = np.array([row["frequency"] for row in listed], np.float32)
    corpus = find_corpus(connection, space.corpus) if space.corpus else None
    if not corpus or not has_general_frequencies(corpus.language):
        return np.full_like(frequencies, np.nan), frequencies
    general, size = GeneralFrequencies(corpus.language), max(corpus.words, 1)

    def keyness(frequency: float, spellings: list[str]) -> float:
        return float(np.log(max(frequency, 1) / (size * general.share(spellings))))

    parts = {part for word in words if " " in word for part in word.split()}
    wanted = sorted(parts - function_words(corpus.language))
    of_part = {text: keyness(*own) for text, *own in connection.execute(_PARTS, [corpus.id, wanted])}
    found = []
    for word, own in zip(words, listed, strict=True):
        of_parts = [of_part[part] for part in word.split() if part in of_part] if " " in word else []
        found.append(sum(of_parts) / len(of_parts) if of_parts else keyness(**own))
    return np.array(found, np.float32), frequencies
