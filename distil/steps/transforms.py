"""Store what a step learned, and load it to place further words."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Draft, Space, find_space
from wordstill.db.store import Store
from wordstill.distil.methods.blend import Blend
from wordstill.distil.methods.grounding import Grounding
from wordstill.distil.methods.linear import LinearMap

Transform = LinearMap | Blend | Grounding


def store_transform(draft: Draft, transform: Transform) -> None:
    """Each field is one array. Their names are thus part of the store's format."""
    store_arrays(draft, _arrays(transform))


def store_arrays(draft: Draft, arrays: Iterable[tuple[str, Any]]) -> None:
    rows = ((draft.id, name, _as_npy(value)) for name, value in arrays)
    columns = {"space_id": "int4", "name": "text", "content": "bytea"}
    bulk.copy_rows(draft.connection, "wordstill.transform", columns, rows)


def load_arrays(connection: Connection, space: Space) -> dict[str, Any]:
    stored = "SELECT name, content FROM wordstill.transform WHERE space_id = %s"
    return {name: _from_npy(content) for name, content in connection.execute(stored, [space.id], binary=True)}


def load_transform(store: Store, space: str | None = None) -> Transform:
    """A function from a list of matrices, one for each of the space's inputs, to rows of the space."""
    found = find_space(store.connection, space)
    if not found.inputs or not (values := load_arrays(store.connection, found)):
        raise NotFound(
            f"The space {found.name} has no transform. Only `distil combine` and the linear methods of "
            "`distil refine` learn one."
        )
    if found.recipe["method"] == "ground":
        for part in ("model", "corpus", "result"):
            own = [name for name in values if name.startswith(f"{part}.")]
            values[part] = LinearMap(**{name.partition(".")[2]: values.pop(name) for name in own})
        return Grounding(**values)
    return Blend(**values) if found.recipe["method"] == "blend" else LinearMap(**values)


def _arrays(transform: Transform) -> Iterator[tuple[str, Any]]:
    for field in fields(transform):
        if isinstance(value := getattr(transform, field.name), LinearMap):
            yield from ((f"{field.name}.{name}", array) for name, array in _arrays(value))
        elif value is not None:
            yield field.name, value


def _as_npy(value: Any) -> bytes:
    np.save(buffer := io.BytesIO(), value, allow_pickle=False)
    return buffer.getvalue()


def _from_npy(content: bytes) -> Any:
    array = np.load(io.BytesIO(content), allow_pickle=False)
    return array if array.ndim else array.item()
