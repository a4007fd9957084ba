"""Combine a language model's spaces with a corpus's, by Bayes' rule. The default recipe ends with this."""

from collections.abc import Sequence
from dataclasses import replace

from wordstill.db.drafts import Draft
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.spaces import support_words, words_in
from wordstill.distil.methods.grounding import Grounding, fit_grounding
from wordstill.distil.steps.alignment import align_to
from wordstill.distil.steps.combine import Combination, Ridge, Weights, check_weights
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.distil.steps.transforms import store_transform

_REPEATED = ("corpus", "top", "strategy", "params", "n", "seed", "model")


class Ground(Combination):
    """Merge the model's vectors with the corpus's, trusting the model where the corpus agrees.

    The last input is the corpus's space, and decides which words there are.
    """

    method = "ground"
    transform_type = Grounding

    weights: Weights | None = None
    dimensions: Dimensions = 512
    ridge: Ridge = 1.0

    def check(self, inputs: Sequence[Input]) -> None:
        """Also require a weight for each of the model's spaces, if there are any."""
        super().check(inputs)
        check_weights(self.weights, len(inputs) - 1, "model's spaces")

    def recipe(self, run: Run, inputs: Sequence[Input]) -> StoredRecipe:
        """Repeat the first input's main settings, which programs read from the recipe of a plain run."""
        first = inputs[0].recipe
        repeated = {name: value for name, value in first.settings.items() if name in _REPEATED}
        return replace(
            super().recipe(run, inputs),
            settings=repeated | self.values(),
            corpus_revision=first.corpus_revision,
            model_revision=first.model_revision,
        )

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Keep the words that the corpus's space has."""
        return is_in_input[-1]

    def fill(self, run: Run, draft: Draft) -> None:
        """Fit on all the corpus's words, and store those that are not just support words."""
        aligned = align_to(run.connection, draft.inputs, words_in(run.connection, draft.inputs[-1].name))
        weights = self.weights or [1] * (len(draft.inputs) - 1)
        matrices = aligned.vectors(run.connection)
        transform, values = fit_grounding(matrices, weights, dimensions=self.dimensions, ridge=self.ridge)
        store_transform(draft, transform)
        support = support_words(run.connection, draft.inputs[-1])
        rows = [row for row, word in enumerate(aligned.words) if word not in support]
        aligned.only(rows).write(draft, values[rows])
