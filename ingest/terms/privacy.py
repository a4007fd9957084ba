"""Tell which strings only one document of many has. Such a string may be a password, or a person's name."""

from collections.abc import Collection

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus

MANY_DOCUMENTS = 10  # Of fewer, each has a good part of the vocabulary to itself.


class Origins:
    """Numbers a corpus's documents, with one number for all the parts of a long file."""

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        (found,) = sqlfile.load(__file__, "list_origins").run(connection, {"corpus": corpus.id}, binary=True)
        self._starts = np.frombuffer(found["starts"], ">i8").astype(np.int64)
        self._origins = np.frombuffer(found["origins"], ">i8").astype(np.int64)
        self._are_many = found["different"] >= MANY_DOCUMENTS

    def of(self, sentence_ids: Integers | list[int]) -> Integers:
        """Return the origin of each sentence."""
        return self._origins[self._starts.searchsorted(sentence_ids, "right") - 1]

    def is_private(self, origins: Collection[int]) -> bool:
        """Tell whether a string is private, given its sentences' origins. Leave out a sentence's copies."""
        return self._are_many and len(set(origins)) == 1
