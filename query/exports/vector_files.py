"""Write vectors in each file format, a batch at a time.

Values are written in single precision, which holds the stored half-precision values exactly.
"""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from wordstill.db.files import replacing
from wordstill.db.vectors import Matrix, Vectors
from wordstill.query.exports.keys import Frequencies, Renamed


@dataclass(frozen=True)
class Contents:
    """This holds what a writer of vectors needs. The batches can be read only once."""

    frequencies: Frequencies
    dimensions: int
    batches: Iterable[Vectors]
    renamed: Renamed
    files: list[Path]  # Starts with the file being written. A writer appends any other that it makes.

    @property
    def has_frequencies(self) -> bool:
        """Return whether any word has a corpus frequency."""
        return any(frequency is not None for frequency in self.frequencies.values())

    def key(self, word: str) -> str:
        """Return the key to write for a word."""
        return self.renamed.get(word, word)


def write_word2vec(file: IO[bytes], contents: Contents, *, binary: bool = False) -> None:
    """Write word2vec's text format, or its binary one if `binary` is set."""
    file.write(f"{len(contents.frequencies)} {contents.dimensions}\n".encode())
    for words, values in contents.batches:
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
        if has_frequencies := contents.has_frequencies:
            metadata.write(b"word\tfrequency\n")
        for words, values in contents.batches:
            file.writelines(row + b"\n" for row in _as_text(values, b"\t"))
            for word in words:
                frequency = f"\t{contents.frequencies[word] or 0}" if has_frequencies else ""
                metadata.write(f"{contents.key(word)}{frequency}\n".encode())
        file.flush()  # A full disk must show before either file is replaced.


def write_npz(file: IO[bytes], contents: Contents) -> None:
    """Write a NumPy archive with the arrays `words`, `vectors` and, if there are any, `frequencies`.

    The archive is built here because `numpy.savez` would need the whole matrix in memory.
    """
    small: dict[str, NDArray[np.generic]] = {"words": np.array(list(contents.frequencies), dtype=str)}
    if contents.has_frequencies:
        small["frequencies"] = np.array([number or 0 for number in contents.frequencies.values()], np.int64)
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
    """Write a Parquet table with the columns word, frequency and embedding."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    embedding = pa.list_(pa.float32(), contents.dimensions)
    schema = pa.schema({"word": pa.string(), "frequency": pa.int64(), "embedding": embedding})
    with pq.ParquetWriter(file, schema) as writer:
        for words, values in contents.batches:
            rows = pa.FixedSizeListArray.from_arrays(values.ravel(), contents.dimensions)
            frequencies = [contents.frequencies[word] for word in words]
            writer.write_table(pa.table([words, frequencies, rows], schema=schema))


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
