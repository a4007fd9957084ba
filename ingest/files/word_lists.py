"""Read the user's lists of words and of inflected forms."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.files.decoding import peek, read_text
from wordstill.ingest.files.delimited import Table, plain_name, read_table
from wordstill.ingest.files.pairs import read_pairs
from wordstill.ingest.words.terms import spelling_of

MOST_LISTED = 5_000_000
_COUNT = re.compile(r" \d+$")
_HEADERS = (
    "word",
    "words",
    "term",
    "terms",
    "phrase",
    "lemma",
    "headword",
    "keyword",
    "keywords",
    "vocabulary",
    "query",
)


def read_words(path: str | os.PathLike[str]) -> list[str]:
    """Return the words and phrases listed in a file.

    The file may have one on each line, or be a table with a column of them, a single line with separators
    between them, or a JSON array.
    """
    file = Path(path)
    start, texts = peek(read_text(file), limits.LINE_CHARACTERS)  # Read once: it may be a pipe.
    if (listed := _json_list(start)) is not None:
        return listed
    table = read_table(iter([start]), str(file), _HEADERS)
    # In a bare list, "word" and "term" are words like any other. A spreadsheet's column has a heading.
    is_bare = table.width == 1 and (file.suffix.lower() not in (".csv", ".tsv") or table.header is None)
    is_headless = is_bare or (table.header and len(table.sample) == 0)
    table = read_table(texts, str(file), () if is_headless else _HEADERS)
    words: list[str] = []
    for number, word in _words(table, file):
        if len(word) > limits.TITLE_CHARACTERS or len(words) >= MOST_LISTED:
            raise InputError(
                f"{file} is too long for a word list, at line {number:,}. Write one word to a line."
            )
        if word and not word.startswith("# "):
            words.append(re.sub(r"^[-*•] +", "", word))
    if not words:
        raise InputError(f"{file} lists no words. Write one word or phrase to a line.")
    # A frequency list has a count after each word: otter 120
    if all(_COUNT.search(word) for word in words) and len({word.split()[0] for word in words}) > 9:
        return [_COUNT.sub("", word) for word in words]
    return words


def _json_list(start: str) -> list[str] | None:
    with suppress(ValueError, RecursionError):
        found = json.loads(start)
        if isinstance(found, list) and found and all(isinstance(word, str) for word in found):
            return found
    return None


def _words(table: Table, file: Path) -> Iterator[tuple[int, str]]:
    if table.header is None and len(table.sample) == 1 and not table.titles:
        cells = table.sample[0].cells
        if not all(map(_is_number, cells[1:])):
            return ((1, cell) for cell in cells)
    column = _column(table, file)
    if table.width == 1 and table.separator != "\t":
        return ((number, table.separator.join(cells)) for number, cells in table.rows)
    # Lines above the first with a count are words too, unless they read as a title.
    above = [line for line in table.titles if line.cells[0].count(" ") < 2]
    return ((number, cells[column]) for number, cells in chain(above, table.rows) if len(cells) > column)


def _column(table: Table, file: Path) -> int:
    if table.header:
        return next(place for place, cell in enumerate(table.header) if plain_name(cell) in _HEADERS)
    rows = [line.cells for line in table.sample[1:] or table.sample if len(line.cells) == table.width]
    wordy = [place for place in range(table.width) if not all(_is_number(cells[place]) for cells in rows)]
    if len(wordy) > 1:
        raise InputError(
            f"{file} has several columns of text. Head the one to use `word`, or remove the others."
        )
    return wordy[0] if wordy else 0


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+\d.,% ]*", cell))


def read_forms(path: str | os.PathLike[str]) -> dict[str, str]:
    """Read a table of forms and their lemmas, and return a map from each folded form to its lemma.

    Without a header, the form comes first. If a form has several lemmas, the first is used.
    """
    lemmas: dict[str, str] = {}
    pairs = read_pairs(
        read_text(Path(path)),
        str(path),
        ("form", "forms", "word", "word form", "inflection", "token"),
        ("lemma", "lemmas", "base form"),
    )
    for form, lemma in pairs:
        if form and lemma:
            lemmas.setdefault(spelling_of(form), spelling_of(lemma))
        if len(lemmas) > MOST_LISTED:
            raise InputError(f"{path} has over {MOST_LISTED:,} forms. Keep those of the words that you need.")
    if not lemmas:
        raise InputError(
            f"{path} lists no forms. Write a form and its lemma on each line, with a tab between."
        )
    return lemmas
