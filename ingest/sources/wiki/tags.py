"""Remove comments and extension tags, whose content MediaWiki does not read as wikitext."""

import re

from wordstill.ingest.sources.wiki.holes import BLOCK, HOLE

_SILENT = {"ref", "references", "includeonly", "templatestyles", "indicator", "section", "style", "script"}
_BLOCKS = {"gallery", "timeline", "imagemap", "graph", "mapframe", "pre"}
_INLINE = {"math", "chem", "ce", "score", "hiero", "syntaxhighlight", "source", "maplink", "poem"}
_NAMES = "|".join([*_SILENT, *_BLOCKS, *_INLINE, "nowiki"])
_COMMENT_OR_TAG = re.compile(
    rf"""<(?: (?<=\n<)!--.*?(?:-->\n?|\Z)  # A comment on a line of its own does not end the paragraph.
    | !--.*?(?:-->|\Z)
    | (?P<name>{_NAMES})(?=[\s/>])[^<>]{{0,2000}}+>
      # The content stops at the next tag of its name. Searching further would take quadratic time.
      (?: (?<=/>) | (?P<content>(?>(?:[^<]++|<(?!/?\1\b[^<>]*+(?<!/)>))*)) </\1\s*>
        | (?P<unclosed>[^\n]*) ))""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_AS_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "<>[]{}|'=*#:;_"}


def strip_tags(text: str) -> str:
    """Remove comments, and replace each extension tag with its text, a hole, a break or nothing."""
    return _COMMENT_OR_TAG.sub(_render, text)


def _render(found: re.Match[str]) -> str:
    if (content := found["content"]) is None:
        return "" if found["unclosed"] is None else " " + HOLE
    name = found["name"].lower()
    if name == "nowiki":
        return content.translate(_AS_ENTITIES)
    if name in _INLINE:
        return HOLE
    return BLOCK if name in _BLOCKS else ""
