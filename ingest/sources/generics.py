"""Ingest GenericsKB (Bhakthavatsalam, Anastasiades and Clark 2020)."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import Document, Sentence, Skipped, Source, key_of
from wordstill.ingest.corpus.pipeline import ingest_sources
from wordstill.ingest.corpus.reports import IngestReport
from wordstill.ingest.files.decoding import read_text
from wordstill.ingest.files.delimited import Table, plain_name, read_table
from wordstill.ingest.files.streams import name_of, require_readable
from wordstill.ingest.text.sentences import normalise

_SENTENCE_NAMES = ("generic sentence", "sentence")
_FROM_TRIPLES = {"conceptnet", "wordnet", "tuplekb"}
_NUMBER = re.compile(r"\d*[.,]?\d+(?:[eE][-+]?[01]?\d)?")


def ingest_generics(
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
    """Load GenericsKB from its five published columns, or from three: term, sentence and score.

    Sentences that were generated from knowledge-graph triples are left out, as in Wang (2023).
    """
    name = name_of(file := require_readable(Path(path)))
    skipped = Skipped()
    table = read_table(read_text(file, encoding), name, _SENTENCE_NAMES, also=["term"])
    source = Source(name, _generics(table, name, skipped), _single_sentence, skipped, kind="generics")
    return ingest_sources(
        store, corpus or "generics", language or "en", [source], limit=limit, fresh=fresh, yes=yes
    )


def _columns(table: Table, name: str) -> list[str]:
    if table.header:
        return ["sentence" if cell in _SENTENCE_NAMES else cell for cell in map(plain_name, table.header)]
    if table.width == 5:
        return ["source", "term", "quantifier", "sentence", "score"]
    if table.width == 3:
        has_score = any(_NUMBER.fullmatch(line.cells[-1]) for line in table.sample)
        return ["term", "sentence", "score"] if has_score else ["source", "term", "sentence"]
    raise InputError(
        f"{name} is not GenericsKB, which has the columns SOURCE, TERM, QUANTIFIER, GENERIC SENTENCE and "
        "SCORE, or just term, sentence and score."
    )


def _generics(table: Table, name: str, skipped: Counter[str]) -> Iterator[Document]:
    columns = _columns(table, name)
    for number, cells in table.rows:
        row = dict(zip(columns, cells, strict=False))
        term, sentence, given = row.get("term"), row.get("sentence"), row.get("score", "")
        if not term or not sentence:
            skipped["rows without a term and a sentence"] += 1
            continue
        if len(cells) > len(columns) or (given and not _NUMBER.fullmatch(given)):
            raise InputError(
                f"Line {number:,} of {name} does not fit the columns {', '.join(columns)}: it ends in "
                f"{cells[-1][:40]!r}."
            )
        score = float(given.replace(",", ".")) if given else None
        # Without a source column, a triple shows only by its perfect score.
        if row["source"].lower().rstrip("0123456789. ") in _FROM_TRIPLES if "source" in row else score == 1:
            skipped["sentences generated from triples"] += 1
        else:
            yield Document(key_of(term, sentence).hex, term, sentence, score)


def _single_sentence(document: Document, language: str, skipped: Counter[str]) -> list[Sentence]:
    return [Sentence(normalise(document.text), in_intro=False)]
