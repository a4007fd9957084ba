"""Compare two spaces: one word's neighbours in each, or the words whose meanings differ most."""

from itertools import zip_longest
from statistics import harmonic_mean

from wordstill.db.connection import Row, column
from wordstill.db.console.messages import log
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Space, find_space, read_frequencies
from wordstill.db.store import Store
from wordstill.query.lookups.filters import check_count, check_min_frequency, has_frequencies
from wordstill.query.lookups.headwords import reading
from wordstill.query.lookups.in_space import neighbours

NEIGHBOURS_SEARCHED = 100  # In a space that has no stored thesaurus.
MOST_WITH_SENTENCES, LINES_FOR_A_SENTENCE = 200, 5

_COLUMNS = "word overlap frequency only_first only_second distance expected score is_changed".split()
_COLUMNS += ["first_sentence", "second_sentence"]
_NEIGHBOURS = """
    SELECT ARRAY(SELECT neighbour FROM wordstill.neighbours(word, %s, %s) ORDER BY rank)
    FROM unnest(%s::text[]) WITH ORDINALITY AS listed (word, place) ORDER BY place
"""


def compare(
    store: Store, word: str, first: str, second: str, k: int = 10, *, min_frequency: int | None = None
) -> list[Row]:
    """Return a word's neighbours in two spaces, side by side.

    Each row has rank, first, first_score, second and second_score. `min_frequency` applies to each space that
    has frequencies.
    """
    spaces = [find_space(store.connection, name) for name in (first, second)]
    check_min_frequency(min_frequency, *spaces)
    floors = [(one.name, min_frequency if has_frequencies(one) else None) for one in spaces]
    lists = [neighbours(store, word, k, space=name, min_frequency=floor) for name, floor in floors]
    absent: Row = {"neighbour": None, "score": None}
    return [
        {"rank": rank}
        | {"first": left["neighbour"], "first_score": left["score"]}
        | {"second": right["neighbour"], "second_score": right["score"]}
        for rank, (left, right) in enumerate(zip_longest(*lists, fillvalue=absent), 1)
    ]


def most_changed(
    store: Store, first: str, second: str, k: int = 10, *, n: int = 20, min_frequency: int | None = None
) -> list[Row]:
    """Return the `n` words of both spaces whose meanings differ most, for their frequency.

    A row has the word's `distance`, the one `expected` by chance, its `score` in standard deviations above
    that, and whether it `is_changed` beyond chance. `overlap` is the fraction of its `k` neighbours, taken
    from the shared words, that both spaces give. `frequency` is the lower of its two frequencies.
    """
    connection, k, n = store.connection, check_count("-k", k), check_count("-n", n)
    with reading(connection, first) as one, reading(connection, second) as other:
        spaces, floor = [one, other], check_min_frequency(min_frequency, one, other) or 0
        uses = _shared_frequencies(one, other)
        shared = {word for word in uses if min(uses[word], default=0) >= floor}
        if len(shared) < 2:
            remedy = "Lower --min-frequency." if min_frequency else "Build them with the same --words."
            raise NotFound(f"{first} and {second} share too few words to compare ({len(shared)}). {remedy}")
        if one.dimensions and other.dimensions:
            ranked = [row for row in _by_vectors(spaces, uses) if row["word"] in shared][:n]
            ranked = _with_neighbours(spaces, ranked, shared, k)
        else:
            ranked = _by_neighbours(spaces, [word for word in uses if word in shared], k)[:n]
        for place, row in enumerate(ranked):
            row["frequency"] = min(uses[row["word"]], default=None)
            for side, space in zip(["first", "second"], spaces, strict=True):
                row[f"{side}_sentence"] = (
                    _sentence(space, row["word"]) if place < MOST_WITH_SENTENCES else None
                )
    return [{name: row.get(name) for name in _COLUMNS} for row in ranked]


def _shared_frequencies(*spaces: Space) -> dict[str, list[int]]:
    """Return the words of both spaces, commonest first, each with those of its frequencies that are known."""
    own, other = (read_frequencies(one.connection, one) for one in spaces)
    uses = {word: list(filter(None, [own[word], other[word]])) for word in own if word in other}
    return dict(sorted(uses.items(), key=lambda item: -min(item[1], default=0)))


def _by_vectors(spaces: list[Space], uses: dict[str, list[int]]) -> list[Row]:
    """Rank all the shared words by their scores or, if they are too few to show the noise, by distance."""
    import numpy as np  # Other look-ups do without these.

    from wordstill.distil.alignment import changes

    distances = changes.distances(spaces, list(uses))
    columns = {"word": list(uses), "distance": distances.astype(float).round(6).tolist()}
    if len(uses) >= changes.FEWEST_WORDS_FOR_NOISE:
        # The noise of both sides adds up. With no frequencies, Zipf's law gives them from the words' order.
        sizes = [harmonic_mean(own or [1 / rank]) for rank, own in enumerate(uses.values(), 1)]
        expected, scores, is_changed = changes.against_noise(distances, np.array(sizes))
        columns |= {"expected": expected.round(6).tolist(), "score": scores.round(3).tolist()}
        columns["is_changed"] = is_changed.tolist()
    listed = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return sorted(listed, key=lambda row: -row.get("score", row["distance"]))


def _by_neighbours(spaces: list[Space], words: list[str], k: int) -> list[Row]:
    """Rank words by their overlap, for a fused thesaurus. A short entry would look like a change."""
    listed = _with_neighbours(spaces, [{"word": word} for word in words], set(words), k)
    depth = min(k, len(words) - 1)
    if len(compared := [row for row in listed if row["depth"] == depth]) < len(words):
        shortfall = (
            f"{len(words) - len(compared):,} of the {len(words):,} shared words are left out: their entries "
            f"hold fewer than {depth} shared words. Lower -k or --min-frequency, or deepen the thesauri."
        )
        if not compared:
            raise NotFound(shortfall)
        log.warning("%s", shortfall)
    return sorted(compared, key=lambda row: row["overlap"])


def _with_neighbours(spaces: list[Space], listed: list[Row], shared: set[str], k: int) -> list[Row]:
    """Add the neighbours, among each word's first `k` shared ones, that only one of the spaces gives."""
    words, sides = [row["word"] for row in listed], []
    for space in spaces:
        values = [max(k, space.thesaurus_depth or NEIGHBOURS_SEARCHED), space.name, words]
        entries = column(space.connection, _NEIGHBOURS, values)
        sides.append([[word for word in entry if word in shared] for entry in entries])
    for row, own, other in zip(listed, *sides, strict=True):
        row["depth"] = depth = min(k, len(own), len(other))
        row["only_first"] = [word for word in own[:k] if word not in other[:k]]
        row["only_second"] = [word for word in other[:k] if word not in own[:k]]
        row["overlap"] = round(len(set(own[:k]) & set(other[:k])) / max(depth, 1), 6)
    return listed


def _sentence(space: Space, word: str) -> str | None:
    from wordstill.distil.senses.lines import is_readable, sample_lines  # Slow to import.

    best = max(sample_lines(space, word, LINES_FOR_A_SENTENCE), key=is_readable, default=None)
    return best["sentence"] if best else None
