"""Find the sentences that define words: in glossaries, in definition lists, and by their wording."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from wordstill.distil.relations.usage import LINKS
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.text.blocks import token_mask
from wordstill.ingest.text.tokens import tokeniser

WORDINGS = tomllib.loads(Path(__file__).with_name("definitions.toml").read_text(encoding="utf-8"))
FEWEST_IN_GLOSSARY, SHARE_IN_ORDER = 10, 0.8
MOST_STATEMENTS = 2  # A term with more is the name of an argument, or a subject of comment.
_LISTED = "SELECT sentence_id, document_id, term, definition FROM wordstill.definitions WHERE corpus = %s"
_PROSE = "SELECT id, text FROM wordstill.sentence WHERE id = ANY (%b::bigint[]) AND words > 5"
_TERM = (
    r"""(?:\(\w+\) )?(?:(?:%s)\b ?)?["“„«']? ?(?P<term>\w[^,;:()"“”«»]{0,60}?) ?["”“»']?(?: \([^()]+\))?"""
)
_IDENTIFIER = re.compile(r"\W|\S*(?:_|[a-z][A-Z])")
_NO_DEFINITION = re.compile(r"[a-z]|(?:If|When|See)\b|\S*(?: \S+){0,2}$")


def find_definitions(reader: CorpusReader, forms: list[list[str]]) -> list[tuple[int, int]]:
    """Return pairs of a word's index in `forms` and a sentence that defines it, the surest first."""
    spelling = tokeniser(reader.corpus.language, reader.corpus.rules).spelling
    index = {form: word for word, own in enumerate(forms) for form in own}
    found = [(spelling(term), id_) for _, id_, term in sorted([*_in_lists(reader), *_in_prose(reader)])]
    return [(index[term], id_) for term, id_ in found if term in index]


def _in_lists(reader: CorpusReader) -> Iterator[tuple[int, int, str]]:
    """Yield the rank, sentence and term of each entry in a glossary, and in other lists of an identifier's.

    A glossary is in alphabetical order. Other lists explain a word such as "name" only as an argument.
    """
    by_document = defaultdict(list)
    for id_, document, term, text in sorted(reader.connection.execute(_LISTED, [reader.corpus.name])):
        by_document[document].append((term.partition(" (")[0].rstrip(":"), id_, text))
    for entries in by_document.values():
        terms = [term.lower() for term, _, _ in entries]
        in_order = sum(one < other and not _IDENTIFIER.match(one) for one, other in pairwise(terms))
        is_glossary = in_order >= max(FEWEST_IN_GLOSSARY, SHARE_IN_ORDER * len(terms))
        for term, id_, text in entries:
            if (is_glossary or _IDENTIFIER.match(term)) and not _NO_DEFINITION.match(text):
                yield -1 - is_glossary, id_, term


def _in_prose(reader: CorpusReader) -> list[tuple[int, int, str]]:
    """Return the same for the matches of the patterns. What is said of several terms defines none."""
    language, found = reader.corpus.language, {}
    term = _TERM % "|".join(LINKS.get(language, {}).get("articles", [])).replace("'", "['’]")
    for rank, (cues, wording) in enumerate(WORDINGS.get(language, [])):
        pattern = re.compile(wording.replace("TERM", term), re.I)
        for id_, text in _sentences_with(reader, cues.split()):
            if match := pattern.search(text):
                found[rank, id_, match["term"]] = text.replace(match["term"], "")
    times = Counter(part for said in {(term, said) for (_, _, term), said in found.items()} for part in said)
    return [key for key, said in found.items() if times[said] == 1 and times[key[2]] <= MOST_STATEMENTS]


def _sentences_with(reader: CorpusReader, cues: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the id and text of each sentence of over five words that has one of these folded tokens."""
    is_cue = token_mask(reader.connection, reader.corpus, cues)
    for block in reader.blocks:
        ids = block.ids[np.logical_or.reduceat(is_cue[block.tokens], block.starts)]
        yield from reader.connection.execute(_PROSE, [ids.tolist()], binary=True)
