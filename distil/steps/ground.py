"""Combine a language model's spaces with a corpus's, by Bayes' rule."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from wordstill.db.bulk import Integers, batched
from wordstill.db.console.progress import progress
from wordstill.db.drafts import Draft
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.spaces import Space, support_words, words_in
from wordstill.db.vectors import Matrix, Vectors
from wordstill.distil.methods.grounding import Grounding
from wordstill.distil.methods.sampling import ranks_to_fit
from wordstill.distil.steps.alignment import align_to
from wordstill.distil.steps.combine import Combination, Ridge, Weights, check_weights
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.distil.steps.transforms import Transform, load_arrays, store_arrays, store_transform
from wordstill.distil.vocabulary.unchanged import FEWEST_UNCHANGED

MOST_FITTED_WORDS = 16_000
WORDS_PER_BATCH = 10_000
_REPEATED = ("corpus", "top", "strategy", "params", "n", "seed", "model")


class Ground(Combination):
    """Merge the model's vectors with the corpus's, trusting the model where the corpus agrees.

    The last input is the corpus's space, and decides which words there are.
    """

    method = "ground"
    transform_type: ClassVar[type[Grounding]] = Grounding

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
        """Ground the corpus's words, and store those that are not just support words.

        A large vocabulary is fitted on a sample. Its update keeps the fit, unless many words have changed.
        """
        connection = run.connection
        aligned = align_to(connection, draft.inputs, words_in(connection, draft.inputs[-1].name))
        support = support_words(connection, draft.inputs[-1])
        is_wanted = np.array([word not in support for word in aligned.words])
        aligned.only(np.flatnonzero(is_wanted).tolist()).hand_down(draft)

        def write(places: Integers, values: Matrix) -> None:
            wanted = is_wanted[places]
            draft.write_vectors(Vectors([aligned.words[place] for place in places[wanted]], values[wanted]))

        digests = aligned.digests(connection)
        earlier, done = self._unchanged(run, draft, digests)
        if earlier:
            transform = self.load_transform(earlier)
            draft.copy_vectors(earlier, [aligned.words[place] for place in done[is_wanted[done]]])
        else:
            done = ranks_to_fit(len(aligned.words), MOST_FITTED_WORDS)
            some = aligned.only(done.tolist())
            transform, values = self._fit(draft, some.words, some.vectors(connection))
            write(done, values)
        others = np.setdiff1d(np.flatnonzero(is_wanted), done)
        with progress("Grounding", len(others), "words") as advance:
            for places in batched(others, WORDS_PER_BATCH):
                some = aligned.only(places.tolist())
                write(places, self.place(draft, transform, some.words, some.vectors(connection)))
                advance(len(places))
        store_transform(draft, transform)
        store_arrays(draft, [("digests", digests[is_wanted])])

    def place(self, draft: Draft, transform: Transform, words: list[str], inputs: list[Matrix]) -> Matrix:
        """Apply the grounding, with each word's own share for the corpus."""
        assert isinstance(transform, Grounding)
        return transform(inputs, self.shares(draft, words))

    def shares(self, draft: Draft, words: list[str]) -> Matrix | None:
        """Return the corpus's least share of each word's vector, if the method sets one."""
        return None

    def count_models(self, inputs: Sequence[Input]) -> int:
        """Return how many of the inputs are the model's."""
        return len(inputs) - 1

    def _fit(self, draft: Draft, words: list[str], inputs: list[Matrix]) -> tuple[Transform, Matrix]:
        """Fit on some words of a draft. Return the transform, and their vectors."""
        weights = [*(self.weights or ()), *[1] * len(inputs)][: len(inputs)]  # 1 where none is given.
        models, shares = self.count_models(draft.recipe.inputs), self.shares(draft, words)
        return self.transform_type.fit(
            inputs, weights, shares, model_inputs=models, dimensions=self.dimensions, ridge=self.ridge
        )

    def _unchanged(self, run: Run, draft: Draft, digests: Integers) -> tuple[Space | None, Integers]:
        """Return the space whose fit an update may keep, if any, and the words whose inputs it had too."""
        earlier = draft.previous
        # In a small fit each word weighs so much that it must be left out of its own evidence.
        if run.reuse and earlier and len(digests) > MOST_FITTED_WORDS:
            is_same_step = earlier.recipe.method == self.method
            is_same_step &= self.values().items() <= earlier.recipe.settings.items()
            same = np.flatnonzero(np.isin(digests, load_arrays(earlier).get("digests", [])))
            if is_same_step and len(same) >= FEWEST_UNCHANGED * len(digests):
                return earlier, same
        return None, np.arange(0)
