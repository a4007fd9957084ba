"""Report where an imported thesaurus and the corpus differ, and propose a place for each missing term."""

import math
import re
from collections import Counter, defaultdict
from typing import Any

from wordstill.db import sqlfile
from wordstill.db.concepts.linking import Hierarchy
from wordstill.db.connection import Row, rows
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING
from wordstill.db.store import Store
from wordstill.ingest.thesauri.importing import find_unused
from wordstill.query.lookups.headwords import reading

PARENTS, NEIGHBOURS, STEM_LETTERS = 3, 20, 6
# A logistic model. Each kind of voter has a weight for itself, its parents and its grandparents.
INTERCEPT, WEIGHTS = -5.3, {"near": (2.4, 3.3, 4.0), "alike": (1.3, 4.9, 3.8), "judged": (2.0, 1.0, 0.0)}

_IMPORTED = "SELECT * FROM wordstill.concepts WHERE space = %s AND is_imported"
_LINKS = "SELECT concept_id, other_id FROM wordstill.imported_link WHERE space = %s AND relation = 'broader'"


def gaps(
    store: Store, *, space: str | None = None, limit: int | None = None, word: str = "", unused: bool = False
) -> list[Row]:
    """List `limit` terms that the imported thesaurus lacks, or the headword `word`, or its `unused` concepts.

    A term has a row for the concept that it is surely a synonym of, or else one for each likely parent.
    """
    with reading(connection := store.connection, space) as found:
        if unused:
            return find_unused(found)[:limit]
        concepts = {row["concept_id"]: row for row in rows(connection, _IMPORTED, [found.name])}
        hierarchy = Hierarchy(connection.execute(_LINKS, [found.name]))
        values = {"space": found.name, "id": found.id, "limit": limit, "word": word}
        missing = sqlfile.load(__file__, "missing_terms").run(connection, values) if concepts else []
    by_ending, listed = defaultdict(set), []
    for id_, concept in concepts.items():
        for ending in _endings(concept["label"], *concept["alternatives"]):
            by_ending[ending].add(id_)
    # All paths lead to a concept that lies above most others, so it would always be proposed.
    below = Counter(above for id_ in concepts for above in hierarchy.ancestors(id_))
    vague = {id_ for id_, count in below.items() if 2 * count > len(concepts)}
    for term in missing:
        near = term.pop("near")
        alike = next(filter(None, map(by_ending.get, _endings(term["term"]))), set())
        same = [one[::2] for one in near if one[1] in SAME_MEANING and one[2] >= DEFAULT_MIN_CONFIDENCE]
        barred = vague.difference(id_ for id_, relation, _ in near if relation == "broader")
        likely = [one for one in _parents(near, alike, hierarchy) if one[0] not in barred]
        for rank, (id_, sure) in enumerate(same[:1] or likely[:PARENTS] or [(None, None)], 1):
            other = concepts.get(id_, {})
            row = {"rank": rank, "relation": id_ and ("synonym" if same else "broader"), "other_id": id_}
            row |= {"other": other.get("label"), "other_headword": [*other.get("headwords", []), None][0]}
            listed.append(term | row | {"confidence": sure})
    return listed


def _parents(near: list[Any], alike: set[str], hierarchy: Hierarchy) -> list[tuple[str, float]]:
    """Return a term's candidate parents with their probabilities, likeliest first."""
    nearest = list(dict.fromkeys(id_ for id_, _, _ in near))[:NEIGHBOURS]
    voters = [("near", id_, 1 / (place + 2)) for place, id_ in enumerate(nearest)]
    voters += [("alike", id_, 1 / (len(alike) + 1)) for id_ in alike]
    voters += [("judged", id_, sure) for id_, relation, sure in near if relation == "broader"]
    votes: dict[tuple[str, str, int], float] = defaultdict(float)
    for kind, voter, size in voters:
        parents = hierarchy.parents[voter]
        grandparents = {above for parent in parents for above in hierarchy.parents[parent]}
        for up, level in enumerate([{voter}, parents, grandparents]):
            for id_ in level:
                votes[id_, kind, up] += size
    logits: dict[str, float] = defaultdict(lambda: INTERCEPT)
    for (id_, kind, up), size in sorted(votes.items()):
        logits[id_] += WEIGHTS[kind][up] * math.sqrt(size)
    return [(id_, 1 / (1 + math.exp(-logits[id_]))) for id_ in sorted(logits, key=lambda id_: -logits[id_])]


def _endings(*labels: str) -> list[tuple[str, ...]]:
    """Return each label's last words, the most first, as rough stems."""
    stems = [[word[:STEM_LETTERS].rstrip("s") for word in re.findall(r"\w+", one.lower())] for one in labels]
    return [tuple(own[start:]) for own in stems for start in range(len(own))]
