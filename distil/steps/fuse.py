"""Merge thesauri entry by entry, in SQL (Ferret 2022, section 4)."""

import logging
from collections.abc import Sequence

from wordstill.db import sqlfile
from wordstill.db.connection import scalar
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, Space, find_space
from wordstill.db.store import Store
from wordstill.distil.outputs import Role
from wordstill.distil.steps.alignment import align
from wordstill.distil.steps.derived import StepReport, derive, name_after
from wordstill.distil.steps.settings import Settings, resolve_settings
from wordstill.distil.thesaurus.entries import build_thesaurus

WORDS_PER_STATEMENT = 500

log = logging.getLogger(__name__)


def fuse(
    store: Store,
    spaces: Sequence[str],
    method: str | None = None,
    *,
    depth: int | None = None,
    name: str | None = None,
    replace: bool = False,
) -> StepReport:
    """Make a thesaurus with no vectors. An input that lacks a thesaurus of that depth is given one."""
    settings = resolve_fusion(len(spaces), method, {"depth": depth})
    name = name_after(spaces, settings["method"]) if name is None else name
    return build_fusion(store, name, spaces, settings, Role.RESULT, replace=replace)


def resolve_fusion(inputs: int, method: str | None, given: Settings) -> Settings:
    if inputs < 2:
        raise InputError("Fusion needs two or more spaces. `query spaces` lists them.")
    return resolve_settings("fuse", method, given)


def build_fusion(
    store: Store, name: str, spaces: Sequence[str], settings: Settings, role: Role, *, replace: bool
) -> StepReport:
    depth = settings["depth"]
    for space in [find_space(store.connection, parent) for parent in spaces]:
        if (space.thesaurus_depth or 0) >= min(depth, max(space.words - 1, 1)):
            continue
        if space.dimensions is None:
            raise InputError(
                f"{space.name} lists {space.thesaurus_depth} neighbours of a word. Lower --depth."
            )
        log.info("%s needs a thesaurus of %d neighbours first.", space.name, depth)
        build_thesaurus(store, space.name, depth)
    return derive(store, name, spaces, settings, _fill, role, replace=replace)


def _fill(store: Store, draft: Draft, parents: Sequence[Space], settings: Settings) -> None:
    connection = store.connection
    aligned = align(connection, parents, keep_all=True)
    aligned.hand_down(draft)
    connection.execute(
        "CREATE INDEX ON pg_temp.aligned (word); CREATE INDEX ON pg_temp.aligned (input, spelling)"
    )
    insert = "INSERT INTO wordstill.thesaurus_build VALUES (DEFAULT, %s, %s, true) RETURNING id"
    values = settings | {"build": scalar(connection, insert, [draft.id, settings["depth"]])}
    with progress("Fusing", len(aligned.words), "words") as advance:
        for start in range(0, len(aligned.words), WORDS_PER_STATEMENT):
            words = aligned.words[start : start + WORDS_PER_STATEMENT]
            sqlfile.load(__file__, "fuse").run(connection, values | {"words": words})
            advance(len(words))
