"""Read and write files of the synonyms that a user has accepted or rejected.

Such a file is a table, or has lines in the Solr synonyms format.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest.files import lists
from wordstill.ingest.files.delimited import SEPARATORS, Line, Table, plain_name
from wordstill.ingest.terms.matching import spelling_of
from wordstill.query.exports import solr

MOST_TERMS_IN_A_LINE = 1000

_WORDS = "word,term,headword,query,words,terms,word1,word 1,word a,term1,term 1,term a".split(",")
_SYNONYMS = "synonym,synonyms,neighbour,neighbor,word2,word 2,word b,term2,term 2,term b".split(",")
_FIRST, _SECOND = [*_WORDS, "first", "source"], [*_SYNONYMS, "second", "target"]
_YES, _NO = {"yes", "y", "true", "accept", "accepted"}, {"no", "n", "false", "reject", "rejected"}
_OPPOSITES = {"accept": {"reject", "rejected"}, "reject": {"accept", "accepted"}}
_HEADINGS = {"accept": "# Accepted in Wordstill", "reject": "# Rejected in Wordstill"}
_SCORE = re.compile(r"-?\d*[.,]\d+")

# A line's number, its terms, and the terms after its arrow (None if it has no arrow).
_Rule = tuple[int, list[str], list[str] | None]


@dataclass
class Verdicts:
    """This holds the one-way pairs and the single words of a file, in normalised spelling.

    Each maps to where it was read, such as "line 3 of accept.txt", for use in error messages.
    """

    pairs: dict[tuple[str, str], str] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)


def read_verdicts(
    path: str | os.PathLike[str] | None, *, most: int | None = None, kind: str | None = None
) -> Verdicts:
    """Read a file of verdicts, and refuse one that has more than `most`.

    The line `a, b` or a row of a table gives a pair in both directions, and `a => b` gives one direction. An
    empty file, or no file, gives no verdicts. With `kind`, a file that is headed as the other is refused.
    """
    verdicts = Verdicts()
    for number, left, right in () if path is None else _rules(Path(path), kind):
        place = f"line {number:,} of {path}"
        sources = _folded(left)
        targets = sources if right is None else _folded(right)
        if right is not None and not (sources and targets):
            raise InputError(f"One side of => is empty on {place}. Write it as `word => synonym`.")
        if max(len(sources), len(targets)) > MOST_TERMS_IN_A_LINE:
            raise InputError(f"Over {MOST_TERMS_IN_A_LINE:,} terms are on {place}. Split the line.")
        if right is None and len(sources) == 1:
            verdicts.words.setdefault(sources[0], place)
        for source, target in product(sources, targets):
            if source != target:
                verdicts.pairs.setdefault((source, target), place)
        if most and len(verdicts.pairs) + len(verdicts.words) > most:
            raise InputError(
                f"{path} has over {most:,} one-way verdicts. Give it to `query export` as it is."
            )
    return verdicts


def check_accepted(accepted: Verdicts, rejected: Verdicts) -> None:
    """Raise InputError for an accepted verdict that is incomplete, also rejected, or unusable."""
    for word, place in accepted.words.items():
        raise InputError(
            f"{word!r} stands alone on {place}. Add a comma and its synonym, or start the line with #."
        )
    for (word, other), place in accepted.pairs.items():
        against = rejected.pairs.get((word, other)) or rejected.words.get(word) or rejected.words.get(other)
        if against:
            raise InputError(
                f"{word!r} => {other!r} is accepted on {place} and rejected on {against}. Remove one of them."
            )
        for term in (word, other):
            if not solr.has_word(term):
                raise InputError(
                    f"{term!r}, on {place}, has no letter or digit, so a search engine would refuse the "
                    "whole file. Remove it."
                )


def verdict_lines(
    pairs: Iterable[tuple[str, str]], words: Iterable[str], kind: str | None = None
) -> Iterator[str]:
    """Yield the lines of a file that `read_verdicts` can read back.

    Pairs are written as one-way rules, because those can hold any term. With `kind`, a first line says
    whether they are to accept or to reject.
    """
    if kind:
        yield f"{_HEADINGS[kind]}\n"
    others: dict[str, set[str]] = {}
    for pair in ([spelling_of(term) for term in pair] for pair in pairs):
        if all(pair) and pair[0] != pair[1]:
            others.setdefault(pair[0], set()).add(pair[1])
    for word in sorted(others):
        yield f"{_escaped(word)} {solr.ARROW} {', '.join(map(_escaped, sorted(others[word])))}\n"
    yield from (f"{_escaped(word)}\n" for word in sorted(set(map(spelling_of, words)) - {""}))


def _escaped(term: str) -> str:
    """Escape a term, so that it is not read as a spreadsheet formula or as two cells."""
    guarded = "'" + term if re.match(r"'*[=+@-]", term) else term
    return re.sub(r"""["`;|]|^sep=""", r"\\\g<0>", solr.escape(guarded))


def _folded(terms: list[str]) -> list[str]:
    """Normalise the spelling of the terms, and drop empty ones."""
    # An exported CSV has an apostrophe before what looks like a formula.
    return [folded for term in terms if (folded := spelling_of(re.sub(r"^'(?='*[=+@-])", "", term)))]


def _rules(file: Path, kind: str | None) -> Iterator[_Rule]:
    """Yield the rules of a file: first those with an arrow, and then the rows or groups."""
    lines = lists.read_lines(file, comment=f"(?!{'|'.join(_HEADINGS.values())})(?:{lists.COMMENT})")
    for (place, line), (own, heading) in product(enumerate(lines), _HEADINGS.items()):
        if line.startswith(heading):
            if kind not in (None, own):
                raise InputError(
                    f"{file} lists verdicts to {own}. Load it as that, or delete the line {heading!r}."
                )
            lines[place] = "\n"
    for number, line in enumerate(lines, 1):
        if solr.ARROW in line and len(solr.split(line, solr.ARROW)) > 1:
            yield _one_way(number, line, file)
            lines[number - 1] = "\n"
    is_table = file.suffix.lower() in (".csv", ".tsv")
    # `source, target` is a likely pair in a typed list, so only a table can be headed so.
    headless = lists.read_list(lines, str(file))
    is_typed = not is_table and headless.width <= 2 and headless.separator == ","
    table = lists.read_list(lines, str(file), *((_SYNONYMS, _WORDS) if is_typed else (_SECOND, _FIRST)))
    if table.header is None and is_table and table.width == 1:
        table = lists.read_list(lines, str(file), _WORDS)
    if table.header and table.width > 1:
        yield from _named_columns(table, table.header, file, kind)
    else:
        yield from (_group(row, lines[row.number - 1], table.separator, file) for row in table.rows)


def _one_way(number: int, line: str, file: Path) -> _Rule:
    line = line.strip()
    bare = line.rstrip(SEPARATORS)
    line = line[: len(bare) + (len(bare) - len(bare.rstrip("\\"))) % 2]  # An escaped separator stays.
    left, right, *more = solr.split(lists.as_typed([line])[0], solr.ARROW)
    if more:
        raise InputError(f"Line {number:,} of {file} has several =>. Write one rule to a line.")
    return number, solr.terms_in(left), solr.terms_in(right)


def _named_columns(table: Table, names: list[str], file: Path, kind: str | None) -> Iterator[_Rule]:
    first, second = lists.column_of(table, _FIRST) or 0, lists.column_of(table, _SECOND) or 0
    rows = [Line(number, cells + [""] * (len(names) - len(cells))) for number, cells in table.rows]
    if {"verdict", plain_name("decided_at")} <= set(
        names
    ):  # What `query verdicts` lists: one way, and of both kinds.
        for number, cells in rows:
            if kind in (None, cells[names.index("verdict")].lower()):
                yield number, [cells[first]], [cells[second]] if cells[second] else None
        return
    for place, name in enumerate(names):
        marks = {cells[place].lower() for _, cells in rows}
        if place not in (first, second) and kind and marks <= _OPPOSITES[kind] and marks:
            raise InputError(
                f"The column {name!r} of {file} says {min(marks)}, but the file was given to {kind}. "
                "Give it as the other kind, or delete that column."
            )
        if place not in (first, second) and marks & _YES and marks & _NO:
            raise InputError(
                f"The column {name!r} of {file} holds both verdicts. "
                "Put the pairs to accept in one file, and those to reject in another."
            )
    for number, cells in rows:
        others = [cells[second]]
        if names[second] == "synonyms":
            listed = cells[second:] if second == len(names) - 1 else others
            others = [term for cell in listed for term in re.split("[,;|]", cell)]
        elif len(cells) > len(names):
            raise lists.too_many_fields(table, Line(number, cells), str(file))
        for other in [other for other in others if other.strip()] or [""]:
            yield number, [cells[first], other], None


def _group(row: Line, line: str, separator: str, file: Path) -> _Rule:
    """Return the terms of a line that stands under no header."""
    unquoted = re.sub(r'\\.|"[^"]*"', "", line)
    if re.search(rf'(?:^|[{separator}]) *"', unquoted):
        raise InputError(f"A quotation mark on line {row.number:,} of {file} is not closed there. Close it.")
    is_solr = "\\" in line and separator not in unquoted.replace(",", "")
    terms = solr.terms_in(line.strip()) if is_solr else list(filter(None, row.cells))
    terms[2:] = [term for term in terms[2:] if not _SCORE.fullmatch(term)]
    # Only the synonyms format has groups. In a table, a third cell may be a remark.
    if len(terms) > 2 and (separator != "," or file.suffix.lower() in (".csv", ".tsv")):
        raise InputError(
            f"Line {row.number:,} of {file} has more than a pair: {terms[2]!r}. Head the two columns "
            "`word` and `synonym`, or write groups with commas in a .txt file."
        )
    return row.number, terms, None
