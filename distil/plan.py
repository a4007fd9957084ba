"""Resolve a recipe against the store: fill in its defaults, and fix the revisions that it reads."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wordstill.db.connection import Connection
from wordstill.db.corpora import LONGEST_NAME, Corpus, all_corpora
from wordstill.db.errors import InputError
from wordstill.db.progress import counted, some_of
from wordstill.db.spaces import all_spaces
from wordstill.distil import vocabulary
from wordstill.distil.encoder.coverage import default_model, warn_unless_covered
from wordstill.distil.encoder.encodings import Encoding, parse_encodings
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.recipe import DEFAULT_LAYER, Recipe
from wordstill.distil.selection import Selector
from wordstill.ingest import limits
from wordstill.ingest.documents import digest
from wordstill.ingest.terms import Term, spelling_of
from wordstill.ingest.topic_models import current_topic_model

WORDS_PER_PHRASE = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    """One of the spaces that a run builds."""

    name: str
    encoding: Encoding
    resolved: dict[str, Any]  # Stored with the space. Two runs are the same if these are equal.
    has_thesaurus: bool

    def is_built(self, connection: Connection, *, replace: bool) -> bool:
        """Whether the space already has this recipe. Another one there needs `replace`."""
        earlier = next((space.recipe for space in all_spaces(connection) if space.name == self.name), None)
        # A user's own SQL may read tables that have changed since.
        if earlier is None or (replace and "strategy_sql" in self.resolved):
            return False
        if earlier == self.resolved:
            return True
        if not replace:
            keys = sorted(
                key for key in earlier | self.resolved if earlier.get(key) != self.resolved.get(key)
            )
            raise InputError(
                f"The space {self.name} exists with another recipe (it differs in: {', '.join(keys)}). "
                "Add --replace to rebuild it, or --name NAME to keep both."
            )
        return False


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    selector: Selector
    model: ModelFiles
    topic_model_id: int | None
    outputs: list[Output]

    @property
    def resolved(self) -> dict[str, Any]:
        return self.outputs[-1].resolved

    def announce(self) -> None:
        shown = {
            key: value for key, value in self.resolved.items() if key not in ("strategy_sql", "forms_digest")
        }
        shown["model_revision"] = self.model.revision[:12]
        shown["encoding"] = ",".join(output.encoding.name for output in self.outputs)
        if "words" in shown:
            shown["words"] = f"{len(shown['words']):,} listed"
        names = some_of([output.name for output in self.outputs], 3)
        log.info("Recipe of %s: %s", names, ", ".join(f"{key}={value}" for key, value in shown.items()))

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
        if any(output.encoding.template for output in self.outputs):  # A prompt needs no mention.
            return found.terms + [Term(word[: limits.TITLE_CHARACTERS], ()) for word in found.absent]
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


def make_plan(connection: Connection, corpus: Corpus, recipe: Recipe, name: str | None) -> Plan:
    selector = Selector(corpus, recipe)
    has_topics = selector.check(connection)
    model = find_model(recipe.model or default_model(corpus.language))
    warn_unless_covered(model, corpus.language)
    given = recipe.encoding or f"layer:{min(DEFAULT_LAYER, model.layers)}"
    encodings = parse_encodings(given, model.layers)
    if "token_pool" in selector.preparations and (len(encodings) > 1 or encodings[0].template):
        raise InputError(
            f"The strategy {selector.name} chooses by token vectors. Give one encoding of sentences."
        )
    topics = current_topic_model(connection, corpus) if "topics" in selector.preparations else None
    resolved = _resolve(corpus, recipe, selector, model)
    resolved["pooling"] = recipe.pooling or ("normsum" if has_topics else "mean")
    if lexicons := [found for found in all_corpora(connection) if found.kind in selector.preparations]:
        resolved["lexicon_revisions"] = {found.name: found.revision for found in lexicons}
    if topics:
        resolved["topic_model"] = topics.settings
    stem = f"{corpus.name}-{selector.name}"[-LONGEST_NAME + 12 :] if name is None else name
    is_all = "all" in given.partition("prompt:")[0].lower().replace(" ", "").split(",")
    outputs = []
    for encoding in encodings:
        # The layers of `all` are intermediate spaces, and their mean takes the plain name.
        is_main = len(encodings) == 1 or (is_all and encoding.name == "avg")
        has_thesaurus = not (is_all and encoding.name.startswith("layer:"))
        suffix = "" if is_main else "-" + "".join(encoding.name.split(":")[:2])
        outputs.append(Output(stem + suffix, encoding, resolved | {"encoding": encoding.name}, has_thesaurus))
    return Plan(corpus, selector, model, topics.id if topics else None, outputs)


def _resolve(corpus: Corpus, recipe: Recipe, selector: Selector, model: ModelFiles) -> dict[str, Any]:
    resolved = asdict(recipe) | {
        "corpus": corpus.name,
        "corpus_revision": corpus.revision,
        "model": model.name,
        "model_revision": model.revision,
        "strategy": "+".join(s.name if s.is_built_in else str(s.path) for s in selector.strategies),
        "strategy_sql": {s.name: s.sql for s in selector.strategies if not s.is_built_in} or None,
        "params": selector.parameters() or None,
        "include": _spellings(recipe.include) or None,
    }
    if recipe.forms:
        resolved["forms"] = str(Path(recipe.forms).resolve())
        resolved["forms_digest"] = digest(json.dumps(selector.matching.forms, sort_keys=True)).hex()
    if recipe.words is None:
        resolved["top"] = recipe.top or vocabulary.default_size(corpus)
    else:
        resolved["words"] = _spellings(recipe.words)
    if "pmi" not in selector.preparations:
        del resolved["pmi_floor"], resolved["pmi_cap"]
    return {key: value for key, value in resolved.items() if value is not None}


def _spellings(words: Sequence[str]) -> list[str]:
    return sorted({spelling_of(word) for word in words} - {""})
