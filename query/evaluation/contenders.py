"""List what a classifier is trained on: a space, a mix of spaces, or a space's topic vectors."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordstill.db.connection import Connection, column
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.spaces import Space, all_spaces, find_space, require_vectors
from wordstill.db.vectors import Matrix, read_topic_vectors
from wordstill.query.evaluation.settings import Settings
from wordstill.query.evaluation.shared_words import SharedWords


class Contender(NamedTuple):
    """One set of features to score."""

    name: str
    spaces: Sequence[Space]
    topics: Sequence[int] = ()

    @property
    def recipe(self) -> StoredRecipe:
        """The recipe to store with its results."""
        if len(self.spaces) == 1:
            return self.spaces[0].recipe
        return StoredRecipe(inputs=tuple(Input(space.name, space.recipe) for space in self.spaces))

    def features(self, shared: SharedWords) -> Matrix:
        """Return its vectors, in the shape (words, sources, dimensions)."""
        if not self.topics:
            return np.stack([shared.vectors(require_vectors(space)) for space in self.spaces], 1)
        (space,) = self.spaces
        keys, stored = read_topic_vectors(space.connection, space.id, space.dimensions or 0)
        place = {(word, topic): row for row, (word, topic, _) in enumerate(keys)}
        rows = np.array([[place.get((w, t), -1) for t in self.topics] for w in shared.spellings[space.id]])
        values: Matrix = stored[rows]
        values[rows < 0] = 0
        # A word with no topic has only its ordinary vector, which any mix then leaves as it is.
        bare = (rows < 0).all(1)
        values[bare] = shared.vectors(space)[bare, None]
        return values


def contenders(connection: Connection, spaces: Sequence[Space], settings: Settings) -> list[Contender]:
    """Return a contender for each space, and those that --topic-weights and --mix ask for."""
    found = [Contender(space.name, [space]) for space in spaces]
    if settings.topic_weights:
        query = "SELECT DISTINCT topic FROM wordstill.topic_vector WHERE space_id = %s ORDER BY topic"
        weighted = [
            Contender(f"topics({space.name})", [space], topics)
            for space in spaces
            if (topics := column(connection, query, [space.id]))
        ]
        if not weighted:
            raise InputError(
                "--topic-weights needs a space built with `distil run --strategy topic`. Name one."
            )
        found += weighted
    if settings.mix:
        found.append(Contender(f"mix({', '.join(settings.mix)})", _mixed(connection, settings.mix)))
    return found


def _mixed(connection: Connection, names: Sequence[str]) -> list[Space]:
    if len(names) == 1:
        layer = re.compile(rf"{re.escape(names[0])}-layer\d+")
        layers = [space for space in all_spaces(connection) if layer.fullmatch(space.name)]
        if len(layers) < 2:
            raise InputError(
                f"There are no spaces {names[0]}-layerN to mix. Build them with `distil run --encoding all`, "
                "or give --mix once for each space."
            )
        return sorted(layers, key=lambda space: (len(space.name), space.name))
    spaces = [require_vectors(find_space(connection, name)) for name in names]
    if len(widths := {space.dimensions or 0 for space in spaces}) > 1:
        raise InputError(f"--mix needs spaces of one width, not {sorted(widths)}. Use layers of one model.")
    return spaces
