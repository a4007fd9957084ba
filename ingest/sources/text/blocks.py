"""Define the pieces into which every format of document is cut."""

from typing import NamedTuple

from wordstill.ingest.corpus.documents import Kind


class Block(NamedTuple):
    """Holds one paragraph, heading, list item or other piece of a document, as plain text.

    A reader returns all the text of a document, in order. For a piece that should not be stored, it gives the
    reason in `left_out`, such as "navigation", so that the words are counted and `--keep-all` can keep them.
    A paragraph has the kind SENTENCE. A TERM stands directly before its definition.
    """

    text: str
    kind: Kind = Kind.SENTENCE
    left_out: str | None = None
