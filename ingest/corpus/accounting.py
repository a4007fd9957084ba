"""Count the words that an ingest reads, stores and leaves out, and warn when a file loses much prose."""

import logging
import re
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass, field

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

log = logging.getLogger(__name__)


@dataclass
class WordCounts:
    """Counts the words that were stored, and by reason those that were left out.

    `lost_prose` is the part of `left_out` that reads as sentences, and `examples` has a piece of each kind.
    """

    stored: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    lost_prose: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def leave_out(self, reason: str, text: str, words: int) -> None:
        """Record that a piece of text, which has this many words, is not stored."""
        if not words:
            return
        self.left_out[reason] += words
        is_prose = reason in (UNDECODABLE, LONG_TOKEN) or (words >= 4 and _SENTENCE_END.search(text))
        if is_prose and reason not in (CODE, FRONT_MATTER, RUNNING_HEADERS, UNNAMED_FIELDS, HIDDEN):
            self.lost_prose[reason] += words
            self.examples.setdefault(reason, text[:200])

    def add(self, other: "WordCounts") -> None:
        """Add the counts of more text."""
        self.stored += other.stored
        self.left_out.update(other.left_out)
        self.lost_prose.update(other.lost_prose)
        self.examples = other.examples | self.examples


class Ledger:
    """Collects the word counts of one ingest, for each file and in all."""

    def __init__(self) -> None:
        self.total = WordCounts()
        self._by_file: defaultdict[str, WordCounts] = defaultdict(WordCounts)

    def add(self, by_file: dict[str, WordCounts]) -> None:
        """Add the counts of a batch. Text with no file's name, such as Wikipedia's, joins only the total."""
        for name, counts in by_file.items():
            self.total.add(counts)
            if name:
                self._by_file[name].add(counts)

    def warn(self) -> None:
        """Warn of each file that lost over a tenth of its prose, with an example and a remedy."""
        losers = [
            (name, counts)
            for name, counts in self._by_file.items()
            if counts.lost_prose.total() * 10 > counts.stored + counts.lost_prose.total()
        ]
        losers.sort(key=lambda loser: -loser[1].lost_prose.total())
        for name, counts in losers[:MOST_FILES_NAMED]:
            lost = counts.lost_prose.total()
            ((reason, _),) = counts.lost_prose.most_common(1)
            log.warning(
                "%s: %s of its prose is left out, mostly as %s. For example: %r. %s",
                name,
                f"{lost / (lost + counts.stored):.0%}",
                reason,
                textwrap.shorten(counts.examples[reason], 100, placeholder="..."),
                _REMEDIES.get(reason, "To keep it, add --keep-all."),
            )
        if more := len(losers[MOST_FILES_NAMED:]):
            log.warning("Over a tenth of the prose is also left out of %s.", counted(more, "more file"))
