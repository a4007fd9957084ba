"""Delete what no published space and no live document needs."""

from dataclasses import replace

from psycopg.types.json import Jsonb

from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import all_corpora
from wordstill.db.drafts import IS_DRAFT, delete_spaces
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.maintenance.deleting import UNUSED_TOKENS, Removal, delete_marked, mark_for_deletion
from wordstill.db.maintenance.vacuuming import vacuum
from wordstill.db.maintenance.versions import record_successions
from wordstill.db.search_index import drop_unused_graphs, unindex_retired
from wordstill.db.store import Store
from wordstill.db.vector_tables import drop_retired_tables, retired_tables

_PUBLISHED_MENTIONS = (
    "wordstill.selection JOIN wordstill.space ON space.id = space_id AND published_at IS NOT NULL"
)
_UNCITED = (
    f"retired AND NOT EXISTS (SELECT FROM {_PUBLISHED_MENTIONS} WHERE sentence_id = sentence.id) "
    "AND NOT EXISTS (SELECT FROM (SELECT unnest(array_remove(array_remove(sentence_ids, NULL), 0)) "
    "FROM wordstill.judged_entry) AS cited (id) WHERE cited.id = sentence.id)"
)
_IS_REMOVED = "NOT IN (SELECT name FROM wordstill.space WHERE published_at IS NOT NULL)"
_OF_REMOVED_SPACE = f"space {_IS_REMOVED}"

# A label, a table and its spare rows. No condition depends on the deletions before it, so a dry run is exact.
_SPARE = [
    ("unfinished spaces", "space", "published_at IS NULL"),
    ("unfinished thesauri", "thesaurus_build", "NOT is_current"),
    (
        "unused token vectors",
        "token_vector",
        f"NOT EXISTS (SELECT FROM {_PUBLISHED_MENTIONS} "
        "WHERE encoder_id = token_vector.encoder_id AND sentence_hash = token_vector.sentence_hash "
        "AND span_start = token_vector.span_start AND span_end = token_vector.span_end) "
        "AND NOT EXISTS (SELECT FROM wordstill.sense_mention JOIN wordstill.sentence ON id = sentence_id "
        "WHERE NOT retired AND (hash, span_start) = (token_vector.sentence_hash, token_vector.span_start))",
    ),
    (
        "outdated terms, with their PMI",
        "term",
        "revision < (SELECT revision FROM wordstill.corpus WHERE id = corpus_id)",
    ),
    (
        "outdated topic models",
        "topic_model",
        "NOT is_current AND NOT EXISTS "
        "(SELECT FROM wordstill.space WHERE topic_model_id = topic_model.id AND published_at IS NOT NULL)",
    ),
    (
        "passages that no search reads",
        "passage",
        "NOT EXISTS (SELECT FROM wordstill.search_index JOIN wordstill.space ON space.id = space_id "
        "JOIN wordstill.document USING (corpus_id) WHERE published_at IS NOT NULL AND retired_in IS NULL "
        "AND document.id = passage.document_id AND encoder_id = passage.encoder_id)",
    ),
    ("spellings that no sentence has", "token", UNUSED_TOKENS),
    ("verdicts of removed spaces", "verdict", _OF_REMOVED_SPACE),
    ("changes in those verdicts' history", "verdict_change", _OF_REMOVED_SPACE),
    ("their verdicts on counterparts", "counterpart_verdict", f"{_OF_REMOVED_SPACE} OR other {_IS_REMOVED}"),
    ("imported thesauri of removed spaces", "imported_thesaurus", _OF_REMOVED_SPACE),
    ("their concepts", "imported_concept", _OF_REMOVED_SPACE),
    ("their links", "imported_link", _OF_REMOVED_SPACE),
]

_WORD_LISTS = ("words", "include")
_PAST_EVALUATIONS = """
    SELECT array_agg(id), recipe FROM wordstill.evaluation
    WHERE recipe NOT IN (SELECT recipe FROM wordstill.space WHERE published_at IS NOT NULL) GROUP BY recipe
"""


def prune(store: Store, *, dry_run: bool = False) -> Removal:
    """Delete what nothing needs, after waiting for all other writers.

    No answer changes, but a later run may have to encode again.
    """
    connection = store.connection
    with locks.writing(connection, alone=True):
        with connection.transaction():
            counts = {"retired sentences": mark_for_deletion(connection, _UNCITED)}
            counts["tables of replaced spaces"] = len(retired_tables(connection))
            for label, table, spare in _SPARE:
                counts[label] = scalar(connection, f"SELECT count(*) FROM wordstill.{table} WHERE {spare}")
            counts["departed words in past evaluations' recipes"] = _forget_departed_words(
                connection, dry_run=dry_run
            )
            if dry_run:
                return Removal(counts)
            delete_spaces(connection, IS_DRAFT)
            for label, table, spare in _SPARE:
                if counts[label]:
                    connection.execute(f"DELETE FROM wordstill.{table} WHERE {spare}")
            for corpus in all_corpora(connection):
                record_successions(connection, corpus)
                unindex_retired(connection, corpus)
            delete_marked(connection)
            sqlfile.load(__file__, "delete_emptied_documents").run(connection, {})
        drop_retired_tables(connection, insist=True)
        drop_unused_graphs(connection)
        vacuum(connection)
    return Removal(counts)


def _forget_departed_words(connection: Connection, *, dry_run: bool) -> int:
    """Take the words that have left the store out of past evaluations' recipes, and count them."""
    past = [(ids, StoredRecipe.from_json(stored)) for ids, stored in connection.execute(_PAST_EVALUATIONS)]
    steps = (step for _, recipe in past for step in recipe.steps())
    listed = {word for step in steps for key in _WORD_LISTS for word in step.settings.get(key) or ()}
    found = sqlfile.load(__file__, "departed_words").run(connection, {"words": list(listed)})
    departed = {row["listed"] for row in found}
    if departed and not dry_run:
        for ids, recipe in past:
            kept = Jsonb(_without(recipe, departed).to_json())
            connection.execute("UPDATE wordstill.evaluation SET recipe = %s WHERE id = ANY (%s)", [kept, ids])
    return len(departed)


def _without(recipe: StoredRecipe, words: set[str]) -> StoredRecipe:
    settings = {
        key: [word for word in value if word not in words] if key in _WORD_LISTS and value else value
        for key, value in recipe.settings.items()
    }
    inputs = tuple(Input(name, _without(earlier, words)) for name, earlier in recipe.inputs)
    return replace(recipe, settings=settings, inputs=inputs)
