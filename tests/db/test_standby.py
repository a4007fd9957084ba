"""Use the store on a real hot standby."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient

from support import NOUNS, column, invented_sentences, load, run, wait_for
from wordstill import db, distil, query
from wordstill.db.server.binaries import POSTGRES
from wordstill.query.explorer.app import create_app

AS_SERVER = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
WORDS = "SELECT array_agg(word ORDER BY word) FROM wordstill.word_vectors WHERE space = 'toy'"


@pytest.fixture(scope="module")
def servers():
    """A store on a primary, and the URL of its standby. Each listens only on a socket in a private folder."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if AS_SERVER:
            shutil.chown(folder, "nobody")

        def call(program, *arguments):
            subprocess.run([POSTGRES.program(program), *arguments], check=True, **AS_SERVER)

        def start(name, port):
            settings = (
                f"-k {folder} -p {port} -c listen_addresses= -c fsync=off -c wal_receiver_status_interval=1"
            )
            call("pg_ctl", "start", "-D", folder / name, "-l", folder / f"{name}.log", "-o", settings)
            stack.callback(call, "pg_ctl", "stop", "-D", folder / name, "-m", "immediate")
            return f"postgresql://postgres@/postgres?host={folder}&port={port}"

        call("initdb", "--no-sync", "-E", "UTF8", "--locale", "C", "-U", "postgres", folder / "primary")
        primary = start("primary", 5432)
        call("pg_basebackup", "-d", primary, "-D", folder / "standby", "-R", "--no-sync", "-c", "fast")
        standby = start("standby", 5433)
        yield stack.enter_context(db.open_store(primary)), standby


def catch_up(store):
    (written,) = column(store, "SELECT pg_current_wal_lsn()")
    replayed = "SELECT true FROM pg_stat_replication WHERE replay_lsn >= %s"
    wait_for(lambda: column(store, replayed, written), 20)


def test_look_ups_work_and_writers_refuse(servers, tmp_path, tiny_model):
    store, standby = servers
    load(store, invented_sentences(60))
    distil.baseline(store, "counts", words=NOUNS, name="main")
    distil.judge(store, "main", pairs=0)
    distil.index(store, model=tiny_model())
    query.record_verdicts(store, [verdict := {"word": "otter", "neighbour": "lutra", "verdict": "accept"}])
    catch_up(store)
    with db.open_store(standby, create=False) as reader:
        names = "thesaurus neighbours mentions collocates concordance senses expansions embed neighbourhood"
        for look_up in (getattr(query, name) for name in names.split()):
            assert look_up(reader, "otter") == look_up(store, "otter")
        assert query.search(reader, "otters") == query.search(store, "otters") != []
        assert query.terms(reader) == query.terms(store)
        assert "lutra" in column(reader, "SELECT wordstill.expand('otter')::text")[0]
        assert query.export(reader, tmp_path / "words.vec").words == len(NOUNS)
        (accepted := tmp_path / "accept.txt").write_text("otter => kalan")
        assert {"kalan", "lutra"} <= set(query.synonyms(reader, accept=accepted)["otter"])
        with pytest.raises(db.StoreError, match="standby"):
            query.record_verdicts(reader, [verdict])
    assert db.backup(standby, tmp_path / "store.backup")
    with TestClient(create_app(standby), base_url="http://localhost") as client:
        assert client.get("/word?word=otter").status_code == 200
    assert "Connect to the primary" in run("distil", "update", db=standby, succeeds=False).stderr


@pytest.mark.parametrize("feedback", ["off", "on"])
def test_a_snapshot_on_the_standby_keeps_the_old_vectors(servers, feedback):
    store, standby = servers
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]}, replace=True)
    catch_up(store)
    with psycopg.connect(standby, autocommit=True) as reader:
        reader.execute(f"ALTER SYSTEM SET hot_standby_feedback = {feedback}")
        reader.execute("SELECT pg_reload_conf()")
        reports = "SELECT backend_xmin IS NOT NULL FROM pg_stat_replication"
        wait_for(lambda: column(store, reports) == [feedback == "on"], 20)
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        db.add_space(store, "toy", {"elm": [0, 1], "yew": [1, 1]}, replace=True)
        assert column(store, "SELECT name FROM wordstill.retired_vectors") == ["toy"]
        if feedback == "on":  # Without it, the standby itself may pause for the snapshot.
            catch_up(store)
        assert reader.execute(WORDS).fetchone() == (["ash", "elm"],)
        reader.execute("COMMIT")
        catch_up(store)
        assert reader.execute(WORDS).fetchone() == (["elm", "yew"],)
    if feedback == "off":
        store.connection.execute(
            "UPDATE wordstill.retired_vectors SET retired_at = now() - interval '2 hours'"
        )
    wait_for(lambda: db.prune(store) and not column(store, "TABLE wordstill.retired_vectors"), 20)
