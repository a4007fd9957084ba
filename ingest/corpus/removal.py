"""Erase documents, or a whole corpus, with the evidence and token vectors that came from them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from wordstill.db import locks
from wordstill.db.connection import Connection, column, scalar
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.maintenance import deleting
from wordstill.db.maintenance.deleting import Removal, delete_marked, mark_for_deletion
from wordstill.db.maintenance.vacuuming import vacuum
from wordstill.db.maintenance.versions import unlink_versions
from wordstill.db.spaces import all_spaces
from wordstill.db.store import Store
from wordstill.db.vector_tables import drop_retired_tables
from wordstill.ingest.corpus.documents import key_of, stored_id
from wordstill.ingest.corpus.erased_verdicts import forgetting_verdicts
from wordstill.ingest.corpus.index import index_corpus


def erase_documents(store: Store, corpus: str, ids: Iterable[str], *, dry_run: bool = False) -> Removal:
    """Erase every version of these documents. The report's dependent spaces are the ones to update."""
    if isinstance(ids, str):
        raise InputError("`ids` is a list of document ids. To read a file, use read_ids(path).")
    connection = store.connection
    keys = {id_: key_of(id_) for id_ in map(stored_id, map(str, ids))}
    with _erasing(connection, corpus, dry_run) as found:
        versions = unlink_versions(connection, found, keys)
        unknown = _unknown_ids(connection, found, list(keys), {row["asked"] for row in versions})
        documents = sorted({row["id"] for row in versions})
        live = len({row["id"] for row in versions if row["is_live"]})
        of_documents = (
            "id = ANY (ARRAY(SELECT generate_series(first_sentence_id, first_sentence_id + sentences - 1)"
            " FROM wordstill.document WHERE id = ANY (%b::bigint[])))"
        )
        counts = {"documents": live, "earlier versions": len(documents) - live}
        sentences = mark_for_deletion(connection, of_documents, [documents])
        removal = _listed(connection, found, counts, sentences)
        if not dry_run:
            with forgetting_verdicts(connection, found, removal.counts):
                delete_marked(connection)
                deleting.delete_documents(connection, found, documents)
                index_corpus(connection, found, after_erasure=True)
                deleting.forget_words(connection, found)
    return replace(removal, unknown_ids=unknown)


def remove_corpus(store: Store, corpus: str, *, dry_run: bool = False) -> Removal:
    """Erase a whole corpus and its search index. Its other spaces stay, but with no sentences."""
    connection = store.connection
    with _erasing(connection, corpus, dry_run) as found:
        live = "SELECT count(*) FROM wordstill.document WHERE corpus_id = %s AND retired_in IS NULL"
        counts = {"corpora": 1, "documents": scalar(connection, live, [found.id])}
        sentences = mark_for_deletion(connection, "id BETWEEN %s AND %s", [found.first_id, found.last_id])
        removal = _listed(connection, found, counts, sentences)
        if not dry_run:
            with forgetting_verdicts(connection, found, removal.counts):
                deleting.delete_corpus(connection, found)
                delete_marked(connection)
    return removal


@contextmanager
def _erasing(connection: Connection, name: str, dry_run: bool) -> Iterator[Corpus]:
    """Yield a corpus in a transaction that keeps out all other writers, and vacuum afterwards."""
    with locks.writing(connection, alone=True):
        if not dry_run:  # The tables of replaced spaces may hold erased words.
            drop_retired_tables(connection, insist=True)
        with connection.transaction(force_rollback=dry_run):
            yield find_corpus(connection, name, even_unfinished=True)
        if not dry_run:
            vacuum(connection)


def _unknown_ids(connection: Connection, corpus: Corpus, wanted: list[str], known: set[str]) -> list[str]:
    if not known:
        first = "SELECT user_id FROM wordstill.document WHERE corpus_id = %s ORDER BY id LIMIT 3"
        examples = column(connection, first, [corpus.id])
        raise NotFound(
            f"The corpus {corpus.name} has no document with any of those ids ({some_of(wanted, 3)}). "
            f"They may be erased already. Its ids look like: {some_of(examples) or 'it has none'}."
        )
    return [id_ for id_ in wanted if id_ not in known]


def _listed(connection: Connection, corpus: Corpus, counts: dict[str, int], sentences: int) -> Removal:
    """Report what goes with the listed sentences, and which spaces depend on the corpus.

    Spaces that are only inputs are left out, since an update of their result reaches them.
    """
    mentions = scalar(
        connection,
        "SELECT count(*) FROM wordstill.selection JOIN wordstill.space ON space.id = space_id "
        "WHERE published_at IS NOT NULL AND sentence_id IN (SELECT id FROM pg_temp.marked)",
    )
    linked = (
        "SELECT parent_id FROM wordstill.space_parent JOIN wordstill.space ON id = space_id "
        "WHERE published_at IS NOT NULL"
    )
    inputs = set(column(connection, linked))
    dependent = [
        space.name
        for space in all_spaces(connection)
        if (space.id not in inputs or space.thesaurus_depth)
        and any(
            corpus.name in (step.corpus, *(step.lexicon_revisions or ())) for step in space.recipe.steps()
        )
    ]
    counts = counts | {"sentences": sentences, "mentions in spaces, with their token vectors": mentions}
    return Removal(counts, dependent_spaces=dependent)
