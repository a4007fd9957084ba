"""Read terms as a search engine does, and tell which pairs it cannot hold."""

from collections.abc import Iterable
from itertools import chain

import regex

from wordstill.db import sqlfile
from wordstill.db.spaces import Space
from wordstill.ingest.text.engine_tokens import Tokens, engine_tokens, find_stems
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.pairs import as_typed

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

    def why_not(self, word: str, other: str, *, is_accepted: bool = False) -> str | None:
        """Return the reason why a search for `word` cannot be made to find `other`, or None if it can."""
        for term in (word, other):
            tokens = self.tokens[term]
            # A rule for c++ would fire on c. A full stop, as in u.s., does no such harm.
            if not (tokens and term.startswith(tokens[0]) and term.removesuffix(".").endswith(tokens[-1])):
                return MARK
            # After a stop filter, the rule "vitamin a => vitamin a, retinol" would find only retinol.
            if term in self._snowball_stops or tokens[0] in self._stops or tokens[-1] in self._stops:
                return STOP_WORD
            if not self.is_lucene and regex.search(r"[,.] |[;!?。、]", term):
                return HARD_BREAK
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
