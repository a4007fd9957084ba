"""Normalise or detect a corpus's language, check that it is supported, and find its stop words."""

import logging
import re
from functools import cache

import regex

from wordstill.db.errors import InputError
from wordstill.ingest.words import english
from wordstill.ingest.words.tokens import fold

_SAME_AS = {
    "simple": "en",
    "pcm": "en",
    "nb": "no",
    "zh-yue": "yue",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
}
_WITHOUT_SPACES = {"zh", "ja", "th", "lo", "km", "my", "bo", "dz", "yue", "wuu", "lzh", "gan", "shn", "mnw"}
_IDEOGRAPHS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+")
_ABUGIDAS = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]+")
_SEGMENT_IT = (
    "is written without spaces between words, and Wordstill cannot split it. "
    "Put spaces between the words with a segmenter, then use `ingest text`."
)

log = logging.getLogger(__name__)


def language_code(given: str) -> str:
    """Return the normalised code of a language. For example, en-GB, EN and simple all give en."""
    code = given.strip().lower().replace("_", "-")
    code = _SAME_AS.get(code, code).partition("-")[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"{given!r} is not a language code. Give one such as en, de or it with --language.")
    return _SAME_AS.get(code, code)


def detect_language(sample: str) -> str:
    """Detect the language of a sample of text, log it, and return its code."""
    language = _classify(sample)
    log.info("The language is %s, detected from the text (--language overrides this).", language)
    return language


def _classify(sample: str) -> str:
    if reads_as_english(sample) and len(sample) > 500:
        return "en"
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    code, confidence = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).classify(sample)
    # A few words in plain ASCII can look like anything.
    if code == "zxx" or (sample.isascii() and confidence < 0.9 and not _stop_words_suggest(sample, code)):
        code = "en"
    return language_code(code)


def reads_as_english(sample: str) -> bool:
    """Return whether a text is rich in the commonest English words.

    This quick check often avoids loading the language detector.
    """
    words = sample.lower().split()
    return sum(word in ("the", "of", "and", "to", "is", "was") for word in words) * 12 > len(words)


def _stop_words_suggest(sample: str, code: str) -> bool:
    words = re.findall(r"[a-z]+", sample.lower())
    theirs, ours = stop_words(code), stop_words("en")
    return sum(word in theirs for word in words) > 1 + 2 * sum(word in ours for word in words)


def refuse_language_without_spaces(code: str) -> None:
    """Raise InputError if the language is written without spaces between words."""
    if code in _WITHOUT_SPACES:
        raise InputError(f"The language {code} {_SEGMENT_IT}")


def refuse_text_without_spaces(sample: str) -> None:
    """Raise InputError if much of a text is in a script that has no spaces between words.

    Text that has been segmented into words has only short runs of these scripts, and is accepted.
    """
    letters = sum(map(str.isalpha, sample))
    for script, longest_mean in ((_IDEOGRAPHS, 3.5), (_ABUGIDAS, 9)):
        runs = [len(run) for run in script.findall(sample)]
        if sum(runs) > 0.4 * letters and sum(runs) > longest_mean * len(runs):
            raise InputError(f"This text {_SEGMENT_IT}")


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return a language's folded stop words, or an empty set if there is no list for it."""
    if language == "en":
        return frozenset(english.function_words())
    import stopwordsiso

    return frozenset(fold(word) for word in stopwordsiso.stopwords({"nn": "no"}.get(language, language)))
