"""Read the relations between words from WordNet's data files."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import read_text, split_lines
from wordstill.ingest.sources.lexicons.wordnet import PARTS_OF_SPEECH, wordnet_folder

_HYPERNYM, _HYPONYM, _ANTONYM = "@", "~", "!"


class Relation(StrEnum):
    """The lexical relations that are read from WordNet."""

    SYNONYM = "synonym"
    HYPERNYM = "hypernym"
    HYPONYM = "hyponym"
    CO_HYPONYM = "co-hyponym"
    ANTONYM = "antonym"


class _Pointer(NamedTuple):
    offset: str
    source: int  # A word's position in its synset, from 1. Zero stands for all of its words.
    target: int


class _Synset(NamedTuple):
    words: list[str]
    pointers: dict[str, list[_Pointer]]  # By their symbol.

    def words_at(self, position: int) -> list[str]:
        return self.words[position - 1 : position] if position else self.words


def read_relations(path: Path, parts: Iterable[str] = PARTS_OF_SPEECH) -> dict[Relation, dict[str, set[str]]]:
    """Return, for each relation, a map from every word to the other words so related to it.

    Only the parts of speech in `parts` are read. Words are lower-case, with spaces for underscores. Hypernyms
    and hyponyms are direct, and instances (Paris, of city) count as neither. Co-hyponyms are the words of the
    direct hyponyms of a word's direct hypernyms, other than its own synsets. Antonymy holds between words,
    and not their whole synsets.
    """
    if (folder := wordnet_folder(path)) is None:
        raise InputError(f"{path} is not a WordNet. Give the folder that holds index.noun and data.noun.")
    relations: dict[Relation, dict[str, set[str]]] = {relation: {} for relation in Relation}
    for part in parts:
        file = folder / f"data.{part}"
        try:
            _add_relations(relations, dict(_synsets(file)))
        except (IndexError, KeyError, ValueError):
            raise InputError(f"{file} is damaged or cut short. Use a whole WordNet.") from None
    return relations


def _add_relations(relations: dict[Relation, dict[str, set[str]]], synsets: dict[str, _Synset]) -> None:
    senses: dict[str, set[str]] = {}
    for offset, synset in synsets.items():
        for word in synset.words:
            senses.setdefault(word, set()).add(offset)

    def linked(offsets: set[str], symbol: str) -> set[str]:
        return {pointer.offset for offset in offsets for pointer in synsets[offset].pointers[symbol]}

    def words_of(offsets: set[str]) -> set[str]:
        return {word for offset in offsets for word in synsets[offset].words}

    for word, own in senses.items():
        above = linked(own, _HYPERNYM)
        found = {
            Relation.SYNONYM: words_of(own),
            Relation.HYPERNYM: words_of(above),
            Relation.HYPONYM: words_of(linked(own, _HYPONYM)),
            Relation.CO_HYPONYM: words_of(linked(above, _HYPONYM) - own),
            Relation.ANTONYM: {
                opposite
                for offset in own
                for pointer in synsets[offset].pointers[_ANTONYM]
                if word in synsets[offset].words_at(pointer.source)
                for opposite in synsets[pointer.offset].words_at(pointer.target)
            },
        }
        for relation, words in found.items():
            relations[relation].setdefault(word, set()).update(words - {word})


def _synsets(file: Path) -> Iterator[tuple[str, _Synset]]:
    """Yield each synset of a data file, with its offset.

    A line is: offset, file, type, word count, (word, id)..., pointer count, (pointer of 4 fields)...
    """
    for line in split_lines(read_text(file), str(file)):
        if line[0].isspace():  # The lines of the licence are indented.
            continue
        fields = line.partition("|")[0].split()
        end = 4 + 2 * int(fields[3], 16)
        # An adjective may be marked with its position, as in galore(ip).
        words = [re.sub(r"\((?:a|p|ip)\)$", "", word).replace("_", " ").lower() for word in fields[4:end:2]]
        pointers: dict[str, list[_Pointer]] = {_HYPERNYM: [], _HYPONYM: [], _ANTONYM: []}
        for start in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
            symbol, offset, _, positions = fields[start : start + 4]
            if symbol in pointers:  # These never leave their part of speech.
                pointers[symbol].append(_Pointer(offset, int(positions[:2], 16), int(positions[2:], 16)))
        yield fields[0], _Synset(words, pointers)
