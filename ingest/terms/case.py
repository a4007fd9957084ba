"""Decide a term's ordinary case: apple, but Paris."""

from collections import Counter

from wordstill.ingest.terms.term import Fit
from wordstill.ingest.terms.variants import Variant


def fit_to_ordinary_case(variants: list[Variant], prefer_one: bool) -> list[Fit]:
    """Decide a term's ordinary case, and return how each variant fits it. Without `prefer_one`, all do.

    Lower case wins if it has at least 1% as many uses as the others, which gives apple and not Apple Inc.
    """
    if not prefer_one:
        return ["ordinary"] * len(variants)
    shapes = [_shape(variant.tokens) for variant in variants]
    inside: Counter[tuple[str, ...]] = Counter()
    for shape, variant in zip(shapes, variants, strict=True):
        # A capital that opens a sentence says nothing about the word.
        inside[shape] += variant.occurrences - (variant.openings if shape else 0)
    lower, named = inside.pop((), 0), inside.total()
    usual = () if lower * 100 >= named else inside.most_common(1)[0][0]
    opening = ("title",) if not usual and named <= lower // 4 + 1 else None
    return ["ordinary" if shape == usual else "opening" if shape == opening else "other" for shape in shapes]


def _shape(tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Return the case of each token, up to the last that has a capital: lower, title or mixed."""
    shape = [
        "lower" if token == token.lower() else "title" if token[1:] == token[1:].lower() else "mixed"
        for token in tokens
    ]
    while shape and shape[-1] == "lower":
        shape.pop()
    return tuple(shape)
