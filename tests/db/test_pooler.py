"""Use the store through a real PgBouncer."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient
from psycopg.conninfo import conninfo_to_dict

from support import NOUNS, column, invented_sentences, load, run, wait_for
from wordstill import db, distil, query
from wordstill.db import locks
from wordstill.db.maintenance import backups
from wordstill.query.explorer.app import create_app

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
pytestmark = pytest.mark.skipif(not PROGRAM and not os.environ.get("CI"), reason="needs PgBouncer")


def answers(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True


@pytest.fixture
def url(new_database):
    """pgvector is off the search path here, so a look-up must set that anew in each transaction."""
    url = new_database("TEMPLATE template0")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
    return url


@pytest.fixture
def through_pooler(url):
    """Start PgBouncer with the given settings, and return the URL that leads through it."""
    server = conninfo_to_dict(url)
    with ExitStack() as stack:

        def start(**settings):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            folder.chmod(0o755)
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            settings |= {
                "listen_addr": "127.0.0.1",
                "listen_port": port,
                "unix_socket_dir": "",
                "auth_type": "any",
            }
            target = " ".join(f"{key}={server[key]}" for key in ("host", "port", "dbname", "user"))
            lines = [
                "[databases]",
                f"store = {target}",
                "[pgbouncer]",
                *(f"{k} = {v}" for k, v in settings.items()),
            ]
            (folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
            user = ["--user", "nobody"] if os.geteuid() == 0 else []
            pooler = stack.enter_context(
                subprocess.Popen([PROGRAM, "--quiet", *user, folder / "pgbouncer.ini"])
            )
            stack.callback(pooler.kill)
            pooled = f"postgresql://postgres@127.0.0.1:{port}/store"
            wait_for(lambda: answers(pooled), 20)
            return pooled

        yield start


@pytest.mark.parametrize("round_robin", [0, 1])
def test_in_transaction_mode_writers_refuse_and_look_ups_leave_nothing_behind(
    store, through_pooler, write, tmp_path, tiny_model, round_robin
):
    load(store, invented_sentences(60))
    distil.baseline(store, "counts", words=NOUNS, name="main")
    distil.index(store, model=tiny_model())
    pooled = through_pooler(pool_mode="transaction", server_round_robin=round_robin)
    with psycopg.connect(pooled) as first, psycopg.connect(pooled) as second:  # Now it has two processes.
        first.execute("SELECT 1"), second.execute("SELECT 1")
    for command in [
        ("ingest", "text", write("a.txt", "Otters swim well.")),
        ("distil", "update"),
        ("db", "prune"),
    ]:
        assert "pooler in transaction mode" in run(*command, db=pooled, succeeds=False).stderr
    with db.open_store(pooled) as reader:
        for look_up in (query.thesaurus, query.mentions, query.collocates, query.vector, query.neighbourhood):
            assert look_up(reader, "otter") == look_up(store, "otter")
        assert query.search(reader, "otters") == query.search(store, "otters") != []
        assert query.similarity(reader, "otter", "heron") == query.similarity(store, "otter", "heron")
        assert query.export(reader, tmp_path / "words.vec").words == len(NOUNS)
    assert db.backup(pooled, tmp_path / "store.backup")
    with TestClient(create_app(pooled), base_url="http://localhost") as client:
        assert client.get("/api/neighbours?word=otter").status_code == 200
    locks = "SELECT pid FROM pg_locks JOIN pg_database ON oid = database AND datname = current_database()"
    assert column(store, f"{locks} WHERE locktype = 'advisory'") == []
    changed = "SELECT name FROM pg_settings WHERE source = 'session' AND name !~ '^(appl|client_enc|transac)'"
    with psycopg.connect(pooled) as first, psycopg.connect(pooled) as second:
        assert first.execute(changed).fetchall() == second.execute(changed).fetchall() == []


def test_a_writer_outlasts_the_idle_limits_of_server_and_pooler(store, through_pooler, monkeypatch):
    monkeypatch.setattr("wordstill.db.connection.SECONDS_BETWEEN_PINGS", 0.1)
    store.connection.execute(f"ALTER DATABASE {store.connection.info.dbname} SET statement_timeout = '1s'")
    pooled = through_pooler(pool_mode="session", client_idle_timeout=1, idle_transaction_timeout=1)
    with db.open_store(pooled) as writer, locks.writing(writer.connection), db.open_store(pooled) as reader:
        with writer.connection.transaction(), reader.connection.transaction(force_rollback=True):
            time.sleep(2)
            with pytest.raises(psycopg.OperationalError):
                reader.connection.execute("SELECT 1")
        writer.connection.execute("SELECT pg_sleep(1.1)")


def test_in_transaction_mode_a_backup_lifts_the_timeouts_for_itself_alone(
    store, through_pooler, monkeypatch, tmp_path
):
    for name in ("statement_timeout", "idle_in_transaction_session_timeout"):
        store.connection.execute(f"ALTER DATABASE {store.connection.info.dbname} SET {name} = '1s'")
    pooled = through_pooler(pool_mode="transaction", default_pool_size=1)
    monkeypatch.setattr(backups, "_write", lambda connection, _: connection.execute("SELECT pg_sleep(1.1)"))
    db.backup(pooled, tmp_path / "store.backup")
    with psycopg.connect(pooled) as later:
        assert later.execute("SHOW statement_timeout").fetchone() == ("1s",)


@pytest.mark.parametrize("processes", [1, 5])
def test_in_session_mode_writers_work(through_pooler, processes):
    with db.open_store(through_pooler(pool_mode="session", default_pool_size=processes), jobs=1) as store:
        load(store, invented_sentences(60))
        assert distil.baseline(store, "counts", words=NOUNS).words == len(NOUNS)
