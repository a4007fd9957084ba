"""Report where an imported thesaurus and the corpus differ, and propose a place for each missing term."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from wordstill.db import sqlfile
from wordstill.db.concepts.linking import Hierarchy
from wordstill.db.connection import Row, rows
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING
from wordstill.db.store import Store
from wordstill.ingest.thesauri.usage import find_unused
from wordstill.query.lookups.headwords import reading

PARENTS, NEIGHBOURS, STEM_LETTERS = 3, 20, 6
# A logistic model. Each source has a weight for its votes for concepts, their parents and grandparents.
INTERCEPT, WEIGHTS = -5.3, {"near": (2.4, 3.3, 4.0), "alike": (1.3, 4.9, 3.8), "judged": (2.0, 1.0, 0.0)}

_IMPORTED = "SELECT * FROM wordstill.concepts WHERE space = %s AND is_imported"
_LINKS = "SELECT concept_id, other_id FROM wordstill.imported_link WHERE space = %s AND relation = 'broader'"


def gaps(store: Store, *, space: str | None = None, limit: int | None = None, word: str | None = None) -> list[Row]:
    """List the first `limit` terms that the imported thesaurus lacks, or the one with the headword `word`.

    A term has a row for the concept that it is surely a synonym of, or else for each of its likeliest parents.
    """
    with reading(connection := store.connection, space) as found:
        concepts = {row["concept_id"]: row for row in rows(connection, _IMPORTED, [found.name])}
        hierarchy = Hierarchy(connection.execute(_LINKS, [found.name]))
        values = {"space": found.name, "id": found.id, "limit": limit, "word": word}
        missing = sqlfile.load(__file__, "missing_terms").run(connection, values) if concepts else []
    by_head = defaultdict(set)
    for id_, concept in concepts.items():
        for head in _heads([concept["label"], *concept["alternatives"]]):
            by_head[head].add(id_)
    below = Counter(above for id_ in concepts for above in hierarchy.ancestors(id_))
    listed = []
    for term in missing:
        near, rejected = term.pop("near"), set(term.pop("rejected"))
        alike = next(filter(None, map(by_head.get, _heads([term["term"]]))), set())
        proposed = [one for one in near if one[1] in SAME_MEANING and one[2] >= DEFAULT_MIN_CONFIDENCE][:1]
        for id_, votes in ({} if proposed else count_votes(near, alike, hierarchy)).items():
            # All paths lead to a concept over most of the thesaurus, so only a judged pair proposes it.
            is_vague = 2 * below[id_] > len(concepts) and not votes["judged", 0]
            if not is_vague and rejected.isdisjoint([concepts[id_]["label"].lower(), *concepts[id_]["headwords"]]):
                logit = INTERCEPT + sum(WEIGHTS[source][up] * size**0.5 for (source, up), size in votes.items())
                proposed.append([id_, "broader", 1 / (1 + math.exp(-logit))])
        best = sorted(proposed, key=lambda one: (-one[2], one[0]))[:PARENTS] or [[None, None, None]]
        for rank, (id_, relation, sure) in enumerate(best, 1):
            other = concepts.get(id_, {})
            row = {"rank": rank, "relation": "synonym" if relation in SAME_MEANING else relation, "other_id": id_}
            row |= {"other": other.get("label"), "other_headword": next(iter(other.get("headwords", [])), None)}
            listed.append(term | row | {"confidence": sure})
    return listed


def unused_concepts(store: Store, *, space: str | None = None, limit: int | None = None) -> list[Row]:
    """List the imported concepts that the corpus never uses, in order of label."""
    with reading(store.connection, space) as found:
        return find_unused(found)[:limit]


def count_votes(near: list[Row], alike: set[str], hierarchy: Hierarchy) -> dict[str, dict[tuple[str, int], float]]:
    """Return each candidate parent's votes, by their source and by how many levels up they have come."""
    nearest = list(dict.fromkeys(id_ for id_, _, _ in near))[:NEIGHBOURS]
    sources = {
        "near": {id_: 1 / (place + 2) for place, id_ in enumerate(nearest)},
        "alike": dict.fromkeys(sorted(alike), 1 / (len(alike) + 1)),
        "judged": {id_: sure for id_, relation, sure in near if relation == "broader"},
    }
    votes: dict[str, dict[tuple[str, int], float]] = defaultdict(lambda: defaultdict(float))
    for source, voters in sources.items():
        for voter, size in voters.items():
            parents = hierarchy.parents[voter]
            levels = [{voter}, parents, {above for one in parents for above in hierarchy.parents[one]}]
            for up, id_ in ((up, id_) for up, level in enumerate(levels) for id_ in level):
                votes[id_][source, up] += size
    return votes


def _heads(labels: Iterable[str]) -> list[tuple[str, ...]]:
    """Return each label's endings, longest first, as rough stems."""
    stems = [[word[:STEM_LETTERS].rstrip("s") for word in re.findall(r"\w+", one.lower())] for one in labels]
    return [tuple(own[start:]) for own in stems for start in range(len(own))]
