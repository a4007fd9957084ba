"""Find each term's usual part of speech, by tagging a sample of its mentions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Literal

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, Row
from wordstill.db.corpora import Corpus
from wordstill.ingest.terms.taggers import load_tagger, require_tagger
from wordstill.ingest.terms.term import Term
from wordstill.ingest.text.tokens import tokeniser

PartOfSpeech = Literal["noun", "proper-noun", "verb", "adjective", "adverb", "other"]

# Mentions to tag. Only a term whose first sample disagrees gets the second.
SAMPLE_SIZES = (3, 15)
CONTEXT = 4  # Tokens on each side. The taggers that spaCy publishes see no further.
TERMS_PER_STATEMENT = 20_000

UNIVERSAL_TAGS: dict[str, PartOfSpeech] = {
    "NOUN": "noun",
    "PROPN": "proper-noun",
    "VERB": "verb",
    "AUX": "verb",
    "ADJ": "adjective",
    "ADV": "adverb",
}


def parts_of_speech(connection: Connection, corpus: Corpus, terms: Iterable[Term]) -> dict[str, PartOfSpeech]:
    """Map the text of each term to the commonest part of speech in a sample of its mentions.

    A term's sample does not depend on the other terms. One with no mention is left out.
    """
    require_tagger(corpus.language)
    mentioned = [term for term in terms if term.forms]
    # A tagger has never seen a name such as work_mem, and would give it any tag.
    names = {term.text for term in mentioned if "_" in term.text and " " not in term.text}
    pending = [term for term in mentioned if term.text not in names]
    votes: dict[str, Counter[PartOfSpeech]] = {term.text: Counter() for term in pending}
    sample, done = sqlfile.load(__file__, "sample_mentions"), 0
    for size in SAMPLE_SIZES:
        for start in range(0, len(pending), TERMS_PER_STATEMENT):
            batch = pending[start : start + TERMS_PER_STATEMENT]
            forms = [term.forms_json for term in batch]
            mentions = sample.run(connection, {"corpus": corpus.id, "forms": forms, "n": size, "skip": done})
            for mention, tags in zip(mentions, _tag(corpus, mentions), strict=True):
                votes[batch[mention["term"]].text][UNIVERSAL_TAGS.get(head_tag(tags), "other")] += 1
        pending, done = [term for term in pending if len(votes[term.text]) > 1], size
    usual = {text: counts.most_common(1)[0][0] for text, counts in votes.items() if counts}
    return usual | dict.fromkeys(sorted(names), "proper-noun")


def head_tag(tags: Sequence[str]) -> str:
    """Return the tag of a phrase's head, given the universal tags of its words.

    The head comes before any preposition (speed of light). It is the last noun, or else the last verb, or
    else the last word. So the rule holds whether adjectives come before their noun or after it.
    """
    before = list(takewhile(lambda tag: tag != "ADP", tags))[::-1] or ["ADP"]
    nouns = (tag for tag in before if tag in ("NOUN", "PROPN"))
    return next(nouns, "VERB" if "VERB" in before else before[0])


def _tag(corpus: Corpus, mentions: Sequence[Row]) -> Iterator[list[str]]:
    """Yield the universal tags of each mention's tokens. Mentions in one sentence are tagged together."""
    tagger = load_tagger(require_tagger(corpus.language))
    from spacy.tokens import Doc  # Only now, because `load_tagger` keeps torch out.

    texts = {mention["sentence_id"]: mention["sentence"] for mention in mentions}
    windows: dict[int, slice] = {}
    for mention in mentions:
        start, stop = max(mention["start"] - CONTEXT, 0), mention["end"] + CONTEXT
        wider = windows.get(mention["sentence_id"], slice(start, stop))
        windows[mention["sentence_id"]] = slice(min(start, wider.start), max(stop, wider.stop))

    def excerpt(text: str, window: slice) -> Doc:
        """Keep the corpus's own tokens, so that a word such as write-ahead gets one tag."""
        spans = tokeniser(corpus.language, corpus.rules).spans(text)[window]
        words = [text[start:end] for start, end in spans]
        return Doc(tagger.vocab, words, [text[end : end + 1] == " " for _, end in spans])

    tagged = tagger.pipe(excerpt(texts[key], window) for key, window in windows.items())
    tags = {key: [token.pos_ for token in doc] for key, doc in zip(windows, tagged, strict=True)}
    for mention in mentions:
        offset = windows[mention["sentence_id"]].start
        yield tags[mention["sentence_id"]][mention["start"] - offset : mention["end"] - offset]
