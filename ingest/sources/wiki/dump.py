"""Stream the pages of a MediaWiki XML export, of any schema version, in bounded memory."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.parsers import expat

from wordstill.db.console.progress import counted
from wordstill.db.errors import InputError
from wordstill.ingest import limits
from wordstill.ingest.corpus.documents import Document, Redirect
from wordstill.ingest.files.streams import read_ahead

_REDIRECT = re.compile(
    r"\s*#\s?(?:redirect|\w{3,30})\s{0,3}:?\s{0,3}\[\[([^\]|#\n]+)[^\]\n]*\]\]", re.IGNORECASE
)
_WANTED = {"title", "ns", "id", "timestamp", "model", "text", "namespace", "dbname"}
_ENGLISH_NAMESPACES = {
    **{"media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4, "wikipedia": 4},
    **{"wikipedia talk": 5, "file": 6, "image": 6, "mediawiki": 8, "template": 10, "template talk": 11},
    **{"help": 12, "category": 14, "portal": 100},
}
_NUMBER = re.compile(r"\s*-?\d{1,9}\s*")
_NOT_A_DUMP = (
    "is not a MediaWiki dump: it does not start with <mediawiki>. Those have names such as "
    "enwiki-latest-pages-articles.xml.bz2. For other files use `ingest text`."
)

Page = Document | Redirect | str  # A string is the reason why a page gives neither.


class Dump:
    """Parses a MediaWiki XML dump as a stream.

    The header and the `first_articles` are read at once, so that the wrong kind of file fails before any
    work is done.
    """

    def __init__(self, blocks: Iterator[str], name: str) -> None:
        self.name = name
        self.language: str | None = None
        self.database: str | None = None
        self.namespaces = dict(_ENGLISH_NAMESPACES)  # By lower-case name.
        self._open: list[dict[str, Any]] = []  # Each open element's attributes, and its children's text.
        self._text: list[str] | None = None
        self._text_length = self._read_without_event = self._count = 0
        self._ready: list[Page] = []
        self._began, self._last_title = False, ""
        start, self._unread = read_ahead(self._pages(blocks), 50, lambda _: 1)
        self.first_articles = [page for page in start if isinstance(page, Document)]
        if not self._began:
            next(self._unread)  # This raises the reason.

    def articles(self, skipped: Counter[str]) -> Iterator[Document | Redirect]:
        """Yield the articles and redirects, and then raise if the dump is cut short or damaged."""
        for page in self._unread:
            if not isinstance(page, Document):
                skipped[page if isinstance(page, str) else "redirects"] += 1
            if not isinstance(page, str):
                yield page

    def _pages(self, blocks: Iterator[str]) -> Iterator[Page]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._characters, self._refuse_entity
        try:
            for block in chain(filter(None, blocks), [""]):
                self._parse(parser, block)
                yield from self._ready
                self._ready.clear()
        except InputError as error:
            yield from self._ready  # A block may have whole pages before its fault.
            if not self._count:
                raise
            raise InputError(
                f"{error} The last whole page is {self._last_title!r} "
                f"({counted(self._count, 'page')} read); the rest needs a whole copy of the dump."
            ) from None

    def _parse(self, parser: expat.XMLParserType, block: str) -> None:
        """Parse a block. An empty one is the last."""
        text = block if self._began or self._read_without_event else block.lstrip()
        self._read_without_event += len(text)
        try:
            parser.Parse(text, not block)
        except (expat.ExpatError, LookupError, ValueError) as error:
            if not self._began:
                fault = _NOT_A_DUMP
            elif not block:
                fault = "ends early: it has no closing </mediawiki>."
            elif not self._open:
                fault = "goes on after </mediawiki>. Give each part as a file of its own."
            else:
                fault = f"is not well-formed XML ({error})."
            raise InputError(f"{self.name} {fault}") from None
        # expat holds on to an unfinished tag or comment, however long.
        if self._read_without_event > (most := limits.XML_TAG_CHARACTERS):
            raise InputError(f"{self.name} has an XML tag or comment of over {most:,} characters.")

    def _refuse_entity(self, *_: object) -> None:
        raise InputError(f"{self.name} declares XML entities, which no MediaWiki dump does. It was not read.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._open:
            if tag != "mediawiki":
                raise InputError(f"{self.name} {_NOT_A_DUMP}")
            self._began, self.language = True, attributes.get("xml:lang")
        elif len(self._open) >= limits.NESTING:
            raise InputError(f"{self.name} nests XML elements over {limits.NESTING} deep, as no dump does.")
        self._open.append(attributes)
        self._read_without_event = 0
        if tag in _WANTED:
            self._text, self._text_length = [], 0

    def _characters(self, data: str) -> None:
        self._text_length, self._read_without_event = self._text_length + len(data), 0
        if self._text is None or self._text_length > limits.PAGE_CHARACTERS:
            self._text = None
        else:
            self._text.append(data)

    def _end(self, tag: str) -> None:
        element, text = self._open.pop(), None
        if tag in _WANTED:
            text, self._text = None if self._text is None else "".join(self._text), None
            self._open[-1][tag] = text
        if tag == "redirect":
            self._open[-1][tag] = element.get("title", "")
        elif tag == "revision":
            page = self._open[-1]
            if (element.get("timestamp") or "") >= (page.get("timestamp") or ""):
                page |= {"text": "", "model": "wikitext"} | element | {"id": page.get("id")}
        elif tag == "page":
            self._ready.append(self._page_of(element))
        elif tag == "dbname":
            self.database = text and text.strip()
        elif tag == "namespace" and text and len(self.namespaces) < 1000:
            key = int(element["key"]) if _NUMBER.fullmatch(element.get("key", "")) else 0
            self.namespaces[text.strip().lower()[: limits.TITLE_CHARACTERS]] = key

    def _page_of(self, fields: dict[str, Any]) -> Page:
        title, text = (fields.get("title") or "").strip()[: limits.TITLE_CHARACTERS], fields.get("text", "")
        self._last_title, self._count = title, self._count + 1
        if _NUMBER.fullmatch(fields.get("ns") or ""):
            namespace = int(fields["ns"])
        else:  # Before schema 0.6 only the title tells.
            namespace = self.namespaces.get(title.partition(":")[0].lower(), 0) if ":" in title else 0
        if namespace != 0 or (fields.get("model") or "wikitext").strip() != "wikitext":
            return "pages that are not articles"
        redirect = fields.get("redirect")
        if not redirect and text and (link := _REDIRECT.match(text)):
            # The keyword differs by language, so any will do if nothing but the link follows it.
            is_sure = redirect is not None or "redirect" in link[0].lower()
            redirect = link[1].strip() if is_sure or not text[link.end() :].strip() else None
        if redirect is not None:
            return Redirect(title, redirect) if redirect else "redirects"
        if text is None or not text.strip():
            return "pages over the size limit" if text is None else "empty pages"
        return Document((fields.get("id") or "").strip() or title, title, text)
