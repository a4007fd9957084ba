"""Read a corpus as running words, in which each term, even a phrase, is one word."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordstill.db.bulk import Integers
from wordstill.db.console.progress import progress
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.tokens import MARK

PHRASE_JOINER = "␣"  # No word holds it, unlike an underscore.
LEFT_OUT = -1


class TokenStream:
    """A corpus as sentences of indices into `keys`, with case folded and punctuation left out.

    `keys` are the distinct words, and start with the terms.
    """

    def __init__(self, reader: CorpusReader, terms: Sequence[Term], *, plurals: bool) -> None:
        self._reader = reader
        places = {term.text.replace(" ", PHRASE_JOINER): place for place, term in enumerate(terms)}
        tokens = reader.connection.execute(
            """
            SELECT token.id, CASE WHEN %(plurals)s THEN coalesce(word.text, folded) ELSE folded END, kind
            FROM wordstill.token
            LEFT JOIN wordstill.token_count ON token_count.corpus_id = %(corpus)s AND token_id = token.id
            LEFT JOIN wordstill.word ON word.corpus_id = %(corpus)s AND word.id = word_id
            WHERE token.corpus_id = %(corpus)s ORDER BY token.id
            """,
            {"corpus": reader.corpus.id, "plurals": plurals},
        ).fetchall()
        self._key_of_token = np.full(tokens[-1][0] + 1, LEFT_OUT, dtype=np.int32)
        for token_id, text, kind in tokens:
            if kind != MARK:
                self._key_of_token[token_id] = places.setdefault(text, len(places))
        self.keys = list(places)
        self._phrases: dict[int, list[tuple[list[int], int]]] = {}  # By their rarest token.
        for place, term in enumerate(terms):
            for form in term.forms:
                if len(form.ids) == 1:
                    self._key_of_token[form.ids[0]] = place
                else:
                    self._phrases.setdefault(form.anchor, []).append((list(form.ids), place))

    def __iter__(self) -> Iterator[list[NDArray[np.int32]]]:
        """Yield batches of sentences.

        One with phrases comes again with them joined, so no word loses a use.
        """
        anchors = np.array(list(self._phrases), dtype=np.int32)
        for tokens, bounds in self._batches():
            sentences = [
                keys[keys != LEFT_OUT] for keys in np.split(self._key_of_token[tokens], bounds[1:-1])
            ]
            for number in np.unique(
                np.searchsorted(bounds, np.flatnonzero(np.isin(tokens, anchors)), "right")
            ):
                sentences += self._with_phrases(tokens[bounds[number - 1] : bounds[number]].tolist())
            yield sentences

    def _batches(self) -> Iterator[tuple[Integers, Integers]]:
        with progress("Reading", self._reader.corpus.sentences, "sentences") as advance:
            for block in self._reader.blocks:
                yield block.tokens, np.append(block.starts, len(block.tokens))
                advance(len(block.ids))

    def _with_phrases(self, tokens: list[int]) -> Iterator[NDArray[np.int32]]:
        """Yield the sentence with its phrases joined, in as many copies as overlapping phrases need."""
        waiting = sorted(
            (start, start + len(ids), key)
            for place, token in enumerate(tokens)
            for ids, key in self._phrases.get(token, ())
            if (start := place - ids.index(token)) >= 0 and tokens[start : start + len(ids)] == ids
        )
        while waiting:
            keys, reached, overlapping = self._key_of_token[tokens], 0, []
            for start, end, key in waiting:
                if start < reached:
                    overlapping.append((start, end, key))
                else:
                    keys[start:end], keys[start], reached = LEFT_OUT, key, end
            yield keys[keys != LEFT_OUT]
            waiting = overlapping
