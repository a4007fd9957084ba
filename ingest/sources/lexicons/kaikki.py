"""Read the JSON Lines that Wiktextract makes from Wiktionary, as published on kaikki.org."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from wordstill.ingest.corpus.documents import Document, Skipped
from wordstill.ingest.files.json_records import read_json
from wordstill.ingest.sources.lexicons.entries import entry


def kaikki_entries(texts: Iterator[str], name: str, language: str, skipped: Skipped) -> Iterator[Document]:
    """Yield an entry for each record that is in `language` and has a plain definition."""
    seen: Counter[tuple[str, str]] = Counter()  # One word's records lie together, one for each etymology.
    for record in read_json(texts, name, skipped):
        word, part, senses = record.get("word"), str(record.get("pos", "")), record.get("senses")
        if not isinstance(word, str) or not word.strip() or not isinstance(senses, list):
            skipped["records without a word and its senses"] += 1
        elif record.get("lang_code", language) != language:
            skipped["entries in another language"] += 1
        elif glosses := [gloss for sense in senses if (gloss := _gloss(sense))]:
            seen = Counter({key: number for key, number in seen.items() if key[0] == word})
            seen[word, part] += 1
            yield entry(word, part, glosses, seen[word, part])
        else:
            skipped["senses with no plain definition"] += len(senses)


def _gloss(sense: Any) -> str | None:
    """Return a sense's own gloss, or None if it has none or only points to another word.

    A subsense lists its parents' glosses before its own, so the last is taken.
    """
    if not isinstance(sense, dict) or "form_of" in sense or "alt_of" in sense:
        return None
    glosses = sense.get("glosses")
    return glosses[-1] if isinstance(glosses, list) and glosses and isinstance(glosses[-1], str) else None
