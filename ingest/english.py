"""English plurals and function words."""

from pathlib import Path

# An ending of a plural, and what replaces it in the singular. The first is preferred.
_ENDINGS = {"s": "", "ses": "s", "xes": "x", "zes": "z", "ches": "ch", "shes": "sh", "oes": "o", "ies": "y"}


def _listed(name: str) -> list[str]:
    lines = (Path(__file__).parent / "data" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [entry for line in lines if not line.startswith("#") for entry in line.split()]


def function_words() -> list[str]:
    return _listed("english_function_words")


def plural_rules() -> dict[str, list[str]]:
    """The parameters of `sql/group_spellings.sql`."""
    irregular = dict(entry.split(":") for entry in _listed("english_irregular_plurals"))
    return {
        "endings": list(_ENDINGS),
        "replacements": list(_ENDINGS.values()),
        "irregular_plurals": list(irregular),
        "irregular_singulars": list(irregular.values()),
        "not_plurals": _listed("english_not_plurals") + function_words(),
        # "cans" and "mines" are words of their own: they share no meaning with the function word.
        "not_singulars": function_words(),
    }
