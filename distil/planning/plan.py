"""Resolve a recipe against the store: fill in its defaults, and fix the revisions that it reads."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from wordstill.db.connection import Connection
from wordstill.db.corpora import LONGEST_NAME, Corpus, all_corpora
from wordstill.db.errors import InputError
from wordstill.distil.encoder.coverage import default_model
from wordstill.distil.encoder.encodings import Encoding, parse_encodings, split_at_template
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.mentions import word_choice
from wordstill.distil.mentions.selection import Selector
from wordstill.distil.options import DEFAULT_LAYER, SELECTION_FIELDS, VOCABULARY_FIELDS, Recipe
from wordstill.distil.outputs import Output, Role
from wordstill.distil.steps.settings import METHODS
from wordstill.ingest.corpus.topic_models import current_topic_model
from wordstill.ingest.words.terms import Term

log = logging.getLogger(__name__)


class Wanted(NamedTuple):
    """A space to pool from one encoding."""

    name: str
    encoding: Encoding
    role: Role


@dataclass(frozen=True)
class PooledOutput(Output):
    encoding: Encoding


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    selector: Selector
    model: ModelFiles
    topic_model_id: int | None
    outputs: list[PooledOutput]

    @property
    def resolved(self) -> dict[str, Any]:
        return self.outputs[-1].resolved

    def terms(self, connection: Connection) -> list[Term]:
        has_prompt = any(output.encoding.template for output in self.outputs)  # It needs no mention.
        return word_choice.terms(
            connection, self.corpus, self.resolved, self.selector.matching, keep_absent=has_prompt
        )


def make_plan(
    connection: Connection, corpus: Corpus, recipe: Recipe, naming: str | Sequence[Wanted] | None
) -> Plan:
    """`naming` is the name that the run was given, if any, or else each of its spaces."""
    selector = Selector(corpus, recipe)
    has_topics = selector.check(connection)
    model = model_for(corpus, recipe)
    if naming is None:
        naming = default_name(corpus, selector)
    wanted = _one_for_each_encoding(naming, recipe, model) if isinstance(naming, str) else naming
    if "token_pool" in selector.preparations and (len(wanted) > 1 or wanted[0].encoding.template):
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
    outputs = [
        PooledOutput(name, resolved | {"encoding": encoding.name}, role, encoding)
        for name, encoding, role in wanted
    ]
    return Plan(corpus, selector, model, topics.id if topics else None, outputs)


def default_name(corpus: Corpus, selector: Selector) -> str:
    return f"{corpus.name}-{selector.name}"[-LONGEST_NAME + 12 :]


def model_for(corpus: Corpus, recipe: Recipe) -> ModelFiles:
    return find_model(recipe.model or default_model(corpus.language))


def encodings_of(given: str | None, model: ModelFiles) -> list[Encoding]:
    return parse_encodings(given or f"layer:{min(DEFAULT_LAYER, model.layers)}", model.layers)


def describe(resolved: Mapping[str, Any]) -> str:
    """A step's settings on one line."""
    hidden = {"strategy_sql", "forms_digest", "from"}
    if "from" in resolved:
        hidden |= resolved.keys() - {"step", "method", *METHODS[resolved["step"]][resolved["method"]]}
    elif resolved.get("encoding", "").startswith(("prompt:", "sentence:")):
        hidden |= {*SELECTION_FIELDS, "pooling"}
    shown = {key: value for key, value in resolved.items() if key not in hidden}
    if "model_revision" in shown:
        shown["model_revision"] = shown["model_revision"][:12]
    if "words" in shown:
        shown["words"] = f"{len(shown['words']):,} listed"
    return ", ".join(f"{key}={value}" for key, value in shown.items())


def _one_for_each_encoding(stem: str, recipe: Recipe, model: ModelFiles) -> list[Wanted]:
    encodings = encodings_of(recipe.encoding, model)
    is_all = "all" in split_at_template(recipe.encoding or "")[0].lower().replace(" ", "").split(",")
    wanted = []
    for encoding in encodings:
        # The layers of `all` are intermediate spaces, and their mean takes the plain name.
        is_main = len(encodings) == 1 or (is_all and encoding.name == "avg")
        role = Role.RESULT & ~Role.THESAURUS if is_all and encoding.name.startswith("layer:") else Role.RESULT
        name = stem if is_main else f"{stem}-{encoding.label}"
        wanted.append(Wanted(name, encoding, role | Role.DEFAULT if encoding is encodings[-1] else role))
    return wanted


def _resolve(corpus: Corpus, recipe: Recipe, selector: Selector, model: ModelFiles) -> dict[str, Any]:
    resolved = word_choice.resolve(corpus, recipe, selector.matching)
    resolved |= {key: value for key, value in asdict(recipe).items() if key not in VOCABULARY_FIELDS}
    resolved |= {
        "model": model.name,
        "model_revision": model.revision,
        "strategy": "+".join(s.name if s.is_built_in else str(s.path) for s in selector.strategies),
        "strategy_sql": {s.name: s.sql for s in selector.strategies if not s.is_built_in} or None,
        "varied": recipe.varied or None,
        "params": selector.parameters() or None,
    }
    if "pmi" not in selector.preparations:
        del resolved["pmi_floor"], resolved["pmi_cap"]
    return {key: value for key, value in resolved.items() if value is not None}
