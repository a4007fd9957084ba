"""Read the relations between words from WordNet's data files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import read_text, split_lines
from wordstill.ingest.sources.lexicons.wordnet import wordnet_folder

_HYPERNYM, _HYPONYM = "@", "~"

Relation = Literal["synonym", "hypernym", "hyponym", "co-hyponym"]


class Synset(NamedTuple):
    """Words of one meaning. A pointer is a symbol, a synset's offset, its type and two words' positions."""

    words: list[str]
    pointers: list[list[str]]


def read_relations(path: Path, part: str = "noun") -> dict[Relation, dict[str, set[str]]]:
    """Return, for each relation, a map from every word of a part of speech to the others so related to it.

    Words are lower-case, with spaces for underscores. Hypernyms and hyponyms are direct, and instances
    (Paris, of city) count as neither. Co-hyponyms are the words of the direct hyponyms of a word's direct
    hypernyms, other than its own synsets.
    """
    if (folder := wordnet_folder(path)) is None:
        raise InputError(f"{path} is not a WordNet. Give the folder that holds index.noun and data.noun.")
    file = folder / f"data.{part}"
    try:
        return _relations(dict(read_synsets(file)))
    except (IndexError, KeyError, ValueError):
        raise InputError(f"{file} is damaged or cut short. Use a whole WordNet.") from None


def _relations(synsets: dict[str, Synset]) -> dict[Relation, dict[str, set[str]]]:
    senses: dict[str, set[str]] = {}
    for offset, synset in synsets.items():
        for word in synset.words:
            senses.setdefault(word, set()).add(offset)

    def linked(offsets: set[str], wanted: str) -> set[str]:
        return {to for offset in offsets for symbol, to, _, _ in synsets[offset].pointers if symbol == wanted}

    relations: dict[Relation, dict[str, set[str]]] = {relation: {} for relation in get_args(Relation)}
    for word, own in senses.items():
        above = linked(own, _HYPERNYM)
        related: dict[Relation, set[str]] = {
            "synonym": own,
            "hypernym": above,
            "hyponym": linked(own, _HYPONYM),
            "co-hyponym": linked(above, _HYPONYM) - own,
        }
        for relation, offsets in related.items():
            relations[relation][word] = {one for offset in offsets for one in synsets[offset].words} - {word}
    return relations


def read_synsets(file: Path) -> Iterator[tuple[str, Synset]]:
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
        starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
        yield fields[0], Synset(words, [fields[start : start + 4] for start in starts])
