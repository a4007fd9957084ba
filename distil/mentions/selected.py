"""Fill a draft space with mentions: from strategies, from a pool of token vectors, or from a prompt."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from wordstill.db import bulk
from wordstill.db.connection import Connection
from wordstill.db.errors import InputError
from wordstill.db.spaces import Draft, claim_name, draft_space
from wordstill.db.store import Store
from wordstill.distil.mentions.selection import Mention, Selector
from wordstill.distil.mentions.strategy import load_strategy
from wordstill.distil.mentions.token_vectors import TokenVectors
from wordstill.distil.mentions.unchanged import Unchanged
from wordstill.distil.options import MOST_MENTIONS
from wordstill.ingest.corpus.documents import sentence_hash
from wordstill.ingest.words.terms import Term

POOL_DRAFT = "(pool of token vectors)"

_COLUMNS = {
    "word": "text",
    "rank": "int4",
    "span_start": "int2",
    "span_end": "int2",
    "strategy": "text",
    "padding": "bool",
    "topic": "int2",
    "share": "float4",
    "sentence_id": "int8",
    "sentence_hash": "int8",
    "prompt": "text",
}

log = logging.getLogger(__name__)


@dataclass
class DraftMentions:
    """`keep` may be called from several threads."""

    draft: Draft
    words: set[str] = field(default_factory=set)
    _sizes: list[tuple[int, int]] = field(default_factory=list)

    @property
    def mentions(self) -> int:
        return sum(mentions for mentions, _ in self._sizes)

    @property
    def padding(self) -> int:
        return sum(padding for _, padding in self._sizes)

    def keep(self, connection: Connection, mentions: list[Mention]) -> None:
        rows = (
            (self.draft.id, m.word, m.rank, m.start, m.end, *m[6:], None if m.sentence_id else m.sentence)
            for m in mentions
        )
        bulk.copy_rows(connection, "wordstill.selection", {"space_id": "int4", **_COLUMNS}, rows)
        self.words.update(mention.word for mention in mentions)
        self._sizes.append((len(mentions), sum(mention.padding for mention in mentions)))

    def copy_to(self, other: Draft) -> None:
        _copy(self.draft.id, other, None)

    def take_over(self, unchanged: Unchanged) -> None:
        if unchanged.earlier and unchanged.words:
            self._sizes.append(_copy(unchanged.earlier.id, self.draft, list(unchanged.words)))
            self.words.update(unchanged.words)


def _copy(space_id: int, to: Draft, words: list[str] | None) -> tuple[int, int]:
    """Return how many mentions there are, and how many of them are padding."""
    columns = ", ".join(_COLUMNS)
    ((mentions, padding),) = to.connection.execute(
        f"WITH copied AS (INSERT INTO wordstill.selection (space_id, {columns}) "
        f"SELECT %(to)s, {columns} FROM wordstill.selection WHERE space_id = %(from)s "
        "AND (%(words)s::text[] IS NULL OR word IN (SELECT unnest(%(words)s::text[]))) RETURNING padding) "
        "SELECT count(*), count(*) FILTER (WHERE padding) FROM copied",
        {"to": to.id, "from": space_id, "words": words},
    )
    return mentions, padding


def prompts(terms: Sequence[Term], template: str) -> list[Mention]:
    before, _, after = template.partition("{}")
    texts = [(term.text, before + term.usual_spelling + after) for term in terms]
    return [
        Mention(
            word=word,
            rank=1,
            sentence=text,
            start=len(before),
            end=len(text) - len(after),
            source="",
            strategy="prompt",
            padding=False,
            topic=None,
            share=None,
            sentence_id=None,
            sentence_hash=sentence_hash(text),
        )
        for word, text in texts
    ]


def pool_selector(selector: Selector) -> Selector:
    """Selects Ferret's whole pool."""
    own = load_strategy("pool").defaults
    own |= {name: value for name, value in selector.recipe.params.items() if name in own}
    if not isinstance(own["pool"], int):
        raise InputError(f"The pool's size must be a whole number, not {own['pool']!r}.")
    return Selector(
        selector.corpus,
        replace(selector.recipe, strategy="pool", n=min(own["pool"], MOST_MENTIONS), params=own, pad=False),
    )


@contextmanager
def token_pool(
    store: Store, selector: Selector, terms: Sequence[Term], vectors: TokenVectors
) -> Iterator[None]:
    """Select and encode the pool that `selector` chooses from, and hold it in a draft meanwhile."""
    with claim_name(store.connection, POOL_DRAFT), draft_space(store.connection, POOL_DRAFT, {}) as draft:
        pool = DraftMentions(draft)
        with vectors.warming_up():
            pool_selector(selector).select(store, terms, pool.keep)
        backlog = vectors.list_backlog(draft)
        log.info("The pool has %s mentions, %s to encode.", f"{pool.mentions:,}", f"{backlog.missing:,}")
        vectors.encode(backlog)
        draft.set_encoder(vectors.encoder_ids[vectors.setup.encodings[0]])
        selector.token_pool = draft.id
        yield
