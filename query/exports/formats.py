"""The formats of an export, and which one a file's name asks for."""

from enum import StrEnum
from pathlib import Path

from wordstill.db.errors import InputError

DEFAULT_K = 10
DEFAULT_MAX_RANK = 2
COMPRESSIONS = (".gz", ".bz2", ".xz")


class ExportFormat(StrEnum):
    WORD2VEC = "word2vec"
    WORD2VEC_BINARY = "word2vec-binary"
    NPZ = "npz"
    PARQUET = "parquet"
    PROJECTOR = "projector"
    CSV = "csv"
    JSONL = "jsonl"
    SYNONYMS = "synonyms"


THESAURUS_FORMATS = (ExportFormat.CSV, ExportFormat.JSONL)
_NEVER_COMPRESSED = (ExportFormat.NPZ, ExportFormat.PARQUET, ExportFormat.PROJECTOR)
_BY_EXTENSION = {
    ".vec": ExportFormat.WORD2VEC,
    ".txt": ExportFormat.WORD2VEC,
    ".bin": ExportFormat.WORD2VEC_BINARY,
    ".npz": ExportFormat.NPZ,
    ".parquet": ExportFormat.PARQUET,
    ".tsv": ExportFormat.PROJECTOR,
    ".csv": ExportFormat.CSV,
    ".jsonl": ExportFormat.JSONL,
}


def format_of(path: Path, asked: str | None) -> ExportFormat:
    name = Path(path.name.lower())
    if name.suffix in (".zst", ".zip", ".7z"):
        raise InputError(f"Wordstill cannot write {name.suffix} files. Use {', '.join(COMPRESSIONS)}.")
    inner = Path(name.stem) if name.suffix in COMPRESSIONS else name
    if asked is not None:
        if asked not in list(ExportFormat):
            raise InputError(f"There is no format {asked!r}. Use one of: {', '.join(ExportFormat)}.")
        form = ExportFormat(asked)
    elif inner.match("*synonyms*.txt"):
        form = ExportFormat.SYNONYMS
    elif inner.suffix in _BY_EXTENSION:
        form = _BY_EXTENSION[inner.suffix]
    else:
        raise InputError(
            f"The name {path} implies no format. End it in {', '.join(_BY_EXTENSION)}, "
            f"or give --as with one of: {', '.join(ExportFormat)}."
        )
    if inner != name and form in _NEVER_COMPRESSED:
        raise InputError(f"Programs that read the {form} format cannot unpack it. Leave out {path.suffix}.")
    return form
