"""Find the id, title and text among the fields of records, whatever they come from."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Document, digest
from wordstill.ingest.files.delimited import plain_name

TEXT_NAMES = [
    "text",
    "body",
    "content",
    "contents",
    "description",
    "message",
    "abstract",
    "article",
    "sentence",
]
TEXT_NAMES += ["comment", "review", "passage", "paragraph", "document", "full text", "summary"]
ID_NAMES = ["id", "doc id", "docid", "document id", "uid", "uuid", "key", "url"]
TITLE_NAMES = ["title", "subject", "headline", "heading", "name"]
_RECORDS_SAMPLED = 50

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fields:
    """Holds the names of the text, id and title fields. Each text field becomes its own paragraph."""

    text: Sequence[str] = ()
    id: str | None = None
    title: str | None = None

    def __post_init__(self) -> None:
        """Take a single string as one name, not as a sequence of letters."""
        if self.text and isinstance(self.text, str):
            object.__setattr__(self, "text", [self.text])


def documents_of(
    records: Iterator[Mapping[str, Any]], name: str, given: Fields, skipped: Counter[str]
) -> Iterator[Document]:
    """Yield a document for each record, detecting from the first records any field that is not given."""
    flat = map(_flattened, chain.from_iterable(map(_unwrapped, records)))
    sample: list[dict[str, Any]] = []
    failure = None
    try:
        sample.extend(islice(flat, _RECORDS_SAMPLED))
    except InputError as error:
        failure = error
    if sample:
        fields = _choose(sample, name, given)
        for record in chain(sample, flat):
            text = "\n\n".join(filter(None, (_as_text(record.get(field)) for field in fields.text)))
            user_id = _as_text(record.get(fields.id or ""))
            if not text:
                skipped["records with no text"] += 1
                if user_id:
                    yield Document(user_id, "", "")
            elif len(text) > limits.PAGE_CHARACTERS:
                skipped["documents over the size limit"] += 1
            else:
                title = _as_text(record.get(fields.title or ""))
                # Without an id, use a hash of the content, so that reordering the rows changes nothing.
                yield Document(user_id or digest(title, text).hex(), title, text)
    if failure:
        raise failure


def _unwrapped(record: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    """Return the records inside a wrapper object, or else just the record itself.

    A wrapper, as in an API's response, has one list of objects and no prose beside it: {"data": [...],
    "count": 2}.
    """
    lists = [
        value for value in record.values() if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(lists) != 1 or any(isinstance(value, str) and " " in value for value in record.values()):
        return [record]
    is_record = any(
        plain_name(key) in (*TEXT_NAMES, "id") and value is not lists[0] for key, value in record.items()
    )
    return [record] if is_record else [item for item in lists[0] if isinstance(item, dict)]


def _flattened(record: Mapping[str, Any], prefix: str = "", depth: int = 3) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            flat |= _flattened(value, f"{prefix}{key}.", depth - 1)
        else:
            flat[plain_name(prefix + key)] = value
    return flat


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n\n".join(item for item in value if isinstance(item, str))
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, float):  # A column of ids with a gap in it turns into floats, and the gap into NaN.
        return "" if value != value else str(value).removesuffix(".0")
    return "" if value is None or isinstance(value, dict) else str(value).strip()


def _choose(sample: list[dict[str, Any]], name: str, given: Fields) -> Fields:
    present = list(dict.fromkeys(key for record in sample for key in record))

    def find(wanted: str | None, usual: list[str]) -> str | None:
        if wanted is None:
            return next((field for field in usual if field in present), None)
        if plain_name(wanted) not in present:
            raise InputError(f"{name} has no field {wanted!r}. Its fields are: {some_of(present, 30)}.")
        return plain_name(wanted)

    title, user_id = find(given.title, TITLE_NAMES), find(given.id, ID_NAMES)
    like_ids = [field for field in present if field.endswith((" id", ".id"))]
    if user_id is None and len(like_ids) == 1:
        values = [_as_text(record.get(like_ids[0])) for record in sample]
        # Use it only if it is the first field and is unique: a customer_id does not identify a document.
        user_id = like_ids[0] if like_ids[0] == present[0] and len(set(values)) == len(values) else None
    text = [find(field, []) or "" for field in given.text] or [_find_text(sample, present, title, name)]
    log.info(
        "%s: text from %s; title from %s; id from %s.",
        name,
        " and ".join(text),
        title or "none",
        user_id or "the content",
    )
    return Fields(text, user_id, title)


def _find_text(sample: list[dict[str, Any]], present: list[str], title: str | None, name: str) -> str:
    if "text" in present:
        return "text"
    words = {
        field: sum(len(_as_text(record.get(field))[:10_000].split()) for record in sample)
        for field in present
    }
    most = max(words.values(), default=0)
    named = [field for field in present if field in TEXT_NAMES and words[field] * 1.2 >= most]
    wordy = [field for field in present if field != title and words[field] * 2 >= most >= 2 * len(sample)]
    if len(candidates := named or wordy) == 1:
        return candidates[0]
    raise InputError(
        f"It is unclear which field of {name} holds the text. Name it with --text-field (repeat that for "
        f"several). Its fields are: {some_of(present, 30)}."
    )
