"""Say in words why the neighbours of a judged entry have their relations."""

from wordstill.db.connection import Connection, Row
from wordstill.db.spaces import Space

# By the stored name of the evidence.
REASONS = {
    "defined": "the text defines one by the other",
    "spelling": "they differ only in spelling, hyphens or spaces",
    "stem": "they have the same stem, or one holds the other",
    "number": "they differ only in a number",
    "negation": "one is the other with a negating prefix",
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


def reasons_for(connection: Connection, space: Space, word: str) -> dict[str, Row]:
    """Return the `reason` for each judged neighbour of a word, and any `reason_sentence` that shows it."""
    found = connection.execute(
        """
        SELECT neighbour, reason, (SELECT text FROM wordstill.sentence WHERE id = sentence_id)
        FROM wordstill.judged_entry,
             unnest(neighbours, reasons, sentence_ids) AS judged (neighbour, reason, sentence_id)
        WHERE space_id = %s AND word = %s
        """,
        [space.id, word],
    ).fetchall()
    decided = (
        "SELECT neighbour_headword, 'verdict', NULL FROM wordstill.verdict WHERE space = %s AND headword = %s"
    )
    return {
        neighbour: {"reason": in_words(reason, sentence), "reason_sentence": sentence}
        for neighbour, reason, sentence in [*found, *connection.execute(decided, [space.name, word])]
    }


def in_words(reason: str | None, sentence: str | None) -> str | None:
    """Return the wording for the stored name of some evidence, given the sentence that shows it."""
    return _SWAPPED if reason == "entailment" and sentence else reason and REASONS[reason]
