"""Read the lists of words in this folder."""

from pathlib import Path


def listed_in(name: str) -> list[str]:
    """Return the entries of a list, without its comments."""
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [entry for line in lines if not line.startswith("#") for entry in line.split()]
