"""Score `query terms` on ACTER beside plain frequency, and the abbreviation finder on Ab3P.

Run: python benchmarks/terms.py ACTER [AB3P]
ACTER is a folder with FIELD/docs.jsonl.xz and FIELD/terms.tsv. AB3P is the file MED1250_labeled.
"""

import re
import sys
from collections.abc import Set
from pathlib import Path

from setting import print_table, scratch_store

from wordstill import db, ingest, query
from wordstill.db.corpora import find_corpus
from wordstill.ingest.files.streams import read_blocks
from wordstill.ingest.terms.abbreviations import abbreviations_in
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.terms.ngrams import Tokens
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.text.blocks import Blocks
from wordstill.ingest.text.content import is_content_word

LISTED = 3000  # More than any field has terms.


def by_frequency(store: db.Store, name: str) -> list[str]:
    """The same candidates as `query terms` has, commonest first."""
    corpus = find_corpus(store.connection, name)
    tokens = Tokens(store.connection, corpus, 2)
    uses = Uses(tokens, Blocks(store.connection, corpus), 2)
    counts = {
        word: count
        for word, count in zip(tokens.words, tokens.frequencies, strict=True)
        if word and is_content_word(word, corpus.language)
    }
    counts |= dict(zip(map(tokens.text_of, uses.phrases), uses.counts, strict=True))
    return sorted(counts, key=lambda text: (-counts[text], text))[:LISTED]


def written_forms(store: db.Store, name: str, ranked: list[str]) -> list[str]:
    """ACTER lists a singular and its plural apart, so each term gives every form that the corpus has."""
    found = find_terms(store.connection, find_corpus(store.connection, name), ranked)
    forms = (form for term in found.values() if term for form in term.forms)
    return list(dict.fromkeys(" ".join(form.tokens).lower().replace(" '", "'") for form in forms))


def f1(found: Set[object], gold: Set[object]) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold))


def score_terms(acter: Path) -> None:
    rows = []
    with scratch_store() as folder, db.open_store(folder) as store:
        for field in sorted(path.parent for path in acter.glob("*/terms.tsv")):
            ingest.ingest_text(store, field / "docs.jsonl.xz", corpus=field.name)
            gold = {line.split("\t")[0].lower() for line in (field / "terms.tsv").read_text().splitlines()}
            ours = [row["term"] for row in query.terms(store, LISTED, corpus=field.name)]
            lists = [written_forms(store, field.name, one) for one in (ours, by_frequency(store, field.name))]
            scores = [f1(set(one[: len(gold)]), gold) for one in lists]
            scores += [len(gold.intersection(one[:100])) / 100 for one in lists]
            rows.append([field.name, f"{len(gold):,}", *(f"{100 * score:.1f}" for score in scores)])
    print_table(["field", "terms", "F1", "by frequency", "precision of the first 100", "by frequency"], rows)


def score_abbreviations(ab3p: Path) -> None:
    found: set[object] = set()
    gold: set[object] = set()
    for number, record in enumerate(b"".join(read_blocks(ab3p)).decode("latin-1").split("\n\n")):
        for line in record.splitlines():
            if line.startswith("  "):
                gold.add((number, *(part.strip() for part in line.split("|")[:2])))
            elif not line.startswith("//"):
                sentences = re.split(r"(?<=[a-z)]\.) (?=[A-Z])", line)
                found.update((number, *pair) for text in sentences for pair in abbreviations_in(text))
    scores = len(found & gold) / len(found), len(found & gold) / len(gold), f1(found, gold)
    row = [f"{len(gold):,}", *(f"{100 * score:.1f}" for score in scores)]
    print_table(["abbreviations", "precision", "recall", "F1"], [row])


if __name__ == "__main__":
    score_terms(Path(sys.argv[1]))
    if sys.argv[2:]:
        print()
        score_abbreviations(Path(sys.argv[2]))
