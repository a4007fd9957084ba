"""Recognise HTML in other text, and find the titles of HTML and Markdown files."""

import html
import re

from wordstill.ingest.sources.wiki.markup import decode_entities

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=]).*?\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FENCED_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_LOOKS_LIKE_HTML = re.compile(
    r"\A\s*<(?:!doctype html|html|body|div|p|h[1-6])[\s>]|</(?:p|div|li)>|<br ?/?>", re.IGNORECASE
)
_VOID = {"br", "hr", "img", "wbr", "input", "meta", "link", "source", "col", "track", "embed", "area", "path"}
_NEED_NO_END = _VOID | {"p", "li", "div", "body", "html"}
_INLINE_END = re.compile(r"</(?:a|b|i|u|em|strong|span|code|font)>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|code|font)(?:\s[^<>]{0,2000})?>", re.IGNORECASE)


def looks_like_html(text: str) -> bool:
    """Return whether the start of a text has tags that are typical of HTML."""
    return "<" in text and bool(_LOOKS_LIKE_HTML.search(text, 0, 5000))


def escape_stray_brackets(text: str) -> str:
    """Escape each < that does not start a real HTML tag.

    Outside a web page, List<String>, a<b and a mention of <script> are text, and the parser must not drop
    what follows them.
    """
    closed = {name.lower() for name in re.findall(r"</([\w:-]+)", text)} | _NEED_NO_END

    def keep_if_tag(found: re.Match[str]) -> str:
        is_tag = (found[1] or "").lower() in closed or (found[2] and found.start() < last_comment_end)
        return "<" if is_tag else "&lt;"

    last_comment_end = text.rfind("-->")
    return re.sub(r"<(?:(?=/?([\w:-]++)(?:\s[^<>]*+|/)?>)|(?=(!)))?", keep_if_tag, text)


def without_inline_html(text: str) -> str:
    """Remove inline tags and decode entities in text with a little HTML, such as ticket systems export."""
    if _INLINE_END.search(text):
        text = _INLINE_TAG.sub("", text)
    return decode_entities(text)


def title_of(text: str, markup: str) -> str | None:
    """Return the title of an HTML or Markdown document, or None if it has none.

    A stored document's digest includes this title, so any change here makes unchanged files look new.
    """
    if markup == "markdown":  # A # may also start a comment, in code or in the front matter.
        front = _FRONT_MATTER.match(text)
        body = _FENCED_CODE.sub("", text[front.end() if front else 0 :])
        text = "".join(re.findall(r"^title ?[:=].*\n", front[0], re.MULTILINE) if front else []) + body
        pattern = r"^title ?[:=] *(.+)|^# +(.+)"
    else:
        pattern = r"<title[^>]{0,99}>([^<]+)<|<h1[^>]{0,999}>([^<]+)<"
    found = markup != "text" and re.search(pattern, text[:20_000], re.MULTILINE | re.IGNORECASE)
    return html.unescape(found[1] or found[2]).strip(" \t\n\"'#") if found else None
