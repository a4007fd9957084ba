"""Ask an entailment model whether two words can stand for each other, and store its answers."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np

from wordstill.db.bulk import batched
from wordstill.db.console.progress import progress
from wordstill.db.corpora import corpus_named
from wordstill.db.errors import ModelError
from wordstill.db.lineage import StoredRecipe
from wordstill.db.vectors import Matrix
from wordstill.db.workers.cluster import Cluster
from wordstill.distil.encoder.defaults import ENTAILMENT_MODEL
from wordstill.distil.encoder.files import ModelFiles, find_model
from wordstill.distil.encoder.precisions import FASTEST, bits_of
from wordstill.distil.encoder.setup import Setup, run_on_node
from wordstill.distil.options import Judging
from wordstill.distil.steps.run import Run
from wordstill.ingest.corpus.documents import digest

LANGUAGE = "en"  # The only one that the model knows.
TOKENS_AROUND = 7  # Of a sentence, on each side of the word.
QUESTIONS_PER_BATCH = 1_000  # Each batch is committed by itself.

_STORE_ANSWER = """
    INSERT INTO wordstill.entailment AS stored VALUES (%s, %s, %s, %s) ON CONFLICT (question)
    DO UPDATE SET answer = excluded.answer, precision_bits = excluded.precision_bits
    WHERE stored.precision_bits < excluded.precision_bits
"""
_ARTICLE = re.compile(r"\b([Aa])n? $")


class Question(NamedTuple):
    """Two texts, and the hash of the sentence that they were made from, if any."""

    premise: str
    hypothesis: str
    sentence_hash: int | None = None

    @property
    def reversed(self) -> "Question":
        """The question whether the hypothesis entails the premise."""
        return Question(self.hypothesis, self.premise, self.sentence_hash)


def find_entailment_model() -> ModelFiles:
    """Find the model that WORDSTILL_ENTAILMENT_MODEL names, or else the default one."""
    try:
        return find_model(os.environ.get("WORDSTILL_ENTAILMENT_MODEL") or ENTAILMENT_MODEL)
    except ModelError as error:
        raise ModelError(
            f"{error} Judging needs this entailment model, and WORDSTILL_ENTAILMENT_MODEL names its folder. "
            "--recipe fast and `distil judge --pairs 0` do without it, but take many opposites for synonyms."
        ) from None


def require_model(run: Run, recipe: StoredRecipe, judging: Judging) -> None:
    """Fail before any work if a space with this recipe is to be judged by a model that cannot be had."""
    corpus = corpus_named(run.connection, judging.corpus or recipe.settings.get("corpus", ""))
    if judging.pairs and corpus and corpus.language == LANGUAGE:
        run.once(find_entailment_model)


def swapped(
    sentence: str, spans: Sequence[tuple[int, int]], first: int, end: int, word: str
) -> tuple[str, str]:
    """Return a window round the tokens `first` to `end`, and the same window with `word` in their place."""
    window = spans[max(first - TOKENS_AROUND, 0) : end + TOKENS_AROUND]
    start, stop = spans[first][0], spans[end - 1][1]
    before, after = sentence[window[0][0] : start], sentence[stop : window[-1][1]]
    article = r"\1n " if word.startswith(tuple("aeiou")) else r"\1 "
    return before + sentence[start:stop] + after, _ARTICLE.sub(article, before) + word + after


def answers_to(run: Run, model: ModelFiles, questions: Sequence[Question]) -> Matrix:
    """Return the log-probabilities of entailment, neutrality and contradiction.

    Only those questions are asked that have no stored answer of at least the run's precision.
    """
    connection, precision = run.connection, FASTEST if run.precision == "auto" else run.precision
    bits = bits_of(precision)
    keys = [UUID(bytes=digest(model.revision, one.premise, one.hypothesis)) for one in questions]
    stored = (
        "SELECT question, answer FROM wordstill.entailment "
        "WHERE question IN (SELECT unnest(%b::uuid[])) AND precision_bits >= %s"
    )
    known = dict(connection.execute(stored, [keys, bits]).fetchall())
    missing = sorted({key: one for key, one in zip(keys, questions, strict=True) if key not in known}.items())
    if missing:
        with progress("Asking the entailment model", len(missing), "questions") as advance:
            for batch, answers in _ask(run, model, precision, missing):
                rows = [
                    (key, one.sentence_hash, own, bits)
                    for (key, one), own in zip(batch, answers.tolist(), strict=True)
                ]
                with connection.cursor() as cursor, connection.transaction():
                    cursor.executemany(_STORE_ANSWER, rows)
                known |= {key: own for key, _, own, _ in rows}
                advance(len(batch))
    run.counts["asked"] += len(missing)
    return np.array([known[key] for key in keys], np.float32).reshape(-1, 3)


def _ask(
    run: Run, model: ModelFiles, precision: str, missing: list[tuple[UUID, Question]]
) -> Iterator[tuple[list[tuple[UUID, Question]], Matrix]]:
    """Yield batches with their answers, from this machine or from the cluster."""
    batches = batched(missing, QUESTIONS_PER_BATCH)
    texts = ((batch, [(one.premise, one.hypothesis) for _, one in batch]) for batch in batches)
    if not run.store.ray:
        loaded = Setup(model, (), run.device, precision).load(run.store.jobs)
        return ((batch, loaded(pairs)) for batch, pairs in texts)
    cluster = Cluster(run.store.ray)
    setup = Setup(model, (), cluster.claim_gpus(run.device), precision)
    return cluster.map_in_order(run_on_node, ((batch, (setup, pairs)) for batch, pairs in texts))
