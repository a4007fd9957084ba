"""Define the JSON API's routes for proposals, verdicts and exports."""

import shutil
import tempfile
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, PlainTextResponse
from starlette.background import BackgroundTask

from wordstill import query
from wordstill.db.errors import InputError
from wordstill.query.explorer import shapes
from wordstill.query.explorer.api import new_router
from wordstill.query.explorer.parameters import Db, Name, Word
from wordstill.query.explorer.writing import refuse_other_origins, why_no_writes
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.exports.verdicts import read_verdicts, verdict_lines
from wordstill.query.review.verdicts import changes_since

MOST_VERDICTS = 100_000  # About as many as fit in a browser's local storage.

router = new_router()


@router.get("/proposals", response_model=list[shapes.Proposal])
def proposals(db: Db, space: Name = None, min_confidence: float | None = None) -> Any:
    """List all the pairs that the synonyms export proposes, the most used and least sure first."""
    return db.ask(query.proposals, space=space, min_confidence=min_confidence)


@router.get("/verdicts", response_model=shapes.Changes)
def stored_verdicts(
    db: Db,
    space: Name = None,
    since: datetime | None = None,
    word: Annotated[Name, Query(description="A headword, to get only what bears on its entry.")] = None,
) -> Any:
    """List a space's verdicts, or those after `since`. If one is withdrawn, `total` falls."""
    return db.ask(changes_since, space, since, word)


@router.post(
    "/verdicts",
    response_model=shapes.Recorded,
    dependencies=[Depends(refuse_other_origins)],
    responses={403: {"model": shapes.Failure, "description": "Writing is off, or the origin is another"}},
)
def record_verdicts(request: Request, db: Db, verdicts: list[shapes.Decision], space: Name = None) -> Any:
    """Store verdicts or withdraw them. A pair that is no longer as `was` says is left alone, and reported."""
    if reason := db.ask(why_no_writes, request):
        raise HTTPException(403, f"Verdicts cannot be stored: {reason.rstrip('.')}")
    given = [one.model_dump() for one in verdicts]
    return asdict(db.write(lambda store: query.record_verdicts(store, given, space=space)))


@router.get("/export", response_class=FileResponse)
def export(
    db: Db, form: Annotated[ExportFormat, Query(alias="format")] = ExportFormat.SYNONYMS, space: Name = None
) -> FileResponse:
    """Give what `query export` writes, after the stored verdicts. Several files come as one ZIP."""
    folder = tempfile.TemporaryDirectory()  # If the export fails, it goes with this object.
    (contents := Path(folder.name) / "export").mkdir()
    file, *more = db.ask(query.export, contents / form.usual_name, space=space, form=form).files
    if more:
        file = Path(shutil.make_archive(f"{folder.name}/{form}", "zip", contents))
    return FileResponse(file, filename=file.name, background=BackgroundTask(folder.cleanup))


@router.post("/verdicts/write", response_class=PlainTextResponse)
def write_verdict_file(verdicts: shapes.Verdicts, kind: shapes.Kind | None = None) -> str:
    """Return verdicts as a file for `query export --accept` or `--reject`. Nothing is stored."""
    return "".join(verdict_lines(verdicts.pairs, verdicts.words, kind))


@router.post(
    "/verdicts/read",
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": {}}}},
)
async def read_verdict_file(
    request: Request, name: Word = "verdicts.txt", kind: shapes.Kind | None = None
) -> shapes.Verdicts:
    """Return the verdicts in a verdict file, which is the request's body. Nothing is stored."""
    return await run_in_threadpool(_verdicts_in, await request.body(), name, kind)


def _verdicts_in(content: bytes, name: str, kind: str | None) -> shapes.Verdicts:
    # The given name only decides whether the file is read as a table. It never becomes a path.
    ending = next((ending for ending in (".csv", ".tsv") if name.lower().endswith(ending)), ".txt")
    with tempfile.NamedTemporaryFile(suffix=ending) as file:
        Path(file.name).write_bytes(content)
        try:
            found = read_verdicts(file.name, most=MOST_VERDICTS, kind=kind)
        except InputError as error:
            raise InputError(str(error).replace(file.name, name)) from None
    return shapes.Verdicts.model_construct(pairs=list(found.pairs), words=list(found.words))
