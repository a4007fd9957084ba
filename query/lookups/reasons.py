"""Say in words why the neighbours of a judged entry have their relations."""

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.spaces import Space

# By the stored name of the evidence.
REASONS = {
    "defined": "the text defines one by the other",
    "spelling": "they differ only in spelling, hyphens or spaces",
    "stem": "they have the same stem, or one holds the other",
    "number": "they differ only in a number",
    "negation": "one is the other with a negating prefix",
    "weak negation": "one is the other with a prefix that often negates",
    "opposed prefixes": "they have opposite prefixes",
    "head": "one is the head of the other",
    "ending": "one ends in the other",
    "is-a": "WordNet has one as a kind of the other",
    "vectors": "their vectors are near, and nothing else tells more",
    "entailment": "judged with an entailment model, which was asked about the two words",
    "bracket": "the text puts one in brackets after the other",
    "alias": "the text gives one as another name for the other",
    "or": 'the text joins them with "or"',
    "and": 'the text joins them with "and"',
    "comma": "the text lists them side by side",
    "slash": "the text joins them with a slash",
    "opposition": "the text sets one against the other",
    "example": "the text gives one as an example of the other",
    "class": "the text names one as a kind of the other",
    "verdict": "a verdict says so",
}
_SWAPPED = "judged with an entailment model, which read this sentence with one word in place of the other"


def reasons_for(space: Space, word: str) -> dict[str, Row]:
    """Return the `reason` for each judged neighbour of a word, and any `reason_sentence` that shows it."""
    values = {"space": space.id, "name": space.name, "word": word}
    found = sqlfile.load(__file__, "reasons").run(space.connection, values)
    for row in found:
        row["reason"] = in_words(row["reason"], row["reason_sentence"])
    return {row.pop("neighbour"): row for row in found}


def in_words(reason: str | None, sentence: str | None) -> str | None:
    """Return the wording for the stored name of some evidence, given the sentence that shows it."""
    return _SWAPPED if reason == "entailment" and sentence else reason and REASONS[reason]
