"""Judge a space's entries, and store them and their expansions beside the entries by cosine."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import column, scalar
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
from wordstill.distil.relations.storing import EXPANSIONS, JUDGED, Entry, store_entries
from wordstill.distil.search import expansions
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH, fill_thesaurus

FEWEST_PAIRS_BY_DEFAULT, MOST_PAIRS_BY_DEFAULT = 2_000, 20_000
PAIRS_PER_KEY_TERM, KEY_SCORE = 6, 1
MERITS = np.array([PROPERTIES[one].merit for one in CLASSES], np.float32)
RARITY_WEIGHT = 0.5  # In a whole vocabulary, against the log of a neighbour's merit.
TIER = 32  # More than any two merits differ by.
PAIRS_PER_TOUCHED_WORD = 2

_LACKS_PRIORITIES = """
    SELECT true FROM wordstill.space_word LEFT JOIN wordstill.judged_entry USING (space_id, word)
    WHERE space_id = %s AND priorities IS NULL AND word <> ALL (%b::text[]) LIMIT 1
"""
_EXPANDED = "SELECT word FROM wordstill.expansion_entry WHERE space_id = %s"
_CITED = """
    SELECT word, cited, (SELECT NOT retired FROM wordstill.sentence WHERE id = cited)
    FROM wordstill.judged_entry, unnest(array_remove(sentence_ids, NULL)) AS cited WHERE space_id = %s
"""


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
        judgements = judge_space(run, found, judging)
    counts = Counter(judgements.relations)
    relations = {str(relation): counts[relation] for relation in Relation if counts[relation]}
    return JudgingReport(found.name, relations, judgements.with_model, run.counts["asked"])


def judge_space(run: Run, space: Space, judging: Judging, touched: set[str] | None = None) -> Judgements:
    """Judge a claimed space. With `touched`, the pairs that hold none of those words stay as they are."""
    inputs = current_inputs(space)
    if touched is None or scalar(run.connection, _LACKS_PRIORITIES, [space.id, list(touched)]):
        mark_words(run, space, inputs)  # An earlier release may have built it.
        touched = None
    with judging_context(run, space, inputs, judging) as context:
        return judge_entries(context, judging, touched)


def judge_entries(context: JudgingContext, judging: Judging, touched: set[str] | None = None) -> Judgements:
    """Judge the entries of a space or a draft, and store them with their expansions."""
    words = context.entries.words
    budget = default_budget(context) if judging.pairs == "auto" else judging.pairs
    if touched is not None:
        touched = touched | _with_other_evidence(context)
        context.focus[:] = [word in touched for word in words]
        budget = min(budget, PAIRS_PER_TOUCHED_WORD * len(touched))
    near, evidence = gather_evidence(context)
    pairs, judgements = evidence.pairs, decide(evidence, budget)
    # A pair with a relation is in both its words' entries, however far apart they are.
    told = pairs[~np.isin(judgements.relations, [Relation.RELATED, Relation.FAMILY, Relation.CONTRAST])]
    listed = Pairs.joined([near, told, told.swapped])
    listed = listed[np.unique(listed.keys, return_index=True)[1]]
    indices = np.maximum(pairs.indices_of(listed), pairs.indices_of(listed.swapped))
    judged = judgements.take(indices, listed.first != pairs.first[indices])
    expander = expansions.Expander(context, listed, judged.relations, judged.confidences)
    expanded, entries = list(expander.rows()), _rows(context, listed, judged, evidence.cosines[indices])
    connection, space_id = context.run.connection, context.space.id
    with connection.transaction():
        store_entries(connection, JUDGED, space_id, entries, touched)
        if touched is not None:  # An abbreviation in capitals has a row of its own, which is always written.
            with_rows = {row[0] for row in expanded}.union(column(connection, _EXPANDED, [space_id]))
            touched |= with_rows.difference(words)
        store_entries(connection, EXPANSIONS, space_id, expanded, touched)
        values = {"space": space_id, "name": context.space.name, "relations": list(SAME_MEANING)}
        sqlfile.load(__file__, "date_proposals").run(connection, values | {"sure": DEFAULT_MIN_CONFIDENCE})
        update_space(connection, space_id, judging=judging.values(), min_confidence=DEFAULT_MIN_CONFIDENCE)
        store_concepts(context)
    for table in (JUDGED, EXPANSIONS):
        connection.execute(f"ANALYZE (SKIP_LOCKED) {table.name} (space_id, word)")
    return judgements


def default_budget(context: JudgingContext) -> int:
    """Return how many pairs the entailment model is asked about: at most one for each word.

    Most of a whole vocabulary is rare or general, so there the number follows the field's key terms.
    """
    most = min(len(context.entries.words), MOST_PAIRS_BY_DEFAULT)
    if not context.space.is_reordered or context.term_scores is None:
        return most
    key_terms = int((context.term_scores > KEY_SCORE).sum())
    return min(most, max(PAIRS_PER_KEY_TERM * key_terms, FEWEST_PAIRS_BY_DEFAULT))


def gather_evidence(context: JudgingContext) -> tuple[Pairs, Evidence]:
    """Return each word's near pairs, and the evidence on those and all other candidates, each taken once."""
    near, leads = context.in_focus(near_pairs(context)), broader_leads(context)
    far = context.in_focus(far_pairs(context, leads))
    return near, Evidence(context, Pairs.joined([near, far]).distinct()[0], leads)


def _with_other_evidence(context: JudgingContext) -> set[str]:
    """Return the words whose entries cite a sentence that has gone, or lack one that defines them."""
    cited = context.run.connection.execute(_CITED, [context.space.id]).fetchall()
    words, ids = {word for word, _, is_current in cited if not is_current}, [id_ for _, id_, _ in cited]
    for links in context.definitions.values():
        pairs = Pairs.of(links)
        words.update(context.entries.words[one] for one in pairs.first[~np.isin(pairs.values_in(links), ids)])
    return words


def _priorities(context: JudgingContext, listed: Pairs, judged: Judgements) -> Matrix:
    """Score the listed pairs for their order in an entry. Other names come first.

    Terms that hold the headword, or that it holds, come last unless they mean the same: they are no news.
    """
    merit = np.log((judged.for_order @ MERITS).clip(min=1e-9))
    merit -= context.space.is_reordered * RARITY_WEIGHT * rarity(context.entries, listed)
    is_other_name = np.isin(judged.reasons, ["defined", "spelling"])
    own, others = (context.spellings.own_parts(one)[0] for one in (listed, listed.swapped))
    ends_in_headword = listed.swapped.values_in(context.spellings.heads.endings) > 0
    is_nested = (((own == 0) != (others == 0)) | ends_in_headword) & ~np.isin(judged.relations, SAME_MEANING)
    return np.asarray(merit + TIER * (2 * is_other_name - is_nested), np.float32)


def _rows(context: JudgingContext, listed: Pairs, judged: Judgements, cosines: Matrix) -> Iterator[Entry]:
    """Yield the entry of each word in focus or with a pair. `judged` and `cosines` are by listed pair."""
    entries, priorities = context.entries, _priorities(context, listed, judged)
    words, scores = np.array(entries.words, object), entries.scores_of(listed, entries.ranks(listed))
    scores = np.where(np.isnan(scores), np.nan_to_num(cosines), scores)
    # Most pairs have no sentence, and a NULL takes no room.
    sentence_ids = np.where(judged.sentence_ids == 0, np.array(None), judged.sentence_ids)
    labels = judged.relations, judged.confidences, judged.reasons, sentence_ids
    order = np.lexsort([-priorities, listed.first])
    columns = [own[order] for own in (words[listed.second], scores, *labels, priorities)]
    bounds = listed.first[order].searchsorted(np.arange(len(words) + 1)).tolist()
    for word, is_in_focus, (start, end) in zip(words, context.focus, pairwise(bounds), strict=True):
        if is_in_focus or start < end:
            yield word, *(own[start:end].tolist() for own in columns)
