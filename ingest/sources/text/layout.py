"""Cut plain text into paragraphs, headings, list items and other lines."""

import re
from collections.abc import Iterator
from typing import Literal

from wordstill.ingest.corpus.accounting import RUNNING_HEADERS
from wordstill.ingest.corpus.documents import Block, Kind
from wordstill.ingest.sources.text.broken_words import WordMender
from wordstill.ingest.sources.text.pages import Line, lines_of
from wordstill.ingest.sources.text.wrapping import (
    BULLET,
    LEADER,
    MARKED_HEADING,
    RULE,
    WIDEST_WRAP,
    Wrapping,
    is_unfinished,
)

# How line breaks in plain text are read. auto decides from each line and its neighbours.
# With join, only a blank line ends a paragraph. With keep, no sentence runs across a line break.
LineBreaks = Literal["auto", "join", "keep"]

MOST_HEADING_WORDS = 9
LONG_LINE = 200  # Only text with a paragraph to a line has lines so long.

CAPTION = re.compile(r"(?:Figure|Fig\.|Table) (?:(?:[A-Z]\.)?\d[\d.]{0,8}|[IVX]{1,5})[.:](?: |$)")
_QUOTING = re.compile(r"^(?:> ?)+", re.MULTILINE)  # In e-mail.
_DOTS = re.compile(r"(?>(?:\. ?){4,})")


def blocks_of(text: str, language: str, line_breaks: LineBreaks) -> Iterator[Block]:
    """Yield all the words of plain text in blocks, in order, and then its running headers.

    Bullets, the numbers of list items, rules and the marks of headings are dropped.
    """
    lines, headers = lines_of(_QUOTING.sub("", text) if ">" in text else text)
    if line_breaks == "keep" or len(lines) < 2:
        spans = [range(index, index + 1) for index in range(len(lines))]
    else:
        spans = Wrapping(lines, language).paragraphs(up_to_blank_lines=line_breaks == "join")
    paragraphs = [lines[span.start : span.stop] for span in spans]
    blocks = _blocks(paragraphs, language, guess_headings=line_breaks != "keep")
    yield from (block for block in blocks if block.text)
    yield from (Block(header, Kind.LINE, RUNNING_HEADERS) for header in headers)


def without_marks(text: str) -> tuple[str, Kind | None]:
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
    return text, None


def _blocks(paragraphs: list[list[Line]], language: str, *, guess_headings: bool) -> list[Block]:
    """Return a block for each paragraph. An unmarked heading is a short line that stands before prose."""
    mender = WordMender("\n".join(line.text for lines in paragraphs for line in lines), language)
    marked = [without_marks(mender.join([line.text for line in lines])) for lines in paragraphs]
    if len(marked) == 1:  # A whole record, such as a message, often has no full stop.
        return [Block(text, kind or Kind.SENTENCE) for text, kind in marked]
    entries = [
        len(lines) == 1 and 0 < len(text) <= WIDEST_WRAP and is_unfinished(text)
        for lines, (text, _) in zip(paragraphs, marked, strict=True)
    ]
    blocks: list[Block] = []
    prose_follows = False
    for index, (text, kind) in reversed(list(enumerate(marked))):
        line, below = paragraphs[index][0], paragraphs[min(index + 1, len(marked) - 1)][0]
        if kind is None and entries[index] and not below.after_blank and RULE.fullmatch(below.text):
            kind = Kind.HEADING
        elif guess_headings and _could_be_heading(text):
            is_spaced_alike = line.after_blank == paragraphs[index - 1][0].after_blank
            in_list = entries[max(index - 2, 0) : index] == [True, True] and is_spaced_alike
            is_numbered = line.text[0].isdigit() and not (index and marked[index - 1][1] is Kind.ITEM)
            # Wikipedia's extractors write a paragraph to a line, and a heading with a stop: "Early life."
            is_unwrapped = any(
                len(near[0].text) > LONG_LINE for near in paragraphs[max(index - 4, 0) : index + 4]
            )
            is_dotted = text[-1] == "." and is_unwrapped and not (line.after_blank and below.after_blank)
            if entries[index]:
                is_heading = prose_follows and not in_list and (kind is None or is_numbered)
            else:
                is_heading = is_dotted and not kind and (prose_follows or text.count(" ") < 2)
            kind = Kind.HEADING if is_heading else kind
        blocks.append(Block(text, kind or (Kind.LINE if entries[index] else Kind.SENTENCE)))
        if text and kind is not Kind.HEADING:
            prose_follows = not entries[index] and (len(text) > 80 or not is_unfinished(text))
    return blocks[::-1]


def _could_be_heading(text: str) -> bool:
    is_short = len(text) <= WIDEST_WRAP and text.count(" ") < MOST_HEADING_WORDS
    return is_short and any(map(str.isalpha, text)) and not text[0].islower() and text[-1] not in ",:;"
