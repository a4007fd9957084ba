"""Group the lines of a PDF into blocks, by their places and their type."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from wordstill.ingest.corpus.accounting import CODE, RUNNING_HEADERS
from wordstill.ingest.corpus.documents import Block, Kind
from wordstill.ingest.sources.text.broken_words import WordMender
from wordstill.ingest.sources.text.layout import CAPTION, without_marks
from wordstill.ingest.sources.text.pages import page_bodies
from wordstill.ingest.sources.text.pdf_lines import Line
from wordstill.ingest.sources.text.wrapping import BULLET, LEADER, is_unfinished, starts_small
from wordstill.ingest.text.sentences import ends_sentence, needs_no_stop

LARGE = 1.12  # The least size of a heading that is not bold, as a share of the body's.
NARROWEST_COLUMN, LONGEST_WORD, WIDEST_LEADING = 12, 7, 1.6  # In ems.
LONGEST_HEADING = 150
LONGEST_DISPLAY = 100  # The characters of a formula or command that stays in the sentence round it.
MOST_BETWEEN = 300  # The cells and labels that may stand between two parts of a paragraph.
NEARBY = 12  # The cells that may be drawn between two lines of one cell or column.

_PLAIN_WORD = re.compile(r"(?<!\S)\W?[^\W\d_]+\W{0,2}(?!\S)")


@dataclass
class _Paragraph:
    lines: list[Line]
    page: int
    is_cut: bool  # Its last line is full, and ends no sentence.
    kind: Kind
    left_out: str | None = None


def pdf_blocks(pages: list[list[Line]]) -> Iterator[Block]:
    """Yield all the text of a PDF. A footnote, caption or header that interrupts a paragraph follows it."""
    lines = [line for page in pages for line in page]
    sizes = Counter(line.size for line in lines for _ in line.text.split())
    size = max(sizes, key=sizes.__getitem__, default=0)
    if sum(len(line.text.split()) for line in lines if line.is_code) > 0.8 * sizes.total():  # A typescript.
        pages = [[line._replace(fonts=frozenset()) for line in page] for page in pages]
    paragraphs, heights = [], _header_heights(pages, size)
    for number, page in enumerate(pages):
        body: list[Line] = []
        for line in page:
            if round(line.baseline) in heights and line.size < 1.3 * size:
                yield Block(line.text, Kind.LINE, RUNNING_HEADERS)
            else:
                body.append(line)
        paragraphs += [each for stack in _stacks(body) for each in _paragraphs(stack, number, size)]
    mender = WordMender("\n".join(line.text for line in lines))
    for paragraph in _rejoined(paragraphs):
        text, kind = mender.join([line.text for line in paragraph.lines]), paragraph.kind
        if kind is Kind.SENTENCE and is_unfinished(text) and text[-1] not in ",;" and not needs_no_stop(text):
            kind = Kind.LINE  # A label, or the start of a sentence round some code.
        if kind is not Kind.HEADING and not paragraph.left_out:
            text, marked_kind = without_marks(text)
            kind = marked_kind or kind
        yield Block(text, kind, paragraph.left_out)
        if marks := [mark for line in paragraph.lines for mark in line.marks]:
            yield Block(" ".join(marks), Kind.LINE, "footnote marks")


def _header_heights(pages: list[list[Line]], body_size: float) -> set[int]:
    """Return the heights of running headers and page numbers, by a vote of all the pages."""
    rows: list[dict[int, str]] = [{} for _ in pages]  # The text at each height, from the top down.
    for page, texts in zip(pages, rows, strict=True):
        for line in sorted(page, key=lambda line: -round(line.baseline)):
            if line.size < 1.3 * body_size:
                texts[round(line.baseline)] = f"{texts.get(round(line.baseline), '')} {line.text}".strip()
    votes: Counter[int] = Counter()
    for texts, body in zip(rows, page_bodies([list(texts.values()) for texts in rows]), strict=True):
        for index, (height, text) in enumerate(texts.items()):
            is_body = index in body or BULLET.match(text[:2] + "x")  # Slides repeat their first points.
            votes.update(dict.fromkeys(range(height - 3, height + 4), -1 if is_body else 2))
    return set(+votes)


def _stacks(page: list[Line]) -> list[list[Line]]:
    """Group the lines that stand directly under one another, in type of one size."""
    stacks: list[list[Line]] = []
    for line in page:
        above = [s for s in stacks[-NEARBY:] if line.left < s[-1].right and s[-1].left < line.right]
        drop = (above[-1][-1].baseline - line.baseline) / line.size if above else 0
        if 0.5 < drop < WIDEST_LEADING and abs(above[-1][-1].size / line.size - 1) < 0.06:
            above[-1].append(line)
        else:
            stacks.append([line])
    return stacks


def _paragraphs(stack: list[Line], page: int, body_size: float) -> Iterator[_Paragraph]:
    """Cut a stack of lines wherever a line was not merely wrapped."""
    width, start = max(line.right - line.left for line in stack), 0
    for end, line in enumerate(stack, 1):
        least = max(width - LONGEST_WORD * line.size, NARROWEST_COLUMN * min(line.size, body_size))
        is_full = line.right - line.left > least and not LEADER.search(line.text[-16:])
        if end == len(stack) or not _is_wrapped(stack[start], line, stack[end], body_size, is_full=is_full):
            lines, start = stack[start:end], end
            yield _Paragraph(lines, page, is_full and not ends_sentence(line.text), *_kind(lines, body_size))


def _is_wrapped(first: Line, line: Line, below: Line, body_size: float, *, is_full: bool) -> bool:
    """Return whether the paragraph that starts with `first` goes on from a line to the one below."""
    if first.is_code:
        return below.is_code
    if below.opens_note:
        return False
    is_cut, runs_on = is_full and is_unfinished(line.text), starts_small(below.text)
    if BULLET.match(below.text):  # It may be prose: "on day" / "5. Then".
        return is_cut and not BULLET.match(first.text) and below.text[0] in "0123456789(–"
    if below.is_code or (first.is_bold and line.is_bold and not below.is_bold):
        return is_cut and (runs_on or not line.is_bold)
    if not is_unfinished(line.text):
        return is_full and (line is first or below.left < line.left + 0.5 * line.size)
    if line.in_row and below.in_row and line.text.count(" ") < 5:
        return runs_on
    return is_cut or runs_on or line.size > LARGE * body_size


def _kind(lines: list[Line], body_size: float) -> tuple[Kind, str | None]:
    """Return the kind of a paragraph, and any reason to leave it out."""
    text, is_large = " ".join(line.text for line in lines), lines[0].size > LARGE * body_size
    if all(line.is_code for line in lines) and not is_large:
        # A quoted letter or a list of references may be monospaced too.
        is_prose = ends_sentence(text) and len(_PLAIN_WORD.findall(text)) > max(7, 0.7 * len(text.split()))
        return (Kind.SENTENCE, None) if is_prose else (Kind.LINE, CODE)
    if CAPTION.match(text) or LEADER.search(text[-16:]):
        return Kind.LINE, None
    if lines[0].in_row and len(lines) <= 4:
        return Kind.CELL, None
    is_title = len(text) <= LONGEST_HEADING and text[-1] not in ".,;" and re.search(r"\w\w", text)
    return Kind.HEADING if is_title and (is_large or all(x.is_bold for x in lines)) else Kind.SENTENCE, None


def _rejoined(paragraphs: list[_Paragraph]) -> list[_Paragraph]:
    """Join the parts of each paragraph that a column's end, a figure or a displayed formula parts."""
    joined: list[_Paragraph] = []
    last_prose: dict[int, int] = {}  # An index of `joined`, for each size of type.
    for paragraph in paragraphs:
        first, index = paragraph.lines[0], last_prose.get(round(paragraph.lines[0].size), len(joined))
        if paragraph.kind is not Kind.SENTENCE:
            joined.append(paragraph)
        elif 0 < len(joined) - index < MOST_BETWEEN and _join(joined, index, paragraph):
            last_prose = {size: other for size, other in last_prose.items() if other < len(joined)}
        else:
            if len(paragraph.lines) > 1 or len(re.findall(r"\w\w \w\w", first.text)) > 1:  # Not a label.
                last_prose[round(first.size)] = len(joined)
            joined.append(paragraph)
    return joined


def _join(joined: list[_Paragraph], index: int, paragraph: _Paragraph) -> bool:
    """Add a paragraph to the one at an index if it continues that, and return whether it did."""
    before, between, first = joined[index], joined[index + 1 :], paragraph.lines[0]
    last = before.lines[-1]
    if ends_sentence(last.text) or first.opens_note or BULLET.match(first.text):
        return False
    has_turned = paragraph.page > before.page or first.baseline > last.baseline
    display = [line for each in between for line in each.lines]
    if not starts_small(first.text):
        is_prose = len(paragraph.lines) > 1 or not is_unfinished(first.text)
        is_parted = any(each.kind is Kind.HEADING for each in between) if has_turned else bool(between)
        if is_parted or not (before.is_cut and is_unfinished(last.text) and is_prose):
            return False
    elif not has_turned:
        if sum(len(line.text) for line in display) > LONGEST_DISPLAY:
            return False
        before.lines += display
        del joined[index + 1 :]
    before.lines += paragraph.lines
    before.page, before.is_cut = paragraph.page, paragraph.is_cut
    return True
