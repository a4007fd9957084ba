"""Remove comments and extension tags, whose content MediaWiki does not read as wikitext."""

import re

from wordstill.ingest.sources.wiki.holes import BLOCK, HOLE

_SILENT = {"ref", "references", "includeonly", "templatestyles", "indicator", "section", "style", "script"}
_BLOCKS = {
    "gallery",
    "timeline",
    "imagemap",
    "graph",
    "mapframe",
    "inputbox",
    "categorytree",
    "templatedata",
    "pre",
}
_INLINE = {"math", "chem", "ce", "score", "hiero", "syntaxhighlight", "source", "maplink", "poem"}
_OPENING = re.compile(
    rf"<!--|<({'|'.join([*_SILENT, *_BLOCKS, *_INLINE, 'nowiki'])})(?=[\s/>])[^<>]{{0,2000}}+>", re.IGNORECASE
)
_PLAIN_FORMULA = re.compile(r"\s*+(?:[A-Za-z]|\d++(?:\.\d++)?)\s*+")
_AS_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "<>[]{}|'=*#:;_"}


def strip_tags(text: str) -> str:
    """Remove comments, and replace each extension tag with its text, a hole, a break or nothing."""
    kept, at = [], 0
    never_closed: set[str] = set()  # Searching again for each would take quadratic time.
    while opening := _OPENING.search(text, at):
        kept.append(text[at : opening.start()])
        at = opening.end()
        if opening[1] is None:
            end = text.find("-->", at)
            at = len(text) if end < 0 else end + 3
            if kept[-1].endswith("\n") and text.startswith("\n", at):
                at += 1  # A comment on a line of its own does not end the paragraph.
            continue
        name = opening[1].lower()
        if opening[0].endswith("/>"):
            continue
        if name not in never_closed and (closing := re.compile(rf"(?i)</{name}\s*>").search(text, at)):
            kept.append(_render(name, text[at : closing.start()]))
            at = closing.end()
        else:
            never_closed.add(name)
            end = text.find("\n", at)
            at = len(text) if end < 0 else end
            kept.append(" " + HOLE)
    kept.append(text[at:])
    return "".join(kept)


def _render(name: str, content: str) -> str:
    if name == "nowiki":
        return content.translate(_AS_ENTITIES)
    if name == "math" and _PLAIN_FORMULA.fullmatch(content):
        return content.strip()
    if name in _INLINE:
        return HOLE
    return BLOCK if name in _BLOCKS else ""
