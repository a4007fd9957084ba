"""Turn the options that choose words into the terms of a space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from wordstill.db.bulk import batched
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.relations import Relation
from wordstill.distil.vocabulary.words import CorpusReader, Vocabulary, most_frequent_words, words_with_uses
from wordstill.ingest.terms.inflections import phrasal_verb_forms
from wordstill.ingest.terms.matching import Matching
from wordstill.ingest.terms.parts_of_speech import parts_of_speech
from wordstill.ingest.terms.phrase_scores import best_phrases, collocations
from wordstill.ingest.text.content import is_content_word
from wordstill.ingest.text.tokens import Tokeniser

USUAL_FLOOR = 5  # As in gensim.
FEWEST_WORDS = 300  # In a tiny corpus the floor is lowered until there are this many.
MOST_TERMS = 200_000
WORDS_PER_PHRASE = 5
ROOM_FOR_MULTIWORD_TERMS = 3_000  # At least, in a whole vocabulary. A small corpus has many for its size.
MOST_ABBREVIATIONS = 20_000
WORDS_PER_TAGGING = 5_000


@dataclass(frozen=True)
class WordChoice:
    """The options that choose words, with their defaults filled in.

    Steps with equal ones share their terms.
    """

    words: tuple[str, ...] | None
    top: int | None
    min_count: int | str | None  # Without it, identifiers are not words, and all stop words are left out.
    include: tuple[str, ...]
    multiword: bool
    phrases: bool
    pos: str | None
    lemmas: bool
    support: int
    matching: Matching = field(hash=False)  # Without the lemmas, which take a pass over the corpus.
    earlier_phrases: frozenset[str] = frozenset()  # An update keeps those that still have enough uses.

    @property
    def is_whole(self) -> bool:
        """Whether it takes every term that has enough uses."""
        return self.words is None and self.top is None

    @property
    def listed(self) -> set[str]:
        """The words that the user asked for by name."""
        return {*(self.words or ()), *self.include}


def with_lemmas(reader: CorpusReader, choice: WordChoice) -> Matching:
    """Return the choice's matching, with the corpus's lemmas if it asks for them."""
    return _pooling(choice.matching, reader.lemmas, choice.listed) if choice.lemmas else choice.matching


def _pooling(matching: Matching, lemmas: Mapping[str, str], listed: set[str]) -> Matching:
    """Add lemmas to a matching. A listed word stays a headword, and no form that it has is changed."""
    own = matching.forms or {}
    settled = {*own, *own.values(), *listed}
    found = {form: own.get(lemma, lemma) for form, lemma in lemmas.items() if form not in settled}
    return replace(matching, forms=found | dict(own))


def choose_terms(reader: CorpusReader, choice: WordChoice) -> Vocabulary:
    """Find the listed or the most frequent words in the corpus, with any phrases and support words."""
    matching = with_lemmas(reader, choice)
    words: Sequence[str] = choice.words or ()
    floor = USUAL_FLOOR
    if choice.words is None:
        words, floor = _frequent_words(reader, choice, matching)
    phrases = _phrases(reader, choice, len(words[: choice.top]), floor)
    if choice.multiword and choice.is_whole:
        phrases = list(dict.fromkeys([*phrases, *_abbreviations(reader, matching, floor)]))
    if choice.pos:
        words = _with_part_of_speech(reader, matching, words, choice.pos, choice.top)
        phrases = _with_part_of_speech(reader, matching, phrases, choice.pos, None)
    if choice.is_whole and len(words) + len(phrases) > MOST_TERMS:
        log.info("Over %s terms have enough uses, so the rarest are left out.", f"{MOST_TERMS:,}")
        words = words[: MOST_TERMS - len(phrases)]
    wanted, listed = [*words[: choice.top], *choice.include, *phrases], choice.listed
    if choice.lemmas:
        verb_forms = phrasal_verb_forms(reader.connection, reader.corpus, wanted, matching)
        matching = _pooling(matching, verb_forms | reader.citation_forms(wanted), listed)
    found = reader.resolve(wanted, matching)
    if merged := [f"{form} as {word}" for form, word in found.merged.items() if form in listed]:
        log.info("Counted as another word: %s.", some_of(merged))
    support = []
    if (room := choice.support - len(found.terms)) > 0:
        taken = {term.text for term in found.terms} | {term.token_ids for term in found.terms}
        frequent = reader.resolve(most_frequent_words(reader, choice.support, matching.forms), matching)
        others = [term for term in frequent.terms if taken.isdisjoint([term.text, term.token_ids])]
        support = [replace(term, is_support=True) for term in others[:room]]
    return replace(found, terms=found.terms + support, absent=[one for one in found.absent if one in listed])


def _frequent_words(reader: CorpusReader, choice: WordChoice, matching: Matching) -> tuple[list[str], int]:
    """Return the words to choose among, most frequent first, and the fewest uses that a term may have."""
    if choice.min_count is None:
        most = MOST_TERMS if choice.pos else choice.top or MOST_TERMS
        return most_frequent_words(reader, most, matching.forms), USUAL_FLOOR
    enough = MOST_TERMS if choice.top and choice.pos else choice.top or FEWEST_WORDS
    for floor in [choice.min_count] if isinstance(choice.min_count, int) else range(USUAL_FLOOR, 0, -1):
        words = words_with_uses(reader, floor, matching.forms)
        if len(words) >= enough:
            break
    if choice.is_whole:
        log.info("The corpus has %s with at least %s.", counted(len(words), "word"), counted(floor, "use"))
    return words, floor


def _phrases(reader: CorpusReader, choice: WordChoice, words: int, floor: int) -> list[str]:
    """Return the multi-word terms and collocations to add to this many words."""
    most, found = max(min(words, MOST_TERMS) // WORDS_PER_PHRASE, 20), []
    if choice.multiword:
        room = max(most, ROOM_FOR_MULTIWORD_TERMS) if choice.is_whole else most
        # What occurs once or twice is no evidence of a term, however small the corpus.
        uses = reader.phrase_uses(max(floor, 3), choice.lemmas)
        found += best_phrases(uses, reader.long_forms, room, choice.earlier_phrases)
    if choice.phrases:
        found += collocations(reader.phrase_uses(USUAL_FLOOR, choice.lemmas), reader.corpus.words, most)
    if choice.multiword or choice.phrases:
        log.info("Found %s%s.", counted(len(found), "phrase"), ": " + some_of(found) if found else "")
    return found


def _abbreviations(reader: CorpusReader, matching: Matching, floor: int) -> list[str]:
    """Return the short and long forms that have enough uses between them, even if one has few."""
    pairs = [one for one in reader.equivalents if one.relation is Relation.ABBREVIATION]
    language, found = reader.corpus.language, reader.resolve([one.other for one in pairs], matching)
    uses = {term.text: term.frequency for term in found.terms}
    pairs = [one for one in pairs if one.uses + uses.get(found.merged.get(one.other, one.other), 0) >= floor]
    pairs = [one for one in pairs if one.term[0].isalpha()][:MOST_ABBREVIATIONS]  # Not 64MB.
    return [one.other for one in pairs] + [one.term for one in pairs if is_content_word(one.term, language)]


def _with_part_of_speech(
    reader: CorpusReader, matching: Matching, words: Sequence[str], pos: str, enough: int | None
) -> list[str]:
    """Return the words that have a part of speech, in order. Tagging stops when there are `enough`."""
    kept: list[str] = []
    step = min(2 * enough, WORDS_PER_TAGGING) if enough else WORDS_PER_TAGGING
    for batch in batched(words, step):
        found = reader.resolve(batch, matching)
        tags = parts_of_speech(reader.connection, reader.corpus, found.terms)
        absent = set(found.absent)  # These are kept so that they are reported.
        kept += [word for word in batch if word in absent or tags.get(found.merged.get(word, word)) == pos]
        if enough and len(kept) >= enough:
            break
    return kept


def spellings(words: Sequence[str], tokeniser: Tokeniser) -> tuple[str, ...]:
    """Return the words as a corpus spells them, sorted and each once."""
    return tuple(sorted({tokeniser.spelling(word) for word in words} - {""}))
