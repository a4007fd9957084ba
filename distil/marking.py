"""Mark the spellings of a space that are private, and the uses of its words that do not count.

Expansions, suggestions and synonyms files leave out what is marked as private.
"""

from collections.abc import Sequence

from wordstill.db import sqlfile
from wordstill.db.connection import Row, column, scalar
from wordstill.db.corpora import steady_corpus
from wordstill.db.drafts import Draft
from wordstill.db.relations import Relation
from wordstill.db.spaces import Space, spellings_by_id
from wordstill.distil.steps.run import Run
from wordstill.distil.vocabulary.spread import Spreads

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
    uncounted: dict[str, int] = {}
    if name := scalar(connection, _CORPUS, [space.id]):
        with steady_corpus(connection, name) as corpus:
            listed = sqlfile.load(__file__, "list_spellings").run(connection, values)
            forms = {row["word"]: row["forms"] for row in listed}
            spreads = run.once(Spreads, run.reader(corpus))
            private.update(spreads.private(forms))
            uncounted = spreads.uncounted_uses(forms)
            for one in run.reader(corpus).equivalents if private else ():
                if one.relation is Relation.ABBREVIATION:
                    exempt += [one.term, one.other]
    private -= {*exempt, *spellings_by_id(connection, space.id, exempt)}
    values |= {"private": sorted(private), "words": list(uncounted), "uses": list(uncounted.values())}
    sqlfile.load(__file__, "mark_words").run(connection, values)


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
