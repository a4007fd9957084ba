import pytest

from support import NOUNS, invented_sentences, load
from wordstill import db, distil

HOSTILE = ["<b>otter</b>", '=cmd|"x"', "a/../b?c#d&e"]


@pytest.fixture
def filled(store, tiny_model):
    """The default space `main`, a second one, and one whose words are markup."""
    trap = 'An otter 🦦 wrote <script>document.title = "run"</script> & "left" one heron there.'
    load(store, {"<i>River</i>": [trap, *invented_sentences(12)], "Long": invented_sentences(130, seed=1)})
    db.add_space(store, "odd <u>", {"otter": [1, 0], **{word: [1, n] for n, word in enumerate(HOSTILE, 1)}})
    distil.baseline(store, "counts", name="counted", words=NOUNS)
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, strategy="random", n=60), name="main")
    return store
