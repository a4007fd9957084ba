"""Extract an article's sentences, dropping and counting any that would not read as on the page."""

import re
from collections import Counter
from collections.abc import Container, Iterator

import regex

from wordstill.ingest.corpus.documents import Document, Sentence
from wordstill.ingest.sources.wiki.holes import HOLE
from wordstill.ingest.sources.wiki.markup import decode_entities, strip_markup
from wordstill.ingest.sources.wiki.nesting import TooDeep
from wordstill.ingest.text.sentences import ends_sentence, needs_no_stop, normalise, split_sentences

_DISAMBIGUATION = re.compile(
    r"""\{\{\s*+(?:(?:[\w-]++\ ){0,3}disambiguation(?:\ cleanup|\ page)?|disambig|disamb|dab
    |geodis|hndis|numberdis|mathdab|begriffsklärung|disambigua|homonymie|desambiguación
    |desambiguação|desambiguació|dp(?=\s*\}\})
    |doorverwijspagina|ujednoznacznienie|неоднозначность|пояснение|förgrening|gren|rozcestník|täsmennyssivu|flertydig
    |egyért|anlam\ ayrımı|dezambiguizare|aimai|消歧义|동음이의|توضيح)\s*+(?:\||\}\})""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_PROSE = (*"*#:;|!{}", "----")
_BRACKETS = re.compile(r" ?\(([^()]{0,600}+)\)")
_WIDE_BRACKETS_WITH_GAP = re.compile(rf"（(?:[ ，、；]*+|(?=[^（）]{{0,600}}{HOLE})[^（）]{{1,600}}+)）")
_SPACE_BEFORE_MARK = re.compile(r" (?=[,.](?: |$))")
# Every alternative starts with a rare, plain character, which lets `re` skip over all others.
_LOOSE_BRACKETS = re.compile(rf"{HOLE}|\( ?[,;:)]|, ?[,;)]|; ?[,;)]|: ?[,;)]|\( |\)(?<= \))")
_ANOTHER_MARK = r" ?(?:[,;]|\.(?![.\w]))"
RESIDUE = re.compile(  # A hole, or markup that was not understood.
    rf"{HOLE}|\{{\{{|\}}\}}|\[\[|\]\]|\||''|==|</?[A-Za-z][^<>]*+>|&#?\w+;|\\[a-z]{{2}}|=\"(?<=\w..)|\ufffd"
    rf"|://(?:(?<=http...)|(?<=https...))|\( ?[)\]]|\[ ?[)\]]"
    rf"|,{_ANOTHER_MARK}|;{_ANOTHER_MARK}|:{_ANOTHER_MARK}"
    r"""|"(?<!\S.) ?"(?!\w)|“(?<!\S.) ?”(?!\w)"""
)
_FRAGMENT = regex.compile(r"(?:\p{Ll}(?<!\p{Georgian})[\p{Ll}'’-]*+(?!\p{Lu})|[,;:)\]–—-]|\.(?![.\w]))")


def article_sentences(
    hidden_namespaces: Container[str], document: Document, language: str, skipped: Counter[str]
) -> Iterator[Sentence]:
    """Yield an article's sentences, without lists, tables and captions, or count the page in `skipped`."""
    is_marked = "__DISAMBIG__" in document.text or _DISAMBIGUATION.search(document.text)
    if is_marked or document.title.endswith("(disambiguation)"):
        skipped["disambiguation pages"] += 1
        return
    try:
        text = strip_markup(document.text, hidden_namespaces)
    except TooDeep:
        skipped["pages over the nesting limit"] += 1
        return
    for paragraph, in_intro in _paragraphs(text):
        is_first = True
        for sentence in _rejoined(split_sentences(tidy(paragraph), language)):
            if RESIDUE.search(sentence):
                yield Sentence(sentence, in_intro, left_out="sentences with markup that has no plain form")
            elif not _is_whole(sentence):
                yield Sentence(sentence, in_intro, left_out="fragments of sentences")
            else:
                yield Sentence(sentence, in_intro, opens_paragraph=is_first)
                is_first = False


def tidy(text: str) -> str:
    """Clean a paragraph whose markup is stripped: decode entities, fix spaces and drop emptied brackets."""
    text = normalise(decode_entities(text))
    if _LOOSE_BRACKETS.search(text):
        text = _BRACKETS.sub(_mend_brackets, text)
    if "（" in text:
        text = _WIDE_BRACKETS_WITH_GAP.sub("", text)
    return _SPACE_BEFORE_MARK.sub("", text) if " ," in text or " ." in text else text


def _paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    lines: list[str] = []
    in_intro = True
    for line in [*text.split("\n"), ""]:
        line = line.strip()
        is_heading = line.startswith("=") and line.rstrip(HOLE + " ").endswith("=")
        if line.strip(HOLE + " ") and not is_heading and not line.startswith(_NOT_PROSE):
            lines.append(line)
            continue
        if lines:
            yield " ".join(lines), in_intro
            lines = []
        in_intro = in_intro and not is_heading


def _mend_brackets(brackets: re.Match[str]) -> str:
    """Remove the parts of a parenthesis that are empty or have a hole, or all of it if none is left.

    The sentence around it is still complete without them.
    """
    parts = [part.strip(" ,") for part in brackets[1].split(";")]
    parts = [part for part in (re.sub(rf"^(?:{HOLE}, )+", "", part) for part in parts) if HOLE not in part]
    kept = "; ".join(part for part in parts if part and not part.endswith(":"))
    space = " " if brackets[0].startswith(" ") else ""
    return f"{space}({kept})" if kept else ""


def _rejoined(pieces: Iterator[str]) -> list[str]:
    """Undo splits at abbreviations that the splitter does not know.

    A sentence of edited prose starts with a capital, so a piece that does not is joined to the one before.
    """
    sentences: list[list[str]] = []
    for piece in pieces:
        if sentences and _is_fragment(piece):
            sentences[-1].append(piece)
        else:
            sentences.append([piece])
    return [
        re.sub(r" (?=[,;)\]])", "", " ".join(parts)) if len(parts) > 1 else parts[0] for parts in sentences
    ]


def _is_fragment(piece: str) -> bool:
    return not piece[0].isupper() and _FRAGMENT.match(piece) is not None


def _is_whole(sentence: str) -> bool:
    return (
        (ends_sentence(sentence) or needs_no_stop(sentence))
        and not _is_fragment(sentence)
        and sentence.count("(") == sentence.count(")")
    )
