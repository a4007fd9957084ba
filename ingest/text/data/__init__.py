"""Read the lists of words in this folder."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


def listed_in(name: str) -> list[str]:
    """Return the entries of a list, without its comments."""
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [entry for line in lines if not line.startswith("#") for entry in line.split()]


@cache
def table_in(name: str) -> dict[str, Any]:
    """Return a TOML file, whose keys are languages."""
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
