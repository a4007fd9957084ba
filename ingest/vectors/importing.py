"""Import a file of word vectors as a space."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wordstill.db.connection import Connection, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.output import printable
from wordstill.db.console.progress import progress
from wordstill.db.corpora import LONGEST_NAME
from wordstill.db.drafts import claim_spaces, draft_space
from wordstill.db.errors import InputError
from wordstill.db.lineage import StoredRecipe
from wordstill.db.search import prepare_search
from wordstill.db.spaces import Space, find_space
from wordstill.db.store import Store
from wordstill.db.vector_tables import FEWEST_WORDS_FOR_INDEX, VectorTable
from wordstill.db.vectors import Vectors
from wordstill.ingest.files.streams import STANDARD_INPUT, name_of, require_readable
from wordstill.ingest.vectors.formats import open_vectors
from wordstill.ingest.vectors.vetting import Vetting

_SUFFIXES = re.compile(r"(\.(vec|bin|txt|tsv|w2v|gz|bz2|xz|zst|zip))+$", re.IGNORECASE)


@dataclass(frozen=True)
class VectorsReport:
    """What an import did. `built` is false if the space held these vectors already."""

    space: str
    built: bool
    format: str
    words: int
    dimensions: int
    notes: dict[str, int]  # how many keys were repeated, unusable, repaired, doubtful or faint
    example: str  # a word to look up


def ingest_vectors(
    store: Store,
    path: str | Path,
    *,
    name: str | None = None,
    limit: int | None = None,
    replace: bool = False,
    index: bool = True,
) -> VectorsReport:
    """Store a word2vec, GloVe or fastText file, or its first `limit` words, as a space with no thesaurus."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    connection, path = store.connection, require_readable(Path(path))
    name = _default_name(path) if name is None else name
    origin = printable(str(path if path == STANDARD_INPUT else path.absolute()))
    vetting = Vetting(name_of(path))
    with claim_spaces(connection, [name]), draft_space(connection, name, StoredRecipe()) as draft:
        earlier = draft.previous
        with open_vectors(path, limit) as file, progress("Reading", file.words, "words") as advance:
            batches = vetting.vet(file, advance)
            if earlier and not replace:
                _require_same(earlier, file.dimensions, batches, vetting)
            else:
                draft.fill(file.dimensions, batches)
        vetting.warn()
        if built := earlier is None or earlier.recipe.digest != vetting.digest:
            settings = {"format": file.format, "limit": limit}
            draft.recipe = StoredRecipe(
                source="vectors", path=origin, digest=vetting.digest, settings=settings
            )
            if index:
                _build_index(store, draft.vectors, file.dimensions, len(vetting.words))
            else:
                draft.vectors.analyse(connection)
            draft.publish()
        space = find_space(connection, name)
        if index and not built and not space.vectors.has_index(connection):
            _build_index(store, space.vectors, file.dimensions, space.words)
        example = _example(connection, space)
    notes = {kind: len(words) for kind, words in vetting.notes.items()}
    return VectorsReport(name, built, file.format, space.words, file.dimensions, notes, example)


def _default_name(path: Path) -> str:
    stem = "" if path == STANDARD_INPUT else _SUFFIXES.sub("", path.name)
    return printable(stem).strip()[:LONGEST_NAME] or "vectors"


def _require_same(earlier: Space, dimensions: int, batches: Iterator[Vectors], vetting: Vetting) -> None:
    """Raise an error unless the file holds the vectors of `earlier`. Reading stops once it cannot."""
    if not (
        (earlier.recipe.source, earlier.dimensions) == ("vectors", dimensions)
        and all(len(vetting.words) <= earlier.words for _ in batches)
        and vetting.digest == earlier.recipe.digest
    ):
        raise InputError(
            f"There is already a space named {earlier.name!r}, with other content. "
            "Add --replace, or choose another --name."
        )


def _build_index(store: Store, vectors: VectorTable, dimensions: int, words: int) -> None:
    if words >= FEWEST_WORDS_FOR_INDEX:
        log.info(
            "Indexing %s words, which takes longer than reading them. --no-index skips it.", f"{words:,}"
        )
    prepare_search(store, vectors, dimensions)


def _example(connection: Connection, space: Space) -> str:
    """Choose a word to suggest. Files begin with punctuation and function words, which make poor examples."""
    first_long_word = (
        "SELECT word FROM wordstill.space_word WHERE space_id = %s AND position <= 1000 "
        r"ORDER BY word !~ '^[^\x01-@]{7,}$', position LIMIT 1"
    )
    return str(scalar(connection, first_long_word, [space.id]))
