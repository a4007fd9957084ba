"""Define the base of the steps that make one space from several."""

from collections.abc import Sequence
from typing import Annotated, Literal

from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.distil.steps.alignment import align
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import require_vectors_in
from wordstill.distil.steps.transforms import TransformStep, store_transform

Missing = Annotated[Literal["drop", "keep"], Setting("What to do with the words that a space lacks.")]
Ridge = Annotated[float, Setting("The penalty on the weights of the ridge regression.", 1e-6, 10**9)]
Weights = Annotated[Sequence[float], Setting("One for each space, as in 2,1.", 0, 10**6)]


class Combination(TransformStep):
    """A method of `distil combine`. A subclass needs only its `method`, its settings and `fit`."""

    kind = "combine"

    def check(self, inputs: Sequence[Input]) -> None:
        """Require two or more inputs, with vectors."""
        if len(inputs) < 2:
            raise InputError("Combining needs two or more spaces. `query spaces` lists them.")
        require_vectors_in(inputs)

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Keep the words that every input has or, with the setting `missing = "keep"`, that any has."""
        return any(is_in_input) if self._keeps_all else all(is_in_input)

    def fill(self, run: Run, draft: Draft) -> None:
        """Match the inputs' words, learn the transform, and store it with its result."""
        aligned = align(run.connection, draft.inputs, keep_all=self._keeps_all)
        matrices = aligned.vectors(run.connection)
        transform = self.fit(matrices)
        store_transform(draft, transform)
        aligned.write(draft, transform(matrices))

    @property
    def _keeps_all(self) -> bool:
        return self.values().get("missing") == "keep"


def check_weights(weights: Sequence[float] | None, count: int, spaces: str = "spaces") -> None:
    """Raise an error unless the weights, if given, are `count` numbers and not all 0."""
    if weights is not None and (len(weights) != count or not any(weights)):
        raise InputError(f"--weights needs one number for each of the {spaces} ({count}), not all 0.")
