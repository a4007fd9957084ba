"""Give the embedded server a password, and keep it in a file that only the store's owner can read."""

import hashlib
import os
import secrets
import signal
from contextlib import suppress
from pathlib import Path

from psycopg import sql

from wordstill.db.connection import connect
from wordstill.db.files import replacing

_ANY_LOGIN = "*:*:*:*:"  # Host, port, database and role, as in ~/.pgpass.


class Password:
    """The superuser's password for the server of one folder.

    `pg_hba.conf` holds a digest of the password that is in force. So one check finds a server that has none
    yet, a lost file, and a change that was cut short.
    """

    def __init__(self, folder: Path, data: Path) -> None:
        self.file = folder / "server.pgpass"
        self._rules = data / "pg_hba.conf"

    def read(self) -> str | None:
        """Return the password, or None if it is not in force, is lost, or is open to other users."""
        with suppress(OSError, UnicodeError):
            password = self.file.read_text().removeprefix(_ANY_LOGIN).strip()
            if not self.file.stat().st_mode & 0o077 and _digest(password) in self._rules.read_text():
                return password
        return None

    def renew(self, url: str, server_pid: int) -> str:
        """Give the running server a new password, and return it. Open connections are not disturbed."""
        password = secrets.token_hex(24)
        with replacing(self.file, private=True) as stream:
            stream.write(f"{_ANY_LOGIN}{password}\n".encode())
        rules = "local all all scram-sha-256\n"
        try:
            self._set_rules("local all postgres trust\n", server_pid)
            with connect(url) as connection:
                # Iterations protect a guessable password. Here they would only slow each connection.
                connection.execute("SET scram_iterations = 1")
                verifier = connection.pgconn.encrypt_password(password.encode(), b"", b"scram-sha-256")
                connection.execute(sql.SQL("ALTER ROLE postgres PASSWORD {}").format(verifier.decode()))
            rules += f"# Keep this digest of the password in {self.file.name}: {_digest(password)}\n"
        finally:
            self._set_rules(rules, server_pid)
        return password

    def _set_rules(self, rules: str, server_pid: int) -> None:
        # Written outside the data folder, in which the server's account could have put a link.
        draft = self.file.with_name(".pg_hba.conf")
        draft.write_text(rules)
        draft.chmod(0o644)  # Under root, the server is not its owner.
        draft.replace(self._rules)
        os.kill(server_pid, signal.SIGHUP)


def _digest(password: str) -> str:
    return hashlib.sha256(password.encode()).hexdigest()
