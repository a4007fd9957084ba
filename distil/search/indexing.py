"""Build a corpus's search index, or bring it up to date."""

from collections.abc import Iterator
from dataclasses import dataclass

from wordstill.db import bulk, sqlfile
from wordstill.db.connection import Connection, Row, rows, scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import in_steps
from wordstill.db.corpora import LONGEST_NAME, Corpus, find_corpus, steady_corpus
from wordstill.db.drafts import Draft, claim_spaces, count_words, draft_space
from wordstill.db.errors import InputError
from wordstill.db.lineage import SEARCH_INDEX, StoredRecipe
from wordstill.db.search_index import count_documents, drop_unused_graphs, index_passages, unindex_documents
from wordstill.db.spaces import Space, space_or_none
from wordstill.db.store import Store
from wordstill.db.vectors import encode_halfvecs, unit
from wordstill.distil.encoder.coverage import warn_unless_covered
from wordstill.distil.encoder.defaults import ENGLISH_SEARCH_MODEL, MULTILINGUAL_SEARCH_MODEL
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.encoder.pieces import Encoded
from wordstill.distil.marking import mark_words
from wordstill.distil.mentions.token_vectors import TokenVectors, fastest_encoder
from wordstill.distil.search.word_vectors import distil_words
from wordstill.distil.steps.run import Run
from wordstill.ingest.terms.privacy import MANY_DOCUMENTS

SENTENCES_PER_BATCH = 100_000
SUFFIX = ".search"

_WIDTH = "SELECT vector_dims(embedding) FROM wordstill.passage WHERE encoder_id = %s LIMIT 1"
_VACUUM = "VACUUM (ANALYZE, TRUNCATE OFF) wordstill.indexed_stem, wordstill.indexed_word"

WORDS_PER_PASSAGE = 200

_COPIED = ["document_id", "first_sentence", "last_sentence", "hash"]
_READ = 'SELECT *, 0 AS start, length(text) AS "end" FROM pg_temp.waiting WHERE place BETWEEN %s AND %s'


@dataclass(frozen=True)
class IndexReport:
    """What `index` did. `space` holds the words' query vectors, and `encoded` counts passages."""

    corpus: str
    space: str
    documents: int
    added: int
    removed: int
    encoded: int


def index(
    store: Store,
    corpus: str | None = None,
    *,
    model: str | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> IndexReport:
    """Build a corpus's search index, or bring it up to date. Only new and changed documents are encoded.

    `model` is a Sentence-BERT model. By default an index keeps the one that it has.
    """
    connection, corpus = store.connection, find_corpus(store.connection, corpus).name
    name = corpus[: LONGEST_NAME - len(SUFFIX)] + SUFFIX
    with claim_spaces(connection, [name]), steady_corpus(connection, corpus) as found:
        earlier = _earlier_index(connection, name, found)
        encoder, recipe = prepare(store, choose_model(model, found, earlier), found, device, precision)
        values = {"corpus": found.id, "space": earlier.id if earlier else None, "encoder": encoder.encoder_id}
        (listed,) = sqlfile.load(__file__, "list_changes").run(connection, values, binary=True)
        current, new, departed = listed["current"], listed["new"], listed["departed"]
        is_refit_due = current and len(new + departed) >= (listed["changes_left"] or 0)
        if earlier and earlier.recipe == recipe and not is_refit_due:
            encoded = encode_passages(encoder, new, departed)
            in_place = Draft(connection, earlier.id, name, recipe, (), None, earlier.dimensions)
            with connection.transaction():
                _fill(in_place, encoder, found, new, departed)
        else:
            encoded = encode_passages(encoder, current, departed)
            with draft_space(connection, name, recipe) as draft:
                _start(draft, encoder, found)
                _fill(draft, encoder, found, current, [])
                connection.execute(_VACUUM)
                mark_words(Run(store), draft, [])
                log.info("Linking the passages for search by meaning.")
                index_passages(connection, draft.id, store.jobs)
                draft.publish()
        sqlfile.load(__file__, "delete_passages").run(connection, values)
        drop_unused_graphs(connection)
    return IndexReport(found.name, name, len(current), len(new), len(departed), encoded)


def _earlier_index(connection: Connection, name: str, corpus: Corpus) -> Space | None:
    earlier = space_or_none(connection, name)
    if earlier and (earlier.recipe.source, earlier.corpus) != (SEARCH_INDEX, corpus.name):
        raise InputError(f"The index needs the name {name}, which another space has. Remove that space.")
    return earlier


def choose_model(name: str | None, corpus: Corpus, earlier: Space | None) -> ModelFiles:
    """Find the model that is named, or else the index's own, or else the default for the language."""
    if name is None and earlier and earlier.recipe.settings["language"] == corpus.language:
        ((own, revision),) = earlier.recipe.model_revisions.items()
        return find_model(own, revision)
    default = ENGLISH_SEARCH_MODEL if corpus.language == "en" else MULTILINGUAL_SEARCH_MODEL
    warn_unless_covered(files := find_model(name or default), corpus.language)
    return files


def prepare(
    store: Store, files: ModelFiles, corpus: Corpus, device: str, precision: str
) -> tuple[TokenVectors, StoredRecipe]:
    """Return the encoder, which loads its model only when needed, and the recipe of the index's space."""
    encoding = parse_encoding("sentence", files.layers)
    settings = {"model": files.name, "language": corpus.language, "rules": corpus.rules}
    recipe = StoredRecipe(source=SEARCH_INDEX, settings=settings, model_revision=files.revision_for(encoding))
    return fastest_encoder(store, files, encoding, device, precision), recipe


def _start(draft: Draft, encoder: TokenVectors, corpus: Corpus) -> None:
    """Make a draft an empty index. It will be fitted anew after half as many changes as it has documents."""
    if not (corpus.documents and (width := scalar(draft.connection, _WIDTH, [encoder.encoder_id]))):
        raise InputError(f"The corpus {corpus.name} has no text to index. Load some with `ingest`.")
    draft.create_vectors(width)
    draft.set(corpus_id=corpus.id, language=corpus.language, rules=corpus.rules)
    draft.set(encoder_id=encoder.encoder_id)
    draft.connection.execute(
        "INSERT INTO wordstill.search_index (space_id, changes_left, mean_length) VALUES (%s, %s, %s)",
        [draft.id, corpus.documents * 3 // 2 + 1, max(corpus.words, 1) / corpus.documents],
    )


def _fill(draft: Draft, encoder: TokenVectors, corpus: Corpus, new: list[int], departed: list[int]) -> None:
    """Add the `new` documents to an index, take out the `departed`, and give each new word a vector."""
    connection = draft.connection
    values = {"space": draft.id, "language": corpus.language, "rules": corpus.rules}
    size = max(SENTENCES_PER_BATCH * corpus.documents // max(corpus.sentences, 1), 1)
    for batch in in_steps("Indexing", new, size, "documents"):
        with connection.transaction():
            sqlfile.load(__file__, "add_documents").run_script(connection, values | {"documents": batch})
            count_documents(connection, draft.id, batch, 1)
    unindex_documents(connection, draft.id, departed)
    stems, vectors = distil_words(encoder, draft.id)
    if stems:
        draft.write_vectors(vectors)
    values |= {"stems": stems, "headwords": vectors.words, "is_large": corpus.documents >= MANY_DOCUMENTS}
    sqlfile.load(__file__, "name_stems").run_script(connection, values)
    draft.set(dimensions=draft.dimensions, words=count_words(connection, draft.id))


def encode_passages(model: TokenVectors, documents: list[int], departed: list[int]) -> int:
    """Give a vector to each passage of `documents` that lacks one, and return how many were encoded.

    Each batch is committed by itself, so a killed run loses little.
    """
    connection = model.connection
    values = {"documents": documents, "departed": departed, "encoder": model.encoder_id}
    sqlfile.load(__file__, "list_passages").run_script(connection, values | {"words": WORDS_PER_PASSAGE})
    if not (waiting := scalar(connection, "SELECT count(*) FROM pg_temp.waiting")):
        return 0

    def read(size: int) -> Iterator[list[Row]]:
        return (rows(connection, _READ, [done + 1, done + size]) for done in range(0, waiting, size))

    def keep(passages: list[Row], batch: Encoded) -> None:
        stored = (
            (model.encoder_id, vector, *(row[name] for name in _COPIED))
            for row, vector in zip(passages, encode_halfvecs(unit(batch.vectors[0])), strict=True)
        )
        with connection.transaction():
            connection.execute("SET LOCAL synchronous_commit = off")  # A lost batch is made again.
            bulk.copy_rows(connection, "wordstill.passage", ["encoder_id", "embedding", *_COPIED], stored)

    encoded = model.encode_rows(read, keep, waiting, "passages")
    connection.execute("DROP TABLE pg_temp.waiting")
    return encoded
