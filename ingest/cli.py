"""Define the commands of `ingest`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from wordstill import ingest
from wordstill.db.console.commands import (
    CORPUS,
    JOBS,
    RAY,
    SPACE,
    Db,
    RowFormat,
    Yes,
    command,
    list_contents,
    new_app,
    option,
)
from wordstill.db.console.messages import confirm_deletion, log, suggest
from wordstill.db.console.output import Format, print_rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.errors import InputError
from wordstill.db.lineage import SEARCH_INDEX
from wordstill.db.spaces import all_spaces
from wordstill.db.store import Store
from wordstill.db.verdicts import has_verdicts

app = new_app("Load text, or ready-made word vectors, into the store.")

ANY_SOURCE = [
    option("corpus", str, None, "The corpus to create or add to. Default: named after the input."),
    option("language", str, None, "A code such as de. Default: found in the input."),
    option("limit", int, None, "Stop after this many documents, for a trial.", min=1),
    option("fresh", bool, False, "Make the corpus anew from this input, by today's rules of reading."),
    option("yes", bool, False, "Go ahead even if most of the corpus's documents would be lost."),
    JOBS,
    RAY,
]
RECORDS = [
    option("text_fields", list[str], None, "The field with the text. Repeatable.", "--text-field"),
    option("id_field", str, None, "The field with each document's id."),
    option("title_field", str, None, "The field with each document's title."),
    option(
        "line_breaks",
        Literal["auto", "join", "keep"],
        "auto",
        "join: only a blank line ends a paragraph. keep: no sentence crosses a line.",
    ),
    option("keep_all", bool, False, "Also store code, navigation and running headers."),
    option("sync", bool, False, "Retire the corpus's documents that this input no longer has."),
    option("dry_run", bool, False, "Show some sentences and the counts of words, and store nothing."),
]
ENCODING = option("encoding", str, None, "Such as cp1251. Default: detected.")
EDITION = option("edition", str, None, "Download this edition's latest dump, such as de.")
READ_AS = option("read_as", str, None, "A format, such as html, csv or latex, whatever the name.", "--as")
SOURCE = option("source", str, None, "Default: the store's own database.", metavar="URL")


@command(app, EDITION, *ANY_SOURCE, creates_store=True)
def wikipedia(
    store: Store,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH|URL]...", help="MediaWiki XML, packed or not; - is stdin."),
    ] = None,
    **options: Any,
) -> None:
    """Load a Wikipedia dump. With no path, load the small English sample that gensim ships."""
    if not paths and "edition" not in options:
        log.info("No dump was given, so this loads the sample of English Wikipedia that gensim ships.")
        log.info("For a real edition: ingest wikipedia --edition en (add --limit 10000 for a trial)")
    report = ingest.ingest_wikipedia(store, *paths or [], **options)
    _summarise(report, *_next_command(store, report.corpus))


@command(app, *ANY_SOURCE, *RECORDS, READ_AS, ENCODING, creates_store=True)
def text(
    store: Store,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files and folders; - is stdin.")],
    **options: Any,
) -> None:
    """Load documents, web pages, tables or records. Example: ingest text tickets.csv"""
    _show(store, ingest.ingest_text(store, *paths, **options), options)


@command(app, SOURCE, *ANY_SOURCE, *RECORDS, creates_store=True)
def sql(store: Store, query: str, **options: Any) -> None:
    """Load the rows of a query. Example: ingest sql "SELECT id, body AS text, title FROM ticket" """
    _show(store, ingest.ingest_sql(store, query, **options), options)


@command(app, *ANY_SOURCE, ENCODING, creates_store=True)
def definitions(store: Store, path: str, **options: Any) -> None:
    """Load a Wiktionary dump, kaikki JSON Lines, WordNet's folder, or a glossary of terms and definitions."""
    _summarise(ingest.ingest_definitions(store, path, **options), "distil", "run", "--strategy", "def+home")


@command(app, *ANY_SOURCE, ENCODING, creates_store=True)
def generics(store: Store, path: str, **options: Any) -> None:
    """Load GenericsKB, in five columns or three."""
    _summarise(ingest.ingest_generics(store, path, **options), "distil", "run", "--strategy", "generic")


@command(
    app,
    CORPUS,
    option("topics", int, 25, "How many topics to find."),
    option("alpha", float, 0.0001, "The prior on a document's topics. Lower gives it fewer."),
    option("passes", int, None, "Over the corpus. Default: more for a small one."),
    option("tfidf", bool, False, "Train on TF-IDF weights, as Wang (2023) did."),
    option("seed", int, 2021, "The same corpus and seed give the same topics."),
)
def topics(store: Store, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Find a corpus's topics by LDA, for `distil run --strategy topic`."""
    found = ingest.ingest_topics(store, **options)
    print_rows(found, output_format, ["topic", "words"])
    suggest("distil", "run", "--strategy", "topic", "--corpus", found[0]["corpus"])


@command(
    app,
    option("name", str, None, "The space to make. Default: named after the file."),
    option("limit", int, None, "Read only the file's first N words.", min=1),
    option("replace", bool, False, "Replace another space of this name."),
    option("no_index", bool, False, "Skip the search index. Look-ups then read every vector."),
    creates_store=True,
)
def vectors(
    store: Store,
    path: Annotated[str, typer.Argument(metavar="PATH", help="Packed or not; - is stdin.")],
    **options: Any,
) -> None:
    """Load word2vec, GloVe or fastText vectors as a space. Example: ingest vectors cc.de.300.vec.gz"""
    index = not options.pop("no_index", False)
    report = ingest.ingest_vectors(store, path, index=index, **options)
    if not report.built:
        log.info("These vectors were imported already.")
    sizes = counted(report.words, "word"), counted(report.dimensions, "dimension")
    log.info("The space %s has %s in %s, read as %s.", report.space, *sizes, report.format)
    suggest("query", "neighbours", report.example, "--space", report.space)


@command(app, SPACE, option("drop", bool, False, "Delete the space's imported thesaurus."))
def thesaurus(store: Store, file: Annotated[Path | None, typer.Argument()] = None, **options: Any) -> None:
    """Load SKOS or an edited workbook, whose concepts overrule ours. Example: ingest thesaurus ours.ttl"""
    if options.pop("drop", False) == bool(file):
        raise InputError("Give either a FILE to load, or --drop.")
    done = ingest.ingest_thesaurus(store, file, **options)
    if file is None:
        return log.info("%s now has only the concepts of its corpus.", done.space)
    sizes = counted(done.concepts, "concept"), f"{done.unused:,}", counted(done.missing, "term")
    log.info("Loaded %s. The corpus never uses %s (see --unused), and has %s that they lack.", *sizes)
    suggest("query", "gaps", "--limit", "30", "--space", done.space)


@command(app, name="list")
def list_corpora(db: Db = None, output_format: RowFormat = Format.TABLE) -> None:
    """Show each corpus with its counts, and what was skipped."""
    corpora = list_contents(db, ingest.list_corpora)
    columns = ["corpus", "kind", "language", "documents", "sentences", "words", "skipped"]
    print_rows(corpora, output_format, columns)
    for name in [corpus["corpus"] for corpus in corpora if corpus["unfinished"]]:
        log.warning("An ingest into %s has not finished. If it was stopped, run it again.", name)
    if not corpora:
        suggest("ingest", "wikipedia")


@command(app)
def remove(
    store: Store,
    corpus: str,
    ids: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Erase only these documents: one id to a line.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Erase a corpus, or some of its documents. Example: ingest remove tickets --ids erase.txt"""
    if ids is None:
        erase = partial(ingest.remove_corpus, store, corpus)
        fate = "These spaces stay, but lose their evidence and can no longer be updated: %s."
    else:
        erase = partial(ingest.erase_documents, store, corpus, ingest.read_ids(ids))
        fate = "These spaces keep what they learned from them, until they are updated: %s."
    plan = erase(dry_run=True)
    if unknown := plan.unknown_ids:
        log.warning("The corpus has no document for %s: %s.", counted(len(unknown), "id"), some_of(unknown))
    dependents = ", ".join(plan.dependent_spaces)
    consequences = [fate % dependents if dependents else "No space depends on them."]
    if has_verdicts(store.connection):
        only = "words that no other document has" if ids else "names that no other corpus has"
        consequences.append(f"Verdicts on {only} go too.")
    confirm_deletion(plan.counts, *consequences, yes=yes)
    done = erase(dry_run=False)
    log.info("Erased %s of %s.", counted(done.counts["documents"], "document"), corpus)
    if verdicts := done.counts.get("verdicts"):
        log.info("Deleted %s on their words.", counted(verdicts, "one-way verdict"))
    for space in done.dependent_spaces if ids else []:
        suggest("distil", "update", space)


def _next_command(store: Store, corpus: str) -> list[str]:
    own = [space for space in all_spaces(store.connection) if space.corpus == corpus]
    if any(space.recipe.source == SEARCH_INDEX for space in own):
        return ["distil", "index", "--corpus", corpus]
    if not (built := [space for space in own if space.thesaurus_depth]):
        return ["distil", "run", "--corpus", corpus]
    return ["distil", "update", max(built, key=lambda space: (space.is_default, space.id)).name]


def _show(store: Store, report: "ingest.IngestReport", options: dict[str, Any]) -> None:
    """Summarise an ingest of the user's own text, or show what a dry run found."""
    if not options.get("dry_run"):
        return _summarise(report, *_next_command(store, report.corpus))
    examples = [{"kind": kind, "sentence": text} for kind, text in report.examples]
    print_rows(examples, Format.TABLE, ["kind", "sentence"])
    log.info("The input (language %s) has %s, %s and %s.", report.language, *_sizes(report))
    _account(report, "would be stored")
    if report.retired:
        leaving = counted(report.retired, "document")
        log.warning("Up to %s would leave the corpus %s. That may need --yes.", leaving, report.corpus)
    log.info("This was a dry run, and nothing was stored.")


def _summarise(report: "ingest.IngestReport", *next_command: str) -> None:
    if not report.added + report.emptied + report.retired:
        log.info("Nothing in the input was new.")
    elif report.documents > report.added > report.replaced:
        log.info("Added %s to the existing corpus.", counted(report.added - report.replaced, "document"))
    if report.replaced:
        log.warning("%s replaced an earlier version with the same id.", counted(report.replaced, "document"))
    if report.emptied:
        log.warning("%s lost all text, and left the corpus.", counted(report.emptied, "document"))
    if report.retired:
        log.warning("%s left the corpus, being no longer in the input.", counted(report.retired, "document"))
    log.info(
        "The corpus %s (language %s) has %s, %s and %s.", report.corpus, report.language, *_sizes(report)
    )
    _account(report, "were stored")
    suggest(*next_command)


def _sizes(report: "ingest.IngestReport") -> list[str]:
    sizes = {"document": report.documents, "sentence": report.sentences, "word": report.words}
    return [counted(number, unit) for unit, number in sizes.items()]


def _account(report: "ingest.IngestReport", verb: str) -> None:
    """Say what became of the words that were read, and what else was skipped."""
    if report.words_read:
        log.info("Of %s read, %s %s.", counted(report.words_read, "word"), f"{report.words_stored:,}", verb)
    for reason, words in sorted(report.words_left_out.items()):
        log.info("  Left out %s: %s", reason, counted(words, "word"))
    for reason in sorted(report.skipped.keys() - report.words_left_out.keys()):
        log.info("  Skipped %s: %s", reason, f"{report.skipped[reason]:,}")
