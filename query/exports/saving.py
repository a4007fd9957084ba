"""Export a space to a file."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from wordstill.db.connection import Connection
from wordstill.db.console.output import csv_text
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.files import replacing
from wordstill.db.spaces import Space, require_vectors
from wordstill.db.store import Store
from wordstill.db.vectors import Vectors, read_batches
from wordstill.query.exports import keys, solr, thesaurus_files, vector_files
from wordstill.query.exports.formats import (
    DEFAULT_K,
    DEFAULT_MAX_RANK,
    THESAURUS_FORMATS,
    ExportFormat,
    format_of,
)
from wordstill.query.exports.synonyms import synonyms
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.headwords import reading

_KEY_OF = {
    ExportFormat.WORD2VEC: keys.word2vec_key,
    ExportFormat.WORD2VEC_BINARY: keys.word2vec_key,
    ExportFormat.PROJECTOR: keys.tsv_key,
    ExportFormat.CSV: csv_text,
}


@dataclass(frozen=True)
class Exported:
    space: str
    form: ExportFormat
    files: list[Path]
    words: int
    renamed: dict[str, str] = field(default_factory=dict)  # From a word to its key in the file.


def export(
    store: Store,
    path: str | os.PathLike[str],
    *,
    space: str | None = None,
    form: str | None = None,
    k: int | None = None,
    max_rank: int | None = None,
    min_score: float | None = None,
    mutual: bool = True,
    accept: str | os.PathLike[str] | None = None,
    reject: str | os.PathLike[str] | None = None,
) -> Exported:
    """Write a space in the format `form`, or else the one that the file's name implies.

    `k` is for a thesaurus, and the later options are those of `synonyms`. A failure leaves `path` as it was.
    """
    file = Path(path)
    chosen = format_of(file, form)
    if k is not None and chosen not in THESAURUS_FORMATS:
        remedy = "Use --max-rank" if chosen is ExportFormat.SYNONYMS else "Leave it out"
        raise InputError(f"-k is for a thesaurus (.csv or .jsonl), and {file} would be {chosen}. {remedy}.")
    for_synonyms = {"--max-rank": max_rank, "--min-score": min_score, "--accept": accept, "--reject": reject}
    for option, value in (for_synonyms | {"--no-mutual": None if mutual else True}).items():
        if value is not None and chosen is not ExportFormat.SYNONYMS:
            raise InputError(f"{option} is for synonyms, and {file} would be {chosen}. Add --as synonyms.")
    if any(verdicts and Path(verdicts).resolve() == file.resolve() for verdicts in (accept, reject)):
        raise InputError(f"The export would replace your verdicts in {file}. Give it another name.")

    with reading(store.connection, space) as found:
        if chosen in THESAURUS_FORMATS:
            depth = check_count("-k", DEFAULT_K if k is None else k)
            return _export_thesaurus(store.connection, found, file, chosen, depth)
        if chosen is not ExportFormat.SYNONYMS:
            return _export_vectors(store.connection, require_vectors(found), file, chosen)
        rank = DEFAULT_MAX_RANK if max_rank is None else max_rank
        with replacing(file) as stream:
            rules = synonyms(
                store,
                space=found.name,
                max_rank=rank,
                min_score=min_score,
                mutual=mutual,
                accept=accept,
                reject=reject,
            )
            stream.writelines(f"{solr.format_rule(*rule)}\n".encode() for rule in rules.items())
        return Exported(found.name, chosen, [file], len(rules))


def _export_thesaurus(
    connection: Connection, space: Space, file: Path, form: ExportFormat, k: int
) -> Exported:
    frequencies = keys.read_frequencies(connection, space)
    entries = thesaurus_files.read_entries(connection, space, list(frequencies), k)
    with replacing(file) as stream:
        renamed = _rename(frequencies, form)
        if form is ExportFormat.CSV:
            written = thesaurus_files.write_csv(stream, entries, renamed)
        else:
            written = thesaurus_files.write_json_lines(stream, entries, frequencies)
    return Exported(space.name, form, [file], written, renamed)


def _export_vectors(connection: Connection, space: Space, file: Path, form: ExportFormat) -> Exported:
    frequencies, files = keys.read_frequencies(connection, space), [file]
    # The batches hold a transaction, which must end before the caller's does.
    with replacing(file) as stream, closing(_batches(connection, space)) as batches:
        renamed = _rename(frequencies, form)
        contents = vector_files.Contents(frequencies, space.dimensions or 0, batches, renamed)
        if form is ExportFormat.NPZ:
            vector_files.write_npz(stream, contents)
        elif form is ExportFormat.PARQUET:
            vector_files.write_parquet(stream, contents)
        elif form is ExportFormat.PROJECTOR:
            files.append(file.with_name(f"{file.stem}.metadata.tsv"))
            with replacing(files[1]) as metadata:
                vector_files.write_projector(stream, metadata, contents)
                stream.flush()  # A full disk must show before either file is replaced.
        else:
            vector_files.write_word2vec(stream, contents, binary=form is ExportFormat.WORD2VEC_BINARY)
    return Exported(space.name, form, files, len(frequencies), renamed)


def _rename(frequencies: keys.Frequencies, form: ExportFormat) -> dict[str, str]:
    return keys.rename(frequencies, _KEY_OF[form]) if form in _KEY_OF else {}


def _batches(connection: Connection, space: Space) -> Generator[Vectors, None, None]:
    with progress("Export", space.words, "words") as advance:
        for batch in read_batches(connection, space):
            yield batch
            advance(len(batch.words))
