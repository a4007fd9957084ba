"""Refine a space by drawing each word's token vectors together (Ferret 2022)."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import ENCODE, Input
from wordstill.db.settings import Setting
from wordstill.db.vectors import Matrix, Vectors, unit
from wordstill.distil.methods import paragram
from wordstill.distil.methods.generalisation import Links, generalise, retrofit
from wordstill.distil.options import Seed
from wordstill.distil.steps.refine import Refinement
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Batch, Epochs, Normalise, Rate
from wordstill.distil.steps.stored_vectors import read_token_vectors

log = logging.getLogger(__name__)


class Retrofit(Refinement):
    """Draw each word's token vectors together by retrofitting."""

    method = "retrofit"
    why_cannot_add_words = "moves the token vectors of all its words together"

    scheme: Annotated[
        Literal["agg+gen-agg", "agg+gen-all", "gen+agg"], Setting("Which vectors are linked.")
    ] = "agg+gen-agg"
    epochs: Epochs = 50

    def check(self, inputs: Sequence[Input]) -> None:
        """Require an input that was pooled from token vectors."""
        super().check(inputs)
        name, recipe = inputs[0]
        if recipe.kind != ENCODE:
            pooled = [one.name for step in recipe.steps() for one in step.inputs if one.recipe.kind == ENCODE]
            example = f", such as {pooled[0]}" if pooled else ""
            raise InputError(
                f"{self.method} moves token vectors, and {name} is not pooled from any. "
                f"Name a space that is{example}, or choose another --method."
            )

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Move the input's token vectors, and return one vector for each word."""
        tokens = read_token_vectors(run.connection, draft.inputs[0])
        counts = Counter(tokens.words)
        if len(counts) == len(tokens.words):
            log.warning("Each word of %s has one token vector, so none will move.", draft.inputs[0].name)
        moved = generalise(
            self._scaled(tokens.values), np.array(list(counts.values())), self.scheme, self._move
        )
        return Vectors(list(counts), moved)

    def _scaled(self, tokens: Matrix) -> Matrix:
        return tokens

    def _move(self, links: Links) -> Matrix:
        return retrofit(links, self.epochs)


class Paragram(Retrofit):
    """Draw each word's token vectors together, and away from other words', by PARAGRAM."""

    method = "paragram"

    normalise: Normalise = False
    batch: Batch = 128
    margin: Annotated[float, Setting("By how much a pair should beat a negative.", 0, 2)] = 0.6
    regularisation: Annotated[float, Setting("The pull back to the starting vectors.", 0, 1000)] = 1e-9
    rate: Rate = 0.05
    seed: Seed = 0

    def _scaled(self, tokens: Matrix) -> Matrix:
        return unit(tokens) if self.normalise else tokens

    def _move(self, links: Links) -> Matrix:
        return paragram.Paragram(**self.values(without=["scheme", "normalise"]))(links)
