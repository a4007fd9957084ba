"""Evaluate lexical substitution: rank a word's best substitute in a sentence among wrong ones (Wang 2023)."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordstill.db.connection import Row
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError, ModelError
from wordstill.db.lineage import ENCODE
from wordstill.db.spaces import Space, require_vectors, spellings_in
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, unit, vectors_of
from wordstill.distil.api import load_transform
from wordstill.distil.encoder.encodings import Encoding
from wordstill.distil.encoder.files import ModelFiles, find_recorded
from wordstill.distil.encoder.pieces import Target
from wordstill.ingest.files.decoding import read_text, split_lines
from wordstill.query.evaluation.datasets import Dataset
from wordstill.query.evaluation.gold_files import plain_word
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords
from wordstill.query.evaluation.statistics import Group

METRICS = ("mrr", "p@1")
MOST_WRONG = 19

_Reading = tuple[ModelFiles, Encoding]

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


def words(dataset: Dataset) -> set[str]:
    """Return each question's lemma, its best substitute and its wrong ones."""
    return {word for one in read_questions(dataset.path) for word in (one.lemma, one.gold[0], *one.wrong)}


def score(
    store: Store, spaces: Sequence[Space], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[Row]:
    """Rank each question's options by their similarity to the target in context, and return MRR and P@1."""
    spaces = [require_vectors(space) for space in spaces]
    listed = [read_questions(dataset.path) for dataset in datasets]
    named = (word for questions in listed for one in questions for word in (one.lemma, *one.gold, *one.wrong))
    shared = SharedWords(spaces, named)
    covered = [
        [(one, options) for one in questions if (options := options_for(one, shared.rows, settings.seed))]
        for questions in listed
    ]
    most, seed = settings.limit, settings.seed
    sampled = [random.Random(seed).sample(own, most) if most and most < len(own) else own for own in covered]
    asked = [(number, *question) for number, questions in enumerate(sampled) for question in questions]
    if not asked:
        return
    queries, notes = query_vectors(store, spaces, [question for _, question, _ in asked])
    ranks = np.empty((len(spaces), len(asked)))
    for index, space in enumerate(spaces):
        candidates = unit(shared.vectors(space))
        for item, (_, _, options) in enumerate(asked):
            similarities = (candidates[options] * queries[index][item]).sum(1)
            ranks[index, item] = (similarities >= similarities[0]).sum()  # The right answer loses ties.
    has_query = np.all([matrix.any(1) for matrix in queries], 0)
    names = [space.name for space in spaces]
    for number, (dataset, questions) in enumerate(zip(datasets, listed, strict=True)):
        own = ranks[:, has_query & np.array([of == number for of, _, _ in asked])]
        coverage = own.shape[1] / max(len(sampled[number]), 1) * len(covered[number]) / len(questions)
        group = Group(dataset.name, "all", names, own.shape[1], coverage, notes)
        yield from group.means(METRICS, np.stack([1 / own, own == 1], -1), settings.seed)


def options_for(question: Question, rows: dict[str, int], seed: int) -> list[int]:
    """Return the row of the best substitute, followed by the rows of a sample of wrong ones.

    The list is empty if `rows` lacks the best substitute, or has no wrong one.
    """
    fitting = {rows.get(word) for word in (question.lemma, *question.gold)}
    wrong = list(
        dict.fromkeys(rows[word] for word in question.wrong if word in rows and rows[word] not in fitting)
    )
    if not wrong or question.gold[0] not in rows:
        return []
    rng = random.Random(f"{seed} {question.target.start} {question.target.sentence}")
    return [rows[question.gold[0]], *rng.sample(wrong, min(len(wrong), MOST_WRONG))]


def query_vectors(
    store: Store, spaces: Sequence[Space], questions: Sequence[Question]
) -> tuple[list[Matrix], dict[str, str]]:
    """Return a matrix of query vectors for each space, and notes by space.

    A word in its sentence is placed by the model and encoding that made the space. With no vector, it is 0.
    """
    readings = [_readings(space) for space in spaces]
    encoded = _encode(list(dict.fromkeys(one for own in readings for one in own)), questions)
    matrices, notes = [], {}
    for space, own in zip(spaces, readings, strict=True):
        parts = [encoded[reading] for reading in own]
        if not own:
            lemmas = spellings_in(space.connection, space, [question.lemma for question in questions])
            matrices.append(vectors_of(space.connection, space, lemmas))
            notes[space.name] = "no encoding maps into it, so each query is the target's static vector"
            continue
        matrices.append(parts[0] if len(parts) == 1 else load_transform(store, space.name)(parts))
        if all(encoding.template for _, encoding in own):
            notes[space.name] = "its encoding reads the target without the sentence"
    return matrices, notes


def _readings(space: Space) -> list[_Reading]:
    """Return how to encode for a space: one way if it is pooled, one for each part of a concatenation."""
    is_joined = space.recipe.method == "concat"
    recipes = [part.recipe for part in space.recipe.inputs] if is_joined else [space.recipe]
    if any(recipe.kind != ENCODE for recipe in recipes):
        return []
    readings = []
    for recipe in recipes:
        if not (reading := find_recorded(recipe)):
            model = recipe.settings["model"]
            raise ModelError(f"{model} has changed since {space.name} was built. Build the space again.")
        readings.append(reading)
    return readings


def _encode(readings: list[_Reading], questions: Sequence[Question]) -> dict[_Reading, Matrix]:
    """Encode the questions in each way. Encodings that give a model the same input share one pass."""
    passes: dict[tuple[ModelFiles, object], list[Encoding]] = {}
    for files, encoding in readings:
        passes.setdefault((files, files.input_for(encoding)), []).append(encoding)
    encoded: dict[_Reading, Matrix] = {}
    for (files, _), encodings in passes.items():
        from wordstill.distil.encoder.batches import Encoder

        encoder, template = Encoder(files, *encodings), encodings[0].template
        targets = [Target.prompt(template, one.lemma) if template else one.target for one in questions]
        found: list[Matrix] = []
        with progress("Encoding", len(targets), "queries") as advance:
            for batch in encoder.encode(targets):
                found = found or [np.zeros((len(targets), one.shape[1]), np.float32) for one in batch.vectors]
                for matrix, vectors in zip(found, batch.vectors, strict=True):
                    matrix[batch.targets] = vectors
                advance(len(batch.targets))
        if not found:
            raise ModelError(
                f"{files.name} knows none of the target words. Use data in a language it covers."
            )
        encoded |= {(files, one): matrix for one, matrix in zip(encodings, found, strict=True)}
    return encoded
