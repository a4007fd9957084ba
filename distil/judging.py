"""Judge a space's entries, and store them and their expansions beside the entries by cosine."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordstill.db import bulk, sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import scalar
from wordstill.db.drafts import claim_spaces, update_space
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, PROPERTIES, SAME_MEANING, Relation
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.distil.concepts.facts import store_concepts
from wordstill.distil.marking import mark_words
from wordstill.distil.options import Judging
from wordstill.distil.relations.candidates import broader_leads, far_pairs, near_pairs, rarity
from wordstill.distil.relations.classifier import CLASSES
from wordstill.distil.relations.context import JudgingContext, current_inputs, judging_context
from wordstill.distil.relations.evidence import Evidence
from wordstill.distil.relations.judgements import Judgements, decide
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.search import expansions
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH, fill_thesaurus

MOST_PAIRS_BY_DEFAULT = 20_000  # Below this, the default budget is one pair for each word.
MERITS = np.array([PROPERTIES[one].merit for one in CLASSES], np.float32)
RARITY_WEIGHT = 0.5  # In a whole vocabulary, against the log of a neighbour's merit.


@dataclass(frozen=True)
class JudgingReport:
    """What a judging did. Each pair counts once, whichever entries it is in."""

    space: str
    relations: dict[str, int]
    with_model: int  # The pairs that were judged with the entailment model.
    asked: int  # The questions to it that had no stored answer.


def judge(
    store: Store,
    space: str | None = None,
    *,
    pairs: int | None = None,
    corpus: str | None = None,
    language: str | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> JudgingReport:
    """Reorder a space's entries, and give each pair a relation. `pairs` is the entailment model's budget."""
    run, connection = Run(store, device=device, precision=precision), store.connection
    judging = Judging(pairs="auto" if pairs is None else pairs, corpus=corpus, language=language)
    found = find_space(connection, space)
    with claim_spaces(connection, [found.name], found.inputs):
        found = find_space(connection, found.name)
        if not found.thesaurus_depth:
            fill_thesaurus(store, found, DEFAULT_DEPTH)
        judgements = _judge_space(run, found, judging)
    counts = Counter(judgements.relations)
    relations = {str(relation): counts[relation] for relation in Relation if counts[relation]}
    return JudgingReport(found.name, relations, judgements.with_model, run.counts["asked"])


def finish_judging(run: Run, space: Space) -> None:
    """Judge a claimed space again if it was judged, and has since gained words."""
    judged = "SELECT count(*) FROM wordstill.judged_entry WHERE space_id = %s"
    space = find_space(run.connection, space.name)
    if space.judging and scalar(run.connection, judged, [space.id]) < space.words:
        _judge_space(run, space, Judging(**space.judging))


def _judge_space(run: Run, space: Space, judging: Judging) -> Judgements:
    inputs = current_inputs(space)
    mark_words(run, space, inputs)  # An earlier release may have built it.
    with judging_context(run, space, inputs, judging) as context:
        return judge_entries(context, judging)


def judge_entries(context: JudgingContext, judging: Judging) -> Judgements:
    """Judge the entries of a space or a draft, and replace its stored judged entries and expansions."""
    near, evidence = gather_evidence(context)
    pairs = evidence.pairs
    default_budget = min(len(context.entries.words), MOST_PAIRS_BY_DEFAULT)
    judgements = decide(evidence, default_budget if judging.pairs == "auto" else judging.pairs)
    # A pair with a relation is in both its words' entries, however far apart they are.
    told = pairs[~np.isin(judgements.relations, [Relation.RELATED, Relation.FAMILY, Relation.CONTRAST])]
    listed = Pairs.joined([near, told, told.swapped])
    listed = listed[np.unique(listed.keys, return_index=True)[1]]
    indices = np.maximum(pairs.indices_of(listed), pairs.indices_of(listed.swapped))
    judged = judgements.take(indices, listed.first != pairs.first[indices])
    order = _best_first(context, listed, judged)
    listed, indices, judged = listed[order], indices[order], judged.take(order, np.zeros(len(order), bool))
    expanded = list(expansions.Expander(context, listed, judged.relations, judged.confidences).rows())
    entries = _rows(context, listed, judged, evidence.cosines[indices])
    by_table = {"wordstill.judged_entry": entries, "wordstill.expansion_entry": expanded}
    connection, space_id = context.run.connection, context.space.id
    with connection.transaction():
        for table, rows in by_table.items():
            connection.execute(f"DELETE FROM {table} WHERE space_id = %s", [space_id])
            bulk.copy_rows(connection, table, None, rows)
        values = {"space": space_id, "name": context.space.name, "relations": list(SAME_MEANING)}
        sqlfile.load(__file__, "date_proposals").run(connection, values | {"sure": DEFAULT_MIN_CONFIDENCE})
        update_space(connection, space_id, judging=judging.values(), min_confidence=DEFAULT_MIN_CONFIDENCE)
        store_concepts(context)
    for table in by_table:
        connection.execute(f"ANALYZE (SKIP_LOCKED) {table} (space_id, word)")
    return judgements


def gather_evidence(context: JudgingContext) -> tuple[Pairs, Evidence]:
    """Return each word's near pairs, and the evidence on those and all other candidates, each taken once."""
    near, leads = near_pairs(context), broader_leads(context)
    return near, Evidence(context, Pairs.joined([near, far_pairs(context, leads)]).distinct()[0], leads)


def _best_first(context: JudgingContext, listed: Pairs, judged: Judgements) -> Integers:
    """Order the listed pairs by headword. In an entry, other names come first.

    Terms that hold the headword, or that it holds, come last unless they mean the same: they are no news.
    """
    merit = np.log((judged.for_order @ MERITS).clip(min=1e-9))
    merit -= context.space.is_reordered * RARITY_WEIGHT * rarity(context.entries, listed)
    is_other_name = np.isin(judged.reasons, ["defined", "spelling"])
    own, others = (context.spellings.own_parts(one)[0] for one in (listed, listed.swapped))
    ends_in_headword = listed.swapped.values_in(context.spellings.heads.endings) > 0
    is_nested = (((own == 0) != (others == 0)) | ends_in_headword) & ~np.isin(judged.relations, SAME_MEANING)
    return np.lexsort([-merit, is_nested, ~is_other_name, listed.first])


def _rows(
    context: JudgingContext, listed: Pairs, judged: Judgements, cosines: Matrix
) -> Iterator[tuple[object, ...]]:
    """Yield a row of `judged_entry` for every word. `judged` and `cosines` are by listed pair."""
    entries = context.entries
    words, scores = np.array(entries.words, object), entries.scores_of(listed, entries.ranks(listed))
    scores = np.where(np.isnan(scores), np.nan_to_num(cosines), scores)
    labels = judged.relations, judged.confidences, judged.reasons, judged.sentence_ids
    columns = words[listed.second], scores, *labels
    bounds = listed.first.searchsorted(np.arange(len(words) + 1))
    for word, (start, end) in zip(words, pairwise(bounds.tolist()), strict=True):
        yield context.space.id, word, *(own[start:end].tolist() for own in columns)
