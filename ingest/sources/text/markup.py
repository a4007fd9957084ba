"""Extract the paragraphs and headings of HTML and Markdown, without code, navigation or boilerplate."""

import html
import re
from collections.abc import Mapping

from lxml import etree
from markdown_it import MarkdownIt

from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.blocks import Block
from wordstill.ingest.sources.wiki.markup import decode_entities
from wordstill.ingest.words.sentences import ends_sentence

_HIDDEN = set(
    "head title script style template noscript svg nav footer aside pre button select textarea "
    "rt iframe".split()
)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE = set(
    "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark math mi mn mo mrow "
    "nobr o:p q "
    "ruby s samp small span strike strong sub sup time tt u var wbr".split()
)
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=]).*?\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FENCED_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_LOOKS_LIKE_HTML = re.compile(
    r"\A\s*<(?:!doctype html|html|body|div|p|h[1-6])[\s>]|</(?:p|div|li)>|<br ?/?>", re.IGNORECASE
)
_VOID = {"br", "hr", "img", "wbr", "input", "meta", "link", "source"}
_INLINE_END = re.compile(r"</(?:a|b|i|u|em|strong|span|code|font)>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|code|font)(?:\s[^<>]{0,2000})?>", re.IGNORECASE)
# Footnote marks, Liquid tags, the fences of admonitions, and task boxes.
_EXTENSIONS = re.compile(
    r"\[\^[\w-]{1,40}\]:?|\{%[^{}\n]{0,500}%\}|^(?:!!!|:::).*|(?<=^[-*] )\[[ xX]\] ", re.MULTILINE
)
_FEWEST_UNPUNCTUATED_WORDS = 6


def looks_like_html(text: str) -> bool:
    """Return whether the start of a text has tags that are typical of HTML."""
    return "<" in text and bool(_LOOKS_LIKE_HTML.search(text, 0, 5000))


def html_blocks(text: str) -> list[Block]:
    """Return the visible paragraphs and headings of an HTML document."""
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    parser.feed(text.replace("\0", "").encode(errors="replace") + b" ")
    parser.close()
    return collector.blocks


def markdown_blocks(text: str) -> list[Block]:
    """Return the paragraphs and headings of a Markdown document, without its front matter."""
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    body = _EXTENSIONS.sub("", _FRONT_MATTER.sub("", text))
    return html_blocks(escape_stray_brackets(renderer.render(body)))


def escape_stray_brackets(text: str) -> str:
    """Escape each < that does not start a real HTML tag.

    Outside a web page, List<String>, a<b and a mention of <script> are text, and the parser must not drop
    what follows them.
    """
    closed = {name.lower() for name in re.findall(r"</(\w+)", text)} | _VOID

    def keep_if_tag(found: re.Match[str]) -> str:
        name = (found[1] or "").lower()
        is_tag = (
            name in closed or name in ("p", "li", "div", "body", "html") or (found[2] and has_comment_end)
        )
        return "<" if is_tag else "&lt;"

    has_comment_end = "-->" in text
    return re.sub(r"<(?:(?=/?(\w+)(?:\s[^<>]{0,2000})?/?>)|(?=(!)))?", keep_if_tag, text)


def without_inline_html(text: str) -> str:
    """Remove inline tags and decode entities in text with a little HTML, such as ticket systems export."""
    if _INLINE_END.search(text):
        text = _INLINE_TAG.sub("", text)
    return decode_entities(text)


def title_of(text: str, markup: str) -> str | None:
    """Return the title of an HTML or Markdown document, or None if it has none."""
    if markup == "markdown":  # A # may also start a comment, in code or in the front matter.
        front = _FRONT_MATTER.match(text)
        body = _FENCED_CODE.sub("", text[front.end() if front else 0 :])
        text = "".join(re.findall(r"^title ?[:=].*\n", front[0], re.MULTILINE) if front else []) + body
    patterns = {
        "html": r"<title[^>]{0,99}>([^<]+)<|<h1[^>]{0,999}>([^<]+)<",
        "markdown": r"^title ?[:=] *(.+)|^# +(.+)",
    }
    if markup not in patterns:
        return None
    found = re.search(patterns[markup], text[:20_000], re.MULTILINE | re.IGNORECASE)
    return html.unescape(found[1] or found[2]).strip(" \t\n\"'#") if found else None


class _Collector:
    """Collects blocks of text from the events of lxml's parser, without building a tree.

    The parser closes any elements that the page leaves open.
    """

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._text: list[str] = []
        # For each open element: the innermost block element, and whether it is hidden.
        self._open: list[tuple[str, bool]] = [("body", False)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        block, hidden = self._open[-1]
        if tag == "br":
            self._break_line()
        elif tag not in _INLINE:
            self._flush()
            block = tag
        is_boilerplate = attributes.get("role") in ("navigation", "contentinfo") or "hidden" in attributes
        is_boilerplate = is_boilerplate or "display:none" in attributes.get("style", "").replace(" ", "")
        after_stop = "".join(self._text[-1:]).endswith((".", ",", ";"))
        is_footnote = tag == "sup" and (after_stop or "ref" in attributes.get("class", ""))
        is_footnote = is_footnote or (
            tag == "a" and attributes.get("href", "").startswith(("#fn", "#cite", "#footnote"))
        )
        self._open.append((block, hidden or tag in _HIDDEN or is_boilerplate or is_footnote))

    def end(self, tag: str) -> None:
        if tag not in _INLINE and tag != "br":
            self._flush()
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        if not self._open[-1][1]:
            self._text.append(text)

    def close(self) -> None:
        self._flush()

    def _break_line(self) -> None:
        """Handle a <br>. One may fall inside a sentence, but two in a row end the paragraph."""
        last = next((text for text in reversed(self._text[-3:]) if text == "\v" or text.strip()), None)
        if last == "\v":
            self._flush()
        self._text.append("\v")

    def _flush(self) -> None:
        text, self._text = " ".join("".join(self._text).split()), []
        block = self._open[-1][0]
        # Menus, cells and labels are short and have no full stop.
        is_prose = (
            block in ("p", "body") or ends_sentence(text) or text.count(" ") + 1 >= _FEWEST_UNPUNCTUATED_WORDS
        )
        if text and (block in _HEADINGS or is_prose):
            self.blocks.append(Block(text, Kind.HEADING if block in _HEADINGS else Kind.SENTENCE))
