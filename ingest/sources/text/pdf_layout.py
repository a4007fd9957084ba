"""Lay out the lines of a PDF as plain text, by their positions and the size of their type."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wordstill.ingest.sources.text.wrapping import is_unfinished

LARGE, SMALL = 1.12, 0.92  # The size of headings and of footnotes, as a share of the body's.
LONGEST_HEADING = 150

_LEADS_ON = re.compile(r"\w [^\W\d_]+,?$")  # Ends in plain words.
_GOES_ON = re.compile(r"[a-z]+,? \w+ ")
_DIGITS = re.compile(r"\d+")


class PdfLine(NamedTuple):
    """Holds a line of a page. Lengths are in points, and heights are measured from the foot of the page."""

    text: str
    size: float
    baseline: float
    margin: int  # -1 in the top margin, 1 in the bottom margin, and otherwise 0.


def plain_pages(pages: list[list[PdfLine]]) -> Iterator[str]:
    """Yield the text of each page, with whatever may be a running header at its start or end."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    paragraphs = [list(_paragraphs(page)) for page in pages]
    places = Counter(place for page in paragraphs for place in {_place(lines) for lines in page})
    flow = _Flow(body_size)
    for number, page_paragraphs in enumerate(paragraphs, 1):
        top: list[str] = []
        body: list[str] = []
        foot: list[str] = []
        for lines in page_paragraphs:
            text, size, _, margin = lines[0]
            is_body = size >= LARGE * body_size or (size == body_size and not is_unfinished(text))
            # Some journals print their headers at the side of the page.
            repeats = size != body_size and len(lines) <= 3 and places[_place(lines)] > max(2, len(pages) / 3)
            if repeats or (margin and len(lines) == 1 and not is_body):
                (foot if margin > 0 else top).append(" ".join(line.text for line in lines))
            else:
                body += flow.add(lines)
        if number == len(pages):
            body += flow.held
        yield "\n\n".join(top + _with_displays(body) + foot) + "\n\f"


def _place(lines: list[PdfLine]) -> tuple[str, int]:
    """Return what a running header has in common with its repeats: its wording and its height."""
    return _DIGITS.sub("0", " ".join(line.text for line in lines)), round(lines[0].baseline)


class _Flow:
    """Marks headings, and holds back a footnote or caption until the sentence that it interrupts is over."""

    def __init__(self, body_size: float) -> None:
        self.body_size = body_size
        self.in_sentence = False
        self.held: list[str] = []
        self.holds_heading = False

    def add(self, lines: list[PdfLine]) -> list[str]:
        """Take a paragraph, and return the text of those that can now be written."""
        text, size = "\n".join(line.text for line in lines), lines[0].size
        is_heading = size > LARGE * self.body_size and len(text) <= LONGEST_HEADING and text[-1] != "."
        if is_heading:
            text = "# " + text.replace("-\n", "\ufffe").replace("\n", " ")
        if is_heading or size < SMALL * self.body_size:
            if not self.in_sentence:
                return [text]
            self.held.append(text)
            self.holds_heading |= is_heading
            return []
        # Large type is a stamp or a quotation only if the sentence clearly goes on after it.
        before = self._release() if self.holds_heading and not _GOES_ON.match(text) else []
        self.in_sentence = is_unfinished(text) and len(lines) > 1
        return [*before, text, *([] if self.in_sentence else self._release())]

    def _release(self) -> list[str]:
        released, self.held, self.holds_heading = self.held, [], False
        return released


def _with_displays(paragraphs: list[str]) -> list[str]:
    """Put a formula or command that is set on a line of its own back into the sentence that runs round it."""
    joined: list[list[str]] = []
    for text in paragraphs:
        if len(joined) >= 2 and len(joined[-1]) == 1 and _GOES_ON.match(text):
            before, display = joined[-2][-1], joined[-1][0]
            is_display = "\n" not in display and is_unfinished(display) and not display.startswith("# ")
            if is_display and _LEADS_ON.search(before[-40:]) and not before.startswith("# "):
                joined.pop()
                joined[-1] += [display, text]
                continue
        joined.append([text])
    return [" ".join(parts) for parts in joined]


def _paragraphs(page: list[PdfLine]) -> Iterator[list[PdfLine]]:
    """Group a page's lines, ending a paragraph at extra space, another size of type, or a new column."""
    drops = [above.baseline - below.baseline for above, below in pairwise(page)]
    # The page's usual line spacing, as a multiple of the size of type.
    spacings = sorted(
        drop / line.size for drop, line in zip(drops, page, strict=False) if drop > line.size > 0
    )
    spacing = min(spacings[len(spacings) // 4], 2.5) if spacings else 1.2
    paragraph = page[:1]
    for drop, line in zip(drops, page[1:], strict=True):
        above = paragraph[-1]
        small, large = sorted((above.size, line.size))
        if abs(drop) < large / 2:  # PDFium breaks a line at some superscripts.
            paragraph[-1] = max(above, line, key=lambda part: len(part.text))._replace(
                text=f"{above.text} {line.text}"
            )
        elif 0 < drop <= 1.2 * spacing * large and large <= LARGE * small:
            paragraph.append(line)
        else:
            yield paragraph
            paragraph = [line]
    if paragraph:
        yield paragraph
