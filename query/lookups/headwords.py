"""Find a word in a space, or say what to do about its absence."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from psycopg import sql

from wordstill.db.connection import Connection, scalar, snapshot
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.db.errors import NotFound
from wordstill.db.spaces import Space, find_space, spellings_in
from wordstill.query.lookups.forms import has_lemmas, sample_mentions

if TYPE_CHECKING:
    from wordstill.ingest.terms.term import Term

SENTENCES_SHOWN = 5
MOST_USES_OF_UNPOOLED_FORM = 2  # A large corpus does not pool such a form, and a new one may be as rare.


class NoEntry(NotFound):
    """The corpus has the word, but the space has no entry for it. The message shows some of its sentences."""

    def __init__(self, space: Space, corpus: Corpus, word: str, term: "Term") -> None:
        from wordstill.distil.upkeep.adding import why_cannot_add_words, would_keep  # Slow to import.

        cause = f"{word!r} is in the corpus {corpus.name} (frequency {term.frequency:,}) but not in the space"
        if not would_keep(space.recipe, import_has_it=lambda _: False):
            cause += f" {space.name}, whose words follow a list or imported vectors."
            remedy, command = "", []
        elif why_cannot_add_words(space.recipe):
            cause, remedy = f"{cause} {space.name}.", "This adds it, and encodes only what is new:"
            command = ["distil", "run", "--recipe-of", space.name, "--include", term.text, "--replace"]
        else:
            cause, remedy = f"{cause} {space.name}.", "This adds it:"
            command = ["distil", "add", term.text, "--space", space.name]
        self.word, self.mentions = term.text, sample_mentions(space.connection, corpus, term, SENTENCES_SHOWN)
        lines = [cause, *(f"  > {mention['sentence']}" for mention in self.mentions), remedy]
        super().__init__("\n".join(filter(None, lines)), command=command)
        self.without_sentences = str(NotFound(f"{cause} {remedy}".strip(), command=command))


@contextmanager
def reading(connection: Connection, name: str | None) -> Iterator[Space]:
    """Yield a space, and keep it as it is for the rest of the look-up, even if a run replaces it."""
    with snapshot(connection):
        yield find_space(connection, name)


def headword(connection: Connection, space: Space, word: str) -> str:
    """Return the space's own spelling of `word`, or raise an error that says how to get it."""
    found = spellings_in(connection, space, [word])[0] or _find_by_term(connection, space, word)
    norm = sql.SQL("SELECT l2_norm(embedding) FROM {} WHERE word = %s").format(space.vectors.identifier)
    if space.dimensions and scalar(connection, norm, [found]) == 0:
        raise NotFound(
            f"The vector of {found!r} in {space.name} is all zeros, so no word is near it. Try another word."
        )
    return found


def accepted_word(connection: Connection, space: Space, word: str) -> str | None:
    """Return the headword of `word` if it has accepted neighbours. The space may lack it."""
    accepted = (
        "SELECT own FROM wordstill.verdict_headword(%s, %s) AS own, wordstill.verdicts_on(%s, own, NULL), "
        "wordstill.apply_verdicts(ARRAY[own], NULL, NULL, verdicts) LIMIT 1"
    )
    return scalar(connection, accepted, [space.id, word.replace("\0", ""), space.name]) or None


def _find_by_term(connection: Connection, space: Space, word: str) -> str:
    """Find a word through the corpus's rules for plurals and phrases, or explain its absence."""
    from wordstill.ingest.terms.spelling import did_you_mean, require_term
    from wordstill.query.lookups.suggestions import near_words, wrapping_keys

    if space.corpus is None:
        hint = did_you_mean(wrapping_keys(connection, space, word) or near_words(connection, space, word))
        raise NotFound(f"{word!r} is not in the space {space.name}.{hint}")
    corpus = find_corpus(connection, space.corpus)
    if (bare := without_outer_marks(corpus, word)) != word:
        return headword(connection, space, bare)
    try:
        term = require_term(connection, corpus, word)
    except NotFound:
        if lemma := _find_by_dictionary(space, corpus, word):
            return lemma
        if near := near_words(connection, space, word, only_phrases=True):
            raise NotFound(
                f"{word!r} does not occur in the corpus {corpus.name}.{did_you_mean(near)}"
            ) from None
        raise
    if found := spellings_in(connection, space, [term.text])[0]:
        return found
    if term.frequency <= MOST_USES_OF_UNPOOLED_FORM and (lemma := _find_by_dictionary(space, corpus, word)):
        return lemma
    raise NoEntry(space, corpus, word, term)


def without_outer_marks(corpus: Corpus, word: str) -> str:
    """Return a word less any mark or possessive that was copied with it, as in "war." or "Lincoln's"."""
    from wordstill.ingest.text.tokens import MARK, kind_of, tokeniser

    own = tokeniser(corpus.language, corpus.rules)
    spans = own.spans(word)
    inner = [(start, end) for start, end in spans if kind_of(word[start:end]) != MARK]
    is_bare = not inner or (inner[0], inner[-1]) == (spans[0], spans[-1])
    return word if is_bare else word[inner[0][0] : inner[-1][1]]


def _find_by_dictionary(space: Space, corpus: Corpus, word: str) -> str | None:
    """Return the headword of a form by the dictionary alone, if the space is one of lemmas and has it."""
    if not (has_lemmas(space) and word.strip()):
        return None
    from wordstill.ingest.terms.dictionary import Dictionary, has_dictionary  # Slow to import.

    lemmas = Dictionary(corpus).lemmas(word.strip(), {}) if has_dictionary(corpus.language) else []
    return next(filter(None, spellings_in(space.connection, space, lemmas)), None)
