"""Hide the quotation marks and brackets that would keep the splitter from ending a sentence."""

import regex

LONGEST_QUOTATION = 250

_BRACKETS = ["()", "[]", "（）"]
_QUOTES = ["“”", "„“", "„”", "‘’", "«»", "»«", "「」", "『』", "《》"]
_IN_WORD = r"(?<=[\p{L}\p{N}])['’](?=\p{L})"
_MARK = regex.compile(rf"""(?!{_IN_WORD})[\p{{Ps}}\p{{Pe}}\p{{Pi}}\p{{Pf}}"'`<>]""")


def _enclosed(opening: str, closing: str) -> str:
    inside = rf"(?:[^\{opening}\{closing}]|{_IN_WORD}){{1,{LONGEST_QUOTATION}}}+"
    if opening == closing:
        # Only its place tells an opening mark from a closing one, or from the inches of 27".
        return rf"(?<![^\s(\[:—])\{opening}(?!\s){inside}(?<!\s)\{closing}(?!\w)"
    return rf"\{opening}{inside}\{closing}" if opening == "«" else rf"\{opening}(?!\s){inside}\{closing}"


_PAIRS = "|".join(_enclosed(pair[0], pair[1]) for pair in [*_BRACKETS, *_QUOTES, '""', "''"])
_PAIR_OR_MARK = regex.compile(f"({_PAIRS})|{_MARK.pattern}")


def has_loose_marks(text: str) -> bool:
    """Return whether a text has a quotation mark or bracket that is not part of a short pair."""
    return _MARK.search(text) is not None and any(not found[1] for found in _PAIR_OR_MARK.finditer(text))


def without_loose_marks(text: str) -> str:
    """Return a text of the same length, with spaces for all marks but those round short passages."""

    def replace(found: regex.Match[str]) -> str:
        if not (passage := found[1]):
            return " "
        opening, closing = "()" if passage[0] + passage[-1] in _BRACKETS else '""'
        return opening + _MARK.sub(" ", passage[1:-1]) + closing

    return _PAIR_OR_MARK.sub(replace, text)
