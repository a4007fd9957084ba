"""Read a corpus as running words, in which each term, even a phrase, is one word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordstill.db import sqlfile
from wordstill.db.console.progress import progress
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.sequences import SequenceFinder
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.blocks import last_token_id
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
        values = {"corpus": reader.corpus.id, "plurals": plurals, "mark": MARK}
        (tokens,) = sqlfile.load(__file__, "list_tokens").run(reader.connection, values)
        self._key_of_token = np.full(last_token_id(reader.connection, reader.corpus) + 1, LEFT_OUT, np.int32)
        self._key_of_token[tokens["ids"]] = [places.setdefault(key, len(places)) for key in tokens["keys"]]
        self.keys = list(places)
        forms = [(form.ids, place) for place, term in enumerate(terms) for form in term.forms]
        for ids, place in forms:
            if len(ids) == 1:
                self._key_of_token[ids[0]] = place
        self._phrase_keys = [place for ids, place in forms if len(ids) > 1]
        self._phrases = SequenceFinder([ids for ids, _ in forms if len(ids) > 1])

    def __iter__(self) -> Iterator[list[NDArray[np.int32]]]:
        """Yield batches of sentences.

        A sentence with phrases comes again with them joined, so no word loses a use.
        """
        with progress("Reading", self._reader.corpus.sentences, "sentences") as advance:
            for block in self._reader.blocks:
                sentences = np.split(self._key_of_token[block.tokens], block.starts[1:])
                spans = defaultdict(list)  # By sentence.
                for length, places, phrases in self._phrases.find(block, block.tokens):
                    for place, phrase in zip(places, phrases, strict=True):
                        start = place - block.starts[number := block.sentence_of[place]]
                        spans[number].append((start, start + length, self._phrase_keys[phrase]))
                for number in sorted(spans):
                    sentences += _with_phrases(sentences[number], sorted(spans[number]))
                yield [keys[keys != LEFT_OUT] for keys in sentences]
                advance(len(block.ids))


def _with_phrases(
    sentence: NDArray[np.int32], waiting: list[tuple[int, int, int]]
) -> Iterator[NDArray[np.int32]]:
    """Yield the sentence with each (start, end, key) joined, in as many copies as overlaps need."""
    while waiting:
        keys, reached, overlapping = sentence.copy(), 0, []
        for start, end, key in waiting:
            if start < reached:
                overlapping.append((start, end, key))
            else:
                keys[start:end], keys[start], reached = LEFT_OUT, key, end
        yield keys
        waiting = overlapping
