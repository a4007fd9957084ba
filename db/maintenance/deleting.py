"""Delete sentences, documents and corpora with all that was made from them, for erasure and pruning."""

from dataclasses import dataclass, field
from itertools import product

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Parameters, scalar
from wordstill.db.corpora import Corpus
from wordstill.db.drafts import IS_DRAFT
from wordstill.db.search_index import delete_indexes, find_index, unindex_documents

# Tokens that no live sentence has. While an ingest is unfinished, its new tokens have no count yet.
UNUSED_TOKENS = """
    NOT EXISTS (SELECT FROM wordstill.token_count WHERE corpus_id = token.corpus_id AND token_id = token.id)
    AND corpus_id NOT IN (SELECT DISTINCT corpus_id FROM wordstill.document JOIN wordstill.corpus
                          ON corpus.id = corpus_id WHERE added_in > revision)
"""


@dataclass(frozen=True)
class Removal:
    """What a command deleted or, with `dry_run`, would delete."""

    counts: dict[str, int]  # By a plural noun.
    removed_spaces: list[str] = field(default_factory=list)
    dependent_spaces: list[str] = field(default_factory=list)  # These stay.
    unknown_ids: list[str] = field(default_factory=list)


def mark_for_deletion(connection: Connection, condition: str, parameters: Parameters = None) -> int:
    """Put the sentences that meet `condition` in the temporary table `marked`, and count them."""
    connection.execute(
        "DROP TABLE IF EXISTS pg_temp.marked; CREATE TEMP TABLE marked (id bigint, "
        "hash bigint) ON COMMIT DROP"
    )
    listed = connection.execute(
        f"INSERT INTO pg_temp.marked SELECT id, hash FROM wordstill.sentence WHERE {condition}", parameters
    )
    connection.execute("CREATE INDEX ON pg_temp.marked (hash); ANALYZE pg_temp.marked")
    # Unless their ids fit in a hash table, they are searched one by one for each entry of the index.
    megabytes = min(64 + listed.rowcount // 10_000, 2_000_000)
    connection.execute("SELECT set_config('work_mem', %s, true)", [f"{megabytes}MB"])
    return listed.rowcount


def delete_marked(connection: Connection) -> None:
    """Delete the marked sentences, with their mentions, index entries, and all that models made of them."""
    if not scalar(connection, "SELECT true FROM pg_temp.marked LIMIT 1"):
        return
    for statement in (
        "forget_mentions",
        "forget_token_vectors",
        "forget_judged_sentences",
        "unpost_sentences",
    ):
        sqlfile.load(__file__, statement).run(connection, {})
    for table, cited in product(["word_fact", "concept"], ["definition_id", "example_id"]):  # Ids are reused.
        forget = f"UPDATE wordstill.{table} SET {cited} = NULL FROM pg_temp.marked WHERE marked.id = {cited}"
        connection.execute(forget)
    connection.execute(
        "DELETE FROM wordstill.posting WHERE entries = '{}';"
        "DELETE FROM wordstill.sense_mention WHERE sentence_id IN (SELECT id FROM pg_temp.marked);"
        "DELETE FROM wordstill.sentence WHERE id IN (SELECT id FROM pg_temp.marked)"
    )


def delete_documents(connection: Connection, corpus: Corpus, documents: list[int]) -> None:
    """Delete documents, with all that the corpus has made of them but their sentences."""
    delete_indexes(connection, corpus, IS_DRAFT)  # A killed run leaves one, which may hold their words.
    if space_id := find_index(connection, corpus):
        unindex_documents(connection, space_id, documents)
    sqlfile.load(__file__, "delete_documents").run(connection, {"documents": documents, "corpus": corpus.id})


def forget_words(connection: Connection, corpus: Corpus) -> None:
    """Delete the spellings and topics' words that a corpus no longer has, once it has been indexed again."""
    connection.execute(f"DELETE FROM wordstill.token WHERE {UNUSED_TOKENS}")
    sqlfile.load(__file__, "forget_topic_words").run(connection, {"corpus": corpus.id})


def delete_corpus(connection: Connection, corpus: Corpus) -> None:
    """Delete a corpus, with all that it holds but its sentences. Its spaces stay, and its index goes."""
    for table in ("posting", "token", "token_count", "word", "redirect", "document"):
        connection.execute(f"DELETE FROM wordstill.{table} WHERE corpus_id = %s", [corpus.id])
    ids = [corpus.first_id, corpus.last_id]
    for table in ("document_topic", "passage"):
        connection.execute(f"DELETE FROM wordstill.{table} WHERE document_id BETWEEN %s AND %s", ids)
    delete_indexes(connection, corpus)
    connection.execute(
        "UPDATE wordstill.space SET topic_model_id = NULL "
        "WHERE topic_model_id IN (SELECT id FROM wordstill.topic_model WHERE corpus_id = %s)",
        [corpus.id],
    )
    connection.execute("UPDATE wordstill.space SET corpus_id = NULL WHERE corpus_id = %s", [corpus.id])
    connection.execute("DELETE FROM wordstill.corpus WHERE id = %s", [corpus.id])
