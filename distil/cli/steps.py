"""The `distil` commands that run one step of a chain."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordstill import distil
from wordstill.db.console.commands import CorpusName, Db, Jobs, SpaceName
from wordstill.db.errors import InputError
from wordstill.db.spaces import words_in
from wordstill.db.store import Store, open_store
from wordstill.distil.cli.options import Forms, Include, Phrases, Plurals, Replace, Top, Words, WordsOf
from wordstill.distil.cli.reports import report_space
from wordstill.distil.steps.settings import METHODS

if TYPE_CHECKING:
    from wordstill.distil.steps.derived import StepReport


def _method(step: str) -> Any:
    first, *others = METHODS[step]
    return typer.Option(help=f"{first} (the default), {', '.join(others)}.")


def _setting(step: str, name: str, purpose: str, *flags: str) -> Any:
    """An option whose help names the methods that take it, and their defaults."""
    by_default: dict[str, list[str]] = {}
    for method, settings in METHODS[step].items():
        if name in settings:
            default = settings[name]
            shown = (
                ""
                if default is None
                else {True: ": on", False: ": off"}[default]
                if isinstance(default, bool)
                else f": {default}"
            )
            by_default.setdefault(shown, []).append(method)
    defaults = "; ".join(", ".join(methods) + shown for shown, methods in by_default.items())
    return typer.Option(*flags, help=f"{purpose} [{defaults}]", show_default=False)


Spaces = Annotated[list[str], typer.Argument(metavar="SPACE SPACE...")]
Name = Annotated[str | None, typer.Option(help="The new space's name. Default: INPUT-METHOD.")]
Thesaurus = Annotated[
    bool, typer.Option("--thesaurus/--no-thesaurus", help="A space that is only an input needs none.")
]
_NORMALISE = "normalise", "Scale each input vector to length 1 first.", "--normalise/--no-normalise"


def refine(
    source: Annotated[str | None, typer.Argument(metavar="[SPACE]", help="The same as --space.")] = None,
    space: SpaceName = None,
    method: Annotated[str | None, _method("refine")] = None,
    name: Name = None,
    scheme: Annotated[str | None, _setting("refine", "scheme", "Or agg+gen-all, or gen+agg.")] = None,
    epochs: Annotated[int | None, _setting("refine", "epochs", "Passes over the pairs.")] = None,
    batch: Annotated[int | None, _setting("refine", "batch", "Pairs in a step.")] = None,
    margin: Annotated[
        float | None, _setting("refine", "margin", "By which a pair should beat a negative.")
    ] = None,
    regularisation: Annotated[
        float | None, _setting("refine", "regularisation", "The pull back to the start.")
    ] = None,
    rate: Annotated[float | None, _setting("refine", "rate", "Adagrad's learning rate.")] = None,
    seed: Annotated[int | None, _setting("refine", "seed", "Of the order and the negatives.")] = None,
    dimensions: Annotated[int | None, _setting("refine", "dimensions", "The most to keep.")] = None,
    whitening: Annotated[
        float | None, _setting("refine", "whitening", "From 0, none, to 1, in full.")
    ] = None,
    normalise: Annotated[bool | None, _setting("refine", *_NORMALISE)] = None,
    words: Words = None,
    words_of: WordsOf = None,
    thesaurus: Thesaurus = True,
    replace: Replace = False,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Make a better or smaller space from another. Example: distil refine sample-pmi --method pca"""
    if source and space:
        raise InputError("`distil refine` takes one space. To join several, use `distil combine`.")
    settings: dict[str, Any] = {
        "scheme": scheme,
        "epochs": epochs,
        "batch": batch,
        "margin": margin,
        "regularisation": regularisation,
        "rate": rate,
        "seed": seed,
        "dimensions": dimensions,
        "whitening": whitening,
        "normalise": normalise,
        "words": distil.read_words(words) if words else None,
        "words_of": words_of,
    }
    settings |= {"name": name, "replace": replace, "thesaurus": thesaurus}
    _run(db, jobs, lambda store: distil.refine(store, source or space, method, **settings))


def combine(
    spaces: Spaces,
    method: Annotated[str | None, _method("combine")] = None,
    name: Name = None,
    weights: Annotated[str | None, _setting("combine", "weights", "One for each space, as in 2,1.")] = None,
    normalise: Annotated[bool | None, _setting("combine", *_NORMALISE)] = None,
    centre: Annotated[
        bool | None, _setting("combine", "centre", "Centre each input.", "--centre/--no-centre")
    ] = None,
    missing: Annotated[
        str | None, _setting("combine", "missing", "drop or keep the words that a space lacks.")
    ] = None,
    dimensions: Annotated[
        int | None, _setting("combine", "dimensions", "Default: the widest input's.")
    ] = None,
    whitening: Annotated[
        float | None, _setting("combine", "whitening", "From 0, none, to 1, in full.")
    ] = None,
    head: Annotated[
        int | None, _setting("combine", "head", "Keep the head of the nth space, or 0: the encoder.")
    ] = None,
    neighbours: Annotated[
        int | None, _setting("combine", "neighbours", "A word's positives in each space.")
    ] = None,
    temperature: Annotated[float | None, _setting("combine", "temperature", "Of the loss.")] = None,
    epochs: Annotated[int | None, _setting("combine", "epochs", "Passes over the words.")] = None,
    batch: Annotated[int | None, _setting("combine", "batch", "Words in a step.")] = None,
    rate: Annotated[float | None, _setting("combine", "rate", "Adam's learning rate.")] = None,
    seed: Annotated[int | None, _setting("combine", "seed", "Of the start and the batches.")] = None,
    keep: Annotated[
        float | None, _setting("combine", "keep", "The model's share where the two agree.")
    ] = None,
    low: Annotated[float | None, _setting("combine", "low", "The cosine below which they disagree.")] = None,
    high: Annotated[float | None, _setting("combine", "high", "The cosine above which they agree.")] = None,
    ridge: Annotated[float | None, _setting("combine", "ridge", "The penalty on the map's weights.")] = None,
    thesaurus: Thesaurus = True,
    replace: Replace = False,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Make one space from several. Example: distil combine sample-pmi sample-skipgram --weights 2,1"""
    settings: dict[str, Any] = {
        "weights": None if weights is None else _numbers(weights),
        "normalise": normalise,
        "centre": centre,
        "missing": missing,
        "dimensions": dimensions,
        "whitening": whitening,
        "head": head,
        "neighbours": neighbours,
        "temperature": temperature,
        "epochs": epochs,
        "batch": batch,
        "rate": rate,
        "seed": seed,
        "keep": keep,
        "low": low,
        "high": high,
        "ridge": ridge,
    }
    settings |= {"name": name, "replace": replace, "thesaurus": thesaurus}
    _run(db, jobs, lambda store: distil.combine(store, spaces, method, **settings))


def baseline(
    method: Annotated[str | None, _method("baseline")] = None,
    corpus: CorpusName = None,
    name: Name = None,
    words: Words = None,
    top: Top = None,
    words_of: WordsOf = None,
    phrases: Phrases = False,
    include: Include = None,
    forms: Forms = None,
    plurals: Plurals = True,
    dimensions: Annotated[int | None, _setting("baseline", "dimensions", "Of each vector.")] = None,
    window: Annotated[int | None, _setting("baseline", "window", "Words on each side.")] = None,
    min_count: Annotated[
        int | None, _setting("baseline", "min_count", "For a word to serve as context.")
    ] = None,
    epochs: Annotated[int | None, _setting("baseline", "epochs", "Passes over the corpus.")] = None,
    negatives: Annotated[int | None, _setting("baseline", "negatives", "Samples for each context.")] = None,
    sample: Annotated[
        float | None, _setting("baseline", "sample", "Thin out words above this share.")
    ] = None,
    seed: Annotated[int | None, _setting("baseline", "seed", "With --jobs 1, it fixes the result.")] = None,
    mentions: Annotated[int | None, _setting("baseline", "mentions", "The most to read of a word.")] = None,
    thesaurus: Thesaurus = True,
    replace: Replace = False,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Make a space from the corpus alone. Example: distil baseline --method skipgram --words-of sample-pmi"""
    listed = distil.read_words(words) if words else []
    settings: dict[str, Any] = {
        "corpus": corpus,
        "top": top,
        "phrases": phrases,
        "include": include,
        "forms": forms,
        "plurals": plurals,
        "dimensions": dimensions,
        "window": window,
        "min_count": min_count,
        "epochs": epochs,
        "negatives": negatives,
        "sample": sample,
        "mentions": mentions,
        "seed": seed,
    }
    settings |= {"name": name, "replace": replace, "thesaurus": thesaurus}

    def train(store: Store) -> "StepReport":
        chosen = listed + (words_in(store.connection, words_of) if words_of else [])
        return distil.baseline(store, method, words=chosen or None, **settings)

    _run(db, jobs, train)


def fuse(
    spaces: Spaces,
    method: Annotated[str | None, _method("fuse")] = None,
    name: Name = None,
    depth: Annotated[
        int | None, _setting("fuse", "depth", "Neighbours to read from each, and to keep.")
    ] = None,
    replace: Replace = False,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Merge the thesauri of several spaces. Example: distil fuse sample-pmi sample-skipgram"""
    _run(db, jobs, lambda store: distil.fuse(store, spaces, method, depth=depth, name=name, replace=replace))


def _run(db: str | None, jobs: int | None, step: Callable[[Store], "StepReport"]) -> None:
    with open_store(db, jobs=jobs, create=False) as store:
        began = time.perf_counter()
        report = step(store)
        report_space(store, report.space, report.words, time.perf_counter() - began if report.built else None)


def _numbers(given: str) -> list[float]:
    try:
        return [float(part) for part in re.split(r"\s*[,:\s]\s*", given.strip())]
    except ValueError:
        raise InputError(f"--weights takes numbers with commas between, as in 2,1; not {given!r}.") from None
