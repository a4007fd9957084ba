"""Turn pairs of terms into the rules of one search engine, and name the pairs that it cannot hold."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

import regex

from wordstill.db import sqlfile
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.spaces import Space, private_spellings
from wordstill.ingest.text.engine_tokens import Tokens, engine_tokens, find_stems
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.pairs import Pair, as_typed
from wordstill.query.lookups.forms import Forms

PHRASE_FACTOR = 0.3  # About what BM25 adds for a second occurrence of a word.

# Why a pair is left out.
FOUND_ANYWAY = "the engine's tokens or stems already join them"
MARK = "the engine drops a mark at a term's edge, and so takes it for another word"
STOP_WORD = "a term is a stop word, or starts or ends with one"
INNER_STOP_WORD = "a term has a stop word inside, and is written only if you accept the pair"
MOSTLY_A_WORD = "the engine ignores case, and the corpus mostly uses the abbreviation as a word"
TOO_LONG = "Meilisearch looks up no term of over three words"
HARD_BREAK = "Meilisearch matches no phrase across a comma or a full stop"
TOO_MANY = "Meilisearch takes only 50 synonyms of a term, with 100 words in all"

# Lucene has Snowball's stop words for other languages, as PostgreSQL does, but only these for English.
_LUCENE_ENGLISH = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with".split()
)
_MEILISEARCH_TOKEN = regex.compile(r"[^\s\p{P}]+")


class Analyser:
    """Holds the tokens and the stems of some terms, in the engine for which a format is meant."""

    def __init__(self, space: Space, form: str, terms: Iterable[str]) -> None:
        self.is_lucene = form != ExportFormat.MEILISEARCH
        # Elasticsearch and OpenSearch refuse a whole file if an earlier filter leaves a gap in one term.
        self._may_refuse_gaps = form != ExportFormat.SOLR_WEIGHTED
        language = space.language
        cased = sqlfile.load(__file__, "needing_capitals").run(space.connection, {"space": space.id})
        self._need_capitals = {
            frozenset(as_typed(space, row[side]) for side in ("short", "long")) for row in cased
        }
        split = engine_tokens if self.is_lucene else _MEILISEARCH_TOKEN.findall
        self.tokens: dict[str, Tokens] = {term: tuple(split(term)) for term in set(terms)}
        tokens = set(chain(*self.tokens.values()))
        stems = find_stems(space.connection, language, tokens)
        self._snowball_stops = tokens - stems.keys()
        self._stops = _LUCENE_ENGLISH if language == "en" else self._snowball_stops
        if not self.is_lucene:  # Meilisearch has no stemmer or stop filter.
            stems, self._stops = {}, set()
        self.stems = {
            term: tuple(stems.get(token, token) for token in own if token not in self._stops)
            for term, own in self.tokens.items()
        }
        self._faults = {term: self._fault_of(term) for term in self.tokens}

    def _fault_of(self, term: str) -> str | None:
        tokens = self.tokens[term]
        # A rule for c++ would fire on c. A full stop, as in u.s., does no such harm.
        if not (tokens and term.startswith(tokens[0]) and term.removesuffix(".").endswith(tokens[-1])):
            return MARK
        # After a stop filter, the rule "vitamin a => vitamin a, retinol" would find only retinol.
        if term in self._snowball_stops or tokens[0] in self._stops or tokens[-1] in self._stops:
            return STOP_WORD
        return HARD_BREAK if not self.is_lucene and regex.search(r"[,.] |[;!?。、]", term) else None

    def why_not(self, word: str, other: str, *, is_accepted: bool = False) -> str | None:
        """Return the reason why a search for `word` cannot be made to find `other`, or None if it can."""
        if fault := self._faults[word] or self._faults[other]:
            return fault
        if {word, other} in self._need_capitals:
            return MOSTLY_A_WORD
        if not is_accepted and (self.needs_late_stop_filter(word) or self.needs_late_stop_filter(other)):
            return INNER_STOP_WORD
        if not self.is_lucene and len(self.tokens[word]) > 3:
            return TOO_LONG
        return FOUND_ANYWAY if self.tokens[word] == self.tokens[other] else None

    def needs_late_stop_filter(self, term: str) -> bool:
        """Tell whether a stop filter before the synonym filter would make the engine refuse the term."""
        return self._may_refuse_gaps and len(self.stems[term]) < len(self.tokens[term])

    def has_room_for(self, synonyms: list[str]) -> bool:
        """Tell whether the engine would use all these synonyms of one term."""
        return self.is_lucene or (
            len(synonyms) <= 50 and sum(len(self.tokens[one]) for one in synonyms) <= 100
        )


class Rules(dict[str, list[str]]):
    """Maps each term to the others that a search for it should find."""

    def __init__(self) -> None:
        self.weights: dict[Pair, float] = {}  # Empty for a plain file.
        self.left_out: dict[Pair, str] = {}  # With the reasons.
        self.notes: list[str] = []

    def in_lucene(self) -> dict[Tokens, dict[Tokens, float]]:
        """Map each term's tokens to their own and to those of the others, with the weights to write."""
        rules: dict[Tokens, dict[Tokens, float]] = {}
        for word, others in self.items():
            rule = rules.setdefault(term := engine_tokens(word), {term: 1})
            for other in others:
                tokens = engine_tokens(other)
                rule[tokens] = max(rule.get(tokens, 0), self.weights.get((word, other), 1))
        for term, rule in rules.items():
            # In a rule with a phrase, Lucene adds up the score of every token. At full weight, a text with
            # "write-ahead log (WAL)" would score four times for WAL.
            if self.weights and max(map(len, rule)) > 1:
                for tokens in rule.keys() - {term}:
                    rule[tokens] = max(round(rule[tokens] * PHRASE_FACTOR / len(tokens), 2), 0.01)
        return rules


def make_rules(
    space: Space,
    form: str,
    weights: Mapping[Pair, float],
    accepted: Collection[Pair],
    forms: Forms,
    rejected: Collection[Pair] = (),
    keep_forms: bool = False,
) -> Rules:
    """Return the rules for these pairs in the format `form`, and log what it cannot hold.

    Each of a term's `forms` finds the term and its synonyms. Unless `keep_forms`, no two alternatives have
    the same stems, since the engine would count those twice. A plain file keeps `accepted` ones even so.
    No other form or pair takes the place of a `rejected` one.
    """
    private = private_spellings(space.connection, space.id)
    listed = {word: [one for one in own if one not in private] for word, own in forms.items()}
    forms = {as_typed(space, word): [as_typed(space, one) for one in own] for word, own in listed.items()}
    for word, other in rejected:  # As a form of `timezone`, `time-zone` would restore a rule.
        forms[other] = [one for one in forms.get(other, ()) if spaced(one) != word]
    terms = set(chain(*weights, *rejected))
    analyser = Analyser(space, form, chain(terms, *(forms.get(term, ()) for term in terms)))
    barred = {(word, analyser.stems[other]) for word, other in rejected if not keep_forms}
    rules, is_weighted = Rules(), form == ExportFormat.SOLR_WEIGHTED
    held: dict[Pair, float] = {}
    for (word, other), weight in weights.items():
        is_accepted = (word, other) in accepted
        if (word, analyser.stems[other]) in barred and not is_accepted:
            continue
        if word != other and (reason := analyser.why_not(word, other, is_accepted=is_accepted)):
            rules.left_out[word, other] = reason
            continue
        found = [(word, 1), (other, weight)]
        if not analyser.is_lucene:  # Without a stemmer, the engine finds only the forms that a rule lists.
            found += [(one, 1) for term in (word, other) for one in forms.get(term, ())]
        for typed in (word, *forms.get(word, ())):
            for target, own in found:
                is_heavier = own > held.get((typed, target), -1)
                if is_heavier and not analyser.why_not(typed, target, is_accepted=is_accepted):
                    held[typed, target] = own
    for pair in sorted(held, key=lambda one: (one[0], -held[one], one not in accepted, len(one[1]), one[1])):
        word, other = pair
        others, is_exempt = rules.get(word, []), keep_forms or (pair in accepted and not is_weighted)
        if not is_exempt and analyser.stems[other] in map(analyser.stems.get, (word, *others)):
            rules.left_out |= {pair: FOUND_ANYWAY} if pair in weights else {}
        elif analyser.has_room_for([*others, other]):
            rules[word] = [*others, other] if is_weighted else sorted([*others, other])
        else:
            rules.left_out[pair] = TOO_MANY
    rules.weights = held if is_weighted else {}
    rules.notes += _describe(rules.left_out, {frozenset(pair) for pair in accepted})
    if gapped := sorted(filter(analyser.needs_late_stop_filter, {*rules, *chain(*rules.values())})):
        named = some_of([repr(term) for term in gapped], 5)
        rules.notes.append(f"Put any stop filter after the synonyms, or Elasticsearch will refuse {named}.")
    for note in rules.notes:
        log.warning("%s", note)
    return rules


def spaced(term: str) -> str:
    """Return a term as `wordstill.apply_verdicts` compares it: a hyphen counts as a space."""
    return term.replace("-", " ")


def _describe(left_out: Mapping[Pair, str], accepted: set[frozenset[str]]) -> Iterator[str]:
    """Yield a sentence for each reason. It names every accepted pair, and five others."""
    for reason in sorted(set(left_out.values()) - {FOUND_ANYWAY}):
        listed = sorted((pair for pair in left_out if left_out[pair] == reason), reverse=True)
        pairs = {frozenset(pair): " / ".join(map(repr, pair)) for pair in listed}
        names = [pairs[pair] for pair in sorted(pairs, key=lambda one: (one not in accepted, pairs[one]))]
        most = len(pairs.keys() & accepted) + 5
        yield f"Left out {counted(len(pairs), 'pair')}, because {reason}: {some_of(names, most)}."
