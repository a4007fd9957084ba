"""Group the lines of plain text into paragraphs.

Hard-wrapped prose and a list with an entry to a line can stand in one file. So each stretch of lines that
might be wrapped is judged by the sum of the evidence at its breaks.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from wordstill.ingest.sources.text.broken_words import HYPHENS, UNSPACED
from wordstill.ingest.sources.text.pages import Line
from wordstill.ingest.text.languages import stop_words
from wordstill.ingest.text.sentences import ends_sentence, needs_no_stop

NARROWEST_WRAP, WIDEST_WRAP = 28, 150
FULL, NEARLY_FULL = 0.97, 0.8  # A line and the next word, as a share of the longest line nearby.

BULLET = re.compile(
    r"(?:(?:[-*+–]|\(?\d{1,2}[.)]|\(?(?:[a-z]|[ivx]{2,4})\))\s+|[•‣◦▪·●○■▶►➢❖\uf000-\uf0ff]\s*)(?=\S)"
)
MARKED_HEADING = re.compile(r"={2,6}[^=].*==|#{1,6} \S.*")
RULE = re.compile(r"([-=_*~#])(?>(?: ?\1){2,})")
LEADER = re.compile(r"(?:\. ?){4}(?= ?\w{1,5}$)")  # The dots before a page number, in a table of contents.
_INNER_STOP = re.compile(r"(?:\w{3}|\d)[.?!] +\w|[。，、！？।؟].")


def is_unfinished(text: str) -> bool:
    """Return whether a line ends with neither a sentence's end nor a colon."""
    return not ends_sentence(text) and not text.endswith((":", "："))


def starts_small(text: str) -> bool:
    """Return whether a line starts with a word in lower case, which "iPhone" is not."""
    start = text[:5].lstrip("(\"'“‘")[:2]
    return start[:1].islower() and (start.islower() or start[1:] == " ")


def _stretches(whole: range, is_joined: Callable[[int], bool]) -> Iterator[range]:
    """Cut a range of lines after each line that is not joined to the next."""
    start = whole.start
    for index in whole:
        if index + 1 == whole.stop or not is_joined(index):
            yield range(start, index + 1)
            start = index + 1


class Wrapping:
    """Finds which lines of a text were wrapped. A method given an index judges the break after that line."""

    def __init__(self, lines: list[Line], language: str) -> None:
        self.lines, self.stop_words = lines, stop_words(language)
        self.all = range(len(lines))
        self.texts = [line.text for line in lines]
        self.widths = [len(text if text.isascii() else UNSPACED.sub("..", text)) for text in self.texts]
        self.unfinished = [is_unfinished(text) for text in self.texts]
        self.runs = [run for run in _stretches(self.all, lambda i: not lines[i + 1].after_blank) for _ in run]
        self.fill = [self._fill(index) for index in self.all[:-1]]
        self.is_open = list(self._open_breaks())

    def paragraphs(self, *, up_to_blank_lines: bool) -> list[range]:
        """Return the indexes of the lines of each paragraph. Each entry of a list is one."""
        joined = [self.is_open[i] and self._hangs(i) for i in self.all[:-1]]
        for stretch in _stretches(self.all, self._may_run_on):
            for index in self._prose_in(stretch):
                joined[index] = True
        for index, is_next_joined in enumerate([*joined[1:], False]):
            if self.is_open[index] and not self.lines[index + 1].after_blank:
                # A sentence may happen to end where a line of a wrapped paragraph does.
                goes_on = is_next_joined or (joined[index - 1] and not self.unfinished[index + 1])
                is_inside = self.fill[index] > FULL and not self.unfinished[index] and goes_on
                joined[index] |= up_to_blank_lines or is_inside
        return list(_stretches(self.all, joined.__getitem__))

    def _fill(self, index: int) -> float:
        """Return how far a line would reach if the first word of the next stood on it."""
        run = self.runs[index] if len(self.runs[index]) > 1 else self.all
        width = max(self.widths[max(index - 3, run.start) : min(index + 4, run.stop)])
        if not NARROWEST_WRAP <= width <= WIDEST_WRAP:
            return 0
        following = self.texts[index + 1]
        word = 2 if UNSPACED.match(following) else len(following[:WIDEST_WRAP].split()[0])
        return (self.widths[index] + 1 + word) / width

    def _open_breaks(self) -> Iterator[bool]:
        """Yield for each break whether the marks and blank lines round it let a paragraph cross it."""
        apart = [
            MARKED_HEADING.fullmatch(t) or RULE.fullmatch(t) or LEADER.search(t[-16:]) for t in self.texts
        ]
        is_open = in_item = False
        for index, (line, following) in enumerate(pairwise(self.lines)):
            in_item = (not is_open and bool(BULLET.match(line.text))) or (in_item and not line.after_blank)
            is_cut = self.unfinished[index] and self.fill[index] > NEARLY_FULL
            if apart[index] or apart[index + 1]:
                is_open = False
            elif BULLET.match(following.text):  # It may be prose: "on day" / "5. Then".
                is_open = (
                    is_cut and following.text[0] in "0123456789(–" and not (in_item or following.after_blank)
                )
            elif following.after_blank and not following.starts_page:
                is_double_spaced = line.after_blank and is_open
                is_open = is_cut and (is_double_spaced or self._runs_on(index))
            else:
                is_open = True
            yield is_open

    def _hangs(self, index: int) -> bool:
        """Return whether a line is a bullet whose text goes on, indented."""
        line, following = self.lines[index : index + 2]
        return following.indent > line.indent and bool(BULLET.match(line.text))

    def _dangles(self, index: int) -> bool:
        """Return whether a line ends as an entry of a list seldom does, as in "the" or a comma."""
        text = self.texts[index]
        return text[-1] in ",，、،" + HYPHENS or text[-30:].split()[-1] in self.stop_words

    def _runs_on(self, index: int) -> bool:
        return self._dangles(index) or starts_small(self.texts[index + 1])

    def _may_run_on(self, index: int) -> bool:
        if not self.is_open[index] or ends_sentence(self.texts[index]):
            return False
        return self.fill[index] > NEARLY_FULL or (self.unfinished[index] and self._runs_on(index))

    def _prose_in(self, stretch: range) -> range:
        """Return the breaks of a stretch that lie in a paragraph: all, none, or those after a list.

        The weights were fitted on real files, and on lists and wrapped text with known paragraphs.
        """
        ends = not self.unfinished[stretch[-1]] or needs_no_stop(self.texts[stretch[-1]])
        has_capital = not starts_small(self.texts[stretch.start])
        evidence, best, start = 0.5 + has_capital if ends else -3.0, 0.0, stretch[-1]
        for index in reversed(stretch[:-1]):
            fill, text, following = self.fill[index], self.texts[index], self.texts[index + 1]
            evidence += 0.5 if fill > FULL else -1 if fill > NEARLY_FULL else -2.5
            evidence += 2.5 * self._dangles(index) + 2 * bool(_INNER_STOP.search(text))
            evidence -= 0 if ends and (has_capital or len(stretch) <= 5) else 0.75
            evidence += 1.5 * (has_capital and starts_small(following)) - 0.5 * following[0].isupper()
            score = evidence if index == stretch.start else evidence - 1.5 if text[0].isupper() else 0
            if score > best:
                best, start = score, index
        return range(start, stretch[-1])
