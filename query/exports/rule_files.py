"""Write synonym rules for Solr, Elasticsearch, OpenSearch and Meilisearch."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

from wordstill.query.exports.rules import Rules


def format_rule(word: str, others: Iterable[str]) -> str:
    """Return `word => word, other, ...`, escaped for Lucene's SolrSynonymParser.

    A rule replaces its left side, so the word is repeated on the right.
    """
    terms = [re.sub(r"[\\,]|=(?=>)|^#", r"\\\g<0>", term) for term in (word, *others)]
    return f"{terms[0]} => {', '.join(terms)}"


def write_solr(file: IO[bytes], rules: Rules) -> None:
    """Write one line for each term, with any weights as Solr's delimitedBoost filter reads them.

    Terms are written as Lucene's tokens, because Solr cuts a rule only at spaces.
    """
    for term, alternatives in rules.in_lucene().items():
        others = [
            " ".join(token if weight == 1 else f"{token}|{weight:.2g}" for token in tokens)
            for tokens, weight in alternatives.items()
            if tokens != term
        ]
        file.write(f"{format_rule(' '.join(term), others)}\n".encode())


def write_elasticsearch(file: IO[bytes], rules: Mapping[str, Sequence[str]], part: int = 1) -> None:
    """Write the body of a request to Elasticsearch's synonyms API.

    Terms stay as typed, since Elasticsearch cuts them with the index's own analyser.
    A rule's id is a digest of its word. After the first part of an export, it starts with the part's number.
    """
    start = f"part{part}-" if part > 1 else ""
    listed = [
        {
            "id": start + hashlib.sha256(word.encode()).hexdigest()[:20],
            "synonyms": format_rule(word, others),
        }
        for word, others in rules.items()
    ]
    write_json(file, {"synonyms_set": listed})


def is_part(path: Path, part: int) -> bool:
    """Tell whether a file holds nothing but rules that were written as that later part of an export."""
    try:
        ids = [rule["id"] for rule in json.loads(path.read_bytes())["synonyms_set"]] if path.is_file() else []
        return bool(ids) and all(one.startswith(f"part{part}-") for one in ids)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def write_json(file: IO[bytes], body: object) -> None:
    """Write the body of a request. For Meilisearch's synonyms setting, that is just the rules."""
    file.write(json.dumps(body, ensure_ascii=False, indent=1).encode() + b"\n")
