"""Read WordNet's database files: index.noun, data.noun and those of the other parts of speech."""

import re
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.files.decoding import read_text, split_lines
from wordstill.ingest.sources.lexicons.entries import entry

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")


def wordnet_folder(path: Path) -> Path | None:
    """Return the folder of WordNet's database files, or None if `path` does not lead to one."""
    is_member = path.stem in ("data", "index") and path.suffix[1:] in PARTS_OF_SPEECH
    candidates = [path.parent] if is_member else [path, path / "dict"]
    return next((folder for folder in candidates if (folder / "index.noun").is_file()), None)


def wordnet_entries(folder: Path) -> Iterator[Document]:
    """Yield an entry for each word and part of speech.

    The senses keep the order of WordNet's index, which lists the most frequent first.
    """
    for part in PARTS_OF_SPEECH:
        if not (index := folder / f"index.{part}").exists():
            continue
        # Examples follow the definition, in quotation marks.
        glosses = {
            line[:8]: re.split(r'[;:,]? *"(?=[^"]*"\s*(?:;|-|$))', line.partition(" | ")[2])[0]
            for line in _lines(folder / f"data.{part}")
        }
        for line in _lines(index):
            try:
                lemma, _, synsets, *rest = line.split()
                senses = [glosses[offset] for offset in rest[-int(synsets) :]]
            except (KeyError, ValueError):
                raise InputError(
                    f"{index} does not match its data file, at {line[:40]!r}. Use a whole WordNet."
                ) from None
            unlabelled = (re.sub(r"^\s*\([^()]*\) *(?=\w)", "", sense) for sense in senses)
            yield entry(lemma.replace("_", " "), part, unlabelled)


def _lines(path: Path) -> Iterator[str]:
    """Return the lines of a WordNet file, without the indented lines that hold the licence."""
    return (line for line in split_lines(read_text(path), str(path)) if not line[0].isspace())
