"""Run the encoder by itself, on a few targets."""

import torch

from support import NOUNS, invented_sentences
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.pieces import Target


def target(sentence, word):
    return Target(sentence, start := sentence.rindex(word), start + len(word))


TARGETS = [
    target(sentence + " It rained." * (number % 4), noun)
    for number, sentence in enumerate(invented_sentences(8))
    for noun in NOUNS
    if noun in sentence
] + [target("Marmalade is bitter.", "Marmalade")]


def encoder(model, encoding, **options):
    files = find_model(model)
    return Encoder(files, parse_encoding(encoding, files.layers), **{"device": "cpu"} | options)


def encode(encoder, targets):
    found = {
        index: vector
        for batch in encoder.encode(targets)
        for index, vector in zip(batch.targets, batch.vectors[0], strict=True)
    }
    return torch.stack([torch.from_numpy(found[index]) for index in range(len(targets))])
