"""Each step's methods, with their settings, defaults and bounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wordstill.db.errors import InputError
from wordstill.db.vector_tables import WIDEST_STORED
from wordstill.distil.options import option_of

Settings = dict[str, Any]

GENERALISING = ("paragram", "retrofit")

_JOINING = {"weights": None, "normalise": True, "centre": False, "missing": "drop"}
_WORD2VEC = {
    "dimensions": 300,
    "window": 5,
    "min_count": 10,
    "epochs": 5,
    "negatives": 5,
    "sample": 1e-3,
    "seed": 0,
}

# A step's first method is its default. Named and printed recipes rely on these defaults, so none may change.
METHODS: dict[str, dict[str, Settings]] = {
    "refine": {
        "paragram": {
            "scheme": "agg+gen-agg",
            "normalise": False,
            "epochs": 50,
            "batch": 128,
            "margin": 0.6,
            "regularisation": 1e-9,
            "rate": 0.05,
            "seed": 0,
        },
        "retrofit": {"scheme": "agg+gen-agg", "epochs": 50},
        "centre": {"normalise": False},
        "pca": {"dimensions": 300, "normalise": False},
        "svd": {"dimensions": 300, "normalise": False},
        "whiten": {"dimensions": None, "whitening": 1.0, "normalise": False},
        "restrict": {"words": None},
    },
    "combine": {
        "concat": _JOINING,
        "average": _JOINING,
        "pca": _JOINING | {"dimensions": None, "whitening": 0.0},
        "contrastive": {
            "dimensions": None,
            "head": 0,
            "neighbours": 5,
            "temperature": 0.1,
            "epochs": 30,
            "batch": 1500,
            "rate": 0.001,
            "seed": 0,
        },
        "blend": {"keep": 0.75, "low": 0.2, "high": 0.35, "ridge": 1.0, "missing": "keep"},
        "ground": {"weights": None, "dimensions": 512, "ridge": 1.0},
    },
    "baseline": {
        "skipgram": _WORD2VEC,
        "cbow": _WORD2VEC,
        "fasttext": _WORD2VEC,
        "counts": {"dimensions": 600, "mentions": 2000, "seed": 0},
    },
    "fuse": {"combsum": {"depth": 100}, "borda": {"depth": 100}, "rrf": {"depth": 100}},
}


@dataclass(frozen=True)
class _Number:
    least: float
    most: float

    def checked(self, name: str, value: Any) -> float:
        is_whole = isinstance(self.least, int)
        if type(value) not in ((int,) if is_whole else (int, float)) or not self.least <= value <= self.most:
            bounds = f"{self.least:,} to {self.most:,}" if is_whole else f"{self.least:g} to {self.most:g}"
            raise InputError(
                f"{option_of(name)} must be a {'whole ' * is_whole}number from {bounds}, not {value!r}."
            )
        return int(value) if is_whole else float(value)


_NUMBERS = {
    "batch": _Number(2, 20_000),
    "depth": _Number(1, 100_000),
    "dimensions": _Number(1, WIDEST_STORED),
    "epochs": _Number(1, 100_000),
    "head": _Number(0, 100),
    "high": _Number(-1.0, 1.0),
    "keep": _Number(0.0, 1.0),
    "low": _Number(-1.0, 1.0),
    "margin": _Number(0.0, 2.0),
    "mentions": _Number(1, 1_000_000),
    "min_count": _Number(1, 10**9),
    "negatives": _Number(1, 1000),
    "neighbours": _Number(1, 1000),
    "rate": _Number(1e-9, 100.0),
    "regularisation": _Number(0.0, 1000.0),
    "ridge": _Number(1e-6, 1e9),
    "sample": _Number(0.0, 0.5),
    "seed": _Number(0, 2**63 - 1),
    "temperature": _Number(1e-6, 1000.0),
    "weights": _Number(0.0, 1e6),
    "whitening": _Number(0.0, 1.0),
    "window": _Number(1, 1000),
}
_CHOICES = {"scheme": ("agg+gen-agg", "agg+gen-all", "gen+agg"), "missing": ("drop", "keep")}


def resolve_settings(step: str, method: str | None, given: Mapping[str, Any]) -> Settings:
    """The step and its method, with every setting checked and filled in. None means the default."""
    methods = METHODS[step]
    if method is None:
        method = next(iter(methods))
    if (method := str(method).lower().replace("-", "").replace("center", "centre")) not in methods:
        raise InputError(f"`{step}` has no method {method!r}. Choose from: {', '.join(methods)}.")
    given = {name: value for name, value in given.items() if value is not None}
    for name in sorted(given.keys() - methods[method].keys()):
        others = [other for other, known in methods.items() if name in known]
        remedy = f"That is for {', '.join(others)}" if others else f"It has: {', '.join(methods[method])}"
        raise InputError(f"The method {method} has no setting {option_of(name)}. {remedy}.")
    settings = {name: value for name, value in (methods[method] | given).items() if value is not None}
    return {"step": step, "method": method} | {
        name: _checked(name, value) for name, value in settings.items()
    }


def own_settings(resolved: Settings, *others: str) -> Settings:
    """What the method itself takes, less `others`."""
    known = METHODS[resolved["step"]][resolved["method"]]
    return {name: resolved.get(name) for name in known if name not in others}


def _checked(name: str, value: Any) -> Any:
    if name in _CHOICES:
        if (choice := str(value).lower()) not in _CHOICES[name]:
            raise InputError(f"{option_of(name)} must be one of {', '.join(_CHOICES[name])}; not {value!r}.")
        return choice
    if name in ("weights", "words"):
        if not isinstance(value, list | tuple):
            raise InputError(f"`{name}` must be a list, not {value!r}.")
        if name == "words":
            return sorted(set(map(str, value)))
        return [_NUMBERS[name].checked(name, weight) for weight in value]
    if name in _NUMBERS:
        return _NUMBERS[name].checked(name, value)
    if not isinstance(value, bool):
        raise InputError(f"`{name}` must be true or false, not {value!r}.")
    return value
