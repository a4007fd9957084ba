"""Choose the default model for a language, and warn if a given model does not cover it."""

import re

from wordstill.db.console.messages import log
from wordstill.distil.encoder.defaults import BROADER_MODEL, BROADEST_MODEL, ENGLISH_MODEL, MULTILINGUAL_MODEL
from wordstill.distil.encoder.files import ModelFiles

# Where the multilingual model is the default. In Arabic and Chinese the broader one is better.
WESTERN = {"de", "es", "fr", "it", "nl", "pt"}
# The languages of each model, from its model card.
_COVERED = {
    MULTILINGUAL_MODEL: "ar cs de en es fr it ja ko nl pt zh",
    BROADER_MODEL: (
        "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms "
        "my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh "
    ),
    BROADEST_MODEL: (
        "af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi "
        "hr hu hy id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa "
        "pl ps pt ro ru sa sd si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh "
    ),
}
_ENGLISH_ONLY = re.compile(
    r"all-|multi-qa-|(?:distil)?(?:bert|roberta)-(?:base|large)(?:-(?:un)?cased)?$|e5-|character-bert",
    re.IGNORECASE,
)


def default_model(language: str) -> str:
    """Return the name of the model to use for a language when the user names none."""
    if language == "en":
        return ENGLISH_MODEL
    if language in WESTERN:
        return MULTILINGUAL_MODEL
    return BROADER_MODEL if language in _COVERED[BROADER_MODEL].split() else BROADEST_MODEL


def model_for_both(first: str, second: str) -> str:
    """Return the name of the model that best relates the words of two languages."""
    return (
        MULTILINGUAL_MODEL if {first, second} <= set(_COVERED[MULTILINGUAL_MODEL].split()) else BROADER_MODEL
    )


def warn_unless_covered(model: ModelFiles, language: str) -> None:
    """Log a warning if the model's languages are known and do not include `language`."""
    covered = _languages(model)
    if covered and language not in covered:
        better = default_model(language)
        remedy = "Look for one that does" if better == model.name else f"Try --model {better}"
        log.warning(
            "%s does not cover the language %s, so its vectors may be poor. %s.", model.name, language, remedy
        )


def _languages(model: ModelFiles) -> list[str]:
    """Return the codes of the languages that a model covers, or an empty list if they are unknown."""
    name = model.name.rpartition("/")[2]
    for known, languages in _COVERED.items():
        if known.endswith("/" + name):
            return languages.split()
    if (card := model.folder / "README.md").exists():
        listed = re.search(
            r"^language:((?:.*)(?:\n\s*- .*)*)", card.read_text(errors="replace")[:20_000], re.MULTILINE
        )
        codes = re.findall(r"\b[a-z]{2,3}\b|multilingual", listed[1]) if listed else []
        if codes:
            return [] if codes == ["multilingual"] else codes
    return ["en"] if _ENGLISH_ONLY.match(name) else []
