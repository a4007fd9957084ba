"""The synonyms format of Solr and Elasticsearch, as Lucene's SolrSynonymParser reads it."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import IO

import regex

ARROW = "=>"

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:'[\p{L}\p{M}]+)*")


def write_rules(file: IO[bytes], rules: Mapping[str, Iterable[str]]) -> None:
    file.writelines(f"{format_rule(*rule)}\n".encode() for rule in rules.items())


def format_rule(word: str, others: Iterable[str]) -> str:
    """A rule replaces its left side, so the word is repeated on the right."""
    return f"{escape(word)} {ARROW} {', '.join(map(escape, [word, *others]))}"


def escape(term: str) -> str:
    return re.sub(r"[\\,]|=(?=>)|^#", r"\\\g<0>", term)


def split(text: str, separator: str) -> list[str]:
    """At each separator that no backslash protects. The parts stay escaped."""
    parts = [""]
    for piece in re.findall(rf"\\.|{re.escape(separator)}|.", text):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def terms_in(side: str) -> list[str]:
    return [re.sub(r"\\(.)", r"\1", term).strip() for term in split(side, ",") if term.strip()]


def words_in(term: str) -> list[str]:
    return _WORD.findall(term)


def has_word(term: str) -> bool:
    """Lucene refuses the whole file if an analyser reduces one term to nothing."""
    return bool(_WORD.search(term))


def has_stop_word(term: str, stop_words: Collection[str]) -> bool:
    """It also refuses a phrase in which a stop filter leaves a gap."""
    return any(word in stop_words for word in words_in(term))


def survives_analysis(term: str, stop_words: Collection[str]) -> bool:
    """Marks at either end are lost, so a rule for `c++` would fire on `c`."""
    words = words_in(term)
    is_whole = bool(words) and term.startswith(words[0]) and term.endswith(words[-1])
    return is_whole and term.isprintable() and not has_stop_word(term, stop_words)
