"""Run a command in a process that can be interrupted, without paying for its imports each time."""

import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress

import psutil
import psycopg
from warm_programs import PRELOADED

from wordstill.cli import main

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(PRELOADED)


def _command(arguments, log, started):
    os.dup2(descriptor := os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
    os.dup2(descriptor, 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = arguments
    started.send(None)
    main()


def run_command(arguments, log, interrupt=None, after=None):
    """Return the exit status, the output, and the seconds that it ran."""
    ready, started = _context.Pipe(duplex=False)
    process = _context.Process(target=_command, args=[list(map(str, arguments)), log, started])
    process.start()
    ready.recv()
    began = time.monotonic()
    process.join(after)
    if interrupt and process.is_alive():
        with suppress(ProcessLookupError):
            interrupt(process.pid)
    process.join(300)
    assert process.exitcode is not None, "It hangs."
    return process.exitcode, log.read_text(), time.monotonic() - began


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
