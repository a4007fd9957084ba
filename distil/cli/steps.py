"""Define the commands that run one step. Their options come from the methods' own settings."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

import typer

from wordstill import distil
from wordstill.db.console.commands import JOBS, SPACE, VERBOSE, Option, command, option
from wordstill.db.errors import InputError
from wordstill.db.settings import Setting, Values, settings_of
from wordstill.db.store import Store
from wordstill.distil.cli.shared import INCLUDE_WORDS, app, as_settings, option_for, report_space
from wordstill.distil.options import WordOptions
from wordstill.distil.steps.registry import methods_of

Spaces = Annotated[list[str], typer.Argument(metavar="SPACE")]

THESAURUS = option("thesaurus", bool, True, "A space that is only an input needs none.")
WORDS_OF = option("words_of", str, None, "Take the words of this space.", metavar="SPACE")


def _settings(kind: str) -> dict[str, Setting]:
    """Return the settings of all the methods of a kind. The help of each names its methods and defaults."""
    merged: dict[str, Setting] = {}
    methods = {method: settings_of(step) for method, step in methods_of(kind).items()}
    for name, setting in (item for settings in methods.values() for item in settings.items()):
        if kind == "baseline" and name in settings_of(WordOptions):
            merged[name] = setting
            continue
        by_default: dict[str, list[str]] = {}
        for method in (method for method in methods if name in methods[method]):
            by_default.setdefault(_shown(methods[method][name].default), []).append(method)
        defaults = "; ".join(", ".join(takers) + default for default, takers in by_default.items())
        merged.setdefault(name, replace(setting, default=None, help=f"{setting.help} For {defaults}."))
    return merged


def _shown(default: object) -> str:
    if isinstance(default, bool):
        return " (default: on)" if default else " (default: off)"
    return "" if default is None else f" (default: {default})"


def _options(kind: str) -> list[Option]:
    methods = "\n\n".join(f"{method}: {step.purpose()}" for method, step in methods_of(kind).items())
    return [
        option("method", str, None, f"Default: {next(iter(methods_of(kind)))}.\n\n{methods}"),
        option("name", str, None, "The new space's name. Default: INPUT-METHOD."),
        option("replace", bool, False, "Rebuild a space that has another recipe."),
        *(option_for(setting, "Settings of the methods") for setting in _settings(kind).values()),
        *(JOBS, VERBOSE),
    ]


@command(app, SPACE, WORDS_OF, THESAURUS, *_options("refine"))
def refine(
    store: Store,
    source: Annotated[str | None, typer.Argument(metavar="[SPACE]", help="The same as --space.")] = None,
    **options: Any,
) -> None:
    """Make a better or smaller space from another. Example: distil refine sample-pmi --method pca"""
    if source and "space" in options:
        raise InputError("`distil refine` takes one space. To join several, use `distil combine`.")
    _run(store, distil.refine, {"space": source} | options)


@command(app, THESAURUS, *_options("combine"))
def combine(store: Store, spaces: Spaces, **options: Any) -> None:
    """Make one space from several. Example: distil combine sample-pmi sample-skipgram --weights 2,1"""
    _run(store, distil.combine, options | {"spaces": spaces})


@command(app, WORDS_OF, INCLUDE_WORDS, THESAURUS, *_options("baseline"))
def baseline(store: Store, **options: Any) -> None:
    """Make a space from the corpus alone. Example: distil baseline --method skipgram --words-of sample-pmi"""
    _run(store, distil.baseline, options)


@command(app, *_options("fuse"))
def fuse(store: Store, spaces: Spaces, **options: Any) -> None:
    """Merge the thesauri of several spaces. Example: distil fuse sample-pmi sample-skipgram"""
    _run(store, distil.fuse, options | {"spaces": spaces})


def _run(store: Store, function: Callable[..., "distil.StepReport"], options: Values) -> None:
    began = time.perf_counter()
    report = function(store, **as_settings(options, _settings(function.__name__)))
    report_space(store, report.space, report.built, time.perf_counter() - began)
