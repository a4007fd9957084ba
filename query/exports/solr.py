"""Read and write the synonyms format of Solr and Elasticsearch, as Lucene's SolrSynonymParser defines it."""

import re
from collections.abc import Iterable

from wordstill.ingest.text.engine_tokens import engine_tokens

ARROW = "=>"

_SPECIAL = re.compile(r"[\\,]|=(?=>)|^#")


def format_rule(word: str, others: Iterable[str]) -> str:
    """Return the rule `word => word, other, ...`.

    A rule replaces its left side, so the word is repeated on the right.
    """
    return f"{escape(word)} {ARROW} {', '.join(map(escape, [word, *others]))}"


def escape(term: str) -> str:
    """Put a backslash before each character that has a special meaning in a rule."""
    return _SPECIAL.sub(lambda found: "\\" + found[0], term)


def split(text: str, separator: str) -> list[str]:
    """Split the text at each separator that is not escaped. The parts keep their backslashes."""
    parts = [""]
    for piece in re.findall(rf"\\.|{re.escape(separator)}|.", text):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def terms_in(side: str) -> list[str]:
    """Return the unescaped terms in one side of a rule."""
    return [re.sub(r"\\(.)", r"\1", term).strip() for term in split(side, ",") if term.strip()]


def has_word(term: str) -> bool:
    """Return whether an engine finds any token in the term."""
    return bool(engine_tokens(term))
