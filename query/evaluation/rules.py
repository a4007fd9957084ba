"""Read an ontology's rules and templates, fold by fold, in the layout of Li et al. (2019)."""

import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import decode

GAP = "?"

_RULES, _LABELS = "rules.txt", "predicate_label.tsv"
_ONE_WAY, _TWO_WAY = "binary_template_triples_uni.txt", "binary_template_triples_bi.txt"
_MEMBER = re.compile(
    rf"(?:^|/)(\d+)_fold/(train|test)/s(\d+)/(?:train|test)?({_RULES}|{_LABELS}|{_ONE_WAY}|{_TWO_WAY})$"
)
_EXPRESSION = re.compile(r"\{body=\[(.*?)\], *head=\[(.*?)\]\}")
_CONCEPT = re.compile(r"<[^<>]*>|[^,\s]+")


class Rule(NamedTuple):
    """A rule says that the concepts of its body imply those of its head.

    A rule that has `GAP` in place of some concepts is a template.
    """

    body: tuple[str, ...]
    head: tuple[str, ...]

    def filled(self, concept: str) -> tuple[frozenset[str], ...]:
        """Return the body and the head as sets, with the concept in place of each gap."""
        return tuple(frozenset(concept if own == GAP else own for own in side) for side in self)


Label = tuple[str, Rule]  # A concept, and a template whose one gap it fills.
Edge = tuple[str, Rule, str]


class Fold(NamedTuple):
    """A fold of cross-validation holds the training graph's edges, and the training and test labels."""

    edges: set[Edge]
    train: set[Label]
    test: set[Label]


def name_of(concept: str) -> str:
    """Return a concept's name as plain words: `<...#DryRedWine>` gives `dry red wine`."""
    name = re.split(r"[#/:]", concept.strip("<>"))[-1]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])|[_-]", " ", name)
    return " ".join(spaced.lower().split())


def derive(rules: Iterable[Rule]) -> tuple[set[Label], set[Edge]]:
    """Return the labels and the edges that the rules imply, on the first concept of each side."""
    labels, edges = set(), set()
    for body, head in rules:
        open_body, open_head = (GAP, *body[1:]), (GAP, *head[1:])
        labels |= {(body[0], Rule(open_body, head)), (head[0], Rule(body, open_head))}
        if len(body) + len(head) > 2:
            edges.add((body[0], Rule(open_body, open_head), head[0]))
    return labels, edges


def read_folds(path: Path) -> list[Fold]:
    """Read an ontology's folds from an archive or a folder.

    Labels and edges that are not given are derived from the rules. A fold with no training files is trained
    on the test sets of the other folds.
    """
    parts = _parts(path)
    tests = {number: part for (side, number), part in parts.items() if side == "test"}
    folds = []
    for number in sorted(tests):
        others = [tests[other] for other in tests if other != number]
        training = [parts["train", number]] if ("train", number) in parts else others
        labels = {label for own, _ in training for label in own}
        edges = {edge for _, own in training for edge in own}
        folds.append(Fold(edges, labels, tests[number][0]))
    if not any(fold.edges for fold in folds):
        raise InputError(
            f"{path} holds no folds to train on. It needs files such as 10_fold/test/s1/testrules.txt, "
            "for two or more folds, and some rules of three or more concepts."
        )
    return folds


def _parts(path: Path) -> dict[tuple[str, int], tuple[set[Label], set[Edge]]]:
    """Return the labels and edges by side and fold number. Of several ways to split them, use the finest."""
    found = [(named, content) for name, content in _contents(path).items() if (named := _MEMBER.search(name))]
    finest = max((int(named[1]) for named, _ in found), default=0)
    parts: dict[tuple[str, int], dict[str, bytes]] = {}
    for named, content in found:
        if int(named[1]) == finest:
            parts.setdefault((named[2], int(named[3])), {})[named[4]] = content
    return {(side, n): _read(files, f"{side}/s{n} of {path}") for (side, n), files in parts.items()}


def _read(files: dict[str, bytes], place: str) -> tuple[set[Label], set[Edge]]:
    """Read the files of one fold's training set or test set."""

    def rows(name: str, width: int, column: int) -> Iterator[tuple[list[str], list[Rule]]]:
        lines = "".join(decode(iter([files.get(name, b"")]), f"{name} in {place}")).split("\n")
        table = [line.strip().split("\t") for line in lines if line.strip()]
        table = table[1:] if table and "body=" not in "".join(table[0]) else table  # A header or a title.
        if any(len(cells) != width for cells in table):
            raise InputError(f"{name} in {place} needs {width} columns on each line, with tabs between.")
        return ((cells, _rules(cells[column], f"{name} in {place}")) for cells in table)

    if _LABELS not in files:
        return derive(rules[0] for _, rules in rows(_RULES, 1, 0))
    labels = {(cells[1], one) for cells, rules in rows(_LABELS, 3, 2) for one in rules}
    one_way = {(cells[0], rules[0], cells[2]) for cells, rules in rows(_ONE_WAY, 3, 1)}
    two_way = {(cells[0], rules[0], cells[2]) for cells, rules in rows(_TWO_WAY, 3, 1)}
    return labels, one_way | two_way | {(target, kind, source) for source, kind, target in two_way}


def _rules(text: str, place: str) -> list[Rule]:
    rules = [Rule(*(tuple(_CONCEPT.findall(side)) for side in sides)) for sides in _EXPRESSION.findall(text)]
    if not rules or not all(map(all, rules)):
        raise InputError(f"{place} has {text[:60]!r}. Write rules as ER{{body=[<a>], head=[<b>, <c>]}}.")
    return rules


def _contents(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        files = (file for file in path.resolve().rglob("*") if _MEMBER.search(file.as_posix()))
        return {file.as_posix(): file.read_bytes() for file in files}
    try:
        with tarfile.open(path) as archive:
            wanted = (member for member in archive if member.isfile() and _MEMBER.search(member.name))
            return {member.name: file.read() for member in wanted if (file := archive.extractfile(member))}
    except (tarfile.TarError, EOFError, zlib.error):
        raise InputError(
            f"{path} is not a whole .tar.gz archive. Give one, or the ontology's folder."
        ) from None
