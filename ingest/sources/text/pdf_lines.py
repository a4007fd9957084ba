"""Read the lines of a PDF's page, with their places and their type."""

import math
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from functools import cached_property
from itertools import groupby, pairwise, repeat
from typing import Any, NamedTuple

import regex
from pypdfium2 import raw

from wordstill.ingest.sources.text.wrapping import BULLET

SPACE, CELL_GAP = 0.15, 1.5  # The least gap between two words, and between two cells, in ems.

_WORD = re.compile("(?:[^ \t\r\n\0\x02]|\r(?!\n))+\x02?|\x02")  # PDFium puts U+0002 for a line's last hyphen.
_GLYPH = re.compile(r"[^\r\n\0]")
_CONTROL, _LATIN = re.compile("[\x03-\x08\x0e-\x1f]"), re.compile("[A-Za-z]+")
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_NOTE_MARK = re.compile(r"\d{1,3}(?:[,–-]\d{1,3})*,?|[*∗†‡§]+")
_BEFORE_MARK = re.compile(r"(?:[^\W\d]{3}|\d{4}|[.,;:!?)\"”’»。，])$")  # Not a unit or a variable: km², x².
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_DIRECTIONS = {"R": "R", "AL": "R", "L": "L", "EN": "1", "AN": "1", "WS": " "}
# PDFium reverses the letters of a ligature, unless it is one character. Most start with lam.
_LIGATURE_IN_ORDER = regex.compile(r"\u0627?\u0644.|.\p{M}")
# TeX's older fonts draw an accent apart from its letter, and have no Unicode for their ligatures.
_ACCENT = re.compile("([¨´ˆ˜ˇ¸˚]|(?<=[a-z])`)([A-Za-zı])")
_COMBINING = dict(zip("¨´ˆ˜ˇ¸˚`", "\u0308\u0301\u0302\u0303\u030c\u0327\u030a\u0300", strict=True))
_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬀﬁﬂﬃﬄ", strict=True))
_LIGATURE = re.compile("(?<=[A-Za-z])[{0}]|[{0}](?=[a-z])".format("".join(_LIGATURES)))


class Font:
    """Collects the widths of a font's letters and words, since few fonts declare that they are monospaced."""

    def __init__(self, name: str) -> None:
        self.is_bold = bool(re.search("bold|black|heavy|demi|-medi|cmbx|sfbx", name.lower()))
        self.is_dingbats = bool(re.search("dingbat|wingding|webding", name.lower()))
        self.widths: dict[str, float] = {}  # In ems.

    @cached_property
    def is_monospace(self) -> bool:
        """Whether most of its words, or else of its letters, have the same width for each letter."""
        known = {text: width / len(text) for text, width in self.widths.items() if _LATIN.fullmatch(text)}
        # Words are the better guide, as a letter's box takes in its slant. Some PDFs draw each letter apart.
        widths = sorted([width for text, width in known.items() if len(text) > 2] or known.values())
        return len(widths) > 2 and widths[-1 - len(widths) // 5] < 1.05 * widths[len(widths) // 5]


class Line(NamedTuple):
    """Holds a line of text, or its part in one cell. Lengths are in points, from the lower left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    in_row: bool  # Other cells stand beside it.
    fonts: frozenset[Font]  # Of the whole row.
    marks: list[str]  # Footnote marks, which are not in the text.
    opens_note: bool

    @property
    def is_code(self) -> bool:
        """Whether the whole row is monospaced. This is known only once all pages have been read."""
        return bool(self.fonts) and all(font.is_monospace for font in self.fonts)


class _Style(NamedTuple):
    baseline: float
    size: float
    font: Font
    cos: float  # Of the angle at which the text runs.
    sin: float


class _Span(NamedTuple):
    """Holds a word in one style, or a single letter."""

    text: str
    left: float
    right: float
    style: _Style
    after_space: bool


def page_lines(text_page: Any, fonts: dict[bytes, Font]) -> Iterator[Line]:
    """Yield a page's lines in the order in which they are drawn, which is usually that of reading."""
    row: list[_Span] = []
    for span in _spans(text_page.raw, fonts):
        if span.text == " " and span.left == span.right:  # One that PDFium made up, in no true place.
            continue
        if row and span.style is not row[-1].style:
            a, b = span.style, max((other.style for other in row[-4:]), key=lambda s: s.size)
            if abs(a.baseline - b.baseline) > 0.7 * max(a.size, b.size) or abs(a.sin - b.sin) > 0.5:
                yield from _cells(row)
                row = []
        row.append(span)
    if row:
        yield from _cells(row)


def _spans(page: Any, fonts: dict[bytes, Font]) -> Iterator[_Span]:
    matrix, box, name = raw.FS_MATRIX(), raw.FS_RECTF(), create_string_buffer(128)
    x, y = c_double(), c_double()
    styles: dict[bytes, _Style] = {}

    def style_at(index: int) -> _Style:
        drawn = raw.FPDFText_GetTextObject(page, index)
        if (key := bytes(drawn)) not in styles:
            raw.FPDFText_GetMatrix(page, index, matrix)
            raw.FPDFText_GetCharOrigin(page, index, x, y)
            raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
            angle = math.atan2(matrix.b, matrix.a)
            cos, sin = math.cos(angle), math.sin(angle)
            size = round(abs(raw.FPDFText_GetFontSize(page, index) * (matrix.d * cos - matrix.c * sin)), 1)
            if (font := name.value or bytes(raw.FPDFTextObj_GetFont(drawn))) not in fonts:
                fonts[font] = Font(name.value.decode("latin-1"))
            size = size if size > 2 else 10  # A bitmap font gives the size of its pixels.
            styles[key] = _Style(round(y.value * cos - x.value * sin, 1), size, fonts[font], cos, sin)
        return styles[key]

    def span_of(start: int, end: int, style: _Style) -> _Span:
        edges, cos, sin = [], style.cos, style.sin
        for index in {start, end - 1}:
            raw.FPDFText_GetLooseCharBox(page, index, box)
            edges += [box.left * cos + box.top * sin, box.right * cos + box.bottom * sin]
        word = "•" if style.font.is_dingbats else text[start:end]
        return _Span(word, min(edges), max(edges), style, text[start - 1 : start] == " ")

    codes = map(raw.FPDFText_GetUnicode, repeat(page), range(raw.FPDFText_CountChars(page)))
    text = "".join([chr(code if code <= sys.maxunicode else 0) for code in codes])
    # PDFium counts in UTF-16, so a character beyond that is padded to keep the indexes.
    text = _SURROGATES.sub(
        lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16") + "\0", text
    )
    if len(_CONTROL.findall(text)) > len(text) / 4:  # The fonts do not say what their glyphs are.
        return
    for found in (_GLYPH if _RIGHT_TO_LEFT.search(text) else _WORD).finditer(text):
        start, end = found.span()
        word = span_of(start, end, style := style_at(start))
        widths, width = style.font.widths, (word.right - word.left) / style.size
        if style is style_at(end - 1):
            widths.setdefault(word.text, width)
            if width < sum(map(widths.get, word.text, repeat(0))) + SPACE:
                yield word
                continue
        # The word changes its style, has letters not yet measured, or hides a space that PDFium missed.
        for index in range(start, end):
            yield (letter := span_of(index, index + 1, style_at(index)))
            letter.style.font.widths.setdefault(letter.text, (letter.right - letter.left) / letter.style.size)


def _cells(row: list[_Span]) -> Iterator[Line]:
    """Cut the spans that share a baseline at each gap that is too wide for a space."""
    is_bidirectional = _RIGHT_TO_LEFT.search("".join(span.text for span in row))
    row = _glyphs_from_left(row) if is_bidirectional else row
    narrowest = min((b.left - a.right for a, b in pairwise(row) if b.after_space), default=0)
    cells = [row[:1]]
    for before, span in pairwise(row):
        gap = max(span.left - before.right, before.left - span.right)
        em = max(before.style.size, span.style.size)
        is_label = before is row[0] and BULLET.match(f"{before.text} {span.text}")
        if gap > min(max(CELL_GAP * em, 3 * narrowest), 2 * CELL_GAP * em) and not is_label:
            cells.append([])
        elif gap > 1.4 * SPACE * em if is_bidirectional else gap > SPACE * em or span.after_space:
            cells[-1].append(span._replace(text=" "))
        cells[-1].append(span)
    fonts = frozenset(span.style.font for span in row)
    for cell in cells:
        line = _line(_in_reading_order(cell) if is_bidirectional else cell, fonts, in_row=len(cells) > 1)
        if line.text:
            yield line


def _glyphs_from_left(row: list[_Span]) -> list[_Span]:
    """Sort a row by place, with a span for each glyph and its vowel marks. PDFium's order is often wrong."""
    glyphs: list[_Span] = []
    marks: list[_Span] = []
    for _, group in groupby(row, lambda span: (span.left, span.right)):
        spans = list(group)
        text = "".join(span.text for span in spans)
        if _RIGHT_TO_LEFT.search(text) and not _LIGATURE_IN_ORDER.match(text):
            text = text[::-1]
        (marks if unicodedata.combining(text[0]) else glyphs).append(spans[0]._replace(text=text))
    glyphs.sort(key=lambda glyph: glyph.left + glyph.right)
    for mark in marks if glyphs else ():
        away = [(g.style is not mark.style, abs(g.left + g.right - mark.left - mark.right)) for g in glyphs]
        base = glyphs[index := away.index(min(away))]
        left, right = min(base.left, mark.left), max(base.right, mark.right)
        glyphs[index] = base._replace(text=base.text + mark.text, left=left, right=right)
    return glyphs


def _in_reading_order(glyphs: list[_Span]) -> list[_Span]:
    """Undo what Unicode's bidirectional algorithm did to a line, given its glyphs from left to right."""
    classes = "".join(_DIRECTIONS.get(unicodedata.bidirectional(glyph.text[0]), "-") for glyph in glyphs)
    other_way = "R(?:[R -]*R)?"
    if classes.count("R") >= classes.count("L"):
        glyphs, classes, other_way = glyphs[::-1], classes[::-1], "(?:1[1 -]*)?L(?:[L1 -]*L)?1*|1(?:-?1)*"
    for run in re.finditer(other_way, classes):
        glyphs[run.start() : run.end()] = glyphs[run.start() : run.end()][::-1]
    # Producers differ in whether they mirror brackets, so the side on which the word lies decides.
    for index, glyph in enumerate(glyphs):
        if pair := next((pair for pair in ("()", "[]", "«»") if glyph.text in pair), None):
            around = f" {classes} "[index : index + 3]
            glyphs[index] = glyph._replace(text=pair[around[2] in " -"])
    return glyphs


def _line(spans: list[_Span], fonts: frozenset[Font], *, in_row: bool) -> Line:
    lengths: Counter[tuple[float, float]] = Counter()
    for span in spans:
        lengths[span.style.size, span.style.baseline] += len(span.text)
    (size, baseline), _ = lengths.most_common(1)[0]
    text, marks, opens_note = "", [], False
    for is_raised, group in groupby(
        spans, lambda s: s.style.size < 0.9 * size and s.style.baseline > baseline + 0.15 * size
    ):
        part = "".join(span.text for span in group)
        if is_raised and _NOTE_MARK.fullmatch(part.replace(" ", "")):
            if not text or _BEFORE_MARK.search(text[-4:]):
                marks.append(part.strip())
                opens_note |= not text
                continue
            part = part.translate(_RAISED)
        text += part
    text = _ACCENT.sub(lambda found: found[2].replace("ı", "i") + _COMBINING[found[1]], text)
    text = _LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)
    text = text.replace("‘‘", "“").replace("’’", "”").replace("\x02", "-")
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    is_bold = all(span.style.font.is_bold for span in spans if span.text.isalpha() or span is spans[-1])
    text = " ".join(text.split())
    return Line(text, left, right, baseline, size, is_bold, in_row, fonts, marks, opens_note)
