"""Refine a space by a linear map: centring, PCA, SVD or whitening."""

from wordstill.db.drafts import Draft
from wordstill.db.vectors import Matrix, Vectors, read_vectors
from wordstill.distil.methods.linear import LinearMap, mean_of, projection
from wordstill.distil.steps.refine import Refinement
from wordstill.distil.steps.run import Run
from wordstill.distil.steps.step import Dimensions, Normalise, Whitening
from wordstill.distil.steps.stored_vectors import read_topic_vectors, write_topic_vectors
from wordstill.distil.steps.transforms import TransformStep, store_transform


class LinearRefinement(TransformStep, Refinement):
    """A method of `distil refine` that learns a transform."""

    normalise: Normalise = False

    def refine(self, run: Run, draft: Draft) -> Vectors:
        """Fit and apply the transform. As in Wang (2023), it is fitted on topic vectors if there are any."""
        (space,) = draft.inputs
        vectors, topics = read_vectors(run.connection, space), read_topic_vectors(run.connection, space)
        transform = self.fit([topics.values if topics.words else vectors.values])
        store_transform(draft, transform)
        if topics.words:
            write_topic_vectors(draft, space, topics._replace(values=transform([topics.values])))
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
