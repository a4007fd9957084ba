"""Cut plain text into lines, and tell the running headers round its form feeds from the body."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from wordstill.ingest.words.sentences import ends_sentence

MOST_HEADER_LINES = 3  # At each edge of a page.
LONGEST_HEADER = 160
NEARBY_PAGES = 4  # A header changes with the chapter, and left and right pages may differ.

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:page )?(?:\d{1,4}|x{0,3}(?:ix|iv|v?i{1,3}|v|x))(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]*",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")


class Line(NamedTuple):
    """Holds a stripped line that is not blank, and what stands between it and the line before."""

    text: str
    indent: int = 0
    after_blank: bool = False
    starts_page: bool = False
    is_running_header: bool = False


def lines_of(text: str) -> list[Line]:
    """Return the lines of a text that are not blank, with headers, footers and page numbers marked."""
    pages = [page for page in map(_page_lines, text.split("\f")) if page]
    if "\f" not in text:
        return pages[0] if pages else []
    headers = _HeaderFinder(pages)
    lines: list[Line] = []
    for number, page in enumerate(pages):
        start = headers.count(number, page)
        end = len(page) - headers.count(number, page[start:][::-1])
        for index, line in enumerate(page):
            if not start <= index < end:
                line = line._replace(is_running_header=True)
            elif index == start:
                line = line._replace(after_blank=True, starts_page=True)
            lines.append(line)
    return lines


def _page_lines(page: str) -> list[Line]:
    lines, after_blank = [], True
    for line in page.splitlines():
        if stripped := line.strip():
            lines.append(Line(stripped, len(line) - len(line.lstrip()), after_blank))
        after_blank = not stripped
    return lines


def _pattern(text: str) -> str:
    """Return what a header has in common with its repeats. Sentences and headings have to repeat exactly."""
    text = " ".join(text.split())
    return text if ends_sentence(text) or text.startswith("#") else _DIGITS.sub("0", text)


def _page_offsets(text: str, page: int) -> set[int]:
    """Return how far a number at either end of a line is from the index of its page."""
    words = text.split()
    if text.startswith("#") or ends_sentence(text):
        return set()
    return {int(word) - page for word in (words[0], words[-1]) if word.isdecimal() and len(word) <= 4}


class _HeaderFinder:
    """Finds the lines at the edges of pages that repeat, or that count the pages."""

    def __init__(self, pages: list[list[Line]]) -> None:
        self.page_count = len(pages)
        self.patterns = [Counter(_pattern(line.text) for line in page) for page in pages]
        # The keys are a pattern with its distance from the edge, or the offset of a page number.
        self.pages_with: dict[tuple[int, str] | int, set[int]] = defaultdict(set)
        for number, page in enumerate(pages):
            for inwards in (page, page[::-1]):
                # A page number may stand on either side of a header.
                texts = [line.text for line in inwards[:MOST_HEADER_LINES]]
                for depth, text in enumerate(text for text in texts if not _PAGE_NUMBER.fullmatch(text)):
                    self.pages_with[depth, _pattern(text)].add(number)
            for line in (page[0], page[-1]):
                for offset in _page_offsets(line.text, number):
                    self.pages_with[offset].add(number)

    def count(self, number: int, inwards: list[Line]) -> int:
        """Return how many lines of a page are headers, given its lines from one edge inwards."""
        count, has_page_number = 0, False
        for line in inwards[:MOST_HEADER_LINES]:
            if _PAGE_NUMBER.fullmatch(line.text) and not has_page_number:
                has_page_number = True
            elif not self._is_header(line.text, number, count - has_page_number):
                break
            count += 1
        return count

    def _is_header(self, text: str, number: int, depth: int) -> bool:
        pattern, is_outermost = _pattern(text), depth == 0
        # The rows of a list or table are alike too, but they fill the page.
        if len(pattern) > LONGEST_HEADER or self.patterns[number][pattern] > 2:
            return False
        if is_outermost and any(self._repeats(offset, number) >= 3 for offset in _page_offsets(text, number)):
            return True
        if text.endswith((",", ":", ";")):
            return False
        is_likely = (is_outermost or self.page_count == 2) and not ends_sentence(text) and text[0] != "#"
        return self._repeats((depth, pattern), number) >= (2 if is_likely else 3)

    def _repeats(self, key: tuple[int, str] | int, number: int) -> int:
        nearby = range(number - NEARBY_PAGES, number + NEARBY_PAGES + 1)
        return len(self.pages_with[key].intersection(nearby))
