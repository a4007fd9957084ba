"""Find and load a spaCy tagger for a language."""

import sys
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING

from wordstill.db.errors import ModelError

if TYPE_CHECKING:
    from spacy.language import Language

_PUBLISHED = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"} | {
    code: f"{code}_core_news_sm"
    for code in "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk".split()
}
_SIZES = ("_sm", "_md", "_lg")
_NOT_NEEDED = ["parser", "senter", "ner", "lemmatizer", "trainable_lemmatizer"]


def require_tagger(language: str) -> str:
    """Return the name of the smallest installed spaCy pipeline for a language, or say what to install."""
    code = {"no": "nb"}.get(language, language)
    installed = [
        one.name
        for one in entry_points(group="spacy_models")
        if one.name.startswith(f"{code}_") and not one.name.endswith("_trf")  # Those need torch.
    ]
    commands = [] if find_spec("spacy") else ["pip install spacy"]
    if not installed and code not in _PUBLISHED:
        raise ModelError(
            f"spaCy publishes no tagger for the language {language!r}. Leave out --pos, or install a "
            f"pipeline of your own whose package is named {code}_NAME (see `python -m spacy package`)."
        )
    if not installed:
        commands.append(f"python -m spacy download {_PUBLISHED[code]}")
    if commands:
        lines = "".join(f"\n  {command}" for command in commands)
        raise ModelError(f"--pos needs spaCy and a tagger for the language {language!r}. Run:{lines}")
    return min(installed, key=lambda name: _SIZES.index(name[-3:]) if name.endswith(_SIZES) else len(_SIZES))


@cache
def load_tagger(name: str) -> "Language":
    """Load the parts of a pipeline that tagging needs."""
    # spaCy imports torch if it can, which takes seconds. None in sys.modules makes that import fail.
    hides_torch = "torch" not in sys.modules
    if hides_torch:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy
    finally:
        if hides_torch:
            del sys.modules["torch"]
    try:
        return spacy.load(name, exclude=_NOT_NEEDED)
    except (OSError, ImportError, ValueError) as error:
        raise ModelError(
            f"The tagger {name} cannot be loaded: {error}\nCheck it with `python -m spacy validate`."
        ) from None
