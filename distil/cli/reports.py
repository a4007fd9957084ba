"""What the `distil` commands say when they finish."""

from wordstill.db.console.commands import log, suggest
from wordstill.db.console.progress import counted, duration
from wordstill.db.spaces import find_space, words_in
from wordstill.db.store import Store


def report_space(store: Store, name: str, words: int, seconds: float | None) -> None:
    """`seconds` is None if nothing was built."""
    if seconds is None:
        log.info("The space %s already has this recipe. There is nothing to do.", name)
    else:
        dimensions = find_space(store.connection, name).dimensions
        size = counted(words, "word") + (f" of {counted(dimensions, 'dimension')}" if dimensions else "")
        log.info("Built the space %s, with %s, in %s.", name, size, duration(seconds))
    suggest_look_up(store, name)


def suggest_look_up(store: Store, space: str) -> None:
    command = "senses" if "topic_model" in find_space(store.connection, space).recipe else "thesaurus"
    suggest("query", command, *words_in(store.connection, space, 1), "--space", space)
