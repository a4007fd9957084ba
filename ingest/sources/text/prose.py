"""Extract the sentences of a user's own document."""

import re
from collections import Counter
from collections.abc import Iterator

import regex

from wordstill.db.settings import Settings
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Block, Document, Kind, Sentence
from wordstill.ingest.sources.text.escapes import unescape
from wordstill.ingest.sources.text.html import html_blocks
from wordstill.ingest.sources.text.layout import CAPTION, LineBreaks, blocks_of
from wordstill.ingest.sources.text.markdown import markdown_blocks
from wordstill.ingest.sources.text.markup import (
    escape_stray_brackets,
    looks_like_html,
    without_inline_html,
)
from wordstill.ingest.text.sentences import ends_sentence, normalise, split_sentences

# The fewest words of a real sentence, by the kind of its block. A table's cells are mostly labels.
FEWEST_WORDS = {Kind.SENTENCE: 2, Kind.ITEM: 4, Kind.LINE: 4, Kind.CELL: 12}
FEWEST_WORDS_WITHOUT_A_STOP = 8  # Only in a paragraph.
MARKUPS = {"html": html_blocks, "markdown": markdown_blocks}

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_WITH_SYMBOL = re.compile(r"(?:[=<>{}\[\]|\\$@#*^×∀-⋿\U0001d400-\U0001d7ff]|\w\(|--\w|0x|\?\?)[!-~]*")
_BIBLIOGRAPHY = re.compile(
    r"(?:\w{1,4}\.? )?(?:r[eé]f[eé]renc\w+|bibliogra\w+|literatur\w*|(?:literature|works) cited):?",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?[.,);]|\bpp\. |\bdoi\b|^\[\w")
_STRETCH = re.compile(r"\S.{0,299}(?= |$)|\S{1,300}")
# Roughly a word: a few characters of a script that has no spaces, or else anything that has a letter.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,4}|\p{L}\S*"
)


class OwnProse(Settings):
    """Extracts sentences from text, Markdown and HTML, and from the fields of records.

    The introduction ends at the first heading that follows some prose.
    """

    line_breaks: LineBreaks = "auto"

    def __call__(self, document: Document, language: str, skipped: Counter[str]) -> Iterator[Sentence]:
        """Yield all of the document's text, in sentences and other pieces."""
        text, removed = _UNSTORABLE.subn("", document.text)
        if removed:
            skipped["characters that are not text"] += removed
        in_intro, seen_prose = not document.is_continuation, False
        blocks = self._blocks(document._replace(text=text), language)
        citations = set(_citations(blocks))
        for index, block in enumerate(blocks):
            if not (text := normalise(block.text)):
                continue
            if block.left_out and not document.keep_all:
                yield Sentence(text, in_intro, block.kind, block.left_out)
                continue
            in_intro = in_intro and not (seen_prose and block.kind is Kind.HEADING)
            pieces = _pieces(text, Kind.LINE if block.left_out else block.kind, language)
            # "which prints the result." is only the end of a sentence round some code or a formula.
            follows_display = index > 0 and blocks[index - 1].kind in (Kind.LINE, Kind.CELL)
            is_remainder = follows_display and text[0].islower() and document.markup in MARKUPS
            for place, (piece, kind) in enumerate(pieces):
                if kind is Kind.SENTENCE and (index in citations or (is_remainder and place == 0)):
                    kind = Kind.LINE
                seen_prose = seen_prose or kind is Kind.SENTENCE
                if "\ufffd" in piece or any(map(str.isalnum, piece)):
                    yield Sentence(piece, in_intro, kind, opens_paragraph=place == 0)

    def _blocks(self, document: Document, language: str) -> list[Block]:
        text = document.text
        if document.markup in MARKUPS:
            return MARKUPS[document.markup](text)
        if document.markup == "text":
            return list(blocks_of(text, language, self.line_breaks))
        # A record's title is a field of its own, which the text may repeat or consist of.
        title = Block(without_inline_html(unescape(document.title)), Kind.TITLE)
        if text == document.title and len(text) <= limits.TITLE_CHARACTERS:
            return [title]
        if looks_like_html(text := unescape(text)):
            blocks = html_blocks(escape_stray_brackets(text))
        else:
            blocks = list(blocks_of(without_inline_html(text), language, self.line_breaks))
        is_repeated = blocks and normalise(blocks[0].text) == normalise(title.text)
        return blocks if is_repeated else [title, *blocks]


def _citations(blocks: list[Block]) -> Iterator[int]:
    """Yield the indexes of the entries of bibliographies, which have full stops but are no sentences."""
    misses_left = 0  # A bibliography ends at a heading, or where three paragraphs cite nothing.
    for index, (text, kind, left_out) in enumerate(blocks):
        if left_out:
            continue
        if _BIBLIOGRAPHY.fullmatch(text):
            misses_left = 3
        elif kind is Kind.HEADING:
            misses_left = 0
        elif misses_left and _CITATION.search(text):
            misses_left = 3
            yield index
        elif misses_left and len(text) > 80:
            misses_left -= 1


def _pieces(text: str, kind: Kind, language: str) -> Iterator[tuple[str, Kind]]:
    """Split a block of this kind into the pieces to store, and say which are real sentences."""
    is_label = kind in (Kind.TITLE, Kind.HEADING, Kind.TERM)
    for piece in [text] if is_label else split_sentences(text, language):
        if len(piece) > limits.SENTENCE_CHARACTERS:  # A transcript, say, has no full stops.
            yield from ((stretch, Kind.LINE) for stretch in _STRETCH.findall(piece))
        elif is_label:
            yield piece, kind
        elif _is_sentence(piece, kind):
            yield piece, Kind.SENTENCE
        else:
            yield piece, Kind.LINE if kind is Kind.SENTENCE else kind


def _is_sentence(piece: str, kind: Kind) -> bool:
    start = piece[:200]
    words = len(_WORD.findall(start))
    if _is_mostly_symbols(start) or CAPTION.match(start):
        return False
    if ends_sentence(piece):
        return words >= FEWEST_WORDS[kind]
    # With neither a stop nor a capital, it is a fragment or a line of code.
    opens_as_sentence = not (start[0].islower() or start[0].isdigit())
    return kind is Kind.SENTENCE and words >= FEWEST_WORDS_WITHOUT_A_STOP and opens_as_sentence


def _is_mostly_symbols(text: str) -> bool:
    """Return whether a text reads as code, a formula or a program's output."""
    with_symbols = len(_WITH_SYMBOL.findall(text))
    return with_symbols >= 3 and with_symbols * 3 >= text.count(" ") + 1
