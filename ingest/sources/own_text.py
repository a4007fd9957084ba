"""Ingest the user's own files and folders."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from wordstill.db.corpora import LONGEST_NAME
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import Document, Source
from wordstill.ingest.corpus.pipeline import IngestReport, ingest_sources
from wordstill.ingest.files.decoding import check_encoding
from wordstill.ingest.files.fields import Fields
from wordstill.ingest.files.streams import STANDARD_INPUT, require_readable
from wordstill.ingest.sources.text.layout import parse_line_breaks
from wordstill.ingest.sources.text.prose import OwnProse
from wordstill.ingest.sources.text.readers import FORMATS, FileReader, bare_name, format_by_name
from wordstill.ingest.words.sentences import normalise


def ingest_text(
    store: Store,
    *paths: str | os.PathLike[str],
    corpus: str | None = None,
    language: str | None = None,
    limit: int | None = None,
    text_fields: Sequence[str] = (),
    id_field: str | None = None,
    title_field: str | None = None,
    read_as: str | None = None,
    encoding: str | None = None,
    line_breaks: str = "auto",
) -> IngestReport:
    """Load files and folders of text, Markdown, HTML, JSON Lines, CSV, TSV or Parquet.

    `text_fields` is one name or a list of names. A file that cannot be read does not stop the others; its
    error is raised once they are indexed.
    """
    if not paths:
        raise InputError("Give at least one file or folder.")
    if read_as not in (None, *FORMATS):
        raise InputError(f"There is no format {read_as!r}. Choose from: {', '.join(FORMATS)}.")
    roots = [require_readable(Path(path)) for path in paths]
    reader = FileReader(Fields(text_fields, id_field, title_field), read_as, check_encoding(encoding))
    failures: list[InputError] = []

    def documents() -> Iterator[Document]:
        for root in roots:
            for path, user_id in _files(root, reader.skipped, take_all=read_as is not None):
                try:
                    yield from reader.documents(path, user_id)
                except InputError as error:
                    failures.append(error)

    source = Source("text", documents(), OwnProse(parse_line_breaks(line_breaks)), reader.skipped, failures)
    return ingest_sources(store, corpus or default_corpus_name(roots), language, [source], limit=limit)


def default_corpus_name(paths: Sequence[Path]) -> str:
    """Return a name for the corpus: that of the only input, or of the folder that holds all inputs."""
    if STANDARD_INPUT in paths:
        return "text"
    common = Path(os.path.commonpath([path.absolute() for path in paths]))
    name = common.resolve().name if common.is_dir() else bare_name(common).stem
    return normalise(name)[:LONGEST_NAME] or "text"


def _files(root: Path, skipped: Counter[str], *, take_all: bool) -> Iterator[tuple[Path, str]]:
    """Yield each file to read, with its document id.

    The id is the file's path starting from the folder's name, so it stays the same if the folder is moved.
    """
    if not root.is_dir():
        yield root, "" if root == STANDARD_INPUT else f"{root.absolute().parent.resolve().name}/{root.name}"
        return

    def unreadable(error: OSError) -> None:
        skipped["folders that cannot be read"] += 1

    for folder, subfolders, names in os.walk(root, onerror=unreadable):
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX", "node_modules"))
        )
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if path.is_file() and (take_all or format_by_name(path)):
                yield path, f"{root.resolve().name}/{path.relative_to(root).as_posix()}"
            else:
                extension = normalise(path.suffix.lower())[:12] or "no extension"
                skipped[f"files of another type ({extension})"] += 1
