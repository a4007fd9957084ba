"""Read a list of words."""

import os
from pathlib import Path

from wordstill.db.errors import InputError
from wordstill.ingest.decoding import decode
from wordstill.ingest.streams import read_blocks


def read_words(path: str | os.PathLike[str]) -> list[str]:
    """One word or phrase to a line."""
    lines = "".join(decode(read_blocks(Path(path)), str(path))).splitlines()
    words = [line.strip() for line in lines if line.strip() and not line.startswith("# ")]
    if not words:
        raise InputError(f"{path} lists no words. Write one word or phrase to a line.")
    return words
