"""Make a space from one other: by moving its token vectors, by a linear map, or by keeping some words."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from wordstill.db.connection import Connection
from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, Space, find_space, spellings_in, words_in
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, Vectors, read_vectors, unit
from wordstill.distil.methods import linear
from wordstill.distil.methods.generalisation import Links, generalise, retrofit
from wordstill.distil.methods.paragram import Paragram
from wordstill.distil.outputs import Role
from wordstill.distil.steps.alignment import Alignment
from wordstill.distil.steps.derived import StepReport, derive, name_after, store_vectors
from wordstill.distil.steps.settings import GENERALISING, Settings, own_settings, resolve_settings
from wordstill.distil.steps.stored_vectors import read_token_vectors, read_topic_vectors, write_topic_vectors
from wordstill.distil.steps.transforms import store_transform

log = logging.getLogger(__name__)


def refine(
    store: Store,
    space: str | None = None,
    method: str | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    thesaurus: bool = True,
    words_of: str | None = None,
    **settings: Any,
) -> StepReport:
    """`settings` are the method's own, named as the options of `distil refine`."""
    parents = [find_space(store.connection, space).name, *filter(None, [words_of])]
    resolved = resolve_refinement(len(parents), method, settings)
    name = name_after(parents[:1], resolved["method"]) if name is None else name
    return build_refinement(store, name, parents, resolved, Role.of_step(thesaurus), replace=replace)


def resolve_refinement(inputs: int, method: str | None, given: Settings) -> Settings:
    """The second input of `restrict` gives the words to keep."""
    settings = resolve_settings("refine", method, given)
    if settings["method"] != "restrict" and inputs != 1:
        raise InputError(
            f"{settings['method']} takes one space, and all its words. To join several, use `combine`."
        )
    if settings["method"] == "restrict" and inputs + bool(settings.get("words")) != 2:
        raise InputError(
            "The method restrict needs the words to keep. Give --words FILE or --words-of SPACE."
        )
    return settings


def build_refinement(
    store: Store, name: str, spaces: Sequence[str], settings: Settings, role: Role, *, replace: bool
) -> StepReport:
    return derive(store, name, spaces, settings, _fill, role, replace=replace)


def _fill(store: Store, draft: Draft, parents: Sequence[Space], settings: Settings) -> int:
    parent = parents[0]
    if settings["method"] in GENERALISING:
        vectors = _generalised(store.connection, parent, settings)
    elif settings["method"] == "restrict":
        words = settings.get("words") or words_in(store.connection, parents[1].name)
        vectors = _restricted(store.connection, parent, words)
    else:
        vectors = _mapped(draft, parent, settings)
    Alignment([parent], vectors.words, [list(vectors.words)]).hand_down(draft)
    return store_vectors(draft, vectors)


def _generalised(connection: Connection, parent: Space, settings: Settings) -> Vectors:
    tokens = read_token_vectors(connection, parent)
    counts = Counter(tokens.words)
    if len(counts) == len(tokens.words):
        log.warning("Each word of %s has one token vector, so none will move.", parent.name)
    move: Callable[[Links], Matrix] = (
        Paragram(**own_settings(settings, "scheme", "normalise"))
        if settings["method"] == "paragram"
        else partial(retrofit, epochs=settings["epochs"])
    )
    values = unit(tokens.values) if settings.get("normalise") else tokens.values
    return Vectors(
        list(counts), generalise(values, np.array(list(counts.values())), settings["scheme"], move)
    )


def _restricted(connection: Connection, parent: Space, words: list[str]) -> Vectors:
    spellings = spellings_in(connection, parent, words)
    absent = [word for word, spelling in zip(words, spellings, strict=True) if spelling is None]
    if len(absent) == len(words):
        raise InputError(f"{parent.name} has none of the listed words ({some_of(words, 5)}). Check the list.")
    if absent:
        log.warning("%s lacks %s: %s.", parent.name, counted(len(absent), "listed word"), some_of(absent))
    return read_vectors(connection, parent, list(filter(None, spellings)))


def _mapped(draft: Draft, parent: Space, settings: Settings) -> Vectors:
    vectors, topics = read_vectors(draft.connection, parent), read_topic_vectors(draft.connection, parent)
    seen = [topics.values if topics.words else vectors.values]  # Wang (2023) fits on the topic vectors.
    scaling = linear.LinearMap(normalise=settings["normalise"])
    if settings["method"] == "centre":
        transform = linear.centring(scaling, seen)
    else:
        centre, whitening = settings["method"] != "svd", settings.get("whitening", 0)
        transform = linear.projection(
            scaling, seen, settings.get("dimensions"), centre=centre, whitening=whitening
        )
    store_transform(draft, transform)
    if topics.words:
        write_topic_vectors(draft, parent, topics._replace(values=transform([topics.values])))
    return Vectors(vectors.words, transform([vectors.values]))
