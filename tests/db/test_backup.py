import json
import re
import zipfile
from functools import partial

import psycopg
import pytest

from support import (
    NOUNS,
    ROOT,
    all_answers,
    column,
    documents_with_topics,
    invented_sentences,
    load,
    run,
    start,
    url_with,
)
from wordstill import db, distil, ingest, query
from wordstill.db.connection import connect
from wordstill.db.server import schema


def answers(store):
    return all_answers(store), [
        query.thesaurus(store, "Otter", why=True, space="main"),
        query.neighbours(store, "otter", space="main.counts"),
        query.mentions(store, "quiet otter"),
        column(store, "SELECT count(*) FROM pg_indexes WHERE indexdef ~ 'hnsw'"),
    ]


@pytest.fixture
def small(store, url, tmp_path):
    load(store, invented_sentences(60))
    distil.baseline(store, "counts", name="main", words=NOUNS)
    db.backup(url, path := tmp_path / "small.backup")
    return path


def test_an_ordinary_role_restores_every_answer(store, cli, run_default, new_database, new_role, tmp_path):
    load(store, {f"D{n}": invented_sentences(30, n) for n in range(6)} | documents_with_topics())
    ingest.ingest_topics(store, topics=2)
    run_default(words=NOUNS, support=15)
    distil.fuse(store, ["main", "main.context"], name="fused")
    load(store, {"D0": ["This version has replaced the cited one."]})
    store.connection.execute("CREATE TABLE public.mine AS SELECT 1 AS kept")
    cli("db", "backup", path := tmp_path / "store.backup")
    assert path.stat().st_mode & 0o077 == 0 and list(tmp_path.iterdir()) == [path]
    role, other = new_role(), new_database("")
    with connect(other) as administrator:
        administrator.execute(
            f"CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions;"
            f"GRANT USAGE ON SCHEMA extensions TO {role}; CREATE SCHEMA wordstill AUTHORIZATION {role}"
        )
    run("db", "restore", path, db=url_with(other, user=role))
    with db.open_store(url_with(other, user=role)) as restored:
        assert answers(restored) == answers(store)
        assert column(restored, "SELECT to_regclass('public.mine')") == [None]
        assert distil.add_words(restored, ["day"], "main") == ["day"]
        load(restored, ["Otters swim well."], corpus="another")
        assert distil.update(restored, "main").built


def test_a_restore_overwrites_only_when_told_to(store, url, small):
    saved = all_answers(store)
    store.connection.execute("CREATE VIEW public.mine AS SELECT word FROM wordstill.word_vectors")
    db.add_space(store, "later", {"elm": [1, 0, 0]})
    changed = all_answers(store)
    with pytest.raises(db.InputError, match=r"not empty.*--replace"):
        db.restore(url, small)
    assert all_answers(store) == changed
    for _ in range(2):
        db.restore(url, small, replace=True)
        assert all_answers(store) == saved
    assert sorted(column(store, "TABLE public.mine")) == sorted(NOUNS)
    assert column(store, "SELECT count(*) FROM pg_tables WHERE tablename ~ '^(vectors_of|arriving)'") == [1]


def test_a_restore_replaces_what_a_killed_first_run_left(store, small, new_database):
    with db.open_store(url := new_database()) as other:
        other.connection.execute("INSERT INTO wordstill.space (name, recipe) VALUES ('killed', '{}')")
        db.restore(url, small, replace=True)
        assert all_answers(other) == all_answers(store)


def test_a_restore_that_must_wait_holds_up_no_reader(store, url, small, set_constant):
    set_constant("wordstill.db.locks.SECONDS_BEFORE_MESSAGE", 0.1)
    with connect(url) as slow, slow.transaction():
        slow.execute("SELECT FROM wordstill.word_vectors")
        restoring = start("db", "restore", small, "--replace", db=url)
        assert any("Waiting for another client" in line for line in restoring.stderr)
        store.connection.execute("SET lock_timeout = '10s'")
        assert query.vector(store, "otter")
    restoring.communicate()
    assert restoring.returncode == 0


def rewritten(path, **members):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(new_path := path.with_suffix(".new"), "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.partition(".")[0], lambda content: content)(old.read(name)))
    return new_path


def test_a_bad_file_changes_nothing(store, url, small, write):
    before, whole = all_answers(store), small.read_bytes()

    def flipped(member, offset):
        place = zipfile.ZipFile(small).getinfo(member).header_offset + offset
        return write("flipped.backup", whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])

    for make, message in [
        (lambda: write("notes.txt", "Not a backup."), "not a backup"),
        (lambda: write("cut.backup", whole[:-100]), "cut short"),
        (partial(flipped, "sentence", 200), "damaged.*Nothing has changed"),
        *((partial(flipped, "manifest.json", offset), "not a backup") for offset in range(30, 90)),
        (lambda: rewritten(small, word=lambda content: content[:-9]), "damaged"),
        (
            lambda: rewritten(small, manifest=lambda text: json.dumps(json.loads(text) | {"format": "9999"})),
            "newer",
        ),
    ]:
        with pytest.raises(db.WordstillError, match=message):
            db.restore(url, make(), replace=True)
        assert all_answers(store) == before
    with pytest.raises(db.InputError, match="not an earlier backup"):
        db.backup(url, write("thesis.txt", "Years of work."))
    small.chmod(0o644)
    assert db.backup(url, small) > 0 and small.stat().st_mode & 0o077 == 0


def test_a_backup_of_an_older_format_is_migrated(store, url, new_database, tmp_path):
    with connect(old := new_database("")) as connection:
        schema.migrate(connection, "0006")
        with db.open_store(new_database()) as current:
            load(current, ["Otters swim well."])
            for table in ("corpus", "document", "sentence", "token", "token_count", "word", "posting"):
                # This leaves out the columns that the old format lacks.
                (rows,) = column(current, f"SELECT json_agg(t)::text FROM wordstill.{table} AS t")
                connection.execute(
                    f"INSERT INTO wordstill.{table} OVERRIDING SYSTEM VALUE "
                    f"SELECT * FROM json_populate_recordset(NULL::wordstill.{table}, %s)",
                    [rows],
                )
    db.backup(old, path := tmp_path / "old.backup")
    store.connection.execute("CREATE VIEW public.mine AS TABLE wordstill.words")
    with pytest.raises(db.StoreError, match=r"drop your .*mine"):
        db.restore(url, path)
    store.connection.execute("DROP VIEW public.mine")
    db.restore(url, path)
    assert db.status(url)["format"] == schema.known_versions()[-1]
    assert [row["sentence"] for row in query.mentions(store, "otters")] == ["Otters swim well."]


def test_the_documented_grants_let_a_role_read_later_spaces_and_write_nothing(store, url, new_role, tmp_path):
    role = new_role()
    (grants,) = re.findall(
        r"```sql\n(GRANT.*?)```", (ROOT / "docs/reference/store.md").read_text(), re.DOTALL
    )
    store.connection.execute(grants.replace("reader", role).replace("ada", "postgres"))
    load(store, invented_sentences(60))
    distil.baseline(store, "counts", name="main", words=NOUNS)
    with db.open_store(url_with(url, user=role)) as reader:
        assert all_answers(reader) == all_answers(store)
        assert query.thesaurus(reader, "otter", why=True) == query.thesaurus(store, "otter", why=True)
        with pytest.raises(db.StoreError, match="cannot write"):
            distil.remove_space(reader, "main")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.connection.execute("DELETE FROM wordstill.space")
    assert db.backup(url_with(url, user=role), tmp_path / "by-reader.backup") > 0


@pytest.mark.parametrize("version", ["0005", "0009", schema.known_versions()[-1]])
def test_a_backup_has_every_table_of_its_own_format_and_none_of_the_users(new_database, tmp_path, version):
    with connect(url := new_database("")) as connection:
        schema.migrate(connection, version)
        listed = "SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'wordstill'"
        tables = set(connection.execute(listed).fetchone()[0]) - {"alembic_version", "retired_vectors"}
        connection.execute("CREATE TABLE wordstill.mine ()")
    db.backup(url, path := tmp_path / "store.backup")
    assert set(zipfile.ZipFile(path).namelist()) == tables | {"manifest.json"}


def test_running_out_of_locks_names_the_setting(store):
    many = "SELECT count(pg_advisory_xact_lock(number)) FROM generate_series(1, 1000000) AS number"
    with pytest.raises(db.StoreError, match="Raise its max_locks_per_transaction"), store:
        store.connection.execute(many)
