"""Define the JSON API's look-ups, most of which are the functions of `wordstill.query` as they are."""

import io
import re
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from wordstill import ingest, query
from wordstill.db.console.output import write_csv
from wordstill.query.explorer import shapes
from wordstill.query.explorer.parameters import Db, FarOffset, Limit, Lines, Name, parameters_of, taking

MOST_LINES_DOWNLOADED, LARGEST_OFFSET = 50_000, 1000

_OPTIONS = {"space", "corpus", "task", "k", "n", "offset", "min_confidence", "among", "kind"}
_OPTIONS |= {"sort", "sample", "exact", "containing", "position", "window", "measure", "sense", "other"}
_FAILURES = {
    400: "A wrong request",
    404: "No such word, space, corpus, index or document",
    422: "A parameter out of bounds",
    503: "No answer from the store",
}

router = APIRouter(
    prefix="/api",
    responses={status: {"model": shapes.Failure, "description": text} for status, text in _FAILURES.items()},
    generate_unique_id_function=lambda route: route.name,
)


def add_look_up(
    path: str,
    look_up: Callable[..., Any],
    shape: Any,
    name: str = "",
    ranked: bool = False,
    **defaults: int,
) -> None:
    """Serve a look-up as `GET /api/PATH`, described by the first line of its docstring.

    The route takes its positional parameters, and those of `_OPTIONS` that it has. A `k` or an `n` is
    called `limit`. A look-up that is `ranked` gains an `offset`, by being asked for so many more rows.
    """
    parameters = [
        one.replace(default=defaults.get(one.name, one.default))
        for one in parameters_of(look_up)
        if one.kind != one.KEYWORD_ONLY or one.name in _OPTIONS
    ]

    def answer(db: Db, **given: Any) -> Any:
        return db.ask(look_up, **given)

    def answer_from(db: Db, offset: Annotated[int, Query(ge=0, le=LARGEST_OFFSET)] = 0, **given: Any) -> Any:
        return db.ask(look_up, **given | {"k": offset + given["k"]})[offset:]

    summary = re.sub("`[kn]`", "`limit`", (look_up.__doc__ or "").partition("\n")[0])
    described = {"name": name or path, "description": summary, "response_model": shape}
    endpoint = taking(parameters, answer_from if ranked else answer)
    router.get(f"/{path}", response_model_exclude_unset=True, **described)(endpoint)


add_look_up("search", query.search, list[shapes.Result])
add_look_up("similar-documents", query.similar_documents, list[shapes.Result], name="similar_documents")
add_look_up("suggest", query.suggest, list[shapes.Suggestion])
add_look_up("neighbours", query.thesaurus, list[shapes.Neighbour], ranked=True)
add_look_up("complete", query.complete, list[str])
add_look_up("senses", query.senses, list[shapes.Sense])
add_look_up("map", query.neighbourhood, list[shapes.Point], name="neighbourhood")
add_look_up("compare", query.compare, list[shapes.Comparison])
add_look_up("counterparts", query.counterparts, list[shapes.Counterpart])
add_look_up("expansions", query.expansions, list[shapes.Expansion])
add_look_up("finds", query.found_by_expansions, list[shapes.Find])
add_look_up("evidence", query.evidence, list[shapes.Evidence])
add_look_up("sources", query.sources, list[shapes.Source], n=50)
add_look_up("document", query.document, shapes.Document)
add_look_up("mentions", query.mentions, list[shapes.Mention])
add_look_up("concordance", query.concordance, list[shapes.Line])
add_look_up("collocates", query.collocates, list[shapes.Collocate], ranked=True)
add_look_up("contrast", query.contrast, list[shapes.Contrast])
add_look_up("evaluations", query.evaluations, list[shapes.Evaluation], n=200)


@router.get("/corpora", response_model=list[shapes.Corpus])
def corpora(db: Db, limit: Limit = 200, offset: FarOffset = 0) -> Any:
    """List the corpora, with their sizes."""
    return db.ask(ingest.list_corpora)[offset : offset + limit]


@router.get("/spaces", response_model=list[shapes.Space])
def spaces(db: Db, space: Name = None, limit: Limit = 200, offset: FarOffset = 0) -> Any:
    """List the spaces with their recipes, or just the one named."""
    return db.ask(query.spaces, space)[offset : offset + limit]


@router.get("/concordance.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def download_concordance(db: Db, lines: Lines) -> Response:
    """Give all the lines of a concordance as CSV or, if there are over 50,000, a random sample of so many."""
    lines["sample"] = MOST_LINES_DOWNLOADED
    found = db.ask(query.concordance, n=MOST_LINES_DOWNLOADED, **lines)
    return csv_download("concordance.csv", found, ["before", "keyword", "after", "source", "sentence_id"])


def csv_download(name: str, rows: list[dict[str, Any]], columns: list[str]) -> Response:
    """Return rows as a file that a spreadsheet opens."""
    write_csv(text := io.StringIO(), rows, columns)
    saved = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text.getvalue().encode("utf-8-sig"), headers=saved, media_type="text/csv")
