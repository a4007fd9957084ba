"""The views and functions of db/schema, and how a store follows their files."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psycopg
import pytest

from support import ROOT, column, restore_as_of, url_with, wait_for
from wordstill import db
from wordstill.db.connection import connect
from wordstill.db.server import definitions, schema

SHOUT = "CREATE OR REPLACE FUNCTION wordstill.shout({}) RETURNS {} LANGUAGE sql AS $$ SELECT {} $$;"
DESCRIPTION = """
    SELECT pg_get_functiondef(oid) FROM pg_proc
        WHERE pronamespace = 'wordstill'::regnamespace AND prokind = 'f'
    UNION ALL SELECT viewname || definition FROM pg_views
        WHERE schemaname = 'wordstill' AND viewname <> 'word_vectors'
    UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'wordstill' AND tablename !~ '^vectors_'
    UNION ALL SELECT conrelid::regclass || pg_get_constraintdef(oid) FROM pg_constraint
        WHERE connamespace = 'wordstill'::regnamespace AND conrelid::regclass::text !~ '[.]vectors_'
    UNION ALL SELECT concat_ws(' ', table_name, ordinal_position, column_name, udt_name, collation_name,
                               is_nullable, column_default)
        FROM information_schema.columns WHERE table_schema = 'wordstill' AND table_name !~ '^vectors_'
"""


@pytest.fixture
def files(monkeypatch):
    """The text of each file, for a test to edit as a later release would."""
    edited = dict(definitions.read_files())
    monkeypatch.setattr(definitions, "read_files", lambda: edited)
    return edited


def test_each_view_and_function_has_one_file_with_a_header(store):
    paths = list(definitions.FOLDER.rglob("*.sql"))
    stored = column(
        store,
        "SELECT viewname FROM pg_views WHERE schemaname = 'wordstill' "
        "UNION SELECT proname FROM pg_proc WHERE pronamespace = 'wordstill'::regnamespace",
    )
    assert sorted(path.stem for path in paths) == sorted(stored)
    for path in paths:
        text = path.read_text()
        assert text.startswith("-- "), path
        assert set(re.findall(r"CREATE OR REPLACE \w+ wordstill\.(\w+)", text)) == {path.stem}


def test_later_migrations_define_no_view_or_function():
    later = [path for path in (schema.MIGRATIONS / "versions").glob("0*") if path.name >= "0019"]
    defining = re.compile(r"CREATE (OR REPLACE )?(VIEW|FUNCTION|AGGREGATE)", re.IGNORECASE)
    assert later and [path.name for path in later if defining.search(path.read_text())] == []


@pytest.mark.parametrize(("release", "version"), [("61e4197", "0009"), ("9ed8bed", "0018")])
def test_an_upgraded_store_has_the_schema_of_a_new_one(store, new_database, release, version):
    earlier = new_database("")
    with connect(earlier) as old:
        schema.migrate(old, version)
    filled = new_database("")
    restore_as_of(max(version, "0010"), filled, ROOT / f"tests/release/{release}/store.backup")
    for url in (earlier, filled):
        with db.open_store(url, upgrade=True) as upgraded:
            assert sorted(column(upgraded, DESCRIPTION)) == sorted(column(store, DESCRIPTION))


def test_an_edited_file_reaches_the_store_and_keeps_the_users_views_and_grants(store, url, new_role, files):
    reader = new_role()
    db.add_space(store, "toy", {"elm": [1, 0]})
    store.connection.execute(
        "CREATE VIEW public.mine AS SELECT space, wordstill.is_built_round('a', 'b') FROM wordstill.spaces;"
        f"GRANT USAGE ON SCHEMA wordstill TO {reader}; GRANT SELECT ON wordstill.spaces TO {reader}"
    )
    files["spaces"] = files["spaces"].replace("AS space_id", "AS space_id, 7 AS added")
    files["is_built_round"] = (
        "CREATE OR REPLACE FUNCTION wordstill.is_built_round(longer text, word text) "
        "RETURNS boolean RETURN true"
    )
    with pytest.raises(db.StoreError, match="Run `db upgrade`"):
        db.open_store(url)
    db.upgrade(url)
    assert store.connection.execute("TABLE public.mine").fetchall() == [("toy", True)]
    with psycopg.connect(url_with(url, user=reader)) as limited:
        assert limited.execute("SELECT added FROM wordstill.spaces").fetchall() == [(7,)]
    assert definitions.find_outdated(store.connection) == set()


def test_a_function_can_come_change_its_signature_and_result_and_go(store, url, files):
    store.connection.execute("CREATE FUNCTION wordstill.my_own() RETURNS integer RETURN 1")
    signatures = (
        "SELECT oid::regprocedure || ' ' || prorettype::regtype FROM pg_proc "
        "WHERE proname IN ('shout', 'my_own') ORDER BY proname DESC"
    )
    for arguments, result in [("text", "text"), ("text", "integer"), ("", "integer")]:
        files["shout"] = SHOUT.format(arguments, result, f"1::{result}")
        db.upgrade(url)
        assert column(store, signatures)[:-1] == [f"wordstill.shout({arguments}) {result}"]
    del files["shout"]
    db.upgrade(url)
    assert column(store, signatures) == ["wordstill.my_own() integer"]


def test_a_faulty_file_changes_nothing(store, url, files):
    files["a_new_view"] = "CREATE OR REPLACE VIEW wordstill.a_new_view AS SELECT 1"
    files["shout"] = SHOUT.format("", "text", "no_such_column FROM wordstill.a_new_view")
    with pytest.raises(psycopg.errors.UndefinedColumn):
        db.upgrade(url)
    assert definitions.find_outdated(store.connection) == {"a_new_view", "shout"}


def test_those_who_read_all_tables_can_read_a_new_view(store, url, new_role, files):
    reader, other = new_role(), new_role()
    store.connection.execute(
        f"GRANT SELECT ON ALL TABLES IN SCHEMA wordstill TO {reader};"
        f"GRANT SELECT ON wordstill.spaces TO {other}"
    )
    files["a_new_view"] = "CREATE OR REPLACE VIEW wordstill.a_new_view AS SELECT 1"
    db.upgrade(url)
    may_read = "SELECT has_table_privilege('{}', 'wordstill.a_new_view', 'SELECT')"
    assert [column(store, may_read.format(role)) for role in (reader, other)] == [[True], [False]]


def test_a_changed_function_waits_for_no_reader_and_a_changed_view_holds_none_up(store, url, files, caplog):
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    asked = "SELECT neighbour FROM wordstill.spaces, wordstill.neighbours('elm', 1, space)"
    caplog.set_level("INFO", "wordstill")
    with ThreadPoolExecutor() as thread, pytest.MonkeyPatch.context() as patch, psycopg.connect(url) as idle:
        patch.setattr("wordstill.db.locks.SECONDS_BEFORE_MESSAGE", 0)
        idle.execute(asked)
        files["neighbours"] += "-- edited"
        thread.submit(db.upgrade, url).result(60)
        files["spaces"] += "-- edited"
        upgrading = thread.submit(db.upgrade, url)
        wait_for(lambda: f"pid {idle.info.backend_pid}" in caplog.text, 60)
        store.connection.execute("SET lock_timeout = 1")
        assert column(store, asked) == ["ash"] and not upgrading.done()
    upgrading.result()
    assert definitions.find_outdated(store.connection) == set()


def test_an_upgrade_gets_its_locks_while_clients_keep_reading_a_view(new_database):
    restore_as_of("0018", url := new_database(""), ROOT / "tests/release/9ed8bed/store.backup")
    asked = "SELECT count(*) FROM wordstill.spaces, wordstill.word_of('otters', space)"
    stop = Event()

    def read():
        with connect(url) as connection:
            return {connection.execute(asked).fetchone() for _ in iter(lambda: stop.wait(0.02), True)}

    with ThreadPoolExecutor() as threads:
        readers = [threads.submit(read) for _ in range(3)]
        try:
            threads.submit(db.upgrade, url).result(90)
        finally:
            stop.set()
    ((spaces,),) = set.union(*(reader.result() for reader in readers))
    assert spaces > 0
