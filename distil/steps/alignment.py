"""Match the words of several spaces, and pass their frequencies and sentences on to a new space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from psycopg import sql

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.spaces import Space, spellings_in, words_in
from wordstill.db.vectors import Matrix, Vectors, vectors_of


@dataclass(frozen=True)
class Alignment:
    """Words, matched across spaces.

    `spellings[s][w]` is how space s spells word w, or None if it lacks it.
    """

    spaces: Sequence[Space]
    words: list[str]
    spellings: list[list[str | None]]

    def where(self, keeps: Callable[[Sequence[bool]], bool]) -> "Alignment":
        """Return the alignment of the words that `keeps` accepts, given whether each space has the word."""
        presence = ([one is not None for one in spelt] for spelt in zip(*self.spellings, strict=True))
        return self.only([index for index, is_in_space in enumerate(presence) if keeps(is_in_space)])

    def vectors(self, connection: Connection) -> list[Matrix]:
        """Return one matrix for each space, with zeros for the words that it lacks."""
        return [
            vectors_of(connection, space, spelt)
            for space, spelt in zip(self.spaces, self.spellings, strict=True)
        ]

    def digests(self, connection: Connection) -> bulk.Integers:
        """Return a hash for each word, which changes if any of its vectors does."""
        query = sql.SQL(
            "SELECT word, substring(sha256(textsend(word) || halfvec_send(embedding)) FOR 8) FROM {}"
        )
        digests = np.zeros(len(self.words), dtype=np.uint64)
        for space, spelt in zip(self.spaces, self.spellings, strict=True):
            hashes = dict(connection.execute(query.format(space.vectors.identifier), binary=True).fetchall())
            digests = 3 * digests + np.frombuffer(
                b"".join(hashes.get(word, bytes(8)) for word in spelt), "<u8"
            )
        return digests

    def only(self, places: Sequence[int]) -> "Alignment":
        """Return the alignment of the words at these indices."""
        spellings = [[spelt[place] for place in places] for spelt in self.spellings]
        return Alignment(self.spaces, [self.words[place] for place in places], spellings)

    def write(self, draft: Draft, values: Matrix) -> None:
        """Give the draft these words, with one row of `values` for each."""
        self.hand_down(draft)
        draft.write_vectors(Vectors(self.words, values))

    def hand_down(self, draft: Draft) -> None:
        """Give the draft its words, with their frequencies, other spellings and evidence.

        This leaves the temporary table `aligned` for the step's own SQL.
        """
        connection = draft.connection
        connection.execute(
            "DROP TABLE IF EXISTS pg_temp.aligned; CREATE TEMP TABLE aligned "
            "(input integer, parent_id integer, place integer, "
            'word text COLLATE "C", spelling text COLLATE "C")'
        )
        rows = (
            (number, space.id, place, word, spelling)
            for number, space in enumerate(self.spaces)
            for place, (word, spelling) in enumerate(zip(self.words, self.spellings[number], strict=True))
            if spelling is not None
        )
        bulk.copy_rows(connection, "pg_temp.aligned", None, rows)
        connection.execute("ANALYZE pg_temp.aligned, wordstill.space_word, wordstill.space_alias")
        for statement in ("inherit_words", "inherit_evidence"):
            sqlfile.load(__file__, statement).run(connection, {"space": draft.id})


def align(connection: Connection, spaces: Sequence[Space], *, keep_all: bool) -> Alignment:
    """Match the words that all the spaces have or, with `keep_all`, that any has.

    They are matched as look-ups match them, so an imported `Paris` meets `paris`.
    """
    vocabularies = [words_in(connection, space.name) for space in spaces]
    words = list(vocabularies[0])
    for number in range(1, len(spaces)) if keep_all else ():
        # States, in a file, is no new word beside a space whose `state` stands for it.
        known = [spellings_in(connection, earlier, vocabularies[number]) for earlier in spaces[:number]]
        matched = set(spellings_in(connection, spaces[number], words))
        words += [
            word
            for word, *spelt in zip(vocabularies[number], *known, strict=True)
            if word not in matched and not any(spelt)
        ]
    aligned = align_to(connection, spaces, words)
    if not keep_all:
        aligned = aligned.where(all)
    for space, vocabulary, spelt in zip(spaces, vocabularies, aligned.spellings, strict=True):
        used = set(spelt)
        if dropped := [word for word in vocabulary if word not in used]:
            sizes = counted(len(dropped), "word"), space.name, some_of(dropped)
            reason = "are other spellings of kept words" if keep_all else "another space lacks"
            log.warning("Dropped %s of %s that %s: %s.", *sizes[:2], reason, sizes[2])
        if lacking := [word for word, spelling in zip(aligned.words, spelt, strict=True) if spelling is None]:
            sizes = space.name, counted(len(lacking), "word"), some_of(lacking)
            log.info("%s lacks %s, placed by the others alone: %s.", *sizes)
    return aligned


def align_to(connection: Connection, spaces: Sequence[Space], words: list[str]) -> Alignment:
    """Match the given words in each of the spaces."""
    aligned = Alignment(spaces, words, [_match(connection, space, words) for space in spaces])
    if not any(None not in spelt for spelt in zip(*aligned.spellings, strict=True)):
        raise InputError(
            f"The spaces {', '.join(space.name for space in spaces)} share no word. "
            "Build them on the same words, with --words-of."
        )
    return aligned


def _match(connection: Connection, space: Space, words: list[str]) -> list[str | None]:
    """Let each of a space's words stand for one word: the identical, or else the first that leads to it."""
    if (own := set(words_in(connection, space.name))).issubset(words):
        return [word if word in own else None for word in words]
    spellings = spellings_in(connection, space, words)
    owners: dict[str | None, str] = {}
    for word, spelling in zip(words, spellings, strict=True):
        if word == spelling or spelling not in owners:
            owners[spelling] = word
    return [
        spelling if owners[spelling] == word else None
        for word, spelling in zip(words, spellings, strict=True)
    ]
