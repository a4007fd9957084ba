"""Look words up in a corpus."""

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row, snapshot
from wordstill.db.console.messages import log
from wordstill.db.console.progress import some_of
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.store import Store
from wordstill.distil.options import Recipe
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.spelling import require_term
from wordstill.ingest.terms.term import Term
from wordstill.query.lookups.concordances import DEFAULT_WINDOW, Measure, Position, call, placing
from wordstill.query.lookups.filters import check_choice, check_count
from wordstill.query.lookups.forms import lemmas_for, sample_mentions


def mentions(
    store: Store, word: str, n: int = 10, *, corpus: str | None = None, seed: int = 0, lemmas: bool = False
) -> list[Row]:
    """Return a random sample of the sentences that hold `word`, with its span in each.

    With `lemmas`, any form of its lemma counts.
    """
    found = find_corpus(connection := store.connection, corpus)
    term = _term(connection, found, word, lemmas)
    return sample_mentions(connection, found, term, check_count("-n", n), check_count("--seed", seed, 0))


def collocates(
    store: Store,
    word: str,
    k: int = 20,
    *,
    corpus: str | None = None,
    pmi_floor: int | None = None,
    pmi_cap: int = Recipe.pmi_cap,
    lemmas: bool = False,
    position: Position | None = None,
    measure: Measure | None = None,
    window: int | None = None,
    space: str | None = None,
) -> list[Row]:
    """Return the words most tied to `word` by PMI, with the number of sentences that each shares with it.

    These are the partners that the strategy `pmi` uses. With `lemmas`, any form of its lemma counts.

    With any later option, they are the content words round the lines of its concordance: at `position`
    (sentence), ranked by `measure` (logdice). Rows then have both scores.
    """
    connection = store.connection
    floor = None if pmi_floor is None else check_count("--pmi-floor", pmi_floor)
    values: Row = {"k": check_count("-k", k), "sample": check_count("--pmi-cap", pmi_cap, 0)}
    if any(one is not None for one in (position, measure, window, space)):
        values |= placing(position or "sentence", DEFAULT_WINDOW if window is None else window)
        values |= {"measure": check_choice("--measure", measure or "logdice", Measure), "least_shared": floor}
        return call(connection, "collocates", corpus, space, {"word": word}, values)
    with snapshot(connection):
        term = _term(connection, found := find_corpus(connection, corpus), word, lemmas)
        values |= {"corpus": found.id, "term": term.text, "forms": term.forms_json}
        values["floor"] = floor or Recipe.pmi_floor
        return sqlfile.load(__file__, "collocates").run(connection, values)


def _term(connection: Connection, corpus: Corpus, word: str, lemmas: bool) -> Term:
    if not lemmas:
        return require_term(connection, corpus, word)
    from wordstill.ingest.terms.dictionary import has_dictionary  # Other look-ups do without simplemma.

    if not has_dictionary(corpus.language):
        log.warning("There is no dictionary of lemmas for %r, so forms are not pooled.", corpus.language)
    ((spelling, term),) = find_terms(connection, corpus, [word]).items()
    head = term.text if term else spelling  # A plural's singular, or a lemma that the corpus may lack.
    pooled = require_term(connection, corpus, head, Matching(forms=lemmas_for(connection, corpus, head)))
    if pooled.aliases:
        log.info("Counted as %s: %s.", pooled.text, some_of(list(pooled.aliases), 20))
    return pooled
