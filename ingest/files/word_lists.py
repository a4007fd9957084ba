"""Read the user's lists of words, of inflected forms and of document ids."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.files import lists
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.files.fields import ID_NAMES
from wordstill.ingest.terms.matching import spelling_of

MOST_LISTED = 5_000_000
HEADINGS = "term word headword lemma phrase terms words keyword keywords vocabulary query".split()
_ID_HEADINGS = [*ID_NAMES, "ids"]


def read_words(path: str | os.PathLike[str]) -> list[str]:
    """Return the words and phrases listed in a file.

    The file may have one on each line, or be a table with a column of them, a single line with separators
    between them, or a JSON array.
    """
    lines = lists.read_lines(Path(path), comment='```|"?# ')
    words = lists.json_array(lines) or [re.sub(r"^[-*•] +", "", word) for word in _words(lines, Path(path))]
    if not (words := list(filter(None, words))):
        raise InputError(f"{path} lists no words. Write one word or phrase to a line.")
    if len(words) > MOST_LISTED or max(map(len, words)) > limits.TITLE_CHARACTERS:
        raise InputError(
            f"{path} is too long for a word list, or has a line that is. Write one word to a line."
        )
    if len(words) > 1 and all(re.search(r" \d+$", word) for word in words):
        log.warning("Each line of %s ends in a number, which is kept. Put a tab before a count.", path)
    return words


def _words(lines: list[str], file: Path) -> list[str]:
    table = lists.read_list(lines, str(file))
    # In a bare list, "word" and "term" are words like any other. A spreadsheet's column has a heading.
    if len(table.sample) > 1 and (table.width > 1 or file.suffix.lower() in (".csv", ".tsv")):
        table = lists.read_list(lines, str(file), HEADINGS)
    if table.header:
        return lists.read_column(table, lines, [name for name in table.header if name in HEADINGS])
    rows = [cells for _, cells in table.sample[1:] or table.sample if len(cells) == table.width]
    wordy = [n for n in range(table.width) if any(re.match(r"(?![-+.]?\d).", cells[n]) for cells in rows)]
    # With no column of words, a comma belongs to the entry, as in 1,000 and 2,4-D.
    if (table.width == 1 and "\t" not in "".join(lines)) or (not wordy and table.separator == ","):
        return lists.read_column(table._replace(width=1, sample=table.titles + table.sample), lines, ())
    if len(wordy) > 1 and len(table.sample) == 1 and not table.titles:
        return table.sample[0].cells
    if len(wordy) > 1:
        raise InputError(
            f"{file} has several columns of text. Head the one to use `word`, or remove the others."
        )
    column = wordy[0] if wordy else 0
    titles = {number for number, cells in table.titles if cells[0].count(" ") >= 2}
    return [cells[column] for number, cells in table.rows if len(cells) > column and number not in titles]


def read_forms(path: str | os.PathLike[str], spelling: Callable[[str], str] = spelling_of) -> dict[str, str]:
    """Read a table of forms and their lemmas, and return a map from each folded form to its lemma.

    Without a header, the form comes first. If a form has several lemmas, the first is used.
    """
    lemmas: dict[str, str] = {}
    headings = ("form", "forms", "word", "word form", "inflection", "token"), ("lemma", "lemmas", "base form")
    for form, lemma in lists.read_pairs(read_text(Path(path)), str(path), *headings):
        if form and lemma:
            lemmas.setdefault(spelling(form), spelling(lemma))
        if len(lemmas) > MOST_LISTED:
            raise InputError(f"{path} has over {MOST_LISTED:,} forms. Keep those of the words that you need.")
    if not lemmas:
        raise InputError(
            f"{path} lists no forms. Write a form and its lemma on each line, with a tab between."
        )
    return lemmas


def read_ids(path: str | os.PathLike[str]) -> list[str]:
    """Return the distinct document ids in a file, in order.

    The file may have one id on each line, or be a table with a column `id`, or a JSON array.
    """
    lines = lists.read_lines(Path(path), comment="```|# ")
    table = lists.read_list(lines, str(path), _ID_HEADINGS)
    cells = lists.read_column(table, lines, _ID_HEADINGS) if table.header else lists.as_typed(lines)
    if not any(ids := [id_.strip() for id_ in lists.json_array(lines) or cells]):
        raise InputError(f"{path} lists no ids. Write one document id to a line.")
    return list(dict.fromkeys(filter(None, ids)))
