"""Refine a space by keeping some of its words."""

import logging
from collections.abc import Sequence

from wordstill.db.console.progress import counted, some_of
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.spaces import spellings_in, words_in
from wordstill.db.vectors import Vectors, read_vectors
from wordstill.distil.options import Words
from wordstill.distil.steps.refine import Refinement
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import require_vectors_in

log = logging.getLogger(__name__)


class Restrict(Refinement):
    """Keep only the words of a list, or of a second space."""

    method = "restrict"
    why_cannot_add_words = "keeps only the words of a list"

    words: Words | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.words is not None:
            object.__setattr__(self, "words", sorted(set(self.words)))

    def check(self, inputs: Sequence[Input]) -> None:
        """Require either a list or a second input."""
        if len(inputs) + bool(self.words) != 2:
            raise InputError(
                "The method restrict needs the words to keep. Give --words FILE or --words-of SPACE."
            )
        require_vectors_in(inputs[:1])

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Tell whether a further word would get a vector. A list admits none."""
        return not self.words and all(is_in_input)

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Return the vectors of the words to keep."""
        space, words = draft.inputs[0], list(self.words or words_in(run.connection, draft.inputs[1].name))
        spellings = spellings_in(run.connection, space, words)
        absent = [word for word, spelling in zip(words, spellings, strict=True) if spelling is None]
        if len(absent) == len(words):
            raise InputError(
                f"{space.name} has none of the listed words ({some_of(words, 5)}). Check the list."
            )
        if absent:
            log.warning("%s lacks %s: %s.", space.name, counted(len(absent), "listed word"), some_of(absent))
        return read_vectors(run.connection, space, list(filter(None, spellings)))
