"""Find search indexes, take documents out of them, and keep the HNSW indexes of their passages."""

from functools import partial

from wordstill.db import locks, sqlfile
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.corpora import Corpus
from wordstill.db.drafts import delete_spaces
from wordstill.db.vector_tables import PASSAGE_GRAPH, WIDEST_INDEXED, VectorTable, build_hnsw

SECONDS_TO_WAIT_FOR_READERS = 2

_NAME = "format('passage_%%s_%%s_%%s', corpus_id, encoder_id, dimensions)"


def find_index(connection: Connection, corpus: Corpus) -> int | None:
    """Return the id of the space that holds a corpus's search index, if it has one."""
    published = (
        "SELECT id FROM wordstill.search_index JOIN wordstill.space ON id = space_id "
        "WHERE corpus_id = %s AND published_at IS NOT NULL"
    )
    space_id: int | None = scalar(connection, published, [corpus.id])
    return space_id


def count_documents(connection: Connection, space_id: int, documents: list[int], sign: int) -> None:
    """Add documents to an index's statistics or, with a `sign` of -1, subtract them."""
    values = {"space": space_id, "documents": documents, "sign": sign}
    sqlfile.load(__file__, "count_documents").run(connection, values)


def unindex_documents(connection: Connection, space_id: int, documents: list[int]) -> None:
    """Take documents out of a search index, with the words that only they had."""
    count_documents(connection, space_id, documents, -1)
    values = {"space": space_id, "documents": documents, "table": VectorTable(space_id).identifier}
    sqlfile.load(__file__, "remove_documents").run_script(connection, values)


def unindex_retired(connection: Connection, corpus: Corpus) -> None:
    """Take a corpus's retired documents out of its search index, if it has one."""
    if space_id := find_index(connection, corpus):
        retired = "SELECT id FROM wordstill.document WHERE corpus_id = %s AND retired_in IS NOT NULL"
        unindex_documents(connection, space_id, column(connection, retired, [corpus.id]))


def delete_indexes(connection: Connection, corpus: Corpus, condition: str = "true") -> None:
    """Delete those search indexes of a corpus whose spaces meet `condition`."""
    is_index = "id IN (SELECT space_id FROM wordstill.search_index)"
    delete_spaces(connection, f"{is_index} AND corpus_id = %s AND {condition}", [corpus.id])


def index_passages(connection: Connection, space_id: int, jobs: int) -> None:
    """Build the HNSW index over a search index's passages, unless it is there."""
    described = f"SELECT {_NAME}, wordstill.passages_of(id), dimensions FROM wordstill.space WHERE id = %s"
    ((name, condition, width),) = connection.execute(described, [space_id])
    if width <= WIDEST_INDEXED:
        passages = scalar(connection, f"SELECT count(*) FROM wordstill.passage WHERE {condition}")
        target = f"wordstill.passage USING hnsw ((embedding::halfvec({width})) halfvec_ip_ops)"
        build_hnsw(connection, name, target, passages, width, jobs, PASSAGE_GRAPH, condition)


def drop_unused_graphs(connection: Connection) -> None:
    """Drop the HNSW indexes over passages that no search index reads, unless readers are in the way."""
    unused = (
        "SELECT indexname FROM pg_indexes WHERE schemaname = 'wordstill' AND indexname ~ %s "
        f"EXCEPT SELECT {_NAME} FROM wordstill.search_index JOIN wordstill.space ON id = space_id"
    )
    for name in column(connection, unused, [r"^passage(_\d+){3}$"]):
        drop = partial(connection.execute, f"DROP INDEX IF EXISTS wordstill.{name}")
        locks.alter_tables(connection, ["wordstill.passage"], drop, patience=SECONDS_TO_WAIT_FOR_READERS)
