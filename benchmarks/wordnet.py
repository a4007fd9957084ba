"""WordNet's relations in several parts of speech, with antonyms, which `query evaluate` does not score."""

from collections.abc import Iterable
from pathlib import Path

from wordstill.ingest.sources.lexicons.wordnet import PARTS_OF_SPEECH
from wordstill.query.evaluation.wordnet import Synset, read_relations, read_synsets

ANTONYM = "antonym"

Related = dict[str, set[str]]


def read_wordnet(folder: Path, parts: Iterable[str] = PARTS_OF_SPEECH) -> dict[str, Related]:
    """Return, for each relation, a map from every word to the other words so related to it."""
    merged: dict[str, Related] = {}
    for part in parts:
        found = [*read_relations(folder, part).items(), (ANTONYM, read_antonyms(folder / f"data.{part}"))]
        for relation, related in found:
            for word, others in related.items():
                merged.setdefault(relation, {}).setdefault(word, set()).update(others)
    return merged


def read_antonyms(file: Path) -> Related:
    """Map every word of a data file to its opposites. Antonymy holds between words, not whole synsets."""
    synsets = dict(read_synsets(file))
    antonyms: Related = {word: set() for synset in synsets.values() for word in synset.words}
    for synset in synsets.values():
        for symbol, offset, _, positions in synset.pointers:
            if symbol == "!":
                for word in words_at(synset, positions[:2]):
                    antonyms[word] |= set(words_at(synsets[offset], positions[2:])) - {word}
    return antonyms


def words_at(synset: Synset, hexadecimal: str) -> list[str]:
    """Return the word at a position, which counts from 1. Zero stands for all the words."""
    position = int(hexadecimal, 16)
    return synset.words[position - 1 : position] if position else synset.words
