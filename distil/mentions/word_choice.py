"""The part of a recipe that chooses words: as it is stored, and as terms."""

import json
import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import Corpus
from wordstill.db.errors import InputError
from wordstill.distil.mentions import vocabulary
from wordstill.distil.options import Recipe
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import digest
from wordstill.ingest.files.word_lists import read_forms
from wordstill.ingest.words.terms import Matching, Term, spelling_of

WORDS_PER_PHRASE = 5

log = logging.getLogger(__name__)


def matching_of(recipe: Recipe) -> Matching:
    return Matching(recipe.plurals, recipe.ordinary_case, read_forms(recipe.forms) if recipe.forms else None)


def resolve(corpus: Corpus, recipe: Recipe, matching: Matching) -> dict[str, Any]:
    resolved: dict[str, Any] = {"corpus": corpus.name, "corpus_revision": corpus.revision}
    resolved |= {"phrases": recipe.phrases, "plurals": recipe.plurals}
    if recipe.words is None:
        resolved["top"] = recipe.top or vocabulary.default_size(corpus.words)
    else:
        resolved["words"] = _spellings(recipe.words)
    if recipe.support:
        resolved["support"] = recipe.support
    if included := _spellings(recipe.include):
        resolved["include"] = included
    if recipe.forms:
        resolved["forms"] = str(Path(recipe.forms).resolve())
        resolved["forms_digest"] = digest(json.dumps(matching.forms, sort_keys=True)).hex()
    return resolved


def terms(
    connection: Connection,
    corpus: Corpus,
    resolved: Mapping[str, Any],
    matching: Matching,
    *,
    keep_absent: bool = False,
) -> list[Term]:
    """With `keep_absent`, a listed word that the corpus lacks is a term with no forms."""
    listed = resolved.get("words")
    words = (
        vocabulary.most_frequent_words(connection, corpus, resolved["top"], matching.forms)
        if listed is None
        else listed
    )
    asked = {*(listed or ()), *resolved.get("include", ())}
    phrases = []
    if resolved["phrases"]:
        phrases = vocabulary.collocations(connection, corpus, max(len(words) // WORDS_PER_PHRASE, 20))
        log.info("Found %s%s.", counted(len(phrases), "phrase"), ": " + some_of(phrases) if phrases else "")
    found = vocabulary.resolve_vocabulary(connection, corpus, [*words, *sorted(asked), *phrases], matching)
    support = _support(connection, corpus, found.terms, resolved.get("support", 0), matching)
    if keep_absent:
        return found.terms + support + [Term(word[: limits.TITLE_CHARACTERS], ()) for word in found.absent]
    if not found.terms:
        what = f"none of the listed words ({some_of(words, 5)})" if words else "no content word"
        raise InputError(f"The corpus {corpus.name} mentions {what}. Check --words and --corpus.")
    if found.absent:
        absent = counted(len(found.absent), "word"), some_of(found.absent, 50)
        log.warning("No mention in the corpus, for %s: %s.", *absent)
    if merged := [f"{form} as {word}" for form, word in found.merged.items() if form in asked]:
        log.info("Counted as another word: %s.", some_of(merged))
    return found.terms + support


def _support(
    connection: Connection, corpus: Corpus, chosen: Sequence[Term], size: int, matching: Matching
) -> list[Term]:
    """The most frequent other words, to make the vocabulary up to `size`."""
    if len(chosen) >= size:
        return []
    frequent = vocabulary.most_frequent_words(connection, corpus, size, matching.forms)
    taken = {term.text for term in chosen} | {term.token_ids for term in chosen}
    others = [
        replace(term, is_support=True)
        for term in vocabulary.resolve_vocabulary(connection, corpus, frequent, matching).terms
        if taken.isdisjoint([term.text, term.token_ids])
    ]
    return others[: size - len(chosen)]


@contextmanager
def saying_each_thing_once() -> Iterator[None]:
    """The steps of a chain all find the same about its words."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        was_said = record.getMessage() in said
        said.add(record.getMessage())
        return not was_said

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


def report_lost(wanted: Sequence[Term], placed: Collection[str], space: str) -> None:
    if lost := [term.text for term in wanted if term.text not in placed]:
        log.warning("No vector for %s in %s: %s.", counted(len(lost), "word"), space, some_of(lost))


def _spellings(words: Sequence[str]) -> list[str]:
    return sorted({spelling_of(word) for word in words} - {""})
