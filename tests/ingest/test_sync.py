"""A corpus follows its input: documents keep their ids, and --sync and --fresh retire those that left."""

import json
import shutil
from itertools import cycle

import pytest

from support import NOUNS, all_answers, column, invented_sentences, stored_sentences
from wordstill import db, distil, ingest, query
from wordstill.ingest import limits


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
        "UPDATE wordstill.corpus SET rules = 1; UPDATE wordstill.document SET path_key = NULL, path = NULL"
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


def tickets(count):
    return "".join(json.dumps({"id": n, "text": f"Pump {n} was mended."}) + "\n" for n in range(count))


def test_nothing_changes_while_any_input_cannot_be_read(store, docs, write, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_CHARACTERS", 1000)
    write("docs/t.jsonl", tickets(10))
    ingest.ingest_text(store, docs)
    before = all_answers(store)
    write("docs/c.txt", "Voles dig very deep.")
    faults = [
        tickets(8)[:-9],
        tickets(10).replace('{"id": 4', "{id: 4"),
        tickets(10).replace("Pump 4", "Pump " * 300),
        b"\x1f\x8b damaged",
    ]
    for content, options in zip(faults, cycle([{"sync": True}, {"fresh": True}])):
        write("docs/t.jsonl", content)
        with pytest.raises(db.InputError, match=r"(?s)t.jsonl.*nothing was changed"):
            ingest.ingest_text(store, docs, yes=True, **options)
    assert all_answers(store) == before
    with pytest.raises(db.InputError, match="--limit"):
        ingest.ingest_text(store, docs, sync=True, limit=1)


@pytest.mark.parametrize("records", [False, True])
def test_a_subfolder_that_has_become_a_link_is_not_taken_for_deleted(store, docs, write, tmp_path, records):
    if records:
        write("docs/sub/a.txt", tickets(1))
    (docs / "never read").symlink_to(write("elsewhere/d.txt", "Eels hide in mud.").parent)
    ingest.ingest_text(store, docs)
    (docs / "sub").symlink_to((docs / "sub").rename(tmp_path / "disk"))
    for option in ("sync", "fresh"):
        with pytest.raises(
            db.InputError, match=r"^The folder \S*sub has become a link.*\n.*nothing was changed"
        ):
            ingest.ingest_text(store, docs, **{option: True})
    assert ingest.ingest_text(store, docs, docs / "sub", corpus="docs", sync=True).unchanged == 3


def test_loss_is_judged_by_each_documents_own_text(store, write):
    footer = "We are glad to hear from you at any time. Please rate our help. This mail is confidential."

    def sync(texts, folder="mail"):
        paths = [write(f"{folder}/{n}.txt", f"{text}\n\n{footer}") for n, text in enumerate(texts)]
        return ingest.ingest_text(store, paths[0].parent, corpus="mail", sync=True)

    sync(f"Order {n} was sent on Monday." for n in range(10))
    with pytest.raises(db.InputError, match="lose 10 of its 10"):
        sync(["Our shop has moved."], "other")
    with pytest.raises(db.InputError, match="lose 9 of its 10"):
        sync(["Order 3 was sent on Monday."], "other")
    with pytest.raises(db.InputError, match="lose 10 of its 10"):
        sync(f"502 Bad Gateway, request x{n}." for n in range(10))
    assert sync(f"Order {n} was sent on Tuesday." for n in range(10)).replaced == 10


def test_one_file_is_the_rename_of_only_one_of_many_copies(store, write):
    copies = [write(f"a/{n}.txt", "Otters swim well.") for n in range(4)]
    ingest.ingest_text(store, copies[0].parent)
    with pytest.raises(db.InputError, match="lose 3 of its 4"):
        ingest.ingest_text(store, write("b/new.txt", "Otters swim well."), corpus="a", sync=True)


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
    rows = ["1,Owls hunt.", "1,Eels hide.", "2,Bees hum.", "3,Ants work."]
    for kept in (rows, rows[::-1], rows[1:]):
        ingest.ingest_text(store, write("a.csv", "\n".join(["id,text", *kept])), sync=True)
        assert stored_sentences(store) == [row[2:] for row in rows if row in kept]


def test_sync_follows_a_table(store):
    store.connection.execute(
        "CREATE TABLE note AS SELECT n AS id, 'Pump ' || n || ' leaks.' AS text "
        "FROM generate_series(1, 2500) AS n"
    )
    ingest.ingest_sql(store, "TABLE note")
    report = ingest.ingest_sql(store, "SELECT * FROM note WHERE id > 100", sync=True)
    assert (report.retired, report.documents) == (100, 2400)


def test_an_earlier_corpus_keeps_its_rules_until_it_is_read_afresh(store, write):
    folder = write("old/a.txt", "Otters swim well.").parent
    ingest.ingest_text(store, folder)
    age(store)
    write("old/b.jsonl", json.dumps({"title": "Only a title", "text": ""}))
    for fresh, rules in [(False, 1), (True, 2)]:
        assert ingest.ingest_text(store, folder, fresh=fresh).retired == 0
        assert stored_sentences(store) == ["Otters swim well.", "Only a title"]
        assert ingest.list_corpora(store)[0]["rules"] == rules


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


ROWS = f'id,text,status\n1,{invented_sentences(1)[0]},open\n2,"The mill grinds rye,\nand oats.",open\n'
RECORDS = '{"id": 1, "text": "The mill grinds rye."}\n{"id": 2, "text": "The weir holds the water."}\n'


@pytest.mark.parametrize(
    ("name", "whole", "damaged", "message"),
    [
        ("a.csv", ROWS, ROWS[:40], "middle of the row on line 2"),
        ("a.csv", ROWS, ROWS[:-10], "middle of the row on line 3"),
        ("a.csv", ROWS, "", "is now empty"),
        ("a.csv", ROWS, "id,status\n1,open\n", "unclear which field"),
        ("a.jsonl", RECORDS, "", "is now empty"),
        (
            "a.jsonl",
            RECORDS,
            RECORDS.replace('2, "text"', '2, "body"').replace("water", "sea"),
            "field body and no text",
        ),
    ],
)
def test_a_failed_export_of_records_retires_nothing(store, write, name, whole, damaged, message):
    folder = write(f"export/{name}", whole.rstrip()).parent
    write("export/other.txt", "A heron waits by the weir.")
    write("export/figures.csv", "year,crates\n2020,41\n")  # A folder may hold tables that never had prose.
    ingest.ingest_text(store, folder, language="en", sync=True)
    before = stored_sentences(store)
    write(f"export/{name}", damaged)
    with pytest.raises(db.InputError, match=message):
        ingest.ingest_text(store, folder, sync=True, yes=True)
    assert stored_sentences(store) == before
