"""The `ingest` executable."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wordstill import ingest
from wordstill.db.console.commands import (
    CorpusName,
    Db,
    Jobs,
    Ray,
    RowFormat,
    Yes,
    confirm_deletion,
    log,
    new_app,
    run_app,
    suggest,
)
from wordstill.db.console.output import Format, print_rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.spaces import all_spaces
from wordstill.db.store import Store, open_store

if TYPE_CHECKING:
    from wordstill.ingest.corpus.pipeline import IngestReport

app = new_app("Load text, or ready-made word vectors, into the store.")

Corpus = Annotated[
    str | None, typer.Option(help="The corpus to create or add to. Default: named after the input.")
]
Language = Annotated[str | None, typer.Option(help="A code such as de. Default: found in the input.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Stop after this many documents, for a trial.")]
Encoding = Annotated[str | None, typer.Option(help="Such as cp1251. Default: detected.")]
TextFields = Annotated[
    list[str] | None, typer.Option("--text-field", help="The field with the text. Repeatable.")
]
IdField = Annotated[str | None, typer.Option(help="The field with each document's id.")]
TitleField = Annotated[str | None, typer.Option(help="The field with each document's title.")]
LineBreaks = Annotated[
    Literal["auto", "join", "keep"],
    typer.Option(help="join: only a blank line ends a paragraph. keep: no sentence crosses a line."),
]


@app.command()
def wikipedia(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH|URL]...", help="MediaWiki XML, packed or not; - is stdin."),
    ] = None,
    edition: Annotated[
        str | None, typer.Option(help="Download this edition's latest dump, such as de.")
    ] = None,
    corpus: Corpus = None,
    language: Language = None,
    limit: Limit = None,
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Load a Wikipedia dump. With no path, load the small English sample that gensim ships."""
    if not paths and not edition:
        log.info("No dump was given, so this loads the sample of English Wikipedia that gensim ships.")
        log.info("For a real edition: ingest wikipedia --edition en (add --limit 10000 for a trial)")
    with open_store(db, jobs=jobs, ray=ray) as store:
        report = ingest.ingest_wikipedia(
            store, *paths or [], edition=edition, corpus=corpus, language=language, limit=limit
        )
        _summarise(report, *_next_command(store, report.corpus))


@app.command()
def text(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files and folders; - is stdin.")],
    corpus: Corpus = None,
    language: Language = None,
    limit: Limit = None,
    text_fields: TextFields = None,
    id_field: IdField = None,
    title_field: TitleField = None,
    read_as: Annotated[
        str | None,
        typer.Option("--as", help="text, markdown, html, json, csv or parquet, whatever the name."),
    ] = None,
    encoding: Encoding = None,
    line_breaks: LineBreaks = "auto",
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Load text, Markdown, HTML, JSON Lines, CSV, TSV or Parquet. Example: ingest text tickets.csv"""
    with open_store(db, jobs=jobs, ray=ray) as store:
        report = ingest.ingest_text(
            store,
            *paths,
            corpus=corpus,
            language=language,
            limit=limit,
            text_fields=text_fields or (),
            id_field=id_field,
            title_field=title_field,
            read_as=read_as,
            encoding=encoding,
            line_breaks=line_breaks,
        )
        _summarise(report, *_next_command(store, report.corpus))


@app.command()
def sql(
    query: str,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="Default: the store's own database.")
    ] = None,
    corpus: Corpus = None,
    language: Language = None,
    limit: Limit = None,
    text_fields: TextFields = None,
    id_field: IdField = None,
    title_field: TitleField = None,
    line_breaks: LineBreaks = "auto",
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Load the rows of a query. Example: ingest sql "SELECT id, body AS text, title FROM ticket" """
    with open_store(db, jobs=jobs, ray=ray) as store:
        report = ingest.ingest_sql(
            store,
            query,
            source=source,
            corpus=corpus,
            language=language,
            limit=limit,
            text_fields=text_fields or (),
            id_field=id_field,
            title_field=title_field,
            line_breaks=line_breaks,
        )
        _summarise(report, *_next_command(store, report.corpus))


@app.command()
def definitions(
    path: str,
    corpus: Corpus = None,
    language: Language = None,
    limit: Limit = None,
    encoding: Encoding = None,
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Load a Wiktionary dump, kaikki JSON Lines, WordNet's folder, or a glossary of terms and definitions."""
    with open_store(db, jobs=jobs, ray=ray) as store:
        report = ingest.ingest_definitions(
            store, path, corpus=corpus, language=language, limit=limit, encoding=encoding
        )
    _summarise(report, "distil", "run", "--strategy", "def+home")


@app.command()
def generics(
    path: str,
    corpus: Corpus = None,
    language: Language = None,
    limit: Limit = None,
    encoding: Encoding = None,
    db: Db = None,
    jobs: Jobs = None,
    ray: Ray = None,
) -> None:
    """Load GenericsKB, in five columns or three."""
    with open_store(db, jobs=jobs, ray=ray) as store:
        report = ingest.ingest_generics(
            store, path, corpus=corpus, language=language, limit=limit, encoding=encoding
        )
    _summarise(report, "distil", "run", "--strategy", "generic")


@app.command()
def topics(
    corpus: CorpusName = None,
    count: Annotated[int, typer.Option("--topics", help="How many topics to find.")] = 25,
    alpha: Annotated[
        float, typer.Option(help="The prior on a document's topics. Lower gives it fewer.")
    ] = 0.0001,
    passes: Annotated[
        int | None, typer.Option(help="Over the corpus. Default: more for a small one.")
    ] = None,
    tfidf: Annotated[
        bool, typer.Option("--tfidf", help="Train on TF-IDF weights, as Wang (2023) did.")
    ] = False,
    seed: Annotated[int, typer.Option(help="The same corpus and seed give the same topics.")] = 2021,
    form: RowFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Find a corpus's topics by LDA, for `distil run --strategy topic`."""
    with open_store(db, create=False) as store:
        found = ingest.ingest_topics(
            store, corpus=corpus, topics=count, alpha=alpha, passes=passes, tfidf=tfidf, seed=seed
        )
    print_rows(found, form, ["topic", "words"])
    suggest("distil", "run", "--strategy", "topic", "--corpus", found[0]["corpus"])


@app.command()
def vectors(
    path: Annotated[str, typer.Argument(metavar="PATH", help="Packed or not; - is stdin.")],
    name: Annotated[
        str | None, typer.Option(help="The space to make. Default: named after the file.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Read only the file's first N words.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace another space of this name.")] = False,
    no_index: Annotated[
        bool, typer.Option("--no-index", help="Skip the search index. Look-ups then read every vector.")
    ] = False,
    db: Db = None,
) -> None:
    """Load word2vec, GloVe or fastText vectors as a space. Example: ingest vectors cc.de.300.vec.gz"""
    with open_store(db) as store:
        report = ingest.ingest_vectors(
            store, path, name=name, limit=limit, replace=replace, index=not no_index
        )
    if not report.built:
        log.info("These vectors were imported already.")
    sizes = counted(report.words, "word"), counted(report.dimensions, "dimension")
    log.info("The space %s has %s in %s, read as %s.", report.space, *sizes, report.format)
    suggest("query", "neighbours", report.example, "--space", report.space)


@app.command("list")
def list_corpora(form: RowFormat = Format.TABLE, db: Db = None) -> None:
    """Show each corpus with its counts, and what was skipped."""
    with open_store(db) as store:
        corpora = ingest.list_corpora(store)
    print_rows(corpora, form, ["corpus", "kind", "language", "documents", "sentences", "words", "skipped"])
    for corpus in corpora:
        if corpus["unfinished"]:
            log.warning(
                "An ingest into %s has not finished. If it was stopped, run it again.", corpus["corpus"]
            )
    if not corpora:
        suggest("ingest", "wikipedia")


@app.command()
def remove(
    corpus: str,
    ids: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Erase only these documents: one id to a line.")
    ] = None,
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Erase a corpus, or some of its documents. Example: ingest remove tickets --ids erase.txt"""
    listed = None if ids is None else ingest.read_ids(ids)
    with open_store(db, create=False) as store:
        if listed is None:
            erase = partial(ingest.remove_corpus, store, corpus)
            fate = "These spaces stay, but lose their evidence and can no longer be updated: %s."
        else:
            erase = partial(ingest.erase_documents, store, corpus, listed)
            fate = "These spaces keep what they learned from them, until they are updated: %s."
        plan = erase(dry_run=True)
        if unknown := plan.unknown_ids:
            log.warning(
                "The corpus has no document for %s: %s.", counted(len(unknown), "id"), some_of(unknown)
            )
        consequence = (
            fate % ", ".join(plan.dependent_spaces) if plan.dependent_spaces else "No space depends on them."
        )
        confirm_deletion(plan.counts, consequence, yes=yes)
        done = erase(dry_run=False)
    log.info("Erased %s of %s.", counted(done.counts["documents"], "document"), corpus)
    for space in done.dependent_spaces if listed is not None else []:
        suggest("distil", "update", space)


def _next_command(store: Store, corpus: str) -> list[str]:
    built = [
        space for space in all_spaces(store.connection) if space.corpus == corpus and space.thesaurus_depth
    ]
    if not built:
        return ["distil", "run", "--corpus", corpus]
    return ["distil", "update", max(built, key=lambda space: (space.is_default, space.id)).name]


def _summarise(report: "IngestReport", *next_command: str) -> None:
    if not report.added + report.emptied:
        log.info("Nothing in the input was new.")
    elif report.documents > report.added > report.replaced:
        log.info("Added %s to the existing corpus.", counted(report.added - report.replaced, "document"))
    if report.replaced:
        log.warning("%s replaced an earlier version with the same id.", counted(report.replaced, "document"))
    if report.emptied:
        log.warning("%s lost all text, and left the corpus.", counted(report.emptied, "document"))
    sizes = [
        counted(report.documents, "document"),
        counted(report.sentences, "sentence"),
        counted(report.words, "word"),
    ]
    log.info("The corpus %s (language %s) has %s, %s and %s.", report.corpus, report.language, *sizes)
    for reason, number in sorted(report.skipped.items()):
        log.info("  Skipped %s: %s", reason, f"{number:,}")
    suggest(*next_command)


def main() -> None:
    run_app(app)
