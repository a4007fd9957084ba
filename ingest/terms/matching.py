"""Find terms in a corpus.

A term is a word or phrase, together with all the token sequences that count as a mention of it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus
from wordstill.ingest import limits
from wordstill.ingest.terms.case import Fit, fit_to_ordinary_case
from wordstill.ingest.terms.splits import Split, possible_splits, possible_tokens
from wordstill.ingest.terms.term import Form, Term
from wordstill.ingest.text import english
from wordstill.ingest.text.tokens import MARK, kind_of, tokeniser

if TYPE_CHECKING:
    from wordstill.ingest.text.blocks import Block

Slots = list[list[Row]]  # For each place of a phrase, the tokens that may stand there.


@dataclass(frozen=True)
class Matching:
    """Says which spellings count as one word. `forms` maps a folded inflection to its lemma."""

    plurals: bool = True
    prefer_ordinary_case: bool = True
    forms: Mapping[str, str] | None = None


def spelling_of(word: str) -> str:
    """Return a word normalised and in lower case, for comparing where there is no corpus.

    This loses what some languages need, so give `find_terms` and `wordstill.find_word` the word as typed.
    """
    return tokeniser("en", rules=1).spelling(word)


def find_terms(
    connection: Connection,
    corpus: Corpus,
    words: Iterable[str],
    matching: Matching | None = None,
    blocks: Iterable["Block"] | None = None,
) -> dict[str, Term | None]:
    """Map each word's folded spelling to its term, or to None if the corpus never mentions it.

    Nothing is written. A plural leads to the term of its singular. Phrases are counted through the index, or
    in one pass over `blocks` if those are given and that is less to read.
    """
    matching = matching or Matching()
    lemma_of = matching.forms or {}
    inflections: dict[str, list[str]] = {}
    for form, lemma in lemma_of.items():
        inflections.setdefault(lemma, []).append(form)
    # A word that is a lemma stands for itself, even if it is also a form of another.
    typed = list(words)
    folded = map(tokeniser(corpus.language, corpus.rules).spelling, typed)
    heads = {word: word if word in inflections else lemma_of.get(word, word) for word in folded}
    spellings = {head: sorted({head, *inflections.get(head, ())}) for head in heads.values()}
    finder = _Finder(connection, corpus, matching, [text for listed in spellings.values() for text in listed])
    if blocks is not None:
        finder.count_phrases_in(blocks)
    as_typed = set(typed)
    terms = {
        head: (len(listed) == 1 and finder.name(head, as_typed)) or finder.term(head, listed)
        for head, listed in spellings.items()
    }
    return {word: terms[head] for word, head in heads.items()}


class _Finder:
    def __init__(
        self, connection: Connection, corpus: Corpus, matching: Matching, spellings: list[str]
    ) -> None:
        self.connection, self.corpus, self.matching = connection, corpus, matching
        self.tokeniser = tokeniser(corpus.language, corpus.rules)
        pieces = {piece for text in spellings for piece in possible_tokens(text, self.tokeniser)}
        self.tokens = self._look_up(piece for piece in pieces if len(piece) <= limits.TOKEN_CHARACTERS)
        if matching.plurals and corpus.language == "en":
            self._add_lone_plurals(pieces - self.tokens.keys())
        self._splits = {text: possible_splits(text, self.tokeniser, self.tokens) for text in spellings}
        self._counted: dict[Split, list[Row]] = {}

    def count_phrases_in(self, blocks: Iterable["Block"]) -> None:
        """Count all the phrases in one pass, unless their postings are fewer than the corpus's sentences."""
        splits = {split for listed in self._splits.values() for split in listed if len(split) > 1}
        phrases = {split: slots for split in sorted(splits) if (slots := self._slots(split))}
        postings = sum(min(map(_occurrences, slots)) for slots in phrases.values())
        if postings > self.corpus.sentences // 2:
            from wordstill.ingest.terms.sequences import count_phrases  # Look-ups do without NumPy.

            ids = [[[row["id"] for row in slot] for slot in slots] for slots in phrases.values()]
            self._counted = dict(zip(phrases, count_phrases(blocks, ids), strict=True))

    def _look_up(self, pieces: Iterable[str]) -> dict[str, list[Row]]:
        tokens: dict[str, list[Row]] = {}
        values = {"corpus": self.corpus.id, "pieces": list(pieces)}
        for row in sqlfile.load(__file__, "find_tokens").run(self.connection, values):
            tokens.setdefault(row["piece"], []).append(row)
        return tokens

    def _add_lone_plurals(self, absent: set[str]) -> None:
        """Look up the plurals of words whose singular is not in the corpus."""
        singular_of = {plural: piece for piece in sorted(absent) for plural in english.plurals_of(piece)}
        for plural, tokens in self._look_up(singular_of).items():
            # Skip it if it is already another word's plural, or occurs only as a name.
            is_common = any(
                not row["is_name"] and (row["openings"] or row["text"].split("-")[-1].islower())
                for row in tokens
            )
            if is_common and tokens[0]["word"] == plural:
                self.tokens[singular_of[plural]] = [row | {"word": singular_of[plural]} for row in tokens]

    def split(self, spelling: str) -> tuple[str, ...]:
        """Return the likeliest way in which the corpus splits a spelling into tokens."""
        return (self._splits.get(spelling) or possible_splits(spelling, self.tokeniser, self.tokens))[0]

    def name(self, spelling: str, typed: Collection[str]) -> Term | None:
        """Return the term for a name that looks like a plural, if the spelling means that name.

        It does if it was typed as the name is written, or if the corpus mostly uses it so.
        """
        relatives = self.tokens.get(spelling, [])
        names = [row for row in relatives if row["is_name"] and row["folded"] == spelling != row["word"]]
        if not self.matching.plurals or not names:
            return None
        if not _is_mostly_name(spelling, relatives) and not any(row["text"] in typed for row in names):
            return None
        forms = tuple(
            Form((row["text"],), (row["id"],), row["id"], row["occurrences"], "ordinary", False)
            for row in sorted(names, key=lambda row: row["text"])
        )
        return Term(spelling, forms, tokeniser=self.tokeniser)

    def term(self, head: str, spellings: list[str]) -> Term | None:
        """Build the term for a lemma from its spellings, or return None if none of them occurs."""
        splits = [split for text in spellings for split in self._splits[text]]
        variants = {row["ids"]: row for split in splits for row in self._variants(split)}
        if not variants:
            return None
        names = set(spellings)
        text = head
        if self.matching.plurals:
            for spelling in spellings:
                last = self.split(spelling)[-1]
                stem, relatives = spelling.removesuffix(last), self.tokens.get(last, [])
                names |= {
                    stem + row["folded"]
                    for row in relatives
                    if stem or not _is_mostly_name(row["folded"], relatives)
                }
                if relatives and len(spellings) == 1:
                    singular = stem + relatives[0]["word"]
                    names.add(singular)
                    if not stem or self._is_usual(singular, variants.values()):
                        text = singular
        ordered = sorted(variants.values(), key=lambda row: row["tokens"])
        fits: list[Fit] = (
            fit_to_ordinary_case(ordered)
            if self.matching.prefer_ordinary_case
            else ["ordinary"] * len(ordered)
        )
        plurals = {
            row["folded"] for row in self.tokens.get(self.split(text)[-1], []) if row["folded"] != row["word"]
        }
        forms = tuple(
            Form(
                row["tokens"],
                row["ids"],
                row["anchor"],
                row["occurrences"],
                fit,
                _may_open(row) and self.tokeniser.fold(row["tokens"][-1]) in plurals,
            )
            for row, fit in zip(ordered, fits, strict=True)
        )
        *stem_tokens, last = self.split(text)
        has_plural = self.matching.plurals and self.corpus.language == "en"
        endings = [last, *(plural for plural in english.plurals_of(last) if has_plural)]
        unseen = tuple((*stem_tokens, ending) for ending in endings)
        return Term(text, forms, tuple(sorted(names - {text})), unseen, tokeniser=self.tokeniser)

    def _is_usual(self, spelling: str, variants: Collection[Row]) -> bool:
        """Return whether this singular makes up at least 5% of a phrase's occurrences.

        This keeps "United States" from being treated as the plural of "united state".
        """
        pieces, fold = self.split(spelling), self.tokeniser.fold
        uses = sum(row["occurrences"] for row in variants if tuple(map(fold, row["tokens"])) == pieces)
        return uses * 20 >= sum(row["occurrences"] for row in variants)

    def _slots(self, pieces: Split) -> Slots:
        """Return the tokens that fit each place of a split spelling, or nothing if it cannot occur.

        Only the last token may be plural.
        """
        slots = [
            [
                row
                for row in self.tokens.get(piece, [])
                if row["folded"] == piece or (self.matching.plurals and place == len(pieces))
            ]
            for place, piece in enumerate(pieces, 1)
        ]
        return slots if all(slots) and any(kind_of(piece) != MARK for piece in pieces) else []

    def _variants(self, pieces: Split) -> list[Row]:
        """Return the token sequences of one split spelling that occur in the corpus, in any case."""
        if not (slots := self._slots(pieces)):
            return []
        if len(slots) == 1:
            return [
                row | {"tokens": (row["text"],), "ids": (row["id"],), "anchor": row["id"]}
                for row in slots[0]
                # A name is no mention of the word whose plural it looks like.
                if not (self.matching.plurals and row["is_name"] and row["folded"] != row["word"])
            ]
        indexed = [place for place, piece in enumerate(pieces) if kind_of(piece) != MARK]
        rarest = min(indexed, key=lambda place: _occurrences(slots[place]))
        texts = {row["id"]: row["text"] for slot in slots for row in slot}
        values = {
            "corpus": self.corpus.id,
            "anchors": [row["id"] for row in slots[rarest]],
            "before": rarest,
            "length": len(slots),
            "allowed": list(texts),
        }
        if (counted := self._counted.get(pieces)) is None:
            counted = sqlfile.load(__file__, "count_phrase").run(self.connection, values)
        return [
            row
            | {
                "tokens": tuple(map(texts.get, row["ids"])),
                "ids": tuple(row["ids"]),
                "anchor": row["ids"][rarest],
            }
            for row in counted
            if all(
                any(id_ == token["id"] for token in slot) for id_, slot in zip(row["ids"], slots, strict=True)
            )
        ]


def _occurrences(tokens: Iterable[Row]) -> int:
    return sum(row["occurrences"] for row in tokens)


def _is_mostly_name(spelling: str, tokens: Sequence[Row]) -> bool:
    """Return whether over two thirds of a spelling's uses are a name's. `group_spellings.sql` asks too."""
    uses = [(row["occurrences"], row["is_name"]) for row in tokens if row["folded"] == spelling]
    return 3 * sum(count for count, is_name in uses if is_name) > 2 * sum(count for count, _ in uses)


def _may_open(variant: Row) -> bool:
    return bool(variant["openings"]) or not variant["tokens"][0].islower()
