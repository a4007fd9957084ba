"""Find the runs of two to four tokens that could be terms, and give each a key."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import Connection, Row, scalar
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.sequences import HASH_MULTIPLIER
from wordstill.ingest.text import unspaced
from wordstill.ingest.text.blocks import Block
from wordstill.ingest.text.content import function_words, is_content_word
from wordstill.ingest.text.tokens import CODE, MARK, NUMBER, kind_of, tokeniser

LONGEST = 4
# A token's role. A phrase starts with CONTENT, ends with CONTENT or a NUMERAL, and may hold a LINKER.
RARE, BREAK, LINKER, NUMERAL, CONTENT = range(5)
ANY_NUMBER = 2

_NUMERALS = "SELECT array_agg(id) FROM wordstill.token WHERE corpus_id = %s AND kind = 'number'"
_ITEM = re.compile(r"\d+[a-z]|[b-h]")  # Section 12a, Appendix B
_NO_SPACE = re.compile(rf"(?<=\w') | (?=['/])|(?<=/) |{unspaced.NEEDLESS_SPACE.pattern}")


class Tokens:
    """Describes the tokens of a corpus's words with at least `min_count` uses, in arrays.

    They are numbered from 3: 0 is any rarer word, 1 the edge of a sentence, and 2 any rarer number.
    The words in `roots` and `also` need no such count. Phrases do not tell apart those with the same root.
    """

    def __init__(
        self,
        connection: Connection,
        corpus: Corpus,
        min_count: int,
        roots: Mapping[str, str],
        also: Sequence[str] = (),
    ) -> None:
        values = {"corpus": corpus.id, "least": min_count, "forms": [*roots, *also]}
        found = sqlfile.load(__file__, "common_tokens").run(connection, values)
        numerals = scalar(connection, _NUMERALS, [corpus.id]) or []
        ids = [row["id"] for row in found]
        self._number_of = np.zeros(max([0, *ids, *numerals]) + 2, np.int32)
        self._number_of[numerals] = ANY_NUMBER
        self._number_of[ids] = np.arange(len(ids)) + 3
        rows: list[Row] = [{"text": "", "folded": "", "word": "", "occurrences": 0}] * 3 + found
        word_of = {row["folded"]: row["word"] for row in rows}
        texts = [row["text"] for row in rows]
        self.spellings: list[str] = [row["folded"] for row in rows]
        self.words: list[str] = [word_of[spelling] for spelling in self.spellings]
        role_of = {spelling: _role(spelling, corpus) for spelling in word_of if spelling}
        self.roles = np.array([RARE, BREAK, BREAK, *map(role_of.get, self.spellings[3:])], np.int8)
        self.is_number = self.roles == NUMERAL
        self.is_number[ANY_NUMBER] = True
        # Keys come from spellings, so that they are the same in every corpus and revision.
        key_of = {text: _key(roots.get(text, text)) for text in {*word_of, *word_of.values()}}
        self.spelling_keys = np.array([key_of[spelling] for spelling in self.spellings])
        self.word_keys = np.array([key_of[word] for word in self.words])
        self.is_plural = self.spelling_keys != self.word_keys
        # For each token, the number that stands for its spelling in any case.
        _, firsts, groups = np.unique(
            np.array(self.spellings, object), return_index=True, return_inverse=True
        )
        self.caseless = np.append([0, 1, ANY_NUMBER], firsts[groups[3:]])
        self.word_of = np.unique(self.word_keys, return_inverse=True)[1]
        self.frequencies = np.bincount(self.word_of, [row["occurrences"] for row in rows])[self.word_of]
        self.has_capital = np.array([text != text.lower() for text in texts])
        self.is_identifier = np.array(
            [text[1:] != text[1:].lower() or kind_of(text or "a") == CODE for text in texts]
        )
        self.may_number = self.is_number | [bool(_ITEM.fullmatch(text)) for text in self.spellings]
        self._tokeniser = tokeniser(corpus.language, corpus.rules)
        # In capitals, a function word may be a label: vitamin A, Henry II, GROUP BY.
        is_label = (self.roles == LINKER) & np.array([text.isupper() for text in texts])
        self._may_end = (self.roles >= NUMERAL) | is_label

    def in_block(self, block: Block) -> Integers:
        """Return the numbers of a block's tokens, with a 1 before and after each sentence."""
        numbers = self._number_of.take(block.tokens, mode="clip")
        return np.insert(numbers, np.append(block.starts, len(numbers)), 1)

    def ngrams(self, numbers: Integers) -> Iterator[tuple[int, Integers, Integers]]:
        """Yield each length, with the starts and keys of the possible phrases. `numbers` must end in a break.

        Phrases have one key if they differ only in case or inflection: in English, a plural at the end.
        """
        roles = self.roles.take(numbers)
        starts = np.flatnonzero(roles == CONTENT)
        stems = self.spelling_keys.take(numbers.take(starts))
        for length in range(2, LONGEST + 1):
            goes_on = np.flatnonzero(roles[length - 1 :].take(starts) > BREAK)
            starts, stems = starts.take(goes_on), stems.take(goes_on) * HASH_MULTIPLIER
            last = numbers[length - 1 :].take(starts)
            ends = np.flatnonzero(self._may_end.take(last))
            yield length, starts.take(ends), stems.take(ends) + self.word_keys.take(last.take(ends))
            stems += self.spelling_keys.take(last)

    def keys_of(self, phrases: Iterable[str]) -> Integers:
        """Return the key of each phrase, or 0 if it could not be a term."""
        number_of = {spelling: number for number, spelling in enumerate(self.spellings)}
        number_of |= {self.spellings[at]: at for at in np.flatnonzero(self._may_end).tolist()} | {"": 1}
        split = [self._tokeniser.tokens(self._tokeniser.fold(phrase)) for phrase in phrases]
        numbers = np.array([1, *(number_of.get(token, 0) for one in split for token in (*one, ""))])
        found = np.zeros(len(numbers), np.int64)
        for length, starts, keys in self.ngrams(numbers):
            found[starts] += keys * (numbers[starts + length] == 1)
        return found[np.flatnonzero(numbers == 1)[:-1] + 1]

    def text_of(self, numbers: Iterable[int]) -> str:
        """Return the text of some tokens. Zeros are padding."""
        return joined(self.spellings[number] for number in numbers if number)


def joined(tokens: Iterable[str]) -> str:
    """Join tokens as they are written."""
    return _NO_SPACE.sub("", " ".join(tokens))


def find_keys(held: Integers, keys: Integers) -> tuple[Integers, Integers]:
    """Return which of `keys` are in the sorted array `held`, as indices, and the place of each there."""
    order, places = np.argsort(keys), np.empty(len(keys), np.int64)
    places[order] = held.searchsorted(keys[order])  # In order, the searches stay in the processor's cache.
    which = np.flatnonzero(places < len(held))
    which = which[held[places[which]] == keys[which]]
    return which, places[which]


def _key(spelling: str) -> int:
    return int.from_bytes(blake2b(spelling.encode(), digest_size=8).digest(), "big", signed=True)


def _role(spelling: str, corpus: Corpus) -> int:
    if is_content_word(spelling, corpus.language):
        return CONTENT
    kind = kind_of(spelling)
    if kind == NUMBER:
        return NUMERAL
    if spelling in function_words(corpus.language) or spelling == "/":  # TCP/IP
        return LINKER
    if len(spelling) == 1 and spelling.isalpha() and not unspaced.LETTER.match(spelling):
        return CONTENT  # No word alone, but part of one in "T cell".
    is_suffix = len(spelling) > 1 and spelling[0] == "'"
    return LINKER if is_suffix or (kind != MARK and spelling.rstrip("'").isalpha()) else BREAK
