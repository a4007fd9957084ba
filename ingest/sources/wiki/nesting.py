"""Match nested brackets in linear time."""

import re
from collections.abc import Callable

from wordstill.ingest import limits
from wordstill.ingest.sources.wiki.holes import HOLE


class TooDeep(Exception):
    """Means that brackets are nested beyond the limit."""


def replace_outermost(
    text: str,
    brackets: re.Pattern[str],
    replace: Callable[[str, int, int], str],
    unclosed: re.Pattern[str],
) -> str:
    """Replace each outermost pair of brackets, and its content, with `replace(text, start, end)`.

    `brackets` matches the marks that open and close templates, links or tables. If one is never closed,
    the text that `unclosed` matches there is replaced with a hole.
    """
    pairs: list[list[int]] = []
    stack: list[list[int]] = []
    for bracket in brackets.finditer(text):
        if bracket[0][-1] not in "}]>":
            pairs.append(pair := [bracket.start(), -1])
            stack.append(pair)
            if len(stack) > limits.NESTING:
                raise TooDeep
        elif stack:
            stack.pop()[1] = bracket.end()
    kept, at = [], 0
    for start, end in pairs:
        if start >= at:
            kept += [text[at:start], replace(text, start, end) if end > 0 else HOLE]
            at = end if end > 0 else next(unclosed.finditer(text, start)).end()
    kept.append(text[at:])
    return "".join(kept)
