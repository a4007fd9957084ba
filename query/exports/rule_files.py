"""Write synonym rules for Solr, Elasticsearch, OpenSearch and Meilisearch."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from wordstill.query.exports import solr
from wordstill.query.exports.expansions import WeightedRules

Rules = Mapping[str, Sequence[str]]


def write_rules(file: IO[bytes], rules: Rules) -> None:
    """Write one line for each word and its synonyms."""
    file.writelines(f"{solr.format_rule(*rule)}\n".encode() for rule in rules.items())


def write_weighted_rules(file: IO[bytes], rules: WeightedRules) -> None:
    """Write one line for each term, with the weights as Solr's delimitedBoost filter reads them."""
    for term, alternatives in rules.items():
        others = [
            " ".join(token if weight == 1 else f"{token}|{weight:.2g}" for token in tokens)
            for tokens, weight in alternatives.items()
            if tokens != term
        ]
        file.write(f"{solr.format_rule(' '.join(term), others)}\n".encode())


def write_elasticsearch(file: IO[bytes], rules: Rules, part: int = 1) -> None:
    """Write the body of a request to Elasticsearch's synonyms API.

    A rule's id is a digest of its word. After the first part of an export, it starts with the part's number.
    """
    start = f"part{part}-" if part > 1 else ""
    listed = [
        {
            "id": start + hashlib.sha256(word.encode()).hexdigest()[:20],
            "synonyms": solr.format_rule(word, others),
        }
        for word, others in rules.items()
    ]
    _write_json(file, {"synonyms_set": listed})


def is_part(path: Path, part: int) -> bool:
    """Tell whether a file holds nothing but rules that were written as that later part of an export."""
    try:
        ids = [rule["id"] for rule in json.loads(path.read_bytes())["synonyms_set"]] if path.is_file() else []
        return bool(ids) and all(one.startswith(f"part{part}-") for one in ids)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def write_meilisearch(file: IO[bytes], rules: Rules) -> None:
    """Write the body of a request to a Meilisearch index's synonyms setting."""
    _write_json(file, rules)


def _write_json(file: IO[bytes], content: object) -> None:
    file.write(json.dumps(content, ensure_ascii=False, indent=1).encode() + b"\n")


def split_rules(rules: Rules, most: int) -> list[Rules]:
    """Split rules into parts of at most `most`.

    An engine applies the parts one after another. So that one cannot expand what another has added, rules
    that lead to each other stay together where they fit.
    """
    parts: list[dict[str, Sequence[str]]] = [{}]
    for group in _linked_words(rules):
        if len(parts[-1]) + len(group) > most >= len(group):
            parts.append({})
        for word in group:
            if len(parts[-1]) == most:
                parts.append({})
            parts[-1][word] = rules[word]
    return [dict(sorted(part.items())) for part in parts]


def _linked_words(rules: Rules) -> Iterator[list[str]]:
    """Yield the groups of words whose rules name each other."""
    links: dict[str, list[str]] = {word: [] for word in rules}
    for word, others in rules.items():
        for other in filter(rules.__contains__, others):
            links[word].append(other)
            links[other].append(word)
    seen: set[str] = set()
    for first in rules:
        group, waiting = [], [first]
        while waiting:
            if (word := waiting.pop()) not in seen:
                seen.add(word)
                group.append(word)
                waiting += links[word]
        if group:
            yield group
