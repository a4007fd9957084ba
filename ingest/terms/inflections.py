"""Pool the inflected forms of phrases under their citation forms.

Outside English, phrases are one term if their words have the same roots: heure creuse, heures creuses.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from wordstill.db.connection import Connection
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.dictionary import Dictionary, has_dictionary
from wordstill.ingest.terms.lemmas import propose_lemmas, read_words
from wordstill.ingest.terms.matching import USES_PER_SINGULAR, Matching, find_terms
from wordstill.ingest.terms.ngrams import joined
from wordstill.ingest.terms.sequences import count_phrases
from wordstill.ingest.text.blocks import Block
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.data import table_in
from wordstill.ingest.text.tokens import tokeniser

Forms = Counter[tuple[str, ...]]  # The uses of each form of a phrase, by its folded tokens.

_GERMAN = table_in("grammar")["de"]


class Inflections:
    """Knows the dictionary's lemmas of a corpus's words. In a phrase, a word is seldom ambiguous."""

    def __init__(self, connection: Connection, corpus: Corpus) -> None:
        self._tokeniser, minor = tokeniser(corpus.language, corpus.rules), function_words(corpus.language)
        inflects = corpus.language != "en" and has_dictionary(corpus.language)
        words = [one for one in (read_words(connection, corpus) if inflects else []) if one.text not in minor]
        proposals = propose_lemmas(corpus, words)
        self._lemmas = {word.text: proposals.get(word, []) for word in words}
        german, dictionary = words if corpus.language == "de" else [], Dictionary(corpus)
        self._nouns = {word.text for word in german if word.spelling[0].isupper()}
        self._adjectives = {one.text: stem for one in german if (stem := dictionary.adjective(one.spelling))}
        roots = {word: [word, *lemmas][-1] for word, lemmas in self._lemmas.items()} | self._adjectives
        ending = "e?n$|e$" if german else "$"  # The dictionary may take the plural Stellen for a verb.
        self.roots = {word: re.sub(ending, "", root.casefold()) + "-" for word, root in roots.items()}

    def citation_forms(
        self, phrases: Iterable[str], tokens: Mapping[int, str], blocks: Iterable[Block]
    ) -> dict[str, str]:
        """Map the other forms of the phrases to their citation forms. `tokens` has each id's folded text."""
        ids, determiners = defaultdict(list), " ".join(_GERMAN["genders"].values()).split()
        for id_, text in tokens.items():
            ids[self.roots.get(text, text)].append(id_)

        def count(runs: Iterable[Sequence[str]]) -> Iterable[Forms]:
            slots = [[ids[self.roots.get(text, text)] for text in run] for run in runs]
            slots = [one for one in slots if all(one)]
            for rows in filter(None, count_phrases(blocks, slots) if slots else []):
                forms = Forms()
                for row in rows:
                    forms[tuple(tokens[id_] for id_ in row["ids"])] += row["occurrences"]
                yield forms

        split = [self._tokeniser.tokens(phrase) for phrase in phrases if " " in phrase]
        counted = list(count(split))
        # A noun's gender shows in its determiners: das Recht, ein dingliches Recht.
        ids[""] = [id_ for text in set(determiners) for id_ in ids.pop(text, [])]
        heads = {("", *one[at - n : at + 1]) for one in split for at in (1, 2) for n in (0, 1)}
        determined: dict[str, Counter[str]] = defaultdict(Counter)
        for forms in count(run for run in heads if run[-1] in self._nouns):
            for (determiner, *_, noun), uses in forms.items():
                determined[self.roots.get(noun, noun)][determiner] += uses
        cited = [(forms, self._citation_form(forms, determined)) for forms in counted]
        return {joined(form): joined(one) for forms, one in cited for form in forms if form != one}

    def _citation_form(self, forms: Forms, determined: Mapping[str, Counter[str]]) -> tuple[str, ...]:
        """Return the least inflected of the usual forms. German adjectives then get their strong ending."""
        usual = [form for form in sorted(forms) if USES_PER_SINGULAR * forms[form] >= max(forms.values())]
        # What follows a preposition or an article does not agree with the head.
        size = len(list(takewhile(self._lemmas.__contains__, usual[0])))
        steps = {form: sum(len(self._lemmas.get(word, ())) for word in form[:size]) for form in usual}
        best = min(usual, key=lambda form: (steps[form], "".join(form).count("ß"), -forms[form]))
        before = best[: max(size - 1, 0)]
        nouns = sorted(
            {form[size - 1] for form in usual}, key=lambda noun: (len(noun.casefold()), "ß" in noun, noun)
        )
        if not before or before[-1] not in self._adjectives or self._nouns.isdisjoint(nouns):
            return best
        if self._nouns.intersection(before) - self._adjectives.keys():
            return best  # A genitive: Grundsätze ordnungsmäßiger Buchführung.
        noun, ending = [nouns[0], *self._lemmas.get(nouns[0], ())][-1], "e"
        if {noun, noun + "s", noun + "es"}.isdisjoint(nouns):  # It stays plural, but loses a dative's -n.
            noun = nouns[0].removesuffix("n") if self._lemmas.get(nouns[0][:-1]) else nouns[0]
        elif not re.search(_GERMAN["feminine_nouns"], noun):
            seen = determined[self.roots[nouns[0]]]
            votes = {
                own: sum(math.log1p(seen[word]) for word in listed.split())
                + any(form[size - 2].endswith(own) for form in forms) / 10
                for own, listed in _GERMAN["genders"].items()
            }
            ending = max(votes, key=votes.__getitem__)
        agreeing = (self._adjectives[word] + ending if word in self._adjectives else word for word in before)
        return (*agreeing, noun, *best[size:])


def phrasal_verb_forms(
    connection: Connection, corpus: Corpus, phrases: Iterable[str], matching: Matching
) -> dict[str, str]:
    """Map each form of the phrasal verbs among `phrases` to its lemma: rolled back to roll back.

    In any other phrase, another form is another term: referenced table, referencing table.
    """
    particles = table_in("grammar").get(corpus.language, {}).get("particles", "").split()
    pairs = [pair for phrase in phrases if len(pair := phrase.split()) == 2 and pair[1] in particles]
    verbs = find_terms(connection, corpus, [verb for verb, _ in pairs], matching)
    # "rolls" leads to "roll" as its plural, and only that has the other forms.
    heads = {verb: term.text for verb, term in verbs.items() if term}
    lemmas = find_terms(connection, corpus, heads.values(), matching)
    return {
        f"{form} {particle}": f"{lemma.text} {particle}"
        for verb, particle in pairs
        if verb in heads and (lemma := lemmas[heads[verb]])
        for form in lemma.aliases
    }
