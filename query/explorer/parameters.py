"""Define the types and limits of the explorer's request parameters."""

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from wordstill.ingest.limits import TITLE_CHARACTERS
from wordstill.query.explorer.readers import Readers
from wordstill.query.lookups.concordances import WIDEST_WINDOW, concordance

LARGEST_PAGE = 200


def _readers(request: Request) -> Readers:
    readers: Readers = request.app.state.readers
    return readers


def _without_nul(text: str | None) -> str | None:
    return text and text.replace("\0", "")


Db = Annotated[Readers, Depends(_readers)]
Word = Annotated[str, Query(max_length=TITLE_CHARACTERS), AfterValidator(_without_nul)]
Name = Annotated[
    str | None,
    Query(max_length=TITLE_CHARACTERS, description="Leave it out for the default."),
    AfterValidator(lambda name: _without_nul(name) or None),
]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
FarOffset = Annotated[int, Query(ge=0, le=10**9)]
SentenceId = Annotated[int, Query(ge=0, lt=2**62)]

# What a request may give for a look-up's parameter, by the parameter's name or else its type.
_LIMITED: dict[object, Any] = {
    **dict.fromkeys(["k", "n"], Annotated[Limit, Query(alias="limit")]),
    **dict.fromkeys(["offset", "sample"], FarOffset),
    "sentence_id": SentenceId,
    "document_id": str,
    "among": Annotated[list[str] | None, Query(description="Repeat it for each one that is allowed.")],
    "sense": Annotated[int | None, Query(ge=1, le=LARGEST_PAGE)],
    "window": Annotated[int, Query(ge=1, le=WIDEST_WINDOW)],
    "containing": Annotated[Name, Query(description="Another word that each line must have.")],
    str: Word,
    str | None: Name,
}


def parameters_of(look_up: Callable[..., Any]) -> list[Parameter]:
    """Return a look-up's parameters after the store, with the limits that hold for a request."""
    _, *own = signature(look_up).parameters.values()
    kinds = [_LIMITED.get(one.name) or _LIMITED.get(one.annotation, one.annotation) for one in own]
    return [one.replace(annotation=kind) for one, kind in zip(own, kinds, strict=True)]


def taking(parameters: Iterable[Parameter], function: Any) -> Any:
    """Have FastAPI fill a function's `**keywords` with these parameters of the request."""
    *own, _ = signature(function).parameters.values()
    function.__signature__ = Signature([one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *parameters)])
    return function


# The options of `query.concordance` that choose its lines, and not a page of them.
_OF_LINES = [one for one in parameters_of(concordance) if one.name not in ("n", "offset")]
Lines = Annotated[dict[str, Any], Depends(taking(_OF_LINES, lambda **given: given))]
