"""Guess the code page of a file that is not in Unicode.

Detectors often confuse the Latin code pages on short or mostly English text, so those are told apart here, by
how odd their words look. Other alphabets are recognised by their stop words, and charset-normalizer decides
the remaining cases.
"""

import re
from collections import Counter

import regex

from wordstill.ingest.words.languages import stop_words

_LATIN = ["cp1252", "cp1250", "cp1254", "iso8859_2", "cp1257", "mac_roman", "cp850"]  # likeliest first
_ALPHABETIC = {
    "cp1251": ["ru", "uk", "bg"],
    "koi8_r": ["ru"],
    "cp866": ["ru"],
    "cp1253": ["el"],
    "cp1255": ["he"],
    "cp1256": ["ar", "fa"],
}
_OTHER = [*_ALPHABETIC, "cp949", "cp932", "gb18030", "big5", "cp874"]
_ALPHABETS = [
    *[
        "àâçéèêëîïôœùûü",
        "äöüßé",
        "áéíñóúüªº",
        "áàâãçéêíóôõúªº",
        "àèéìòù",
        "àçéèíïóòúü",
        "åäöé",
        "æøåé",
        "áðéíóúýþæö",
    ],
    *["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž", "çğıöşüâîû"],
    *["ąčęėįšųūž", "āčēģīķļņšūž", "äöõüšž"],
]
_ODD = regex.compile(
    r"\ufffd|\p{Cc}(?<![\t\n\r])"
    r"|(?<=\p{Ll})[\p{Lu}--\p{ASCII}]|(?<=\p{Ll})[\p{L}--\p{ASCII}]\p{Lu}"  # a capital inside a word
    r"|(?<=\p{L})[^\p{L}\p{ASCII}’‘´·–—…\xa0\xad](?=\p{L})"  # a symbol inside a word
    r"|[\p{L}--\p{ASCII}]{4}|[¤¦¨¯¶¸¹³¼½¾ƒˆ˜†‡‰\u2500-\u25ff]",
    regex.VERSION1,
)


def guess_legacy_encoding(sample: bytes) -> str | None:
    """Return the likeliest legacy encoding of `sample`, or None if none is plausible."""
    words = b" ".join(word for word in re.split(rb"[ \t\r\n]+", sample) if not word.isascii())[:20_000]
    oddness = {encoding: _oddness(words.decode(encoding, "replace")) for encoding in _LATIN}
    # Windows' Western page is so common that another must be clearly better.
    oddness["cp1252"] -= 0.05
    best = min(oddness, key=oddness.__getitem__)
    # Latin words are mostly ASCII even when they have accents.
    if oddness[best] < 0.25 and len(re.findall(rb"[A-Za-z]", words)) * 4 >= len(words) - 8:
        return best
    if encoding := _by_stop_words(sample):
        return encoding
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_OTHER).best()
    return match.encoding if match else best if oddness[best] < 1 else None


def _by_stop_words(sample: bytes) -> str | None:
    def share(encoding: str) -> float:
        words = [
            word
            for word in re.findall(r"\w+", sample[:50_000].decode(encoding, "replace"))
            if not word.isascii()
        ]
        lists = [stop_words(language) for language in _ALPHABETIC[encoding]]
        return max(sum(len(word) for word in words if word in listed) for listed in lists) / (
            len("".join(words)) or 1
        )

    best = max(_ALPHABETIC, key=share)
    return best if share(best) > 0.04 else None


def _oddness(text: str) -> float:
    """Score how wrongly decoded a text looks, as implausible sequences per non-ASCII character.

    Letters that do not all belong to one language's alphabet add a little to the score.
    """
    beyond = Counter(character for character in text.replace("İ", "i").lower() if not character.isascii())
    letters = {character: number for character, number in beyond.items() if character.isalpha()}
    foreign = min(
        sum(n for letter, n in letters.items() if letter not in alphabet) for alphabet in _ALPHABETS
    )
    if not letters.keys() & set("áíóæ"):  # Without these, ý, þ and ð are Turkish read as Icelandic.
        foreign += sum(letters.get(letter, 0) for letter in "þð")
    return (len(_ODD.findall(text)) + 0.3 * foreign) / max(beyond.total(), 1)
