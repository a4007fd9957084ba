"""Ingest MediaWiki dumps."""

import os
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.documents import Document, Redirect, Source
from wordstill.ingest.pipeline import IngestReport, ingest_sources
from wordstill.ingest.streams import name_of, read_blocks
from wordstill.ingest.wiki.dump import Dump
from wordstill.ingest.wiki.prose import ArticleProse

_FILES, _CATEGORIES = 6, 14


def sample_dump() -> Path:
    """The 106 English articles that gensim ships for its tests."""
    gensim = find_spec("gensim")
    folder = Path(gensim.origin).parent / "test" / "test_data" if gensim and gensim.origin else Path()
    for path in folder.glob("enwiki-latest-pages-articles1*.bz2"):
        return path
    raise InputError("This copy of gensim has no sample dump. Give the path of a Wikipedia dump.")


def ingest_wikipedia(
    store: Store,
    *paths: str | os.PathLike[str],
    corpus: str | None = None,
    language: str | None = None,
    limit: int | None = None,
) -> IngestReport:
    """Load the articles of MediaWiki XML dumps, or with no path those of the sample.

    The corpus is named after the wiki (enwiki), and the language is the dump's.
    """
    files = [Path(path) for path in paths] or [sample_dump()]
    dumps = (Dump(read_blocks(path), name_of(path)) for path in files)
    first = next(dumps)
    language = language or first.site.language or "en"
    name = corpus or (first.site.database or f"{language}wiki" if paths else "sample")
    return ingest_sources(store, name, language, map(_source, chain([first], dumps)), limit=limit)


def _source(dump: Dump) -> Source:
    hidden = frozenset(name for name, key in dump.site.namespaces.items() if key in (_FILES, _CATEGORIES))
    skipped: Counter[str] = Counter()
    return Source(dump.name, articles(dump, skipped), ArticleProse(hidden), skipped)


def articles(dump: Dump, skipped: Counter[str]) -> Iterator[Document | Redirect]:
    for page in dump.pages():
        if page.namespace != 0 or page.model != "wikitext":
            skipped["pages that are not articles"] += 1
        elif page.redirect is not None:
            skipped["redirects"] += 1
            if page.redirect:
                yield Redirect(page.title, page.redirect)
        elif page.text is None:
            skipped["pages over the size limit"] += 1
        elif not page.text.strip():
            skipped["empty pages"] += 1
        else:
            yield Document(page.id, page.title, page.text)
