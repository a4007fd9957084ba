"""Stream the pages of a MediaWiki XML export, of any schema version, in bounded memory."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from wordstill.db.console.progress import counted
from wordstill.db.errors import InputError
from wordstill.ingest import limits

_REDIRECT = re.compile(
    r"\s*#\s?(?:redirect|\w{3,30})\s{0,3}:?\s{0,3}\[\[([^\]|#\n]+)[^\]\n]*\]\]", re.IGNORECASE
)
_WANTED = {"title", "ns", "id", "timestamp", "model", "text", "namespace", "dbname"}
_ENGLISH_NAMESPACES = {
    **{"media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4, "wikipedia": 4},
    **{"wikipedia talk": 5, "file": 6, "image": 6, "mediawiki": 8, "template": 10, "template talk": 11},
    **{"help": 12, "category": 14, "portal": 100},
}


@dataclass
class Site:
    """Holds what a dump's header says about its wiki."""

    language: str | None = None
    database: str | None = None
    namespaces: dict[str, int] = field(default_factory=_ENGLISH_NAMESPACES.copy)  # By lower-case name.


@dataclass
class Page:
    """Holds one page of a dump, with the text of its latest revision."""

    id: str = ""
    title: str = ""
    namespace: int = 0
    redirect: str | None = None
    model: str = "wikitext"
    text: str | None = ""  # None if it is over the size limit.


class Dump:
    """Parses a MediaWiki XML dump as a stream.

    The header is read at once, so that the wrong kind of file fails before any work is done.
    """

    def __init__(self, blocks: Iterator[str], name: str) -> None:
        self.name, self.site = name, Site()
        self._blocks = blocks
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.CharacterDataHandler = self._characters
        self._parser.EntityDeclHandler = self._refuse_entity
        self._open: list[str] = []
        self._text: list[str] | None = None
        self._text_length = self._read_without_event = self._pages_read = 0
        self._page: dict[str, str | None] = {}
        self._revision: dict[str, str | None] = {}
        self._namespace_key = 0
        self._ready: deque[Page] = deque()
        self._last_title = ""
        self._began = self._finished = self._seen_page = False
        self._failure: InputError | None = None
        while not self._seen_page and not self._finished:
            self._feed()
        if self._failure and not self._seen_page:
            raise self._failure

    def first_pages(self) -> list[Page]:
        """Return up to 50 pages from the start of the dump. `pages` will still yield them."""
        for _ in range(8):
            if not self._finished and len(self._ready) < 50:
                self._feed()
        return list(self._ready)[:50]

    def pages(self) -> Iterator[Page]:
        """Yield every complete page, and then raise if the dump is cut short or damaged."""
        while self._ready or not self._finished:
            if self._ready:
                yield self._ready.popleft()
            else:
                self._feed()
        if self._failure:
            raise self._failure

    def _feed(self) -> None:
        try:
            self._parse(next(self._blocks, None))
        except InputError as error:
            self._finished, self._failure = True, error
            if self._pages_read:
                self._failure = InputError(
                    f"{error} The last whole page is {self._last_title!r} "
                    f"({counted(self._pages_read, 'page')} read); the rest needs a whole copy of the dump."
                )

    def _parse(self, block: str | None) -> None:
        self._finished = block is None
        if block and not self._began and not self._read_without_event:
            block = block.lstrip()
        self._read_without_event += len(block or "")
        try:
            self._parser.Parse(block or "", self._finished)
        except (expat.ExpatError, LookupError, ValueError) as error:
            if not self._began:
                raise self._not_a_dump() from None
            if self._finished:
                raise InputError(f"{self.name} ends early: it has no closing </mediawiki>.") from None
            if not self._open:
                raise InputError(
                    f"{self.name} goes on after </mediawiki>. Give each part as a file of its own."
                ) from None
            raise InputError(f"{self.name} is not well-formed XML ({error}).") from None
        # expat holds on to an unfinished tag or comment, however long.
        if self._read_without_event > limits.XML_TAG_CHARACTERS:
            raise InputError(
                f"{self.name} has an XML tag or comment of over {limits.XML_TAG_CHARACTERS:,} characters."
            )

    def _not_a_dump(self) -> InputError:
        return InputError(
            f"{self.name} is not a MediaWiki dump: it does not start with <mediawiki>. "
            "Those have names such as enwiki-latest-pages-articles.xml.bz2. For other files use `ingest "
            "text`."
        )

    def _refuse_entity(self, *_: object) -> None:
        raise InputError(f"{self.name} declares XML entities, which no MediaWiki dump does. It was not read.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._open:
            if tag != "mediawiki":
                raise self._not_a_dump()
            self._began, self.site.language = True, attributes.get("xml:lang")
        elif len(self._open) >= limits.NESTING:
            raise InputError(
                f"{self.name} nests XML elements over {limits.NESTING} deep, which no dump does."
            )
        self._open.append(tag)
        self._read_without_event = 0
        if tag in _WANTED:
            self._text, self._text_length = [], 0
            if tag == "namespace" and re.fullmatch(r"-?\d{1,9}", key := attributes.get("key", "")):
                self._namespace_key = int(key)
        elif tag == "page":
            self._page, self._seen_page = {}, True
        elif tag == "revision":
            self._revision = {}
        elif tag == "redirect":
            self._page["redirect"] = attributes.get("title", "")

    def _characters(self, data: str) -> None:
        self._read_without_event = 0
        if self._text is not None:
            self._text_length += len(data)
            if self._text_length > limits.PAGE_CHARACTERS:
                self._text = None
            else:
                self._text.append(data)

    def _end(self, tag: str) -> None:
        self._open.pop()
        parent = self._open[-1] if self._open else None
        if tag in _WANTED:
            text, self._text = None if self._text is None else "".join(self._text), None
            if parent == "page":
                self._page[tag] = text
            elif parent == "revision" and tag != "id":
                self._revision[tag] = text
            elif tag == "dbname":
                self.site.database = text and text.strip()
            elif tag == "namespace" and text and len(self.site.namespaces) < 1000:
                self.site.namespaces[text.strip().lower()[: limits.TITLE_CHARACTERS]] = self._namespace_key
        elif tag == "revision":
            if (self._revision.get("timestamp") or "") >= (self._page.get("timestamp") or ""):
                self._page |= {"text": "", "model": "wikitext"} | self._revision
        elif tag == "page":
            self._ready.append(page := self._finish_page())
            self._last_title, self._pages_read = page.title, self._pages_read + 1

    def _finish_page(self) -> Page:
        fields = self._page
        title, text = (fields.get("title") or "").strip()[: limits.TITLE_CHARACTERS], fields.get("text", "")
        if re.fullmatch(r"-?\d{1,9}", number := (fields.get("ns") or "").strip()):
            namespace = int(number)
        else:  # Before schema 0.6 only the title tells.
            namespace = self.site.namespaces.get(title.partition(":")[0].lower(), 0) if ":" in title else 0
        redirect = fields.get("redirect")
        if not redirect and text and (link := _REDIRECT.match(text)):
            # The keyword differs by language, so any will do if nothing but the link follows it.
            is_redirect = (
                redirect is not None or "redirect" in link[0].lower() or not text[link.end() :].strip()
            )
            redirect = link[1].strip() if is_redirect else None
        user_id = (fields.get("id") or "").strip() or title
        return Page(user_id, title, namespace, redirect, (fields.get("model") or "wikitext").strip(), text)
