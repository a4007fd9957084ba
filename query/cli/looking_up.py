"""Define the commands that look words up in a space."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from wordstill import query
from wordstill.db.connection import Row
from wordstill.db.console.commands import SPACE, Db, RowFormat, command, list_contents, new_app, option
from wordstill.db.console.messages import log
from wordstill.db.console.output import Format, print_rows, printable
from wordstill.db.relations import Relation
from wordstill.db.store import Store, open_store
from wordstill.ingest.terms.parts_of_speech import PartOfSpeech
from wordstill.query.lookups.headwords import accepted_word, headword, reading
from wordstill.query.lookups.in_space import by_relation

app = new_app("Look words up.", keeps_timeouts=True)

Count = Annotated[int, typer.Option("-k", help="How many words to list.")]

COUNT = option("k", int, 10, "How many words to list.")
MIN_FREQUENCY = option(
    "min_frequency", int, None, "List only words that occur at least N times.", metavar="N"
)
FILTERS = [
    COUNT,
    option("among", Path, None, "List only words that are in this file.", metavar="FILE"),
    MIN_FREQUENCY,
    option("pos", PartOfSpeech, None, "List only words with this part of speech. Needs spaCy."),
]


@command(
    app,
    SPACE,
    option("why", bool, False, "Show the reason for each relation, and the closest pair of sentences."),
    option("relation", list[str], None, f"Keep only: {', '.join(Relation)}. Repeatable.", metavar="NAME"),
    *FILTERS,
)
def thesaurus(store: Store, word: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Show the thesaurus entry for WORD. Example: query thesaurus music --why"""
    entry = query.thesaurus(store, _headword(store, word, options), **_with_list(options))
    if not entry and "relation" in options:
        log.info("No neighbour of %r has that relation. Leave out --relation to see them all.", word)
    if not options.get("why") or output_format is not Format.TABLE:
        judged = ["relation", "confidence"] if any(row["relation"] for row in entry) else []
        columns = ["rank", "neighbour", "score", "frequency", *judged]
        if judged and output_format is Format.TABLE and sys.stdout.isatty():
            columns = ["relation", "neighbour", "confidence", "score", "frequency"]
            entry = _grouped(entry)
        print_rows(entry, output_format, columns)
        return
    for row in entry:
        frequency = "" if row["frequency"] is None else f", frequency {row['frequency']:,}"
        score = "no score" if row["score"] is None else f"{row['score']:.3f}"
        print(printable(f"{row['rank']}. {row['neighbour']} ({score}{frequency})"))
        if row["relation"]:
            print(printable(f"   {row['relation']} ({row['confidence']:.2f}): {row['reason']}"))
        sentences = row["reason_sentence"], row["sentence"], row["neighbour_sentence"]
        for sentence in dict.fromkeys(filter(None, sentences)):
            print("   " + printable(sentence))
    if entry and not any(row["sentence"] for row in entry):
        log.info("There are no sentences to show, because this space has no corpus that mentions the word.")


@command(app, SPACE, option("k", int, 0, "How many concepts to list, or 0 for all."))
def concepts(
    store: Store,
    word: Annotated[str | None, typer.Argument(help="Show this concept in full: a label or an id.")] = None,
    output_format: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """List the concepts, the field's best terms first, or show one. Example: query concepts music"""
    found = query.concepts(store, word, **options)
    if word is not None and output_format is Format.TABLE:
        fields = [{"field": key, "value": row[key]} for row in found for key in row if row[key]]
        print_rows([one for one in fields if isinstance(one["value"], str | list)], output_format)
    else:
        print_rows(found, output_format, ["label", "frequency", "alternatives", "broader"])


@command(app, SPACE, *FILTERS)
def neighbours(store: Store, word: str, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """List the words nearest to WORD. Example: query neighbours music -k 500"""
    print_rows(query.neighbours(store, _headword(store, word, options), **_with_list(options)), output_format)


@command(app, SPACE)
def expand(store: Store, text: list[str], output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """List what a search for TEXT should also find, with weights. Example: query expand folk music"""
    found = query.expansions(store, " ".join(text), **options)
    if not found:
        log.info("No content word of that text is in the space. `query thesaurus WORD` tells why.")
    print_rows(found, output_format, ["term", "expansion", "weight", "relation"])


@command(app, SPACE, option("other", str, None, "Take SECOND from this aligned space.", metavar="SPACE"))
def similarity(
    store: Store, first: str, second: str, output_format: RowFormat = Format.TABLE, **options: Any
) -> None:
    """Give the cosine of two words. Example: query similarity music art"""
    score = query.similarity(store, first, second, **options)
    print_rows([{"first": first, "second": second, "score": score}], output_format)


@command(app, SPACE, *FILTERS)
def analogy(
    store: Store, a: str, b: str, c: str, output_format: RowFormat = Format.TABLE, **options: Any
) -> None:
    """A is to B as C is to what? Example: query analogy man king woman"""  # noqa: D401
    print_rows(query.analogy(store, a, b, c, **_with_list(options)), output_format)


@command(app)
def spaces(
    name: Annotated[str | None, typer.Argument(help="Print the recipe that rebuilds this space.")] = None,
    output_format: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """List the spaces, or print the recipe of one. Example: query spaces sample-pmi > mine.toml"""
    if name is None:
        found = list_contents(db, query.spaces)
    else:
        with open_store(db, create=False) as store:
            if output_format is Format.TABLE:
                print(query.recipe(store, name), end="")
                return
            found = query.spaces(store, name)
    print_rows(
        found, output_format, ["space", "is_default", "corpus", "words", "dimensions", "thesaurus_depth"]
    )
    if not found:
        log.info("The store has no space yet. Build one with `distil run`.")


def _grouped(entry: list[Row]) -> list[Row]:
    """Return rows for a table that names each relation once, and has only the figure that orders its rows."""
    return [
        row
        | {"relation": None if place else relation or "also near", "confidence": None, "score": None}
        | {figure: row[figure]}
        for relation, figure, group in by_relation(entry)
        for place, row in enumerate(group)
    ]


def _headword(store: Store, word: str, options: dict[str, Any]) -> str:
    """Return the word whose entry answers for `word`, and name it if it is not what was typed."""
    with reading(store.connection, options.get("space")) as space:
        own = accepted_word(store.connection, space, word) or headword(store.connection, space, word)
    if own.casefold() != word.casefold():
        log.info("This is the entry for %r.", own)
    return own


def _with_list(options: dict[str, Any]) -> dict[str, Any]:
    """Replace the file given as --among with its words."""
    if "among" not in options:
        return options
    from wordstill.ingest.files.word_lists import read_words

    return options | {"among": read_words(options["among"])}
