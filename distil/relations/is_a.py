"""Link English nouns to their ancestors in WordNet, as evidence for broader terms."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wordstill.distil.relations.pairs import Links, links_from

# training/write_is_a.py writes it. `senses` gives each noun's senses as numbers, the commonest first, and
# `parents` those directly above each sense.
HIERARCHY = Path(__file__).with_name("is_a.json")
MOST_STEPS = 5


def is_a_links(forms: Sequence[Sequence[str]]) -> Links:
    """Link each word to its ancestors, the more weakly the rarer the two senses and the longer the path."""
    stored = json.loads(HIERARCHY.read_bytes())
    senses: list[list[int]] = [next(filter(None, map(stored["senses"].get, own)), []) for own in forms]
    words_of = defaultdict(list)
    for word, own in enumerate(senses):
        for rank, sense in enumerate(own, 1):
            words_of[sense].append((word, rank))

    def ancestors(own: list[int]) -> dict[int, float]:
        found: dict[int, float] = {}
        for rank, sense in enumerate(own, 1):
            level = {sense}
            for steps in range(1, MOST_STEPS + 1):
                level = {parent for one in level for parent in stored["parents"][one]}
                for word, its_rank in (ranked for one in level for ranked in words_of[one]):
                    found[word] = max(found.get(word, 0), (rank * its_rank * steps) ** -0.5)
        return found

    return links_from([ancestors(own) for own in senses])
