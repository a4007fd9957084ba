"""Stand in for an executable: have the server of `warm_programs.py` run the command, and end as it does.

This file starts for every command, so it imports little.
"""

import marshal
import os
import signal
import socket
import sys


class Command:
    """A command that the server in `folder` has started. It is killed if its connection closes."""

    def __init__(self, folder, arguments, streams=(0, 1, 2)):
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.connect(f"{folder}/socket")
        socket.send_fds(self.connection, [b"."], streams)
        self.connection.sendall(marshal.dumps([arguments, os.getcwd(), dict(os.environ)]))  # noqa: PTH109
        self.pid = self._receive()

    def wait(self, seconds=None):
        """Return the exit status, or minus the signal that killed it. Raise TimeoutError if it goes on."""
        self.connection.settimeout(seconds)
        status = self._receive()
        self.connection.close()
        return status

    def _receive(self):
        if not (message := self.connection.recv(4)):
            raise ConnectionError("The server of the warm programs has gone.")
        return int.from_bytes(message, signed=True)


if __name__ == "__main__":
    command = Command(sys.argv[0].rpartition("/")[0], sys.argv)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: os.kill(command.pid, number))
    status = command.wait()
    os._exit(status if status >= 0 else 128 - status)
