"""Define the steps that learn a transform, and store that so that further words can be placed."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, ClassVar, Protocol, get_type_hints

import numpy as np

from wordstill.db.connection import Connection
from wordstill.db.drafts import Draft
from wordstill.db.spaces import Space, spellings_in
from wordstill.db.vectors import Matrix
from wordstill.distil.methods.linear import LinearMap
from wordstill.distil.steps.alignment import Alignment
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Step

ROTATION = "rotation"  # The array by which a space was turned onto the one that it replaced.


class Transform(Protocol):
    """What a step learned: a dataclass of arrays, numbers and other such dataclasses.

    The names of its fields are part of the store's format.
    """

    def __call__(self, inputs: Sequence[Matrix]) -> Matrix:
        """Map one matrix for each input space to rows of the new space."""


class TransformStep(Step):
    """A step that learns a transform from the vectors of its inputs, and so can place any further word."""

    why_cannot_add_words = None
    transform_type: ClassVar[type] = LinearMap

    def fit(self, inputs: list[Matrix]) -> Transform:
        """Learn the transform from one matrix for each input, with zeros for the words that it lacks."""
        raise NotImplementedError

    def place(self, draft: Draft, transform: Transform, words: list[str], inputs: list[Matrix]) -> Matrix:
        """Return the vectors of further words of a draft, given their vectors in its inputs."""
        return transform(inputs)

    def load_transform(self, space: Space) -> Transform:
        """Return the transform that this step stored with `space`."""
        transform: Transform = _from_arrays(self.transform_type, load_arrays(space))
        return transform

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Apply the stored transform to the words' vectors in the inputs."""
        spellings = [spellings_in(run.connection, one, words) for one in draft.inputs]
        aligned = Alignment(draft.inputs, words, spellings).where(self.keeps)
        if aligned.words:
            inputs = aligned.vectors(run.connection)
            aligned.write(draft, self.place(draft, self.load_transform(space), aligned.words, inputs))


def store_transform(draft: Draft, transform: Transform) -> None:
    """Store each of the transform's fields as an array."""
    store_arrays(draft.connection, draft.id, _as_arrays(transform))


def store_arrays(connection: Connection, space_id: int, arrays: Iterable[tuple[str, Any]]) -> None:
    """Store named arrays with a space or a draft, in place of any that have their names."""
    upsert = (
        "INSERT INTO wordstill.transform VALUES (%s, %s, %b) "
        "ON CONFLICT (space_id, name) DO UPDATE SET content = excluded.content"
    )
    for name, value in arrays:
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        connection.execute(upsert, [space_id, name, buffer.getvalue()])


def load_arrays(space: Space, names: Sequence[str] | None = None) -> dict[str, Any]:
    """Return the arrays that were stored with a space, by name: all, or those of `names` that it has."""
    stored = (
        "SELECT name, content FROM wordstill.transform WHERE space_id = %s AND (name = ANY (%s)) IS NOT FALSE"
    )
    found = space.connection.execute(stored, [space.id, names and list(names)], binary=True)
    arrays = ((name, np.load(io.BytesIO(content), allow_pickle=False)) for name, content in found)
    return {name: array if array.ndim else array.item() for name, array in arrays}


def _as_arrays(transform: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(transform):
        if is_dataclass(value := getattr(transform, field.name)):
            yield from _as_arrays(value, f"{prefix}{field.name}.")
        elif value is not None:
            yield prefix + field.name, value


def _from_arrays(kind: Any, arrays: dict[str, Any], prefix: str = "") -> Any:
    values = {}
    for name, hint in get_type_hints(kind).items():
        if is_dataclass(hint):
            values[name] = _from_arrays(hint, arrays, f"{prefix}{name}.")
        elif prefix + name in arrays:
            values[name] = arrays[prefix + name]
    return kind(**values)
