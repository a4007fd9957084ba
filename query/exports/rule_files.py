"""Write synonym rules for Solr, Elasticsearch, OpenSearch and Meilisearch."""

import glob
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from wordstill.db.console.messages import log
from wordstill.db.errors import InputError
from wordstill.db.files import replacing
from wordstill.query.exports.rules import Rules

MOST_RULES = 10_000  # In one of Elasticsearch's sets.


def save_parts(path: Path, parts: Iterable[str]) -> list[Path]:
    """Write the first part to `path`, and any others to NAME-2 and so on, in place of all earlier parts."""
    first, *others = parts
    later = {path.with_stem(f"{path.stem}-{number}"): text for number, text in enumerate(others, 2)}
    named = path.parent.glob(f"{glob.escape(path.stem)}-*{glob.escape(path.suffix)}")
    earlier = {one for one in named if _is_part(one, one.stem.removeprefix(f"{path.stem}-"))}
    if taken := [one for one in later if one.exists() and one not in earlier]:
        raise InputError(
            f"The export needs several files, but {taken[0]} is there, and is not marked as a part of it. "
            "Remove that file, or give the export another name."
        )
    with ExitStack() as opened:
        for file, text in {path: first, **later}.items():
            opened.enter_context(replacing(file)).write(text.encode())
    if later:
        log.info("Load each file as a set, and list all the sets in one filter's synonyms_set.")
    for file in sorted(earlier - later.keys()):
        file.unlink()
        log.info("Removed %s, a part of the last export. Take its rules out of your engine too.", file)
    return [path, *later]


def format_rule(word: str, others: Iterable[str]) -> str:
    """Return `word => word, other, ...`, escaped for Lucene's SolrSynonymParser.

    A rule replaces its left side, so the word is repeated on the right.
    """
    terms = [re.sub(r"[\\,]|=(?=>)|^#", r"\\\g<0>", term) for term in (word, *others)]
    return f"{terms[0]} => {', '.join(terms)}"


def write_solr(rules: Rules) -> Iterator[str]:
    """Yield a file with a line for each term, with any weights as Solr's delimitedBoost filter reads them.

    Terms are written as Lucene's tokens, because Solr cuts a rule only at spaces.
    """
    lines = []
    for term, alternatives in rules.in_lucene().items():
        others = [
            " ".join(token if weight == 1 else f"{token}|{weight:.2g}" for token in tokens)
            for tokens, weight in alternatives.items()
            if tokens != term
        ]
        lines.append(format_rule(" ".join(term), others) + "\n")
    yield "".join(lines)


def write_elasticsearch(rules: Rules) -> Iterator[str]:
    """Yield the body of a request to Elasticsearch's synonyms API for each set of rules.

    Terms stay as typed, since Elasticsearch cuts them with the index's own analyser.
    A rule's id is a digest of its word. After the first part of an export, it starts with the part's number.
    """
    for part, start in enumerate(range(0, len(rules) or 1, MOST_RULES), 1):
        mark = f"part{part}-" if part > 1 else ""
        listed = [
            {"id": mark + sha256(word.encode()).hexdigest()[:20], "synonyms": format_rule(word, rules[word])}
            for word in list(rules)[start : start + MOST_RULES]
        ]
        yield from write_json({"synonyms_set": listed})


def write_json(body: object) -> Iterator[str]:
    """Yield the body of a request. For Meilisearch's synonyms setting, that is just the rules."""
    yield json.dumps(body, ensure_ascii=False, indent=1) + "\n"


def _is_part(path: Path, part: str) -> bool:
    """Tell whether a file holds nothing but rules that were written as that later part of an export."""
    try:
        ids = [rule["id"] for rule in json.loads(path.read_bytes())["synonyms_set"]] if path.is_file() else []
        return bool(ids) and all(one.startswith(f"part{part}-") for one in ids)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
