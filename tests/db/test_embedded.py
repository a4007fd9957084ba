import json
import re
import shutil
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from support import (
    column,
    dump,
    folder_in_memory,
    load,
    page,
    run,
    start,
    stored_sentences,
    url_with,
    wait_for,
)
from wordstill import db
from wordstill.db.server import embedded
from wordstill.db.server.embedded import EmbeddedServer


@pytest.fixture
def folder():
    with folder_in_memory() as parent:
        yield (path := parent / ("a deep folder " + "x" * 150) / "store")
        db.stop(path)


@pytest.fixture(scope="module")
def stopped_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("stopped") / "store"
    with db.open_store(path) as store:
        load(store, {"A": ["An otter swam by the mill."]})
    db.stop(path)
    return path


@pytest.fixture
def existing(folder, stopped_store):
    """A store with one sentence, for the tests that are not about making one."""
    folder.parent.mkdir()
    subprocess.run(
        ["cp", "-Rp", stopped_store, folder], check=True
    )  # It keeps the server's account as owner.
    return folder


def postmaster(folder):
    return psutil.Process(int((folder / "pgdata" / "postmaster.pid").read_text().split()[0]))


def crash(folder):
    server = postmaster(folder)
    for process in [server, *server.children()]:
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: not EmbeddedServer(folder).is_running())


def test_life_of_a_server_in_a_deep_closed_folder(folder):
    (closed := folder.parent.parent).chmod(0o700)
    assert db.status(folder)["state"] == "not created"
    assert not folder.exists()
    url = run("db", "url", db=folder).stdout.strip()
    assert postmaster(folder).uids().effective != 0
    assert stat.S_IMODE(closed.stat().st_mode) == 0o700
    sockets = Path(conninfo_to_dict(url)["host"])
    assert len(str(sockets)) < 80 and stat.S_IMODE(sockets.stat().st_mode) == 0o700
    assert run("db", "psql", "-Atc", "SHOW listen_addresses", db=folder).stdout == "\n"
    assert json.loads(run("db", "status", "--format", "json", db=folder).stdout)[0]["state"] == "running"
    assert db.stop(folder) and not db.stop(folder)
    assert db.status(folder)["state"] == "stopped"
    assert db.url(folder) == url


def assert_only_the_owner_gets_in(folder):
    """Return the password."""
    url, file = db.url(folder), folder / "server.pgpass"
    assert (file.stat().st_uid, stat.S_IMODE(file.stat().st_mode)) == (folder.stat().st_uid, 0o600)
    for guess, refusal in [("", "no password supplied"), ("postgres", "authentication failed")]:
        with pytest.raises(psycopg.OperationalError, match=refusal):
            psycopg.connect(url_with(url), password=guess)
    psycopg.connect(url).close()
    return file.read_text().split(":")[-1].strip()


@pytest.mark.usefixtures("existing")
def test_the_server_has_a_password_that_is_never_shown(folder, monkeypatch):
    password = assert_only_the_owner_gets_in(folder)
    monkeypatch.setenv("PGPASSWORD", "of another server")
    psycopg.connect(db.url(folder)).close()
    with start("db", "psql", "-At", db=folder, stdin=subprocess.PIPE, real=True) as psql:
        print("SELECT 6 * 7;", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "42\n"
        shown = [process.cmdline() for process in psutil.Process(psql.pid).children()]
        shown += psql.communicate()
    shown += [db.url(folder), db.status(folder), (folder / "server.log").read_text()]
    assert "--dbname" in str(shown) and len(password) > 30 and password not in str(shown)

    for mishap in (Path.unlink, lambda file: file.chmod(0o644), lambda file: file.write_text("junk")):
        mishap(folder / "server.pgpass")
        assert assert_only_the_owner_gets_in(folder) != password


@pytest.mark.usefixtures("existing")
def test_a_running_server_of_an_earlier_release_gets_a_password_and_the_remedy_for_its_locale(folder, caplog):
    found = "SELECT count(*) FROM note WHERE words @@ 'tuple & row'"
    with db.open_store(folder) as store:
        assert column(store, "SELECT to_tsvector('simple', '“tuple” row—even')") == [
            "'even':3 'row':2 'tuple':1"
        ]
        assert db.status(folder) and "LC_CTYPE" not in caplog.text
        store.connection.execute("UPDATE pg_database SET datctype = 'C'; ALTER ROLE postgres PASSWORD NULL")
        (folder / "server.pgpass").unlink()
        (folder / "pgdata" / "pg_hba.conf").write_text("local all all trust\n")
        store.connection.execute("SELECT pg_reload_conf()")
    with psycopg.connect(url_with(store.url), autocommit=True) as earlier:
        earlier.execute(
            "CREATE TABLE note (body text, words tsvector GENERATED ALWAYS AS (to_tsvector('simple', body)) "
            "STORED); INSERT INTO note VALUES ('“tuple” row—even')"
        )
        assert_only_the_owner_gets_in(folder)
        assert earlier.execute(found).fetchone() == (0,)

    assert db.status(folder) and db.upgrade(folder)
    by_status, by_upgrade = re.findall(r"`db psql`: (.*;)", caplog.text)
    assert by_status == by_upgrade and db.psql(folder, ["-c", by_status]) == 0
    caplog.clear()
    with db.open_store(folder, upgrade=True) as store:
        store.connection.execute("UPDATE note SET body = body")
        assert column(store, found) == [1] and not caplog.text


@pytest.mark.usefixtures("existing")
def test_restarts_after_a_crash_whatever_the_pid_file_names(folder):
    with db.open_store(folder) as store:
        load(store, ["Otters swim well."])
    crash(folder)
    db.start(folder)
    crash(folder)
    with subprocess.Popen(["sleep", "120"]) as unrelated:
        pid_file = folder / "pgdata" / "postmaster.pid"
        pid_file.write_text(f"{unrelated.pid}\n" + pid_file.read_text().partition("\n")[2])
        assert not db.stop(folder)
        during_recovery = [start("query", "mentions", "otters", db=folder) for _ in range(2)]
        assert all("Otters swim well." in command.communicate()[0] for command in during_recovery)
        assert unrelated.poll() is None
        unrelated.kill()


def test_commands_that_race_on_a_new_folder_share_one_server(folder):
    commands = [start("db", "url", db=folder) for _ in range(3)]
    outputs = {command.communicate()[0] for command in commands}
    assert [command.returncode for command in commands] == [0, 0, 0]
    assert len(outputs) == 1
    assert (folder / "server.log").read_text().count("ready to accept") == 1


def test_a_command_killed_while_it_creates_the_store_is_finished_by_the_next(folder):
    with start("db", "start", db=folder, real=True) as first:
        wait_for((folder / "pgdata.new" / "PG_VERSION").exists)
        first.kill()
    with db.open_store(folder) as store:
        assert column(store, "SELECT count(*) FROM wordstill.spaces") == [0]


@pytest.mark.parametrize("command", [db.stop, db.start])
@pytest.mark.usefixtures("existing")
def test_a_shutdown_that_hangs_is_ended(folder, monkeypatch, command):
    monkeypatch.setattr(embedded, "SHUTDOWN_SECONDS", 0.2)
    with db.open_store(folder) as store:
        load(store, {"A": ["An otter swam by the weir."]})
    server = postmaster(folder)
    (stuck := next(child for child in server.children() if "checkpointer" in child.cmdline()[0])).suspend()
    server.send_signal(signal.SIGINT)
    wait_for(lambda: "stopping" in (folder / "pgdata" / "postmaster.pid").read_text())
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(command, folder)
        try:
            wait_for(lambda: "immediate shutdown request" in (folder / "server.log").read_text())
        finally:
            with suppress(psutil.NoSuchProcess):
                stuck.kill()  # As PostgreSQL itself would, five seconds after that request.
        done.result()
    with db.open_store(folder) as store:
        assert postmaster(folder) != server
        assert column(store, "SELECT text FROM wordstill.sentences") == ["An otter swam by the weir."]


@pytest.mark.usefixtures("existing")
def test_a_deleted_socket_is_made_again(folder):
    shutil.rmtree(conninfo_to_dict(db.url(folder))["host"])
    with db.open_store(folder) as store:
        assert column(store, "SELECT 1") == [1]


def test_a_broken_locale_still_gives_utf8(folder, write):
    path = write("dump.xml", dump(page("Elan", "Élan matters.")))
    broken = {"LC_ALL": "xx_YY.UTF-8", "LANG": "", "PGCLIENTENCODING": "LATIN1"}
    run("ingest", "wikipedia", path, db=folder, env=broken)
    assert "Élan matters." in run("query", "mentions", "élan", db=folder, env=broken).stdout
    with db.open_store(folder) as store:
        assert stored_sentences(store) == ["Élan matters."]
        assert column(store, "SHOW server_encoding") == ["UTF8"]


def test_a_file_is_not_a_store(write):
    with pytest.raises(db.StoreError, match="Give --db a folder"):
        db.open_store(write("notes.txt", "x"))


def test_a_look_up_in_a_mistyped_folder_creates_nothing(folder):
    assert str(folder) in run("query", "thesaurus", "music", db=folder, succeeds=False).stderr
    assert not folder.exists()


@pytest.fixture
def small_disk(tmp_path):
    """A folder on a disk of its own, and a function that sets the disk's size."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount")

    def leave_free(megabytes):
        size = shutil.disk_usage(disk).used + megabytes * 2**20 + 4096
        subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)

    yield disk / "store", leave_free
    db.stop(disk / "store")
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk):
    folder, leave_free = small_disk
    leave_free(10)
    with pytest.raises(db.StoreError, match=r"The disk of .* is full"):
        db.start(folder)
    leave_free(200)
    with db.open_store(folder) as store:
        load(store, {"A": ["An otter swam by the mill."]})
    leave_free(1)
    with pytest.raises(db.StoreError, match="disk is full"), db.open_store(folder) as store:
        store.connection.execute("SELECT pg_logical_emit_message(true, 'filler', repeat('x', 50000000))")
    wait_for(lambda: not EmbeddedServer(folder).is_running())
    with pytest.raises(db.StoreError, match=r"The disk of .* is full"):
        db.start(folder)
    leave_free(200)
    with db.open_store(folder) as store:
        assert column(store, "SELECT text FROM wordstill.sentences") == ["An otter swam by the mill."]
