"""Define a thesaurus and its concepts as plain records."""

import re
from dataclasses import dataclass, field

NOTES = ("definition", "example", "definition_source", "example_source")
FORBIDDEN_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Concept:
    """A concept in one language. `broader` and `related` hold the ids of others in the same thesaurus."""

    id: str
    label: str
    alternatives: list[str] = field(default_factory=list)
    definition: str | None = None  # Empty if an editor wants none. The corpus may fill in None.
    example: str | None = None
    definition_source: str | None = None
    example_source: str | None = None
    broader: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)


@dataclass
class Thesaurus:
    """A thesaurus's concepts, and what else its file says."""

    concepts: list[Concept]
    graph: str = ""  # A SKOS file's statements as N-Triples, so that an export loses none.
    base_uri: str | None = None  # What stands before Wordstill's own ids in that graph.
    deleted_ids: list[str] = field(default_factory=list)  # Of rows that were taken out of a workbook.


def clean(text: str) -> str:
    """Return a text on one line, with spaces in place of the characters that XML forbids."""
    return " ".join(FORBIDDEN_IN_XML.sub(" ", text).split())
