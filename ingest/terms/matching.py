"""Find the terms that words and phrases stand for in a corpus.

The SQL function `wordstill.find_tokens` says which tokens count as a spelling, for concordances too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.term import Fit, Form, Term
from wordstill.ingest.terms.variants import Variant, find_variants
from wordstill.ingest.text import english
from wordstill.ingest.text.tokens import Tokeniser, tokeniser

if TYPE_CHECKING:
    from wordstill.ingest.text.blocks import Block

# A phrase is named in the singular if one use in so many is. "United States" is no plural of "united state".
USES_PER_SINGULAR = 20


@dataclass(frozen=True)
class Matching:
    """Says which spellings count as one word. `forms` maps a folded inflection to its lemma."""

    plurals: bool = True
    prefer_ordinary_case: bool = True
    forms: Mapping[str, str] | None = None


def spelling_of(word: str) -> str:
    """Return a word normalised and in lower case, for comparing where there is no corpus.

    This loses what some languages need, so give `find_terms` and `wordstill.find_word` the word as typed.
    """
    return tokeniser("en", rules=1).spelling(word)


def find_terms(
    connection: Connection,
    corpus: Corpus,
    words: Iterable[str],
    matching: Matching | None = None,
    blocks: Iterable["Block"] | None = None,
) -> dict[str, Term | None]:
    """Map each word's folded spelling to its term, or to None if the corpus never mentions it.

    Nothing is written. A plural leads to the term of its singular. Phrases are counted through the index, or
    in one pass over `blocks` if those are given and that is less to read.
    """
    matching, own = matching or Matching(), tokeniser(corpus.language, corpus.rules)
    lemma_of = matching.forms or {}
    inflections = defaultdict(list)
    for form, lemma in lemma_of.items():
        inflections[lemma].append(form)
    typed = {own.spelling(word): word.replace("\0", "") for word in words}
    # A word that is a lemma stands for itself, even if it is also a form of another.
    heads = {word: word if word in inflections else lemma_of.get(word, word) for word in typed}
    spellings = {
        head: dict.fromkeys(inflections[head]) | {head: typed.get(head, head)} for head in heads.values()
    }
    variants = find_variants(connection, corpus, spellings, matching.plurals, blocks)
    if matching.plurals and corpus.language == "en":
        variants |= _lone_plurals(connection, corpus, [head for head in spellings if head not in variants])
    terms = {head: _term(head, inflections[head], variants[head], matching, own) for head in variants}
    return {word: terms.get(head) for word, head in heads.items()}


def _lone_plurals(connection: Connection, corpus: Corpus, absent: list[str]) -> dict[str, list[Variant]]:
    """Find the plurals of words whose singular is not in the corpus: cherry, in a text with only cherries."""
    plurals = {head: dict.fromkeys(english.plurals_of(head)) for head in absent}
    return {
        head: [variant._replace(singular=head) for variant in found]
        for head, found in find_variants(connection, corpus, plurals, plurals=True).items()
        # It is no other word's plural, and does not occur only as a name.
        if all(variant.singular == variant.spelling for variant in found)
        and any(variant.openings or variant.tokens[-1].split("-")[-1].islower() for variant in found)
    }


def _term(head: str, forms: list[str], variants: list[Variant], matching: Matching, own: Tokeniser) -> Term:
    """Build the term for a lemma, given its other forms and the variants of all these that occur."""
    text, singular = head, head if forms else variants[0].singular
    if matching.plurals and not forms:
        singular_uses = sum(variant.occurrences for variant in variants if variant.spelling == singular)
        is_usual = USES_PER_SINGULAR * singular_uses >= sum(variant.occurrences for variant in variants)
        text = singular if is_usual or len(variants[0].ids) == 1 else head
    # A word's form may be the user's own, so it stays even if it does not occur.
    names = {head, *(form for form in forms if " " not in form)}
    names |= {variant.spelling for variant in variants if variant.is_form}
    numbers = (
        {singular, *english.plurals_of(singular)} if matching.plurals and own.language == "en" else {head}
    )
    unseen = tuple(sorted(numbers - {variant.spelling for variant in variants}))
    fits = _fit_to_ordinary_case(variants, matching.prefer_ordinary_case)
    found = tuple(
        Form(one.tokens, one.ids, one.anchor, one.occurrences, fit, one.opens_as_plural(text))
        for one, fit in zip(variants, fits, strict=True)
    )
    return Term(text, found, tuple(sorted(names - {text})), unseen, tokeniser=own)


def _fit_to_ordinary_case(variants: list[Variant], prefer_one: bool) -> list[Fit]:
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
