"""Have a model read words' lines, and group them into senses by what it sees."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from wordstill.db.bulk import Integers
from wordstill.db.connection import Row
from wordstill.db.drafts import draft_space
from wordstill.db.lineage import StoredRecipe
from wordstill.db.spaces import Space, words_in
from wordstill.db.vectors import Matrix, stream_vectors, unit
from wordstill.distil.encoder.coverage import default_model
from wordstill.distil.encoder.defaults import ENGLISH_MODEL
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.mentions.selected import store_mentions
from wordstill.distil.mentions.selection import Mention
from wordstill.distil.mentions.token_vectors import TokenVectors, fastest_encoder
from wordstill.distil.senses.clustering import Evidence, Weights, first_groups, join_groups, mean_cosine
from wordstill.distil.senses.lines import sample_lines
from wordstill.distil.steps.run import Run
from wordstill.ingest.corpus.documents import sentence_hash

BASELINE_WORDS = 50
MASKED_PER_GROUP = 6

_VECTORS = "SELECT word, rank, halfvec_send(embedding) FROM wordstill.tokens_of(%s)"


@dataclass(frozen=True)
class Reading:
    """Where a model is read, what each kind of evidence weighs, and below what likeness senses differ."""

    layers_below_top: int
    distinct: float
    tokens: Weights
    # A model also tells spellings and parts of speech apart. Where only those differ, the contexts agree.
    contexts: Weights
    # A rare word's token says more of the word than of its sense. A mask in its place shows what else fits.
    masks: Weights | None = None


# The other default models' top layers are erratic in scale, and their masks say little.
USUAL_READING = Reading(2, 0.79, tokens=Weights(0.5, 0.5), contexts=Weights(0, 0.3))
READINGS = {
    ENGLISH_MODEL: Reading(0, 0.69, tokens=Weights(1, 0), contexts=Weights(0, 0.3), masks=Weights(1, 1))
}


class Reader:
    """Reads with a claimed space's first model, or else with the default one for its language."""

    def __init__(self, run: Run, space: Space) -> None:
        name, revision = next(
            iter(space.recipe.model_revisions.items()), (default_model(space.language), None)
        )
        files = find_model(name, revision)
        self._space, self._reading = space, READINGS.get(files.name, USUAL_READING)
        layer = max(files.layers - self._reading.layers_below_top, 1)
        self._of_tokens, self._of_masks = (
            fastest_encoder(
                run.store, files, parse_encoding(encoding, files.layers), run.device, run.precision
            )
            for encoding in (f"layer:{layer}", "mask")
        )
        # Common words' samples start with the same sentences, so each takes one that no other has.
        unrelated: dict[str, Row] = {}
        for word in words_in(space.connection, space.name, BASELINE_WORDS):
            lines = (line for line in sample_lines(space, word, 10) if line["sentence"] not in unrelated)
            unrelated |= {line["sentence"]: line for line in islice(lines, 1)}
        self._unrelated = list(unrelated.values())

    def group(
        self, lines: dict[str, list[Row]], contexts: dict[str, Matrix]
    ) -> dict[str, tuple[Integers, Matrix]]:
        """Return the sense of each line of each word, and its token vector."""
        reading = self._reading
        tokens, baseline = self._encode(
            self._of_tokens, lines, {word: np.arange(len(lines[word])) for word in lines}
        )
        groups = {word: first_groups(tokens[word]) for word in lines}
        evidence = {
            word: [
                Evidence(tokens[word], reading.tokens, baseline),
                Evidence(contexts[word], reading.contexts),
            ]
            for word in lines
        }
        if reading.masks and (few := {word: _few_of_each(own) for word, own in groups.items() if own.any()}):
            masks, baseline = self._encode(self._of_masks, lines, few)
            for word in few:
                evidence[word].append(Evidence(masks[word], reading.masks, baseline))
        return {
            word: (join_groups(groups[word], evidence[word], reading.distinct), tokens[word])
            for word in lines
        }

    def _encode(
        self, encoder: TokenVectors, lines: dict[str, list[Row]], places: dict[str, Integers]
    ) -> tuple[dict[str, Matrix], float]:
        """Return a unit vector for the lines at `places`, zeros for the others, and the model's baseline.

        A draft holds them meanwhile, so that stored token vectors are reused, and new ones stored.
        """
        lines, places = lines | {"": self._unrelated}, places | {"": np.arange(len(self._unrelated))}
        mentions = [
            _mention(word, place, lines[word][place]) for word in places for place in places[word].tolist()
        ]
        with draft_space(connection := self._space.connection, self._space.name, StoredRecipe()) as draft:
            store_mentions(draft, connection, mentions)
            encoder.encode(encoder.list_backlog(draft))
            draft.set(encoder_id=encoder.encoder_id)
            width = encoder.width()
            vectors = {word: np.zeros((len(lines[word]), width), np.float32) for word in places}
            for (words, ranks), batch in stream_vectors(connection, _VECTORS, [draft.id]):
                for word, place, vector in zip(words, ranks, unit(batch), strict=True):
                    vectors[word][place] = vector
        return vectors, mean_cosine(vectors[""])


def _mention(word: str, place: int, line: Row) -> Mention:
    text, sentence_id = line["sentence"], line["sentence_id"]
    return Mention(
        word,
        place,
        text,
        line["start"],
        line["end"],
        sentence_id=sentence_id,
        sentence_hash=sentence_hash(text),
    )


def _few_of_each(groups: Integers) -> Integers:
    """Return the places of some lines of each group. A masked line costs a pass of its own."""
    return np.concatenate([np.flatnonzero(groups == one)[:MASKED_PER_GROUP] for one in np.unique(groups)])
