"""Say what an HTML element means for the text inside it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from wordstill.ingest.corpus.accounting import CODE
from wordstill.ingest.corpus.documents import Kind
from wordstill.ingest.sources.text.furniture import NAVIGATION

# The HTML that we write for other formats gives its reasons for leaving text out in this attribute.
LEFT_OUT = "data-wordstill-left-out"

_KINDS = {
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], Kind.HEADING),
    **dict.fromkeys(["caption", "figcaption", "legend", "summary", "address"], Kind.LINE),
    "title": Kind.TITLE,
    "li": Kind.ITEM,
    "td": Kind.CELL,
    "th": Kind.CELL,
    "dt": Kind.TERM,
    "dd": Kind.SENTENCE,
}
# A browser shows these on lines of their own, and every other element, known or not, within the line.
BLOCK_TAGS = set(_KINDS) | set(
    "article aside blockquote body center details dialog dir div dl fieldset figure footer form head header "
    "hgroup hr html listing main menu nav noscript ol p pre search section table tbody tfoot thead tr ul "
    "xmp".split()
)
_NOT_TEXT = {"script", "style", "iframe", "noembed", "noframes", "annotation", "annotation-xml", "rp"}
# KaTeX writes each formula twice, and an icon font draws a picture for a word.
_NOT_TEXT_CLASS = re.compile(r"katex-html|material-(?:icons|symbols)")
_ASIDE_TAGS = {
    "rt": "pronunciation guides",
    "svg": "drawings",
    "template": "templates",
    **dict.fromkeys(["select", "datalist", "textarea"], "form controls"),
    **dict.fromkeys(["audio", "video"], "browser notices"),
}
_ASIDE_CLASSES = {"sr-only", "visually-hidden", "screen-reader-text", "skip-link", "mw-editsection"}
_LABEL_CLASS = re.compile(r"(?:title|caption|rubric)(?!\S)")
_OTHER_SITE = re.compile(r"[a-z]+:|//", re.IGNORECASE)


class Context(NamedTuple):
    """Describes the place in a page at which some text stands."""

    kind: Kind = Kind.SENTENCE
    left_out: str | None = None  # for whole blocks
    aside: str | None = None  # The reason to lift text out of the sentence round it.
    is_text: bool = True
    is_label: bool = False
    in_article: bool = False
    in_code: bool = False
    in_definition: bool = False
    in_link: bool = False  # to the same site
    in_pre: bool = False


def marked(tag: str, content: str, reason: str | None = None) -> str:
    """Return an element round some HTML. Given a reason, its text is counted but not stored."""
    return f'<{tag} {LEFT_OUT}="{reason}">{content}</{tag}>' if reason else f"<{tag}>{content}</{tag}>"


def is_article(tag: str, attributes: Mapping[str, str]) -> bool:
    """Return whether an element declares that it holds the page's content."""
    return tag in ("main", "article") or attributes.get("role") in ("main", "article")


def context_inside(tag: str, attributes: Mapping[str, str], outer: Context) -> Context:
    """Return the context of the text in an element, given the context round it."""
    classes = attributes.get("class", "")
    kind = Kind.HEADING if attributes.get("role") == "heading" else _KINDS.get(tag, outer.kind)
    left_out, aside = outer.left_out, outer.aside
    if tag in BLOCK_TAGS:
        # A bare <pre> may hold a letter or a poem, so it is judged by its text.
        left_out = left_out or attributes.get(LEFT_OUT) or (CODE if tag == "pre" and classes else None)
    elif not aside and "shadowrootmode" not in attributes:
        aside = attributes.get(LEFT_OUT) or _ASIDE_TAGS.get(tag)
        aside = aside or (None if _ASIDE_CLASSES.isdisjoint(classes.split()) else NAVIGATION)
    href = attributes.get("href") if tag == "a" else None
    return Context(
        kind=kind,
        left_out=left_out,
        aside=aside,
        is_text=outer.is_text and tag not in _NOT_TEXT and not _NOT_TEXT_CLASS.match(classes),
        is_label=tag in ("label", "button")
        or bool(_LABEL_CLASS.search(classes))
        or (outer.is_label and tag not in BLOCK_TAGS),
        in_article=outer.in_article or is_article(tag, attributes) or tag in ("blockquote", "figure"),
        in_code=outer.in_code or tag in ("code", "samp", "kbd", "tt"),
        in_definition=tag == "dd" or (outer.in_definition and tag != "dt"),
        in_link=outer.in_link or (href is not None and not _OTHER_SITE.match(href)),
        in_pre=outer.in_pre or tag in ("pre", "xmp", "listing"),
    )
