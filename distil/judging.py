"""Judge a space's entries, and store them and their expansions beside the entries by cosine."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordstill.db import bulk, sqlfile
from wordstill.db.bulk import Integers
from wordstill.db.connection import scalar
from wordstill.db.drafts import claim_spaces, update_space
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE, SAME_MEANING, Relation
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix
from wordstill.distil.concepts.facts import store_concepts
from wordstill.distil.marking import mark_words
from wordstill.distil.options import Judging
from wordstill.distil.relations.classifier import MERITS
from wordstill.distil.relations.context import JudgingContext, current_inputs, judging_context
from wordstill.distil.relations.evidence import Evidence
from wordstill.distil.relations.judgements import Judgements, Rule, decide
from wordstill.distil.relations.pairs import Entries, Pairs
from wordstill.distil.relations.spelling import Spellings
from wordstill.distil.search import expansions
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus.entries import DEFAULT_DEPTH, fill_thesaurus
from wordstill.ingest.terms.equivalents import Equivalent

WORDS_PER_PAIR, MOST_PAIRS_BY_DEFAULT = 4, 5_000  # The default budget.
LEAST_SHARE_OF_ABBREVIATION = 0.25  # Of a word's uses. With less, it must be near its long form.
RARITY_WEIGHT = 0.5  # In a whole vocabulary, against the log of a neighbour's merit.

JUDGED_NEIGHBOURS = 20  # Not counting the headword's own family.
WORDS_AT_ONCE = 10_000
# In a whole vocabulary, a neighbour loses this much of its cosine for each factor of e by which it is rarer
# than the headword. This is `wordstill.rarity_penalty` for whole arrays, and a test holds the two equal.
RARITY_PENALTY, COMMON_USES = 0.04, 200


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
    defined, equivalents = _defined_pairs(context)
    candidates = choose_candidates(context.entries, context.spellings, context.space.is_reordered)
    listed = Pairs.joined([defined, defined.swapped, candidates])
    listed = listed[np.unique(listed.keys, return_index=True)[1]]
    pairs, inverse = listed.distinct()
    evidence = Evidence(context, pairs)
    default_budget = min(len(context.entries.words) // WORDS_PER_PAIR + 1, MOST_PAIRS_BY_DEFAULT)
    judgements = decide(evidence, default_budget if judging.pairs == "auto" else judging.pairs)
    for index, one in zip(inverse[listed.indices_of(defined)], equivalents, strict=True):
        if judgements.relations[index] != Relation.VARIANT:
            judgements.overrule(Rule(index, one.relation, 0.95, "defined"), one.sentence_id)
    order = _best_first(evidence, judgements, listed, inverse)
    listed, inverse = listed[order], inverse[order]
    judged = judgements.take(inverse, listed.first != pairs.first[inverse])
    expanded = list(expansions.Expander(context, listed, judged.relations, judged.confidences).rows())
    entries = _rows(context, listed, judged, evidence.cosines[inverse])
    by_table = {"wordstill.judged_entry": entries, "wordstill.expansion_entry": expanded}
    connection, space_id = context.run.connection, context.space.id
    with connection.transaction():
        for table, rows in by_table.items():
            connection.execute(f"DELETE FROM {table} WHERE space_id = %s", [space_id])
            bulk.copy_rows(connection, table, None, rows)
        values = {"space": space_id, "name": context.space.name, "relations": list(SAME_MEANING)}
        sqlfile.load(__file__, "date_proposals").run(connection, values | {"sure": DEFAULT_MIN_CONFIDENCE})
        update_space(connection, space_id, judging=judging.values())
    for table in by_table:
        connection.execute(f"ANALYZE (SKIP_LOCKED) {table} (space_id, word)")
    store_concepts(context)
    return judgements


def _defined_pairs(context: JudgingContext) -> tuple[Pairs, Sequence[Equivalent]]:
    """Return the pairs of the space's words that the corpus itself equates, with what it says of each."""
    equivalents = context.reader.equivalents if context.reader else []
    terms, others = [one.term for one in equivalents], [one.other for one in equivalents]
    pairs = Pairs(context.indices(terms), context.indices(others))
    is_usual = [
        one.relation != Relation.ABBREVIATION
        or one.uses >= LEAST_SHARE_OF_ABBREVIATION * one.uses_in_any_case
        for one in equivalents
    ]
    is_near = context.entries.lists(pairs) | context.entries.lists(pairs.swapped)
    is_pair = (pairs.first >= 0) & (pairs.second >= 0) & (pairs.first != pairs.second)
    kept = np.flatnonzero(is_pair & (np.array(is_usual, bool) | is_near))
    return pairs[kept], [equivalents[index] for index in kept]


def _best_first(evidence: Evidence, judgements: Judgements, listed: Pairs, inverse: Integers) -> Integers:
    """Order the listed pairs by headword. In an entry, other names come first and family last."""
    merit = np.log((judgements.probabilities @ MERITS).clip(min=1e-9))[inverse]
    merit -= evidence.context.space.is_reordered * RARITY_WEIGHT * rarity(evidence.context.entries, listed)
    is_other_name = np.isin(judgements.reasons, ["defined", "spelling"])[inverse]
    is_family = (judgements.relations == Relation.FAMILY)[inverse]
    return np.lexsort([-merit, is_family, ~is_other_name, listed.first])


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


def rarity(entries: Entries, pairs: Pairs) -> Matrix:
    """Return the log of how many times rarer each second word is than the first, or than a common word."""
    headword, neighbour = entries.frequencies[pairs.first], entries.frequencies[pairs.second]
    ratios: Matrix = np.log(np.fmax(headword.clip(max=COMMON_USES) / neighbour.clip(min=1), 1))
    return ratios


def choose_candidates(entries: Entries, spellings: Spellings, is_whole: bool) -> Pairs:
    """Pair each headword with its best neighbours, with any family among those, and with its variants."""
    chosen = []
    for start in range(0, len(entries.words), WORDS_AT_ONCE):
        neighbours = entries.neighbours[start : start + WORDS_AT_ONCE]
        pairs = Pairs(start + np.arange(neighbours.size) // neighbours.shape[1], neighbours.ravel())
        merit = entries.scores[start : start + WORDS_AT_ONCE].ravel()
        merit = merit - is_whole * RARITY_PENALTY * rarity(entries, pairs)
        pairs = pairs[np.lexsort([-merit, pairs.first])]
        counts = ~spellings.are_family(pairs).reshape(neighbours.shape)
        is_early = (counts.cumsum(axis=1) - counts < JUDGED_NEIGHBOURS).ravel()
        chosen.append(pairs[(is_early | spellings.are_variants(pairs)) & (pairs.second >= 0)])
    return Pairs.joined(chosen)
