"""Run commands in forks of one process, which has loaded their libraries and word lists already.

Each run is still a process of its own, with the caller's arguments, streams, folder and environment.
Tests of start-up and of lazy imports use the real executables.
"""

import atexit
import gc
import json
import marshal
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
import weakref
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module, reload
from pathlib import Path
from tempfile import TemporaryDirectory

CONSTANTS = "WORDSTILL_TEST_CONSTANTS"  # The variable that holds what `set_constant` has changed.
STAGES = ("db", "ingest", "distil", "query")
LIBRARIES = [
    "alembic.command",
    "gensim.models",
    "rich.table",
    "rich.console",
    "tqdm",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.bert.modeling_bert",
    "transformers.models.deberta_v2.modeling_deberta_v2",
    "uvicorn",
    "wordstill.cli",
]


@contextmanager
def warm_programs(*, at_once=False):
    """Yield a folder of stand-ins for the executables. Unless `at_once`, loading waits for the first use."""
    stand_in = f"#!{sys.executable} -IS\n" + Path(__file__).with_name("stand_in.py").read_text()
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        for program in (Path(folder, name) for name in ("wordstill", *STAGES)):
            program.write_text(stand_in)
            program.chmod(0o700)
        command = [sys.executable, "-P", __file__, str(listener.fileno()), *(["--at-once"] * at_once)]
        with subprocess.Popen(command, pass_fds=[listener.fileno()], stdin=subprocess.PIPE) as server:
            try:
                yield Path(folder)
            finally:
                server.kill()


def _load():
    """Do the work that every command would do for itself."""
    gc.disable()
    import typer.main
    import wordfreq  # Before torch, since its import inspects every module that is loaded.
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    wordfreq.get_frequency_dict("en")
    DEFAULT_DICTIONARY_FACTORY.get_dictionary("en")
    for stage in STAGES:
        for module in pkgutil.walk_packages(
            import_module(f"wordstill.{stage}").__path__, f"wordstill.{stage}."
        ):
            import_module(module.name)
    for library in LIBRARIES:
        import_module(library)
    typer.main.get_command = cache(typer.main.get_command)
    for stage in STAGES:
        for command in typer.main.get_command(import_module(f"wordstill.{stage}.cli").app).commands.values():
            command.make_context(stage, [], resilient_parsing=True)
    for finalizer in weakref.finalize._registry:  # Or each fork would unregister torch's operators at exit.
        finalizer.atexit = False
    gc.freeze()  # Or each fork would copy every page that its collector visits.
    gc.enable()


def _serve(listener):
    """Start a command for each client, and send it the exit status. End when standard input does."""
    clients = {}
    endings, wake_up = socket.socketpair()
    wake_up.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake_up.fileno())
    while sys.stdin not in (ready := select.select([sys.stdin, listener, endings, *clients], [], [])[0]):
        for gone in clients.keys() & ready:
            os.kill(clients.pop(gone), signal.SIGKILL)
            gone.close()
        if endings in ready:
            endings.recv(4096)
            _report_endings(clients)
        if listener in ready:
            client = listener.accept()[0]
            with suppress(EOFError, ConnectionError):  # The client was killed already.
                streams = socket.recv_fds(client, 1, 3)[1]
                with client.makefile("rb") as request:
                    arguments, folder, environment = marshal.load(request)
                if not (pid := os.fork()):
                    try:
                        signal.set_wakeup_fd(-1)
                        for other in (listener, endings, wake_up, *clients):
                            other.close()
                        _become(arguments, folder, environment, streams)
                        os._exit(_run(client))
                    finally:
                        os._exit(1)
                clients[client] = pid
                for descriptor in streams:
                    os.close(descriptor)


def _report_endings(clients):
    with suppress(ChildProcessError):
        while (ending := os.waitpid(-1, os.WNOHANG))[0]:
            for client in [client for client, pid in clients.items() if pid == ending[0]]:
                del clients[client]
                with client, suppress(ConnectionError):
                    client.send(os.waitstatus_to_exitcode(ending[1]).to_bytes(4, signed=True))


def _become(arguments, folder, environment, streams):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, buffering, errors="backslashreplace", closefd=False)  # noqa: SIM115
        for number, (mode, buffering) in enumerate([("r", -1), ("w", -1), ("w", 1)])
    )
    sys.argv = arguments
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    reload(sys.modules["huggingface_hub.constants"])  # It reads the environment once.
    for name, value in json.loads(environment.get(CONSTANTS, "{}")).items():
        module, _, constant = name.rpartition(".")
        setattr(import_module(module), constant, value)


def _run(client):
    """Run the command, end it as Python would, and return its exit status."""
    cli, status = import_module("wordstill.cli"), 0
    dispatch = cli._dispatch

    def announce_and_dispatch():
        with client:  # Only now is the command ready for Ctrl-C.
            client.send(os.getpid().to_bytes(4))
        dispatch()

    cli._dispatch = announce_and_dispatch
    try:
        cli.main()
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


if __name__ == "__main__":
    with socket.socket(fileno=int(sys.argv[1])) as listening:
        if "--at-once" in sys.argv or listening in select.select([sys.stdin, listening], [], [])[0]:
            _load()
            _serve(listening)
