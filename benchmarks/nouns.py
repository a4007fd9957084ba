"""The fixed vocabulary of the quality benchmark, and the corpus in which some of its words are renamed."""

import hashlib
import json
import lzma
import random
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from wordstill import db, query
from wordstill.ingest.text.english import plurals_of

WORDNET = Path("/usr/share/wordnet")
WORDS, RENAMED_WORDS, FEWEST_MENTIONS = 7_000, 400, 20


def by_hash(words: Iterable[str]) -> list[str]:
    return sorted(words, key=lambda word: hashlib.sha256(word.encode()).digest())


def vocabulary(store: db.Store, corpus: str, wordnet: Path, benchmarks: Path) -> list[str]:
    """WordNet's common nouns that the corpus has: those of the benchmarks, then others at random."""
    nouns: set[str] = set()
    for line in (wordnet / "data.noun").read_text().splitlines():
        if not line.startswith(" "):
            fields = line.split()
            nouns.update(
                filter(re.compile("[a-z]{3,}").fullmatch, fields[4 : 4 + 2 * int(fields[3], 16) : 2])
            )
    frequent = "SELECT word FROM wordstill.words WHERE corpus = %s AND is_content AND frequency >= %s"
    nouns &= {word for (word,) in store.connection.execute(frequent, [corpus, FEWEST_MENTIONS])}
    scored = nouns & {
        word
        for task in ("similarity", "classification")
        for word in query.benchmark_words(task, data=benchmarks)
    }
    return sorted([*scored, *by_hash(nouns - scored)[: WORDS - len(scored)]])


def new_names(words: list[str], synonyms: Mapping[str, set[str]]) -> dict[str, str]:
    """Nonsense for words of the test half that have a synonym in the vocabulary."""
    chance, known = random.Random(0), set(words)
    tested = [
        word for word in words if hashlib.sha256(word.encode()).digest()[0] % 2 and synonyms[word] & known
    ]
    return {
        word: "".join(chance.choice(letters) for letters in ["bdfgklmnprtvz", "aeiou"] * 3 + ["bdgkmnpt"])
        for word in chance.sample(tested, RENAMED_WORDS)
    }


def write_renamed(sources: Iterable[Path], target: Path, names: Mapping[str, str]) -> None:
    """Rename the words and their plurals in every title and text, inside hyphenated words too."""
    spellings = {plural: name + "s" for word, name in names.items() for plural in plurals_of(word)} | dict(
        names
    )

    def renamed(found: re.Match[str]) -> str:
        if (name := spellings.get(found[0].lower())) is None:
            return found[0]
        return name.upper() if found[0].isupper() else name.capitalize() if found[0][0].isupper() else name

    with target.open("w", encoding="utf-8") as file:
        for source in sources:
            with lzma.open(source, "rt", encoding="utf-8") as lines:
                for record in map(json.loads, lines):
                    changed = {field: re.sub(r"\w+", renamed, record[field]) for field in ("title", "text")}
                    file.write(json.dumps(record | changed, ensure_ascii=False) + "\n")
