"""The command `query export`."""

from pathlib import Path
from typing import Annotated

import typer

from wordstill import query
from wordstill.db.console.commands import Db, SpaceName, log
from wordstill.db.console.progress import counted
from wordstill.db.store import open_store
from wordstill.query.exports.formats import DEFAULT_K, DEFAULT_MAX_RANK, ExportFormat


def export(
    file: Annotated[
        Path, typer.Argument(help="Ends in .vec, .txt, .bin, .npz, .parquet, .tsv, .csv or .jsonl.")
    ],
    space: SpaceName = None,
    form: Annotated[
        ExportFormat | None, typer.Option("--as", case_sensitive=False, help="Default: by FILE's name.")
    ] = None,
    k: Annotated[
        int | None, typer.Option("-k", help=f"Thesaurus: neighbours for each word. Default: {DEFAULT_K}.")
    ] = None,
    max_rank: Annotated[
        int | None, typer.Option(help=f"Synonyms: neighbours to consider. Default: {DEFAULT_MAX_RANK}.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(help="Synonyms: the lowest score. Default: the median best score.")
    ] = None,
    mutual: Annotated[bool, typer.Option(help="Synonyms: each word must be near the other.")] = True,
    accept: Annotated[Path | None, typer.Option(metavar="FILE", help="Synonyms: pairs to add.")] = None,
    reject: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Synonyms: pairs and words to leave out.")
    ] = None,
    db: Db = None,
) -> None:
    """Write vectors, a thesaurus or search synonyms to FILE. Example: query export vectors.vec"""
    with open_store(db, create=False) as store:
        done = query.export(
            store,
            file,
            space=space,
            form=form,
            k=k,
            max_rank=max_rank,
            min_score=min_score,
            mutual=mutual,
            accept=accept,
            reject=reject,
        )
    files = " and ".join(map(str, done.files))
    log.info("Wrote %s of %s to %s, as %s.", counted(done.words, "word"), done.space, files, done.form)
