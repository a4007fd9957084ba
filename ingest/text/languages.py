"""Normalise or detect a corpus's language, and find its stop words."""

import re
from functools import cache
from typing import Any

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.ingest.text import english, unspaced
from wordstill.ingest.text.data import table_in
from wordstill.ingest.text.folding import fold_in

_SAME_AS = {
    "simple": "en",
    "pcm": "en",
    "nb": "no",
    "zh-yue": "yue",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
}
CHINESE = {"gan", "lzh", "wuu", "yue", "zh"}


def language_code(given: str) -> str:
    """Return the normalised code of a language. For example, en-GB, EN and simple all give en."""
    code = given.strip().lower().replace("_", "-")
    code = _SAME_AS.get(code, code).partition("-")[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"{given!r} is not a language code. Give one such as en, de or it with --language.")
    return _SAME_AS.get(code, code)


def detect_language(sample: str) -> str:
    """Detect the language of a sample of text, log it, and return its code."""
    language = "en" if reads_as_english(sample) and len(sample) > 500 else identify(sample)
    log.info("The language is %s, detected from the text (--language overrides this).", language)
    return language


def identify(text: str) -> str:
    """Return the code of a text's language. It is en for code, and for doubtful text in plain ASCII."""
    code, confidence = _identifier().classify(text)
    return "en" if code == "zxx" or (text.isascii() and confidence < 0.5) else language_code(code)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def reads_as_english(sample: str) -> bool:
    """Return whether a text is rich in the commonest English words.

    This quick check often avoids loading the language detector.
    """
    words = sample.lower().split()
    length = len(words) + len(unspaced.LETTER.findall(sample)) // 2
    return sum(word in ("the", "of", "and", "to", "is", "was") for word in words) * 12 > length


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return a language's folded stop words, or an empty set if there is no list for it."""
    if language == "en":
        return frozenset(english.FUNCTION_WORDS)
    import stopwordsiso

    listed = stopwordsiso.stopwords({"nn": "no"}.get(language, language))
    if language in CHINESE:  # The published list has no traditional characters.
        listed = {*stopwordsiso.stopwords("zh"), *table_in("function_words")["zh"].split()}
    return frozenset(fold_in(language, word) for word in listed)
