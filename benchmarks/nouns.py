"""The fixed vocabulary of the benchmarks on Wikipedia, and the corpus in which some of it is renamed."""

import hashlib
import json
import random
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from setting import WORDNET

from wordstill import db, query
from wordstill.db.connection import column
from wordstill.ingest.text.english import plurals_of
from wordstill.query.evaluation.wordnet import read_relations

CORPUS = "wiki"
WORDS, RENAMED_WORDS, TRADED_WORDS, FEWEST_MENTIONS = 7_000, 400, 300, 20


@cache
def synonyms() -> dict[str, set[str]]:
    return read_relations(WORDNET)["synonym"]


def by_hash(words: Iterable[str]) -> list[str]:
    return sorted(words, key=lambda word: hashlib.sha256(word.encode()).digest())


def vocabulary(store: db.Store, benchmarks: Path) -> list[str]:
    """Return WordNet's common nouns that the corpus has: those of the benchmarks, then others at random."""
    nouns: set[str] = set()
    for line in (WORDNET / "data.noun").read_text().splitlines():
        if not line.startswith(" "):
            fields = line.split()
            nouns.update(
                filter(re.compile("[a-z]{3,}").fullmatch, fields[4 : 4 + 2 * int(fields[3], 16) : 2])
            )
    frequent = "SELECT word FROM wordstill.words WHERE corpus = %s AND is_content AND frequency >= %s"
    nouns &= set(column(store.connection, frequent, [CORPUS, FEWEST_MENTIONS]))
    if not nouns:
        raise SystemExit(f"The store needs an English corpus: run `ingest text ARTICLES --corpus {CORPUS}`.")
    scored = nouns & {
        word
        for task in ("similarity", "classification")
        for word in query.benchmark_words(task, data=benchmarks)
    }
    return sorted([*scored, *by_hash(nouns - scored)[: WORDS - len(scored)]])


def queries(words: list[str], half: int) -> list[str]:
    """Return the words of the tuning half (0) or the test half (1) that have a synonym in the vocabulary."""
    known = set(words)
    in_half = (word for word in words if hashlib.sha256(word.encode()).digest()[0] % 2 == half)
    return [word for word in in_half if synonyms()[word] & known]


def new_names(words: list[str]) -> dict[str, str]:
    """Return nonsense for some words of the test half."""
    rng = random.Random(0)
    return {
        word: "".join(rng.choice(letters) for letters in ["bdfgklmnprtvz", "aeiou"] * 3 + ["bdgkmnpt"])
        for word in rng.sample(queries(words, 1), RENAMED_WORDS)
    }


def traded_names(words: list[str]) -> dict[str, str]:
    """Return, for some words of each half, the spelling of another one of those."""
    halves = [random.Random(0).sample(queries(words, half), TRADED_WORDS) for half in (0, 1)]
    return {word: other for own in halves for word, other in zip(own, reversed(own), strict=True)}


def write_renamed(articles: Iterable[dict[str, str]], target: Path, names: Mapping[str, str]) -> None:
    """Rename the words and their plurals in every title and text, inside hyphenated words too."""
    spellings = {plural: name + "s" for word, name in names.items() for plural in plurals_of(word)}
    spellings |= names

    def renamed(found: re.Match[str]) -> str:
        if (name := spellings.get(found[0].lower())) is None:
            return found[0]
        return name.upper() if found[0].isupper() else name.capitalize() if found[0][0].isupper() else name

    with target.open("w", encoding="utf-8") as file:
        for article in articles:
            changed = {field: re.sub(r"\w+", renamed, article[field]) for field in ("title", "text")}
            file.write(json.dumps(article | changed, ensure_ascii=False) + "\n")
