"""Find the id, title and text among the fields of records, whatever they come from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordstill.db.console.messages import log
from wordstill.db.console.progress import some_of
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.accounting import OTHER_FIELDS, UNNAMED_FIELDS
from wordstill.ingest.corpus.documents import Document, Sentence, Skipped, key_of
from wordstill.ingest.files.delimited import plain_name
from wordstill.ingest.files.streams import read_ahead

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
_WORDS = re.compile(r"[^\W\d_],? [^\W\d_]|[，。]")  # Text, as against a code or a date.


class NoProse(InputError):
    """Means that no field holds prose, as in a table of figures or a program's settings."""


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
    records: Iterator[Mapping[str, Any]], blank: Document, given: Fields, skipped: Skipped
) -> Iterator[Document]:
    """Yield a document like `blank` for each record, detecting from the first any field that is not given."""
    unwrapped = (inner for record in records for inner in _unwrapped(record, given))
    sample, flat = read_ahead(map(_flattened, unwrapped), _RECORDS_SAMPLED, lambda _: 1)
    fields = _choose(sample, blank.file, given) if sample else given
    read = {*fields.text, fields.id, fields.title}
    for record in flat:
        title, user_id = (_as_text(record.get(field or "")) for field in (fields.title, fields.id))
        text = "\n\n".join(filter(None, (_as_text(record.get(field)) for field in fields.text)))
        text = text or title
        if len(text) > (most := limits.PAGE_CHARACTERS):
            fault = f"has over {most:,} characters, and is skipped: {text[:60]!r}. Split it."
            skipped.reject("documents over the size limit", f"A record of {blank.file} {fault}")
            continue
        if not text:
            other = next((name for name in TEXT_NAMES if _as_text(record.get(name))), None)
            if other and record.keys().isdisjoint(fields.text):
                skipped.reject(
                    "records with no text",
                    f"A record of {blank.file} has the field {other} and no {fields.text[0]}, and is "
                    "skipped. Rename the field, or put such records in a file of their own.",
                )
                continue
            skipped["records with no text"] += 1
        others = (_as_text(record[field]) for field in record if field not in read)
        unread = " ".join(other for other in others if _WORDS.search(other[:1000]))
        yield blank._replace(
            # Without an id, use a hash of the content, so that reordering the rows changes nothing.
            user_id=user_id or key_of(title, text).hex,
            path_key=None,
            title=title if text else "",
            text=text,
            unread=Sentence(unread, False, left_out=UNNAMED_FIELDS if given.text else OTHER_FIELDS),
        )


def is_prose(text: str) -> bool:
    """Return whether a cell holds more than a label."""
    return len(text.split()) > 5 or "。" in text


def with_all_prose(given: Fields, rows: list[dict[str, str]]) -> Fields:
    """Take each column of a sheet that has prose for text, unless the user or the header says which is."""
    columns = {plain_name(column): column for column in (rows[0] if rows else ())}
    prose = [name for name, column in columns.items() if any(is_prose(row[column]) for row in rows)]
    if given.text or "text" in columns or not prose:
        return given
    text = [name for name in columns if name in (*prose, *TEXT_NAMES) and name not in TITLE_NAMES]
    return replace(given, text=text or prose)


def _unwrapped(record: Mapping[str, Any], given: Fields) -> Sequence[Mapping[str, Any]]:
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
        plain_name(key) in (map(plain_name, given.text) if value is lists[0] else (*TEXT_NAMES, "id"))
        for key, value in record.items()
    )
    return [record] if is_record else [item for item in lists[0] if isinstance(item, dict)]


def _flattened(record: Mapping[str, Any], prefix: str = "", depth: int = 3) -> dict[str, Any]:
    """Return a record with its nested fields named `outer.inner`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            flat |= _flattened(value, f"{prefix}{key}.", depth - 1)
        elif isinstance(value, list) and depth and dict in map(type, value):
            flat[plain_name(prefix + key)] = _ObjectTexts(_text_of_item(item, depth - 1) for item in value)
        else:
            flat[plain_name(prefix + key)] = value
    return flat


class _ObjectTexts(list[Any]):
    """Holds the texts of a list of objects."""


def _text_of_item(item: Any, depth: int) -> Any:
    """Return the text field and any other prose of an object in a list, such as a chat's message."""
    if not isinstance(item, dict):
        return item
    texts = {name: _as_text(value) for name, value in _flattened(item, "", depth).items()}
    named = [name for name in texts if name.rpartition(".")[2] in (*TEXT_NAMES, "value")]
    fewest_spaces = 4 if named else 1  # Beside a text field, a short one is a label or a name.
    return "\n\n".join(
        text for name, text in texts.items() if name in named or text.count(" ") >= fewest_spaces
    )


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
    lists = {field for record in sample for field in record if isinstance(record[field], _ObjectTexts)}
    for passed_over in ({title, *lists}, {title}):  # A ticket's description comes before its comments.
        words = {
            field: sum(len(_as_text(record.get(field))[:10_000].split()) for record in sample)
            for field in present
            if field not in passed_over
        }
        most = max(words.values(), default=0)
        named = [field for field in words if field in TEXT_NAMES and words[field] * 1.2 >= most]
        wordy = [field for field in words if words[field] * 2 >= most >= 2 * len(sample)]
        if len(candidates := named or wordy) == 1:
            return candidates[0]
    if title and not candidates:
        return title
    raise (InputError if candidates else NoProse)(
        f"It is unclear which field of {name} holds the text. Name it with --text-field (repeat that for "
        f"several). Its fields are: {some_of(present, 30)}."
    )
