"""Encode targets in batches of similar length, running each distinct input once."""

from collections.abc import Generator, Iterable, Iterator, Sequence

import torch

from wordstill.db.workers.local import Label
from wordstill.distil.encoder.encodings import INPUT_TABLE, Encoding
from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.encoder.hardware import to_device, to_host
from wordstill.distil.encoder.loading import load_model
from wordstill.distil.encoder.packed import PackedModel
from wordstill.distil.encoder.pieces import Encoded, Target
from wordstill.distil.encoder.runner import BatchRunner, Inputs
from wordstill.distil.encoder.sentence_head import SentenceHead, sums_of_runs
from wordstill.distil.encoder.sentence_modules import SentenceModules

_TargetPositions = list[tuple[int, tuple[int, ...]]]  # (index of a target, its positions)


class Encoder(BatchRunner[_TargetPositions, Encoded]):
    """Reads several encodings from one forward pass. They must give the model the same input."""

    def __init__(
        self, files: ModelFiles, *encodings: Encoding, device: str = "auto", precision: str = "auto"
    ) -> None:
        self.encodings = encodings
        self._layers = {layer for encoding in encodings for layer in encoding.layers} - {INPUT_TABLE}
        super().__init__(load_model(files, self._layers or {0}, device, precision))
        reads_sentences = any(encoding.whole_sentence for encoding in encodings)
        modules = files.sentence_modules if reads_sentences else SentenceModules()
        self._head = SentenceHead(modules, self.model.pieces, self.model.device)
        # Such a pooling reads one piece, so the last layer need not run at the others.
        self._reads_first = len(encodings) == 1 and modules.pooling == ("cls",) and modules.pools_prompt
        self._prompt = None
        if encodings[0].is_cached and isinstance(packed := self.model.forward, PackedModel):
            self._prompt = packed.cache_prompt(*self.model.pieces.around_word(str(encodings[0].template)))

    def encode(self, targets: Sequence[Target]) -> Iterator[Encoded]:
        """Yield batches in no set order. A target with no piece that the model knows is in none."""
        return (encoded for _, encoded in self.encode_each([(None, targets)]))

    def encode_each(
        self, parts: Iterable[tuple[Label, Sequence[Target]]]
    ) -> Generator[tuple[Label, Encoded], None, None]:
        """Encode each labelled part in other threads, which go on while this one reads and stores."""
        return self.run((label, self._tokenise(targets)) for label, targets in parts)

    def _tokenise(self, targets: Sequence[Target]) -> Inputs[_TargetPositions]:
        """Return each distinct input, with the targets that are read from it."""
        positions_of: dict[tuple[int, ...], _TargetPositions] = {}
        first, targets = self.encodings[0], list(map(self._head.prompted, targets))
        for index, found in enumerate(
            self.model.pieces.find(targets, masked=first.masked, window=first.window)
        ):
            if found:
                found = found.word_alone(self._prompt.before) if self._prompt else found
                positions_of.setdefault(found.ids, []).append((index, found.positions))
        return list(positions_of.items())

    @torch.inference_mode()
    def _forward(self, batch: Inputs[_TargetPositions]) -> Encoded:
        inputs, device = [ids for ids, _ in batch], self.model.device
        targets, owners, counts, rows, start = [], [], [], [], 0
        for number, (ids, positions_of) in enumerate(batch):
            for index, positions in positions_of:
                targets.append(index)
                owners.append(number)
                counts.append(len(positions))
                rows += [start + position for position in positions]
            start += len(ids)
        reads_all = any(encoding.whole_sentence for encoding in self.encodings)
        read, lengths = torch.arange(start) if reads_all else torch.tensor(rows), list(map(len, inputs))
        if self._reads_first:
            read, lengths = torch.tensor([0, *lengths[:-1]]).cumsum(0), [1] * len(inputs)
        in_prompt = {"prompt": self._prompt} if self._prompt else {}
        states = self.model.forward(inputs, read, self._layers, **in_prompt) if self._layers else {}
        if any(INPUT_TABLE in encoding.layers for encoding in self.encodings):
            pieces = torch.tensor([id_ for ids in inputs for id_ in ids])
            states[INPUT_TABLE] = self.model.input_rows(pieces[read]).to(device)
        vectors = []
        for encoding in self.encodings:
            # In fp32, since half-precision sums can overflow.
            mixed = torch.stack([states[layer].float() for layer in encoding.layers]).mean(0)
            if encoding.whole_sentence:
                pooled = self._head(mixed, lengths)[to_device(owners, device)]
            else:
                sums = sums_of_runs(mixed[to_device(rows, device)] if reads_all else mixed, counts)
                pooled = sums / to_device(counts, device)[:, None]
            vectors.append(to_host(pooled))
        return Encoded(targets, vectors, self.model.precision)
