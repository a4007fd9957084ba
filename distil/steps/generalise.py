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
from wordstill.distil.options import Epochs
from wordstill.distil.steps.refine import Refinement
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Normalise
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
        values = unit(tokens.values) if self.values().get("normalise") else tokens.values
        moved = generalise(values, np.array(list(counts.values())), self.scheme, self.move)
        return Vectors(list(counts), moved)

    def move(self, links: Links) -> Matrix:
        """Draw the linked vectors together."""
        return retrofit(links, self.epochs)


class Paragram(paragram.Paragram, Retrofit):
    """Draw each word's token vectors together, and away from other words', by PARAGRAM."""

    method = "paragram"

    normalise: Normalise = False
