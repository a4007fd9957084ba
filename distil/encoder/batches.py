"""Encode targets in batches of similar length, running each distinct input once."""

import logging
import random
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import torch

from wordstill.db.errors import ModelError
from wordstill.db.workers.local import Label, Result, Tasks, in_order
from wordstill.distil.encoder.encodings import INPUT_TABLE, Encoding
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.hardware import is_out_of_memory
from wordstill.distil.encoder.loading import LoadedModel, load_model
from wordstill.distil.encoder.packed import PackedModel
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.sentence_head import SentenceHead, sums_of_runs
from wordstill.distil.encoder.sentence_modules import SentenceModules

CPU_BATCH_PIECES = 512  # Larger batches fall out of the cache.
GPU_BATCH_PIECES = 16_384
# On a CPU each core is given a batch of its own, so that none waits for another. More than this many would
# wait for Python's lock.
MOST_BATCHES_AT_ONCE = 8
BATCHES_WAITING = 16  # Enough to keep a GPU busy while the next targets are tokenised.

_Input = tuple[int, ...]
_Readers = list[tuple[int, tuple[int, ...]]]  # (index of a target, its positions)
Batch = list[tuple[_Input, _Readers]]

log = logging.getLogger(__name__)


class Encoder:
    """Reads several encodings from one forward pass. They must give the model the same input."""

    def __init__(
        self, files: ModelFiles, *encodings: Encoding, device: str = "auto", precision: str = "auto"
    ) -> None:
        self.encodings = encodings
        self._layers = {layer for encoding in encodings for layer in encoding.layers} - {INPUT_TABLE}
        self.model = load_model(files, self._layers or {0}, device, precision)
        reads_sentences = any(encoding.whole_sentence for encoding in encodings)
        modules = files.sentence_modules if reads_sentences else SentenceModules()
        self._head = SentenceHead(modules, self.model.pieces, self.model.device)
        self._batch_pieces = CPU_BATCH_PIECES if self.model.device.type == "cpu" else GPU_BATCH_PIECES

    def encode(self, targets: Sequence[Target]) -> Iterator[Encoded]:
        """Yield batches in no set order. A target with no piece that the model knows is in none."""
        return (encoded for _, encoded in self.encode_each([(None, targets)]))

    def encode_each(
        self, parts: Iterable[tuple[Label, Sequence[Target]]]
    ) -> Generator[tuple[Label, Encoded], None, None]:
        """Encode each labelled part in other threads, which go on while this one reads and stores."""
        tasks = ((label, (batch,)) for label, targets in parts for batch in self._prepare(targets))
        with closing(run_batches(self.model, self._run, tasks)) as results:
            yield from ((label, encoded) for label, done in results for encoded in done)

    def _prepare(self, targets: Sequence[Target]) -> list[Batch]:
        """Tokenise the targets and cut them into batches."""
        readers: dict[_Input, _Readers] = {}
        first, targets = self.encodings[0], list(map(self._head.prompted, targets))
        for index, found in enumerate(
            self.model.pieces.find(targets, masked=first.masked, window=first.window)
        ):
            if found:
                readers.setdefault(found.ids, []).append((index, found.positions))
        batches = self._cut(sorted(readers.items(), key=lambda item: len(item[0])))
        # Short and long batches are mixed, so that the first few foretell the pace of the rest.
        random.Random(0).shuffle(batches)
        return batches

    def _run(self, batch: Batch) -> list[Encoded]:
        """Run the model on a batch.

        If the device runs out of memory, this and all later batches are halved.
        """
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

    def _cut(self, inputs: Batch) -> list[Batch]:
        batches: list[Batch] = []
        room = 0
        for ids, readers in inputs:
            if len(ids) > room:
                batches.append([])
                room = self._batch_pieces
            batches[-1].append((ids, readers))
            room -= len(ids)
        return batches

    def _shrink_below(self, batch: Batch) -> None:
        if len(batch) == 1:
            raise ModelError(
                f"One sentence does not fit in the memory of {self.model.device}. "
                "Free some, or use a smaller --model or --device cpu."
            ) from None
        self._batch_pieces = sum(len(ids) for ids, _ in batch) // 2
        log.info("Out of memory on %s. Going on with smaller batches.", self.model.device)

    @torch.inference_mode()
    def _forward(self, batch: Batch) -> Encoded:
        inputs, device = [ids for ids, _ in batch], self.model.device
        targets, owners, counts, rows, start = [], [], [], [], 0
        for number, (ids, readers) in enumerate(batch):
            for index, positions in readers:
                targets.append(index)
                owners.append(number)
                counts.append(len(positions))
                rows += [start + position for position in positions]
            start += len(ids)
        reads_all = any(encoding.whole_sentence for encoding in self.encodings)
        read = torch.arange(start) if reads_all else torch.tensor(rows)
        states = self.model.forward(inputs, read, self._layers) if self._layers else {}
        if any(INPUT_TABLE in encoding.layers for encoding in self.encodings):
            pieces = torch.tensor([id_ for ids in inputs for id_ in ids])
            states[INPUT_TABLE] = self.model.input_rows(pieces[read]).to(device)
        vectors = []
        for encoding in self.encodings:
            # In fp32, since half-precision sums can overflow.
            mixed = torch.stack([states[layer].float() for layer in encoding.layers]).mean(0)
            if encoding.whole_sentence:
                pooled = self._head(mixed, [len(ids) for ids in inputs])[owners]
            else:
                sums = sums_of_runs(mixed[rows] if reads_all else mixed, counts)
                pooled = sums / torch.tensor(counts, device=device)[:, None]
            vectors.append(pooled.cpu().numpy())
        return Encoded(targets, vectors, self.model.precision)


def run_batches(
    model: LoadedModel, run: Callable[..., Result], tasks: Tasks[Label]
) -> Generator[tuple[Label, Result], None, None]:
    """Call `run` on each labelled batch in other threads, which share out the cores."""
    threads = torch.get_num_threads()
    # A plain model keeps its states in hooks, which two batches cannot share.
    is_shared = model.device.type == "cpu" and isinstance(model.forward, PackedModel)
    workers = max(n for n in range(1, MOST_BATCHES_AT_ONCE + 1) if threads % n == 0) if is_shared else 1
    try:
        with (
            ThreadPoolExecutor(
                workers, initializer=partial(torch.set_num_threads, threads // workers)
            ) as pool,
            closing(in_order(lambda batch: pool.submit(run, batch), tasks, BATCHES_WAITING)) as results,
        ):
            yield from results
    finally:
        torch.set_num_threads(threads)
