"""Find the sentences that define words: in glossaries, in definition lists, and by their wording."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from wordstill.db.connection import snapshot
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.text.tokens import tokeniser

WORDINGS = tomllib.loads(Path(__file__).with_name("definitions.toml").read_text(encoding="utf-8"))
FEWEST_IN_GLOSSARY, SHARE_IN_ORDER = 10, 0.8

_LISTED = "SELECT document_id, term, definition, sentence_id FROM wordstill.definitions WHERE corpus = %s"
_PROSE = "SELECT id, text FROM wordstill.sentence WHERE id BETWEEN %s AND %s AND NOT retired AND words > 5"
_TERM = r"""(?:(?:{article})\b ?)?["“„«']? ?(?P<term>\w[^,;:()"“”«»]{{0,60}}?) ?["”“»']?(?: \([^()]+\))?"""
_IDENTIFIER = re.compile(r"\W|\S*(?:_|[a-z][A-Z])")
_NO_DEFINITION = re.compile(r"[a-z]|(?:If|When|See)\b|\S*(?: \S+){0,2}$")

Candidate = tuple[int, int, str, str]  # A rank, a sentence's id, the term, and what is said of it.


def find_definitions(reader: CorpusReader, forms: list[list[str]]) -> dict[int, list[int]]:
    """Return the ids of the sentences that define each word, by its index in `forms`. The surest is first."""
    spelling = tokeniser(reader.corpus.language, reader.corpus.rules).spelling
    index = {form: word for word, own in enumerate(forms) for form in own}
    candidates, found = sorted([*_in_lists(reader), *_in_prose(reader)]), defaultdict(list)
    terms_of = Counter(said for _, said in {one[2:] for one in candidates})
    for rank, sentence_id, term, said in candidates:
        is_stock_phrase = rank >= 0 and terms_of[said] > 1
        if (word := index.get(spelling(term))) is not None and not is_stock_phrase:
            found[word].append(sentence_id)
    return found


def _in_lists(reader: CorpusReader) -> Iterator[Candidate]:
    """Yield the entries of glossaries, which list words in order, and other lists' entries for identifiers.

    Those lists explain a plain word, such as "name", only as the argument of one command.
    """
    by_document, listed = defaultdict(list), reader.connection.execute(_LISTED, [reader.corpus.name])
    for document, term, text, sentence_id in sorted(listed, key=lambda row: row[3]):
        by_document[document].append((sentence_id, term.partition(" (")[0].rstrip(":"), text))
    for entries in by_document.values():
        terms = [term.lower() for _, term, _ in entries]
        in_order = sum(one < other and not _IDENTIFIER.match(one) for one, other in pairwise(terms))
        is_glossary = in_order >= max(FEWEST_IN_GLOSSARY, SHARE_IN_ORDER * len(terms))
        for sentence_id, term, text in entries:
            if (is_glossary or _IDENTIFIER.match(term)) and not _NO_DEFINITION.match(text):
                yield -1 - is_glossary, sentence_id, term, text


def _in_prose(reader: CorpusReader) -> Iterator[Candidate]:
    """Yield the matches of the language's patterns."""
    if not (own := WORDINGS.get(reader.corpus.language)):
        return
    filled = (
        one.replace("TERM", _TERM.format(**own)).replace("REMARK", f"(?:{own['remark']})")
        for one in own["patterns"]
    )
    patterns = [re.compile(one, re.IGNORECASE) for one in filled]
    with snapshot(reader.connection), reader.connection.cursor("sentences_that_may_define") as sentences:
        sentences.itersize = 10_000
        for sentence_id, text in sentences.execute(_PROSE, [reader.corpus.first_id, reader.corpus.last_id]):
            text = re.sub(r"^\(\w+\) ", "", text)  # A paragraph's number.
            for rank, pattern in enumerate(patterns):
                if found := pattern.search(text):
                    yield rank, sentence_id, found["term"], text.replace(found["term"], "")
