"""Mark the spellings of a space that are private, which expansions, suggestions and rules leave out."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from wordstill.db import sqlfile
from wordstill.db.connection import Row, column, scalar
from wordstill.db.corpora import steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, spellings_in
from wordstill.distil.steps.run import Run
from wordstill.distil.vocabulary.words import CorpusReader, SpellingFinder
from wordstill.ingest.terms.privacy import Origins

_CORPUS = "SELECT name FROM wordstill.corpus WHERE id = (SELECT corpus_id FROM wordstill.space WHERE id = %s)"
_PRIVATE_IN_WHOLE_SPACES = """
    SELECT word FROM wordstill.space_word WHERE is_private AND space_id IN (
        SELECT space_id FROM wordstill.space_word
        GROUP BY space_id HAVING bool_and(word IN (SELECT unnest(%b::text[]))))
"""


def mark_words(run: Run, space: Space | Draft, inputs: Sequence[Space]) -> None:
    """Mark what only one document of many has, and what is private in an input, whose corpus may be gone.

    The words that the user listed are exempt, and so are the abbreviations that the text defines, with their
    long forms.
    """
    connection = run.connection
    values: Row = {"space": space.id, "inputs": [one.id for one in inputs]}
    private = {row["spelling"] for row in sqlfile.load(__file__, "inherit_private").run(connection, values)}
    exempt = _listed_by_user(run, space)
    if name := scalar(connection, _CORPUS, [space.id]):
        with steady_corpus(connection, name) as corpus:
            listed = sqlfile.load(__file__, "list_spellings").run(connection, values)
            forms = {row["word"]: row["forms"] for row in listed}
            private |= run.once(_Spreads, run.reader(corpus)).private_among(forms)
            for one in run.reader(corpus).equivalents if private else ():
                if one.relation is Relation.ABBREVIATION:
                    exempt += [one.term, one.other]
    private -= {*exempt, *spellings_in(connection, space.id, exempt)}
    sqlfile.load(__file__, "mark_words").run(connection, values | {"private": sorted(private)})


def _listed_by_user(run: Run, space: Space | Draft) -> list[str]:
    """Return the words that the recipe names.

    `--words-of` is stored as a list too. So a list that holds all of a space's words does not exempt the
    words that are private in that space.
    """
    listed: list[str] = []
    for step in space.recipe.steps():
        if words := list(step.settings.get("words", ())):
            listed += set(words) - set(column(run.connection, _PRIVATE_IN_WHOLE_SPACES, [words]))
        listed += step.settings.get("include", ())
    return listed


class _Spreads:
    """Measures spellings in one pass over a corpus, and remembers them for a run's other spaces."""

    def __init__(self, reader: CorpusReader) -> None:
        self._reader = reader
        self._origins = Origins(reader.connection, reader.corpus)
        # For each spelling, in any case: the lowest and the highest origin among the first copies of its
        # sentences.
        self._origins_of: dict[str, set[int]] = {}

    def private_among(self, forms: Mapping[str, list[str]]) -> set[str]:
        """Return the private spellings.

        `forms` maps a word to its other forms. A word counts with them all, and another form by itself.
        """
        if new := sorted({*forms, *chain(*forms.values())} - self._origins_of.keys()):
            self._measure(new)
        is_private, private = self._origins.is_private, set()
        for word, others in forms.items():
            if is_private([origin for one in (word, *others) for origin in self._origins_of[one]]):
                private.add(word)
            private.update(form for form in others if is_private(self._origins_of[form]))
        return private

    def _measure(self, spellings: list[str]) -> None:
        reader, finder = self._reader, SpellingFinder(self._reader, spellings)
        lowest = np.full(len(spellings), np.iinfo(np.int64).max)
        highest = np.zeros(len(spellings), np.int64)
        for block in reader.blocks:
            origins, is_repeat = self._origins.of(block.ids), reader.counted.are_repeats(block)
            for _, places, indices in finder.find(block):
                sentences = block.sentence_of[places]
                is_first = ~is_repeat[sentences]
                np.minimum.at(lowest, indices[is_first], origins[sentences[is_first]])
                np.maximum.at(highest, indices[is_first], origins[sentences[is_first]])
        for spelling, low, high in zip(spellings, lowest.tolist(), highest.tolist(), strict=True):
            self._origins_of[spelling] = {low, high} if high else set()
