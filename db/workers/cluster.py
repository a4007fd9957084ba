"""Run work on a Ray cluster.

Ray schedules the tasks, and retries those whose worker or node has died.
"""

import logging
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from wordstill.db.console.progress import counted
from wordstill.db.errors import InputError, WordstillError
from wordstill.db.workers.local import Label, Result, Tasks, in_order

CONNECT_SECONDS = 10
RETRIES = 5

_KEPT = "Finished work is kept, and the same command goes on from there."

log = logging.getLogger(__name__)


class Cluster:
    """Connects to a Ray cluster and runs tasks on it.

    If the program has already called `ray.init`, that connection is used.
    """

    def __init__(self, address: str) -> None:
        if not find_spec("ray"):
            raise InputError("--ray needs Ray. Install it with: pip install ray")
        import ray

        if not ray.is_initialized():
            _connect(address)
        resources = ray.cluster_resources()
        self.cores, self.gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))

    def has_gpus_for(self, device: str) -> bool:
        """Tell whether a model should run on the cluster's GPUs, given the option `--device`."""
        return self.gpus > 0 and device.startswith(("auto", "cuda"))

    def map_in_order(
        self, work: Callable[..., Result], tasks: Tasks[Label], *, on_gpus: bool = False
    ) -> Iterator[tuple[Label, Result]]:
        """Run `work` for each (label, arguments) on the cluster, and yield (label, result) in order.

        Each task gets one core, or one GPU.
        """
        import ray
        from ray.exceptions import RayError

        # Ray would otherwise start a new process, and so load the model again, for each task on a GPU.
        remote = ray.remote(num_gpus=int(on_gpus), max_calls=0, max_retries=RETRIES)(_on_node)
        driver_version = version("wordstill")

        def submit(*arguments: Any) -> Future[Result]:
            future: Future[Result] = remote.remote(driver_version, work, *arguments).future()
            return future

        try:
            yield from in_order(submit, tasks, 2 * max(self.gpus if on_gpus else self.cores, 2))
        except RayError as error:
            raise _translate_error(error) from None


def _connect(address: str) -> None:
    import ray

    if address != "auto":
        _check_listening(address)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray raises errors of many kinds here.
        raise WordstillError(
            f"Cannot join the Ray cluster at {address} ({_last_line(error)}). Check it with `ray status`. "
            "This machine must be one of its nodes, with the same Python and Ray."
        ) from None
    resources = ray.cluster_resources()
    sizes = counted(int(resources.get("CPU", 0)), "core"), counted(int(resources.get("GPU", 0)), "GPU")
    log.info("The Ray cluster has %s and %s.", *sizes)


def _check_listening(address: str) -> None:
    """Fail quickly if nothing listens at the address. Ray itself would retry for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
        if not host or not port or "@" in address or parts.scheme not in ("", "ray"):
            raise ValueError(address)
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except ValueError:
        raise InputError("--ray takes the HOST:PORT that `ray start --head` prints, or auto.") from None
    except OSError as error:
        raise WordstillError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). "
            "Check the address, or start one with `ray start --head`."
        ) from None


def _on_node(wanted: str, work: Callable[..., Result], *arguments: Any) -> Result:
    """Run `work` on a node, after checking that the node has the `wanted` version of Wordstill."""
    if (found := version("wordstill")) != wanted:
        raise WordstillError(
            f"The node {socket.gethostname()} has Wordstill {found}. Install {wanted} there."
        )
    return work(*arguments)


def _translate_error(error: Exception) -> WordstillError:
    from ray.exceptions import RayTaskError

    if not isinstance(error, RayTaskError):
        return WordstillError(
            f"Ray lost a task for good ({type(error).__name__}). Check `ray status`. {_KEPT}"
        )
    if isinstance(error.cause, WordstillError):
        return error.cause
    return WordstillError(
        f"A task failed on the cluster ({_last_line(error.cause)}). "
        f"Check that every node has Wordstill {version('wordstill')}. {_KEPT}"
    )


def _last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2].strip().rstrip(".") or type(error).__name__
