"""Judge given pairs of words, which a space need not have, for evaluation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordstill.db.spaces import Space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.distil.options import Judging
from wordstill.distil.relations.classifier import CLASSES, SWAPPED
from wordstill.distil.relations.context import current_inputs, judging_context
from wordstill.distil.relations.evidence import Evidence
from wordstill.distil.relations.judgements import decide
from wordstill.distil.relations.pairs import Flags, Pairs
from wordstill.distil.steps.run import Run


def judge_listed_pairs(store: Store, space: Space, listed: Sequence[tuple[str, str]]) -> tuple[Matrix, Flags]:
    """Return each pair's merit for each of `CLASSES`, and whether the space has both its words.

    The entailment model is asked about every pair, unless the space was judged without it.
    """
    judging = Judging(**space.judging or {})
    with judging_context(Run(store), space, current_inputs(space), judging) as context:
        words = list(dict.fromkeys(word for pair in listed for word in pair))
        indices, known = context.indices(words), len(context.entries.words)
        absent = [word for word, index in zip(words, indices, strict=True) if index < 0]
        indices[indices < 0] = known + np.arange(len(absent))
        index_of = dict(zip(words, indices, strict=True))
        given = Pairs(*(np.array([index_of[pair[side]] for pair in listed]) for side in (0, 1)))
        pairs, places = given.distinct()
        evidence = Evidence(replace(context, entries=context.entries.with_words(absent)), pairs)
        judgements = decide(evidence, len(pairs) if judging.pairs else 0, asks_all=True)
    # A rule's relation outweighs any other.
    merits = (judgements.adjusted + (judgements.relations[:, None] == np.array(CLASSES, object)))[places]
    is_swapped = given.first != pairs.first[places]
    merits[is_swapped] = merits[is_swapped][:, SWAPPED]
    return merits, np.maximum(given.first, given.second) < known
