"""Replace each template by the words that a reader sees, by nothing, or by a hole.

A dump does not come with its templates expanded, so the common inline ones are imitated.
"""

import re

from wordstill.ingest.sources.wiki.holes import BLOCK, HOLE
from wordstill.ingest.sources.wiki.inline_templates import Arguments, is_banner, is_note, renderer_for
from wordstill.ingest.sources.wiki.nesting import replace_outermost

_BRACES = re.compile(r"\{\{|\}\}")
_NAME = re.compile(r"[^|{}]{0,200}")
_SEPARATOR = re.compile(r"\[\[|\]\]|\|")
_FIELD_LINES = re.compile(r"[^\n]*+(?:\n\s*+[|}][^\n]*+)*")
_ENDS_CLAUSE = re.compile(r"""[.,;!?]["”’')\]]{0,3}\Z""")


def expand_templates(text: str) -> str:
    """Replace each template in wikitext with its text, a hole, a paragraph break or nothing."""
    return replace_outermost(text, _BRACES, _expand, _end_of_fields) if "{{" in text else text


def template_name(inner: str) -> str:
    """Return a template's normalised, lower-case name, given the text between its braces."""
    found = _NAME.match(inner)
    name = " ".join(found[0].replace("_", " ").lower().split()) if found else ""
    return name.removeprefix("template:")


def parse_arguments(expanded: str) -> Arguments:
    """Split `name|a|key=b`, in which nested templates are already expanded."""
    parts, at, depth = [], 0, 0
    for mark in _SEPARATOR.finditer(expanded):
        if mark[0] != "|":
            depth = depth + 1 if mark[0] == "[[" else max(depth - 1, 0)
        elif depth == 0:
            parts.append(expanded[at : mark.start()])
            at = mark.end()
    parts.append(expanded[at:])
    if ":" in parts[0]:  # A parser function: {{formatnum:8200}}
        parts.insert(1, parts[0].partition(":")[2])
    positional, named = [], {}
    for part in parts[1:]:
        key, equals, value = part.partition("=")
        if equals and not re.search(r"[\[<]", key):
            named[key.strip().lower()] = value.strip()
        else:
            positional.append(part.strip())
    while str(len(positional) + 1) in named:
        positional.append(named[str(len(positional) + 1)])
    return Arguments(positional, named)


def _end_of_fields(text: str, start: int) -> int:
    fields = _FIELD_LINES.match(text, start)
    return fields.end() if fields else len(text)


def _expand(text: str, start: int, end: int) -> str:
    inner = text[start + 2 : end - 2]
    name = template_name(inner)
    if render := renderer_for(name):
        return render(parse_arguments(expand_templates(inner)))
    if is_note(name):
        return ""
    before, after = text[max(start - 8, 0) : start], text[end : end + 3]
    starts_line = start == 0 or before.endswith("\n")
    if is_banner(name) or (starts_line and ("\n" in inner or after[:1].isupper() or after == "'''")):
        return BLOCK
    # A template straight after punctuation and before a space is taken for a footnote.
    if _ENDS_CLAUSE.search(before) and not after[:1].strip():
        return ""
    return HOLE
