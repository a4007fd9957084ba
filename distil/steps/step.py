"""Define what every step has, and the settings that several methods share."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.settings import Setting, Settings
from wordstill.db.spaces import Space
from wordstill.db.vector_tables import WIDEST_STORED
from wordstill.distil.steps.run import Run

Dimensions = Annotated[int, Setting("The most dimensions to keep.", 1, WIDEST_STORED)]
Normalise = Annotated[bool, Setting("Scale each input vector to length 1 first.")]
Whitening = Annotated[float, Setting("How far to even out the axes, from 0 (not) to 1 (fully).", 0, 1)]


class Step(Settings):
    """One way to make a space. Each method is a subclass, whose docstring starts with what it does.

    Its fields are its flags, its TOML keys and the keys of its stored recipe. Printed recipes rely on their
    defaults, so a released default must not change.
    """

    kind: ClassVar[str]  # The command and the TOML key: refine, combine, baseline or fuse.
    method: ClassVar[str]
    why_cannot_add_words: ClassVar[str | None] = "does not keep what it learned"
    # Whether `fill` writes to its inputs, as by giving them a thesaurus.
    changes_inputs: ClassVar[bool] = False
    # Whether each fit finds axes of its own. Such a space is rotated onto the one that it replaces.
    has_arbitrary_axes: ClassVar[bool] = False

    def check(self, inputs: Sequence[Input]) -> None:
        """Raise an error, before any work, if the inputs do not suit the step or its settings."""

    def recipe(self, run: Run, inputs: Sequence[Input]) -> StoredRecipe:
        """Return the recipe to store with the space."""
        return StoredRecipe(step=self.kind, method=self.method, settings=self.values(), inputs=tuple(inputs))

    def fill(self, run: Run, draft: Draft) -> None:
        """Give the draft its words and vectors. It may also write a thesaurus, in place of that by cosine."""
        raise NotImplementedError

    def add_words(self, run: Run, draft: Draft, space: Space, words: list[str]) -> None:
        """Fill the draft with new words, placed by what the step learned when it built `space`."""
        raise InputError(f"No word can be added to {space.name}: {self.method} {self.why_cannot_add_words}.")

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Tell whether a word gets a vector, given which of the inputs have it."""
        return all(is_in_input)

    def accepts(self, run: Run, space: Space) -> bool:
        """Tell whether a space that already has this step's recipe may stay as it is."""
        return True

    def summary(self, run: Run) -> str:
        """Say in a few words what the step will do."""
        return self.purpose()

    @classmethod
    def purpose(cls) -> str:
        """Return the first line of the method's docstring."""
        return (cls.__doc__ or cls.method).partition("\n")[0]


def require_vectors_in(inputs: Sequence[Input]) -> None:
    """Raise an error if an input has only a thesaurus."""
    for name, recipe in inputs:
        if not recipe.has_vectors:
            raise InputError(f"{name} is a fused thesaurus, and has no vectors. Use one of its inputs.")
