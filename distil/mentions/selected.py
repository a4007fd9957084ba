"""Give a draft its mentions: by running strategies, from a prompt, or as a copy of another space's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from wordstill.db import bulk
from wordstill.db.connection import Connection, Row, column, rows
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.drafts import Draft, claim_spaces, draft_space
from wordstill.db.errors import InputError
from wordstill.db.lineage import StoredRecipe
from wordstill.distil.encoder.pieces import Target
from wordstill.distil.mentions.selection import Keep, Mention, Selector
from wordstill.distil.mentions.strategy import load_strategy
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.distil.options import MOST_MENTIONS
from wordstill.distil.vocabulary.unchanged import Unchanged
from wordstill.ingest.corpus.documents import sentence_hash
from wordstill.ingest.terms.term import Term

CANDIDATES_DRAFT = "(candidate mentions)"

_COLUMNS = (
    "word rank span_start span_end strategy padding topic share sentence_id sentence_hash prompt".split()
)


def select_mentions(
    draft: Draft, selector: Selector, terms: list[Term], kept: Unchanged, vectors: TokenVectors, *, dry: bool
) -> None:
    """Copy the earlier mentions of the words that are `kept`, and run the strategies for the others."""
    if kept.earlier and kept.words:
        copy_mentions(kept.earlier.id, draft, list(kept.words))
    if dry and selector.needs_candidates:  # Encoding them is the work, which a dry run only counts.
        selector = _candidate_selector(selector)
    if changed := [term for term in terms if term.text not in kept.words]:
        run_selector(selector, changed, partial(store_mentions, draft), vectors)
    _report(draft, terms)


def run_selector(selector: Selector, terms: Sequence[Term], keep: Keep, vectors: TokenVectors) -> None:
    """Hand `keep` each term's mentions. If a strategy chooses by token vectors, make those first.

    They are those of Ferret's (2022) pool of candidate mentions, which a draft holds meanwhile.
    """
    store, connection = vectors.store, vectors.connection
    if not selector.needs_candidates:
        selector.select(store, terms, keep)
        return
    with (
        claim_spaces(connection, [CANDIDATES_DRAFT]),
        draft_space(connection, CANDIDATES_DRAFT, StoredRecipe()) as draft,
    ):
        _candidate_selector(selector).select(store, terms, partial(store_mentions, draft))
        vectors.encode(vectors.list_backlog(draft))
        draft.set(encoder_id=vectors.encoder_id)
        selector.candidates = draft.id
        selector.select(store, terms, keep)


def store_mentions(draft: Draft, connection: Connection, mentions: list[Mention]) -> None:
    """Add mentions to a draft, over any connection."""
    rows = (
        (draft.id, m.word, m.rank, m.start, m.end, *m[6:], None if m.sentence_id else m.sentence)
        for m in mentions
    )
    bulk.copy_rows(connection, "wordstill.selection", ["space_id", *_COLUMNS], rows)


def copy_mentions(space_id: int, to: Draft, words: list[str] | None = None) -> None:
    """Give a draft the mentions that another space has of `words`, or of all its words."""
    columns = ", ".join(_COLUMNS)
    to.connection.execute(
        f"INSERT INTO wordstill.selection (space_id, {columns}) "
        f"SELECT %(to)s, {columns} FROM wordstill.selection WHERE space_id = %(from)s "
        "AND (%(words)s::text[] IS NULL OR word IN (SELECT unnest(%(words)s::text[])))",
        {"to": to.id, "from": space_id, "words": words},
    )


def count_mentions(draft: Draft) -> Row:
    """Count a draft's `mentions`, and the random ones among them that are only `padding`."""
    counts = "SELECT count(*) AS mentions, count(*) FILTER (WHERE padding) AS padding"
    return rows(draft.connection, f"{counts} FROM wordstill.selection WHERE space_id = %s", [draft.id])[0]


def _report(draft: Draft, terms: list[Term]) -> None:
    listed = "SELECT DISTINCT word FROM wordstill.selection WHERE space_id = %s"
    if not (words := set(column(draft.connection, listed, [draft.id]))):
        raise InputError(
            "The strategy selected no sentence for any word. Leave out --no-pad, or choose another."
        )
    if unselected := [term.text for term in terms if term.text not in words]:
        log.warning(
            "No sentence was selected for %s: %s.", counted(len(unselected), "word"), some_of(unselected)
        )
    mentions, padding = count_mentions(draft).values()
    sizes = counted(mentions, "mention"), counted(len(words), "word")
    log.info("Selected %s of %s (%.0f%% padding).", *sizes, 100 * padding / mentions)
    if support := sum(term.is_support for term in terms):
        log.info(
            "%s of those words are there only for a later step to learn from (--support).", f"{support:,}"
        )
    if padding == mentions:
        log.warning("The strategy itself chose nothing, so all of these are random mentions.")


def prompts(terms: Sequence[Term], template: str) -> list[Mention]:
    """Return one mention for each term: the template, with the term in place of its {}."""
    targets = {term.text: Target.prompt(template, term.usual_spelling) for term in terms}
    return [
        Mention(word, 1, *one, sentence_hash=sentence_hash(one.sentence)) for word, one in targets.items()
    ]


def _candidate_selector(selector: Selector) -> Selector:
    """Return a selector of all the candidates that `selector` chooses among."""
    own = load_strategy("pool").defaults
    own |= {name: value for name, value in selector.recipe.params.items() if name in own}
    if not isinstance(own["pool"], int):
        raise InputError(f"The pool's size must be a whole number, not {own['pool']!r}.")
    return Selector(
        selector.corpus,
        replace(selector.recipe, strategy="pool", n=min(own["pool"], MOST_MENTIONS), params=own, pad=False),
    )
