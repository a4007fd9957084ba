"""A corpus follows its input: documents keep their ids, and --sync and --fresh retire those that left."""

import json
import shutil

import pytest

from support import NOUNS, all_answers, column, invented_sentences, stored_sentences
from wordstill import db, distil, ingest, query


@pytest.fixture
def docs(write):
    write("docs/sub/a.txt", "Otters swim well.")
    write("docs/b.txt", "Herons wade slowly.")
    return write("docs/c.txt", "Voles dig deep.").parent


def ids(store):
    return column(store, "SELECT document_id FROM wordstill.documents ORDER BY 1")


def age(store):
    """Make the corpora look as the first release stored them."""
    store.connection.execute(
        "UPDATE wordstill.corpus SET rules = 1; UPDATE wordstill.document SET path_key = NULL"
    )


def test_a_link_that_is_pointed_at_a_new_folder_names_the_same_documents(store, docs, tmp_path):
    link = tmp_path / "current"
    for target in (docs, shutil.copytree(docs, tmp_path / "2031-05")):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        report = ingest.ingest_text(store, link)
    assert (report.corpus, report.added, report.documents) == ("current", 0, 3)
    assert ingest.ingest_text(store, target / "sub/a.txt", corpus="current").added == 0


@pytest.mark.parametrize("order", [["", "sub/a.txt"], ["sub/a.txt", ""], ["sub", "", "sub/../b.txt"]])
@pytest.mark.parametrize("at_once", [False, True])
def test_a_file_is_stored_once_however_it_is_reached(store, docs, order, at_once):
    paths = [docs / part for part in order]
    for given in [paths] if at_once else [[path] for path in paths]:
        ingest.ingest_text(store, *given, corpus="docs")
    assert len(stored_sentences(store)) == 3


def test_a_linked_subfolder_is_counted(store, docs):
    (docs / "latest").symlink_to(docs / "sub")
    report = ingest.ingest_text(store, docs)
    assert (report.documents, report.skipped) == (3, {"linked folders": 1})


def test_sync_follows_moved_and_deleted_files(store, docs):
    ingest.ingest_text(store, docs)
    before = all_answers(store)
    assert ingest.ingest_text(store, docs, sync=True).retired == 0 and all_answers(store) == before
    (docs / "sub").rename(docs / "moved")
    (docs / "b.txt").unlink()
    assert ingest.ingest_text(store, docs, sync=True, dry_run=True).retired == 1
    assert all_answers(store) == before
    assert ingest.ingest_text(store, docs, sync=True).retired == 2
    assert ids(store) == ["docs/c.txt", "docs/moved/a.txt"]
    assert len(query.mentions(store, "otters")) == 1
    with pytest.raises(db.NotFound):
        query.mentions(store, "herons")


def test_a_renamed_folder_is_no_loss(store, docs):
    ingest.ingest_text(store, docs)
    assert (
        ingest.ingest_text(store, docs.rename(docs.with_name("new")), corpus="docs", sync=True).documents == 3
    )


@pytest.mark.parametrize("option", ["sync", "fresh"])
def test_losing_most_documents_needs_a_yes(store, docs, write, option):
    ingest.ingest_text(store, docs)
    before, other = all_answers(store), write("other/d.txt", "Eels hide in mud.")
    with pytest.raises(db.InputError, match=r"lose 3 of its 3 documents.*--yes"):
        ingest.ingest_text(store, other, corpus="docs", **{option: True})
    assert all_answers(store) == before
    assert ingest.ingest_text(store, other, corpus="docs", yes=True, **{option: True}).retired == 3
    assert stored_sentences(store) == ["Eels hide in mud."]


def test_sync_keeps_the_document_of_a_file_that_cannot_be_read(store, docs):
    ingest.ingest_text(store, docs)
    (docs / "b.txt").write_bytes(b"\x1f\x8b damaged")
    with pytest.raises(db.InputError, match=r"(?s)b.txt.*nothing was changed"):
        ingest.ingest_text(store, docs, sync=True)
    assert len(ids(store)) == 3
    with pytest.raises(db.InputError, match="--limit"):
        ingest.ingest_text(store, docs, sync=True, limit=1)


def test_pages_that_turn_blank_count_as_lost(store, write):
    folder = write("site/a.html", "<p>Otters swim well.").parent
    ingest.ingest_text(store, folder)
    write("site/a.html", "<div id=app></div>")
    with pytest.raises(db.InputError, match="lose 1 of its 1 document"):
        ingest.ingest_text(store, folder, sync=True)
    assert stored_sentences(store) == ["Otters swim well."]


def test_a_broken_link_is_not_taken_for_a_deleted_file(store, docs):
    ingest.ingest_text(store, docs)
    (docs / "b.txt").unlink()
    (docs / "b.txt").symlink_to("nowhere")
    with pytest.raises(db.InputError, match=r"(?s)Cannot read .*b.txt.*nothing was changed"):
        ingest.ingest_text(store, docs, sync=True)


def test_renamed_files_are_no_loss_and_a_file_with_two_names_is_read_once(store, docs):
    ingest.ingest_text(store, docs)
    for path in list(docs.rglob("*.txt")):
        path.rename(path.with_stem(f"new-{path.stem}"))
    (docs / "same.txt").symlink_to("new-b.txt")
    ingest.ingest_text(store, docs, sync=True)
    assert ids(store) == ["docs/new-b.txt", "docs/new-c.txt", "docs/sub/new-a.txt"]


def test_sync_keeps_documents_that_share_an_id(store, write):
    rows = ["id,text", "1,Owls hunt.", "1,Eels hide.", "2,Bees hum.", "3,Ants work."]
    ingest.ingest_text(store, write("a.csv", "\n".join(rows)))
    ingest.ingest_text(store, write("a.csv", "\n".join(rows[:1] + rows[2:])), sync=True)
    assert stored_sentences(store) == ["Eels hide.", "Bees hum.", "Ants work."]


def test_sync_follows_a_table(store):
    store.connection.execute(
        "CREATE TABLE note AS SELECT n AS id, 'Pump ' || n || ' leaks.' AS text "
        "FROM generate_series(1, 2500) AS n"
    )
    ingest.ingest_sql(store, "TABLE note")
    report = ingest.ingest_sql(store, "SELECT * FROM note WHERE id > 100", sync=True)
    assert (report.retired, report.documents) == (100, 2400)


def test_an_earlier_corpus_reads_the_same_files_as_before_until_it_is_read_afresh(store, write):
    folder = write("old/a.txt", "Otters swim well.").parent
    ingest.ingest_text(store, folder)
    age(store)
    write("old/b.jsonl", json.dumps({"title": "Only a title", "text": ""}))
    write("old/c.csv", "comment,comment\nThe mesh is torn.,It lets leaves in.\n")
    ingest.ingest_text(store, folder)
    assert stored_sentences(store) == ["Otters swim well.", "The mesh is torn."]
    assert ingest.list_corpora(store)[0]["rules"] == 1
    ingest.ingest_text(store, folder, fresh=True)
    assert stored_sentences(store) == [
        "Otters swim well.",
        "Only a title",
        "The mesh is torn.",
        "It lets leaves in.",
    ]
    assert ingest.list_corpora(store)[0]["rules"] == 2
    assert ingest.ingest_text(store, folder).added == 0


def test_a_space_answers_and_is_updated_after_its_corpus_is_read_afresh(store, write, tiny_model):
    path = write("a.txt", " ".join(invented_sentences(60)))
    ingest.ingest_text(store, path)
    age(store)
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, n=2), name="old")
    before = query.thesaurus(store, "otter")
    ingest.ingest_text(store, path, fresh=True)
    assert query.thesaurus(store, "otter") == before
    distil.update(store, "old")
    assert query.thesaurus(store, "otter") == before
    retired = (
        "SELECT count(*) FROM wordstill.selections JOIN wordstill.sentence ON id = sentence_id WHERE retired"
    )
    assert column(store, retired) == [0]
