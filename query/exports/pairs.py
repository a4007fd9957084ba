"""Choose the pairs of a plain synonyms file: from judged entries, or else from the nearest neighbours."""

import logging
from itertools import chain

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.spaces import Space
from wordstill.ingest.words.engine_tokens import engine_stems
from wordstill.ingest.words.terms import spelling_of
from wordstill.query.exports.thesaurus_files import thesaurus_to_read
from wordstill.query.lookups.searching import language_of

Pairs = set[tuple[str, str]]

log = logging.getLogger(__name__)


def judged_pairs(connection: Connection, space: Space, min_confidence: float, *, with_family: bool) -> Pairs:
    """Return the synonyms, variants and abbreviations that reach a confidence.

    `with_family` adds the words of a family that have the same stems.
    """
    values = {"space": space.id, "min_confidence": min_confidence, "with_family": with_family}
    found = sqlfile.load(__file__, "judged_pairs").run(connection, values)
    family = _typed_pairs(space, [row for row in found if row["is_family"]])
    stems = engine_stems(connection, language_of(connection, space), set(chain(*family)))
    return _typed_pairs(space, found) - {
        (word, other) for word, other in family if stems[word] != stems[other]
    }


def near_pairs(connection: Connection, space: Space, values: Row) -> Pairs:
    """Return the pairs of near neighbours, given `max_rank`, `min_score` and `mutual`."""
    build = thesaurus_to_read(connection, space, values["max_rank"])
    found = sqlfile.load(__file__, "synonym_pairs").run(
        connection, values | {"space": space.id, "name": space.name, "build": build}
    )
    if found and values["min_score"] is None:
        log.info("--min-score is %.4g, the median of the words' best scores.", found[0]["floor"])
    return _typed_pairs(space, found)


def as_typed(space: Space, word: str) -> str:
    """Return the word as a user would type it in a search.

    Imported vector files join a phrase with underscores, which become spaces. In a word from a corpus, an
    underscore is the author's own and stays.
    """
    return spelling_of(word if space.corpus else word.replace("_", " "))


def _typed_pairs(space: Space, found: list[Row]) -> Pairs:
    return {(as_typed(space, row["word"]), as_typed(space, row["neighbour"])) for row in found}
