"""Find and count the token sequences in which a corpus writes words and phrases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus
from wordstill.ingest.text.tokens import MARK

if TYPE_CHECKING:
    from wordstill.ingest.text.blocks import Block

Slots = list[dict[int, Row]]  # For each place of a split spelling, the tokens that may stand there, by id.


class Variant(NamedTuple):
    """A token sequence that occurs. `spelling` is its folded text, and `singular` that without any plural."""

    tokens: tuple[str, ...]
    ids: tuple[int, ...]
    anchor: int
    occurrences: int
    openings: int
    spelling: str
    singular: str
    is_form: bool  # False for "windows" where that spelling mostly means the name.

    def opens_as_plural(self, word: str) -> bool:
        """Tell whether it is a plural that may open a sentence, even if the corpus lacks its singular."""
        may_open = self.openings > 0 or not self.tokens[0].islower()
        return may_open and (self.spelling != self.singular or self.spelling == word + "s")


def find_variants(
    connection: Connection,
    corpus: Corpus,
    spellings: Mapping[str, Mapping[str, str | None]],
    plurals: bool,
    blocks: Iterable["Block"] | None = None,
) -> dict[str, list[Variant]]:
    """Return the variants of each term that occurs, in order.

    `spellings` has each term's folded spellings, with how each was typed, or None for another form.
    """
    asked = [(term, spelling, typed) for term, own in spellings.items() for spelling, typed in own.items()]
    values: Row = {"corpus": corpus.id, "plurals": plurals}
    values |= {"spellings": [one[1] for one in asked], "typed": [one[2] for one in asked]}
    splits: dict[tuple[int, str], Slots] = {}
    for row in sqlfile.load(__file__, "find_tokens").run(connection, values, binary=True):
        if (key := (row["spelling"], row["split"])) not in splits:
            splits[key] = [{} for _ in row["split"].split(" ")]
        splits[key][row["place"]][row["id"]] = row
    phrases = {split: slots for (_, split), slots in splits.items() if len(slots) > 1 and all(slots)}
    counted = dict(zip(phrases, _count(connection, corpus, list(phrases.values()), blocks), strict=True))
    # By their ids, since two spellings of a term may lead to the same tokens.
    found: dict[str, dict[tuple[int, ...], Variant]] = defaultdict(dict)
    for (index, split), slots in splits.items():
        term, spelling, _ = asked[index]
        runs = counted.get(split, []) if len(slots) > 1 else slots[0].values()
        for variant in _spell_out(runs, slots, spelling.removesuffix(split.rpartition(" ")[2])):
            found[term][variant.ids] = variant
    return {term: sorted(own.values()) for term, own in found.items()}


def _spell_out(runs: Iterable[Row], slots: Slots, stem: str) -> Iterator[Variant]:
    """Yield the counted runs of tokens that fit the slots. `stem` is the spelling up to its last token."""
    rarest = _rarest(slots) if len(slots) > 1 else 0
    for run in runs:
        ids = tuple(run["ids"]) if len(slots) > 1 else (run["id"],)
        rows = [slot[id_] for id_, slot in zip(ids, slots, strict=True) if id_ in slot]
        if len(rows) == len(slots):
            tokens, last = tuple(row["text"] for row in rows), rows[-1]
            spellings = stem + last["folded"], stem + last["word"]
            yield Variant(
                tokens, ids, ids[rarest], run["occurrences"], run["openings"], *spellings, last["is_form"]
            )


def _count(
    connection: Connection, corpus: Corpus, phrases: list[Slots], blocks: Iterable["Block"] | None
) -> list[list[Row]]:
    """Count each phrase's variants: in one pass over `blocks`, unless the index has less to read."""
    postings = sum(min(map(_occurrences, slots)) for slots in phrases)
    if blocks is not None and postings > corpus.sentences // 2:
        from wordstill.ingest.terms.sequences import count_phrases  # Look-ups do without NumPy.

        return count_phrases(blocks, [[sorted(slot) for slot in slots] for slots in phrases])
    counted = []
    for slots in phrases:
        rarest, allowed = _rarest(slots), [id_ for slot in slots for id_ in slot]
        values = {"corpus": corpus.id, "anchors": list(slots[rarest]), "before": rarest}
        values |= {"length": len(slots), "allowed": allowed}
        counted.append(sqlfile.load(__file__, "count_phrase").run(connection, values))
    return counted


def _rarest(slots: Slots) -> int:
    """Return the place whose tokens are quickest to find. The index has no marks."""
    costs = [(any(row["kind"] == MARK for row in slot.values()), _occurrences(slot)) for slot in slots]
    return costs.index(min(costs))


def _occurrences(slot: dict[int, Row]) -> int:
    return sum(row["occurrences"] for row in slot.values())
