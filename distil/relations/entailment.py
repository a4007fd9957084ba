"""Ask an entailment model whether each of two terms entails the other, and store its answers."""

import os
from collections.abc import Iterator
from uuid import UUID

import numpy as np

from wordstill.db.bulk import batched
from wordstill.db.console.progress import progress
from wordstill.db.corpora import corpus_named
from wordstill.db.errors import ModelError
from wordstill.db.lineage import StoredRecipe
from wordstill.db.vectors import Matrix
from wordstill.db.workers.cluster import Cluster
from wordstill.distil.encoder.defaults import ENTAILMENT_MODEL, MULTILINGUAL_ENTAILMENT_MODEL
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.encoder.precisions import FASTEST, bits_of
from wordstill.distil.encoder.setup import Setup, run_on_node
from wordstill.distil.options import Judging
from wordstill.distil.relations.context import JudgingContext
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.steps.run import Run
from wordstill.ingest.corpus.documents import key_of

QUESTIONS_PER_BATCH = 1_000  # Each batch is committed by itself.

Question = tuple[str, str]  # A premise and a hypothesis.

_STORE_ANSWER = """
    INSERT INTO wordstill.entailment AS stored (question, answer, precision_bits) VALUES (%s, %s, %s)
    ON CONFLICT (question) DO UPDATE SET answer = excluded.answer, precision_bits = excluded.precision_bits
    WHERE stored.precision_bits < excluded.precision_bits
"""


def find_entailment_model(language: str = "en") -> ModelFiles:
    """Find the model that WORDSTILL_ENTAILMENT_MODEL names, or else the default one for a language."""
    default = ENTAILMENT_MODEL if language == "en" else MULTILINGUAL_ENTAILMENT_MODEL
    try:
        return find_model(os.environ.get("WORDSTILL_ENTAILMENT_MODEL") or default)
    except ModelError as error:
        raise ModelError(
            f"{error} Judging needs this entailment model, and WORDSTILL_ENTAILMENT_MODEL names its folder. "
            "--recipe fast and `distil judge --pairs 0` do without it, but take many opposites for synonyms."
        ) from None


def require_model(run: Run, recipe: StoredRecipe, judging: Judging) -> None:
    """Fail before any work if a space with this recipe is to be judged by a model that cannot be had."""
    corpus = corpus_named(run.connection, judging.corpus or recipe.settings.get("corpus", ""))
    if judging.pairs and corpus:
        run.once(find_entailment_model, corpus.language)


def answers_on(context: JudgingContext, pairs: Pairs) -> Matrix:
    """Return the log-probabilities of entailment, neutrality and contradiction, by pair and direction.

    Only those questions are asked that have no stored answer of at least the run's precision.
    """
    run, words = context.run, np.array(context.entries.words, object)
    model = run.once(find_entailment_model, context.tokeniser.language)
    forward = zip(words[pairs.first], words[pairs.second], strict=True)
    questions = [asked for one in forward for asked in (one, one[::-1])]
    connection, precision = run.connection, FASTEST if run.precision == "auto" else run.precision
    bits = bits_of(precision)
    keys = [key_of(model.revision, *one) for one in questions]
    stored = (
        "SELECT question, answer FROM wordstill.entailment "
        "WHERE question IN (SELECT unnest(%b::uuid[])) AND precision_bits >= %s"
    )
    known = dict(connection.execute(stored, [keys, bits]).fetchall())
    missing = sorted({key: one for key, one in zip(keys, questions, strict=True) if key not in known}.items())
    if missing:
        with progress("Asking the entailment model", len(missing), "questions") as advance:
            for batch, answers in _ask(run, model, precision, missing):
                rows = [(key, own, bits) for (key, _), own in zip(batch, answers.tolist(), strict=True)]
                with connection.cursor() as cursor, connection.transaction():
                    cursor.executemany(_STORE_ANSWER, rows)
                known |= {key: own for key, own, _ in rows}
                advance(len(batch))
    run.counts["asked"] += len(missing)
    return np.array([known[key] for key in keys], np.float32).reshape(-1, 2, 3)


def _ask(
    run: Run, model: ModelFiles, precision: str, missing: list[tuple[UUID, Question]]
) -> Iterator[tuple[list[tuple[UUID, Question]], Matrix]]:
    """Yield batches with their answers, from this machine or from the cluster."""
    batches = batched(missing, QUESTIONS_PER_BATCH)
    texts = ((batch, [one for _, one in batch]) for batch in batches)
    if not run.store.ray:
        loaded = Setup(model, (), run.device, precision).load(run.store.jobs)
        return ((batch, loaded(pairs)) for batch, pairs in texts)
    cluster = Cluster(run.store.ray)
    setup = Setup(model, (), cluster.claim_gpus(run.device), precision)
    return cluster.map_in_order(run_on_node, ((batch, (setup, pairs)) for batch, pairs in texts))
