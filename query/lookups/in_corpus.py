"""Look words up in a corpus."""

from wordstill.db import sqlfile
from wordstill.db.connection import Row
from wordstill.db.corpora import find_corpus
from wordstill.db.store import Store
from wordstill.distil.options import Recipe
from wordstill.ingest.words.spelling import require_term
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.samples import sample_mentions


def mentions(store: Store, word: str, n: int = 10, *, corpus: str | None = None, seed: int = 0) -> list[Row]:
    """Return a random sample of the sentences that hold `word`, with its span in each."""
    found = find_corpus(store.connection, corpus)
    term = require_term(store.connection, found, word)
    return sample_mentions(
        store.connection, found, term, check_count("-n", n), check_count("--seed", seed, 0)
    )


def collocates(
    store: Store,
    word: str,
    k: int = 20,
    *,
    corpus: str | None = None,
    pmi_floor: int = Recipe.pmi_floor,
    pmi_cap: int = Recipe.pmi_cap,
) -> list[Row]:
    """Return the words most tied to `word` by PMI, with the number of sentences that each shares with it."""
    found = find_corpus(store.connection, corpus)
    term = require_term(store.connection, found, word)
    values = {"corpus": found.id, "term": term.text, "forms": term.forms_json, "k": check_count("-k", k)}
    values |= {"floor": check_count("--pmi-floor", pmi_floor), "cap": check_count("--pmi-cap", pmi_cap, 0)}
    return sqlfile.load(__file__, "collocates").run(store.connection, values)
