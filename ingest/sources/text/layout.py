"""Cut plain text into paragraphs, headings, list items and other lines."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.accounting import RUNNING_HEADERS
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.blocks import Block
from wordstill.ingest.sources.text.broken_words import WordMender
from wordstill.ingest.sources.text.pages import Line, lines_of
from wordstill.ingest.sources.text.wrapping import (
    BULLET,
    LEADER,
    MARKED_HEADING,
    NEIGHBOURS,
    RULE,
    WIDEST_WRAP,
    Wrapping,
    is_unfinished,
)
from wordstill.ingest.words.sentences import ends_sentence


class LineBreaks(StrEnum):
    """Says how line breaks in plain text are read. AUTO decides from each line and its neighbours."""

    AUTO = "auto"
    JOIN = "join"  # Only a blank line ends a paragraph.
    KEEP = "keep"  # No sentence runs across a line break.


def parse_line_breaks(given: str) -> LineBreaks:
    """Return the `LineBreaks` with this value, or raise InputError that lists the choices."""
    try:
        return LineBreaks(given)
    except ValueError:
        choices = ", ".join(LineBreaks)
        raise InputError(f"--line-breaks cannot be {given!r}. Choose from: {choices}.") from None


MOST_HEADING_WORDS = 9
LONG_LINE = 200  # Only text with a paragraph to a line has lines so long.
SECTION = 30  # Headings are written in one style within this many paragraphs.

_QUOTING = re.compile(r"^(?:> ?)+", re.MULTILINE)  # In e-mail.
_DOTS = re.compile(r"(?>(?:\. ?){4,})")
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) (?:\d[\d.]{0,8}|[IVX]{1,5})[.:](?: |$)")
_BIBLIOGRAPHY = re.compile(
    r"(?:\w{1,4}\.? )?(?:references|bibliography|(?:literature|works) cited)", re.IGNORECASE
)
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?[.,);]|\bpp\. |\bdoi\b|^\[\w")
_CLAUSE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|can|not|I|[Ww]e|[Yy]ou|[Hh]e|[Ss]he|[Ii]t|[Tt]hey|Please|Thanks?)\b"
)
_LAST_HEADINGS = {"See also.", "External links.", "Further reading.", "Related pages.", "Other websites."}


class _Paragraph(NamedTuple):
    """Holds joined lines without their marks, and the kind if the marks show it."""

    text: str
    kind: Kind | None
    lines: list[Line]

    @property
    def is_entry(self) -> bool:
        """Whether this is one unmarked line with no sentence end, as a heading or a list's entry is."""
        is_short_line = len(self.lines) == 1 and len(self.text) <= WIDEST_WRAP
        return self.kind is None and is_short_line and is_unfinished(self.text)


def blocks_of(text: str, language: str, line_breaks: LineBreaks) -> Iterator[Block]:
    """Yield all the words of plain text in blocks, in order.

    A running header that interrupts a paragraph comes after it. Bullets, the numbers of list items, rules
    and the marks of headings are dropped.
    """
    body: list[Line] = []
    headers: dict[int, list[Block]] = {}  # By the number of body lines before them.
    for line in lines_of(_QUOTING.sub("", text) if ">" in text else text):
        if line.is_running_header:
            headers.setdefault(len(body), []).append(Block(line.text, Kind.LINE, RUNNING_HEADERS))
        else:
            body.append(line)
    paragraphs = _paragraphs(body, language, line_breaks)
    kinds = _kinds(paragraphs, guess_headings=line_breaks is not LineBreaks.KEEP)
    for index in _citations(paragraphs):
        kinds[index] = Kind.CELL  # An item or line would be taken for sentences, as it has full stops.
    yield from headers.get(0, ())
    lines_done = 0
    for paragraph, kind in zip(paragraphs, kinds, strict=True):
        if paragraph.text:
            yield Block(paragraph.text, kind)
        for _ in paragraph.lines:
            lines_done += 1
            yield from headers.get(lines_done, ())


def _paragraphs(lines: list[Line], language: str, line_breaks: LineBreaks) -> list[_Paragraph]:
    if line_breaks is LineBreaks.KEEP or len(lines) < 2:
        spans = [range(index, index + 1) for index in range(len(lines))]
    elif line_breaks is LineBreaks.JOIN:
        spans = Wrapping(lines, language).up_to_blank_lines()
    else:
        spans = Wrapping(lines, language).paragraphs()
    texts = [line.text for line in lines]
    mender = WordMender("\n".join(texts), language)
    paragraphs = []
    for span in spans:
        text, kind = _without_marks(mender.join(texts[span.start : span.stop]))
        if kind is None and len(span) == 1 and span.stop < len(lines) and not ends_sentence(text):
            below = lines[span.stop]
            if below.text[0] in "=-" and not below.after_blank and RULE.fullmatch(below.text):
                kind = Kind.HEADING
        paragraphs.append(_Paragraph(text, kind, lines[span.start : span.stop]))
    return paragraphs


def _without_marks(text: str) -> tuple[str, Kind | None]:
    """Return a paragraph without the marks that show its kind, and that kind if there are any."""
    if RULE.fullmatch(text):
        return "", Kind.LINE
    if LEADER.search(text[-16:]) or text.count("." * 10) > 1:  # Tables have leaders too.
        return " ".join(_DOTS.sub(" ", text).lstrip("#").split()), Kind.LINE
    if MARKED_HEADING.fullmatch(text):
        bare = text.strip("=") if text[0] == "=" else text.lstrip("#")
        if bare.rstrip("#").endswith(" "):  # Closing marks, and not the end of "C#".
            bare = bare.rstrip("#")
        return bare.strip(), Kind.HEADING
    if bullet := BULLET.match(text):
        return text[bullet.end() :], Kind.ITEM
    return text, Kind.LINE if _CAPTION.match(text) else None


def _kinds(paragraphs: list[_Paragraph], *, guess_headings: bool) -> list[Kind]:
    """Return the kind of each paragraph. An unmarked heading is a short line that stands before prose."""
    if len(paragraphs) == 1:  # A whole record, such as a message, often has no full stop.
        return [paragraphs[0].kind or Kind.SENTENCE]
    entries = [paragraph.is_entry for paragraph in paragraphs]
    marked = [paragraph.kind is Kind.HEADING for paragraph in paragraphs]
    long_lines = [len(paragraph.lines[0].text) > LONG_LINE for paragraph in paragraphs]
    kinds = []
    prose_follows = False
    for index in reversed(range(len(paragraphs))):
        text, kind, _ = paragraphs[index]
        section = slice(max(index - SECTION, 0), index + SECTION)
        is_unsure = kind is None or _is_lone_number(paragraphs, index)
        if is_unsure and guess_headings and _could_be_heading(text) and not any(marked[section]):
            if kind is Kind.ITEM:
                is_heading = prose_follows
            elif entries[index]:
                is_heading = prose_follows and not _is_in_list(paragraphs, entries, index)
            else:
                is_heading = any(long_lines[section]) and _is_dotted_heading(paragraphs, index, prose_follows)
            kind = Kind.HEADING if is_heading else kind
        kinds.append(kind or (Kind.LINE if entries[index] else Kind.SENTENCE))
        if text and kind is not Kind.HEADING:
            prose_follows = not entries[index] and (len(text) > 80 or not is_unfinished(text))
    return kinds[::-1]


def _citations(paragraphs: list[_Paragraph]) -> Iterator[int]:
    """Yield the indexes of the entries of bibliographies, which end where two paragraphs cite nothing."""
    misses_left = 0
    for index, (text, kind, _) in enumerate(paragraphs):
        if _BIBLIOGRAPHY.fullmatch(text):
            misses_left = 2
        elif kind is Kind.HEADING:
            misses_left = 0
        elif misses_left and _CITATION.search(text):
            misses_left = 2
            yield index
        elif misses_left and len(text) > 80:
            misses_left -= 1


def _is_lone_number(paragraphs: list[_Paragraph], index: int) -> bool:
    """Return whether a line is numbered and has no other item beside it, as in "2. Early life"."""
    text, kind, lines = paragraphs[index]
    if kind is not Kind.ITEM or not lines[0].text[0].isdigit() or not is_unfinished(text):
        return False
    return sum(other.kind is Kind.ITEM for other in paragraphs[max(index - 1, 0) : index + 2]) == 1


def _could_be_heading(text: str) -> bool:
    words = text.split(maxsplit=MOST_HEADING_WORDS)
    if len(words) > MOST_HEADING_WORDS or len(text) > WIDEST_WRAP:
        return False
    if text[0].islower() or text.endswith((",", ":", ";")) or not any(map(str.isalpha, text)):
        return False
    return not _CLAUSE.search(text) or (is_unfinished(text) and (len(words) <= 2 or text.istitle()))


def _is_dotted_heading(paragraphs: list[_Paragraph], index: int, prose_follows: bool) -> bool:
    """Return whether a line is a heading as Wikipedia's extractors write it, such as "Early life."."""
    text = paragraphs[index].text
    if text in _LAST_HEADINGS:
        return True
    if not prose_follows or not text.endswith(".") or re.search(r"[a-z]{3}\. ", text):
        return False
    return not (paragraphs[index].lines[0].after_blank and paragraphs[index + 1].lines[0].after_blank)


def _is_in_list(paragraphs: list[_Paragraph], entries: list[bool], index: int) -> bool:
    """Return whether a short line has too many like it nearby to be a heading."""
    following = paragraphs[index + 1]
    if len(following.text) > WIDEST_WRAP and not (index and entries[index - 1]):
        return False
    # Lines that have blank lines round them are one list, and lines that have none are another.
    is_spaced = paragraphs[index].lines[0].after_blank and following.lines[0].after_blank
    alike = 0
    for step in (-1, 1):
        for other in range(index + step, index + step * (NEIGHBOURS + 1), step):
            if not 0 <= other < len(paragraphs) or len(paragraphs[other].text) > WIDEST_WRAP:
                break
            if paragraphs[max(other, other - step)].lines[0].after_blank != is_spaced:
                break
            alike += entries[other]
    if is_spaced:
        return alike >= 4
    before_paragraph = any(len(later.text) > 80 for later in paragraphs[index + 1 : index + 3])
    return alike >= (2 if before_paragraph else 1)
