"""Read the lists of words in this folder."""

import tomllib
from functools import cache
from pathlib import Path


def listed_in(name: str) -> list[str]:
    """Return the entries of a list, without its comments."""
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [entry for line in lines if not line.startswith("#") for entry in line.split()]


@cache
def lists_in(name: str) -> dict[str, list[str]]:
    """Return the lists of a TOML file that has one for each language."""
    text = (Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8")
    return {language: words.split() for language, words in tomllib.loads(text).items()}
