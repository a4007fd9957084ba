"""Provide the rules for English plurals and verb forms, and the list of English function words."""

import re
from functools import cache

from wordstill.ingest.text.data import listed_in

# An ending of a plural, and what replaces it in the singular. The first is preferred.
_ENDINGS = {"s": "", "ses": "s", "xes": "x", "zes": "z", "ches": "ch", "shes": "sh", "oes": "o", "ies": "y"}
_PARTICIPLE = re.compile("(.*[aeiouy].*)(?:ing|(?<!e)ed)")


def function_words() -> list[str]:
    """Return the English function words, which serve as its stop words."""
    return listed_in("english_function_words")


@cache
def _irregular() -> dict[str, str]:
    return dict(entry.split(":") for entry in listed_in("english_irregular_plurals"))


@cache
def _irregular_of() -> dict[str, list[str]]:
    return {own: [one for one in _irregular() if _irregular()[one] == own] for own in _irregular().values()}


@cache
def _not_plurals() -> frozenset[str]:
    return frozenset(listed_in("english_not_plurals") + function_words())


def is_no_plural(word: str) -> bool:
    """Return whether a word only looks like a plural, as goods and statistics do."""
    return word in _not_plurals() and word not in function_words()


def plurals_of(singular: str) -> list[str]:
    """Return the possible plurals of a word, or of a phrase by its last word."""
    before, space, singular = singular.rpartition(" ")
    endings = _ENDINGS.items()
    regular = [singular.removesuffix(old) + new for new, old in endings if singular.endswith(old)]
    likely = [word for word in regular if word not in _not_plurals() and word[-2:] != "ss" and len(word) > 3]
    return [before + space + plural for plural in [*_irregular_of().get(singular, ()), *likely]]


def plural_rules() -> dict[str, list[str]]:
    """Return the plural rules as the parameters of the query `group_spellings.sql`."""
    return {
        "endings": list(_ENDINGS),
        "replacements": list(_ENDINGS.values()),
        "irregular_plurals": list(_irregular()),
        "irregular_singulars": list(_irregular().values()),
        "not_plurals": sorted(_not_plurals()),
        # "cans" and "mines" are words of their own: they share no meaning with the function word.
        "not_singulars": function_words(),
    }


@cache
def irregular_forms() -> dict[str, str]:
    """Return the lemmas of the irregular verb forms and comparatives that the dictionary gets wrong."""
    return dict(entry.split(":") for entry in listed_in("english_irregular_forms"))


def verbs_of(participle: str) -> list[str]:
    """Return the verbs that a word in -ing or -ed could come from by its spelling."""
    if not (found := _PARTICIPLE.fullmatch(participle)) or len(stem := found[1]) < 3:
        return []
    if stem[-1] == stem[-2]:
        return [stem, stem[:-1]]
    if stem[-1] == "i":
        return [stem[:-1] + "y"]
    # A short verb would have doubled its last letter: hoping is from hope, and hopping from hop.
    return [stem + "e"] if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", stem) else [stem + "e", stem]
