"""Run the embedded server: one PostgreSQL cluster in a folder, reached over a private Unix socket."""

import fcntl
import hashlib
import logging
import os
import shutil
import signal
import stat
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote

import psutil

from wordstill.db.errors import StoreError
from wordstill.db.server import account
from wordstill.db.server.binaries import POSTGRES
from wordstill.db.server.password import Password
from wordstill.db.server.requirements import UNICODE_CTYPE

WAIT_SECONDS = 600  # Crash recovery after a large ingest takes minutes.
ORPHAN_WAIT_SECONDS = 60
SHUTDOWN_SECONDS = 60
WAL_SEGMENT_BYTES = 16 * 2**20
CLUSTER_BYTES = 50 * 2**20


log = logging.getLogger(__name__)


class Postmaster(NamedTuple):
    """Describes the server's main process, as recorded in `postmaster.pid`."""

    pid: int
    sockets: Path
    state: str


class EmbeddedServer:
    """Starts and stops the server of one folder.

    Every server process inherits a lock on `running.lock`, so the kernel says whether any is alive.
    `postmaster.pid` cannot: after a crash it may name an unrelated process.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / "pgdata"
        self.log = folder / "server.log"
        self.password = Password(folder, self.data)

    def start(self) -> str:
        """Create and start the server if need be, and return its URL, which holds the password."""
        with self._control_lock() as control_lock:
            if not self.data.exists():
                if any(
                    not path.name.startswith((".", "control.lock", "pgdata"))
                    for path in self.folder.iterdir()
                ):
                    log.warning("%s holds other files, and the store is made among them.", self.folder)
                self._create_cluster(control_lock)
            postmaster = self._wait_until_ready()
            url = f"postgresql://postgres@/wordstill?host={quote(str(postmaster.sockets))}&port=5432"
            return f"{url}&password={self.password.read() or self.password.renew(url, postmaster.pid)}"

    def is_running(self) -> bool:
        """Return whether any process of the server is alive."""
        if not self.data.exists():
            return False
        with self._control_lock():
            return self._is_alive()

    def stop(self) -> bool:
        """Stop the server, and return whether it was running."""
        if not self.data.exists():
            return False
        with self._control_lock():
            was_running, deadline = self._is_alive(), time.monotonic() + WAIT_SECONDS
            while self._is_alive():
                if postmaster := self._postmaster():
                    self._shut_down(postmaster)
                if time.monotonic() > deadline:
                    raise StoreError(f"The server did not stop. See {self.log}, then try again.")
                time.sleep(0.05)
            with suppress(OSError):
                self._socket_folder().rmdir()
            return was_running

    @contextmanager
    def _control_lock(self) -> Iterator[IO[str]]:
        """Hold the lock that lets only one command at a time inspect, create, start or stop the server."""
        try:
            self.folder.mkdir(mode=0o700 if os.geteuid() else 0o711, parents=True, exist_ok=True)
            lock = (self.folder / "control.lock").open("a")
        except OSError as error:
            raise StoreError(
                f"Cannot keep a store in {self.folder}: {error.strerror}. "
                "Give --db a folder that you can write to, or a postgresql:// URL."
            ) from None
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield lock

    def _is_alive(self) -> bool:
        with (self.folder / "running.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def _postmaster(self) -> Postmaster | None:
        """Read `postmaster.pid`, if it names a living postgres process."""
        try:
            lines = (self.data / "postmaster.pid").read_text().splitlines()
            process = psutil.Process(int(lines[0]))
            if process.name() == "postgres" and process.status() != psutil.STATUS_ZOMBIE:
                return Postmaster(process.pid, Path(lines[4]), lines[7].strip())
        except (OSError, IndexError, ValueError, psutil.Error):
            pass
        return None

    def _wait_until_ready(self) -> Postmaster:
        launched, began = False, time.monotonic()
        while True:
            postmaster = None
            if not self._is_alive():
                if launched:
                    self._check_disk_space(WAL_SEGMENT_BYTES)
                    raise StoreError(f"The server did not start. {self.log} ends:\n{self._log_tail()}")
                self._launch()
                launched = True
            elif (postmaster := self._postmaster()) and postmaster.state == "ready":
                if (postmaster.sockets / ".s.PGSQL.5432").exists():
                    return postmaster
                self._shut_down(postmaster)  # Its socket was deleted, and only a restart makes another.
            elif postmaster and postmaster.state == "stopping":
                self._shut_down(postmaster)
            if time.monotonic() - began > (WAIT_SECONDS if postmaster else ORPHAN_WAIT_SECONDS):
                raise StoreError(
                    f"The server of {self.folder} is running but does not answer. If another container or "
                    f"machine uses that folder, stop it there. {self.log} ends:\n{self._log_tail()}"
                )
            time.sleep(0.02)

    def _create_cluster(self, control_lock: IO[str]) -> None:
        programs = POSTGRES.program("postgres").parent
        unfinished = self.folder / "pgdata.new"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(mode=0o700)
        account.hand_to_server(unfinished)
        data = account.path_for_server(unfinished)
        initdb = [programs / "initdb", "-D", data, "--username=postgres", "--auth=reject", "--encoding=UTF8"]
        initdb += ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        initdb += [f"--lc-ctype={UNICODE_CTYPE}"]  # Full-text search goes by this, whatever the provider.
        single_user = [programs / "postgres", "--single", "-D", data, "postgres"]
        for command, script in [(initdb, ""), (single_user, "CREATE DATABASE wordstill\n")]:
            # The child inherits the lock, so the next command waits for an initdb whose parent was killed.
            done = subprocess.run(
                [str(part) for part in command],
                input=script,
                capture_output=True,
                text=True,
                pass_fds=[control_lock.fileno()],
                **account.process_options(unfinished),
            )
            if done.returncode:
                self._check_disk_space(CLUSTER_BYTES)
                raise StoreError(f"Could not create a store in {self.folder}:\n{done.stderr.strip()}")
        with (unfinished / "postgresql.conf").open("a") as settings:
            settings.write(_settings())
        unfinished.rename(self.data)

    def _launch(self) -> None:
        if self.data.stat().st_uid != account.server_uid():
            raise StoreError(
                f"{self.data} belongs to another user. Run the command as the user who made the store, "
                f"or hand it over: chown -R {account.server_uid()} on that folder."
            )
        sockets = self._make_socket_folder()
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        (sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
        server = [str(POSTGRES.program("postgres")), "-D", account.path_for_server(self.data)]
        server += ["-k", str(sockets), "-p", "5432", "-c", "listen_addresses="]
        with (self.folder / "running.lock").open("a") as running, self.log.open("a") as log:
            fcntl.flock(running, fcntl.LOCK_EX)
            # The shell exits at once, so that the server is no child of this process.
            subprocess.run(
                ["/bin/sh", "-c", '"$@" &', "sh", *server],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[running.fileno()],
                start_new_session=True,
                **account.process_options(self.data),
            )

    def _socket_folder(self) -> Path:
        """Return the temporary folder for the server's socket.

        A socket's path is limited to about 100 bytes, so it cannot be kept beside the data.
        """
        # The inode tells this store from a deleted one of the same name whose server still runs.
        identity = os.fsencode(f"{self.data}:{self.data.stat().st_ino}")
        parent = "/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir()
        return Path(parent, "wordstill-" + hashlib.sha256(identity).hexdigest()[:16])

    def _make_socket_folder(self) -> Path:
        sockets = self._socket_folder()
        with suppress(FileExistsError):
            sockets.mkdir(mode=0o700)
        found = sockets.lstat()
        ours = found.st_uid in (os.geteuid(), account.server_uid())
        if not (stat.S_ISDIR(found.st_mode) and ours and stat.S_IMODE(found.st_mode) == 0o700):
            raise StoreError(f"The socket folder {sockets} is open to other users. Remove it and try again.")
        account.hand_to_server(sockets)
        return sockets

    def _check_disk_space(self, needed: int) -> None:
        """Raise an error that blames a full disk, if fewer than `needed` bytes are free.

        The server's log cannot report this, since it is on the same disk.
        """
        if shutil.disk_usage(self.folder).free < needed:
            raise StoreError(
                f"The disk of {self.folder} is full. Free some space outside that folder, "
                "and run the command again. Finished work is kept."
            )

    def _log_tail(self) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])

    def _shut_down(self, postmaster: Postmaster) -> None:
        """Start a fast shutdown, or force an immediate one if that has taken too long.

        A fast shutdown can hang if it coincides with recovery from a backend's crash.
        """
        with suppress(FileNotFoundError, ProcessLookupError):
            if postmaster.state != "stopping":
                os.kill(postmaster.pid, signal.SIGINT)  # PostgreSQL's "fast" shutdown.
            elif time.time() - (self.data / "postmaster.pid").stat().st_mtime > SHUTDOWN_SECONDS:
                os.kill(postmaster.pid, signal.SIGQUIT)  # "Immediate": the next start replays the log.


def _settings() -> str:
    buffers_mb = min(max(psutil.virtual_memory().total // 8 // 2**20, 128), 4096)
    return f"""
# Wordstill
shared_buffers = {buffers_mb}MB
max_wal_size = 2GB
max_locks_per_transaction = 256  # A restore locks the tables of every space.
wal_level = minimal
max_wal_senders = 0
random_page_cost = 1.1
dynamic_shared_memory_type = mmap  # Containers allow only 64 MB of POSIX shared memory.
hnsw.iterative_scan = strict_order  # Without it a hand-written search stops at 40 rows.
log_checkpoints = off
log_error_verbosity = terse  # With the next line, keeps users' text out of the log.
log_min_error_statement = panic
"""
