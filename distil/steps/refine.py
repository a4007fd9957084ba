"""Define the base of the steps that make a space from one other."""

from collections.abc import Sequence

from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.vectors import Vectors
from wordstill.distil.steps.alignment import Alignment
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Step, require_vectors_in


class Refinement(Step):
    """A method of `distil refine`."""

    kind = "refine"

    def check(self, inputs: Sequence[Input]) -> None:
        """Require one input, with vectors."""
        if len(inputs) != 1:
            raise InputError(
                f"{self.method} takes one space, and all its words. To join several, use `combine`."
            )
        require_vectors_in(inputs)

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Return new vectors for words of the first input."""
        raise NotImplementedError

    def fill(self, run: Run, draft: Draft) -> None:
        """Store the refined vectors, with the input's frequencies and sentences."""
        words, values = self.refine(run, draft)
        Alignment(draft.inputs[:1], words, [list(words)]).write(draft, values)
