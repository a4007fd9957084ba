"""Read files of gold data: scored word pairs, synonyms, categories and classification splits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.files.delimited import Line, Table, plain_name
from wordstill.ingest.files.lists import NUMBER, column_of, read_lines, read_list, read_pairs
from wordstill.ingest.terms.matching import spelling_of

Labelled = list[tuple[str, bool]]  # Words, each with whether it has a property.

SPLITS = ("train", "valid", "test")

_SCORES = ("score", "similarity", "relatedness", "sim", "simlex999", "rating", "human (mean)", "mean")
_FIRSTS = ("word1", "word 1", "term1", "term 1")
_SECONDS = ("word2", "word 2", "term2", "term 2")
_HEADWORDS = ("word", "term", "headword", *_FIRSTS)
_SYNONYMS = ("synonym", "synonyms", "neighbour", *_SECONDS)
_TAGGED = re.compile(r"(.+)-([nvj])")  # A word with its part of speech, such as sun-n.


class Pair(NamedTuple):
    """Two words, and the score that people gave to their similarity."""

    first: str
    second: str
    score: float
    pos: str = ""  # Its part of speech, if the file gives that.


@lru_cache(1 << 16)  # Lists of properties and of substitutes repeat the same words a million times.
def plain_word(word: str) -> str:
    """Return the word in normalised spelling, with spaces in place of underscores."""
    return spelling_of(word.replace("_", " ").replace("\0", "")).strip()


def number_in(cell: str) -> float:
    """Return the value of a cell that matches `NUMBER`."""
    return float(cell.replace(",", ".").replace("−", "-"))


def read_scored_pairs(path: Path, *, nouns_only: bool = False) -> list[Pair]:
    """Read word pairs and their scores from a table. Nouns are known by a column POS, or the suffix -n."""
    table = read_list(read_lines(path), str(path), _SCORES)
    lines, pos_column = list(table.rows), column_of(table, ["pos"])
    if table.width == 1:  # Spaces separate the fields.
        lines = [Line(number, table.separator.join(cells).split()) for number, cells in lines]
    first, second, score = _pair_columns(lines, table, path)
    pairs: list[Pair] = []
    for number, cells in lines:
        if not any(cells[min(first, second) :]):
            continue
        is_whole = len(cells) > max(first, second, score) and cells[first] and cells[second]
        if not is_whole or not NUMBER.fullmatch(cells[score]):
            if not pairs and not table.header:
                log.warning("Line %d of %s has no score, so it is taken for a heading.", number, path)
                continue
            raise InputError(f"Line {number:,} of {path} is not two words and a score. Mend or remove it.")
        if table.separator == "," and len(cells) > table.width > 1:
            raise InputError(f"Line {number:,} of {path} has a comma too many. Write scores with a point.")
        pos = cells[pos_column].lower() if pos_column is not None and pos_column < len(cells) else ""
        if not nouns_only or pos_column is None or pos == "n":
            value = number_in(cells[score])
            pairs.append(Pair(plain_word(cells[first]), plain_word(cells[second]), value, pos))
    if all(_TAGGED.fullmatch(word) for pair in pairs for word in pair[:2]):
        kept = [pair for pair in pairs if not nouns_only or pair.first[-1] == pair.second[-1] == "n"]
        return [Pair(pair.first[:-2], pair.second[:-2], pair.score) for pair in kept]
    return pairs


def _pair_columns(lines: list[Line], table: Table, path: Path) -> tuple[int, int, int]:
    """Return the indexes of the two word columns and the score column, from the header or the cells."""
    full = [cells for _, cells in lines if len(cells) >= 3 and any(map(NUMBER.fullmatch, cells))]
    width = max(map(len, full), default=0)

    def is_mostly(column: int, numeric: bool) -> bool:
        filled = [cells[column] for cells in full if column < len(cells) and cells[column]]
        return 2 * sum(bool(NUMBER.fullmatch(cell)) == numeric for cell in filled) > len(full)

    first, second, score = (column_of(table, names) for names in (_FIRSTS, _SECONDS, _SCORES))
    texts, numbers = ([one for one in range(width) if is_mostly(one, numeric)] for numeric in (False, True))
    words = texts if first is None or second is None else [first, second]
    scores = [one for one in numbers if words and one > words[0]] or numbers if score is None else [score]
    if not full or len(words) < 2 or not scores:
        raise InputError(f"{path} holds no scored pairs. Write two words and a number on each line.")
    if len(scores) > 1 or len(words) > 2:
        raise InputError(f"It is unclear which columns of {path} to read. Head them word1, word2 and score.")
    return words[0], words[1], scores[0]


def read_synonyms(path: Path) -> dict[str, set[str]]:
    """Read a file of synonyms, and map each word to its own.

    The words on a line are all synonyms of each other. Words after `=>`, or in a column headed `synonyms`,
    are synonyms only of the line's headword.
    """
    table = read_list(read_lines(path), str(path), _SYNONYMS, _HEADWORDS)
    names = table.header
    gold: dict[str, set[str]] = defaultdict(set)

    def listed(*cells: str) -> list[str]:
        parts = (part.strip(' "') for cell in cells for part in re.split(r"[,;|\t]", cell))
        return [plain_word(part) for part in parts if part and not NUMBER.fullmatch(part)]

    def link(words: list[str], others: list[str]) -> None:
        for word in words:
            gold[word].update(other for other in others if other != word)

    for number, cells in table.rows:
        if len(cells) == 3 and re.fullmatch(r"0+([.,]0+)?|-\d[\d.,]*", cells[2]):
            raise InputError(
                f"Line {number:,} of {path} scores its pair {cells[2]}, but every listed pair counts as "
                "synonyms. Remove such lines, or use `query evaluate similarity`."
            )
        if names:
            placed = list(zip(names + names[-1:] * len(cells), cells, strict=False))
            heads = listed(*(cell for name, cell in placed if name in _HEADWORDS))
            others = listed(*(cell for name, cell in placed if name in _SYNONYMS))
            link(heads, others)
            link(others, heads)
        else:
            left, arrow, right = ",".join(cells).partition("=>")
            link(listed(left), listed(right if arrow else left))
    if not any(gold.values()):
        raise InputError(f"{path} lists no synonyms. Write two or more on each line, with commas between.")
    return {word: others for word, others in gold.items() if others}


def read_columns(path: Path, headings: Sequence[Sequence[str]], required: int) -> list[Line]:
    """Read a table's columns by their `headings`, or else in that order. The first few are required."""
    table = read_list(read_lines(path), str(path), headings[1], headings[0])
    columns = [column_of(table, names) for names in headings] if table.header else list(range(len(headings)))
    layout = (
        f"Give the columns {', '.join(names[0] for names in headings)}, with tabs or commas between them."
    )
    later_headings = {name for names in headings[1:] for name in names}
    lines: list[Line] = []
    for number, cells in table.rows:
        if not lines and cells and {plain_name(cell) for cell in cells} <= later_headings:
            raise InputError(f"The header of {path} lacks the column {headings[0][0]}. {layout}")
        if any(cells[max(len(table.header or ()), len(headings)) :]):
            raise InputError(f"Line {number:,} of {path} has too many fields. {layout}")
        own = [cells[column] if column is not None and column < len(cells) else "" for column in columns]
        if all(own[:required]):
            lines.append(Line(number, own))
        elif not lines and sum(map(bool, cells)) == 1:
            log.warning("Line %d of %s has one field, so it is taken for a heading.", number, path)
        elif any(own):
            raise InputError(f"Line {number:,} of {path} has too few fields. {layout}")
    if not lines:
        raise InputError(f"{path} has no rows to score. {layout}")
    return lines


def read_categories(path: Path) -> dict[str, set[str]]:
    """Read a table of categories and words, and map each category to its words."""
    members: dict[str, set[str]] = defaultdict(set)
    headings = ("category", "class", "label", "property"), ("word", "term", "member")
    for category, word in read_pairs(read_text(path), str(path), *headings):
        if category and word:
            members[plain_word(category)].add(plain_word(word))
    if len(members) < 2:
        raise InputError(f"{path} needs two or more categories. Write a category and a word on each line.")
    return members


def read_splits(folder: Path) -> dict[str, dict[str, Labelled]]:
    """Read the six lists of a classification dataset, as labelled words by property and split.

    A word that is listed twice is kept twice.
    """
    splits: dict[str, dict[str, Labelled]] = defaultdict(lambda: {name: [] for name in SPLITS})
    for split in SPLITS:
        for sign in ("pos", "neg"):
            name = f"{sign}_{split}_data.txt"
            if (file := next(iter(sorted(folder.glob(f"{name}*"))), None)) is None:
                raise InputError(
                    f"There is no {name} in {folder}. Give a folder with all six lists, or use "
                    "`query evaluate categorisation` for a table of categories and words."
                )
            for number, (label, *cells) in read_list(read_lines(file), str(file)).rows:
                if len(cells) > 1 and any("," in cell for cell in cells):
                    raise InputError(
                        f"Line {number:,} of {file} has more than a property and a list. Cut it."
                    )
                parts = splits[plain_word(label)] if cells else {}
                for word in filter(None, map(str.strip, ",".join(cells).split(","))):
                    parts[split].append((plain_word(word), sign == "pos"))
    if not splits:
        raise InputError(f"The lists in {folder} are empty. Each line is a property, a tab and its words.")
    return splits
