"""Name the ways in which a neighbour can be related to its headword, and list each one's properties."""

from enum import StrEnum
from typing import NamedTuple


class Relation(StrEnum):
    """What a neighbour is to the headword. Reports and pages list the relations in this order."""

    SYNONYM = "synonym"
    VARIANT = "variant"  # Another spelling, hyphen or spacing.
    ABBREVIATION = "abbreviation"  # Either its short form or its long one.
    FAMILY = "family"  # Merely related, and of the same stem or a phrase that holds the other.
    BROADER = "broader"
    NARROWER = "narrower"
    CONTRAST = "contrast"  # An opposite, or a true alternative.
    RELATED = "related"


class Properties(NamedTuple):
    """A relation's properties. SQL has the first four in `wordstill.relation_properties()`."""

    inverse: Relation  # What the headword is to the neighbour.
    means_the_same: bool = False
    is_same_term: bool = False  # The two are one term, written in two ways.
    is_followed: bool = False  # A search for the headword may find the neighbour.
    least_confidence: float = 0  # The probability from which judging gives a pair the relation.
    merit: float = 0  # What that probability is worth in the order of an entry.


PROPERTIES = {
    Relation.SYNONYM: Properties(
        Relation.SYNONYM, means_the_same=True, is_followed=True, least_confidence=0.1, merit=1
    ),
    Relation.VARIANT: Properties(Relation.VARIANT, means_the_same=True, is_same_term=True, is_followed=True),
    Relation.ABBREVIATION: Properties(
        Relation.ABBREVIATION, means_the_same=True, is_same_term=True, is_followed=True
    ),
    Relation.FAMILY: Properties(Relation.FAMILY),
    Relation.BROADER: Properties(Relation.NARROWER, least_confidence=0.2, merit=0.2),
    Relation.NARROWER: Properties(Relation.BROADER, is_followed=True, least_confidence=0.2, merit=0.2),
    Relation.CONTRAST: Properties(Relation.CONTRAST, least_confidence=0.3),
    Relation.RELATED: Properties(Relation.RELATED),
}
SAME_MEANING = tuple(one for one in Relation if PROPERTIES[one].means_the_same)
DEFAULT_MIN_CONFIDENCE = 0.5  # From here such a pair is sure: it enters a synonyms file, and a concept.
