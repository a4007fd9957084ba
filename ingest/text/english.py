"""Provide the rules for English plurals and verb forms, and the list of English function words."""

import re

from wordstill.ingest.text.data import listed_in

# An ending of a plural, and what replaces it in the singular. The first is preferred.
_ENDINGS = {"s": "", "ses": "s", "xes": "x", "zes": "z", "ches": "ch", "shes": "sh", "oes": "o", "ies": "y"}
_PARTICIPLE = re.compile("(.*[aeiouy].*)(?:ing|(?<!e)ed)")

FUNCTION_WORDS = listed_in("english_function_words")  # They also serve as the stop words.
# The lemmas of the irregular verb forms and comparatives that the dictionary gets wrong.
IRREGULAR_FORMS = dict(entry.split(":") for entry in listed_in("english_irregular_forms"))
_IRREGULAR = dict(entry.split(":") for entry in listed_in("english_irregular_plurals"))
_IRREGULAR_OF = {own: [one for one in _IRREGULAR if _IRREGULAR[one] == own] for own in _IRREGULAR.values()}
_NOT_PLURALS = frozenset(listed_in("english_not_plurals") + FUNCTION_WORDS)
FALSE_PLURALS = _NOT_PLURALS.difference(FUNCTION_WORDS)  # They only look like plurals: goods, statistics.


def plurals_of(singular: str) -> list[str]:
    """Return the possible plurals of a word, or of a phrase by its last word."""
    before, space, singular = singular.rpartition(" ")
    endings = _ENDINGS.items()
    regular = [singular.removesuffix(old) + new for new, old in endings if singular.endswith(old)]
    likely = [word for word in regular if word not in _NOT_PLURALS and word[-2:] != "ss" and len(word) > 3]
    return [before + space + plural for plural in [*_IRREGULAR_OF.get(singular, ()), *likely]]


def plural_rules() -> dict[str, list[str]]:
    """Return the plural rules as the parameters of the query `group_spellings.sql`."""
    return {
        "endings": list(_ENDINGS),
        "replacements": list(_ENDINGS.values()),
        "irregular_plurals": list(_IRREGULAR),
        "irregular_singulars": list(_IRREGULAR.values()),
        "not_plurals": sorted(_NOT_PLURALS),
        # "cans" and "mines" are words of their own: they share no meaning with the function word.
        "not_singulars": FUNCTION_WORDS,
    }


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
