"""Group the lines of plain text into paragraphs, judging each line by its neighbours.

Hard-wrapped prose and a list with an entry to a line can stand in one file. So lines are first joined where
they read as a paragraph, and a doubtful join is then undone if the lines round it make a list.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import regex

from wordstill.ingest.sources.text.broken_words import HYPHENS, PDFIUM_HYPHENS, UNSPACED
from wordstill.ingest.sources.text.pages import Line
from wordstill.ingest.words.languages import stop_words
from wordstill.ingest.words.sentences import ends_sentence

NARROWEST_WRAP, USUAL_WRAP, WIDEST_WRAP = 28, 55, 150
UNWRAPPED = 300  # A line so long is a whole paragraph, and so are the lines beside it.
MOST_SENTENCE_LINES = 10
NEIGHBOURS = 5  # The lines or paragraphs that are looked at on each side.

BULLET = re.compile(r"(?:(?:[-*+–]|\(?\d{1,2}[.)])\s+|[•‣◦▪·●■\uf0a7\uf0b7]\s*)(?=\S)")
MARKED_HEADING = re.compile(r"={2,6}[^=].*==|#{1,6} \S.*")
RULE = re.compile(r"([-=_*~#])(?>(?: ?\1){2,})")
LEADER = re.compile(r"(?:\. ?){4}(?= ?\w{1,5}$)")  # The dots before a page number, in a table of contents.

# An ellipsis, or the dot of "dr. martens" or "12 in. pan", is no sign of prose.
_INNER_STOP = regex.compile(
    r"(?:\w{3}|[\d)\]]|\w )[.?!][\"'”’)]? +\S|\w[.?!] +\p{Lu}\p{Ll}* \p{Ll}|[。！？।؟]."
)
_ABBREVIATION = re.compile(r"\(?(?:[A-Z]|Mrs?|Ms|Dr|St|Prof|Figs?|No|e\.g|i\.e|cf|vs|al)\.")
_NO_FULL_STOPS = regex.compile(r"[\p{Thai}\p{Lao}]")

Span = range  # The indexes of the lines of one paragraph.


def is_unfinished(text: str) -> bool:
    """Return whether a line ends with neither a sentence's end nor a colon."""
    return not ends_sentence(text) and not text.endswith((":", "："))


def _width(text: str) -> int:
    """Return the number of columns that a line takes up, roughly."""
    if "\ufffe" in text or "\x02" in text:
        text = max(PDFIUM_HYPHENS.split(text), key=len)
    if text.isascii() or len(text) > WIDEST_WRAP or _NO_FULL_STOPS.search(text):
        return len(text)
    return len(text) + len(UNSPACED.findall(text))


def _spans(whole: Span, is_joined: Callable[[int], bool]) -> Iterator[Span]:
    """Cut a span after each line that is not joined to the next."""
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
        self.widths = [_width(text) for text in self.texts]
        self.unfinished = [is_unfinished(text) for text in self.texts]
        self.runs = [run for run in _spans(self.all, lambda i: not lines[i + 1].after_blank) for _ in run]
        self.full = [self._is_full(index) for index in self.all[:-1]]
        self.may_join = self._open_breaks()

    def up_to_blank_lines(self) -> list[Span]:
        """Return the paragraphs if only a blank line, a bullet or a heading ends one."""
        joined = self._joins()
        return list(
            _spans(
                self.all,
                lambda i: (
                    joined[i]
                    if self.lines[i + 1].starts_page
                    else self.may_join[i] and not self.lines[i + 1].after_blank
                ),
            )
        )

    def paragraphs(self) -> list[Span]:
        """Return the paragraphs. Each line of a list is one."""
        return list(_spans(self.all, self._joins().__getitem__))

    def _joins(self) -> list[bool]:
        """Return for each line whether it is joined to the next."""
        certain = [self.may_join[index] and self._is_certain(index) for index in self.all[:-1]]
        joined = certain.copy()
        # First the lines that fill their width, then the ragged ones whose wording runs on.
        for span in self._full_spans(certain):
            if len(span) > 1 and (self._is_set_apart(span) or self._is_wrapped(span)):
                joined[span.start : span[-1]] = [True] * (len(span) - 1)
        for span in list(_spans(self.all, lambda i: joined[i] or (self.may_join[i] and self._runs_on(i)))):
            ragged = [index for index in span[:-1] if not joined[index]]
            if ragged and self._is_ragged_prose(span, ragged):
                joined[span.start : span[-1]] = [True] * (len(span) - 1)
        spans = list(_spans(self.all, joined.__getitem__))
        for place, span in enumerate(spans):
            neighbours = spans[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1]
            if (
                len(span) > 1
                and not self._is_unwrapped(neighbours)
                and self._belongs_to_list(span, neighbours)
            ):
                joined[span.start : span[-1]] = certain[span.start : span[-1]]
        return joined

    def _full_spans(self, certain: list[bool]) -> Iterator[Span]:
        """Yield the stretches of full lines. What trails after the last sentence of one is another."""
        for span in _spans(self.all, lambda i: certain[i] or (self.may_join[i] and self.full[i])):
            if len(span) == 1:
                continue
            last = next((index for index in reversed(span) if self._stops(range(index, index + 1))), span[-1])
            if last < span[-1] and ends_sentence(self.texts[last]) and not self._is_cut(last):
                yield range(span.start, last + 1)
                yield range(last + 1, span.stop)
            else:
                yield span

    def _is_full(self, index: int) -> bool:
        """Return whether the first word of the next line would hardly have fitted on this one."""
        if self.widths[index] > WIDEST_WRAP:
            return False
        run = self.runs[index]
        if len(run) == 1:
            run = self.all
        nearby = self.widths[max(index - 3, run.start) : min(index + 4, run.stop)]
        if max(nearby) > UNWRAPPED and len(self.runs[index]) > 1:
            return False
        width = max((width for width in nearby if width <= WIDEST_WRAP), default=0)
        return (
            width >= NARROWEST_WRAP
            and self.widths[index] > width / 3
            and self.widths[index] + 1 + self._next_word(index) > 0.8 * width
        )

    def _next_word(self, index: int) -> int:
        """Return the width of the first word of the next line."""
        following = self.texts[index + 1]
        return 2 if UNSPACED.match(following) else len(following[:WIDEST_WRAP].split()[0])

    def _open_breaks(self) -> list[bool]:
        """Return for each break whether the marks and blank lines round it let a paragraph cross it."""
        apart = [
            bool(MARKED_HEADING.fullmatch(text) or RULE.fullmatch(text) or LEADER.search(text[-16:]))
            for text in self.texts
        ]
        breaks: list[bool] = []
        in_list = False
        for index, (line, following) in enumerate(pairwise(self.lines)):
            if not (breaks and breaks[-1]):
                in_list = bool(BULLET.match(line.text)) or (in_list and not line.after_blank)
            if apart[index] or apart[index + 1]:
                is_open = False
            elif BULLET.match(following.text):  # It may be prose: "on day" / "5. Then", or a dash.
                is_open = self.full[index] and self.unfinished[index] and following.text[0] in "0123456789(–"
                is_open = is_open and not in_list and not following.after_blank
            elif following.after_blank:
                is_double_spaced = line.after_blank and any(breaks[-3:])
                is_open = self._crosses_blank(index, is_expected=following.starts_page or is_double_spaced)
            else:
                is_open = True
            breaks.append(is_open)
        return breaks

    def _crosses_blank(self, index: int, *, is_expected: bool) -> bool:
        if not self.unfinished[index]:
            return is_expected and self._runs_on(index)
        if is_expected:
            is_label = self.widths[index] < NARROWEST_WRAP and not self._is_cut(index)
            return self.full[index] or (self._runs_on(index) and not is_label)
        if self.texts[index][-1] in HYPHENS:
            return self._starts_small(index + 1)
        return self.full[index] and self._runs_on(index)

    def _is_certain(self, index: int) -> bool:
        """Return whether a line ends in half a word, or is a bullet whose text goes on, indented."""
        line, following = self.lines[index : index + 2]
        if line.text[-1] in HYPHENS and line.text[-2:-1].isalnum() and following.text[0].isalnum():
            return True
        return following.indent > line.indent and bool(BULLET.match(line.text))

    def _starts_small(self, index: int) -> bool:
        """Return whether a line starts with a word in lower case, which "iPhone" is not."""
        word = self.texts[index][:30].split()[0].lstrip("(\"'“‘")
        return word[:1].islower() and word[:2].islower()

    def _is_cut(self, index: int) -> bool:
        """Return whether a line ends as an entry of a list seldom does, as in "the" or a comma."""
        text = self.texts[index]
        word = text[-30:].split()[-1]
        if text[-1] in ",，、،":
            return text.count(" ") > 2 or self.full[index]
        return word in self.stop_words or text[-1] in HYPHENS or bool(_ABBREVIATION.fullmatch(word))

    def _is_caseless(self, index: int) -> bool:
        first = self.texts[index][0]
        return first.isalpha() and first.lower() == first.upper()

    def _runs_on(self, index: int) -> bool:
        """Return whether the wording suggests that a sentence crosses the break."""
        if not self.unfinished[index]:
            after_colon = self.texts[index].endswith(":") and self._starts_small(index + 1)
            return self.full[index] and (after_colon or self._is_cut(index))
        is_caseless = self.full[index] and self._is_caseless(index + 1)
        return self._starts_small(index + 1) or self._is_cut(index) or is_caseless

    def _stops(self, span: Span) -> int:
        """Count the lines in which a sentence ends."""
        return sum(not self.unfinished[i] or bool(_INNER_STOP.search(self.texts[i])) for i in span)

    def _is_set_apart(self, span: Span) -> bool:
        """Return whether a few full lines with sentences in them stand alone, as if wrapped by a program."""
        run = self.runs[span.start]
        if (
            span != run
            or run == self.all
            or self.unfinished[span[-1]]
            or self._stops(span) * MOST_SENTENCE_LINES < len(span)
        ):
            return False
        width = max(self.widths[span.start : span.stop])
        return all(self.widths[i] + 1 + self._next_word(i) > 0.95 * width for i in span[:-1])

    def _is_wrapped(self, span: Span) -> bool:
        """Return whether lines that fill their width are a paragraph, and not entries of one length."""
        breaks = [index for index in span[:-1] if self.unfinished[index] or self._runs_on(index)]
        if not breaks:
            return False
        is_wide = max(self.widths[index] for index in breaks) >= USUAL_WRAP * 0.8
        if _NO_FULL_STOPS.search(self.texts[span.start]):
            return is_wide
        cut, running = sum(map(self._is_cut, breaks)), sum(map(self._runs_on, breaks))
        starts, ends = not self._starts_small(span.start), not self.unfinished[span[-1]]
        stops = self._stops(span)
        if stops * MOST_SENTENCE_LINES < len(span):  # One long sentence, or one with no full stop.
            if BULLET.match(self.texts[span.start]) and len(span) <= 4:
                return running == len(breaks)
            is_framed = (starts and ends) or (is_wide and (starts or ends))
            return is_framed and cut * 6 >= len(breaks) and running * 3 >= len(breaks) * 2
        if cut * 8 >= len(breaks) and running * 3 >= len(breaks):
            return starts or is_wide or ends
        if len(breaks) > 3:
            return starts and (ends or len(breaks) < 8) and running * 2 >= len(breaks)
        if running:
            return starts or (ends and is_wide)
        # Each break comes before a name or a number, so the first line has to look unlike a title.
        words = self.texts[span.start].split()
        is_plain = sum(word.islower() for word in words) * 2 > len(words)
        return ends and is_plain and self.widths[span.start] >= USUAL_WRAP

    def _is_ragged_prose(self, span: Span, ragged: list[int]) -> bool:
        """Return whether lines make sentences, though those in `ragged` stop short of the margin."""
        stops = self._stops(span)
        if not stops or len(ragged) > stops * MOST_SENTENCE_LINES / 2:
            return False
        if self._starts_small(span.start):
            return not self.unfinished[span[-1]] and all(map(self._is_cut, ragged))
        return not self.unfinished[span[-1]] or stops > len(ragged)

    def _is_unwrapped(self, spans: list[Span]) -> bool:
        """Return whether these lines are prose with a paragraph to a line, and so no list."""
        return sum(width > UNWRAPPED for width in self.widths[spans[0].start : spans[-1].stop]) >= 2

    def _belongs_to_list(self, span: Span, neighbours: list[Span]) -> bool:
        """Return whether lines that were joined are more likely entries of the list that surrounds them."""
        run = max(self.runs[span.start], self.runs[span[-1]], key=len)
        is_spaced = len(run) == 1  # With a blank line after each entry.
        entries = sum(
            (self.unfinished[other[-1]] or self._starts_small(other.start))
            and (len(self.runs[other.start]) == 1 if is_spaced else other.start in run)
            for other in neighbours
            if other != span and (len(other) <= 2 or self.unfinished[other[-1]])
        )
        starts = not self._starts_small(span.start)
        if entries < (3 if starts else 2) or BULLET.match(self.texts[span.start]):
            return False
        widths = self.widths[span.start : span[-1]]
        is_even = min(widths) >= max(0.75 * max(self.widths[span.start : span.stop]), NARROWEST_WRAP)
        cut = sum(map(self._is_cut, span[:-1]))
        signs = min(len(widths), 3) + cut + starts + (not self.unfinished[span[-1]])
        return not (is_even and signs >= (4 if cut else 5))
