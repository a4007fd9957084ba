"""List the methods, and make steps from settings or from stored recipes."""

from wordstill.db.errors import InputError
from wordstill.db.lineage import ENCODE, StoredRecipe
from wordstill.db.settings import Values, flag_of, settings_of
from wordstill.distil.steps.blend import Blend
from wordstill.distil.steps.combine import Average, Concat, JoinedPca
from wordstill.distil.steps.contrastive import Contrastive
from wordstill.distil.steps.counts import Counts
from wordstill.distil.steps.encode import Encode
from wordstill.distil.steps.fuse import Borda, CombSum, ReciprocalRank
from wordstill.distil.steps.generalise import Paragram, Retrofit
from wordstill.distil.steps.ground import Ground, Weigh
from wordstill.distil.steps.lsa import Lsa
from wordstill.distil.steps.refine import Centre, Pca, Restrict, Svd, Whiten
from wordstill.distil.steps.step import Step
from wordstill.distil.steps.word2vec import Cbow, FastText, SkipGram

KINDS = ("refine", "combine", "baseline", "fuse")

# The first method of each kind is its default.
METHODS: list[type[Step]] = [
    *(Paragram, Retrofit, Centre, Pca, Svd, Whiten, Restrict),
    *(Concat, Average, JoinedPca, Contrastive, Blend, Ground, Weigh),
    *(SkipGram, Cbow, FastText, Counts, Lsa),
    *(CombSum, Borda, ReciprocalRank),
]


def methods_of(kind: str) -> dict[str, type[Step]]:
    """Return the methods of one kind of step, by name."""
    return {step.method: step for step in METHODS if step.kind == kind}


def find_method(kind: str, method: str | None) -> type[Step]:
    """Return the class of a method, or of the kind's default one. Case and hyphens do not matter."""
    if kind == ENCODE:
        return Encode
    methods = methods_of(kind)
    for name, step in methods.items():
        if method is None or _plain(str(method)) == _plain(name):
            return step
    raise InputError(f"`{kind}` has no method {method!r}. Choose from: {', '.join(methods)}.")


def make_step(kind: str, method: str | None, given: Values) -> Step:
    """Make a step from the user's settings. A value of None means the default."""
    step = find_method(kind, method)
    given = {name: value for name, value in given.items() if value is not None}
    for name in sorted(given.keys() - settings_of(step).keys()):
        others = [other.method for other in methods_of(kind).values() if name in settings_of(other)]
        remedy = f"That is for {', '.join(others)}" if others else f"It has: {', '.join(settings_of(step))}"
        raise InputError(f"The method {step.method} has no setting {flag_of(name)}. {remedy}.")
    return step(**given)


def step_of(recipe: StoredRecipe) -> Step:
    """Make the step that a stored recipe records."""
    step = find_method(recipe.kind, recipe.method)
    return step(**{name: value for name, value in recipe.settings.items() if name in settings_of(step)})


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("center", "centre")
