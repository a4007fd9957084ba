"""Make a space from the corpus alone, with no language model."""

from contextlib import ExitStack
from typing import Any

from wordstill.db.corpora import Corpus, steady_corpus
from wordstill.db.spaces import Draft, claim_name, draft_space, find_space
from wordstill.db.store import Store
from wordstill.db.vectors import Vectors
from wordstill.distil.mentions import word_choice
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.mentions.unchanged import find_unchanged
from wordstill.distil.options import VOCABULARY_FIELDS, Recipe
from wordstill.distil.outputs import Output, Role
from wordstill.distil.steps.counts import count_vectors
from wordstill.distil.steps.derived import StepReport, name_after, store_vectors
from wordstill.distil.steps.settings import Settings, resolve_settings
from wordstill.distil.steps.token_stream import TokenStream
from wordstill.ingest.words.terms import Term


def baseline(
    store: Store,
    method: str | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    thesaurus: bool = True,
    **settings: Any,
) -> StepReport:
    """`settings` are the method's own and those of `Recipe` that choose the corpus and the words."""
    return build_baseline(store, name, method, settings, Role.of_step(thesaurus), replace=replace)


def resolve_baseline(corpus: Corpus, method: str | None, given: Settings) -> Settings:
    own = {key: value for key, value in given.items() if key not in VOCABULARY_FIELDS}
    recipe = _word_choice(given)
    words = word_choice.resolve(corpus, recipe, word_choice.matching_of(recipe))
    return resolve_settings("baseline", method, own) | words


def build_baseline(
    store: Store, name: str | None, method: str | None, given: Settings, role: Role, *, replace: bool
) -> StepReport:
    connection, recipe = store.connection, _word_choice(given)
    with ExitStack() as held:
        corpus = held.enter_context(steady_corpus(connection, recipe.corpus))
        settings = resolve_baseline(corpus, method, given)
        output = Output(
            name_after([corpus.name], settings["method"]) if name is None else name, settings, role
        )
        held.enter_context(claim_name(connection, output.name))
        if built := not output.is_built(connection, replace=replace):
            draft = held.enter_context(draft_space(connection, output.name, settings, corpus.id))
            terms = word_choice.terms(connection, corpus, settings, word_choice.matching_of(recipe))
            list_words(draft, terms)
            output.publish(store, draft, store_vectors(draft, _vectors(store, draft, corpus, terms, output)))
        else:
            built = output.complete(store)
    return StepReport(output.name, built, find_space(connection, output.name).words)


def _vectors(store: Store, draft: Draft, corpus: Corpus, terms: list[Term], output: Output) -> Vectors:
    settings = output.resolved
    if settings["method"] == "counts":
        values = count_vectors(
            store, draft, corpus, terms, settings, find_unchanged(store.connection, output, terms)
        )
    else:
        from wordstill.distil.steps.word2vec import train

        stream = TokenStream(store.connection, corpus, terms, plurals=settings["plurals"])
        values = train(stream, len(terms), settings, store.jobs)
    return Vectors([term.text for term in terms], values)


def _word_choice(given: Settings) -> Recipe:
    return Recipe(**{key: given[key] for key in VOCABULARY_FIELDS if given.get(key) is not None})
