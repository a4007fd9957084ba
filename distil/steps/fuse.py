"""Merge thesauri entry by entry, in SQL (Ferret 2022, section 4)."""

from collections.abc import Sequence
from typing import Annotated

from wordstill.db import sqlfile
from wordstill.db.console.messages import log
from wordstill.db.console.progress import in_steps
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.settings import Setting
from wordstill.db.spaces import Space
from wordstill.distil.steps.alignment import align
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Step
from wordstill.distil.thesaurus.entries import DEEPEST, fill_thesaurus, new_thesaurus

WORDS_PER_STATEMENT = 500


class Fusion(Step):
    """A method of `distil fuse`, which makes a thesaurus with no vectors. `sql/fuse.sql` has its formula."""

    kind = "fuse"
    why_cannot_add_words = "makes a fused thesaurus, which has no vectors to place a word among"
    changes_inputs = True

    depth: Annotated[int, Setting("Neighbours to read from each space, and to keep.", 1, DEEPEST)] = 100

    def check(self, inputs: Sequence[Input]) -> None:
        """Require two or more inputs."""
        if len(inputs) < 2:
            raise InputError("Fusion needs two or more spaces. `query spaces` lists them.")

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Keep the words that any input has."""
        return any(is_in_input)

    def fill(self, run: Run, draft: Draft) -> None:
        """Merge the inputs' entries. An input whose thesaurus is too shallow is first given a deeper one."""
        for space in draft.inputs:
            if (space.thesaurus_depth or 0) < min(self.depth, max(space.words - 1, 1)):
                self._deepen(run, space)
        aligned = align(run.connection, draft.inputs, keep_all=True)
        aligned.hand_down(draft)
        run.connection.execute(
            "CREATE INDEX ON pg_temp.aligned (word); CREATE INDEX ON pg_temp.aligned (input, spelling)"
        )
        with new_thesaurus(run.connection, draft.id, self.depth) as thesaurus_id:
            values = {"build": thesaurus_id, "method": self.method, "depth": self.depth}
            for words in in_steps("Fusing", aligned.words, WORDS_PER_STATEMENT):
                sqlfile.load(__file__, "fuse").run(run.connection, values | {"words": words})

    def _deepen(self, run: Run, space: Space) -> None:
        if space.dimensions is None:
            raise InputError(
                f"{space.name} lists {space.thesaurus_depth} neighbours of a word. Lower --depth."
            )
        log.info("%s needs a thesaurus of %d neighbours first.", space.name, self.depth)
        fill_thesaurus(run.store, space, self.depth)


class CombSum(Fusion):
    """Merge thesauri by adding up each neighbour's scaled scores."""

    method = "combsum"


class Borda(Fusion):
    """Merge thesauri by adding up points for each neighbour's ranks."""

    method = "borda"


class ReciprocalRank(Fusion):
    """Merge thesauri by adding up each neighbour's reciprocal ranks."""

    method = "rrf"
