"""Read and write the recipe that is stored with each space."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

ENCODE, IMPORT = "encode", "import"
SEARCH_INDEX = "index"  # The `source` of a space that holds a search index's query vectors.


class Input(NamedTuple):
    """A space that a step reads, with the recipe that it had at the time."""

    name: str
    recipe: "StoredRecipe"


class NamedRecipe(NamedTuple):
    """One of the recipes that come with Wordstill. Its edition rises when a release improves it."""

    name: str
    edition: int


@dataclass(frozen=True, kw_only=True)
class StoredRecipe:
    """Everything that decided what a space holds. A space is up to date if it has the recipe that is planned.

    It includes the recipes of its inputs, so it outlives them. In the store it is one JSON object, whose keys
    are these fields and the step's settings. Releases compare that JSON, so it must not change.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)  # What the user can choose.
    inputs: tuple[Input, ...] = ()
    step: str | None = None  # refine, combine, baseline or fuse
    method: str | None = None
    # What the step found when it ran.
    corpus_revision: int | None = None
    lexicon_revisions: Mapping[str, int] | None = None
    model_revision: str | None = None
    topic_model: Mapping[str, Any] | None = None
    strategy_sql: Mapping[str, str] | None = None  # Only for the user's own strategies.
    forms_digest: str | None = None
    # Where imported vectors came from.
    source: str | None = None
    path: str | None = None
    digest: str | None = None

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "StoredRecipe":
        """Read the JSON of a space or of an evaluation."""
        settings = dict(stored)
        facts = {key: settings.pop(key) for key in _FACTS if key in settings}
        inputs = [
            Input(one["space"], StoredRecipe.from_json(one["recipe"])) for one in settings.pop("from", ())
        ]
        return StoredRecipe(settings=settings, inputs=tuple(inputs), **facts)

    def to_json(self) -> dict[str, Any]:
        """Return the JSON to store."""
        stored = {key: value for key in _FACTS if (value := getattr(self, key)) is not None}
        if self.inputs:
            stored["from"] = [{"space": name, "recipe": recipe.to_json()} for name, recipe in self.inputs]
        return stored | dict(self.settings)

    @property
    def kind(self) -> str:
        """The kind of step: import, encode, refine, combine, baseline or fuse."""
        return IMPORT if self.source else self.step or ENCODE

    @property
    def corpus(self) -> str | None:
        """The corpus that this step reads itself, if any."""
        return None if self.inputs else self.settings.get("corpus")

    @property
    def has_vectors(self) -> bool:
        """Whether the space has vectors, and not only a thesaurus."""
        return self.kind != "fuse"

    @property
    def has_every_word(self) -> bool:
        """Whether the space was made from all the terms of a corpus that have enough uses."""
        return any(
            step.settings.keys() & {"min_count", "top", "words"} == {"min_count"} for step in self.steps()
        )

    @property
    def model_revisions(self) -> dict[str, str]:
        """The revision of each model that the space was made with, less the label of any later modules."""
        return {
            step.settings["model"]: step.model_revision.partition("+")[0]
            for step in self.steps()
            if step.model_revision and not step.inputs
        }

    def steps(self) -> Iterator["StoredRecipe"]:
        """Yield this recipe, and then those of all the spaces that it was made from."""
        yield self
        for _, recipe in self.inputs:
            yield from recipe.steps()

    def differences(self, other: "StoredRecipe") -> set[str]:
        """Name what differs from `other`, in this step or in an earlier one."""
        if self.step != other.step or len(self.inputs) != len(other.inputs):
            return {"its steps"}
        ours, theirs = self.to_json(), other.to_json()
        keys = {key for key in ours | theirs if key != "from" and ours.get(key) != theirs.get(key)}
        for old, new in zip(self.inputs, other.inputs, strict=True):
            keys |= old.recipe.differences(new.recipe) if old.name == new.name else {"its inputs"}
        return keys


_FACTS = [one.name for one in fields(StoredRecipe) if one.name not in ("settings", "inputs")]
