"""Draw PNG and SVG files with Matplotlib."""

import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from wordstill.db.connection import rows
from wordstill.db.console.messages import log
from wordstill.db.console.output import printable
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError, NotFound
from wordstill.db.files import replacing
from wordstill.db.store import Store
from wordstill.db.vectors import decode_halfvecs
from wordstill.query.lookups.headwords import headword, reading
from wordstill.query.lookups.results import by_mentions
from wordstill.query.plots.maps import neighbourhood, place_labels, principal_plane

File = str | os.PathLike[str]

MOST_POINTS, MOST_LABELLED, MOST_WORDS = 5000, 24, 20

# Most colour-blind readers can tell Okabe and Ito's colours apart. Markers distinguish further series.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "os^Dv"
_HEADWORD_STYLE: dict[str, Any] = {"color": _COLOURS[1], "weight": "bold"}
_SETTINGS: dict[Any, object] = {
    "text.parse_math": False,  # A word may hold dollar signs.
    "svg.fonttype": "none",
    "svg.hashsalt": "wordstill",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_POINT = ("n", "value", "low", "high")  # Of a result. As floats, a missing interval is NaN, and not drawn.
_VECTORS = {
    "topic": """
        SELECT word, topic, halfvec_send(embedding) AS sent, array_to_string(topic_words[:3], ', ') AS label
        FROM wordstill.topic_vectors WHERE space = %s AND word = ANY (%s) ORDER BY word, topic LIMIT %s""",
    "token": """
        SELECT word, topic, halfvec_send(embedding) AS sent,
               substr(sentence, greatest(span_start - 17, 1), span_end - span_start + 36) AS label
        FROM wordstill.token_vectors WHERE space = %s AND word = ANY (%s) ORDER BY rank, word LIMIT %s""",
}


def plot_neighbours(store: Store, word: str, path: File, k: int = 20, *, space: str | None = None) -> None:
    """Draw a map of a word and its `k` nearest neighbours."""
    with _drawing(path, 8, 6) as figure, reading(store.connection, space) as found:
        near = neighbourhood(store, word, k, space=found.name)
        axes, labels = figure.subplots(), [_shown(row["word"]) for row in near]
        # Sizes are in points, so that a label's width can be estimated from its length.
        sizes = [(7.5 * len(label) + 8, 17.0) for label in labels]
        places = place_labels(np.array([[row["x"], row["y"]] for row in near]), sizes, (560, 390))
        for rank, (label, (x, y)) in enumerate(zip(labels, places, strict=True)):
            style = _HEADWORD_STYLE if rank == 0 else {"alpha": 1 - 0.45 * rank / len(near)}
            axes.text(x, y, label, size=12, ha="center", va="center", **style)
        axes.set(xlim=(0, 560), ylim=(0, 390), title=f"Near {labels[0]} in {_shown(found.name)}")
        axes.set_axis_off()


def plot_vectors(
    store: Store, words: Sequence[str], path: File, *, topics: bool = False, space: str | None = None
) -> None:
    """Plot the words' token vectors, or their topic vectors, on their first two principal components."""
    if isinstance(words, str) or not 1 <= len(words) <= MOST_WORDS:
        raise InputError(f"Give a list of 1 to {MOST_WORDS} words to plot.")
    connection, kind = store.connection, "topic" if topics else "token"
    with _drawing(path, 9, 6) as figure, reading(connection, space) as found:
        own = list(dict.fromkeys(headword(connection, found, word) for word in words))
        listed = rows(connection, _VECTORS[kind], [found.name, own, MOST_POINTS])
        if lacking := [word for word in own if all(row["word"] != word for row in listed)]:
            remedy = "`distil run --strategy topic`" if topics else "`distil run` from their sentences"
            raise NotFound(
                f"The space {found.name} has no {kind} vectors for {some_of(lacking)}. "
                f"Name one built by {remedy}."
            )
        axes, points = figure.subplots(), principal_plane(decode_halfvecs([row["sent"] for row in listed]))
        by_topic = len(own) == 1 and not topics
        groups = [
            row["word"] if not by_topic or row["topic"] is None else f"topic {row['topic']}" for row in listed
        ]
        names = list(dict.fromkeys(groups))
        marks = [
            axes.scatter(*points[np.array(groups) == name].T, alpha=0.8, **style)
            for name, style in zip(names, _styles(), strict=False)
        ]
        figure.legend(marks, map(_shown, names), loc="outside right upper")
        if len(listed) <= MOST_LABELLED:
            _label(axes, points, [_shown(row["label"] or "", 55) for row in listed])
        axes.set(title=f"{kind.capitalize()} vectors in {_shown(found.name)}", xticks=[], yticks=[])
        axes.set(xlabel="first principal axis", ylabel="second principal axis")


def plot_evaluations(store: Store, task: str, path: File, *, metric: str | None = None) -> None:
    """Plot a task's stored results against the number of mentions for each word.

    There is a panel for each dataset, and a line for each set of spaces that were otherwise built alike.
    """
    with _drawing(path, 8, 5) as figure:
        results = by_mentions(store, task, metric)
        panels = list(dict.fromkeys(row["dataset"] for row in results))
        styles = dict(zip(dict.fromkeys(row["series"] for row in results), _styles(), strict=False))
        columns, lines = min(len(panels), 3), {}
        panel_rows = math.ceil(len(panels) / columns)
        figure.set_size_inches(3 + 4.5 * columns, 4.5 * panel_rows)
        for number, dataset in enumerate(panels, 1):
            axes = figure.add_subplot(panel_rows, columns, number)
            own = [row for row in results if row["dataset"] == dataset]
            for place, (series, style) in enumerate(styles.items()):
                if line := [row for row in own if row["series"] == series]:
                    n, value, low, high = np.array([[row[key] for row in line] for key in _POINT], float)
                    # A little sideways, so that the intervals of several series do not overlap.
                    x = n * 1.02 ** (place - (len(styles) - 1) / 2)
                    axes.vlines(x, low, high, color=style["color"], alpha=0.3)
                    (lines[series],) = axes.plot(x, value, **style)
            group = "" if own[0]["group"] == "all" else f", {own[0]['group']}"
            axes.set_title(_shown(dataset + group))
            axes.set(xscale="log", xlabel="mentions for each word", ylabel=own[0]["metric"])
            axes.set_xticks(ticks := sorted({row["n"] for row in own}), map(str, ticks))
            axes.minorticks_off()
        figure.legend(lines.values(), [_shown(series, 60) for series in lines], loc="outside right upper")


def _label(axes: Any, points: Any, labels: list[str]) -> None:
    """Put each label in the free position nearest to its point, and join the two with a line."""
    axes.margins(0.15)
    axes.autoscale_view()
    area, fractions = np.array([500.0, 360.0]), axes.transLimits.transform(points)
    sizes = [(12.0, 12.0)] * len(points) + [(4.6 * len(label) + 4, 12.0) for label in labels]
    placed = place_labels(np.vstack([fractions, fractions]), sizes, tuple(area), fit=False)
    for label, point, place in zip(labels, points, placed[len(points) :] / area, strict=True):
        line = {"arrowstyle": "-", "color": "0.7", "linewidth": 0.5}
        axes.annotate(
            label, point, place, textcoords="axes fraction", size=8, ha="center", va="center", arrowprops=line
        )


def _styles() -> Iterator[dict[str, Any]]:
    return ({"color": colour, "marker": marker} for colour, marker in zip(cycle(_COLOURS), cycle(_MARKERS)))


def _shown(text: str, most: int = 40) -> str:
    return printable(text if len(text) <= most else text[: most - 1] + "…")


@contextmanager
def _drawing(path: File, width: float, height: float) -> Iterator[Any]:
    """Yield a new figure, and save it to `path` when the block ends."""
    file = Path(path)
    if (file_format := file.suffix.lower().removeprefix(".")) not in ("png", "svg"):
        raise InputError(f"A plot is a .png or an .svg file, and {file} is neither. Change its ending.")
    if not find_spec("matplotlib"):
        raise InputError("Plots need Matplotlib. Install it with: pip install matplotlib")
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        yield (figure := Figure((width, height), layout="constrained"))
        metadata = {"Date": None} if file_format == "svg" else None
        with replacing(file) as stream:
            figure.savefig(stream, format=file_format, dpi=150, metadata=metadata)
    if file_format == "png" and any("missing from" in str(warning.message) for warning in warned):
        log.warning("The font lacks some of the letters. An .svg file uses the fonts of its viewer.")
