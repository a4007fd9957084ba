"""Write vectors in each file format, a batch at a time.

Values are written in single precision, which holds the stored half-precision values exactly.
"""

import logging
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from wordstill.db.files import replacing
from wordstill.db.vectors import Matrix, Vectors
from wordstill.query.exports.keys import Frequencies, Renamed
from wordstill.query.lookups.forms import Forms

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """This holds what a writer of vectors needs. The batches can be read only once."""

    frequencies: Frequencies
    dimensions: int
    batches: Iterable[Vectors]
    renamed: Renamed
    forms: Forms
    files: list[Path]  # Starts with the file being written. A writer appends any other that it makes.

    @property
    def has_frequencies(self) -> bool:
        """Return whether any word has a corpus frequency."""
        return any(frequency is not None for frequency in self.frequencies.values())

    def key(self, word: str) -> str:
        """Return the key to write for a word."""
        return self.renamed.get(word, word)

    def batches_with_forms(self) -> Iterator[Vectors]:
        """Yield the batches, and then a row for each other form, with its headword's vector."""
        inflected = []
        for words, values in self.batches:
            yield Vectors(words, values)
            rows = [row for row, word in enumerate(words) if word in self.forms]
            inflected.append(([self.forms[words[row]] for row in rows], values[rows].astype(np.float16)))
        for forms, halves in inflected:
            repeats = np.array([len(listed) for listed in forms], np.intp)
            yield Vectors(list(chain(*forms)), halves.repeat(repeats, axis=0).astype(np.float32))


def write_word2vec(file: IO[bytes], contents: Contents, *, binary: bool = False) -> None:
    """Write word2vec's text format, or its `binary` one. Other forms follow all the headwords."""
    size = len(contents.frequencies) + sum(map(len, contents.forms.values()))
    file.write(f"{size} {contents.dimensions}\n".encode())
    if contents.forms:
        log.info(
            "The %s headwords come first, and then their other forms, with the same vectors. To keep those "
            "out of gensim's most_similar, give it restrict_vocab=%d. --no-inflections writes none.",
            f"{len(contents.frequencies):,}",
            len(contents.frequencies),
        )
    for words, values in contents.batches_with_forms():
        rows = (row.tobytes() for row in values.astype("<f4")) if binary else _as_text(values, b" ")
        for word, row in zip(words, rows, strict=True):
            file.write(contents.key(word).encode() + b" " + row + b"\n")


def write_word2vec_binary(file: IO[bytes], contents: Contents) -> None:
    """Write word2vec's binary format."""
    write_word2vec(file, contents, binary=True)


def write_projector(file: IO[bytes], contents: Contents) -> None:
    """Write the Embedding Projector's TSV file of vectors, and a metadata file of words beside it."""
    metadata_path = contents.files[0].with_suffix(".metadata.tsv")
    contents.files.append(metadata_path)
    with replacing(metadata_path) as metadata:
        # The projector expects a header if, and only if, there are several columns.
        has_frequencies = contents.has_frequencies
        if others := "\tfrequency" * has_frequencies + "\tforms" * bool(contents.forms):
            metadata.write(f"word{others}\n".encode())
        for words, values in contents.batches:
            file.writelines(row + b"\n" for row in _as_text(values, b"\t"))
            for word in words:
                frequency = f"\t{contents.frequencies[word] or 0}" if has_frequencies else ""
                forms = ", ".join(map(contents.key, contents.forms.get(word, ())))
                cells = contents.key(word) + frequency + (f"\t{forms}" if contents.forms else "")
                metadata.write(f"{cells}\n".encode())
        file.flush()  # A full disk must show before either file is replaced.


def write_npz(file: IO[bytes], contents: Contents) -> None:
    """Write a NumPy archive with the arrays `words`, `vectors` and, if there are any, `frequencies`.

    Any other `forms` are listed with the `form_rows` of their headwords.
    The archive is built here because `numpy.savez` would need the whole matrix in memory.
    """
    small: dict[str, NDArray[np.generic]] = {"words": np.array(list(contents.frequencies), dtype=str)}
    if contents.has_frequencies:
        small["frequencies"] = np.array([number or 0 for number in contents.frequencies.values()], np.int64)
    if contents.forms:
        listed = [contents.forms.get(word, []) for word in contents.frequencies]
        small["forms"] = np.array(list(chain(*listed)), dtype=str)
        small["form_rows"] = np.arange(len(listed)).repeat([len(forms) for forms in listed])
    shape = (len(contents.frequencies), contents.dimensions)
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in small.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        with archive.open("vectors.npy", "w", force_zip64=True) as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(member, header)
            for _, values in contents.batches:
                member.write(values.astype("<f4").tobytes())


def write_parquet(file: IO[bytes], contents: Contents) -> None:
    """Write a Parquet table with the columns word, frequency, embedding and, if there are any, forms."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    embedding = pa.list_(pa.float32(), contents.dimensions)
    schema = pa.schema({"word": pa.string(), "frequency": pa.int64(), "embedding": embedding})
    if contents.forms:
        schema = schema.append(pa.field("forms", pa.list_(pa.string())))
    with pq.ParquetWriter(file, schema) as writer:
        for words, values in contents.batches:
            rows = pa.FixedSizeListArray.from_arrays(values.ravel(), contents.dimensions)
            frequencies = [contents.frequencies[word] for word in words]
            forms = [[contents.forms.get(word, []) for word in words]] if contents.forms else []
            writer.write_table(pa.table([words, frequencies, rows, *forms], schema=schema))


def _as_text(values: Matrix, separator: bytes) -> Iterator[bytes]:
    return (separator.join(_decimals()[row].tolist()) for row in values.astype(np.float16).view(np.uint16))


@cache
def _decimals() -> NDArray[np.object_]:
    """Return a table of the decimal text of every half-precision value, indexed by its bits.

    Each is the shortest decimal that reads back as the same single-precision value.
    """
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    singles = np.where(np.isfinite(halves), halves, 0).astype(np.float32)
    return np.array([str(single).encode() for single in singles], dtype=object)
