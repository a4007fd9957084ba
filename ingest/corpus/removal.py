"""Erase documents, or a whole corpus, with the evidence, token vectors and verdicts that came from them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from wordstill.db import locks, sqlfile
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.connection import Connection, Row, column, scalar
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import Corpus, all_corpora, find_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.maintenance import deleting
from wordstill.db.maintenance.deleting import Removal, delete_marked, mark_for_deletion
from wordstill.db.maintenance.vacuuming import vacuum
from wordstill.db.maintenance.versions import unlink_versions
from wordstill.db.spaces import all_spaces
from wordstill.db.store import Store
from wordstill.db.vector_tables import drop_retired_tables
from wordstill.ingest.corpus.documents import key_of, stored_id
from wordstill.ingest.corpus.index import index_corpus
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.text.tokens import tokeniser


def erase_documents(store: Store, corpus: str, ids: Iterable[str], *, dry_run: bool = False) -> Removal:
    """Erase every version of these documents. The report's dependent spaces are the ones to update."""
    if isinstance(ids, str):
        raise InputError("`ids` is a list of document ids. To read a file, use read_ids(path).")
    connection = store.connection
    keys = {id_: key_of(id_) for id_ in map(stored_id, map(str, ids))}
    with _erasing(connection, corpus, dry_run) as found:
        versions = unlink_versions(connection, found, keys)
        if not (known := {row["asked"] for row in versions}):
            first = "SELECT user_id FROM wordstill.document WHERE corpus_id = %s ORDER BY id LIMIT 3"
            examples = column(connection, first, [found.id])
            raise NotFound(
                f"The corpus {found.name} has no document with any of those ids ({some_of(list(keys), 3)}). "
                f"They may be erased already. Its ids look like: {some_of(examples) or 'it has none'}."
            )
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
            with _forgetting_verdicts(connection, found, removal.counts):
                delete_marked(connection)
                deleting.delete_documents(connection, found, documents)
                index_corpus(connection, found, after_erasure=True)
                deleting.forget_words(connection, found)
    return replace(removal, unknown_ids=[id_ for id_ in keys if id_ not in known])


def remove_corpus(store: Store, corpus: str, *, dry_run: bool = False) -> Removal:
    """Erase a whole corpus and its search index. Its other spaces stay, but with no sentences."""
    connection = store.connection
    with _erasing(connection, corpus, dry_run) as found:
        live = "SELECT count(*) FROM wordstill.document WHERE corpus_id = %s AND retired_in IS NULL"
        counts = {"corpora": 1, "documents": scalar(connection, live, [found.id])}
        sentences = mark_for_deletion(connection, "id BETWEEN %s AND %s", [found.first_id, found.last_id])
        removal = _listed(connection, found, counts, sentences)
        if not dry_run:
            with _forgetting_verdicts(connection, found, removal.counts):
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


@contextmanager
def _forgetting_verdicts(connection: Connection, corpus: Corpus, counts: dict[str, int]) -> Iterator[None]:
    """Surround an erasure, and then delete each verdict on a term that it took out, wholly or in part.

    A term that the corpus never had was typed by the user, and stays. If the whole corpus went, so does one
    that another corpus has, or an ordinary word of a space. The number goes into `counts`.
    """
    sqlfile.load(__file__, "forget_quotations").run(connection, {"corpus": corpus.id})
    named = sqlfile.load(__file__, "verdict_terms").run(connection, {"corpus": corpus.id})
    before = _traces(connection, corpus, named)
    yield
    corpora = all_corpora(connection)
    if not (left := [one for one in corpora if one.id == corpus.id]):
        before = [set() if row["is_ordinary"] else had for row, had in zip(named, before, strict=True)]
    after = [_traces(connection, one, named) for one in left or corpora]
    gone = [
        row
        for row, had, *has in zip(named, before, *after, strict=True)
        if had.difference(*has) and row["term"] not in set().union(*has)
    ]
    values = {"spaces": [row["space"] for row in gone], "terms": [row["term"] for row in gone]}
    if deleted := sqlfile.load(__file__, "erase_verdicts").run(connection, values):
        counts["verdicts"] = len(deleted)
        for space in (space for space in all_spaces(connection) if space.name in values["spaces"]):
            assemble_concepts(connection, space.name, space.id, match_labels=False)


def _traces(connection: Connection, corpus: Corpus, named: list[Row]) -> list[set[str]]:
    """Return what the corpus has of each term: the term itself if any form occurs, and any of its tokens."""
    own = tokeniser(corpus.language, corpus.rules)
    tokens = {form: own.tokens(own.spelling(form)) for row in named for form in row["forms"]}
    stored = "SELECT folded FROM wordstill.token WHERE corpus_id = %s AND folded = ANY (%s)"
    known = set(column(connection, stored, [corpus.id, list(set().union(*tokens.values()))]))
    phrases = [form for form in tokens if len(tokens[form]) > 1]
    terms = find_terms(connection, corpus, phrases, Matching(plurals=False))
    known |= {text for text, term in terms.items() if term}
    return [
        known.intersection(tokens[row["term"]])
        | {row["term"] for form in row["forms"] if own.spelling(form) in known}
        for row in named
    ]
