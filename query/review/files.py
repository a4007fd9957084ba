"""Read and write files of verdicts. Such a file is a table, or has lines in Solr's synonyms format."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

from wordstill.db.connection import Row
from wordstill.db.console.output import csv_text, unguarded
from wordstill.db.errors import InputError
from wordstill.db.relations import PROPERTIES, SAME_MEANING, Relation
from wordstill.ingest.files import lists
from wordstill.ingest.files.delimited import SEPARATORS, Line, Table
from wordstill.ingest.text.sentences import normalise
from wordstill.query.review.verdicts import ACCEPT, MEANINGS, REJECT

MOST_VERDICTS = 1_000_000

_WORDS = "word,term,headword,query,words,terms,word1,word 1,word a,term1,term 1,term a".split(",")
_SYNONYMS = "synonym,synonyms,neighbour,neighbor,word2,word 2,word b,term2,term 2,term b".split(",")
_FIRST, _SECOND = [*_WORDS, "first", "source"], [*_SYNONYMS, "second", "target"]
_REMARKS = ["note", "notes", "comment", "comments", "remark", "remarks"]
_IGNORED = ["#", "id", "rank", "score", "confidence", "frequency", "space", "decided at", "decided by"]
_MARKS = dict.fromkeys(["accept", "accepted", "yes", "y", "true", "1"], ACCEPT)
_MARKS |= dict.fromkeys(["reject", "rejected", "no", "n", "false", "0"], REJECT)
_HEADINGS = {ACCEPT: "# Accepted in Wordstill", REJECT: "# Rejected in Wordstill"}
_LISTING = re.compile(r'^(?=.*verdict)(?:.*[\t;,|"])? *decided[ _-]at *[\t;,|"\n]', re.IGNORECASE)
_BULLET = r"(?:[-–+*•]|\(?\d+[.)]|\(?(?:[a-zA-Z]|[ivx]+)\))"
# A comment line, a bullet, and a comment after the terms. `c#` and `issue #5` are terms.
_REMARK = re.compile(rf"^(?:{lists.COMMENT}).*|^\s*{_BULLET}\s+|\s#+\s.*|(?<=[^\s;,|>→])\s+#(?!\d).*")
_PIECE = re.compile(r"(<[=-]{1,2}>|↔)|(=>|→|\s--?>|--?>\s)|(,)|\\?(.)")
# What would make a written term read as a remark, a rule or two cells.
_SPECIAL = re.compile(rf'[\\,;|"`#>→↔]|^sep=|^{_BULLET}(?!\S)')
_SCORE = re.compile(r"-?\d*[.,]\d+")


class Verdict(NamedTuple):
    """A verdict holds one way. Its terms are as typed, and one on a word in every pair has no neighbour."""

    word: str
    neighbour: str
    verdict: str | None
    relation: str | None
    place: str  # Such as "line 3 of accept.txt".
    is_listed: bool = False  # It comes from what `query verdicts` lists.
    may_be_list: bool = False  # Its neighbour is a table's cell with a separator in it.


def read_verdicts(path: str | os.PathLike[str] | None, kind: str | None = None) -> list[Verdict]:
    """Read a file, whose lines have the verdict `kind` unless a column says otherwise.

    The line `a, b` or a row of a table gives a pair in both directions, and `a => b` gives one direction.
    """
    found = (one for one in _read(Path(path), kind) if one.word != one.neighbour) if path else ()
    if len(listed := list(islice(found, MOST_VERDICTS + 1))) > MOST_VERDICTS:
        raise InputError(f"{path} has over {MOST_VERDICTS:,} one-way verdicts. Split it, or its long lines.")
    return listed


def verdict_lines(
    pairs: Iterable[tuple[str, str]], words: Iterable[str], kind: str | None = None
) -> Iterator[str]:
    """Yield the lines of a file of one-way rules and lone words. With `kind`, a first line names it."""
    if kind:
        yield f"{_HEADINGS[kind]}\n"
    for terms in sorted({*map(tuple, pairs), *((word,) for word in words)}):
        if all(guarded := [csv_text(normalise(term)) for term in terms]):
            yield " => ".join(_SPECIAL.sub(r"\\\g<0>", term) for term in guarded) + "\n"


def verdict_marked(cell: str, place: str) -> str:
    """Return the verdict that a cell gives, such as `accept` for `yes`."""
    if not (verdict := _MARKS.get(mark := cell.lower())):
        raise InputError(f"The verdict on {place} is {mark!r}. Write accept or reject, or delete the line.")
    return verdict


def check_columns(
    names: list[str], of_terms: Sequence[int | None], file: Path, understood: list[str]
) -> None:
    """Refuse a table with a column that might hold verdicts under another name."""
    for index, name in enumerate(names):  # A first column with no name numbers the rows.
        if index not in of_terms and (name or index) and name not in [*understood, *_REMARKS, *_IGNORED]:
            others = "".join(f"`{one}`, " for one in understood[1:])
            raise InputError(
                f"The column {name or index + 1!r} of {file} is not understood. Head it `verdict` if it says "
                f"accept or reject, {others}or `note` if it is to be ignored."
            )


def _read(file: Path, kind: str | None) -> Iterator[Verdict]:
    """Yield the verdicts of a file: first those with an arrow, and then the rows or groups."""
    lines = lists.read_lines(file, comment=r"```\w*$")
    for own, heading in _HEADINGS.items():
        if kind not in (None, own) and any(line.startswith(heading) for line in lines):
            raise InputError(f"{file} lists verdicts to {own}. Load it as that, or delete {heading!r}.")
    # Any text may be a term of a listing.
    for index, line in enumerate([] if any(map(_LISTING.match, lines[:20])) else lines):
        lines[index] = line = _REMARK.sub("", line.rstrip()) + "\n"
        if re.search("[>→↔]", line) and any(both or arrow for both, arrow, _, _ in _PIECE.findall(line)):
            yield from _rule(line, kind, f"line {index + 1:,} of {file}")
            lines[index] = "\n"
    is_table = file.suffix.lower() in (".csv", ".tsv")
    # `source, target` is a likely pair in a typed list, so only a table can be headed so.
    headless = lists.read_list(lines, str(file))
    is_typed = not is_table and headless.width <= 2 and headless.separator == ","
    table = lists.read_list(lines, str(file), *((_SYNONYMS, _WORDS) if is_typed else (_SECOND, _FIRST)))
    if table.header is None and is_table and table.width == 1:
        table = lists.read_list(lines, str(file), _WORDS)
    if table.header and table.width > 1:
        yield from _table(table, table.header, file, kind)
        return
    for row in table.rows:
        place = f"line {row.number:,} of {file}"
        terms = _group(row, lines[row.number - 1], table.separator, is_table, place)
        yield from _pairs(terms, terms if len(set(terms)) > 1 else [""], kind, place)


def _pairs(words: list[str], neighbours: list[str], kind: str | None, place: str) -> Iterator[Verdict]:
    return (Verdict(*pair, kind, None, place) for pair in product(words, neighbours))


def _sides(line: str) -> list[list[str]]:
    """Return the unescaped terms on each side of a line's one-way arrows."""
    sides = [[""]]
    for both, arrow, comma, character in _PIECE.findall(line):
        if arrow:
            sides.append([""])
        elif both or comma:
            sides[-1].append("")
        else:
            sides[-1][-1] += character
    return [[unguarded(term.strip()) for term in side if term.strip()] for side in sides]


def _rule(line: str, kind: str | None, place: str) -> Iterator[Verdict]:
    # A spreadsheet may have quoted the line, and added empty cells. An escaped separator stays.
    bare = line.strip().rstrip(SEPARATORS)
    is_escaping = (len(bare) - len(bare.rstrip("\\"))) % 2
    sides = _sides(lists.as_typed([line.strip()[: len(bare) + is_escaping]])[0])
    if len(sides) > 2 or not all(sides):
        raise InputError(f"A rule needs one =>, with terms on each side. Mend {place}.")
    return _pairs(sides[0], sides[-1], kind, place)


def _group(row: Line, line: str, separator: str, is_table: bool, place: str) -> list[str]:
    """Return the terms of a line that stands under no header."""
    unquoted = re.sub(r'\\.|"[^"]*"', "", line)
    if re.search(rf'(?:^|[{separator}]) *"', unquoted):
        raise InputError(f"A quotation mark on {place} is not closed there. Close it.")
    is_solr = "\\" in line and separator not in unquoted.replace(",", "")
    terms = _sides(line)[0] if is_solr else list(filter(None, row.cells))
    terms[2:] = [term for term in terms[2:] if not _SCORE.fullmatch(term)]
    # Only the synonyms format has groups. A third cell may be a remark, a verdict or a relation.
    if len(terms) > 2 and (separator != "," or is_table or terms[2].lower() in chain(_MARKS, Relation)):
        raise InputError(
            f"There is more than a pair on {place}: {terms[2]!r}. Head the columns `word`, `synonym` and "
            "`verdict`, `relation` or `note`. A group needs commas and a .txt file, with such a term first."
        )
    return terms


def _table(table: Table, names: list[str], file: Path, kind: str | None) -> Iterator[Verdict]:
    """Yield the verdict of each row, and its reverse unless that has a row too, or the table is a listing."""
    first, second = lists.column_of(table, _FIRST) or 0, lists.column_of(table, _SECOND) or 0
    check_columns(names, [first, second], file, ["verdict", "relation"])
    is_listing, reverses, seen = "decided at" in names, [], dict[tuple[str, str], tuple[str, str]]()
    for number, cells in table.rows:
        place = f"line {number:,} of {file}"
        if len(cells) > len(names) and names[second:] != ["synonyms"]:
            raise lists.too_many_fields(table, Line(number, cells), str(file))
        row = dict(zip(names, cells + [""] * len(names), strict=False))
        listed = ",".join(cells[second:]) if len(cells) > len(names) else row[names[second]]
        others = re.split("[,;|]", listed) if names[second] == "synonyms" else [listed]
        forward, backward = _both_ways(row, kind, place)
        for other in list(filter(None, map(str.strip, others))) or [""]:
            seen[word := row[names[first]], other] = (relation := row.get("relation", "").lower()), place
            is_list = not is_listing and bool(re.search(r"[;|]|,(?!\d)", other))
            yield Verdict(word, other, **forward, place=place, is_listed=is_listing, may_be_list=is_list)
            if other not in ("", word) and not is_listing:
                back, there = seen.get((other, word), ("", ""))
                if relation and back not in ("", inverse := PROPERTIES[Relation(relation)].inverse):
                    raise InputError(f"The relation on {there} must be {inverse}, to suit {place}. Mend one.")
                reverses.append(Verdict(other, word, **backward, place=place))
    yield from (one for one in reverses if one[:2] not in seen)


def _both_ways(row: Row, kind: str | None, place: str) -> list[Row]:
    """Return the verdict and relation of a row, and those of its reverse."""
    verdict = verdict_marked(row.get("verdict", kind or ACCEPT), place)
    relation = row.get("relation", "").lower() or None
    if relation not in (None, *Relation):
        raise InputError(f"The relation on {place} is {relation!r}. Choose from: {', '.join(Relation)}.")
    if relation is None or "decided at" in row:
        return [{"verdict": verdict, "relation": relation}] * 2
    ways = MEANINGS[Relation(relation)]  # As on the page Review, it says which way a search may go.
    if verdict == ACCEPT:
        return ways
    # To reject a synonym is to deny that it is one.
    return [
        {"verdict": REJECT, "relation": None if relation in SAME_MEANING else way["relation"]} for way in ways
    ]
