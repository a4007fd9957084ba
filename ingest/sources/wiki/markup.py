"""Convert wikitext to plain text that keeps its lines, headings and list marks.

This takes a few linear passes, in MediaWiki's order. The parsers on PyPI are several times slower, and they
cannot say where they left something out.
"""

import html
import re
from collections.abc import Container

from wordstill.ingest.sources.wiki.holes import BLOCK, HOLE, PRONUNCIATION
from wordstill.ingest.sources.wiki.nesting import replace_outermost
from wordstill.ingest.sources.wiki.tags import strip_tags
from wordstill.ingest.sources.wiki.templates import expand_templates

_TABLE_EDGE = re.compile(rf"\n[ \t:]*+(?:{HOLE}[ \t]*+)*\{{\||<(?i:table)\b|\n[ \t]*+\|\}}|</(?i:table)\s*+>")
# A template may have closed a table. The next heading surely lies outside.
_REST_OF_SECTION = re.compile(r".+?(?=\n==|\Z)", re.DOTALL)
_SIMPLE_LINK = re.compile(r"\[\[([^\[\]|:\n]++)(?:\|([^\[\]\n]*+))?\]\]")
_LINK_BRACKETS = re.compile(r"\[\[|\]\](?!\](?!\]))")
_REST_OF_LINE = re.compile(".*")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]{2,9}){0,2}|simple")
_SISTER_PROJECTS = {"doi", "hdl", "mw", "rfc", "voy", "wp"}
_FILE_NAME = re.compile(
    r"\.(?:jpe?g|png|svg|gif|tiff?|og[gav]|webm|webp|pdf|djvu|mid|wav)\s*$", re.IGNORECASE
)
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:|mailto:)?//[^\s\[\]]++[ \t]*+([^\[\]\n]*+)\]")
_APOSTROPHES = re.compile(r"(''+)")
_VARIANTS = re.compile(r"-\{(?:([A-Za-z;-]{1,20})\|)?([^{}\n]{0,1000}+)\}-")
_FIRST_VARIANT = re.compile(r"\s*+(?:zh|sr|kk)(?:-[a-z]{2,4})?\s*+:([^;]*+)", re.IGNORECASE)
_SWITCH = re.compile(r"__[^\W\d_a-z]{3,40}+(?:_[^\W\d_a-z]{2,40}+){0,3}__")
_POWER = re.compile(r"<sup>(?<=\d<sup>)(?=[-−+]?\d|&minus;)")
_LINE_BREAK = re.compile(r"</?br\b[^<>]{0,100}+>", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    r"</?(?:p|div|center|hr|li|ul|ol|dl|dt|dd|h[1-6]|tr|td|th)\b[^<>]{0,1000}+>|</blockquote>", re.I
)
_INLINE_TAG = re.compile(
    r"</?(?:b|i|u|s|em|strong|small|big|sub|sup|span|font|abbr|cite|code|tt|var|kbd|samp|q|del|ins|mark|bdi|dfn"
    r"|strike|wbr|ruby|r[bpt]|time|blockquote|noinclude|onlyinclude|nowiki)\b[^<>]{0,1000}+>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_AFTER_HEADWORD = re.compile(rf"'''(?:[ ,]*+{PRONUNCIATION})+")


def strip_markup(wikitext: str, hidden_namespaces: Container[str]) -> str:
    """Return wikitext as plain text, with a hole wherever something could not be rendered.

    `hidden_namespaces` are the lower-case names of the namespaces of files and categories.
    """
    text = strip_tags(wikitext)
    text = expand_templates(_VARIANTS.sub(_first_variant, text) if "-{" in text else text)
    # A line break is much faster to search for than the start of a line.
    text = replace_outermost("\n" + text, _TABLE_EDGE, lambda *_: BLOCK, _REST_OF_SECTION)[1:]
    text = _AFTER_HEADWORD.sub("'''", text).replace(PRONUNCIATION, HOLE)
    text = _EXTERNAL_LINK.sub(r"\1", _strip_links(text, hidden_namespaces))
    lines = [_strip_emphasis(line) if "''" in line else line for line in text.split("\n")]
    text = _SWITCH.sub("", "\n".join(lines))
    if "<" in text:
        text = _LINE_BREAK.sub(" ", _POWER.sub("^", text))
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(BLOCK, text.replace("<blockquote", " <blockquote")))
    return text


def decode_entities(text: str) -> str:
    """Replace HTML entities with their characters.

    Call this last, so that an escaped < or [ is never taken for markup.
    """
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _first_variant(markup: re.Match[str]) -> str:
    """Render the markup of wikis with several scripts: -{zh-hans:软件; zh-hant:軟體}- gives 软件."""
    flag, text = markup.groups()
    if flag in ("H", "T", "-"):  # These set a rule or a title, and show nothing.
        return ""
    return variant[1].strip() if (variant := _FIRST_VARIANT.match(text)) else text


def _strip_emphasis(line: str) -> str:
    """Remove the runs of apostrophes that mark italics (2), bold (3) or both (5), as MediaWiki reads them."""
    if "'''" not in line:
        return line.replace("''", "")
    parts = _APOSTROPHES.split(line)
    texts, runs = parts[::2], []
    for place, run in enumerate(parts[1::2]):
        runs.append(3 if len(run) == 4 else min(len(run), 5))
        texts[place] += run[runs[-1] :]
    italics, bolds = len(runs) - runs.count(3), len(runs) - runs.count(2)
    if italics % 2 and bolds % 2 and 3 in runs:
        # One run of three is then an apostrophe with italics: the first after a word of one letter, or else
        # after a longer word, or else after a space.
        candidates = [place for place, run in enumerate(runs) if run == 3]
        chosen = min(candidates, key=lambda place: (texts[place][-1:] == " ", texts[place][-2:-1] != " "))
        texts[chosen] += "'"
    return "".join(texts)


def _strip_links(text: str, hidden_namespaces: Container[str]) -> str:
    def visible(text: str, start: int, end: int) -> str:
        target, piped, label = text[start + 2 : end - 2].partition("|")
        prefix, colon, _ = target.partition(":")
        prefix = prefix.strip()
        is_hidden = prefix.lower().replace("_", " ") in hidden_namespaces
        if colon and prefix and (is_hidden or _FILE_NAME.search(target)):
            return ""
        if colon and not piped and _LANGUAGE_PREFIX.fullmatch(prefix) and prefix not in _SISTER_PROJECTS:
            return ""
        return label or target.strip().removeprefix(":")

    text = _SIMPLE_LINK.sub(lambda link: link[2] or link[1], text)
    return replace_outermost(text, _LINK_BRACKETS, visible, _REST_OF_LINE)
