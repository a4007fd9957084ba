"""Find the documents of a corpus that are in another language."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import stopwordsiso

from wordstill.db import sqlfile
from wordstill.db.connection import Connection, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import Corpus
from wordstill.ingest.text.blocks import Block, token_mask
from wordstill.ingest.text.content import TOO_SHORT, function_words
from wordstill.ingest.text.languages import identify
from wordstill.ingest.text.tokens import tokeniser

FEWEST_FUNCTION_WORDS = 3  # The identifier alone takes a quarter of all product titles for foreign.

_STARTS = "SELECT array_agg(first_sentence_id) FROM wordstill.document WHERE corpus_id = %s AND sentences > 0"


class ForeignDocument(NamedTuple):
    """A document in another language than its corpus's."""

    user_id: str
    language: str
    first_sentence_id: int
    sentences: int


def find_foreign(
    connection: Connection, corpus: Corpus, blocks: Iterable[Block]
) -> Iterator[ForeignDocument]:
    """Yield the documents whose function words and whose spelling both point to one other language."""
    own, tokens = function_words(corpus.language), tokeniser(corpus.language, corpus.rules)
    if not own:  # The identifier may not know the language either, and would name a relative.
        return
    lists = {code: function_words(code) for code in stopwordsiso.langs()}
    telling = {code: {word for word in lists[code] - own if not TOO_SHORT.fullmatch(word)} for code in lists}
    is_own = token_mask(connection, corpus, own)
    is_other = token_mask(connection, corpus, set().union(*telling.values()))
    starts = np.sort(scalar(connection, _STARTS, [corpus.id]) or [])
    own_uses, other_uses = np.zeros((2, len(starts)), np.int64)
    for block in blocks:
        documents = starts.searchsorted(block.ids, "right") - 1
        for uses, mask in (own_uses, is_own), (other_uses, is_other):
            np.add.at(uses, documents, np.add.reduceat(mask.take(block.tokens), block.starts, dtype=np.int64))
    # Related languages share half their function words. The identifier is slow, so it sees only the suspects.
    suspects = starts[(other_uses >= FEWEST_FUNCTION_WORDS) & (2 * other_uses > own_uses)].tolist()
    for row in sqlfile.load(__file__, "sample_documents").run(connection, {"starts": suspects}):
        text = row.pop("text")
        words = set(map(tokens.fold, tokens.tokens(text)))
        likely = [
            code
            for code in lists
            if len(words & telling[code]) >= max(FEWEST_FUNCTION_WORDS, len((words & own) - lists[code]) + 1)
        ]
        if likely and (language := identify(text)) in likely:
            yield ForeignDocument(language=language, **row)


def warn_of_foreign(corpus: Corpus, found: Iterable[ForeignDocument]) -> None:
    """Name the documents, with a line for each language."""
    ids: dict[str, list[str]] = {}
    for document in found:
        ids.setdefault(document.language, []).append(document.user_id)
    for language, listed in ids.items():
        log.warning(
            "The corpus is in %s, but has %s in %s: %s. Their function words will get no entry. For a "
            "thesaurus of %s, give them their own --corpus and --language.",
            *(corpus.language, counted(len(listed), "document"), language, some_of(listed), language),
        )
        log.debug("All the documents in %s: %s", language, ", ".join(listed))
