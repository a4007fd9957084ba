"""Replacing a space must neither empty a reader's answer nor wait for a reader."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from templates import template

from support import ROOT, column, load, restore_as_of, start, url_with, wait_for
from wordstill import db, distil, ingest, query
from wordstill.db import locks
from wordstill.db.connection import connect
from wordstill.db.server import schema

OLD = {"elm": [1, 0], "ash": [1, 1], "oak": [0, 1]}
NEW = {"elm": [0, 1], "yew": [1, 1]}
WORDS = "SELECT array_agg(word ORDER BY word) FROM wordstill.word_vectors WHERE space = 'toy'"
NEAR = "SELECT array_agg(neighbour ORDER BY rank) FROM wordstill.neighbours('elm', 5, 'toy')"


@pytest.fixture(autouse=True)
def short_waits(set_constant):
    set_constant("wordstill.db.vector_tables.SECONDS_TO_WAIT_FOR_READERS", 0.05)
    set_constant("wordstill.db.locks.SECONDS_BEFORE_MESSAGE", 0.1)


@template(autouse=True)
def toy(store):
    db.add_space(store, "toy", OLD)


def vector_tables(store):
    return column(store, "SELECT count(*) FROM pg_tables WHERE tablename ~ '^vectors_of_space'")[0]


def ask(connection, question, **options):
    return connection.execute(question, **options).fetchone()[0]


@pytest.mark.parametrize("new", [NEW, {"elm": [0, 1, 1], "yew": [1, 1, 1]}])
def test_a_snapshot_keeps_the_old_vectors_until_it_ends(store, url, new):
    with psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        for _ in range(2):
            db.add_space(store, "toy", new, replace=True)
        assert (ask(reader, WORDS), ask(reader, NEAR)) == (["ash", "elm", "oak"], ["ash", "oak"])
        assert (ask(store.connection, WORDS), ask(store.connection, NEAR)) == (["elm", "yew"], ["yew"])
        assert vector_tables(store) == 3
    db.add_space(store, "other", OLD)
    assert vector_tables(store) == 2


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (NEAR.replace("'elm'", "'elm' || pg_advisory_lock(1)::text"), ["ash", "oak"]),
        (f"{WORDS} AND (SELECT pg_advisory_lock(1)::text) = ''", ["ash", "elm", "oak"]),
    ],
)
def test_a_running_statement_gives_the_old_answer(store, url, question, answer):
    with connect(url) as reader, ThreadPoolExecutor() as thread:
        with connect(url) as holder:
            holder.execute("SELECT pg_advisory_lock(1)")
            asked = thread.submit(ask, reader, question)
            wait_for(lambda: column(store, "SELECT true FROM pg_stat_activity WHERE wait_event = 'advisory'"))
            db.add_space(store, "toy", NEW, replace=True)
        assert asked.result() == answer


def test_an_idle_transaction_holds_up_no_writer_and_its_prepared_statement_still_answers(store, url):
    db.add_space(store, "other", OLD)
    with psycopg.connect(url) as idle:
        assert ask(idle, WORDS, prepare=True) == ["ash", "elm", "oak"]
        for name in ("other", "toy"):
            db.add_space(store, name, NEW, replace=True)
        assert ask(idle, WORDS, prepare=True) == ["ash", "elm", "oak"]
        idle.commit()
        assert ask(idle, WORDS, prepare=True) == ["elm", "yew"]


def test_a_client_of_neighbours_does_not_even_hold_up_a_new_width(store, url):
    with psycopg.connect(url) as idle:
        assert ask(idle, NEAR) == ["ash", "oak"]
        db.add_space(store, "toy", {"elm": [0, 1, 1], "yew": [1, 1, 1]}, replace=True)
        assert ask(idle, NEAR) == ["yew"]


def test_a_role_with_rights_on_the_view_alone_can_search_a_later_space(store, url, new_role):
    role = new_role()
    store.connection.execute(
        f"GRANT USAGE ON SCHEMA wordstill TO {role}; GRANT SELECT ON ALL TABLES IN SCHEMA wordstill TO {role}"
    )
    db.add_space(store, "toy", NEW, replace=True)
    with connect(url_with(url, user=role)) as reader:
        assert (ask(reader, WORDS), ask(reader, NEAR)) == (["elm", "yew"], ["yew"])


def test_an_ordinary_role_sees_the_snapshots_of_other_roles(new_database, new_role):
    admin, role = new_database("TEMPLATE template0"), new_role()
    with connect(admin) as reader:
        reader.execute(f"CREATE EXTENSION vector; CREATE SCHEMA wordstill AUTHORIZATION {role}")
        with db.open_store(url_with(admin, user=role)) as own:
            db.add_space(own, "toy", OLD)
            reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            db.add_space(own, "toy", NEW, replace=True)
        assert ask(reader, WORDS) == ["ash", "elm", "oak"]


@pytest.mark.parametrize("command", [["db", "upgrade"], ["ingest", "vectors", "{wider}"]])
def test_a_writer_that_must_wait_names_the_pid_and_queues_no_reader(url, new_database, write, command):
    if command[0] == "db":
        with connect(url := new_database("")) as connection:
            schema.migrate(connection, "0009")
    arguments = [part.format(wider=write("wider.vec", "elm 1 2 3\nash 3 2 1\n")) for part in command]
    with psycopg.connect(url) as idle, connect(url) as other:
        idle.execute("TABLE wordstill.word_vectors")
        writer = start(*arguments, db=url)
        assert any(f"pid {idle.info.backend_pid}" in line for line in writer.stderr)
        other.execute("SET lock_timeout = '1ms'")
        for _ in range(30):
            other.execute("TABLE wordstill.word_vectors; TABLE wordstill.spaces")
            time.sleep(0.03)
    writer.communicate()
    assert writer.returncode == 0


@pytest.mark.parametrize("delete", [lambda store: ingest.erase_documents(store, "toy", ["A"]), db.prune])
def test_erasure_and_pruning_wait_for_a_snapshot_and_drop_its_tables(store, url, caplog, delete):
    load(store, {"A": ["The ash stood by the oak."], "B": ["The elm stood alone."]})
    with psycopg.connect(url) as reader, caplog.at_level(logging.INFO, "wordstill"):
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        db.add_space(store, "toy", NEW, replace=True)
        (deleting := threading.Thread(target=delete, args=[store])).start()
        wait_for(lambda: f"pid {reader.info.backend_pid}" in caplog.text, 20)
        assert ask(reader, WORDS) == ["ash", "elm", "oak"]
        # It holds the store's lock, so no restore can give the tables' names to others meanwhile.
        held = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = %s"
        assert reader.execute(held, [store.connection.info.backend_pid]).fetchone()[0] > 0
    deleting.join()
    assert vector_tables(store) == 1


@pytest.mark.parametrize("delete", [lambda store: ingest.erase_documents(store, "toy", ["A"]), db.prune])
def test_an_idle_snapshot_delays_erasure_and_pruning_only_briefly(store, url, caplog, monkeypatch, delete):
    monkeypatch.setattr("wordstill.db.vector_tables.SECONDS_TO_WAIT_WHEN_DELETING", 0.1)
    load(store, {"A": ["The ash stood by the oak."], "B": ["The elm stood alone."]})
    with psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        db.add_space(store, "toy", NEW, replace=True)
        delete(store)
        assert "Run `db prune` again" in caplog.text and ask(reader, WORDS) == ["ash", "elm", "oak"]
    db.prune(store)
    assert vector_tables(store) == 1


@pytest.mark.parametrize("level", ["REPEATABLE_READ", "SERIALIZABLE"])
def test_a_snapshot_keeps_its_relations_expansions_and_verdicts(store, url, level):
    questions = [
        "SELECT array_agg((rank, neighbour, relation)::text) FROM wordstill.thesaurus WHERE word = 'elm'",
        "SELECT array_agg((expansion, weight)::text) FROM wordstill.expansions('elm')",
        "SELECT wordstill.expand('elm', 'simple')::text",
        "SELECT array_agg(neighbour ORDER BY neighbour) FROM wordstill.verdicts",
    ]

    def rebuild(vectors, accepted):
        db.add_space(store, "toy", vectors, replace=True)
        distil.judge(store, pairs=0)
        query.record_verdicts(store, [{"word": "elm", "neighbour": accepted, "verdict": "accept"}])
        return [ask(store.connection, question) for question in questions]

    before = rebuild(OLD | {"elms": [9, 1]}, "ulmus")
    with psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel[level]
        reader.execute("SELECT 1")
        after = rebuild(NEW, "wych")
        assert [ask(reader, question) for question in questions] == before
    assert all(old and new and old != new for old, new in zip(before, after, strict=True))


def test_a_migration_waits_for_no_client_whose_tables_it_leaves_alone(new_database, monkeypatch):
    restore_as_of("0016", url := new_database(""), ROOT / "tests/release/61e4197/store.backup")
    search = (
        "SELECT (array_agg(neighbour), wordstill.expand('otter'))::text FROM wordstill.neighbours('otter')"
    )
    with connect(url) as owner, ThreadPoolExecutor() as thread, psycopg.connect(url) as idle:
        idle.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        before = ask(idle, search)
        thread.submit(schema.migrate, owner, "0018").result(60)  # The next one alters the table of spaces.
        assert ask(idle, search) == before and "kettle" in before


def test_a_writer_that_waits_for_another_names_its_pid(store, url):
    with locks.writing(store.connection):
        pruning = start("db", "prune", db=url)
        assert any(f"pid {store.connection.info.backend_pid} " in line for line in pruning.stderr)
    pruning.communicate()
    assert pruning.returncode == 0


def test_a_backup_leaves_out_retired_tables_and_a_restore_drops_them(store, url, tmp_path):
    with psycopg.connect(url) as idle:
        ask(idle, WORDS)
        db.add_space(store, "toy", NEW, replace=True)
        db.backup(url, tmp_path / "store.backup")
    db.restore(url, tmp_path / "store.backup", replace=True)
    assert vector_tables(store) == 1 and query.vector(store, "elm") == [0, 1]
