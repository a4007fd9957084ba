"""Find the concepts of an imported thesaurus that the corpus never uses."""

from wordstill.db.connection import Row, rows
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import Space
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.text.blocks import Blocks
from wordstill.ingest.text.tokens import tokeniser

_WITHOUT_HEADWORD = """
    SELECT concept_id, label, alternatives FROM wordstill.concepts
    WHERE space = %s AND is_imported AND headwords = '{}' ORDER BY label, concept_id
"""


def find_unused(space: Space) -> list[Row]:
    """Return the imported concepts that have no label in the corpus, even one too rare to be a headword."""
    concepts = rows(connection := space.connection, _WITHOUT_HEADWORD, [space.name])
    if space.corpus is None:
        return concepts
    corpus = find_corpus(connection, space.corpus)
    labels = [[row["label"], *row["alternatives"]] for row in concepts]
    wanted = [label for own in labels for label in own]
    terms = find_terms(connection, corpus, wanted, blocks=Blocks(connection, corpus))
    spelling = tokeniser(corpus.language, corpus.rules).spelling
    return [row for row, own in zip(concepts, labels, strict=True) if not any(map(terms.get, map(spelling, own)))]
