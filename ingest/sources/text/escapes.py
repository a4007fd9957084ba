"""Undo the escapes that exporting programs leave in the text of a record."""

import re

_EXCEL = re.compile(r"_x(00[01][0-9A-F])_")  # A control character, such as _x000D_.
_LINE_BREAK = re.compile(r"(?:\\r)?\\n|\\r(?![a-z])")
# Prose has no reason to write \n before a capital or straight after a full stop, or twice in a row.
_SURE_LINE_BREAK = re.compile(r"(?<![\s\"'`])\\n(?=[A-Z]|\\[rn])|\w[.!?]\\[rn]|\s\\n(?:\\n)?[A-Z]")
_PATH = re.compile(r"\b[A-Za-z]:\\|\\\\\w|^\.+\\")
# [[Page]], [[Page|label]] or ![[picture]], unlike x[[1]], [[ -f x ]] and [[:alpha:]].
WIKI_LINK = re.compile(
    r"!\[\[[^\[\]\n]+\]\]|(?<![\w\]])\[\[(?![\s:])(?:[^\[\]\n]*\|)?([^\[\]|\n]+)\]\](?!\()"
)


def unescape(text: str) -> str:
    r"""Turn Excel's `_x000D_`, and a written-out `\n` or `\"`, into the characters that they stand for.

    Backslashes stay in paths, and in a text that has real line breaks or gives no sure sign of escapes. A
    wiki's link gives its label.
    """
    text = WIKI_LINK.sub(r"\1", text) if "[[" in text else text
    if "_x00" in text:
        text = _EXCEL.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")
    if "\\" not in text or "\n" in text:
        return text
    has_line_breaks = bool(_SURE_LINE_BREAK.search(text))

    def mend(found: re.Match[str]) -> str:
        if _PATH.search(word := found[0]):
            return word
        if has_line_breaks:
            word = _LINE_BREAK.sub("\n", word).replace("\\t", "\t")
        word = re.sub(r"""\\("+|['$/])""", lambda escape: escape[1][0], word)
        # A backslash alone between two words is what is left of a line break.
        return re.sub(r"(?<=[a-z][a-z,.])\\(?=[A-Za-z]{2})", " ", word)

    return re.sub(r"(?<!\S)[^\s\\]*\\\S*", mend, text)
