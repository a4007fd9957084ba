"""Define the types and limits of the explorer's request parameters."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from wordstill.ingest.limits import TITLE_CHARACTERS
from wordstill.query.explorer.readers import Readers
from wordstill.query.lookups.concordances import DEFAULT_WINDOW, SORTED_SAMPLE, WIDEST_WINDOW, Position, Sort

LARGEST_PAGE, LARGEST_OFFSET = 200, 1000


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
Offset = Annotated[int, Query(ge=0, le=LARGEST_OFFSET)]
FarOffset = Annotated[int, Query(ge=0, le=10**9)]
SentenceId = Annotated[int, Query(ge=0, lt=2**62)]
Window = Annotated[int, Query(ge=1, le=WIDEST_WINDOW)]


def _lines(
    word: Word,
    sort: Sort = "random",
    containing: Annotated[Name, Query(description="Another word that each line must have.")] = None,
    position: Position = "sentence",
    window: Window = DEFAULT_WINDOW,
    sample: FarOffset = SORTED_SAMPLE,
    exact: bool = False,
    corpus: Name = None,
    space: Name = None,
) -> dict[str, Any]:
    return dict(locals())


Lines = Annotated[dict[str, Any], Depends(_lines)]  # The options of `query.concordance`.
