"""Find and store the senses of a space's words, and keep them up to date with it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

from wordstill.db import bulk
from wordstill.db.connection import Row, column, rows
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, in_steps, some_of
from wordstill.db.corpora import steady_corpus
from wordstill.db.drafts import Draft, claim_spaces, draft_space
from wordstill.db.errors import InputError, NotFound
from wordstill.db.lineage import StoredRecipe
from wordstill.db.spaces import Space, find_space, require_vectors, spellings_in, words_in
from wordstill.db.store import Store
from wordstill.db.vectors import Matrix, encode_halfvecs, fetch_vectors, unit
from wordstill.distil.encoder.coverage import default_model
from wordstill.distil.encoder.defaults import ENGLISH_MODEL
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.mentions.selected import store_mentions
from wordstill.distil.mentions.selection import Mention
from wordstill.distil.mentions.token_vectors import TokenVectors, fastest_encoder
from wordstill.distil.options import SENSE_WORDS
from wordstill.distil.senses.clustering import cluster, mean_cosine, typicality
from wordstill.distil.senses.describing import Describer, nearest_to
from wordstill.distil.senses.lines import context_words, is_readable, sample_lines
from wordstill.distil.steps.run import Run
from wordstill.ingest.corpus.documents import sentence_hash

# How many layers below the top a model is read, and the likeness below which two groups are two senses.
# MPNet's top layer also tells senses within one field apart. Other models' top layers are erratic in scale.
READINGS, USUAL_READING = {ENGLISH_MODEL: (0, 0.64)}, (2, 0.79)
BASELINE_WORDS = 50
_BASELINE = ""  # In place of a word, for one mention each of many.

_KEY_TERMS = "SELECT word FROM wordstill.word_fact WHERE space_id = %s AND is_term ORDER BY score DESC, word"
_OUTDATED = """
    SELECT DISTINCT word FROM wordstill.sense JOIN wordstill.space ON name = space
    WHERE id = %s AND as_of <> published_at ORDER BY word
"""
_TOKENS = (
    "SELECT rank - 1, halfvec_send(embedding) FROM wordstill.tokens_of(%s) WHERE word = %s ORDER BY rank"
)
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
    """Encode the words' lines, by way of a draft that only holds them, and store each word's senses."""
    connection, (vectors, distinct) = run.connection, _encoder(run, space)
    with (
        steady_corpus(connection, space.corpus),
        draft_space(connection, space.name, StoredRecipe()) as draft,
    ):
        lines = {word: sample_lines(space, word) for word in words}
        sizes = counted(len(words), "word"), counted(sum(map(len, lines.values())), "mention")
        log.info("Finding the senses of %s, from %s.", *sizes)
        unrelated = words_in(connection, space.name, BASELINE_WORDS)
        lines[_BASELINE] = [line for word in unrelated for line in sample_lines(space, word, 1)]
        mentions = [
            Mention(word, rank, row["sentence"], row["start"], row["end"])._replace(
                sentence_id=row["sentence_id"], sentence_hash=sentence_hash(row["sentence"])
            )
            for word, own in lines.items()
            for rank, row in enumerate(own, 1)
        ]
        store_mentions(draft, connection, mentions)
        vectors.encode(vectors.list_backlog(draft))
        draft.set(encoder_id=vectors.encoder_id)
        _, of_unrelated = _encoded(draft, vectors, _BASELINE, lines[_BASELINE])
        group = partial(cluster, baseline=mean_cosine(of_unrelated), distinct=distinct)
        describer = Describer(space)
        for (word,) in in_steps("Clustering", words, 1):
            with connection.transaction():
                connection.execute(_DELETE, [space.name, [word]])
                _store(describer, word, *_encoded(draft, vectors, word, lines[word]), group)


def _encoder(run: Run, space: Space) -> tuple[TokenVectors, float]:
    """Return the encoder and its threshold: for the space's first model, or else its language's default."""
    name, revision = next(iter(space.recipe.model_revisions.items()), (default_model(space.language), None))
    files = find_model(name, revision)
    below, distinct = READINGS.get(files.name, USUAL_READING)
    encoding = parse_encoding(f"layer:{max(files.layers - below, 1)}", files.layers)
    return fastest_encoder(run.store, files, encoding, run.device, run.precision), distinct


def _encoded(draft: Draft, vectors: TokenVectors, word: str, lines: list[Row]) -> tuple[list[Row], Matrix]:
    """Return those of a word's lines in which the model knows a piece of it, and its unit vectors there."""
    places, tokens = fetch_vectors(draft.connection, _TOKENS, [draft.id, word], (len(lines), vectors.width()))
    return [lines[int(place)] for place in places], unit(tokens)


def _store(
    describer: Describer, word: str, lines: list[Row], tokens: Matrix, group: Callable[..., bulk.Integers]
) -> None:
    if not lines:
        log.warning("The corpus has no sentence with %r, so it has no senses.", word)
        return
    space, connection = describer.space, describer.space.connection
    contexts = context_words(space, word, lines)
    of_contexts = describer.context_vectors(contexts)
    labels = group(tokens, of_contexts)
    merits = list(zip(map(is_readable, lines), typicality(tokens, labels), strict=True))
    best_first = sorted(range(len(lines)), key=merits.__getitem__, reverse=True)
    ((corpus_id, as_of),) = connection.execute(_STATE, [space.id])
    for label, vector in enumerate(describer.sense_vectors(word, of_contexts, labels)):
        key, is_own = (space.name, word, label + 1), labels == label
        collocates = describer.collocates(list(compress(contexts, is_own)), list(compress(contexts, ~is_own)))
        facts = corpus_id, as_of, nearest_to(space, word, vector), collocates, *encode_halfvecs(vector[None])
        bulk.copy_rows(connection, "wordstill.sense", None, [key + facts])
        own = enumerate((lines[place] for place in best_first if is_own[place]), 1)
        cited = ((*key, rank, row["sentence_id"], row["start"], row["end"]) for rank, row in own)
        bulk.copy_rows(connection, "wordstill.sense_mention", None, cited)
