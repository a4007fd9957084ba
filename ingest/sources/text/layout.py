"""Find the paragraphs and headings of plain text, whether it is hard-wrapped or has a paragraph to a line."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.blocks import Block
from wordstill.ingest.words.languages import stop_words
from wordstill.ingest.words.sentences import ends_sentence


class LineBreaks(StrEnum):
    """Says how line breaks in plain text are read. AUTO decides from the layout of each document."""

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


WIDEST_WRAP = 135
MOST_HEADING_WORDS = 9

_MARKED_HEADING = re.compile(r"={2,6}[^=].*={2,6}|#{1,6} \S.*")
_RULE = re.compile(r"([-=_*~#])(?: ?\1){2,}")
_BULLET = re.compile(r"(?:[-*+•‣◦▪·]|\(?\d{1,2}[.)]) +(?=\S)")
_QUOTING = re.compile(r"^(?:> ?)+", re.MULTILINE)  # In e-mail.
_BROKEN_WORD = re.compile(r"(?<![\w-])(\w{1,40})-\n(\w+)")
_CLAUSE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|can|not|I|[Ww]e|[Yy]ou|[Hh]e|[Ss]he|[Ii]t|[Tt]hey|Please|Thanks?)\b"
)
_LAST_HEADINGS = {"See also.", "External links.", "Further reading.", "Related pages.", "Other websites."}


def blocks_of(text: str, language: str, line_breaks: LineBreaks) -> Iterator[Block]:
    """Yield the paragraphs and headings of plain text."""
    lines = [line.strip() for line in _QUOTING.sub("", text).splitlines()]
    paragraphs = _Joiner(lines, language, line_breaks).paragraphs()
    if line_breaks is LineBreaks.KEEP or any(block.kind is Kind.HEADING for block in paragraphs):
        yield from paragraphs
        return
    # Text stripped from Wikipedia has long lines, no blank ones, and headings that end in a full stop.
    dotted = max(map(len, lines), default=0) > 200 and lines.count("") * 4 < len(lines)
    prose_follows = False
    marked = []
    for text, *_ in reversed(paragraphs):
        is_heading = (prose_follows and _looks_like_heading(text, dotted)) or (
            dotted and text in _LAST_HEADINGS
        )
        marked.append(Block(text, Kind.HEADING if is_heading else Kind.SENTENCE))
        if not is_heading:
            prose_follows = len(text) > 80 or ends_sentence(text) or text.endswith(":")
    yield from reversed(marked)


def _looks_like_heading(text: str, dotted: bool) -> bool:
    words = text.split(maxsplit=MOST_HEADING_WORDS)
    if len(words) > MOST_HEADING_WORDS or text[0].islower() or text.endswith((",", ":", ";")):
        return False
    if not ends_sentence(text):
        return not (len(words) > 2 and _CLAUSE.search(text) and not text.istitle())
    return text.endswith(".") and dotted and not _CLAUSE.search(text) and not re.search(r"[a-z]{3}\. ", text)


class _Joiner:
    """Joins the lines of a document into paragraphs."""

    def __init__(self, lines: list[str], language: str, line_breaks: LineBreaks) -> None:
        self.lines, self.line_breaks, self.stop_words = lines, line_breaks, stop_words(language)
        widths = sorted(len(line) for line in lines if line)
        self.width = widths[min(len(widths) * 9 // 10 + 1, len(widths)) - 1] if widths else 0
        breaks = [(line, following) for line, following in pairwise(lines) if line and following]
        running_on = sum(following[0].islower() and not ends_sentence(line) for line, following in breaks)
        # Lines that never have a full stop are messages or queries, however they start.
        self.punctuated = sum(map(ends_sentence, lines)) * 50 >= len(widths) or any(
            ". " in line for line in lines
        )
        self.wrapped = self.punctuated and self.width <= WIDEST_WRAP and running_on * 5 > len(breaks)

    def paragraphs(self) -> list[Block]:
        blocks: list[Block] = []
        paragraph_lines: list[str] = []
        in_list = False
        for line, following in pairwise([*self.lines, ""]):
            if not line or _RULE.fullmatch(line):
                continue
            is_underlined = not paragraph_lines and following[:1] in ("=", "-") and _RULE.fullmatch(following)
            if _MARKED_HEADING.fullmatch(line) or (is_underlined and not ends_sentence(line)):
                blocks.append(Block(line, Kind.HEADING))
                continue
            if not paragraph_lines:
                bullet = _BULLET.match(line)
                line, in_list = line[bullet.end() :] if bullet else line, bool(bullet)
            paragraph_lines.append(line)
            if not self._runs_on(line, following, in_list):
                blocks.append(Block("\n".join(paragraph_lines)))
                paragraph_lines = []
        return self._dehyphenate(blocks)

    def _runs_on(self, line: str, following: str, in_list: bool) -> bool:
        """Return whether the `following` line continues the paragraph of `line`."""
        if not following or self.line_breaks is LineBreaks.KEEP:
            return False
        if _RULE.fullmatch(following) or _MARKED_HEADING.fullmatch(following):
            return False
        # A wrapper breaks a line only when the next word will not fit.
        is_full = self.width >= 30 and len(line) + 1 + len(following.split(maxsplit=1)[0]) > 0.85 * self.width
        ends_with_number = is_full and following[0].isdigit() and line[-1].isalpha() and not in_list
        if _BULLET.match(following) and not ends_with_number:  # "on day" / "5. Then"
            return False
        if self.line_breaks is LineBreaks.JOIN or (self.wrapped and is_full):
            return True
        if ends_sentence(line) or not self.punctuated:
            return False
        last_word = line.rsplit(maxsplit=1)[-1]
        is_cut = last_word in self.stop_words or (line.endswith(",") and line.count(" ") > 2)
        return following[0].islower() or is_cut or (is_full and 55 <= self.width <= WIDEST_WRAP)

    def _dehyphenate(self, blocks: list[Block]) -> list[Block]:
        """Rejoin words that are split by a hyphen at the end of a line.

        The hyphen is removed if the document shows that it hyphenates at syllables, and kept otherwise.
        """
        broken = [
            found for block in blocks if "-\n" in block.text for found in _BROKEN_WORD.findall(block.text)
        ]
        if not broken:
            return blocks
        words = set(re.findall(r"\w+(?:-\w+)*", " ".join(self.lines).lower()))
        splits_syllables = any((first + second).lower() in words for first, second in broken)

        def mend(found: re.Match[str]) -> str:
            hyphenated = f"{found[1]}-{found[2]}"
            keep = not splits_syllables or hyphenated.lower() in words or not found[2].islower()
            return hyphenated if keep else found[1] + found[2]

        return [block._replace(text=_BROKEN_WORD.sub(mend, block.text)) for block in blocks]
