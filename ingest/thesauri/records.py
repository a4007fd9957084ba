"""Define a thesaurus and its concepts as plain records."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NOTES = ("definition", "example", "definition_source", "example_source")


@dataclass
class Concept:
    """A concept in one language. `broader` and `related` hold the ids of others in the same thesaurus."""

    id: str
    label: str
    alternatives: list[str]
    broader: list[str]
    related: list[str]
    definition: str | None  # Empty if an editor wants none. The corpus may fill in None.
    example: str | None
    definition_source: str | None
    example_source: str | None


class Thesaurus(NamedTuple):
    """A thesaurus's concepts, and what else its file says."""

    concepts: list[Concept]
    graph: str = ""  # A SKOS file's other statements, as N-Triples.
    base_uri: str | None = None  # What stands before Wordstill's own ids in that graph.
    deleted_ids: list[str] | None = None  # Of rows that were taken out of a workbook.
    removed: Sequence[tuple[str, str]] = ()  # A row's id, and a linked id or a label that it has lost.


def clean(text: str) -> str:
    """Return a text on one line and composed, with spaces in place of the characters that XML forbids."""
    return " ".join(NOT_IN_XML.sub(" ", unicodedata.normalize("NFC", text)).split())
