"""Add words to a published space with no rebuild, by what its steps learned."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from wordstill.db.connection import Connection
from wordstill.db.console.messages import log
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import find_corpus
from wordstill.db.drafts import draft_space
from wordstill.db.errors import InputError, NotFound
from wordstill.db.lineage import ENCODE, IMPORT, Input, StoredRecipe
from wordstill.db.spaces import Space, find_space, has_new_inputs, spellings_in, support_words
from wordstill.db.store import Store
from wordstill.distil.alignment.steadying import rotate_as_before
from wordstill.distil.encoder.files import find_recorded
from wordstill.distil.marking import mark_words
from wordstill.distil.options import Judging
from wordstill.distil.relations.entailment import require_model
from wordstill.distil.revising import revise
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.registry import find_method, step_of
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.transforms import load_arrays
from wordstill.distil.upkeep.updating import claim_with_inputs
from wordstill.distil.vocabulary.words import resolve_vocabulary
from wordstill.ingest.terms.spelling import require_term
from wordstill.ingest.text.sentences import normalise

_PROMOTE = "UPDATE wordstill.space_word SET is_support = false WHERE space_id = %s AND word = ANY (%s)"


def add_words(
    store: Store,
    words: Sequence[str],
    space: str | None = None,
    *,
    device: str = "auto",
    precision: str = "auto",
) -> list[str]:
    """Add words to a space and its inputs. Return those that were added, as the space spells them.

    Later updates keep them.
    """
    if isinstance(words, str) or not words:
        raise InputError("Give the words or phrases to add, as a list.")
    run, connection = Run(store, device=device, precision=precision), store.connection
    with claim_with_inputs(connection, space) as found:
        if reason := why_cannot_add_words(found.recipe):
            rebuild = f" Rebuild it: distil run --recipe-of {found.name} --include WORD --replace"
            remedy = "" if found.recipe.kind == IMPORT else rebuild
            raise InputError(f"No word can be added to {found.name}: {reason}.{remedy}")
        if not (new := _lacking(found, words)):
            return []
        run.revisions = found.recipe.model_revisions
        _check_inputs(found, found.name)
        if found.judging:
            require_model(run, found.recipe, Judging(**found.judging))
        named = _in_corpus(run, found, new)
        new = _lacking(found, named)
        if known := [word for word in named if word not in new]:
            log.info("Counted as a form of: %s. The next update makes it known to look-ups.", some_of(known))
        # Decided first, so that no input takes a word that the space itself could not.
        kept = [word for word in new if would_keep(found.recipe, partial(_has_word, connection, word))]
        _add(run, found.name, kept)
        spelt = spellings_in(connection, found, new)
    if lost := [word for word, spelling in zip(new, spelt, strict=True) if spelling is None]:
        absence = f"An input of {found.name} has no vector for: {some_of(lost)}."
        if len(lost) == len(new):
            raise NotFound(f"{absence} Only words that all its inputs have can be added.")
        log.warning("%s", absence)
    return list(dict.fromkeys(filter(None, spelt)))


def why_cannot_add_words(recipe: StoredRecipe) -> str | None:
    """Say why a space with this recipe cannot take a word without a rebuild, if it cannot."""
    if recipe.kind == IMPORT:
        return "its vectors came from outside"
    for step in recipe.steps():
        if step.topic_model:
            return "its topic vectors depend on one state of the corpus"
        if step.kind != IMPORT and (reason := find_method(step.kind, step.method).why_cannot_add_words):
            return f"{step.method} {reason}"
    return None


def would_keep(recipe: StoredRecipe, import_has_it: Callable[[str], bool]) -> bool:
    """Tell whether a further word of the corpus would get a vector.

    `import_has_it` tells whether the imported input of a given name has the word.
    """
    is_in_input = [
        import_has_it(name) if own.kind == IMPORT else would_keep(own, import_has_it)
        for name, own in recipe.inputs
    ]
    return step_of(recipe).keeps(is_in_input) if is_in_input else recipe.kind != IMPORT


def _has_word(connection: Connection, word: str, space: str) -> bool:
    return spellings_in(connection, find_space(connection, space), [word]) != [None]


def _lacking(space: Space, words: Sequence[str]) -> list[str]:
    """Return the words that the space lacks, or has only as support words."""
    cleaned = [word if word.isprintable() else normalise(word) for word in words]
    support = support_words(space.connection, space)
    spelt = spellings_in(space.connection, space, cleaned)
    return [word for word, own in zip(cleaned, spelt, strict=True) if own is None or own in support]


def _check_inputs(space: Space, result: str) -> None:
    """Raise an error, before any work, if what a step learned no longer fits what comes before it."""
    update, recipe = ["distil", "update", result], space.recipe
    if recipe.corpus and space.corpus is None:
        raise NotFound(
            f"The corpus of {space.name} has been removed, so there are no sentences for a new word."
        )
    if recipe.kind == ENCODE and not find_recorded(recipe):
        cause = f"{recipe.settings['model']} has changed since {space.name} was built."
        raise InputError(f"{cause} First run:", command=update)
    if recipe.method == "counts" and not load_arrays(space):
        cause = f"{space.name} was built by a release that did not keep its fit."
        raise InputError(f"{cause} First run:", command=[*update, "--fresh"])
    if has_new_inputs(space.connection, space):
        raise InputError(f"An input of {space.name} has been replaced or removed. First run:", command=update)
    for one in space.inputs:
        _check_inputs(find_space(space.connection, one), result)


def _in_corpus(run: Run, space: Space, words: list[str]) -> list[str]:
    """Return those of the words that the corpus has, as the first step that reads it would name them."""
    reader = next((step_of(recipe) for recipe in space.recipe.steps() if recipe.corpus), None)
    if not isinstance(reader, CorpusStep):
        return words
    corpus = find_corpus(run.connection, reader.corpus)
    matching = reader.for_words(words).matching(run, corpus)
    found = resolve_vocabulary(run.connection, corpus, words, matching)
    if not found.terms:
        require_term(run.connection, corpus, words[0], matching)
    return [term.text for term in found.mentioned()]


def _add(run: Run, name: str, words: list[str]) -> list[str]:
    """Add words to a space, inputs first. Each changes in one transaction, so a rerun can go on.

    Return the words, with a form of a support word changed to that word.
    """
    connection, space = run.connection, find_space(run.connection, name)
    for one in space.inputs:
        words = _add(run, one, words)
    support, spelt = support_words(connection, space), spellings_in(connection, space, words)
    words = list(
        dict.fromkeys(own if own and own in support else word for word, own in zip(words, spelt, strict=True))
    )
    if space.recipe.kind == IMPORT or not (wanted := _lacking(space, words)):
        return words
    inputs = [find_space(connection, one) for one in space.inputs]
    new = [
        word for word, own in zip(wanted, spellings_in(connection, space, wanted), strict=True) if own is None
    ]
    with draft_space(connection, name, space.recipe, inputs) as draft:
        if new:
            step_of(space.recipe).add_words(run, draft, space, new)
            rotate_as_before(draft, space)
        promoted = support.intersection(words)
        added = {*filter(None, spellings_in(connection, draft.id, new)), *promoted}
        draft.recipe = _recipe_with(space, inputs, added)
        mark_words(run, draft, inputs)
        with connection.transaction():
            connection.execute(_PROMOTE, [space.id, list(promoted)])
            revise(run, draft, space, only_adds=True)
    return words


def _recipe_with(space: Space, inputs: Sequence[Space], words: set[str]) -> StoredRecipe:
    """Return the recipe that a space has with these further words."""
    recipe = replace(space.recipe, inputs=tuple(Input(one.name, one.recipe) for one in inputs))
    if inputs or not words:
        return recipe
    included = sorted(words.union(recipe.settings.get("include", ())))
    return replace(recipe, settings={**recipe.settings, "include": included})
