"""Tell which code page a file that is not Unicode was saved in.

Detectors often confuse the Latin code pages on short or mostly English text, so those are told apart
here, by how odd their words look. charset-normalizer decides between the other scripts.
"""

import re
from collections import Counter

import regex

_LATIN = ["cp1252", "cp1250", "cp1254", "iso8859_2", "cp1257", "mac_roman", "cp850"]  # likeliest first
_OTHER = [
    "cp1251",
    "koi8_r",
    "cp866",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp949",
    "cp932",
    "gb18030",
    "big5",
    "cp874",
]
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
    words = b" ".join(word for word in re.split(rb"[ \t\r\n]+", sample) if not word.isascii())[:20_000]
    oddness = {encoding: _oddness(words.decode(encoding, "replace")) for encoding in _LATIN}
    # Windows' Western page is so common that another must be clearly better.
    oddness["cp1252"] -= 0.05
    best = min(oddness, key=oddness.__getitem__)
    if oddness[best] < 0.25:
        return best
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_OTHER).best()
    return match.encoding if match else best if oddness[best] < 1 else None


def _oddness(text: str) -> float:
    """Odd spots for each character beyond ASCII. Letters that no one language has together count a little."""
    beyond = Counter(character for character in text.replace("İ", "i").lower() if not character.isascii())
    letters = {character: number for character, number in beyond.items() if character.isalpha()}
    foreign = min(
        sum(n for letter, n in letters.items() if letter not in alphabet) for alphabet in _ALPHABETS
    )
    return (len(_ODD.findall(text)) + 0.3 * foreign) / max(beyond.total(), 1)
