"""Run a model on inputs in batches of similar length, which shrink if the device runs out of memory."""

import random
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import Generic, TypeVar

import torch

from wordstill.db.console.messages import log
from wordstill.db.errors import ModelError
from wordstill.db.workers.local import Label, Result, Tasks, in_order
from wordstill.distil.encoder.hardware import is_out_of_memory
from wordstill.distil.encoder.loading import LoadedModel
from wordstill.distil.encoder.packed import PackedModel

CPU_BATCH_PIECES = 512  # Larger batches fall out of the cache.
GPU_BATCH_PIECES = 65_536
# On a CPU each core is given a batch of its own, so that none waits for another. More than this many would
# wait for Python's lock.
MOST_BATCHES_AT_ONCE = 8
# Enough to keep the device busy while the next inputs are tokenised: for threads, and for CUDA's queue.
BATCHES_WAITING, BATCHES_QUEUED = 16, 3

Payload = TypeVar("Payload")
Inputs = list[tuple[tuple[int, ...], Payload]]  # The ids of each input's pieces, and what it is read for.


class BatchRunner(Generic[Payload, Result]):
    """Calls its `_forward` on batches of inputs. The device goes on while the caller reads and stores."""

    def __init__(self, model: LoadedModel) -> None:
        self.model, self._device = model, model.device
        # A plain model keeps its states in hooks, which two batches cannot share.
        self._is_shared = model.device.type == "cpu" and isinstance(model.forward, PackedModel)
        self._batch_pieces = CPU_BATCH_PIECES if model.device.type == "cpu" else GPU_BATCH_PIECES

    def _forward(self, batch: Inputs[Payload]) -> Result:
        raise NotImplementedError

    def run(
        self, parts: Iterable[tuple[Label, Inputs[Payload]]]
    ) -> Generator[tuple[Label, Result], None, None]:
        """Yield the result of each batch, with the label of the part that it came from."""
        tasks = ((label, (batch,)) for label, inputs in parts for batch in self._batches(inputs))
        with closing(
            self._queued(tasks) if self._device.type == "cuda" else self._threaded(tasks)
        ) as results:
            yield from ((label, result) for label, done in results for result in done)

    def _queued(self, tasks: Tasks[Label]) -> Generator[tuple[Label, list[Result]], None, None]:
        """Put batches in CUDA's own queue. A thread would wait for Python's lock at every kernel."""
        queued: deque[tuple[Label, list[Result], torch.cuda.Event]] = deque()

        def oldest() -> tuple[Label, list[Result]]:
            label, done, finished = queued.popleft()
            finished.synchronize()
            return label, done

        for label, (batch,) in tasks:
            done = self._run_batch(batch)
            queued.append((label, done, torch.cuda.current_stream(self._device).record_event()))
            if len(queued) > BATCHES_QUEUED:
                yield oldest()
        while queued:
            yield oldest()

    def _threaded(self, tasks: Tasks[Label]) -> Generator[tuple[Label, list[Result]], None, None]:
        """Run batches in other threads, which share out the cores."""
        threads = torch.get_num_threads()
        most = MOST_BATCHES_AT_ONCE if self._is_shared else 1
        workers = max(n for n in range(1, most + 1) if threads % n == 0)
        take_share_of_cores = partial(torch.set_num_threads, threads // workers)
        try:
            with ThreadPoolExecutor(workers, initializer=take_share_of_cores) as pool:
                yield from in_order(lambda batch: pool.submit(self._run_batch, batch), tasks, BATCHES_WAITING)
        finally:
            torch.set_num_threads(threads)

    def _batches(self, inputs: Inputs[Payload]) -> list[Inputs[Payload]]:
        batches = self._cut(sorted(inputs, key=lambda item: len(item[0])))
        # Short and long batches are mixed, so that the first few foretell the pace of the rest.
        random.Random(0).shuffle(batches)
        return batches

    def _run_batch(self, batch: Inputs[Payload]) -> list[Result]:
        """Run a batch. If the device runs out of memory, this and all later batches are halved."""
        done, waiting = [], self._cut(batch)
        while waiting:
            try:
                done.append(self._forward(waiting[-1]))
                waiting.pop()
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                self._shrink_below(waiting[-1])
                waiting = [part for whole in waiting for part in self._cut(whole)]
        return done

    def _cut(self, inputs: Inputs[Payload]) -> list[Inputs[Payload]]:
        batches: list[Inputs[Payload]] = []
        room = 0
        for item in inputs:
            if len(item[0]) > room:
                batches.append([])
                room = self._batch_pieces
            batches[-1].append(item)
            room -= len(item[0])
        return batches

    def _shrink_below(self, batch: Inputs[Payload]) -> None:
        if len(batch) == 1:
            raise ModelError(
                f"One sentence does not fit in the memory of {self._device}. "
                "Free some, or use a smaller --model or --device cpu."
            ) from None
        self._batch_pieces = sum(len(ids) for ids, _ in batch) // 2
        log.info("Out of memory on %s. Going on with smaller batches.", self._device)
