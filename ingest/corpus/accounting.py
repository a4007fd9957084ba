"""Count the words that an ingest reads, stores and leaves out, and warn when a file loses much prose."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field

from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted

# Reasons for leaving text out. Those of the first two lines draw no warning.
CODE, FRONT_MATTER, RUNNING_HEADERS = "code", "front matter", "running headers"
UNNAMED_FIELDS, HIDDEN = "fields that were not named", "hidden text"
OTHER_FIELDS = "other fields"
UNDECODABLE = "sentences with undecodable characters"
LONG_TOKEN = "sentences with a token over the length limit"

MOST_FILES_NAMED = 5

_REMEDIES = {
    OTHER_FIELDS: "To keep it, name each field to read with --text-field.",
    UNDECODABLE: "To keep it, name the file's encoding with --encoding.",
    LONG_TOKEN: "To keep it, remove the very long strings from the file.",
}
# A stop after a number or a capital, or a question mark, is as likely to be part of a menu's entry.
_SENTENCE_END = re.compile(r"[^\W\d_A-Z]{2}[)\"'’”]?[.!।](?:\s|$)|[。！]")


@dataclass
class Ledger:
    """Counts the words that were stored, by file, and those that were left out, by reason.

    `lost_prose` is the part of `left_out` that reads as sentences, by file and reason, and `examples` has a
    piece of each.
    """

    stored: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    lost_prose: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)

    def leave_out(self, file: str, reason: str, text: str, words: int) -> None:
        """Record that a piece of text, which has this many words, is not stored.

        Text with no file's name, such as Wikipedia's, joins only the total.
        """
        if not words:
            return
        self.left_out[reason] += words
        is_prose = reason in (UNDECODABLE, LONG_TOKEN) or (words >= 4 and _SENTENCE_END.search(text))
        if file and is_prose and reason not in (CODE, FRONT_MATTER, RUNNING_HEADERS, UNNAMED_FIELDS, HIDDEN):
            self.lost_prose[file, reason] += words
            self.examples.setdefault((file, reason), text[:200])

    def add(self, other: "Ledger") -> None:
        """Add the counts of more text."""
        for name, values in vars(other).items():
            getattr(self, name).update(values)

    def warn(self) -> None:
        """Warn of each file that lost over a tenth of its prose, with an example and a remedy."""
        lost, main_reason = Counter[str](), dict[str, str]()
        for (name, reason), words in self.lost_prose.most_common():
            lost[name] += words
            main_reason.setdefault(name, reason)
        losers = [name for name, words in lost.most_common() if words * 10 > self.stored[name] + words]
        for name in losers[:MOST_FILES_NAMED]:
            log.warning(
                "%s: %s of its prose is left out, mostly as %s. For example: %r. %s",
                name,
                f"{lost[name] / (lost[name] + self.stored[name]):.0%}",
                reason := main_reason[name],
                textwrap.shorten(self.examples[name, reason], 100, placeholder="..."),
                _REMEDIES.get(reason, "To keep it, add --keep-all."),
            )
        if more := len(losers[MOST_FILES_NAMED:]):
            log.warning("Over a tenth of the prose is also left out of %s.", counted(more, "more file"))
