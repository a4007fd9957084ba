"""Split and stem text as a search engine's standard analyser does."""

from collections.abc import Iterable

import regex

from wordstill.db.connection import Connection
from wordstill.ingest.text.stems import find_stems

Tokens = tuple[str, ...]

# Unicode's word boundaries (UAX 29), as far as Lucene's StandardTokenizer needs them for ordinary text. It
# takes each ideograph alone, and has no use for such numbers as ½ and ².
_RUN = r"[[\p{L}\p{M}\p{Nd}\p{Nl}_]--[\p{Han}\p{Hiragana}]]+"
_JOINER = r"(?<=[\p{L}\p{M}])[.:'’·](?=\p{L})|(?<=\d)[.,;'’](?=\d)"
_TOKEN = regex.compile(rf"[\p{{Han}}\p{{Hiragana}}]|(?=_*+[^\W_]){_RUN}(?:(?:{_JOINER}){_RUN})*", regex.V1)


def engine_tokens(text: str) -> Tokens:
    """Return the tokens of a text, in lower case."""
    return tuple(_TOKEN.findall(text.lower()))


def engine_stems(connection: Connection, language: str, terms: Iterable[str]) -> dict[str, Tokens]:
    """Map each term to the stems of its tokens, less stop words. An engine cannot tell equal ones apart."""
    tokens = {term: engine_tokens(term) for term in terms}
    stems = find_stems(connection, language, (token for own in tokens.values() for token in own))
    return {term: tuple(stems[token] for token in own if token in stems) for term, own in tokens.items()}
