"""Read and write articles, and make a large corpus out of a small one by varied copies."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from wordstill.ingest.files.streams import read_blocks

# Nearly every sentence has one of these. Each copy exchanges them in another way.
_EXCHANGED = [
    "the a this that one each some any another every its".split(),
    "of in to on for with by from at into over under about".split(),
    "and or but yet while so although".split(),
]
_PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)
_PAGE_ID = re.compile(r"<id>\d+</id>")


class Variation:
    """Words that occur once get a new ending in each copy, so the vocabulary grows as a real one does."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts: Counter[str] = Counter()
        for text in texts:
            counts.update(text.split(" "))
        self._rare = [word for word, seen in counts.items() if seen == 1 and len(word) > 3 and word.isalpha()]

    def copy(self, texts: Iterable[str], number: int) -> Iterator[str]:
        """Copy 0 is the original."""
        ending = "".join("aeiouybdgk"[int(digit)] for digit in str(number)) + "x" if number else ""
        table = {word: word + ending for word in self._rare}
        for words in _EXCHANGED:
            table |= {word: words[(place + number) % len(words)] for place, word in enumerate(words)}
        for text in texts:
            words = text.split(" ")
            yield " ".join(map(table.get, words, words))


def write_dump(dumps: Sequence[Path], path: Path, size: int) -> None:
    """Write one MediaWiki export of about `size` bytes, under the header of the first of `dumps`."""
    exports = [b"".join(read_blocks(dump)).decode() for dump in dumps]
    pages = [page for export in exports for page in _PAGE.findall(export)]
    variation = Variation(pages)
    with path.open("wb") as file:
        file.write(exports[0][: exports[0].index("<page>")].encode())
        for id_, page in enumerate((page for number in count() for page in variation.copy(pages, number)), 1):
            if file.tell() >= size:
                break
            file.write(_PAGE_ID.sub(f"<id>{id_}</id>", page, count=1).encode() + b"\n")
        file.write(b"</mediawiki>\n")


def read_articles(files: Sequence[Path]) -> list[dict[str, str]]:
    """Read JSON Lines with an id, a title and a text, compressed or not."""
    return [json.loads(line) for file in files for line in b"".join(read_blocks(file)).splitlines()]


def write_articles(articles: Sequence[dict[str, str]], path: Path, copies: int = 1) -> Path:
    texts = [article["text"] for article in articles]
    variation = Variation(texts if copies > 1 else [])
    with path.open("w", encoding="utf-8") as file:
        for number in range(copies):
            for article, text in zip(articles, variation.copy(texts, number), strict=True):
                varied = {"id": f"{article['id']}-{number}", "title": article["title"], "text": text}
                print(json.dumps(varied, ensure_ascii=False), file=file)
    return path
