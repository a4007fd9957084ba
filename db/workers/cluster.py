"""Run work on a Ray cluster.

Ray schedules the tasks, and retries those whose worker or node has died.
"""

import logging
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from importlib.metadata import version
from importlib.util import find_spec
from itertools import cycle
from typing import Any
from urllib.parse import urlsplit

from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted
from wordstill.db.errors import InputError, WordstillError
from wordstill.db.workers.local import Label, Result, Tasks, in_order

CONNECT_SECONDS = 10
SECONDS_BEFORE_NOTICE, SECONDS_TO_WAIT_FOR_GPUS = 20, 60
RETRIES = 5

_KEPT = "Finished work is kept, and the same command goes on from there."


def _torch_has_gpu() -> bool:
    import torch

    return torch.cuda.is_available() or torch.backends.mps.is_available()  # Ray counts Apple's GPU too.


class Cluster:
    """Connects to a Ray cluster and runs tasks on it.

    If the program has already called `ray.init`, that connection is used.
    """

    def __init__(self, address: str) -> None:
        if not find_spec("ray"):
            raise InputError("--ray needs Ray. Install it with: pip install ray")
        import ray

        if is_new := not ray.is_initialized():
            _connect(address)
        resources = ray.cluster_resources()
        self.cores, self.gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
        self.gpu_workers: list[Any] = []
        if is_new:
            log.info("The Ray cluster has %s and %s.", counted(self.cores, "core"), counted(self.gpus, "GPU"))

    def claim_gpus(self, device: str, is_usable: Callable[[], bool] = _torch_has_gpu) -> str:
        """Start a worker on each usable GPU, if `--device` allows. Return the device to name on the nodes.

        Each is an actor: a process of its own. CUDA reads its GPU's id only once, so Ray cannot move one.
        """
        if not device.startswith(("auto", "cuda", "mps")):
            return device
        if self.gpus:
            self.gpu_workers = _start_gpu_workers(self.gpus, is_usable)
        if self.gpu_workers:
            return device.partition(":")[0]  # Each worker sees just its own card.
        if device != "auto":
            raise InputError(
                "The Ray cluster has no GPU that torch can use. Check its nodes, or use --device cpu."
            )
        if self.gpus:
            log.warning(
                "torch cannot use the cluster's GPUs, so its cores do the work. Is torch a CPU build?"
            )
        return device

    def map_in_order(
        self, work: Callable[..., Result], tasks: Tasks[Label]
    ) -> Iterator[tuple[Label, Result]]:
        """Run `work` for each (label, arguments) on the cluster, and yield (label, result) in order.

        Each task gets one core, or else one of the claimed GPUs, which are given up at the end.
        """
        import ray
        from ray.exceptions import RayError

        on_cores = ray.remote(max_retries=RETRIES)(_on_node)
        runners = cycle([worker.run_on_node for worker in self.gpu_workers] or [on_cores])
        driver_version = version("wordstill")

        def submit(*arguments: Any) -> Future[Result]:
            future: Future[Result] = next(runners).remote(driver_version, work, *arguments).future()
            return future

        try:
            yield from in_order(submit, tasks, 2 * max(len(self.gpu_workers) or self.cores, 2))
        except RayError as error:
            raise _translate_error(error) from None
        finally:
            while self.gpu_workers:
                ray.kill(self.gpu_workers.pop())


class _GpuWorker:
    """Keeps one GPU, and the model that was loaded on it."""

    def run_on_node(self, wanted: str, work: Callable[..., Result], *arguments: Any) -> Result:
        return _on_node(wanted, work, *arguments)


def _start_gpu_workers(count: int, is_usable: Callable[[], bool]) -> list[Any]:
    """Return the workers whose GPU is usable. Once one has started, busy GPUs are not awaited for long."""
    import ray
    from ray.exceptions import RayError

    actor: Any = ray.remote(num_gpus=1, max_restarts=RETRIES, max_task_retries=RETRIES)(_GpuWorker)
    workers = [actor.remote() for _ in range(count)]
    answers = [worker.run_on_node.remote(version("wordstill"), is_usable) for worker in workers]
    if not ray.wait(answers, timeout=SECONDS_BEFORE_NOTICE)[0]:
        log.warning(
            "Waiting for a GPU, since the cluster's are all busy. --device cpu uses its cores instead."
        )
        ray.wait(answers)
    ready, _ = ray.wait(answers, num_returns=count, timeout=SECONDS_TO_WAIT_FOR_GPUS)
    try:
        # A worker that is left out ends with its handle.
        return [
            worker
            for worker, answer in zip(workers, answers, strict=True)
            if answer in ready and ray.get(answer)
        ]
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
