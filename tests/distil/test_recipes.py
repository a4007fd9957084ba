import json
import shlex
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from templates import template

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.settings import settings_of
from wordstill.distil.planning.recipe_file import parse_recipe

RUN_FIELDS = list(settings_of(distil.Recipe))
CHAIN = """
words = "words.txt"
n = 3

[steps.context]
strategy = "random"

[steps.prompt]
encoding = "prompt:a {}"

[steps.moved]
refine = "context"
epochs = 2

[steps.corpus]
baseline = "cbow"
dimensions = 4

[steps.joined]
combine = ["moved", "prompt"]
method = "pca"
dimensions = 5

[steps.result]
fuse = ["joined", "corpus"]
"""


@template
def corpus(store):
    load(store, invented_sentences(60))


@pytest.fixture
def recipe(corpus, write, tiny_model):
    write("recipes/words.txt", "\n".join(NOUNS[:-1]))
    return lambda text: write("recipes/mine.toml", f"model = '{tiny_model()}'\n{text}")


def ids(store):
    return dict(store.connection.execute("SELECT space, space_id FROM wordstill.spaces").fetchall())


def with_thesaurus(store):
    return column(store, "SELECT space FROM wordstill.spaces WHERE thesaurus_depth > 0 ORDER BY 1")


def test_a_chain_runs_once_and_a_change_reruns_only_what_follows_it(store, recipe):
    report = distil.run_recipe(store, recipe(CHAIN))
    assert (report.space, report.words, report.encoded) == ("toy-mine", 11, 44)
    assert with_thesaurus(store) == ["toy-mine", "toy-mine.corpus", "toy-mine.joined"]  # Fusion reads two.
    assert len(query.thesaurus(store, "otter")) == 10
    first = ids(store)
    assert not distil.run_recipe(store, recipe(CHAIN)).built
    changed = recipe(CHAIN.replace("epochs = 2", "epochs = 3"))
    with pytest.raises(db.InputError, match=r"toy-mine exists .* differs in: epochs"):
        distil.run_recipe(store, changed)
    assert ids(store) == first
    assert distil.run_recipe(store, changed, replace=True).encoded == 0
    rebuilt = {name for name, space_id in ids(store).items() if space_id != first[name]}
    assert rebuilt == {"toy-mine", "toy-mine.moved", "toy-mine.joined"}


def test_an_interrupted_chain_goes_on(store, recipe, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("wordstill.distil.steps.combine.store_transform", lambda *_: 1 / 0)
        distil.run_recipe(store, recipe(CHAIN))
    finished = ids(store)
    assert len(finished) == 4
    with pytest.raises(db.NotFound, match="no default space yet"):
        query.thesaurus(store, "otter")
    distil.run_recipe(store, recipe(CHAIN))
    assert finished.items() < ids(store).items() and query.thesaurus(store, "otter")


def test_the_printed_recipe_rebuilds_the_space_in_another_store(store, recipe, cli, write, new_database):
    cli("distil", "run", "--recipe", recipe(CHAIN), "--name", "mine", "--seed", "5", "--pmi-floor", "2")
    cli("distil", "refine", "mine.joined", "--method", "whiten", "--name", 'odd "name"')
    printed = write("printed.toml", cli("query", "spaces", 'odd "name"').stdout)
    assert "nothing to do" in cli("distil", "run", "--recipe", printed).stderr
    with db.open_store(new_database()) as other:
        load(other, invented_sentences(60))
        distil.run_recipe(other, printed)
        assert (
            query.spaces(other, 'odd "name"')[0]["recipe"] == query.spaces(store, 'odd "name"')[0]["recipe"]
        )
        assert query.vector(other, "otter") == pytest.approx(
            query.vector(store, "otter", space='odd "name"'), abs=0.01
        )


def test_a_single_run_and_imported_vectors_print_too(store, recipe, cli, write, tiny_model):
    options = {"strategy": "intro+random", "params": {"pool": 9}, "pad": False, "top": 20, "encoding": "iso"}
    distil.run(store, distil.Recipe(model=tiny_model(), **options), name="plain")
    db.add_space(store, "given", {"otter": [1, 0], "heron": [1, 1]})
    distil.combine(store, ["plain", "given"], name="both")
    for name in ("plain", "both"):
        assert not distil.run_recipe(store, write("printed.toml", cli("query", "spaces", name).stdout)).built
    assert tomllib.loads(cli("query", "spaces", "given").stdout) == {}
    assert json.loads(cli("query", "spaces", "plain", "--format", "json").stdout)[0]["recipe"]["top"] == 20


def test_a_missing_word_is_added_by_the_command_that_the_message_gives(store, recipe, cli):
    distil.run_recipe(store, recipe(CHAIN))
    command = cli("query", "thesaurus", NOUNS[-1], succeeds=False).stderr.splitlines()[-1]
    cli(*shlex.split(command))
    assert len(query.thesaurus(store, NOUNS[-1], 20)) == 11


def test_a_grid_shares_token_vectors_and_builds_no_thesaurus(store, recipe):
    grid = """
        words = "words.txt"
        [steps.tokens]
        strategy = ["random", "intro"]
        params = { pool = 50 }
        encoding = ["layer:1", "mask"]
        n = [1, 4]
        [steps.centred]
        refine = "tokens"
        method = "centre"
    """
    report = distil.run_recipe(store, recipe(grid), name="g")
    cells = [f"{s}-{n}-{e}" for s in ("random", "intro") for n in ("n1", "n4") for e in ("layer1", "mask")]
    assert report.spaces == [f"{stem}-{cell}" for stem in ("g.tokens", "g") for cell in cells]
    assert with_thesaurus(store) == []
    spans = column(store, "SELECT count(DISTINCT (sentence, span_start)) FROM wordstill.selections")[0]
    assert report.encoded == 2 * spans <= 2 * 2 * 4 * 11
    assert column(store, "SELECT parent FROM wordstill.lineage WHERE space = 'g-intro-n4-mask'") == [
        "g.tokens-intro-n4-mask"
    ]


def test_options_override_only_the_steps_that_have_them(store, recipe, cli):
    cli(
        "distil",
        "run",
        "--recipe",
        recipe(CHAIN),
        "--name",
        "x",
        "--top",
        "15",
        "--strategy",
        "enum",
        "-n",
        "10",
    )
    recipes = {row["space"]: row["recipe"] for row in query.spaces(store)}
    assert (recipes["x.context"]["strategy"], recipes["x.context"]["n"]) == ("enum", 10)
    assert recipes["x.prompt"]["strategy"] != "enum"
    assert [recipes[name]["top"] for name in ("x.context", "x.prompt", "x.corpus")] == [15] * 3


def test_a_rebuild_keeps_thesauri_and_a_copy_leaves_the_inputs_alone(store, recipe):
    distil.baseline(store, top=15, dimensions=4, name="s")
    distil.refine(store, "s", "centre", name="c", thesaurus=False)
    assert distil.refine(store, "s", "centre", name="c").built
    distil.run_recipe(store, distil.recipe_of(store, "c"), top=5, name="small")
    distil.run_recipe(store, distil.recipe_of(store, "c"), top=20, replace=True)
    assert {row["space"]: row["words"] for row in query.spaces(store)} == {
        "s": 20,
        "c": 20,
        "small": 5,
        "small.s": 5,
    }
    assert with_thesaurus(store) == ["c", "s", "small"]
    with pytest.raises(db.InputError, match="No step of the recipe c takes --model"):
        distil.run_recipe(store, distil.recipe_of(store, "c"), model="other")


def test_another_strategy_keeps_the_parameters_that_it_has(store, recipe):
    distil.baseline(store, top=3, dimensions=4, name="s")
    path = recipe("[steps.only]\nname = 'own'\nwords_of = 's'\nstrategy = 'intro'\nparams = { pool = 7 }")
    for strategy, params in [("enum", {"pool": 7, "conjunction": "and"}), ("random", None)]:
        assert distil.run_recipe(store, path, strategy=strategy, replace=True).words == 3
        assert query.spaces(store, "own")[0]["recipe"].get("params") == params


def test_a_dry_run_counts_the_steps_that_encode(store, recipe):
    assert distil.estimate_recipe(store, recipe(CHAIN)).to_encode == 44
    assert ids(store) == {}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("n = 3", "n = ", r"not valid TOML.*line 4"),
        ("n = 3", "n = '3'", "`n` must be a whole number"),
        ("n = 3", "n = []", "`n` must be a whole number"),
        ("n = 3", "stratgy = 'pmi'", "no setting 'stratgy'.*strategy"),
        ('refine = "context"', 'refine = "joined"', "reads joined, which does not come before"),
        ('refine = "context"', 'refine = "contxt"', "reads 'contxt', which is neither a step nor a space"),
        ("dimensions = 5", "dimensions = true", "step joined: --dimensions must be a whole number"),
        ("dimensions = 5", "fuse = ['moved']", "both `combine` and `fuse`"),
        ("dimensions = 4", "strategy = 'pmi'", "cbow has no setting --strategy"),
        ('refine = "context"', 'refine = "prompt"\n[steps.x]\nrefine = "moved"', "moved is not pooled"),
        ('refine = "context"', 'method = "pca"', "`method` belongs in a step that has one of refine"),
        ('"words.txt"', '"absent.txt"', "absent.txt"),
    ],
)
def test_a_faulty_recipe_is_refused_before_any_work(store, recipe, old, new, message):
    with pytest.raises(db.WordstillError, match=message):
        distil.run_recipe(store, recipe(CHAIN.replace(old, new)))
    assert column(store, "SELECT count(*) FROM wordstill.token_vector") == [0]


VALUES = st.recursive(
    st.one_of(st.booleans(), st.integers(), st.floats(), st.sampled_from(["", "a", "a.sql", "./m", "\0"])),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from([*RUN_FIELDS, "steps", "name", "refine", "baseline", "a"]), inner, max_size=3
        )
    ),
)


@given(st.dictionaries(st.sampled_from([*RUN_FIELDS, "steps", "name", "fuse"]), VALUES, max_size=3))
def test_any_table_gives_steps_or_a_message(tmp_path_factory, table):
    try:
        assert parse_recipe(table, "title", tmp_path_factory.getbasetemp()).steps
    except db.InputError as error:
        assert str(error).endswith((".", "?"))
