"""Put new words into a published space, by what its steps learned. Its inputs get them first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.corpora import steady_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.search import search_effort
from wordstill.db.spaces import (
    Draft,
    Space,
    all_spaces,
    current_build,
    find_space,
    spellings_in,
    support_words,
)
from wordstill.db.store import Store
from wordstill.db.vectors import Vectors, write_vectors
from wordstill.distil.encoder.files import find_model
from wordstill.distil.job import started_job
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.mentions.vocabulary import resolve_vocabulary
from wordstill.distil.mentions.word_choice import matching_of
from wordstill.distil.options import VOCABULARY_FIELDS, Recipe
from wordstill.distil.outputs import Role
from wordstill.distil.planning.plan import Wanted, encodings_of
from wordstill.distil.steps.alignment import Alignment
from wordstill.distil.steps.counts import CountModel
from wordstill.distil.steps.derived import has_new_parents, holding
from wordstill.distil.steps.transforms import load_transform
from wordstill.distil.thesaurus.entries import add_entries
from wordstill.ingest.words.terms import spelling_of


def lacking(connection: Connection, space: Space, words: Sequence[str]) -> list[str]:
    """A word that is there only as support was not asked for, so it counts as lacking."""
    cleaned = [spelling_of(word) if not word.isprintable() else word for word in words]
    support = support_words(connection, space)
    spelt = spellings_in(connection, space, cleaned)
    return [word for word, own in zip(cleaned, spelt, strict=True) if own is None or own in support]


def check_inputs(connection: Connection, space: Space, result: str) -> None:
    """Fail before any work if what a step learned no longer fits what comes before it."""
    update, recipe = ["distil", "update", result], space.recipe
    if "corpus" in recipe and space.corpus is None:
        raise NotFound(
            f"The corpus of {space.name} has been removed, so there are no sentences for a new word."
        )
    if "encoding" in recipe and find_model(recipe["model"]).revision != recipe["model_revision"]:
        raise InputError(
            f"{recipe['model']} has changed since {space.name} was built. First run:", command=update
        )
    learned = "SELECT true FROM wordstill.transform WHERE space_id = %s LIMIT 1"
    if recipe.get("method") == "counts" and not scalar(connection, learned, [space.id]):
        raise InputError(
            f"{space.name} was built by a release that did not keep its fit. First run:",
            command=[*update, "--fresh"],
        )
    if space.inputs:
        spaces = {other.name: other for other in all_spaces(connection)}
        parents = [spaces[name] for name in space.inputs if name in spaces]
        if has_new_parents(connection, space.name, parents):
            raise InputError(
                f"An input of {space.name} has been replaced or removed. First run:", command=update
            )
        for parent in parents:
            check_inputs(connection, parent, result)


def recipe_for(stored: dict[str, Any], words: list[str]) -> Recipe:
    """A step's own settings, for these words alone."""
    names = VOCABULARY_FIELDS if "step" in stored else [field.name for field in fields(Recipe)]
    own = {name: stored[name] for name in names if name in stored}
    return replace(Recipe(**own), words=words, top=None, include=(), phrases=False, support=None)


@dataclass
class Placer:
    """Each space changes in one transaction, so a rerun goes on with those that still lack the words."""

    store: Store
    device: str
    precision: str

    def add(self, name: str, words: list[str]) -> None:
        connection = self.store.connection
        space = find_space(connection, name)
        if "source" in space.recipe:
            return
        for parent in space.inputs:
            self.add(parent, words)
        with holding(connection, name, space.inputs):
            space = find_space(connection, name)
            if not (wanted := lacking(connection, space, words)):
                return
            spelt = spellings_in(connection, space, wanted)
            new = [word for word, own in zip(wanted, spelt, strict=True) if own is None]
            place = (
                self._derived if space.inputs else self._counted if "step" in space.recipe else self._pooled
            )
            with place(space, new) if new else connection.transaction():
                _record(connection, space, wanted)
                _extend_thesaurus(connection, space)

    @contextmanager
    def _pooled(self, space: Space, words: list[str]) -> Iterator[None]:
        connection, recipe = self.store.connection, recipe_for(space.recipe, words)
        (encoding,) = encodings_of(recipe.encoding, find_model(space.recipe["model"]))
        wanted = Wanted(f"(words for {space.name[-80:]})", encoding, Role.INTERMEDIATE)
        with started_job(self.store, recipe, [wanted], True, self.device, self.precision) as job:
            job.pool(job.plan.outputs[0], job.encode(job.plan.outputs))
            draft = job.drafts[wanted.name]
            values = {"draft": draft.id, "from": draft.vectors.identifier}
            values |= {"space": space.id, "name": space.name, "to": space.vectors.identifier}
            with connection.transaction():
                sqlfile.load(__file__, "move_words").run(connection, values)
                yield

    @contextmanager
    def _counted(self, space: Space, words: list[str]) -> Iterator[None]:
        connection, recipe = self.store.connection, recipe_for(space.recipe, words)
        with steady_corpus(connection, recipe.corpus) as corpus, connection.transaction():
            terms = resolve_vocabulary(connection, corpus, words, matching_of(recipe)).terms
            if terms and (model := CountModel.load(connection, space)):
                values = model.place(self.store, corpus, terms, space.recipe)
                write_vectors(_opened(connection, space), Vectors([term.text for term in terms], values))
                list_words(_opened(connection, space), terms)
            yield

    @contextmanager
    def _derived(self, space: Space, words: list[str]) -> Iterator[None]:
        connection, recipe = self.store.connection, space.recipe
        check_inputs(connection, space, space.name)
        parents = [find_space(connection, name) for name in space.inputs]
        aligned = Alignment(parents, words, [spellings_in(connection, parent, words) for parent in parents])
        has = [[spelling is not None for spelling in spelt] for spelt in zip(*aligned.spellings, strict=True)]
        suffices = any if recipe.get("missing") == "keep" else all
        is_ground = recipe["method"] == "ground"  # There the corpus's space has the say.
        aligned = aligned.only(
            [row for row, own in enumerate(has) if (own[-1] if is_ground else suffices(own))]
        )
        with connection.transaction():
            if aligned.words:
                values = load_transform(self.store, space.name)(aligned.vectors(connection))
                write_vectors(_opened(connection, space), Vectors(aligned.words, values))
                aligned.hand_down(_opened(connection, space))
            yield


def _opened(connection: Connection, space: Space) -> Draft:
    """What fills a draft can also append to a published space, inside a transaction."""
    return Draft(connection, space.id, space.name)


def _record(connection: Connection, space: Space, words: list[str]) -> None:
    """Bring the space's recipe and size into line with its words."""
    present = list(filter(None, spellings_in(connection, space, words)))
    change: dict[str, Any]
    if space.inputs:
        change = {
            "from": [{"space": name, "recipe": find_space(connection, name).recipe} for name in space.inputs]
        }
    else:
        change = {"include": sorted({*space.recipe.get("include", ()), *present})} if present else {}
    connection.execute(
        "UPDATE wordstill.space_word SET is_support = false WHERE space_id = %s AND word = ANY (%s::text[])",
        [space.id, present],
    )
    connection.execute(
        "UPDATE wordstill.space SET recipe = recipe || %s, "
        "words = (SELECT count(*) FROM wordstill.space_word WHERE space_id = space.id) WHERE id = %s",
        [Jsonb(change), space.id],
    )


def _extend_thesaurus(connection: Connection, space: Space) -> None:
    if not (k := space.thesaurus_depth) or not (build := current_build(connection, space)):
        return
    unlisted = sql.SQL(
        "SELECT word FROM {} EXCEPT SELECT word FROM wordstill.thesaurus_entry WHERE build_id = %s"
    )
    words = [word for (word,) in connection.execute(unlisted.format(space.vectors.identifier), [build])]
    values = {"vectors": space.vectors.identifier, "build": build, "words": words, "k": k}
    sqlfile.load(__file__, "enter_neighbours").run(connection, values)
    add_entries(connection, space.vectors, build, words, k, search_effort(connection, space))
    connection.execute("SET LOCAL synchronous_commit TO DEFAULT")  # `add_entries` has turned it off.
