"""Name the ways in which a neighbour can be related to its headword."""

from enum import StrEnum


class Relation(StrEnum):
    """What a neighbour is to the headword."""

    SYNONYM = "synonym"
    VARIANT = "variant"  # Another spelling, hyphen or spacing.
    ABBREVIATION = "abbreviation"  # Either its short form or its long one.
    FAMILY = "family"  # It has the same stem, or one is a phrase that holds the other.
    BROADER = "broader"
    NARROWER = "narrower"
    CONTRAST = "contrast"  # An opposite or a sibling.
    RELATED = "related"


SAME_MEANING = (Relation.SYNONYM, Relation.VARIANT, Relation.ABBREVIATION)
DEFAULT_MIN_CONFIDENCE = 0.95  # For a pair of those to enter a synonyms file.
