"""Fold words to the spelling under which they are compared.

The SQL functions named `wordstill.fold` do the same. Stored corpora depend on both, so a change here needs a
new version of the rules.
"""

import re
import unicodedata

from wordstill.ingest.text import unspaced

_DOTLESS_I = frozenset({"az", "crh", "gag", "tr"})
# Hebrew and Arabic presentation forms, and full-width and half-width forms.
_SHAPED = re.compile("[\ufb1d-\ufbff\ufe80-\ufefc\uff01-\uff9f]")

# Characters that are typed for one another, and the one that stands for them all.
_SAME_EVERYWHERE = {
    "\N{HYPHEN}": "-",
    "\N{NON-BREAKING HYPHEN}": "-",
    "\N{HEBREW PUNCTUATION MAQAF}": "-",
    "\N{HEBREW PUNCTUATION GERESH}": "'",
    "\N{HEBREW PUNCTUATION GERSHAYIM}": '"',
    "\N{MICRO SIGN}": "\N{GREEK SMALL LETTER MU}",
    "\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}",
}
_KAF, _KEHEH = "\N{ARABIC LETTER KAF}", "\N{ARABIC LETTER KEHEH}"
_YEH, _FARSI_YEH = "\N{ARABIC LETTER YEH}", "\N{ARABIC LETTER FARSI YEH}"
_PERSIAN = {_KAF: _KEHEH, _YEH: _FARSI_YEH, "\N{ARABIC LETTER ALEF MAKSURA}": _FARSI_YEH}
_LETTER_APOSTROPHE = {"\N{MODIFIER LETTER APOSTROPHE}": "'"}
_SAME_IN = {
    "ar": {_KEHEH: _KAF, _FARSI_YEH: _YEH},
    **dict.fromkeys(["ckb", "fa", "ur"], _PERSIAN),
    "ps": {_KAF: _KEHEH},
    "ro": {"ş": "ș", "ţ": "ț"},  # A cedilla for a comma below.
    "ru": {"ё": "е"},
    **dict.fromkeys(["be", "uk"], _LETTER_APOSTROPHE),
}

# The Arabic stretching stroke, selectors of a glyph, and stress marks on Cyrillic vowels.
_ORNAMENTS = re.compile("[\u0640\ufe00-\ufe0f\U000e0100-\U000e01ef]|(?<=[аеиоуыэюяёєії])[\u0300\u0301]+")
_VOWEL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u0652\u0670\u06d6-\u06dc]"
)
_ALWAYS_WRITE_VOWELS = frozenset({"ks", "yi"})


def fold(text: str) -> str:
    """Return a text in NFC and lower case, with plain apostrophes. That is all of folding under rules 1."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("’", "'")


def fold_in(language: str, text: str) -> str:
    """Fold a text by its language's case, without optional marks, and with one code point for each letter.

    A phrase in a script without spaces loses any that it has.
    """
    if text.isascii() and language not in _DOTLESS_I:
        return text.lower()
    text = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
    if language in _DOTLESS_I:
        text = unicodedata.normalize("NFC", text).replace("I", "ı")
    text = fold(text)
    for variant, usual in (_SAME_EVERYWHERE | _SAME_IN.get(language, {})).items():
        text = text.replace(variant, usual)
    bare = _ORNAMENTS.sub("", text)
    if language not in _ALWAYS_WRITE_VOWELS:
        bare = _VOWEL_MARKS.sub("", bare)
    # A mark that stands alone is a token too, and must have a spelling.
    return unicodedata.normalize("NFC", unspaced.NEEDLESS_SPACE.sub("", bare)) or text
