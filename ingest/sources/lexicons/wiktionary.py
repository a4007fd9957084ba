"""Read the English senses from a dump of the English Wiktionary."""

import re
from collections import Counter
from collections.abc import Iterator

from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.sources.lexicons.entries import entry
from wordstill.ingest.sources.wiki.dump import Dump
from wordstill.ingest.sources.wiki.holes import HOLE
from wordstill.ingest.sources.wiki.markup import strip_markup
from wordstill.ingest.sources.wiki.nesting import TooDeep
from wordstill.ingest.sources.wiki.prose import RESIDUE, tidy
from wordstill.ingest.sources.wiki.tags import strip_tags
from wordstill.ingest.sources.wiki.templates import LAST_ARGUMENT, expand_templates

_HEADING = re.compile(r"(={2,6})([^=]+)=+\s*")
_SENSE = re.compile(r"#+(?![#*:])(.*)")  # Quotations start with #*, and examples with #:
_LABELS = set(
    "lb lbl label context cx tlb qualifier qual q i defdate senseid anchor sense c top topics jump".split()
)
_RENDERERS = {
    **dict.fromkeys(["l", "m", "ll", "link", "mention", "l-self"], "{2}|{1}"),  # They name a language first.
    **dict.fromkeys(["taxlink", "taxfmt", "vern", "glossary", "soplink"], "{0}"),
    **{"gloss": "({0})", "gl": "({0})", "w": LAST_ARGUMENT, ",": ","},
}
_LEADING_LABEL = re.compile(r"^\s*(?:\(''[^()]*''\)|''\([^()]*\)''):?")


def wiktionary_entries(dump: Dump, skipped: Counter[str]) -> Iterator[Document]:
    """Yield an entry for each part of speech of each English word in the dump."""
    is_wiktionary = (dump.database or "wiktionary").endswith("wiktionary")
    if (dump.language or "en") != "en" or not is_wiktionary:
        raise InputError(
            f"{dump.name} is not from the English Wiktionary, and other wikis are laid out differently. "
            "For other languages use an extract from kaikki.org."
        )
    for page in dump.articles(skipped):
        if isinstance(page, Document):
            senses = _senses(page.text, skipped)
            if not senses:
                skipped["pages with no English definition"] += 1
            yield from (entry(page.title, part, glosses) for part, glosses in senses.items())


def _senses(wikitext: str, skipped: Counter[str]) -> dict[str, list[str]]:
    """Return a page's English glosses, grouped by part of speech."""
    senses: dict[str, list[str]] = {}
    is_english, part = False, ""
    for line in strip_tags(wikitext).split("\n") if "English" in wikitext else ():
        if heading := _HEADING.fullmatch(line):
            part = heading[2].strip().lower()
            is_english = part == "english" if len(heading[1]) == 2 else is_english
        elif (
            is_english
            and (sense := _SENSE.match(line))
            and not part.startswith(("ref", "usage", "quot", "etym"))
        ):
            if gloss := _gloss(sense[1]):
                senses.setdefault(part, []).append(gloss)
            else:
                skipped["senses with no plain definition"] += 1
    return senses


def _gloss(wikitext: str) -> str | None:
    try:
        expanded = expand_templates(wikitext, _renderer_for)
        text = strip_markup(_LEADING_LABEL.sub("", expanded), ("file", "image", "category"))
    except TooDeep:
        return None
    gloss = tidy(text).lstrip(":;, ")
    return gloss if re.search(r"\w", gloss) and not RESIDUE.search(gloss) else None


def _renderer_for(name: str) -> str:
    """Return the text that a Wiktionary template shows, or a hole if it is not a known one.

    Senses such as "plural of oar" point elsewhere and define nothing, so they become holes too.
    """
    if name in _LABELS or name.startswith(("r:", "rf")):
        return ""
    return "{0}" if name.startswith("l/") else _RENDERERS.get(name, HOLE)
