"""Write a space as a static model: a folder that model2vec and sentence-transformers load.

Both average the rows of a text's tokens. Here a token is a whole term, and its row carries the term's weight.
"""

import ctypes
import json
import os
import shutil
import sys
import tempfile
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import regex
from safetensors.numpy import save
from tokenizers import Regex, Tokenizer, models
from tokenizers.normalizers import NFKC, Lowercase, Normalizer, Prepend, Replace, Sequence, Strip

from wordstill.db import sqlfile
from wordstill.db.errors import InputError
from wordstill.db.files import replacing
from wordstill.db.vectors import vectors_of
from wordstill.ingest.text import unspaced
from wordstill.ingest.text.tokens import Tokeniser, tokeniser
from wordstill.query.exports.contents import Contents

FILES = ("model.safetensors", "tokenizer.json", "config.json", "modules.json")
CONFIG = {"model_type": "model2vec", "normalize": True, "max_length": None, "written_by": "wordstill"}
MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    # It counts the unknown token's row of zeros in its mean, which scaling to length 1 undoes.
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


def write_model2vec(contents: Contents) -> None:
    """Write a row for each spelling, weighted as in `wordstill.embed`, and a tokenizer that finds them."""
    _check_folder(contents.files[0])
    connection, space = contents.space.connection, contents.space
    normalizer = _normalizer(tokeniser(space.language))
    values = {"space": space.id, "aliases": contents.inflections or space.corpus is None}
    headwords: dict[str, str] = {}
    for row in sqlfile.load(__file__, "spellings").run(connection, values):
        if regex.search(r"[\p{L}\p{N}\p{So}]", row["spelling"]):  # Imported vectors may list punctuation.
            headwords.setdefault(normalizer.normalize_str(row["spelling"]), row["headword"])
    # With equal scores, Unigram covers as much of a text as it can, with the fewest terms.
    tokenizer = Tokenizer(models.Unigram([(token, -1.0) for token in ("[UNK]", *headwords)], unk_id=0))
    tokenizer.normalizer = normalizer
    own = {token: (contents.frequencies.get(word) or 1) ** -0.25 for token, word in headwords.items()}
    # A phrase hides the words inside it, which `embed` counts too, so it takes on their weights.
    weights = [sum(own.get(part, 0) for part in {token, *token.split()}) for token in headwords]
    matrix = vectors_of(connection, space, [None, *headwords.values()])
    matrix[1:] *= np.array(weights)[:, None]
    texts = (tokenizer.to_str(), json.dumps(CONFIG), json.dumps(MODULES))
    _replace_folder(contents.files[0], [save({"embeddings": matrix}), *map(str.encode, texts)])


def _normalizer(ours: Tokeniser) -> Normalizer:
    """Return a normalizer that folds text as we do, and marks both ends of each word: `▁hash▁ ▁index▁,`.

    The marks keep a term from matching inside a word. Scripts without spaces get none.
    """
    variants: dict[str, str] = defaultdict(str)  # What the language folds beyond case: е has ё and Ё.
    for one in map(chr, [*range(0x21, 0x2070), *range(0xFE00, 0xFF00)]):
        folded = ours.spelling(f"0{one}0")[1:-1]
        if folded != one.lower() and unicodedata.is_normalized("NFKC", one):
            variants[folded] += one
    letter = rf"[\w&&[^{unspaced.LETTERS}]]"
    joiner = "[-.·']" if ours.tokens("d'or") == ["d'or"] else "[-.·]"
    start = f"(?<!{letter})(?<!{letter}{joiner})(?={letter})"
    end = f"(?<={letter})(?:(?!{joiner}?{letter})|(?='s(?!{letter})))"
    steps = [
        Replace(Regex(r"[℀-⅏&&\p{So}]"), " "),  # NFKC would turn ™ into letters of the word before it.
        NFKC(),
        *(Replace(Regex(f"[{characters}]"), folded) for folded, characters in variants.items()),
        Lowercase(),
        Replace("ς", "σ"),
        Prepend(" "),  # A mark cannot go before the first character.
        Replace(Regex(r"\s+"), " "),
        Replace(Regex(unspaced.NEEDLESS_SPACE.pattern), ""),
        Replace(Regex(f"{start}|{end}"), "▁"),
        Strip(),
    ]
    return Sequence(steps)


def _check_folder(path: Path) -> None:
    """Refuse a path that has anything but an earlier export, whose config.json names its writer."""
    if path == Path("-") or path.resolve() == Path.cwd():
        raise InputError(f"A model needs a folder of its own, not {path}. Give the name of a new one.")
    held, config = {one.name for one in path.glob("*")}, path / "config.json"
    is_ours = held <= set(FILES) and config.is_file() and b'"written_by": "wordstill"' in config.read_bytes()
    if (held and not is_ours) or (path.exists() and not (path.is_dir() and os.access(path, os.R_OK))):
        raise InputError(f"The export would replace files of yours at {path}. Give a new or empty folder.")


def _replace_folder(path: Path, contents: list[bytes]) -> None:
    """Write the files to a new folder, and then put that in the place of `path`."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(".part", ".wordstill-", target.parent) as temporary:
            (new := Path(temporary, "new")).mkdir()
            for name, content in zip(FILES, contents, strict=True):
                with replacing(new / name) as file:
                    file.write(content)
            _check_folder(path)
            if target.exists():
                shutil.copymode(target, new)
                # Linux can swap two folders in one step. The numbers are AT_FDCWD and RENAME_EXCHANGE.
                swap = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
                if swap and swap(-100, bytes(new), -100, bytes(target), 2) == 0:
                    return
                target.rename(f"{temporary}.earlier")
            new.rename(target)
            shutil.rmtree(f"{temporary}.earlier", ignore_errors=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder above it.") from None
