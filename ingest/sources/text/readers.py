"""Read the documents in files of any of the supported formats."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass, field
from itertools import chain, islice
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.db.workers.bounded import BoundedPool
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Document, Skipped, key_of
from wordstill.ingest.files.decoding import peek, read_text
from wordstill.ingest.files.delimited import SEPARATORS, Line, plain_name, read_table
from wordstill.ingest.files.fields import TEXT_NAMES, Fields, NoProse, documents_of, is_prose, with_all_prose
from wordstill.ingest.files.json_records import Record, read_json
from wordstill.ingest.files.lists import too_many_fields
from wordstill.ingest.files.streams import COMPRESSION_SUFFIXES, STANDARD_INPUT
from wordstill.ingest.sources.text.conversion import CONVERTED, Conversion, checked
from wordstill.ingest.sources.text.markup import looks_like_html, title_of

FORMATS = {
    "text": (".txt", ".text"),
    "markdown": (".md", ".markdown", ".mdown", ".mdx"),
    "html": (".html", ".htm", ".xhtml"),
    "json": (".jsonl", ".ndjson", ".json"),
    "csv": (".csv", ".tsv", ".tab"),
    "parquet": (".parquet", ".pq"),
    "pdf": (".pdf",),
    "docx": (".docx", ".docm"),
    "pptx": (".pptx", ".pptm", ".ppsx"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "rst": (".rst",),
    "asciidoc": (".adoc", ".asciidoc"),
    "latex": (".tex", ".latex"),
    **{name: (f".{name}",) for name in ("epub", "odt", "rtf", "ipynb")},
}
PART_CHARACTERS = 500_000  # A longer text file is stored as several documents.

_INLINE_FILE = re.compile(r"(?<=;base64,)(?:[\w+/=%]{60,}\n?)+")


def bare_name(path: Path) -> Path:
    """Return a file's name without any compression suffix."""
    return Path(path.stem if path.suffix.lower() in COMPRESSION_SUFFIXES else path.name)


def format_by_name(path: Path) -> str | None:
    """Return the format that a file's extension stands for, or None if it is unknown."""
    suffix = bare_name(path).suffix.lower()
    return next((name for name, suffixes in FORMATS.items() if suffix in suffixes), None)


@dataclass
class FileReader:
    """Reads files as documents, detecting the format of each unless `read_as` is given."""

    fields: Fields
    read_as: str | None = None
    encoding: str | None = None
    jobs: int = 1
    is_stored: Callable[[Document], bool] = lambda _: False  # If so, its file is not converted.
    needs_prose: Callable[[Document], bool] = lambda _: True  # If not, a table with none is only counted.
    skipped: Skipped = field(default_factory=Skipped)

    def read(self, files: Iterable[tuple[Path, Document]]) -> Iterator[Document]:
        """Yield the documents of each file, which comes with a blank one, and put any error in `skipped`.

        A table or a file of records gives one document for each row. Any other file is one document with
        the blank's id, or several if it is long plain text. The next few files are converted meanwhile.
        """
        with BoundedPool(self.jobs) as pool:
            started = (self._start(path, blank, pool) for path, blank in files)
            waiting = deque(islice(started, 4 * self.jobs))
            while waiting:
                try:
                    for document in waiting.popleft():
                        yield checked(document, pool)
                except InputError as error:
                    self.skipped.faults.append(error)
                waiting.extend(islice(started, 1))

    def _start(self, path: Path, blank: Document, pool: BoundedPool) -> Iterator[Document]:
        """Start any conversion that a file needs, and return an iterator that reads its documents."""
        file_format = self.read_as or format_by_name(path)
        blank = blank._replace(title="" if path == STANDARD_INPUT else bare_name(path).stem)
        if file_format == "parquet":
            return self._records(_parquet_rows(path), blank)
        if file_format not in CONVERTED:
            return self._streamed(path, blank, file_format)
        try:
            conversion = Conversion(path, file_format, self.encoding)
        except InputError as error:
            self.skipped.faults.append(error)
            return iter([])
        if file_format == "workbook":
            return self._workbook(conversion.start(pool), blank)
        blank = blank._replace(file_digest=conversion.digest, markup="html", ends_file=True)
        return iter([blank]) if self.is_stored(blank) else self._converted(conversion.start(pool), blank)

    def _converted(self, finish: Callable[[], tuple[str, str]], blank: Document) -> Iterator[Document]:
        title, page = finish()
        title = title or title_of(page, "html") or blank.title
        yield from self._whole_file(iter([page]), blank._replace(title=title))

    def _streamed(self, path: Path, blank: Document, file_format: str | None) -> Iterator[Document]:
        name, (start, texts) = blank.file, peek(read_text(path, self.encoding), 5000)
        if not self.read_as and file_format in (None, "text"):
            names_fields = bool(self.fields.text) and file_format is None
            file_format = _format_by_content(start, name, names_fields=names_fields)
        if file_format == "csv":
            yield from self._records(self._table_rows(texts, name), blank)
        elif file_format == "json":
            yield from self._records(read_json(texts, name, self.skipped), blank)
        else:
            title = title_of(start, str(file_format)) or blank.title
            yield from self._whole_file(texts, blank._replace(title=title, markup=file_format))

    def _records(self, rows: Iterator[Record], blank: Document) -> Iterator[Document]:
        try:
            yield from documents_of(rows, blank, self.fields, self.skipped)
        except NoProse:
            if self.needs_prose(blank):
                raise
            self.skipped["tables with no text field"] += 1

    def _workbook(self, finish: Callable[[], dict[str, str]], blank: Document) -> Iterator[Document]:
        """Read each sheet as a table. One with no text field is a fault only if all are so."""
        sheets, faults = finish(), []
        for name, table in sheets.items():
            rows = list(self._table_rows(iter([table]), name, is_sheet=True))
            fields = with_all_prose(self.fields, rows)
            try:
                yield from documents_of(iter(rows), blank._replace(file=name), fields, self.skipped)
            except InputError as error:
                self.skipped["sheets with no text field"] += 1
                faults.append(error)
        if (any(astuple(self.fields)) or self.needs_prose(blank)) and len(faults) == len(sheets):
            self.skipped.faults += faults

    def _whole_file(self, texts: Iterator[str], blank: Document) -> Iterator[Document]:
        """Yield a file's text as one document modelled on `blank`, or in parts if it is long plain text."""
        longest = PART_CHARACTERS if blank.markup == "text" else limits.PAGE_CHARACTERS
        name, buffer, parts = blank.file, "", 0
        for text in chain(texts, [None]):
            buffer += text or ""
            if len(buffer) > longest and blank.markup != "text":
                buffer = _INLINE_FILE.sub("", buffer)
            while len(buffer) > longest or (text is None and buffer.strip()):
                if len(buffer) > longest and blank.markup != "text":
                    raise InputError(f"{name} has over {longest:,} characters of text and markup. Split it.")
                cut = _cut(buffer, longest, name) if len(buffer) > longest else len(buffer)
                part, buffer, parts = buffer[:cut], buffer[cut:], parts + 1
                if part.strip():
                    user_id = blank.user_id and blank.user_id + (f"#{parts}" if parts > 1 else "")
                    yield blank._replace(
                        user_id=user_id or key_of(part).hex,
                        text=part,
                        is_continuation=parts > 1,
                        ends_file=text is None and not buffer.strip(),
                    )
        if not parts:
            self.skipped["empty files"] += 1
            yield blank._replace(ends_file=True, file_digest=None)

    def _table_rows(self, texts: Iterator[str], name: str, is_sheet: bool = False) -> Iterator[Record]:
        expected = [plain_name(field) for field in self.fields.text] or TEXT_NAMES
        table = read_table(
            texts, name, expected, separators="," if is_sheet else SEPARATORS, has_full_rows=True
        )
        header, rows = table.header, table.rows
        if header is None and table.sample and _is_header(table.sample[0]):
            header = next(rows).cells
        names = [cell or f"column {n}" for n, cell in enumerate(header or [""] * table.width, 1)]
        if is_sheet:  # Cells beyond the header are no stray separators here, and notes may stand above it.
            lines = [line for line in table.titles if is_prose(line.cells[-1])] + list(rows)
            width = max((len(cells) for _, cells in lines), default=0)
            names, rows = names + [f"column {n + 1}" for n in range(len(names), width)], iter(lines)
        for line in rows:
            if len(cells := line.cells) > len(names) > 1:
                self.skipped.reject("rows with too many fields", too_many_fields(table, line, name))
                continue
            record: dict[str, list[str]] = {column: [] for column in names}  # Columns may share a name.
            for column, cell in zip(
                names, cells if names[1:] else [table.separator.join(cells)], strict=False
            ):
                record[column] += [cell] if cell else []
            yield {column: "\n\n".join(values) for column, values in record.items()}


def _format_by_content(start: str, name: str, *, names_fields: bool) -> str:
    if re.match(r'\s*\[?\s*\{\s*"', start):
        return "json"
    if re.match(r"\s*(?:<\?xml[^>]*>\s*)?<mediawiki", start):
        raise InputError(f"{name} is a MediaWiki dump. Load it with `ingest wikipedia`.")
    if start.lstrip().startswith("<") and looks_like_html(start):
        return "html"
    if start.lstrip().startswith("<?xml"):
        raise InputError(f"{name} is XML. Convert it to JSON Lines, or give --as html to read its text.")
    return "csv" if names_fields or _is_table(start) else "text"


def _is_table(start: str) -> bool:
    """Return whether a text starts with a header that names a text field. Excel saves tables as .txt."""
    first_line, _, rest = start.strip().partition("\n")
    cells = [plain_name(cell.strip('"')) for cell in re.split(r"[\t;,]", first_line)]
    is_header = len(cells) > 1 and all(cell.count(" ") < 3 and not cell.endswith(".") for cell in cells)
    if not is_header or "\n\n" in start.strip()[:200] or not set(cells) & set(TEXT_NAMES):
        return False
    # In prose a space follows each comma, but in a table's rows it does not, unless they are numbered.
    return "id" in cells or bool(re.search(r"\t|[,;](?![\s\d])|\D[,;]\d", rest.partition("\n")[0]))


def _is_header(line: Line) -> bool:
    return all(
        len(cell.split()) <= 3 and not cell.isdecimal() and not cell.endswith(".") for cell in line.cells
    )


def _cut(text: str, longest: int, name: str) -> int:
    """Return where to cut a long text: at the best boundary in the second half of `longest` characters."""
    for boundary in ("\n\n", ".\n", ". ", "\n", " "):
        if (at := text.rfind(boundary, longest // 2, longest)) > 0:
            return at + len(boundary)
    raise InputError(
        f"{name} has over {longest // 2:,} characters without a space, so it is not running text."
    )


def _parquet_rows(path: Path) -> Iterator[Record]:
    import pyarrow
    from pyarrow import parquet, types

    try:
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            # Skip the columns of embeddings, which can be far larger than the text.
            inner = {
                column.name: getattr(column.type, "value_type", pyarrow.null())
                for column in file.schema_arrow
            }
            columns = [name for name, kind in inner.items() if not types.is_floating(kind)]
            for batch in file.iter_batches(batch_size=64, columns=columns, use_threads=False):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is not a whole, uncompressed Parquet file ({error}).") from None
