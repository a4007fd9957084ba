"""Cut an HTML document into blocks: paragraphs, headings, list items, cells, code and furniture."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import sub
from typing import NamedTuple

from lxml import etree

from wordstill.ingest.corpus.accounting import CODE
from wordstill.ingest.corpus.documents import Block, Kind
from wordstill.ingest.sources.text.elements import BLOCK_TAGS, Context, context_inside, is_article
from wordstill.ingest.sources.text.furniture import PAGE_MARGINS, Tally, furniture_in
from wordstill.ingest.text.sentences import ends_sentence

_BREAK = "\0"  # Stands for <br>. The input has none.
_SHORT_LINE = 50  # Characters. A longer line that ends in <br> may just have been wrapped.
_SPACED_TAGS = {"button", "input", "option", "text", "mtd"}
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z*†‡])[\])]?|\[[\w ]{1,20}\]")
_NOTE_NAME = re.compile(r"#_?(?:fn|ftn|cite|note|endnote)|footnote|noteref")
_LINK_SIGN = re.compile(r"[\s¶§#🔗⚓↩↑^\u200b\ufe0e\ufe0f\ue000-\uf8ff]+")
_MAIN = re.compile(r"""<main[\s>]|role=["']?main""")
_COPYRIGHT = re.compile(r"©|\bcopyright\b|rights reserved", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[(\"“']?(?:[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+)[)\"”']?[.,;:!?]?[)\"”']?")


def html_blocks(text: str) -> list[Block]:
    """Return all the text of an HTML document, in order.

    Text that is lifted out of a sentence, such as a footnote's mark, follows that sentence's block.
    """
    collector = _Collector(has_main=bool(_MAIN.search(text)))
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    parser.feed(text.replace("\0", "").encode(errors="replace") + b" ")
    parser.close()
    _mark_furniture(collector.pieces, collector.furniture)
    _check_terms(collector.pieces)
    return _with_one_title([piece.block for piece in collector.pieces])


class _Run(NamedTuple):
    """Holds the text between two tags."""

    text: str
    context: Context


@dataclass
class _Piece:
    """Holds a block, and what is needed to judge it once the whole page is known."""

    block: Block
    is_prose: bool = False
    in_definition: bool = False


class _Element(NamedTuple):
    """Holds an open element, and how much of the page came before it."""

    tag: str
    attributes: Mapping[str, str]
    context: Context
    is_block: bool
    first_piece: int
    first_run: int
    tally: Tally


class _Collector:
    """Collects blocks from the events of lxml's parser. It builds no tree, so nesting has no limit.

    The parser closes any elements that the page leaves open.
    """

    def __init__(self, *, has_main: bool) -> None:
        self._outside = False if has_main else None
        self.pieces: list[_Piece] = []
        self.furniture: list[tuple[range, str]] = []  # Indexes of pieces, and the reason. Inner ones first.
        self._runs: list[_Run] = []
        self._asides: list[_Piece] = []  # They wait, so as not to part a term from its definition.
        self._tally = Tally()
        self._open = [_Element("", {}, Context(), True, 0, 0, self._tally)]
        self._just_closed: _Element | None = None
        self._may_be_glued = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        attributes = dict(attributes)
        outer, before = self._open[-1].context, self._just_closed
        context = context_inside(tag, attributes, outer)
        block = context.is_text and not context.aside and tag in BLOCK_TAGS
        next_link = before and tag == before.tag == "a" and attributes != before.attributes
        if block:
            self._flush()
        elif tag == "br":
            self.data(_BREAK)
        elif tag in _SPACED_TAGS or (context.aside and tag != "span") or (next_link and not outer.in_code):
            self._runs.append(_Run(" ", context))
        self._may_be_glued = before is not None and not context.in_code and not context.in_pre
        self._open.append(
            _Element(tag, attributes, context, block, len(self.pieces), len(self._runs), self._tally)
        )
        if tag == "a" and "href" in attributes:
            self._count(links=1)
        if is_article(tag, attributes):
            self._count(articles=1)

    def end(self, tag: str) -> None:
        if len(self._open) == 1:
            return
        element = self._just_closed = self._open.pop()
        if element.is_block:
            self._flush()
        elif tag in ("a", "sup"):
            self._lift_mark(element)
        elif tag in _SPACED_TAGS:
            self._runs.append(_Run(" ", element.context))
        if len(self.pieces) > element.first_piece:
            held = Tally(*map(sub, self._tally, element.tally))
            if reason := furniture_in(
                tag, element.attributes, held, element.context.in_article or self._outside
            ):
                self.furniture.append((range(element.first_piece, len(self.pieces)), reason))

    def data(self, text: str) -> None:
        context = self._open[-1].context
        if not context.is_text or not text:
            return
        # A style sheet may part two elements that the page joins: <span>May</span><span>Floods</span>.
        if self._may_be_glued and self._runs and text[:2].istitle() and text[1:2].islower():
            last = self._runs[-1].text[-1]
            text = " " + text if last.islower() or last.isdigit() or last in ".!?:" else text
        self._just_closed, self._may_be_glued = None, False
        self._runs.append(_Run(text, context))

    def close(self) -> None:
        self._flush()
        self.pieces += self._asides

    def _count(self, **more: int) -> None:
        self._tally = self._tally._replace(**{key: getattr(self._tally, key) + n for key, n in more.items()})

    def _lift_mark(self, element: _Element) -> None:
        """Take a link or superscript out of its sentence, if it is a footnote's mark or a permalink."""
        first = element.first_run
        if len(self.pieces) != element.first_piece or not 0 < len(self._runs) - first <= 12:
            return
        runs = self._runs[first:]
        if sum(len(run.text) for run in runs) > 100:
            return
        text = "".join(run.text for run in runs).strip()
        names = " ".join(element.attributes.get(name, "") for name in ("href", "class", "role"))
        if element.tag == "a":
            if "#" in names and _LINK_SIGN.fullmatch(text):
                del self._runs[first:]
                return
            is_note = bool(_NOTE_NAME.search(names))
        else:
            after_stop = first > 0 and self._runs[first - 1].text.endswith((".", ",", ";", "”"))
            is_note = after_stop or "ref" in names or text.startswith("[") or runs[-1].context.in_link
        if is_note and _NOTE_MARK.fullmatch(text):
            self._runs[first:] = [_Run(text + " ", element.context._replace(aside="footnote marks"))]

    def _flush(self) -> None:
        """End the current block."""
        if not self._runs:
            return
        runs, self._runs = self._runs, []
        self._asides += [
            _Piece(Block(text, Kind.LINE, reason))
            for reason, group in groupby(runs, lambda run: run.context.aside)
            if reason and (text := _squeezed("".join(run.text for run in group)))
        ]
        runs = [run for run in runs if not run.context.aside]
        if shown := [run for run in runs if _squeezed(run.text)]:
            letters = sum(_letters(run.text) for run in shown)
            linked = sum(_letters(run.text) for run in shown if run.context.in_link)
            prose = cookies = 0
            for block in _blocks_of("".join(run.text for run in runs), [run.context for run in shown]):
                unlinked = _letters(block.text) - linked
                # A question is often the title of another page.
                is_statement = ends_sentence(block.text) and not block.text.endswith("?")
                is_prose = unlinked >= (15 if is_statement else 100)
                prose += unlinked * is_prose
                cookies += unlinked >= 10 and "cookie" in block.text.lower()
                self.pieces.append(_Piece(block, is_prose, shown[0].context.in_definition))
            self._count(letters=letters, linked=linked, prose=prose, cookies=cookies)
        if self._asides and not (self.pieces and self.pieces[-1].block.kind is Kind.TERM):
            self.pieces += self._asides
            self._asides = []


def _blocks_of(text: str, contexts: list[Context]) -> Iterator[Block]:
    """Yield the blocks in the text between two block tags. `contexts` has one entry for each run of it."""
    context = contexts[0]
    kind, left_out = context.kind, context.left_out
    if context.in_pre:
        text = text.replace(_BREAK, "\n")
        paragraphs = [_squeezed(part) for part in re.split(r"\n[^\S\n]*\n", text) if part.strip()]
        if left_out or context.in_code or not any(map(_reads_as_prose, paragraphs)):
            yield Block(_squeezed(text), Kind.LINE, left_out or CODE)
        else:
            yield from (Block(paragraph, kind) for paragraph in paragraphs)
        return
    is_label = all(each.is_label for each in contexts)
    for line in [_squeezed(text)] if kind in (Kind.HEADING, Kind.TERM) else _lines(text):
        yield Block(line, Kind.LINE if kind is Kind.SENTENCE and is_label else kind, left_out)


def _lines(text: str) -> Iterator[str]:
    """Cut a text at each <br>, except where a sentence seems to run on."""
    lines = [_squeezed(line) for line in text.split(_BREAK)]
    is_list = sum(map(bool, lines)) >= 3 and not any(map(ends_sentence, filter(None, lines)))
    joined: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if line:
            joined.append(line)
        runs_on = len(line) >= _SHORT_LINE or line.endswith(",") or following[:1].islower()
        if joined and (is_list or not following or not runs_on):
            yield " ".join(joined)
            joined = []


def _reads_as_prose(text: str) -> bool:
    words = text.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return len(words) >= 6 and plain >= 0.9 * len(words) and ends_sentence(text)


def _squeezed(text: str) -> str:
    return " ".join(text.replace(_BREAK, " ").split())


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _mark_furniture(pieces: list[_Piece], furniture: list[tuple[range, str]]) -> None:
    """Give each piece the reason of the outermost furniture round it."""
    done_from = len(pieces)
    for indexes, reason in reversed(furniture):
        for piece in pieces[indexes.start : indexes.stop] if indexes.start < done_from else ():
            # A footer may also hold notes, or the author's biography.
            if reason != PAGE_MARGINS or not piece.is_prose or _COPYRIGHT.search(piece.block.text):
                piece.block = piece.block._replace(left_out=reason)
        done_from = min(done_from, indexes.start)


def _check_terms(pieces: list[_Piece]) -> None:
    """Let terms stay TERMs only if a definition comes directly after them."""
    is_defined = False
    for piece in reversed(pieces):
        is_term = piece.block.kind is Kind.TERM
        is_defined = (is_defined if is_term else piece.in_definition) and not piece.block.left_out
        if is_term and not is_defined:
            piece.block = piece.block._replace(kind=Kind.LINE)


def _with_one_title(blocks: list[Block]) -> list[Block]:
    """Drop the title's repetition. If the first heading says the same, that heading becomes the title."""
    title = next((n for n, block in enumerate(blocks) if block.kind is Kind.TITLE), None)
    heading = next((n for n, b in enumerate(blocks) if b.kind is Kind.HEADING and not b.left_out), None)
    if title is None or heading is None or blocks[title].text.casefold() != blocks[heading].text.casefold():
        return blocks
    blocks[heading] = blocks[heading]._replace(kind=Kind.TITLE)
    return blocks[:title] + blocks[title + 1 :]
