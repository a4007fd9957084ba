"""Look words up in a space."""

from collections.abc import Iterable, Iterator
from functools import partial

from psycopg import sql

from wordstill.db import sqlfile
from wordstill.db.connection import Row, rows, scalar
from wordstill.db.errors import NotFound
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, find_space, require_vectors, spellings_in
from wordstill.db.store import Store
from wordstill.ingest.terms.parts_of_speech import PartOfSpeech
from wordstill.query.lookups.counterparts import cosine_across
from wordstill.query.lookups.filters import check_count, filter_values, first_with_pos
from wordstill.query.lookups.headwords import accepted_word, headword, reading
from wordstill.query.lookups.reasons import reasons_for
from wordstill.query.lookups.tracing import closest_pairs


def neighbours(
    store: Store,
    word: str,
    k: int = 10,
    *,
    space: str | None = None,
    among: Iterable[str] | None = None,
    min_frequency: int | None = None,
    pos: PartOfSpeech | None = None,
) -> list[Row]:
    """Return the `k` words nearest to `word`, as rows of rank, neighbour and score.

    Only words that are in `among`, occur `min_frequency` times or more, and have the part of speech `pos`
    are counted.
    """
    with reading(store.connection, space) as found:
        own = headword(store.connection, found, word)
        nearest = partial(_nearest, found, own, filter_values(found, among, min_frequency))
        return first_with_pos(found, nearest, k, pos)


def analogy(
    store: Store,
    a: str,
    b: str,
    c: str,
    k: int = 10,
    *,
    space: str | None = None,
    among: Iterable[str] | None = None,
    min_frequency: int | None = None,
    pos: PartOfSpeech | None = None,
) -> list[Row]:
    """Return the `k` words nearest to b - a + c, as rows of rank, neighbour and score.

    The sum is of unit vectors (3CosAdd), and the three given words are left out.
    """
    with reading(store.connection, space) as found:
        a, b, c = (headword(store.connection, require_vectors(found), word) for word in (a, b, c))
        nearest = partial(_nearest_to_sum, found, [b, c], [a], filter_values(found, among, min_frequency))
        return first_with_pos(found, nearest, k, pos)


def thesaurus(
    store: Store,
    word: str,
    k: int = 10,
    *,
    space: str | None = None,
    why: bool = False,
    among: Iterable[str] | None = None,
    min_frequency: int | None = None,
    pos: PartOfSpeech | None = None,
    relation: str | Iterable[str] | None = None,
) -> list[Row]:
    """Return a word's entry, best first, with each neighbour's frequency, relation and confidence.

    `relation` keeps only the neighbours with that relation, or with one of those. `why` adds the closest pair
    of sentences, the reason for the relation, and a sentence that shows it. A word that the space lacks has
    an entry if a verdict accepts a neighbour for it.
    """
    connection = store.connection
    with reading(connection, space) as found:
        own = accepted_word(connection, found, word) or headword(connection, found, word)
        filters = filter_values(found, among, min_frequency, relation or ())
        entry = first_with_pos(found, partial(read_entry, found, own, filters=filters), k, pos)
        if not why:
            return entry
        pairs = closest_pairs(found, own, [row["neighbour"] for row in entry], 1)
        reasons = reasons_for(found, own)
    # Released columns keep their places, for programs that read CSV by position.
    columns = dict.fromkeys(["rank", "neighbour", "score", "frequency", "sentence", "neighbour_sentence"])
    columns |= dict.fromkeys(["relation", "confidence", "reason", "reason_sentence"])
    explained = {row["neighbour"]: columns | row | reasons.get(row["neighbour"], {}) for row in entry}
    for pair in pairs:
        explained[pair["neighbour"]]["sentence"] = pair["word_mention"]["sentence"]
        explained[pair["neighbour"]]["neighbour_sentence"] = pair["neighbour_mention"]["sentence"]
    return list(explained.values())


def by_relation(entry: list[Row]) -> Iterator[tuple[Relation | None, str, list[Row]]]:
    """Yield each relation of an entry, the column that orders its rows, and those rows.

    Neighbours that were not judged have no relation, and keep their order.
    """
    for relation in [*(one for one in Relation if one != Relation.FAMILY), None, Relation.FAMILY]:
        # To be surely no more than related is no merit, so the nearest of those come first.
        figure = "score" if relation in (Relation.RELATED, Relation.FAMILY, None) else "confidence"
        if group := [row for row in entry if row["relation"] == relation]:
            yield relation, figure, sorted(group, key=lambda row: -(row[figure] or 0) if relation else 0)


def read_entry(space: Space, word: str, k: int, filters: Row | None = None) -> list[Row]:
    """Return the first `k` of a headword's stored entry, made up with the nearest words if it is short."""
    connection, depth = space.connection, k
    values = (filters or filter_values(space, None, None)) | {"word": word, "k": k}
    is_stored = (space.is_reordered or space.judging) and spellings_in(connection, space, [word])[0]
    stored = sqlfile.load(__file__, "entry_among").run(connection, values) if is_stored else []
    entry = {row["neighbour"]: row for row in stored}
    while len(entry) < k and not (is_stored and values["relations"]):
        nearest = _nearest(space, word, values, depth)
        values |= {f"{key}s": [row[key] for row in nearest] for key in ("neighbour", "score")}
        obeyed = sqlfile.load(__file__, "after_verdicts").run(connection, values)
        entry |= {row["neighbour"]: row for row in obeyed if row["neighbour"] not in entry}
        if len(nearest) < depth:
            break
        depth += k - len(entry)  # Rejected ones have left too few.
    return [row | {"rank": rank} for rank, row in enumerate(list(entry.values())[:k], 1)]


def _nearest(space: Space, word: str, filters: Row, k: int) -> list[Row]:
    connection, values = space.connection, filters | {"word": word, "k": k}
    is_filtered = values["among"] is not None or values["min_frequency"] is not None
    # A filter is tried on the stored neighbours, and then by a scan, since an index could miss results.
    depth = (space.thesaurus_depth or 0) if is_filtered else k
    found = sqlfile.load(__file__, "nearest_among").run(connection, values | {"depth": depth})
    if len(found) == k or not is_filtered or space.dimensions is None:
        return found
    return _nearest_to_sum(space, [word], [], filters, k)


def _nearest_to_sum(space: Space, plus: list[str], minus: list[str], filters: Row, k: int) -> list[Row]:
    values = {"vectors": space.vectors.identifier, "plus": plus, "minus": minus, "k": k}
    return sqlfile.load(__file__, "nearest_to_sum").run(space.connection, filters | values)


def complete(store: Store, prefix: str, k: int = 10, *, space: str | None = None) -> list[str]:
    """Return the `k` most frequent words that start with `prefix`, as it is or folded.

    If the prefix is itself a form of a word, that word comes first. No other private word is given.
    """
    found, prefix = find_space(store.connection, space), prefix.replace("\0", "").lstrip()
    values = {"prefix": prefix, "space": found.id, "k": check_count("-k", k)}
    starting = [row["word"] for row in sqlfile.load(__file__, "complete").run(store.connection, values)]
    whole = filter(None, spellings_in(store.connection, found, [prefix]))
    return list(dict.fromkeys([*whole, *starting]))[:k]


def senses(store: Store, word: str, k: int = 5, *, space: str | None = None) -> list[Row]:
    """Return the word's senses, each with `k` neighbours and typical sentences.

    Those that `distil senses` has stored also have collocates, and a share of the uses with its interval.
    Failing those, they are the word's topics, if the space has topic vectors, or else a guess with no shares.
    """
    with reading(store.connection, space) as found:
        own = headword(store.connection, found, word)
        values = {"name": found.name, "word": own, "k": check_count("-k", k)}
        if stored := sqlfile.load(__file__, "stored_senses").run(store.connection, values):
            return stored
        if not (listed := sqlfile.load(__file__, "topic_senses").run(store.connection, values)):
            from wordstill.query.lookups.sense_groups import senses_by_neighbours  # Others do without NumPy.

            listed = senses_by_neighbours(store.connection, found, own, k)
    return [row | dict.fromkeys(["share_low", "share_high", "mentions", "collocates"]) for row in listed]


def similarity(
    store: Store, first: str, second: str, *, space: str | None = None, other: str | None = None
) -> float:
    """Return the cosine of two words' vectors. The second may be of an `other` space, if that is aligned."""
    with reading(store.connection, space) as found:
        if other and other != found.name:
            return cosine_across(store, first, second, found.name, other)
        vectors = [vector(store, word, space=found.name) for word in (first, second)]
        cosine = "SELECT 1 - (%s::real[]::vector <=> %s::real[]::vector)"
        return round(float(scalar(store.connection, cosine, vectors)), 6)


def vector(store: Store, word: str, *, space: str | None = None) -> list[float]:
    """Return a word's vector."""
    with reading(store.connection, space) as found:
        stored = sql.SQL("SELECT embedding::real[] FROM {} WHERE word = %s")
        query = stored.format(require_vectors(found).vectors.identifier)
        return list(scalar(store.connection, query, [headword(store.connection, found, word)]))


def spaces(store: Store, name: str | None = None) -> list[Row]:
    """List every space with its stored recipe, or just the one named."""
    if name is not None:
        find_space(store.connection, name)
    return rows(
        store.connection,
        "SELECT space, is_default, corpus, words, dimensions, thesaurus_depth, recipe, published_at "
        "FROM wordstill.spaces WHERE space = coalesce(%s, space) ORDER BY space",
        [name],
    )


def recipe(store: Store, space: str | None = None) -> str:
    """Return the TOML that rebuilds a space, for `distil run --recipe`."""
    from wordstill.distil.planning.printing import recipe_text  # Slow to import.

    return recipe_text(find_space(store.connection, space))


def concepts(store: Store, word: str | None = None, *, k: int = 0, space: str | None = None) -> list[Row]:
    """Return a space's first `k` concepts (0: all), the best terms first, or those that a label or id names.

    A row has the columns of `wordstill.concepts`, and the labels of the linked concepts under each relation.
    """
    with reading(store.connection, space) as found:
        values = {"name": found.name, "k": check_count("-k", k, 0) or None, "word": word}
        if listed := sqlfile.load(__file__, "list_concepts").run(store.connection, values):
            return listed
    if word is not None:
        raise NotFound(f"{word!r} names no concept of {found.name}. `query concepts` lists them all.")
    raise NotFound(f"{found.name} has no concepts: it has no terms of a field, or needs `distil judge`.")
