"""The `ingest` executable."""

from typing import TYPE_CHECKING, Annotated

import typer

from wordstill import ingest
from wordstill.db.commands import Db, Jobs, log, new_app, run_app, suggest
from wordstill.db.progress import counted
from wordstill.db.store import open_store

if TYPE_CHECKING:
    from wordstill.ingest.pipeline import IngestReport

app = new_app("Load text into the store.")

Corpus = Annotated[
    str | None, typer.Option(help="The corpus to create or add to. Default: named after the input.")
]
Language = Annotated[
    str | None, typer.Option(help="A language code such as de. Default: found in the input.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="Stop after this many documents, for a trial.")]


@app.command()
def wikipedia(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="XML: plain, bz2 or gz.")
    ] = None,
    corpus: Corpus = None,
    language: Language = None,
    limit: Limit = None,
    db: Db = None,
    jobs: Jobs = None,
) -> None:
    """Load a Wikipedia dump. With no path, load the small English sample that gensim ships."""
    if not paths:
        log.info("No dump was given, so this loads the sample of English Wikipedia that gensim ships.")
        log.info("For a real edition: ingest wikipedia enwiki-latest-pages-articles.xml.bz2")
    with open_store(db, jobs=jobs) as store:
        report = ingest.ingest_wikipedia(store, *paths or [], corpus=corpus, language=language, limit=limit)
    _summarise(report)
    suggest("distil", "run", "--corpus", report.corpus)


def _summarise(report: "IngestReport") -> None:
    if not report.added:
        log.info("Nothing was new: the corpus already had all %s.", counted(report.unchanged, "document"))
    sizes = [counted(report.documents, "document"), counted(report.sentences, "sentence")]
    log.info("The corpus %s has %s, %s and %s.", report.corpus, *sizes, counted(report.words, "word"))
    for reason, number in sorted(report.skipped.items()):
        log.info("  Skipped %s: %s", reason, f"{number:,}")


def main() -> None:
    run_app(app)
