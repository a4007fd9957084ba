"""Find and store the senses of a space's words, and keep them up to date with it."""

from collections.abc import Sequence
from itertools import compress

from wordstill.db import bulk
from wordstill.db.connection import Row, column, rows
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.corpora import steady_corpus
from wordstill.db.drafts import claim_spaces
from wordstill.db.errors import InputError, NotFound
from wordstill.db.spaces import Space, find_space, require_vectors, spellings_in, words_in
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, encode_halfvecs
from wordstill.distil.options import SENSE_WORDS
from wordstill.distil.senses.clustering import typicality
from wordstill.distil.senses.describing import Describer, nearest_to
from wordstill.distil.senses.lines import SAMPLED_LINES, context_words, is_readable, sample_lines
from wordstill.distil.senses.reading import Reader
from wordstill.distil.steps.run import Run

WORDS_PER_BATCH = 200

_KEY_TERMS = "SELECT word FROM wordstill.word_fact WHERE space_id = %s AND is_term ORDER BY score DESC, word"
_OUTDATED = """
    SELECT DISTINCT word FROM wordstill.sense JOIN wordstill.space ON name = space
    WHERE id = %s AND as_of <> published_at ORDER BY word
"""
_STATE = "SELECT corpus_id, published_at FROM wordstill.space WHERE id = %s"
_DELETE = "DELETE FROM wordstill.sense WHERE space = %s AND word = ANY (%s)"


def find_senses(
    store: Store,
    words: Sequence[str] = (),
    space: str | None = None,
    *,
    top: int | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> list[Row]:
    """Find the senses of `words`, or else of the `top` key terms and frequent words. Updates keep them.

    Return a row for each word, with the number of its `senses` and their `shares`, most senses first.
    """
    if isinstance(words, str) or (top is not None and (words or top < 1)):
        raise InputError("Give either a list of words, or --top with a number above 0.")
    connection, name = store.connection, find_space(store.connection, space).name
    with claim_spaces(connection, [name]):
        found = require_vectors(find_space(connection, name))
        if not found.corpus:
            raise NotFound(f"The space {name} has no corpus, and so no sentences. Name another with --space.")
        chosen = _headwords(found, words) if words else _likeliest(found, top or SENSE_WORDS)
        _find(Run(store, device=device, precision=precision), found, chosen)
    listed = (
        "SELECT word, count(*) AS senses, array_agg(share ORDER BY sense) AS shares FROM wordstill.senses "
        "WHERE space = %s AND word = ANY (%s) GROUP BY word ORDER BY senses DESC, word"
    )
    return rows(connection, listed, [name, chosen])


def update_senses(run: Run, space: Space) -> None:
    """Find again the senses that were found in an earlier state of a claimed space."""
    words = column(run.connection, _OUTDATED, [space.id])
    spelt = spellings_in(run.connection, space, words) if space.corpus and space.dimensions else []
    if kept := sorted(set(filter(None, spelt))):
        _find(run, space, kept)
    if words:
        run.connection.execute(_DELETE, [space.name, list(set(words) - set(kept))])


def _headwords(space: Space, words: Sequence[str]) -> list[str]:
    spelt = spellings_in(space.connection, space, words)
    if absent := [word for word, own in zip(words, spelt, strict=True) if own is None]:
        cause = f"The space {space.name} lacks: {some_of(absent)}. Check the spelling, or first run:"
        raise NotFound(cause, command=["distil", "add", *absent, "--space", space.name])
    return list(dict.fromkeys(filter(None, spelt)))


def _likeliest(space: Space, top: int) -> list[str]:
    """Return key terms and frequent words in turn. Phrases seldom have several senses, and are left out."""
    frequent = words_in(space.connection, space.name)
    terms = column(space.connection, _KEY_TERMS, [space.id])
    in_turn = [word for pair in zip(terms, frequent, strict=False) for word in pair] + frequent
    return [word for word in dict.fromkeys(in_turn) if " " not in word][:top]


def _find(run: Run, space: Space, words: list[str]) -> None:
    """Find and store the senses of a claimed space's words, each in a transaction of its own."""
    log.info(
        "Finding the senses of %s, in up to %d sentences each.", counted(len(words), "word"), SAMPLED_LINES
    )
    with steady_corpus(run.connection, space.corpus):
        reader, describer = Reader(run, space), Describer(space)
        for batch in bulk.batched(words, WORDS_PER_BATCH):
            lines = {word: own for word in batch if (own := sample_lines(space, word))}
            if unused := [word for word in batch if word not in lines]:
                log.warning("The corpus has no sentence, and so no sense, for: %s.", some_of(unused))
                run.connection.execute(_DELETE, [space.name, unused])
            contexts = {word: context_words(space, word, own) for word, own in lines.items()}
            of_contexts = {word: describer.context_vectors(own) for word, own in contexts.items()}
            for word, (labels, tokens) in reader.group(lines, of_contexts).items():
                with run.connection.transaction():
                    _store_senses(describer, word, labels, contexts[word], of_contexts[word])
                    _store_mentions(space, word, labels, lines[word], typicality(tokens, labels))


def _store_senses(
    describer: Describer, word: str, labels: bulk.Integers, contexts: list[set[str]], of_contexts: Matrix
) -> None:
    space, connection = describer.space, describer.space.connection
    connection.execute(_DELETE, [space.name, [word]])
    ((corpus_id, as_of),) = connection.execute(_STATE, [space.id])
    for label, vector in enumerate(describer.sense_vectors(word, of_contexts, labels)):
        own, others = (list(compress(contexts, is_kept)) for is_kept in (labels == label, labels != label))
        described = (
            nearest_to(space, word, vector),
            describer.collocates(own, others),
            *encode_halfvecs(vector[None]),
        )
        bulk.copy_rows(
            connection, "wordstill.sense", None, [(space.name, word, label + 1, corpus_id, as_of, *described)]
        )


def _store_mentions(space: Space, word: str, labels: bulk.Integers, lines: list[Row], merits: Matrix) -> None:
    """Store each sense's lines, the readable and typical first."""
    best_first = sorted(range(len(lines)), key=lambda place: (not is_readable(lines[place]), -merits[place]))
    cited = []
    for label in range(labels.max() + 1):
        for rank, line in enumerate((lines[place] for place in best_first if labels[place] == label), 1):
            cited.append((space.name, word, label + 1, rank, line["sentence_id"], line["start"], line["end"]))
    bulk.copy_rows(space.connection, "wordstill.sense_mention", None, cited)
