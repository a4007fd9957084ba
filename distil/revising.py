"""Change a published space in place, searching and judging only the words that the change touches."""

from wordstill.db.drafts import Draft
from wordstill.db.patches import patch_space
from wordstill.db.spaces import Space, find_space
from wordstill.db.verdicts import attach_verdicts
from wordstill.distil.judging import judge_space
from wordstill.distil.options import Judging
from wordstill.distil.steps.run import Run
from wordstill.distil.thesaurus.entries import mend_thesaurus

MOST_CHANGED = 0.05  # Of a thesaurus's words. With more, a new one is about as fast.


def is_small_change(draft: Draft) -> bool:
    """Tell whether the space that a filled draft would replace is better revised."""
    if not (draft.kept and (space := draft.previous) and space.corpus):
        return False
    changed = max(len(draft.words_with_vectors()), space.words - len(draft.kept))
    return not space.thesaurus_depth or changed <= MOST_CHANGED * space.words


def revise(run: Run, draft: Draft, space: Space, *, only_adds: bool = False) -> None:
    """Give a space a draft's changes. Readers see all of them or none."""
    connection = run.connection
    with connection.transaction():
        changes = patch_space(draft, space, only_adds=only_adds)
        revised = find_space(connection, space.name)
        with run.stage("thesaurus"):
            mend_thesaurus(connection, revised, changes.placed, changes.stale)
        if space.judging:
            with run.stage("judge"):
                judge_space(run, revised, Judging(**space.judging), touched=set().union(*changes))
        attach_verdicts(connection, space.name, space.id, has_vectors=True)
