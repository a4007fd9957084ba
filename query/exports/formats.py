"""List the export formats, and choose one from a file's name.

To add a format, write its writer and add a line to `ExportFormat`. Vectors and thesauri are written by
`write(file, contents)` in word_files.py, and rules by `write(rules)` in rule_files.py, which yields the
text of each file. A glossary's writer is in glossary.py. For SKOS, the writer is the
name of a syntax in rdflib.
"""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from wordstill.db.console.output import csv_text
from wordstill.db.errors import InputError

DEFAULT_K = 10
DEFAULT_MAX_RANK = 2
COMPRESSIONS = (".gz", ".bz2", ".xz")


def word2vec_key(word: str) -> str:
    """Return the word with underscores in place of white space and control characters."""
    return re.sub(r"[\s\x00-\x1f]", "_", word) or "_"


def tsv_key(word: str) -> str:
    """Return the word as a TSV cell that is safe in both the Embedding Projector and a spreadsheet.

    The projector does not understand quoting, so tabs and newlines are escaped. A spreadsheet would look for
    a formula inside quotation marks, so a leading one gets an apostrophe before it.
    """
    key = csv_text(word.replace("\t", "\\u0009").replace("\n", "\\u000a"))
    return "'" + key if key.startswith('"') or not key.strip() else key


class Spec(NamedTuple):
    """A spec says what a format holds and how it is written."""

    kind: Literal["vectors", "thesaurus", "synonyms", "weighted", "concepts", "glossary"]
    writer: str  # A function's name, so that reading this table does not import the writers.
    extensions: Sequence[str] = ()
    key: Callable[[str], str] = str  # Rewrites a word that the format cannot hold. `str` changes none.
    compressible: bool = True


class ExportFormat(StrEnum):
    """These are the formats that `export` can write."""

    WORD2VEC = "word2vec", Spec("vectors", "write_word2vec", [".vec", ".txt"], word2vec_key)
    WORD2VEC_BINARY = "word2vec-binary", Spec("vectors", "write_word2vec_binary", [".bin"], word2vec_key)
    NPZ = "npz", Spec("vectors", "write_npz", [".npz"], compressible=False)
    PARQUET = "parquet", Spec("vectors", "write_parquet", [".parquet"], compressible=False)
    PROJECTOR = "projector", Spec("vectors", "write_projector", [".tsv"], tsv_key, compressible=False)
    MODEL2VEC = "model2vec", Spec("vectors", "write_model2vec", compressible=False)
    CSV = "csv", Spec("thesaurus", "write_csv", [".csv"], csv_text)
    JSONL = "jsonl", Spec("thesaurus", "write_json_lines", [".jsonl"])
    SYNONYMS = "synonyms", Spec("synonyms", "write_solr")
    SOLR_WEIGHTED = "solr-weighted", Spec("weighted", "write_solr")
    ELASTICSEARCH = "elasticsearch", Spec("synonyms", "write_elasticsearch", compressible=False)
    MEILISEARCH = "meilisearch", Spec("synonyms", "write_json")
    TURTLE = "turtle", Spec("concepts", "turtle", [".ttl"])
    RDF_XML = "rdf-xml", Spec("concepts", "xml", [".rdf", ".xml"])
    JSON_LD = "json-ld", Spec("concepts", "json-ld", [".jsonld"])
    WORKBOOK = "workbook", Spec("concepts", "workbook", [".xlsx"], compressible=False)
    GLOSSARY = "glossary", Spec("glossary", "write_table")
    TBX = "tbx", Spec("glossary", "write_tbx", [".tbx"])

    spec: Spec

    def __new__(cls, value: str, spec: Any = None) -> Self:
        """Make a member from a line above. The default lets `ExportFormat("csv")` pass a type check."""
        member = str.__new__(cls, value)
        member._value_ = value
        member.spec = spec
        return member

    @property
    def usual_name(self) -> str:
        """A name for a file of this format."""
        if self.spec.extensions:
            return self.spec.kind + self.spec.extensions[0]
        return self + {"write_solr": ".txt", "write_model2vec": "", "write_table": ".csv"}.get(
            self.spec.writer, ".json"
        )


EXTENSIONS = {extension: one for one in ExportFormat for extension in one.spec.extensions}


def format_of(path: Path, asked: str | None) -> ExportFormat:
    """Return the format named by `asked`, or else the one that the file's name implies."""
    name = Path(path.name.lower())
    if name.suffix in (".zst", ".zip", ".7z"):
        raise InputError(f"Wordstill cannot write {name.suffix} files. Use {', '.join(COMPRESSIONS)}.")
    inner = Path(name.stem) if name.suffix in COMPRESSIONS else name
    if asked is not None:
        if asked not in list(ExportFormat):
            raise InputError(f"There is no format {asked!r}. Use one of: {', '.join(ExportFormat)}.")
        chosen = ExportFormat(asked)
    elif inner.match("*synonyms*.txt"):
        chosen = ExportFormat.SYNONYMS
    elif inner.suffix in EXTENSIONS:
        chosen = EXTENSIONS[inner.suffix]
    else:
        raise InputError(
            f"The name {path} implies no format. End it in {', '.join(EXTENSIONS)}, "
            f"or give --as with one of: {', '.join(ExportFormat)}."
        )
    if inner != name and not chosen.spec.compressible:
        raise InputError(f"Programs that read the {chosen} format cannot unpack it. Leave out {path.suffix}.")
    return chosen
