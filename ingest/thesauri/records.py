"""Define a thesaurus's concepts as plain records."""

import re
from dataclasses import dataclass, field

_FORBIDDEN_IN_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Concept:
    """A concept in one language. `broader` and `related` hold the ids of others in the same thesaurus."""

    id: str
    label: str
    alternatives: list[str] = field(default_factory=list)
    definition: str | None = None
    example: str | None = None
    definition_source: str | None = None
    example_source: str | None = None
    broader: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)


def clean(text: str) -> str:
    """Return a text on one line, with spaces in place of the characters that XML forbids."""
    return " ".join(_FORBIDDEN_IN_XML.sub(" ", text).split())
