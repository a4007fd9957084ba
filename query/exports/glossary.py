"""Write the counterparts of two aligned spaces as a bilingual glossary: CSV, or TBX (ISO 30042:2008)."""

import io
from typing import IO
from xml.etree import ElementTree

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.console.output import write_csv
from wordstill.db.errors import InputError
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE
from wordstill.db.spaces import Space
from wordstill.ingest.thesauri.records import clean

COLUMNS = ["term", "counterpart", "confidence", "frequency", "verdict"]


def read_glossary(space: Space, other: Space, min_confidence: float | None) -> list[Row]:
    """Return each word's accepted counterparts or, if it has none, its best one, if that is sure enough."""
    least = DEFAULT_MIN_CONFIDENCE if min_confidence is None else min_confidence
    if not 0 <= least <= 1:
        raise InputError(f"--min-confidence must be between 0 and 1, not {least}.")
    if space.language == other.language:
        raise InputError(
            f"{space.name} and {other.name} both have the language {space.language}. A glossary needs two. "
            "`ingest --language` sets that of a corpus."
        )
    values = {"name": space.name, "other": other.name, "space_id": space.id, "other_id": other.id}
    return sqlfile.load(__file__, "glossary").run(space.connection, values | {"least": least})


def write_table(file: IO[bytes], pairs: list[Row], space: Space, other: Space) -> None:
    """Write a row for each pair. With its column `verdict` filled in, `query verdicts` loads it back."""
    write_csv(text := io.StringIO(), pairs, COLUMNS)
    file.write(text.getvalue().encode("utf-8-sig"))


def write_tbx(file: IO[bytes], pairs: list[Row], space: Space, other: Space) -> None:
    """Write an entry for each pair. An unreviewed one has a note with its confidence."""
    root = ElementTree.Element("martif", {"type": "TBX", "xml:lang": space.language})
    _nest(root, "martifHeader", "fileDesc", "sourceDesc", "p").text = f"{space.name} and {other.name}"
    body = _nest(root, "text", "body")
    for number, pair in enumerate(pairs, 1):
        entry = ElementTree.SubElement(body, "termEntry", id=f"entry-{number}")
        if not pair["verdict"]:
            _nest(entry, "note").text = f"Not reviewed. Confidence: {pair['confidence']}"
        for language, term in [(space.language, pair["term"]), (other.language, pair["counterpart"])]:
            section = ElementTree.SubElement(entry, "langSet", {"xml:lang": language})
            _nest(section, "tig", "term").text = clean(term)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _nest(parent: ElementTree.Element, *tags: str) -> ElementTree.Element:
    """Add elements, each inside the one before, and return the innermost."""
    for tag in tags:
        parent = ElementTree.SubElement(parent, tag)
    return parent
