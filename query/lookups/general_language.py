"""Estimate how common words are in general language, from wordfreq's lists."""

from collections.abc import Iterable

import wordfreq
from wordfreq.preprocess import preprocess_text

from wordstill.db.errors import InputError
from wordstill.ingest.words.languages import CHINESE

# A hyphenated word is taken to be this much rarer than its rarest part, for each hyphen.
HYPHEN_FACTOR = 0.1

_LIST_OF = {"no": "nb", "tl": "fil"} | dict.fromkeys(["bs", "hr", "sr"], "sh") | dict.fromkeys(CHINESE, "zh")


class GeneralLanguage:
    """Gives the share of a language's running words that a word makes up."""

    def __init__(self, language: str) -> None:
        self._language = language
        name = _LIST_OF.get(language, language)
        if name not in wordfreq.available_languages():
            raise InputError(
                f"There are no general word frequencies for the language {language}. "
                "Ingest some general text in it, and name that corpus with --reference."
            )
        self._shares = wordfreq.get_frequency_dict(name)
        self._least = min(self._shares.values())

    def share(self, spellings: Iterable[str]) -> float:
        """Return the share of a word's spellings together. An unlisted word counts as the rarest listed."""
        total = 0.0
        # wordfreq's own look-up would need a segmenter for Chinese, Japanese and Korean.
        for spelling in spellings:
            parts = preprocess_text(spelling, self._language).split("-")
            total += min(self._shares.get(part, 0) for part in parts) * HYPHEN_FACTOR ** (len(parts) - 1)
        return max(total, self._least)
