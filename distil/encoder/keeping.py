"""Let the steps of one command share a loaded model."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

Loaded = TypeVar("Loaded")

_last: ContextVar[dict[Hashable, tuple[Any, Any]]] = ContextVar("last_loaded")


@contextmanager
def keeping_models(models: dict[Hashable, tuple[Any, Any]]) -> Iterator[None]:
    """Keep what is loaded inside the block in `models`, and reuse what is there."""
    token = _last.set(models)
    try:
        yield
    finally:
        _last.reset(token)


def kept(load: Callable[..., Loaded], *arguments: Any) -> Loaded:
    """Return `load(*arguments)`. Within `keeping_models`, reuse the function's last result if it fits."""
    last = _last.get({})
    if load not in last or last[load][0] != arguments:
        last.pop(load, None)  # First, so that two models are never in memory at once.
        last[load] = arguments, load(*arguments)
    return cast(Loaded, last[load][1])
