"""A document is known by its source and its content, and erasing it reaches all of its versions."""

import json
import shutil
import zipfile

import pytest

from support import column, invented_sentences, stored_sentences
from wordstill import db, ingest
from wordstill.db.maintenance import pruning
from wordstill.ingest.corpus.documents import key_of
from wordstill.ingest.sources.text import readers

from .pdfs import pdf_of

KETTLE, TOASTER = "The kettle boils water.", "The toaster browns bread."
SECRET, KEPT = "Quillfeather owes us money.", "The ledger was checked in May."
AS_RELEASED = {"61e4197": "path = NULL, path_key = NULL", "9ed8bed": "path = NULL"}


def texts(store):
    return dict(store.connection.execute("SELECT document_id, text FROM wordstill.sentences").fetchall())


def all_text(store):
    """Every stored sentence, retired or not."""
    return sorted(column(store, "SELECT text FROM wordstill.sentence"))


def sync(store, folder):
    return ingest.ingest_text(store, folder, corpus="c", language="en", sync=True, yes=True)


@pytest.fixture
def two_folders(write):
    return write("a/docs/index.md", KETTLE).parent, write("b/docs/index.md", TOASTER).parent


@pytest.mark.parametrize("at_once", [False, True])
def test_folders_of_one_name_give_two_documents(store, two_folders, write, at_once):
    for given in [two_folders] if at_once else [[folder] for folder in two_folders]:
        ingest.ingest_text(store, *given, corpus="c")
    write("b/docs/index.md", KEPT)
    ingest.ingest_text(store, *reversed(two_folders), corpus="c", sync=True)
    assert texts(store) == {"docs/index.md": KETTLE, "b/docs/index.md": KEPT}
    ingest.erase_documents(store, "c", ["docs/index.md"])
    assert all_text(store) == [KEPT, TOASTER]


def test_moved_folders_are_followed_though_their_files_have_changed(store, two_folders, write, tmp_path):
    ingest.ingest_text(store, *two_folders, corpus="c")
    for name, text in [("b", KEPT), ("a", SECRET)]:
        shutil.move(tmp_path / name, tmp_path / "archive" / name)
        ingest.ingest_text(store, write(f"archive/{name}/docs/index.md", text).parent, corpus="c")
    assert texts(store) == {"docs/index.md": SECRET, "b/docs/index.md": KEPT}


def test_a_copy_is_the_same_document_and_sync_hands_ids_over(store, two_folders, tmp_path):
    ingest.ingest_text(store, two_folders[0], corpus="c")
    assert (
        ingest.ingest_text(store, shutil.copytree(two_folders[0], tmp_path / "c/docs"), corpus="c").added == 0
    )
    sync(store, two_folders[1])
    assert texts(store) == {"docs/index.md": TOASTER}


def test_an_unchanged_file_is_not_converted_again(store, write, monkeypatch):
    path = write("n/a.pdf", pdf_of([[KETTLE]]))
    ingest.ingest_text(store, path)
    assert ingest.ingest_text(store, path, sync=True, dry_run=True).sentences == 1
    assert ingest.ingest_text(store, path, fresh=True).sentences == 1
    monkeypatch.delattr(readers.Conversion, "start")
    assert ingest.ingest_text(store, path, sync=True).unchanged == 1 and stored_sentences(store) == [KETTLE]


def test_a_rename_is_followed_without_sync_but_a_copy_or_a_deletion_is_not(store, write):
    paths = [write(f"n/{n}.txt", text) for n, text in enumerate([KETTLE, TOASTER, KEPT])]
    ingest.ingest_text(store, paths[0].parent)
    paths[0].rename(paths[0].with_stem("renamed"))
    shutil.copy(paths[1], paths[1].with_stem("copied"))
    paths[2].unlink()
    assert ingest.ingest_text(store, paths[0].parent).retired == 1
    assert sorted(texts(store)) == ["n/1.txt", "n/2.txt", "n/copied.txt", "n/renamed.txt"]


@pytest.mark.parametrize("release", AS_RELEASED)
def test_the_documents_of_a_release_are_recognised(store, two_folders, release):
    """Releases gave the second file of one id a suffix."""
    ingest.ingest_text(store, *two_folders, corpus="c")
    (digest,) = column(store, "SELECT digest FROM wordstill.document WHERE user_id = 'b/docs/index.md'")
    suffixed = f"docs/index.md#{digest.hex[:12]}"
    renaming = "UPDATE wordstill.document SET user_id = %s, key = %s WHERE digest = %s"
    store.connection.execute(renaming, [suffixed, key_of(suffixed), digest])
    store.connection.execute(f"UPDATE wordstill.document SET {AS_RELEASED[release]}")
    assert ingest.ingest_text(store, *reversed(two_folders), corpus="c").unchanged == 2
    ingest.erase_documents(store, "c", ["docs/index.md"])
    assert texts(store) == {suffixed: TOASTER}


def test_the_first_releases_ids_of_linked_folders_and_decomposed_names_are_kept(store, write, tmp_path):
    folder = write("v1/cafe\u0301.txt", KETTLE).parent
    ingest.ingest_text(store, folder, corpus="c")
    as_spelt = key_of("v1/cafe\u0301.txt")
    store.connection.execute(f"UPDATE wordstill.document SET key = %s, {AS_RELEASED['61e4197']}", [as_spelt])
    (tmp_path / "current").symlink_to(folder)
    assert [ingest.ingest_text(store, tmp_path / "current", corpus="c").added for _ in range(2)] == [0, 0]


def test_where_a_release_stored_no_path_content_tells_a_move_from_another_folder(store, write):
    def read(parent, *contents):
        store.connection.execute(f"UPDATE wordstill.document SET {AS_RELEASED['9ed8bed']}")
        paths = [write(f"{parent}/docs/{n}.txt", text) for n, text in enumerate(contents)]
        return ingest.ingest_text(store, paths[0].parent)

    read("first", KETTLE, TOASTER)
    assert read("moved", KETTLE, KEPT).replaced == 1
    assert read("other", SECRET).documents == 3


def test_erasure_follows_renames_and_edits_into_the_next_backup(store, url, write, tmp_path):
    folder = write("n/other.txt", KETTLE).parent
    versions = [("first", SECRET), ("first", KEPT), ("second", f"{KEPT} {TOASTER}"), ("third", TOASTER)]
    for name, text in versions:
        path = write(f"n/{name}.txt", text)
        sync(store, folder)
        path.unlink()
    write("n/third.txt", TOASTER)
    write("n/first.txt", "A new file took the name.")
    sync(store, folder)
    assert ingest.erase_documents(store, "c", ["n/third.txt"]).counts["earlier versions"] == 3
    assert all_text(store) == ["A new file took the name.", KETTLE]
    db.backup(url, tmp_path / "backup")
    with zipfile.ZipFile(tmp_path / "backup") as backup:
        content = b"".join(map(backup.read, backup.namelist())).lower()
    assert b"kettle" in content and not any(word in content for word in (b"quillfeather", b"second.txt"))
    assert column(store, "SELECT count(*) FROM wordstill.succession") == [0]


def test_erasure_crosses_versions_that_were_pruned(store, write, monkeypatch):
    monkeypatch.setattr(pruning, "_UNCITED", "retired AND text !~ 'Quillfeather'")  # As if a space cited it.
    for text in (SECRET, KEPT):
        sync(store, (path := write("n/a.txt", text)).parent)
    sync(store, path.rename(path.with_stem("b")).parent)
    db.prune(store)
    assert all_text(store) == [SECRET, KEPT]
    ingest.erase_documents(store, "c", ["n/b.txt"])
    assert all_text(store) == []


def test_an_id_means_its_file_after_a_swap_or_a_rename(store, write):
    def state(**files):
        shutil.rmtree(write("n/a.txt", "").parent)
        paths = [write(f"n/{name}.txt", text) for name, text in files.items()]
        sync(store, paths[0].parent)

    state(a=SECRET, b=KETTLE, c=TOASTER)
    state(a=KETTLE, b=SECRET, d=TOASTER)
    state(a=KETTLE, b=SECRET, c2=TOASTER, copy=TOASTER)
    assert ingest.erase_documents(store, "c", ["n/b.txt", "n/c.txt"]).counts["documents"] == 2
    assert texts(store) == {"n/a.txt": KETTLE, "n/copy.txt": TOASTER}
    assert SECRET not in all_text(store) and all_text(store).count(TOASTER) == 1


def test_a_shared_footer_makes_no_version(store, write):
    old, _ = write("n/a.txt", f"{KETTLE} {KEPT}"), write("n/b.txt", f"{TOASTER} {KEPT}")
    sync(store, old.parent)
    old.unlink()
    sync(store, write("n/c.txt", f"{SECRET} {KEPT}").parent)
    assert ingest.erase_documents(store, "c", ["n/c.txt"]).counts["earlier versions"] == 0


def test_erasure_reaches_every_part_that_a_renamed_long_file_ever_had(store, write, monkeypatch):
    monkeypatch.setattr(readers, "PART_CHARACTERS", 400)
    lines = invented_sentences(20)
    for kept in (lines, lines[:12]):
        sync(store, (path := write("n/long.txt", " ".join(kept))).parent)
    path.unlink()
    ingest.ingest_text(store, write("n/new.txt", " ".join([KEPT, *lines[:12]])).parent, corpus="c", sync=True)
    assert stored_sentences(store) == [KEPT, *lines[:12]]
    ingest.erase_documents(store, "c", ["n/new.txt"])
    assert all_text(store) == []


@pytest.mark.parametrize("source", ["records without ids", "renumbered rows"])
def test_erasure_reaches_a_records_version_under_another_id(store, write, source):
    for rows in ([KETTLE, f"{SECRET} {KEPT}"], [KEPT, KETTLE]):
        if source == "renumbered rows":
            values = ", ".join(map(str, enumerate(rows)))
            ingest.ingest_sql(
                store, f"SELECT * FROM (VALUES {values}) AS t (id, text)", corpus="c", sync=True
            )
        else:
            sync(store, write("a.jsonl", "\n".join(json.dumps({"text": text}) for text in rows)))
    ingest.erase_documents(store, "c", [id_ for id_, text in texts(store).items() if text == KEPT])
    assert all_text(store) == [KETTLE]


@pytest.mark.parametrize("suffix", [".txt", ".jsonl"])
def test_erasure_follows_a_new_id_with_an_edit_in_every_sentence(store, write, suffix):
    def save(name, text):
        return write(f"notes/{name}{suffix}", text if suffix == ".txt" else json.dumps({"text": text}))

    first, other = save("a", "Quillfeather owes us money since Monday."), save("other", TOASTER)
    sync(store, first.parent)
    for name, day, gone in [("b", "Tuesday", [first, other]), ("c", "Friday", [first.with_stem("b")])]:
        for path in gone:
            path.unlink()
        save(name, f"Quillfeather owes us money since {day}.")
        sync(store, first.parent)
    assert ingest.erase_documents(store, "c", list(texts(store))).counts["earlier versions"] == 2
    assert all_text(store) == [TOASTER]
