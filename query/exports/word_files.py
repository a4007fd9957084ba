"""Write vectors and thesauri in each file format.

Values are written in single precision, which holds the stored half-precision values exactly.
"""

import json
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from typing import IO

import numpy as np
from numpy.typing import NDArray

from wordstill.db.console import output
from wordstill.db.console.messages import log
from wordstill.db.files import replacing
from wordstill.db.vectors import Matrix
from wordstill.query.exports.contents import COLUMNS, Contents


def write_word2vec(file: IO[bytes], contents: Contents, *, binary: bool = False) -> None:
    """Write word2vec's text format, or its `binary` one. Other forms follow all the headwords."""
    words, forms = contents.words, contents.headwords
    file.write(f"{len(words) + len(forms)} {contents.space.dimensions}\n".encode())
    if forms:
        log.info(
            "The %s headwords come first, and then their other forms, with the same vectors. To keep those "
            "out of gensim's most_similar, give it restrict_vocab=%d. --no-inflections writes none.",
            f"{len(words):,}",
            len(words),
        )
    keys = map(contents.key, [*words, *forms])
    for _, values in contents.vectors([*words, *forms.values()]):
        rows = (row.tobytes() for row in values.astype("<f4")) if binary else _as_text(values, b" ")
        file.writelines(next(keys).encode() + b" " + row + b"\n" for row in rows)


write_word2vec_binary = partial(write_word2vec, binary=True)


def write_projector(file: IO[bytes], contents: Contents) -> None:
    """Write the Embedding Projector's TSV file of vectors, and a metadata file of words beside it."""
    for _, values in contents.vectors():
        file.writelines(row + b"\n" for row in _as_text(values, b"\t"))
    file.flush()  # A full disk must show before either file is replaced.
    columns = {"word": [contents.key(word) for word in contents.words]}
    if contents.frequencies:
        columns["frequency"] = [str(number or 0) for number in contents.frequencies.values()]
    if contents.forms:
        listed = (contents.forms.get(word, ()) for word in contents.words)
        columns["forms"] = [", ".join(map(contents.key, forms)) for forms in listed]
    header = [tuple(columns)] if len(columns) > 1 else []  # The projector expects none for a single column.
    contents.files.append(contents.files[0].with_suffix(".metadata.tsv"))
    with replacing(contents.files[1]) as metadata:
        for cells in (*header, *zip(*columns.values(), strict=True)):
            metadata.write("\t".join(cells).encode() + b"\n")


def write_npz(file: IO[bytes], contents: Contents) -> None:
    """Write a NumPy archive with the arrays `words`, `vectors` and, if there are any, `frequencies`.

    Any other `forms` are listed with the `form_rows` of their headwords.
    The archive is built here because `numpy.savez` would need the whole matrix in memory.
    """
    small: dict[str, NDArray[np.generic]] = {"words": np.array(contents.words, dtype=str)}
    if contents.frequencies:
        small["frequencies"] = np.array([number or 0 for number in contents.frequencies.values()], np.int64)
    if contents.forms:
        small["forms"] = np.array(list(contents.headwords), dtype=str)
        counts = [len(contents.forms.get(word, ())) for word in contents.words]
        small["form_rows"] = np.arange(len(counts)).repeat(counts)
    shape = (len(contents.words), contents.space.dimensions)
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in small.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        with archive.open("vectors.npy", "w", force_zip64=True) as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(member, header)
            for _, values in contents.vectors():
                member.write(values.astype("<f4").tobytes())


def write_parquet(file: IO[bytes], contents: Contents) -> None:
    """Write a Parquet table with the columns word, frequency, embedding and, if there are any, forms."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    embedding = pa.list_(pa.float32(), contents.space.dimensions)
    schema = pa.schema({"word": pa.string(), "frequency": pa.int64(), "embedding": embedding})
    if contents.forms:
        schema = schema.append(pa.field("forms", pa.list_(pa.string())))
    with pq.ParquetWriter(file, schema) as writer:
        for words, values in contents.vectors():
            rows = pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
            frequencies = [contents.frequencies.get(word) for word in words]
            forms = [[contents.forms.get(word, []) for word in words]] if contents.forms else []
            writer.write_table(pa.table([words, frequencies, rows, *forms], schema=schema))


def write_csv(file: IO[bytes], contents: Contents) -> None:
    """Write one row for each pair of a word and a neighbour. They are repeated for its other forms."""
    field = cache(output.csv_field)
    file.write(f"word,{','.join(COLUMNS)}\n".encode())
    for word, entry in contents.entries():
        lines = [
            f",{rank},{field(other)},{'' if score is None else score},{field(kind)},{field(confidence)}\n"
            for rank, other, score, kind, confidence in entry
        ]
        for form in (word, *contents.forms.get(word, ())):
            file.write(field(form).join(["", *lines]).encode())


def write_json_lines(file: IO[bytes], contents: Contents) -> None:
    """Write one JSON object for each word."""
    for word, entry in contents.entries():
        neighbours = [dict(zip(COLUMNS, row, strict=True)) for row in entry]
        line = {"word": word, "frequency": contents.frequencies.get(word), "neighbours": neighbours}
        own_forms = {"forms": contents.forms.get(word, [])} if contents.forms else {}
        file.write(json.dumps(line | own_forms, ensure_ascii=False).encode() + b"\n")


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
