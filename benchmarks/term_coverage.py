"""The share of a list's terms with 5 uses that have an entry, in a space built with no option but `fast`.

Run: python benchmarks/term_coverage.py DOCUMENTS TERMS.tsv
A line of TERMS.tsv has a term, a tab, and further terms between commas.
"""

import sys
from pathlib import Path

from setting import print_table, scratch_store

from wordstill import db, distil, ingest
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space, spellings_in
from wordstill.ingest.terms.matching import find_terms

FEWEST_USES = 5


def main(documents: Path, terms: Path) -> None:
    lines = [line.split("\t") for line in terms.read_text(encoding="utf-8").splitlines()]
    listed = {term for first, others, *_ in lines for term in (first, *others.split(","))}
    with scratch_store() as folder, db.open_store(folder) as store:
        ingest.ingest_text(store, documents)
        distil.run_recipe(store, "fast")
        found = find_terms(store.connection, find_corpus(store.connection), listed)
        wanted = sorted(text for text, term in found.items() if term and term.frequency >= FEWEST_USES)
        spelt = spellings_in(store.connection, find_space(store.connection), wanted)
    absent = [text for text, spelling in zip(wanted, spelt, strict=True) if spelling is None]
    print_table(
        ["terms", "with an entry", "without"], [[len(wanted), len(wanted) - len(absent), ", ".join(absent)]]
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
