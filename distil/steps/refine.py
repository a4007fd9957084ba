"""Make a space from one other: by centring, PCA, SVD or whitening, or by keeping some of its words."""

from collections.abc import Sequence

from wordstill.db.connection import scalar
from wordstill.db.console.messages import log
from wordstill.db.console.progress import counted, some_of
from wordstill.db.drafts import Draft
from wordstill.db.errors import InputError
from wordstill.db.lineage import Input
from wordstill.db.spaces import spellings_in, words_in
from wordstill.db.vectors import Matrix, Vectors, read_topic_vectors, read_vectors
from wordstill.distil.methods.linear import LinearMap, mean_of, projection
from wordstill.distil.options import Words
from wordstill.distil.steps.alignment import Alignment
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions, Normalise, Step, Whitening, require_vectors_in
from wordstill.distil.steps.transforms import TransformStep, store_transform


class Refinement(Step):
    """A method of `distil refine`."""

    kind = "refine"

    def check(self, inputs: Sequence[Input]) -> None:
        """Require one input, with vectors."""
        if len(inputs) != 1:
            raise InputError(
                f"{self.method} takes one space, and all its words. To join several, use `combine`."
            )
        require_vectors_in(inputs)

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Return new vectors for words of the first input."""
        raise NotImplementedError

    def fill(self, run: Run, draft: Draft) -> None:
        """Store the refined vectors, with the input's frequencies and sentences."""
        words, values = self.refine(run, draft)
        Alignment(draft.inputs[:1], words, [list(words)]).write(draft, values)


class LinearRefinement(TransformStep, Refinement):
    """A method of `distil refine` that learns a transform."""

    normalise: Normalise = False

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Fit and apply the transform. As in Wang (2023), it is fitted on topic vectors if there are any."""
        (space,), connection = draft.inputs, run.connection
        vectors = read_vectors(connection, space)
        keys, of_topics = read_topic_vectors(connection, space.id, vectors.values.shape[1])
        transform = self.fit([of_topics if keys else vectors.values])
        store_transform(draft, transform)
        if keys:
            draft.write_topic_vectors(keys, transform([of_topics]))
            topic_model = "SELECT topic_model_id FROM wordstill.space WHERE id = %s"
            draft.set(topic_model_id=scalar(connection, topic_model, [space.id]))
        return Vectors(vectors.words, transform([vectors.values]))


class Centre(LinearRefinement):
    """Subtract the mean vector."""

    method = "centre"

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Find the mean."""
        joined = LinearMap(normalise=self.normalise).join(inputs)
        return LinearMap(normalise=self.normalise, shift=mean_of(joined))


class Pca(LinearRefinement):
    """Centre the vectors, and keep their principal axes."""

    method = "pca"
    has_arbitrary_axes = True

    dimensions: Dimensions | None = 300

    def fit(self, inputs: list[Matrix]) -> LinearMap:
        """Find the axes, and with `whitening` their scales."""
        scaling, settings = LinearMap(normalise=self.normalise), self.values(without=["normalise"])
        return projection(scaling, inputs, centre=self.method != Svd.method, **settings)


class Svd(Pca):
    """Keep the main axes of the vectors, without centring them."""

    method = "svd"


class Whiten(Pca):
    """Centre the vectors, and even out the variance of their principal axes."""

    method = "whiten"

    dimensions: Dimensions | None = None
    whitening: Whitening = 1.0


class Restrict(Refinement):
    """Keep only the words of a list, or of a second space."""

    method = "restrict"
    why_cannot_add_words = "keeps only the words of a list"

    words: Words | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.words is not None:
            object.__setattr__(self, "words", sorted(set(self.words)))

    def check(self, inputs: Sequence[Input]) -> None:
        """Require either a list or a second input."""
        if len(inputs) + bool(self.words) != 2:
            raise InputError(
                "The method restrict needs the words to keep. Give --words FILE or --words-of SPACE."
            )
        require_vectors_in(inputs[:1])

    def keeps(self, is_in_input: Sequence[bool]) -> bool:
        """Tell whether a further word would get a vector. A list admits none."""
        return not self.words and all(is_in_input)

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Return the vectors of the words to keep."""
        space, words = draft.inputs[0], list(self.words or words_in(run.connection, draft.inputs[1].name))
        spellings = spellings_in(run.connection, space, words)
        absent = [word for word, spelling in zip(words, spellings, strict=True) if spelling is None]
        if len(absent) == len(words):
            raise InputError(
                f"{space.name} has none of the listed words ({some_of(words, 5)}). Check the list."
            )
        if absent:
            log.warning("%s lacks %s: %s.", space.name, counted(len(absent), "listed word"), some_of(absent))
        return read_vectors(run.connection, space, list(filter(None, spellings)))
