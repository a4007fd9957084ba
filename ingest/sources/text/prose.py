"""Extract the sentences of a user's own document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wordstill.ingest.corpus.documents import Document, Kind, Sentence
from wordstill.ingest.sources.text.blocks import Block
from wordstill.ingest.sources.text.layout import LineBreaks, blocks_of
from wordstill.ingest.sources.text.markup import (
    escape_stray_brackets,
    html_blocks,
    looks_like_html,
    markdown_blocks,
    without_inline_html,
)
from wordstill.ingest.words.sentences import normalise, split_sentences

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class OwnProse:
    """Extracts sentences from text, Markdown and HTML.

    The introduction ends at the first heading that follows some prose.
    """

    line_breaks: LineBreaks = LineBreaks.AUTO

    def __call__(self, document: Document, language: str, skipped: Counter[str]) -> Iterator[Sentence]:
        """Yield the document's sentences, and count in `skipped` what is left out."""
        text, removed = _UNSTORABLE.subn("", document.text)
        if removed:
            skipped["characters that are not text"] += removed
        in_intro, seen_prose = not document.is_continuation, False
        for paragraph, kind, _ in self._blocks(text, document.markup, language):
            if kind is Kind.HEADING:
                in_intro = in_intro and not seen_prose
                skipped["headings"] += 1
                continue
            seen_prose = True
            for sentence in split_sentences(normalise(paragraph), language):
                yield Sentence(sentence, in_intro)

    def _blocks(self, text: str, markup: str | None, language: str) -> Iterable[Block]:
        if markup == "markdown":
            return markdown_blocks(text)
        if markup == "html":
            return html_blocks(text)
        if markup is None and looks_like_html(text):
            return html_blocks(escape_stray_brackets(text))
        return blocks_of(text if markup else without_inline_html(text), language, self.line_breaks)
