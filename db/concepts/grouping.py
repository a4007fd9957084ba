"""Group words into concepts: a preferred word, and the other names that are linked to it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from wordstill.db.relations import SAME_MEANING, Relation

STEM_LETTERS = 4  # Long forms whose words start alike are one: write-ahead log, write ahead logging.


class Pair(NamedTuple):
    """What `other` is to `word`, after the verdicts. A rejected pair has no relation."""

    word: str
    other: str
    relation: str | None
    confidence: float
    is_decided: bool


@dataclass(eq=False)
class Group:
    """The words of one concept, with the preferred one first."""

    words: list[str]
    id: str = ""
    is_imported: bool = False
    accepted: list[str] = field(default_factory=list)  # Words that verdicts name as its synonyms.


def group_words(
    labels: dict[str, str], terms: set[str], pairs: list[Pair], imported: list[tuple[str, str]]
) -> list[Group]:
    """Return the concepts, each with at least one of `terms`. `labels` has each word, most frequent first.

    `imported` pairs ids with words. Such a concept gains only spellings and accepted synonyms.
    Accepted synonyms and spellings are joined first. Each term in turn then takes those of its synonyms and
    abbreviations that are still free, but not theirs. An ambiguous abbreviation takes none.
    """
    same = [pair for pair in pairs if pair.relation in SAME_MEANING]
    ambiguous = _ambiguous(same)
    in_turn = sorted(labels, key=lambda word: (word not in terms, word in ambiguous, "_" in word))
    rank = {word: place for place, word in enumerate(in_turn)}
    group_of = {word: Group([word]) for word in in_turn}
    given = {id_: Group([], id_, is_imported=True) for id_, _ in imported}
    for id_, word in imported:
        given[id_].words.append(word)
    group_of |= {word: given[id_] for id_, word in reversed(imported)}
    apart = _partners([pair for pair in pairs if pair.is_decided and pair.relation not in SAME_MEANING])

    def join(*words: str, is_decided: bool = False) -> None:
        groups = [group_of[word] for word in words]
        keeper, other = sorted(groups, key=lambda one: (not one.is_imported, rank[one.words[0]]))
        is_parted = any(group_of.get(partner) is keeper for word in other.words for partner in apart[word])
        if other is not keeper and not other.is_imported and not is_parted:
            keeper.words += other.words
            keeper.accepted += other.words if is_decided else []
            group_of.update(dict.fromkeys(other.words, keeper))

    first_with_label: dict[str, str] = {}
    for word in in_turn:  # An inflected form has its lemma's label.
        join(first_with_label.setdefault(labels[word], word), word)
    for pair in sorted(same, key=lambda pair: not pair.is_decided):
        if pair.is_decided or pair.relation == Relation.VARIANT:
            join(pair.word, pair.other, is_decided=pair.is_decided)
    linked, settled = _partners(same), set(given.values())
    for word in in_turn:
        if word in terms and (group := group_of[word]) not in settled:
            settled.add(group)
            others = {other for own in group.words if own not in ambiguous for other in linked[own]}
            for other in sorted(others, key=rank.__getitem__):
                if group_of[other] not in settled:
                    join(word, other)
    return list(dict.fromkeys([*given.values(), *(group_of[word] for word in in_turn if word in terms)]))


def _partners(pairs: list[Pair]) -> defaultdict[str, set[str]]:
    partners = defaultdict(set)
    for word, other, *_ in pairs:
        partners[word].add(other)
        partners[other].add(word)
    return partners


def _ambiguous(pairs: list[Pair]) -> set[str]:
    """Return the abbreviations that have different long forms."""
    stems = defaultdict(set)
    for pair in (pair for pair in pairs if pair.relation == Relation.ABBREVIATION):
        short, long = sorted([pair.word, pair.other], key=len)
        stems[short].add(tuple(part[:STEM_LETTERS] for part in re.findall(r"\w+", long)))
    return {short for short, own in stems.items() if len(own) > 1}
