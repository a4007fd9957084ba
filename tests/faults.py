"""Run a command, and interrupt it or its server."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
from stand_in import Command

from support import WARM_PROGRAMS, wait_for

_PAUSE = """
    CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_advisory_xact_lock(1) FROM wordstill.{table} HAVING count(*) >= {rows};
        RETURN NULL;
    END $$;
    CREATE TRIGGER pause BEFORE INSERT ON wordstill.{table} EXECUTE FUNCTION pause()
"""


def run_command(arguments, log, interrupt=None, after=300):
    """Return the exit status, the output, and the seconds that it ran."""
    with Path(os.devnull).open() as nothing, log.open("w") as output:
        streams = [nothing.fileno(), output.fileno(), output.fileno()]
        command = Command(os.environ[WARM_PROGRAMS], list(map(str, arguments)), streams)
    began = time.monotonic()
    try:
        status = command.wait(after)
    except TimeoutError:
        assert interrupt, "It hangs."
        with suppress(ProcessLookupError):
            interrupt(command.pid)
        status = command.wait(300)
    return status, log.read_text(), time.monotonic() - began


def kill_at(table, rows, arguments, url, meanwhile=lambda: None):
    """Run a command, and kill it when it adds to a table that has `rows` rows. Return its worker processes.

    A trigger holds it still at that point, so that a small input will do.
    """

    def is_paused():
        meanwhile()
        waiting = "SELECT FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))"
        return holder.execute(waiting).rowcount

    with psycopg.connect(url, autocommit=True) as holder:
        holder.execute(_PAUSE.format(table=table, rows=rows))
        holder.execute("SELECT pg_advisory_lock(1)")
        command = Command(os.environ[WARM_PROGRAMS], [*map(str, arguments), "--db", url])
        wait_for(is_paused)
        workers = psutil.Process(command.pid).children()
        os.kill(command.pid, signal.SIGKILL)
        assert command.wait() == -signal.SIGKILL
        holder.execute("SELECT pg_advisory_unlock(1)")
        holder.execute("DROP FUNCTION pause CASCADE")
    return workers


def interruptions(folder, administrator_url):
    """Ways to interrupt a client of the embedded server in `folder`, by name."""

    def kill_server(_):
        postmaster = psutil.Process(int((folder / "pgdata/postmaster.pid").read_text().split()[0]))
        postmaster.suspend()
        for process in (processes := [*postmaster.children(), postmaster]):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for process in processes:  # Until they have gone, the server still seems to be running.
            with suppress(psutil.NoSuchProcess):
                while process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.005)

    def cut_connections(pid):
        cut = (
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'trial' AND usesysid > 0"
        )
        with psycopg.connect(administrator_url, autocommit=True) as connection:
            while not connection.execute(cut).fetchall() and psutil.pid_exists(pid):
                time.sleep(0.005)  # It has not connected yet.

    return {
        "client killed": lambda pid: os.kill(pid, signal.SIGKILL),
        "server killed": kill_server,
        "Ctrl-C": lambda pid: os.kill(pid, signal.SIGINT),
        "connection lost": cut_connections,
    }
