"""Ingest definitions from Wiktionary, kaikki, WordNet or a glossary."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import Document, Skipped, Source
from wordstill.ingest.corpus.pipeline import ingest_sources
from wordstill.ingest.corpus.reports import IngestReport
from wordstill.ingest.files.decoding import peek, read_text
from wordstill.ingest.files.lists import read_pairs
from wordstill.ingest.files.streams import name_of, require_readable
from wordstill.ingest.files.word_lists import HEADINGS
from wordstill.ingest.sources.lexicons.entries import defining_sentences, entry
from wordstill.ingest.sources.lexicons.kaikki import kaikki_entries
from wordstill.ingest.sources.lexicons.wiktionary import wiktionary_entries
from wordstill.ingest.sources.lexicons.wordnet import wordnet_entries, wordnet_folder
from wordstill.ingest.sources.text.markup import without_inline_html
from wordstill.ingest.sources.wiki.dump import Dump
from wordstill.ingest.text.languages import language_code

_TERM_NAMES = (*HEADINGS, "name", "concept", "entry", "acronym", "abbreviation")
_GLOSS_NAMES = (
    "definition",
    "gloss",
    "meaning",
    "description",
    "explanation",
    "definitions",
    "sense",
    "stands for",
)


def ingest_definitions(
    store: Store,
    path: str | os.PathLike[str],
    *,
    corpus: str | None = None,
    language: str | None = None,
    limit: int | None = None,
    fresh: bool = False,
    yes: bool = False,
    encoding: str | None = None,
) -> IngestReport:
    """Load a dictionary as a corpus of definitions.

    By default the corpus is named after the format: wiktionary, kaikki, wordnet or glossary.
    """
    file = require_readable(Path(path))
    name = name_of(file)
    skipped = Skipped()
    if folder := wordnet_folder(file):
        format_name, entries, language = "wordnet", wordnet_entries(folder), language or "en"
    elif file.is_dir():
        raise InputError(
            f"{name} is a folder without WordNet's index.noun. Give a file, or WordNet's dict folder."
        )
    else:
        start, texts = peek(read_text(file, encoding), 100_000)
        if start.lstrip().startswith("<"):
            language = "en"
            format_name, entries = "wiktionary", wiktionary_entries(Dump(texts, name), skipped)
        elif re.search(r'^\s*\[?\s*\{\s*"', start[:2000], re.MULTILINE):
            language = language_code(language or _main_language(start))
            format_name, entries = "kaikki", kaikki_entries(texts, name, language, skipped)
        else:
            format_name, entries = "glossary", _glossary_entries(texts, name, skipped)
    source = Source(name, entries, defining_sentences, skipped, kind="definitions")
    return ingest_sources(store, corpus or format_name, language, [source], limit=limit, fresh=fresh, yes=yes)


def _main_language(start: str) -> str:
    """Return the language of a kaikki extract: English, unless its start lists only other languages."""
    codes = Counter(re.findall(r'"lang_code": ?"([a-z]{2,3})"', start))
    return "en" if "en" in codes or not codes else codes.most_common(1)[0][0]


def _glossary_entries(texts: Iterator[str], name: str, skipped: Counter[str]) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for term, gloss in read_pairs(texts, name, _TERM_NAMES, _GLOSS_NAMES):
        if term and gloss:
            seen[term] += 1
            yield entry(term, "", [without_inline_html(gloss)], seen[term])
        else:
            skipped["rows without a term and a definition"] += 1
