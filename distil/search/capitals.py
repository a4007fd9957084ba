"""Find the abbreviations that only their capitals tell from an ordinary word, such as WHO and CAT."""

from wordstill.db.relations import Relation
from wordstill.distil.relations.context import JudgingContext
from wordstill.distil.relations.pairs import Pairs
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.general import is_ordinary_word


def abbreviations_needing_capitals(context: JudgingContext) -> tuple[dict[str, list[str]], Pairs]:
    """Map each, in capitals, to its long forms. Also return the pairs of their headwords, both ways round."""
    language, words, long_forms = context.tokeniser.language, context.entries.words, dict[str, list[str]]()
    found = [
        one
        for one in (context.reader.equivalents if context.reader else [])
        if one.relation is Relation.ABBREVIATION
        if one.term in function_words(language)
        or (2 * one.uses < one.uses_in_any_case and is_ordinary_word(one.term, language))
    ]
    pairs = Pairs(context.indices([one.term for one in found]), context.indices([one.other for one in found]))
    for one, long in zip(found, pairs.second.tolist(), strict=True):
        # Imported vectors may have the capitals as a word of their own.
        if long >= 0 and words[long] not in context.private and one.term.upper() not in words:
            long_forms.setdefault(one.term.upper(), []).append(one.other)
    pairs = pairs[(pairs.first >= 0) & (pairs.second >= 0)]
    return long_forms, Pairs.joined([pairs, pairs.swapped])
