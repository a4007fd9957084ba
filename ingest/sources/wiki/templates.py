"""Replace each template by the words that a reader sees, by nothing, or by a hole.

A dump does not come with its templates expanded, so the common inline ones are imitated.
"""

import re
from collections.abc import Callable
from functools import partial

from wordstill.ingest.sources.wiki.holes import BLOCK, HOLE
from wordstill.ingest.sources.wiki.inline_templates import Renderer, renderer_for
from wordstill.ingest.sources.wiki.nesting import replace_outermost

_BRACES = re.compile(r"\{\{|\}\}")
_AFTER_NAME = re.compile(r"[|{}]")
_PART = re.compile(r"(?:^|\|)((?>(?:\[\[[^\[\]]*+\]\]|[^|\[]++|\[)*))")  # A link has its own |.
_ARGUMENT = re.compile(r"\{(\w+)\}")
_FIELD_LINES = re.compile(r"[^\n]*+(?:\n\s*+[|}][^\n]*+)*")
_ENDS_CLAUSE = re.compile(r"""[.,;!?]["”’')\]]{0,3}\Z""")

Renderers = Callable[[str], Renderer | None]  # Finds a template's renderer by its name.


def expand_templates(text: str, renderers: Renderers = renderer_for) -> str:
    """Replace each template in wikitext with its text, a hole, a paragraph break or nothing."""
    return replace_outermost(text, _BRACES, partial(_expand, renderers), _FIELD_LINES)


def _arguments(expanded: str) -> tuple[list[str], dict[str, str]]:
    """Split `name|a|key=b`, in which nested templates are already expanded."""
    parts = _PART.findall(expanded)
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
    return positional, named


def _expand(renderers: Renderers, text: str, start: int, end: int) -> str:
    inner = text[start + 2 : end - 2]
    name = _AFTER_NAME.split(inner[:200], maxsplit=1)[0]
    render = renderers(" ".join(name.replace("_", " ").lower().split()).removeprefix("template:"))
    if isinstance(render, str) and "{" not in render:
        return render  # Its arguments, which may be a whole infobox, need not be read.
    if render:
        positional, named = _arguments(expand_templates(inner, renderers))
        if callable(render):
            return render(*positional, **named)
        return _filled(render, named | {str(place): value for place, value in enumerate(positional)})
    before, after = text[max(start - 8, 0) : start], text[end : end + 3]
    starts_line = start == 0 or before.endswith("\n")
    if starts_line and ("\n" in inner or after[:1].isupper() or after == "'''"):
        return BLOCK
    # A template straight after punctuation and before a space is taken for a footnote.
    if _ENDS_CLAUSE.search(before) and not after[:1].strip():
        return ""
    return HOLE


def _filled(choices: str, values: dict[str, str]) -> str:
    """Return the first of the texts whose arguments are all given, or else a hole."""
    for text in choices.split("|"):
        if all(values.get(name) for name in _ARGUMENT.findall(text)):
            return _ARGUMENT.sub(lambda name: values[name[1]], text)
    return HOLE
