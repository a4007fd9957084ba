"""Read a test collection: documents, queries, and judgements of which documents answer which queries."""

from pathlib import Path
from typing import NamedTuple

from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.files.delimited import Line
from wordstill.ingest.files.json_records import read_json
from wordstill.ingest.files.lists import NUMBER, column_of, read_lines, read_list
from wordstill.ingest.files.streams import COMPRESSION_SUFFIXES
from wordstill.query.evaluation.gold_files import number_in

MOST_CHARACTERS = 500_000_000  # The documents are indexed in memory.

_DOCUMENTS = ("corpus.jsonl", "docs.jsonl", "documents.jsonl")
_QUERIES = ("queries.jsonl",)
_JUDGEMENTS = ("qrels/test.tsv", "qrels.tsv", "qrels.csv", "qrels.txt", "qrels")
_HEADINGS = (
    ("query id", "query", "qid"),
    ("corpus id", "document", "document id", "doc", "doc id", "docid"),
    ("score", "grade", "relevance", "rel", "label", "judgement", "judgment"),
)


class Collection(NamedTuple):
    """Texts by their ids, and the grade of each relevant document of each query."""

    documents: dict[str, str]
    queries: dict[str, str]
    relevant: dict[str, dict[str, float]]


def read_collection(folder: Path) -> Collection:
    """Read a folder in BEIR's layout or the like. Only queries with a relevant document are kept."""
    files = [_find(folder, names) for names in (_DOCUMENTS, _QUERIES, _JUDGEMENTS)]
    relevant, queries, documents = _read_judgements(files[2]), _read_texts(files[1]), _read_texts(files[0])
    judged = {document for own in relevant.values() for document in own}
    for file, wanted, found in [(files[1], set(relevant), queries), (files[0], judged, documents)]:
        if absent := sorted(wanted - found.keys()):
            cause = f"{file} lacks {counted(len(absent), 'id')} that {files[2]} has: {some_of(absent, 3)}."
            if len(absent) == len(wanted):
                raise InputError(f"{cause} A judgement is a query's id, a document's id and a grade.")
            log.warning("%s", cause)
    return Collection(documents, {id_: text for id_, text in queries.items() if id_ in relevant}, relevant)


def _find(folder: Path, names: tuple[str, ...]) -> Path:
    files = (folder / (name + ending) for name in names for ending in ("", *COMPRESSION_SUFFIXES))
    if found := next(filter(Path.is_file, files), None):
        return found
    raise InputError(
        f"There is no {' or '.join(names[:2])} in {folder}. "
        "Give --data a folder with documents, queries and judgements, as docs/reference/evaluation.md says."
    )


def _read_texts(file: Path) -> dict[str, str]:
    texts: dict[str, str] = {}
    characters = 0
    for number, record in enumerate(read_json(read_text(file), str(file)), 1):
        fields = {name.lower(): value for name, value in record.items()}
        id_ = fields.get("_id", fields.get("id"))
        if id_ is None or "text" not in fields:
            raise InputError(f'Record {number:,} of {file} needs the fields "id" (or "_id") and "text".')
        if str(id_) in texts:
            raise InputError(f"Record {number:,} of {file} repeats the id {id_!r}. Give each its own.")
        texts[str(id_)] = text = " ".join(str(fields[name]) for name in ("title", "text") if fields.get(name))
        if (characters := characters + len(text)) > MOST_CHARACTERS:
            raise InputError(f"{file} has over {MOST_CHARACTERS:,} characters of text. Use a part of it.")
    return texts


def _read_judgements(file: Path) -> dict[str, dict[str, float]]:
    table = read_list(read_lines(file), str(file), _HEADINGS[1], _HEADINGS[0])
    columns = [column_of(table, names) for names in _HEADINGS]
    if table.header and None in columns:
        absent = _HEADINGS[columns.index(None)]
        raise InputError(f"The header of {file} lacks a column. Head it one of: {', '.join(absent)}.")
    rows = [Line(number, cells[0].split() if table.width == 1 else cells) for number, cells in table.rows]
    relevant: dict[str, dict[str, float]] = {}
    grades: dict[tuple[str, str], float] = {}
    for place, (number, cells) in enumerate(rows):
        if table.header:
            cells = [cells[column] for column in columns if column is not None and column < len(cells)]
        elif len(cells := list(filter(None, cells))) == 4:  # TREC's layout has an unused second column.
            del cells[1]
        if len(cells) == 3 and all(cells) and NUMBER.fullmatch(cells[2]):
            grade = number_in(cells[2])
            if grades.setdefault((cells[0], cells[1]), grade) != grade:
                raise InputError(f"Line {number:,} of {file} gives a pair a second grade. Keep one of them.")
            if grade > 0:
                relevant.setdefault(cells[0], {})[cells[1]] = grade
        elif place == 0 and not table.header:
            log.warning("Line %d of %s has no grade, so it is taken for a heading.", number, file)
        else:
            raise InputError(
                f"Line {number:,} of {file} is not a query's id, a document's id and a grade. "
                "Every line needs those three."
            )
    if not relevant:
        raise InputError(f"{file} has no grade above 0. Give each relevant document one.")
    return relevant
