"""Define the routes of the JSON API. Their docstrings are published as its OpenAPI descriptions."""

import tempfile
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from wordstill import ingest, query
from wordstill.db.errors import InputError
from wordstill.query.explorer import shapes
from wordstill.query.explorer.parameters import Db, FarOffset, Limit, Name, Offset, SentenceId, Word
from wordstill.query.exports.verdicts import read_verdicts, verdict_lines

MOST_VERDICTS = 100_000  # About as many as fit in a browser's local storage.

_FAILURES = {
    400: "A wrong request",
    404: "No such word, space or corpus",
    422: "A parameter out of bounds",
    503: "No answer from the store",
}

router = APIRouter(
    prefix="/api",
    responses={status: {"model": shapes.Failure, "description": text} for status, text in _FAILURES.items()},
    generate_unique_id_function=lambda route: route.name,
)


@router.get("/corpora", response_model=list[shapes.Corpus])
def corpora(db: Db, limit: Limit = 200, offset: FarOffset = 0) -> Any:
    """List the corpora, with their sizes."""
    return db.ask(ingest.list_corpora)[offset : offset + limit]


@router.get("/spaces", response_model=list[shapes.Space])
def spaces(db: Db, space: Name = None, limit: Limit = 200, offset: FarOffset = 0) -> Any:
    """List the spaces with their recipes, or just the one named."""
    return db.ask(query.spaces, space)[offset : offset + limit]


@router.get("/evaluations", response_model=list[shapes.Evaluation])
def evaluations(
    db: Db, space: Name = None, task: Name = None, limit: Limit = 200, offset: FarOffset = 0
) -> Any:
    """List the latest stored evaluation results."""
    return db.ask(query.evaluations, space, task=task, n=limit, offset=offset)


@router.get("/complete", response_model=list[str])
def complete(db: Db, prefix: Word, space: Name = None, limit: Limit = 10) -> Any:
    """List the most frequent words of a space that start with a prefix."""
    return db.ask(query.complete, prefix, limit, space=space)


@router.get("/neighbours", response_model=list[shapes.Neighbour])
def neighbours(db: Db, word: Word, space: Name = None, limit: Limit = 10, offset: Offset = 0) -> Any:
    """List a word's nearest words, ranked."""
    return db.ask(query.thesaurus, word, offset + limit, space=space)[offset:]


@router.get("/expansions", response_model=list[shapes.Expansion])
def expansions(db: Db, text: Word, space: Name = None) -> Any:
    """List what a search for each term of a text should find, with weights."""
    return db.ask(query.expansions, text, space=space)


@router.get("/evidence", response_model=list[shapes.Evidence])
def evidence(db: Db, word: Word, neighbour: Word, space: Name = None, limit: Limit = 5) -> Any:
    """List the pairs of sentences in which two words are most similar."""
    return db.ask(query.evidence, word, neighbour, limit, space=space)


@router.get("/sources", response_model=list[shapes.Source])
def sources(db: Db, word: Word, space: Name = None, limit: Limit = 50, offset: FarOffset = 0) -> Any:
    """List the sentences that a word's vector came from."""
    return db.ask(query.sources, word, limit, space=space, offset=offset)


@router.get("/mentions", response_model=list[shapes.Mention])
def mentions(db: Db, word: Word, corpus: Name = None, limit: Limit = 10) -> Any:
    """List a sample of the corpus's sentences that contain a word."""
    return db.ask(query.mentions, word, limit, corpus=corpus)


@router.get("/document", response_model=shapes.Document)
def document(db: Db, sentence_id: SentenceId, limit: Limit = 100, offset: FarOffset | None = None) -> Any:
    """Return the document that a sentence is from. With no offset, give the page that has the sentence."""
    return db.ask(query.document, sentence_id, limit, offset=offset)


@router.get("/collocates", response_model=list[shapes.Collocate])
def collocates(db: Db, word: Word, corpus: Name = None, limit: Limit = 20, offset: Offset = 0) -> Any:
    """List the words most strongly associated with a word by PMI."""
    return db.ask(query.collocates, word, offset + limit, corpus=corpus)[offset:]


@router.get("/senses", response_model=list[shapes.Sense])
def senses(db: Db, word: Word, space: Name = None, limit: Limit = 5) -> Any:
    """List a word's topics, each with some neighbours, in a space that has topic vectors."""
    return db.ask(query.senses, word, limit, space=space)


@router.get("/map", response_model=list[shapes.Point])
def neighbourhood(db: Db, word: Word, space: Name = None, limit: Limit = 20) -> Any:
    """Return two-dimensional coordinates for a word and then its neighbours."""
    return db.ask(query.neighbourhood, word, limit, space=space)


@router.get("/compare", response_model=list[shapes.Comparison])
def compare(db: Db, word: Word, first: Word, second: Word, limit: Limit = 10) -> Any:
    """List a word's neighbours in two spaces."""
    return db.ask(query.compare, word, first, second, limit)


@router.post("/verdicts/write", response_class=PlainTextResponse)
def write_verdict_file(verdicts: shapes.Verdicts) -> str:
    """Return verdicts as a file for `query export --accept` or `--reject`. Nothing is stored."""
    return "".join(verdict_lines(verdicts.pairs, verdicts.words))


@router.post(
    "/verdicts/read",
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": {}}}},
)
async def read_verdict_file(request: Request, name: Word = "verdicts.txt") -> shapes.Verdicts:
    """Return the verdicts in a verdict file, which is the request's body. Nothing is stored."""
    return await run_in_threadpool(_verdicts_in, await request.body(), name)


def _verdicts_in(content: bytes, name: str) -> shapes.Verdicts:
    # The given name only decides whether the file is read as a table. It never becomes a path.
    ending = next((ending for ending in (".csv", ".tsv") if name.lower().endswith(ending)), ".txt")
    with tempfile.NamedTemporaryFile(suffix=ending) as file:
        Path(file.name).write_bytes(content)
        try:
            found = read_verdicts(file.name, most=MOST_VERDICTS)
        except InputError as error:
            raise InputError(str(error).replace(file.name, name)) from None
    return shapes.Verdicts.model_construct(pairs=list(found.pairs), words=list(found.words))
