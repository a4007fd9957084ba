"""Real vectors for the search benchmarks: skip-gram, trained once and kept."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec

from wordstill.db.store import usable_cores

WORDS, DIMENSIONS = 200_000, 300
_WORD = re.compile(r"\w+(?:-\w+)*")


def skipgram_vectors(texts: Iterable[str], kept: Path) -> KeyedVectors:
    """Of the 200,000 most frequent words, in that order."""
    if not kept.exists():
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
            for text in texts:
                lines.writelines(" ".join(_WORD.findall(line)) + "\n" for line in text.split("\n"))
            lines.flush()
            model = Word2Vec(
                corpus_file=lines.name,
                sg=1,
                vector_size=DIMENSIONS,
                min_count=1,
                alpha=0.05,
                sample=1e-4,
                epochs=1,
                max_final_vocab=2 * WORDS,
                workers=usable_cores(),
            )
        first_words(model.wv, WORDS).save_word2vec_format(
            unfinished := kept.with_suffix(".part"), binary=True
        )
        unfinished.rename(kept)
    return KeyedVectors.load_word2vec_format(kept, binary=True)


def first_words(vectors: KeyedVectors, count: int) -> KeyedVectors:
    if len(vectors) < count:
        raise SystemExit(f"The text has only {len(vectors):,} words, and {count:,} are needed.")
    chosen = KeyedVectors(vectors.vector_size)
    chosen.add_vectors(vectors.index_to_key[:count], vectors.vectors[:count])
    return chosen
