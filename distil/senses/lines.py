"""Sample a word's sentences, and read the words round it."""

from wordstill.db.connection import Row, rows
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import Space, spellings_in
from wordstill.ingest.text.content import function_words
from wordstill.ingest.text.sentences import ends_sentence
from wordstill.ingest.text.tokens import tokeniser

SAMPLED_LINES = 200
CONTEXT_REACH = 12  # Tokens on each side.
READABLE_LENGTH = range(40, 240)

# All words are sampled in one order, so their samples share sentences, and with them the model's passes.
_SAMPLE = """
    SELECT before || keyword || after AS sentence, length(before) AS start,
           length(before || keyword) AS "end", source, sentence_id
    FROM wordstill.concordance(%s, %s, space => %s) ORDER BY line
"""


def sample_lines(space: Space, word: str, n: int = SAMPLED_LINES) -> list[Row]:
    """Return the distinct sentences among a word's first `n` lines, each with its first mention."""
    firsts: dict[str, Row] = {}
    for line in rows(space.connection, _SAMPLE, [word, n, space.name]) if space.corpus else ():
        firsts.setdefault(line["sentence"], line)
    return list(firsts.values())


def context_words(space: Space, word: str, lines: list[Row]) -> list[set[str]]:
    """Return the space's content words that stand near the mention in each line."""
    corpus = find_corpus(space.connection, space.corpus)
    own = tokeniser(corpus.language, corpus.rules)
    near = [
        {
            *map(own.fold, own.tokens(row["sentence"][: row["start"]])[-CONTEXT_REACH:]),
            *map(own.fold, own.tokens(row["sentence"][row["end"] :])[:CONTEXT_REACH]),
        }
        for row in lines
    ]
    tokens = list(set().union(*near) - function_words(corpus.language))
    spelt = zip(tokens, spellings_in(space.connection, space, tokens), strict=True)
    headwords = {token: headword for token, headword in spelt if headword and headword != word}
    return [{headwords[token] for token in context & headwords.keys()} for context in near]


def is_readable(line: Row) -> bool:
    """Tell whether a line is a real sentence, of a length that suits an example."""
    return ends_sentence(line["sentence"]) and len(line["sentence"]) in READABLE_LENGTH
