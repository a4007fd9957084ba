"""Link concepts: a hierarchy with no cycle and no implied link, and other links beside it."""

from collections import defaultdict
from collections.abc import Iterable

from wordstill.db.concepts.grouping import Pair
from wordstill.db.relations import Relation


class Hierarchy:
    """Each concept's parents, by id."""

    def __init__(self, links: Iterable[tuple[str, str]] = ()) -> None:
        self.parents: defaultdict[str, set[str]] = defaultdict(set)
        for child, parent in links:
            self.parents[child].add(parent)

    def ancestors(self, *concepts: str) -> set[str]:
        """Return all that lie above any of the concepts."""
        found, level = set[str](), set(concepts)
        while level := {parent for one in level for parent in self.parents[one]} - found:
            found |= level
        return found

    def add(self, child: str, parent: str) -> bool:
        """Add a link unless it is there or would close a cycle, and tell whether it was added."""
        if is_new := parent not in self.parents[child] and child not in {parent, *self.ancestors(parent)}:
            self.parents[child].add(parent)
        return is_new

    def is_implied(self, child: str, parent: str) -> bool:
        """Tell whether a longer chain leads from the child to the parent."""
        return parent in self.ancestors(*self.parents[child])

    def joins(self, one: str, other: str) -> bool:
        """Tell whether two concepts are the same, or one lies above the other."""
        return one == other or one in self.ancestors(other) or other in self.ancestors(one)


def link_concepts(pairs: list[Pair], imported: set[str], hierarchy: Hierarchy) -> list[Pair]:
    """Return the pairs of concepts' ids that become links beside an imported `hierarchy`.

    Only a verdict gives an imported concept a parent, or links two such concepts. Links are taken surest
    first, so a cycle loses its least sure one.
    """
    decided = {frozenset(pair[:2]) for pair in pairs if pair.is_decided}
    upward, sideways = [], dict[frozenset[str], Pair]()
    for pair in sorted(pairs, key=lambda pair: (not pair.is_decided, -pair.confidence)):
        one, other, relation = pair[:3]
        is_overruled = one in imported and (relation == Relation.BROADER or other in imported)
        if pair.is_decided or not (is_overruled or {one, other} in decided):
            if relation == Relation.BROADER and hierarchy.add(one, other):
                upward.append(pair)
            elif relation in (Relation.RELATED, Relation.CONTRAST):
                sideways.setdefault(frozenset([one, other]), pair)
    direct = [pair for pair in upward if not hierarchy.is_implied(*pair[:2])]
    return direct + [pair for pair in sideways.values() if not hierarchy.joins(*pair[:2])]
