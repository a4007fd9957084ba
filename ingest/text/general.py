"""Tell how common words are in general language, by the lists of wordfreq."""

import gzip

import msgpack
import wordfreq
from wordfreq.preprocess import preprocess_text
from wordfreq.util import data_path

from wordstill.ingest.text import unspaced
from wordstill.ingest.text.languages import CHINESE

# A hyphenated word is taken to have this share of the uses of its rarest part, for each hyphen.
HYPHEN_FACTOR = 0.1
# Without spaces, one of our words may be two of wordfreq's. They are taken to meet this much above chance.
JOINED_FACTOR = 10

_LIST_OF = {"no": "nb", "tl": "fil"} | dict.fromkeys(["bs", "hr", "sr"], "sh") | dict.fromkeys(CHINESE, "zh")


def has_general_frequencies(language: str) -> bool:
    """Tell whether there is a list for a language."""
    return _LIST_OF.get(language, language) in wordfreq.available_languages()


def is_ordinary_word(spelling: str, language: str) -> bool:
    """Tell whether general language uses a word, as it does cat but not oid. With no list, it is taken to."""
    return not has_general_frequencies(language) or GeneralFrequencies(language).share([spelling]) >= 1e-6


class GeneralFrequencies:
    """Gives words' shares of all running words, in a language that has a list."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._shares = wordfreq.get_frequency_dict(_LIST_OF.get(language, language))
        self._least = next(reversed(self._shares.values()))  # The list is in falling order.
        self._simplified: dict[int, str] = {}
        if language in CHINESE:  # Its list is in simplified characters. `wordfreq.chinese` would need jieba.
            with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as table:
                self._simplified = msgpack.load(table, strict_map_key=False)

    def share(self, spellings: list[str]) -> float:
        """Return the share of a word with these spellings. One that is not listed counts as the rarest."""
        return max(sum(map(self._share_of_one, spellings)), self._least)

    def _share_of_one(self, spelling: str) -> float:
        # wordfreq's own look-up would need a segmenter for Chinese, Japanese and Korean.
        text = preprocess_text(spelling.translate(self._simplified), self._language)  # type: ignore[arg-type]
        shares = self._shares
        parts = text.split("-")
        estimates = [min(shares.get(part, 0.0) for part in parts) * HYPHEN_FACTOR ** (len(parts) - 1)]
        for letter in () if text.isascii() else unspaced.LETTER.finditer(text):
            first, second = shares.get(text[: letter.end()], 0.0), shares.get(text[letter.end() :], 0.0)
            estimates.append(JOINED_FACTOR * first * second)
        return max(estimates)
