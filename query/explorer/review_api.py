"""Define the JSON API's routes for proposals, verdicts and exports."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any
from uuid import UUID

from fastapi import Depends, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from starlette.background import BackgroundTask

from wordstill import query
from wordstill.db.errors import InputError
from wordstill.db.store import Store
from wordstill.ingest.terms.matching import spelling_of
from wordstill.query.explorer import shapes
from wordstill.query.explorer.api import add_look_up, csv_download, router
from wordstill.query.explorer.parameters import Db, Name, Word
from wordstill.query.exports.formats import ExportFormat
from wordstill.query.review.files import read_verdicts, verdict_lines
from wordstill.query.review.verdicts import changes_since, last_action, lease_pair, undo_action, why_read_only

FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


def why_no_writes(store: Store, request: Request) -> str | None:
    """Say why verdicts cannot be stored, or return None if they can."""
    return request.app.state.why_no_writes or why_read_only(store.connection)


def _check_writing(request: Request, db: Db) -> None:
    """Refuse a write if writing is off, or if a page of another origin made a browser send it."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    host = request.headers.get("host", "").lower()
    is_own_host = origin is None or origin.partition("://")[2].lower() == host
    # A proxy may change the Host header, but not Sec-Fetch-Site. Only browsers send that, or an Origin.
    if not (is_own_host if site is None else site == "same-origin"):
        raise HTTPException(403, "Verdicts are taken only from the explorer's own pages")
    if reason := db.ask(why_no_writes, request):
        raise HTTPException(403, f"Verdicts cannot be stored: {reason.rstrip('.')}")


def _action(
    space: Name = None, dry_run: bool = False, decided_by: Name = None, browser: UUID | None = None
) -> dict[str, Any]:
    return locals() | {"decided_by": decided_by or "API"}


async def _body(request: Request) -> bytes:
    return await request.body()


Action = Annotated[dict[str, Any], Depends(_action)]  # The options of `query.record_verdicts`.
Content = Annotated[bytes, Depends(_body)]
WRITES: dict[str, Any] = {
    "dependencies": [Depends(_check_writing)],
    "responses": {403: {"model": shapes.Failure, "description": "Writing is off, or the origin is another"}},
}

add_look_up("proposals", query.proposals, list[shapes.Proposal])
add_look_up("verdicts", changes_since, shapes.Changes, name="stored_verdicts")


@router.get("/verdicts.csv", response_class=Response)
def download_verdicts(db: Db, space: Name = None) -> Response:
    """Give a space's verdicts as a file, which loads back whole."""
    columns = ["word", "neighbour", "verdict", "relation", "decided_at", "decided_by"]
    return csv_download("verdicts.csv", db.ask(query.verdicts, space=space), columns)


@router.post("/verdicts", response_model=shapes.Recorded, **WRITES)
def record_verdicts(db: Db, verdicts: list[shapes.Decision], action: Action) -> Any:
    """Store verdicts or withdraw them. A pair that is no longer as `was` says is left alone, and reported."""
    given = [one.model_dump() for one in verdicts]
    return db.write(lambda store: query.record_verdicts(store, given, **action))


@router.post("/verdicts/load", response_model=shapes.Recorded, openapi_extra=FILE_BODY, **WRITES)
def load_verdict_file(db: Db, content: Content, kind: shapes.Kind, action: Action, name: Word = "") -> Any:
    """Store the verdicts in a file, which is the request's body."""
    with _as_file(content, name) as file:
        action[kind] = file
        return db.write(lambda store: query.load_verdicts(store, **action))


@router.post("/verdicts/undo", **WRITES)
def undo(db: Db, browser: UUID, space: Name = None) -> list[dict[str, Any]]:
    """Undo a browser's last action, and list its one-way pairs, each with whether it `is_undone`."""
    action = db.ask(last_action, space, browser)  # Found first, since a write may be repeated.
    return db.write(lambda store: undo_action(store, space, action)) if action else []


@router.post("/verdicts/lease", **WRITES)
def lease(db: Db, pair: tuple[str, str], browser: UUID, space: Name = None) -> bool:
    """Keep a pair from other reviewers for a minute. The answer is false if one of them has it."""
    return db.write(lambda store: lease_pair(store, space, pair, browser))


@router.get("/export", response_class=FileResponse)
def export(
    db: Db, form: Annotated[ExportFormat, Query(alias="format")] = ExportFormat.SYNONYMS, space: Name = None
) -> FileResponse:
    """Give what `query export` writes. Several files come as one ZIP. `Export-Notes` names any omissions."""
    folder = tempfile.TemporaryDirectory()  # If the export fails, it goes with this object.
    (contents := Path(folder.name) / "export").mkdir()
    done = db.ask(query.export, contents / form.usual_name, space=space, form=form)
    file, *more = done.files
    if more or file.is_dir():
        file = Path(shutil.make_archive(f"{folder.name}/{form}", "zip", contents))
    # Proxies refuse long headers.
    notes = {"Export-Notes": json.dumps([shorten(note, 600, placeholder=" …") for note in done.notes])}
    return FileResponse(file, filename=file.name, headers=notes, background=BackgroundTask(folder.cleanup))


@router.post("/verdicts/write", response_class=PlainTextResponse)
def write_verdict_file(verdicts: shapes.Verdicts, kind: shapes.Kind | None = None) -> str:
    """Return verdicts as a file for `query export --accept` or `--reject`. Nothing is stored."""
    return "".join(verdict_lines(verdicts.pairs, verdicts.words, kind))


@router.post("/verdicts/read", openapi_extra=FILE_BODY)
def read_verdict_file(content: Content, name: Word = "", kind: shapes.Kind | None = None) -> shapes.Verdicts:
    """Return the verdicts in a verdict file, which is the request's body. Nothing is stored."""
    with _as_file(content, name) as file:
        found = [one for one in read_verdicts(file, kind) if kind in (None, one.verdict)]
    pairs = dict.fromkeys((spelling_of(one.word), spelling_of(one.neighbour)) for one in found)
    words = [word for word, other in pairs if not other]
    return shapes.Verdicts.model_construct(
        pairs=[one for one in pairs if one[1] not in ("", one[0])], words=words
    )


@contextmanager
def _as_file(content: bytes, name: str) -> Iterator[str]:
    # The given name only decides whether the file is read as a table. It never becomes a path.
    ending = next((ending for ending in (".csv", ".tsv") if name.lower().endswith(ending)), ".txt")
    with tempfile.NamedTemporaryFile(suffix=ending) as file:
        Path(file.name).write_bytes(content)
        try:
            yield file.name
        except InputError as error:
            raise InputError(str(error).replace(file.name, name or "the file")) from None
