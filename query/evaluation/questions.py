"""Read lexical substitution data: target words in sentences, with right and wrong substitutes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordstill.db.errors import InputError
from wordstill.distil.encoder.pieces import Target
from wordstill.ingest.files.decoding import read_text, split_lines
from wordstill.query.evaluation.gold_files import plain_word

_TAGS = re.compile(r"(?<=.)(\.([nvarj]|noun|verb|adj|adv))+$", re.IGNORECASE)  # As in bar.n.v
_INDEX = re.compile(r"\[?(\d{1,6})(?:, *(\d{1,6}))*\]?")
_WEIGHT = r"(\d+(?:\.\d+)?)"


class Question(NamedTuple):
    """A target word in a sentence, with the words that can and cannot replace it."""

    lemma: str
    target: Target
    gold: list[str]  # The best substitute comes first.
    wrong: list[str]


def read_questions(path: Path) -> list[Question]:
    """Read questions from a file of six columns, or from a folder that has the same data in three files."""
    questions = [one for one in (_from_folder(path) if path.is_dir() else _from_table(path)) if one.gold]
    if not questions:
        raise InputError(
            f"{path} holds no questions. Write lemma, id, token index, sentence, candidates and gold, "
            "with tabs between and no quoting."
        )
    return questions


def _from_table(file: Path) -> Iterator[Question]:
    for number, cells, target in _sentences(file, 6):
        gold = [re.fullmatch(rf"(.+)::{_WEIGHT}", entry) for entry in cells[5].split()]
        if not all(gold):
            raise InputError(f"Line {number:,} of {file} has a substitute with no weight. Write word::3.")
        yield _question(cells[0], target, [(one[1], one[2]) for one in gold if one], cells[4].split())


def _from_folder(folder: Path) -> Iterator[Question]:
    sentences, gold_file, candidates_file = (
        _one_file(folder, ending) for ending in ("preprocessed", "gold", "candidates")
    )
    gold, candidates = _lists(gold_file), _lists(candidates_file)
    for _, (key, id_, *_), target in _sentences(sentences, 4):
        weighted = (re.fullmatch(rf"(.+) {_WEIGHT}", entry) for entry in gold.get(f"{key} {id_}", []))
        # The candidates of a word with two part-of-speech tags are listed under the first tag.
        listed = candidates.get(key) or candidates.get(key.rpartition(".")[0], [])
        yield _question(key, target, [(one[1], one[2]) for one in weighted if one], listed)


def _one_file(folder: Path, ending: str) -> Path:
    found = [*folder.glob(f"*.{ending}"), *folder.glob(f"*.{ending}.gz")]
    if len(found) != 1:
        raise InputError(f"{folder} needs one file *.{ending}, and has {len(found)}. Check --data.")
    return found[0]


def _lists(file: Path) -> dict[str, list[str]]:
    lines = (line.partition("::") for line in split_lines(read_text(file), str(file)))
    return {key.strip(): [part.strip() for part in listed.split(";")] for key, _, listed in lines}


def _sentences(file: Path, width: int) -> Iterator[tuple[int, list[str], Target]]:
    """Yield each line's number, its cells and its target word.

    Only tabs separate cells, and nothing is quoted: a quotation mark is a token, and the index counts it.
    """
    has_begun = False
    for number, line in enumerate(split_lines(read_text(file), str(file)), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        index = _INDEX.fullmatch(cells[2]) if len(cells) > 2 else None
        if not any(cells) or not (has_begun or index):  # A title or a header.
            continue
        if not index or len(cells) < width:
            raise InputError(
                f"Line {number:,} of {file} needs {width} columns with tabs between, the third a number."
            )
        tokens, first, last = list(re.finditer(r"[^ ]+", cells[3])), int(index[1]), int(index[2] or index[1])
        if not first <= last < len(tokens):
            raise InputError(f"Line {number:,} of {file} has no token {last}. Count the tokens from 0.")
        has_begun = True
        yield number, cells, Target(cells[3], tokens[first].start(), tokens[last].end())


def _question(key: str, target: Target, weighted: list[tuple[str, str]], candidates: list[str]) -> Question:
    lemma = plain_word(_TAGS.sub("", key))
    gold = [plain_word(word) for word, _ in sorted(weighted, key=lambda entry: -float(entry[1]))]
    wrong = sorted(set(map(plain_word, candidates)) - {"", lemma, *gold})
    return Question(lemma, target, [word for word in gold if word != lemma], wrong)
