"""Group words into concepts: a preferred word, and the other names that are linked to it."""

import re
from collections import defaultdict
from typing import NamedTuple

from wordstill.db.connection import Row
from wordstill.db.relations import SAME_MEANING, Relation


class Pair(NamedTuple):
    """What `other` is to `word`, after the verdicts. A rejected pair has no relation."""

    word: str
    other: str
    relation: str | None
    confidence: float
    is_decided: bool


def group_words(words: dict[str, Row], pairs: list[Pair]) -> list[list[str]]:
    """Return each concept's words, the preferred first. `words` are rows of `read_words.sql`, in its order.

    Accepted synonyms and spellings are joined first. Each term in turn then takes those of its synonyms and
    abbreviations that are still free, but not theirs. An imported concept or an ambiguous word takes none.
    """
    same = [pair for pair in pairs if pair.relation in SAME_MEANING]
    ambiguous, group_of = _ambiguous(same), dict[str, list[str]]()
    imported = {word: row["imported_id"] for word, row in words.items() if row["imported_id"]}
    terms = sorted((word for word in words if words[word]["is_term"]), key=ambiguous.__contains__)
    rank = {word: place for place, word in enumerate(dict.fromkeys([*imported, *terms, *words]))}
    apart = _partners([pair for pair in pairs if pair.is_decided and pair.relation not in SAME_MEANING])

    def join(word: str, other: str) -> None:
        keeper, rest = sorted([group_of[word], group_of[other]], key=lambda group: rank[group[0]])
        is_parted = any(apart[own].intersection(keeper) for own in rest)
        if rest is not keeper and not is_parted and rest[0] not in imported:
            keeper += rest
            group_of.update(dict.fromkeys(rest, keeper))

    alike: defaultdict[str, list[str]] = defaultdict(list)
    for word in rank:  # An inflected form has its lemma's label.
        group_of[word] = alike[words[word]["label"]] = alike[imported.get(word) or words[word]["label"]]
        group_of[word].append(word)
    for pair in sorted(same, key=lambda pair: not pair.is_decided):
        if pair.is_decided or pair.relation == Relation.VARIANT:
            join(pair.word, pair.other)
    linked, preferred = _partners(same), {group_of[word][0] for word in imported}
    for word in (word for word in terms if group_of[word][0] not in preferred):
        preferred.add(group_of[word][0])
        others = {other for own in group_of[word] if own not in ambiguous for other in linked[own]}
        for other in sorted(others, key=rank.__getitem__):
            if group_of[other][0] not in preferred:
                join(word, other)
    return [group_of[word] for word in rank if word in preferred]


def _partners(pairs: list[Pair]) -> defaultdict[str, set[str]]:
    partners = defaultdict(set)
    for word, other, *_ in pairs:
        partners[word].add(other)
        partners[other].add(word)
    return partners


def _ambiguous(pairs: list[Pair]) -> set[str]:
    """Return the abbreviations whose long forms differ within the first four letters of a word."""
    partners = _partners([pair for pair in pairs if pair.relation == Relation.ABBREVIATION])
    starts = {word: tuple(re.findall(r"\b\w{1,4}", word)) for word in partners}
    return {one for one in partners if len({starts[own] for own in partners[one] if len(own) > len(one)}) > 1}
