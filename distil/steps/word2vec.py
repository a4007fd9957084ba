"""Make a space from the corpus alone, with gensim's skip-gram, CBOW or fastText."""

from typing import Annotated

from wordstill.db.drafts import Draft
from wordstill.db.errors import require_gensim
from wordstill.db.settings import Setting
from wordstill.db.vectors import Vectors
from wordstill.distil.mentions.pooling import list_words
from wordstill.distil.options import Seed
from wordstill.distil.steps.corpus_step import CorpusStep
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions, Epochs
from wordstill.distil.steps.token_stream import TokenStream


class SkipGram(CorpusStep):
    """Train skip-gram on the corpus."""

    method = "skipgram"
    why_cannot_add_words = "learns all its words together"

    dimensions: Dimensions = 300
    window: Annotated[int, Setting("Words on each side.", 1, 1000)] = 5
    min_count: Annotated[int, Setting("Fewest uses for a word to serve as context.", 1, 10**9)] = 10
    epochs: Epochs = 5
    negatives: Annotated[int, Setting("Negative samples for each context.", 1, 1000)] = 5
    sample: Annotated[float, Setting("Thin out words above this share of the text.", 0, 0.5)] = 1e-3
    seed: Seed = 0

    @property
    def floor(self) -> None:
        """None, since `min_count` is about contexts here."""

    def fill(self, run: Run, draft: Draft) -> None:
        """Train on the whole corpus, and store the vectors of the vocabulary."""
        require_gensim(f"The method {self.method}")
        from wordstill.distil.steps.word2vec_training import train  # It imports gensim.

        with self.reading_corpus(run, draft) as corpus:
            terms = self.terms(run, corpus)
            stream = TokenStream(run.reader(corpus), terms, plurals=self.plurals)
            values = train(stream, len(terms), self.values() | {"method": self.method}, run.store.jobs)
        list_words(draft, terms)
        draft.write_vectors(Vectors([term.text for term in terms], values))


class Cbow(SkipGram):
    """Train CBOW on the corpus."""

    method = "cbow"


class FastText(SkipGram):
    """Train fastText on the corpus."""

    method = "fasttext"
