"""Provide what the commands of `distil` share: options made from settings, and the closing message."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from wordstill.db.console.commands import RUNNING, Option, new_app, option
from wordstill.db.console.messages import log, suggest
from wordstill.db.console.progress import counted, duration
from wordstill.db.errors import InputError
from wordstill.db.settings import Setting, Values, flag_of
from wordstill.db.spaces import find_space, words_in
from wordstill.db.store import Store
from wordstill.distil.encoder.encodings import split_at_template
from wordstill.distil.mentions.strategy import parse_parameter
from wordstill.ingest.files.word_lists import read_words

app = new_app("Turn a corpus into word vectors and a thesaurus.")

INCLUDE_WORDS = option(
    "include_words",
    Path,
    None,
    "Add this list of words, such as a search log.",
    group="Words",
    metavar="FILE",
)
HARDWARE = [
    option("device", str, "auto", "auto, cpu, cuda, cuda:N or mps.", group=RUNNING),
    option(
        "precision",
        Literal["auto", "fp32", "bf16", "fp16", "int8"],
        "auto",
        "auto: the fastest that is accurate; int8 only for the default recipe and fast.",
        group=RUNNING,
    ),
]

# The settings that are typed in another way than Python and TOML give them.
_TYPED_AS = {"words": Path, "forms": Path, "include": list[str], "params": list[str], "encoding": list[str]}


def option_for(setting: Setting, group: str | None = None) -> Option:
    """Declare the option for a setting."""
    kind = _TYPED_AS.get(setting.name, str if setting.type == Sequence[float] else setting.type)
    default = setting.default if kind == setting.type and setting.default != setting.or_word else None
    flag = "--param" if setting.name == "params" else ""
    return option(setting.name, kind, default, setting.help, flag, group=group, metavar=setting.metavar)


def as_settings(options: Values, settings: dict[str, Setting]) -> Values:
    """Turn the options as they were typed into the values that the Python functions take."""
    values = dict(options)
    if "words" in values:
        values["words"] = read_words(values["words"])
    if "include_words" in values:
        values["include"] = [*values.get("include", ()), *read_words(values.pop("include_words"))]
    if "params" in values or "pool" in values:
        candidates = {"pool": values.pop("pool")} if "pool" in values else {}
        values["params"] = dict(map(parse_parameter, values.get("params", ()))) | candidates
    if "encoding" in values:
        values["encoding"] = _joined(values["encoding"])
    for name in values.keys() & settings.keys():
        if settings[name].type == Sequence[float]:
            values[name] = _numbers(name, values[name])
    return values


def _joined(encodings: list[str]) -> str:
    """Join encodings with commas. A prompt goes last, since it may hold commas itself."""
    prompts = [name for name in encodings if split_at_template(name)[1]]
    if len(prompts) > 1:
        raise InputError("A run takes one prompt. Run it once for each.")
    return ",".join([name for name in encodings if name not in prompts] + prompts)


def _numbers(name: str, typed: str) -> list[float]:
    try:
        return [float(part) for part in re.split(r"\s*[,:\s]\s*", typed.strip())]
    except ValueError:
        raise InputError(
            f"{flag_of(name)} takes numbers with commas between, as in 2,1; not {typed!r}."
        ) from None


def report_space(store: Store, name: str, built: bool, seconds: float) -> None:
    """Say what was built, and suggest a look-up in it."""
    space = find_space(store.connection, name)
    if built:
        width = f" of {counted(space.dimensions, 'dimension')}" if space.dimensions else ""
        log.info(
            "Built the space %s, with %s%s, in %s.",
            name,
            counted(space.words, "word"),
            width,
            duration(seconds),
        )
    else:
        log.info("The space %s already has this recipe. There is nothing to do.", name)
    suggest_look_up(store, name)


def suggest_look_up(store: Store, name: str) -> None:
    """Suggest looking up the most frequent word of a space."""
    look_up = "senses" if find_space(store.connection, name).recipe.topic_model else "thesaurus"
    suggest("query", look_up, *words_in(store.connection, name, 1), "--space", name)
