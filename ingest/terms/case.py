"""Decide a term's ordinary case: apple, but Paris."""

from collections.abc import Sequence
from typing import Literal

from wordstill.db.connection import Row

Fit = Literal["ordinary", "opening", "other"]


def fit_to_ordinary_case(variants: Sequence[Row]) -> list[Fit]:
    """Decide a term's ordinary case, and return how each variant fits it.

    Lower case wins if it has at least 1% as many uses as the others, which gives apple and not Apple Inc.
    """
    shapes = [_shape(row["tokens"]) for row in variants]
    lower_shape = tuple("lower" for _ in shapes[0])
    inside: dict[tuple[str, ...], int] = {}
    for shape, row in zip(shapes, variants, strict=True):
        # A capital that opens a sentence says nothing about the word.
        uses = row["occurrences"] - (0 if _is_lower(shape) else row["openings"])
        key = lower_shape if _is_lower(shape) else shape
        inside[key] = inside.get(key, 0) + uses
    lower = inside.pop(lower_shape, 0)
    named = sum(inside.values())
    if named == 0 or lower * 100 >= named:
        opening: Fit = "opening" if named <= lower // 4 + 1 else "other"
        return [
            "ordinary"
            if _is_lower(shape)
            else opening
            if shape[0] == "title" and _is_lower(shape[1:])
            else "other"
            for shape in shapes
        ]
    usual = max(inside, key=inside.__getitem__)
    return ["ordinary" if shape == usual else "other" for shape in shapes]


def _shape(tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Return the case of each token: lower, title or mixed."""
    return tuple(
        "lower" if token == token.lower() else "title" if token[1:] == token[1:].lower() else "mixed"
        for token in tokens
    )


def _is_lower(shape: tuple[str, ...]) -> bool:
    return all(case == "lower" for case in shape)
