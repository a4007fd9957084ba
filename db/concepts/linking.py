"""Link concepts: a hierarchy with no cycle and no implied link, and other links beside it."""

from collections import defaultdict
from collections.abc import Iterable

from wordstill.db.concepts.grouping import Pair
from wordstill.db.relations import Relation

Link = tuple[str, str, str]  # A concept's id, what the other is to it, and the other's id.


class Hierarchy:
    """Each concept's parents, by id."""

    def __init__(self, links: Iterable[tuple[str, str]] = ()) -> None:
        self.parents: defaultdict[str, set[str]] = defaultdict(set)
        for child, parent in links:
            self.parents[child].add(parent)

    def ancestors(self, *concepts: str) -> set[str]:
        """Return all that lie above any of the concepts."""
        found: set[str] = set()
        level = set(concepts)
        while level := {parent for one in level for parent in self.parents[one]} - found:
            found |= level
        return found

    def add(self, child: str, parent: str) -> bool:
        """Add a link unless it is there or would close a cycle, and tell whether it was added."""
        if parent == child or parent in self.parents[child] or child in self.ancestors(parent):
            return False
        self.parents[child].add(parent)
        return True

    def is_implied(self, child: str, parent: str) -> bool:
        """Tell whether a longer chain leads from the child to the parent."""
        return parent in self.ancestors(*self.parents[child])

    def joins(self, one: str, other: str) -> bool:
        """Tell whether two concepts are the same, or one lies above the other."""
        return one == other or one in self.ancestors(other) or other in self.ancestors(one)


def link_concepts(
    pairs: list[Pair], ids: dict[str, str], imported: set[str], hierarchy: Hierarchy
) -> dict[Link, float]:
    """Return the links to add to an imported `hierarchy`, with their confidence. `ids` is by word.

    A verdict on two words holds for their whole concepts. Only a verdict gives an imported concept a parent,
    or links two such concepts. Links are taken surest first, so a cycle loses its least sure one.
    """
    between = _lifted(pairs, ids)
    decided = {frozenset([ids[pair.word], ids[pair.other]]) for pair in between if pair.is_decided}
    related = {(ids[pair.word], ids[pair.other]) for pair in between if pair.relation == Relation.RELATED}
    upward: dict[Link, float] = {}
    sideways: dict[tuple[str, ...], tuple[str, float]] = {}
    for pair in sorted(between, key=lambda pair: (not pair.is_decided, -pair.confidence)):
        one, other, relation = ids[pair.word], ids[pair.other], pair.relation
        is_overruled = one in imported and (relation == Relation.BROADER or other in imported)
        if not pair.is_decided and (is_overruled or frozenset([one, other]) in decided):
            continue
        if relation == Relation.BROADER and hierarchy.add(one, other):
            upward[one, relation, other] = pair.confidence
        is_mutual = relation == Relation.RELATED and (pair.is_decided or (other, one) in related)
        if relation and (is_mutual or relation == Relation.CONTRAST):
            sideways.setdefault(tuple(sorted([one, other])), (relation, pair.confidence))
    links = {link: sure for link, sure in upward.items() if not hierarchy.is_implied(link[0], link[2])}
    for (one, other), (relation, confidence) in sideways.items():
        if not hierarchy.joins(one, other):
            links[one, relation, other] = confidence
    return links


def _lifted(pairs: list[Pair], ids: dict[str, str]) -> list[Pair]:
    """Return the pairs between concepts. A parent that is no concept gives way to the nearest that are."""
    above = defaultdict(list)
    for pair in (pair for pair in pairs if pair.relation == Relation.BROADER):
        above[pair.word].append(pair)
    found, passed = [pair for pair in pairs if pair.word in ids], set()
    for word, other, relation, sure, _ in found:  # The list grows as it is read.
        if relation == Relation.BROADER and other not in ids and (word, other) not in passed:
            passed.add((word, other))
            found += [up._replace(word=word, confidence=sure * up.confidence) for up in above[other]]
    return [pair for pair in found if pair.other in ids]
