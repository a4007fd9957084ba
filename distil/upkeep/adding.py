"""`distil add`: decide which words a space can take, and tell of those that it cannot."""

import logging
from collections.abc import Sequence

from wordstill.db.connection import Connection
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import InputError, NotFound
from wordstill.db.server import requirements
from wordstill.db.spaces import Space, find_space, recipes_within, spellings_in
from wordstill.db.store import Store
from wordstill.distil.encoder.keeping import keeping_models
from wordstill.distil.mentions.vocabulary import resolve_vocabulary
from wordstill.distil.mentions.word_choice import matching_of
from wordstill.distil.upkeep.obstacles import obstacle_to_adding
from wordstill.distil.upkeep.placing import Placer, check_inputs, lacking, recipe_for
from wordstill.distil.upkeep.updating import upkeep_of
from wordstill.ingest.words.spelling import require_term

log = logging.getLogger(__name__)


def add_words(
    store: Store,
    words: Sequence[str],
    space: str | None = None,
    *,
    device: str = "auto",
    precision: str = "auto",
) -> list[str]:
    """Return the words that were added, as the space spells them. Later updates keep them."""
    if isinstance(words, str) or not words:
        raise InputError("Give the words or phrases to add, as a list.")
    connection = store.connection
    requirements.check_right_to_write(connection)
    name = find_space(connection, space).name
    with upkeep_of(connection, name), keeping_models():
        found = find_space(connection, name)
        if obstacle := obstacle_to_adding(found.recipe):
            remedy = (
                ""
                if "source" in found.recipe
                else f" Rebuild it: distil run --recipe-of {name} --include WORD --replace"
            )
            raise InputError(f"No word can be added to {name}: {obstacle}.{remedy}")
        if not (new := lacking(connection, found, words)):
            return []
        check_inputs(connection, found, name)
        named = _in_corpus(connection, found, new)
        new = lacking(connection, found, named)
        if known := [word for word in named if word not in new]:
            log.info("Counted as a form of: %s. The next update makes it known to look-ups.", some_of(known))
        Placer(store, device, precision).add(name, new)
        spelt = spellings_in(connection, found, new)
    if lost := [word for word, spelling in zip(new, spelt, strict=True) if spelling is None]:
        absence = f"An input of {name} has no vector for: {some_of(lost)}."
        if len(lost) == len(new):
            raise NotFound(f"{absence} Only words that all its inputs have can be added.")
        log.warning("%s", absence)
    return list(dict.fromkeys(filter(None, spelt)))


def _in_corpus(connection: Connection, space: Space, words: list[str]) -> list[str]:
    """The words as the space's first step to read a corpus would name them."""
    reader = next(
        (step for step in recipes_within(space.recipe) if "corpus" in step and "from" not in step), None
    )
    if reader is None:
        return words
    corpus, matching = find_corpus(connection, reader["corpus"]), matching_of(recipe_for(reader, words))
    found = resolve_vocabulary(connection, corpus, words, matching)
    if not found.terms:
        require_term(connection, corpus, words[0], matching)
    if found.absent:
        log.warning(
            "No mention in the corpus, for %s: %s.", counted(len(found.absent), "word"), some_of(found.absent)
        )
    return [term.text for term in found.terms]
