"""Stand-ins for the executables that fork from one process, which has done their slow imports already.

Each run is still a process of its own, with the caller's arguments, streams, folder and environment.
Tests of start-up, signals and lazy imports use the real executables.
"""

import atexit
import json
import os
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import contextmanager
from importlib import import_module, reload
from pathlib import Path
from tempfile import TemporaryDirectory

PRELOADED = [
    *(f"wordstill.{program}.cli" for program in ("db", "ingest", "distil", "query")),
    "wordstill.db.maintenance.restoring",
    "wordstill.distil.upkeep.adding",
    "wordstill.distil.encoder.batches",
    "wordstill.ingest.corpus.topics",
    "transformers.models.bert.modeling_bert",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.auto.modeling_auto",
    "gensim.models",
    "alembic.command",
]
_CLIENT = """\
#!{python} -IS
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit((server.recv(1) or [1])[0])
"""


@contextmanager
def warm_programs():
    """Yield a folder of the stand-ins."""
    with TemporaryDirectory() as name, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{name}/socket")
        listener.listen()
        for program in (Path(name, one) for one in ("wordstill", "db", "ingest", "distil", "query")):
            program.write_text(_CLIENT.format(python=sys.executable, address=address))
            program.chmod(0o700)
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            try:
                yield Path(name)
            finally:
                server.kill()


def _serve(listener):
    for module in PRELOADED:
        import_module(module)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as client:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                client.send(bytes([_run(client)]))
                os._exit(0)


def _run(client):
    """Become the command that the client asks for, and return its exit status."""
    for number, descriptor in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, errors="backslashreplace", closefd=False)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    sys.argv, folder, environment = json.loads(client.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    reload(sys.modules["huggingface_hub.constants"])  # It reads the environment once.
    status = 0
    try:
        import_module("wordstill.cli").main()
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
