"""Resolve a recipe against the store: fill in its defaults, and fix the revisions that it reads."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.corpora import LONGEST_NAME, Corpus
from wordstill.db.errors import InputError
from wordstill.db.progress import counted, some_of
from wordstill.db.spaces import all_spaces
from wordstill.distil import vocabulary
from wordstill.distil.encoder.coverage import default_model, warn_unless_covered
from wordstill.distil.encoder.encodings import Encoding, parse_encoding
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.recipe import DEFAULT_LAYER, Recipe
from wordstill.distil.selection import Selector
from wordstill.ingest.documents import digest
from wordstill.ingest.terms import Term, spelling_of

WORDS_PER_PHRASE = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    selector: Selector
    model: ModelFiles
    encoding: Encoding
    resolved: dict[str, Any]  # Stored with the space. Two runs are the same if these are equal.

    @property
    def default_name(self) -> str:
        return f"{self.corpus.name}-{self.selector.strategy.name}"[-LONGEST_NAME:]

    def announce(self, name: str) -> None:
        shown = self.resolved | {"model_revision": self.model.revision[:12]}
        if "words" in shown:
            shown["words"] = f"{len(shown['words']):,} listed"
        log.info("Recipe of %s: %s", name, ", ".join(f"{key}={value}" for key, value in shown.items()))

    def is_built(self, connection: Connection, name: str, *, replace: bool) -> bool:
        """Whether the space `name` already has this recipe. Another one there needs `replace`."""
        earlier = next((space.recipe for space in all_spaces(connection) if space.name == name), None)
        if earlier is None or earlier == self.resolved:
            return earlier is not None
        if not replace:
            keys = sorted(
                key for key in earlier | self.resolved if earlier.get(key) != self.resolved.get(key)
            )
            raise InputError(
                f"The space {name} exists with another recipe (it differs in: {', '.join(keys)}). "
                "Add --replace to rebuild it, or --name NAME to keep both."
            )
        return False

    def terms(self, connection: Connection) -> list[Term]:
        matching, listed = self.selector.matching, self.resolved.get("words")
        top = self.resolved.get("top", 0)
        words = (
            vocabulary.most_frequent_words(connection, self.corpus, top, matching.forms)
            if listed is None
            else listed
        )
        asked = {*(listed or ()), *self.resolved.get("include", ())}
        phrases = []
        if self.resolved["phrases"]:
            phrases = vocabulary.collocations(
                connection, self.corpus, max(len(words) // WORDS_PER_PHRASE, 20)
            )
            log.info(
                "Found %s%s.", counted(len(phrases), "phrase"), ": " + some_of(phrases) if phrases else ""
            )
        found = vocabulary.resolve_vocabulary(
            connection, self.corpus, [*words, *sorted(asked), *phrases], matching
        )
        if not found.terms:
            what = f"none of the listed words ({some_of(words, 5)})" if words else "no content word"
            raise InputError(f"The corpus {self.corpus.name} mentions {what}. Check --words and --corpus.")
        if found.absent:
            log.warning(
                "No mention in the corpus, for %s: %s.",
                counted(len(found.absent), "word"),
                some_of(found.absent, 50),
            )
        if merged := [f"{form} as {word}" for form, word in found.merged.items() if form in asked]:
            log.info("Counted as another word: %s.", some_of(merged))
        return found.terms


def make_plan(corpus: Corpus, recipe: Recipe) -> Plan:
    selector = Selector(corpus, recipe)
    model = find_model(recipe.model or default_model(corpus.language))
    warn_unless_covered(model, corpus.language)
    encoding = parse_encoding(recipe.encoding or f"layer:{min(DEFAULT_LAYER, model.layers)}", model.layers)
    resolved = asdict(recipe) | {
        "corpus": corpus.name,
        "corpus_revision": corpus.revision,
        "model": model.name,
        "model_revision": model.revision,
        "encoding": encoding.name,
        "include": _spellings(recipe.include) or None,
    }
    if recipe.forms:
        resolved["forms"] = str(Path(recipe.forms).resolve())
        resolved["forms_digest"] = digest(json.dumps(selector.matching.forms, sort_keys=True)).hex()
    if recipe.words is None:
        resolved["top"] = recipe.top or vocabulary.default_size(corpus)
    else:
        resolved["words"] = _spellings(recipe.words)
    if "pmi" not in selector.strategy.preparations:
        del resolved["pmi_floor"], resolved["pmi_cap"]
    return Plan(
        corpus,
        selector,
        model,
        encoding,
        {key: value for key, value in resolved.items() if value is not None},
    )


def _spellings(words: Sequence[str]) -> list[str]:
    return sorted({spelling_of(word) for word in words} - {""})
