"""Combine a language model's spaces with a corpus's, by Bayes' rule. The default recipe ends with `weigh`.

`weigh` also gives the corpus more weight in the field's own words. A word that a corpus uses far more than
general language does is mostly a term of its field, and often has a meaning of its own there: heap, page,
vacuum. A word that the model does not know at all is found as in `grounding`.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, ClassVar, Literal

import numpy as np
import scipy

from wordstill.db.bulk import Integers, batched
from wordstill.db.console.progress import progress
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input, StoredRecipe
from wordstill.db.spaces import Space, support_words, words_in
from wordstill.db.vectors import Matrix, Vectors
from wordstill.distil.methods.grounding import Grounding
from wordstill.distil.methods.sampling import ranks_to_fit
from wordstill.distil.options import PAIRS
from wordstill.distil.steps.alignment import align_to
from wordstill.distil.steps.combine import Combination, Ridge, Weights, check_weights
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions
from wordstill.distil.steps.transforms import Transform, load_arrays, store_arrays, store_transform
from wordstill.distil.vocabulary.keyness import keyness_and_frequencies
from wordstill.distil.vocabulary.unchanged import FEWEST_UNCHANGED

MOST_FITTED_WORDS = 16_000
WORDS_PER_BATCH = 10_000
_REPEATED = ("corpus", "top", "strategy", "params", "n", "seed", "model")

LEAST_SHARE, MOST_SHARE = 0.15, 0.6  # The corpus's, of a cosine.
MIDDLE_KEYNESS, STEEPNESS = 1.5, 2
HALF_RELIABLE_USES = 5


class Ground(Combination):
    """Merge the model's vectors with the corpus's, trusting the model where the corpus agrees.

    The last input is the corpus's space, and decides which words there are.
    """

    method = "ground"
    has_arbitrary_axes = True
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
            draft.kept = frozenset(aligned.words[place] for place in done[is_wanted[done]])
        else:
            done = ranks_to_fit(len(aligned.words), MOST_FITTED_WORDS)
            some = aligned.only(done.tolist())
            transform, values = self._fit(draft, some.words, some.vectors(connection))
            store_transform(draft, transform)
            write(done, values)
        others = np.setdiff1d(np.flatnonzero(is_wanted), done)
        with progress("Grounding", len(others), "words") as advance:
            for places in batched(others, WORDS_PER_BATCH):
                some = aligned.only(places.tolist())
                write(places, self.place(draft, transform, some.words, some.vectors(connection)))
                advance(len(places))
        store_arrays(connection, draft.id, [("digests", digests[is_wanted])])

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
            same = np.flatnonzero(np.isin(digests, load_arrays(earlier, ["digests"]).get("digests", [])))
            if is_same_step and len(same) >= FEWEST_UNCHANGED * len(digests):
                return earlier, same
        return None, np.arange(0)


def corpus_shares(keyness: Matrix, frequencies: Matrix) -> Matrix:
    """Return how much each word should follow the corpus. NaN stands for what is unknown.

    Keyness is the log of how many times commoner the word is in the corpus than in general language.
    """
    is_term = scipy.special.expit(STEEPNESS * np.nan_to_num(keyness - MIDDLE_KEYNESS))
    reliability = np.nan_to_num(frequencies / (frequencies + HALF_RELIABLE_USES), nan=1)
    return np.asarray(LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * is_term * reliability, np.float32)


class Weighing(Grounding):
    """A grounding that is given each word's `corpus_shares`."""

    least_share = LEAST_SHARE


class Weigh(Ground):
    """Merge the model's vectors with the corpus's, following the corpus in the words typical of it.

    The model's spaces come first. The last input is the corpus's, as is any baseline just before it.
    """

    method = "weigh"
    transform_type = Weighing

    judge: Annotated[
        int | Literal["auto"] | None, replace(PAIRS, help="Judge the entries, asking a model about N pairs.")
    ] = None

    def check(self, inputs: Sequence[Input]) -> None:
        """Require a weight for each input, if there are any, and one above 0 on each side."""
        Combination.check(self, inputs)  # `Ground` would ask for one weight fewer.
        check_weights(self.weights, len(inputs))
        models = self.count_models(inputs)
        if self.weights and not (any(self.weights[:models]) and any(self.weights[models:])):
            raise InputError("--weights needs a number above 0 for a model's space, and one for a corpus's.")

    def shares(self, draft: Draft, words: list[str]) -> Matrix:
        """Give the corpus a larger share of the words that are typical of it."""
        return corpus_shares(*keyness_and_frequencies(draft.connection, draft.inputs[-1], words))

    def count_models(self, inputs: Sequence[Input]) -> int:
        """Count the inputs before the corpus's, which are the last and any baselines just before it."""
        baselines = takewhile(lambda one: one.recipe.kind == "baseline", reversed(inputs[1:-1]))
        return len(inputs) - 1 - len(list(baselines))
