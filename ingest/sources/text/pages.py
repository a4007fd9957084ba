"""Cut plain text into lines, and tell the running headers of pages from their bodies."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wordstill.ingest.text.sentences import ends_sentence

EDGE_LINES = 4  # If so many lines repeat at the edge of a page, they are a form or a slide, and no header.
NEARBY_PAGES = 4  # A header changes with the chapter, and left and right pages may differ.

_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= |$)|(?<= )\d{1,4}$")
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?:[Pp]age )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]*")


class Line(NamedTuple):
    """Holds a stripped line that is not blank, and what stands between it and the line before."""

    text: str
    indent: int = 0
    after_blank: bool = False
    starts_page: bool = False


def lines_of(text: str) -> tuple[list[Line], list[str]]:
    """Return the lines of a text's body that are not blank, and the headers round its form feeds."""
    pages = [page for part in text.split("\f") if (page := list(_page_lines(part)))]
    if "\f" not in text:
        return pages[0] if pages else [], []
    lines: list[Line] = []
    headers: list[str] = []
    for page, body in zip(pages, page_bodies([[line.text for line in page] for page in pages]), strict=True):
        lines += [page[index]._replace(starts_page=index == body.start) for index in body]
        headers += [line.text for index, line in enumerate(page) if index not in body]
    return lines, headers


def page_bodies(pages: list[list[str]]) -> Iterator[range]:
    """Yield the indexes of each page's lines, without those at its edges that repeat or count the pages."""
    tops, feet = _header_lengths(pages), _header_lengths([page[::-1] for page in pages])
    return (range(top, len(page) - foot) for page, top, foot in zip(pages, tops, feet, strict=True))


def _header_lengths(pages: list[list[str]]) -> Iterator[int]:
    signs = [list(_signs(page, number)) for number, page in enumerate(pages)]
    edges = [set().union(*page) for page in signs]
    for number, page in enumerate(pages):
        nearby, length = edges[max(number - NEARBY_PAGES, 0) : number + NEARBY_PAGES + 1], 0
        for text, own in zip(page, signs[number], strict=False):
            repeats = max((sum(sign in edge for edge in nearby) for sign in own), default=0)
            fewest = 2 if (length == 0 or len(pages) == 2) and not ends_sentence(text) else 3
            if repeats < fewest and not _PAGE_NUMBER.fullmatch(text):
                break
            length += 1
        yield length if length < EDGE_LINES else 0


def _signs(page: list[str], number: int) -> Iterator[set[object]]:
    """Yield what each of a page's first lines would share with its repeats: wording, or a page's number."""
    patterns = [text if ends_sentence(text) else re.sub(r"[\d\s]+", " ", text) for text in page]
    for depth, pattern in enumerate(patterns[:EDGE_LINES]):
        offsets = {int(found) - number for found in _OUTER_NUMBER.findall(page[0]) if depth == 0}
        # The rows of a list or table are alike too, but they fill the page.
        yield {pattern, *offsets} if patterns.count(pattern) <= 2 else set()


def _page_lines(page: str) -> Iterator[Line]:
    after_blank = True
    for line in page.splitlines():
        if stripped := line.strip():
            yield Line(stripped, len(line) - len(line.lstrip()), after_blank)
        after_blank = not stripped
