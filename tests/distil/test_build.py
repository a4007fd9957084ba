"""The planner and the build loop, which every way to make a space goes through."""

import inspect
import logging

import pytest
import torch
from templates import template

from support import NOUNS, all_answers, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.corpora import find_corpus
from wordstill.db.lineage import StoredRecipe
from wordstill.distil.build import build
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.hardware import _threads_at_start
from wordstill.distil.encoder.sentence_modules import NORMALISE, SentenceModules
from wordstill.distil.encoder.setup import Setup
from wordstill.distil.mentions.selection import Selector
from wordstill.distil.steps import corpus_step
from wordstill.distil.steps.encode import Encode
from wordstill.distil.vocabulary.words import default_size


@template(autouse=True)
def corpus(store):
    load(store, invented_sentences(60))


@pytest.fixture
def recipe(tiny_model):
    return distil.Recipe(model=tiny_model(), words=NOUNS, n=2)


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
    return calls


def precisions(store):
    return column(store, "SELECT DISTINCT precision_bits FROM wordstill.token_vector ORDER BY 1")


def test_the_loop_fits_on_a_page():
    assert len(inspect.getsourcelines(build)[0]) < 50


def test_a_run_plans_each_step_once_and_chooses_its_words_once(run_default, monkeypatch):
    planned, chosen = (
        calls_of(monkeypatch, Encode, "recipe"),
        calls_of(monkeypatch, corpus_step, "choose_terms"),
    )
    run_default()
    assert (len(planned), len(chosen)) == (3, 1)


def test_encodings_share_one_selection(store, recipe, monkeypatch):
    selected = calls_of(monkeypatch, Selector, "select")
    report = distil.run(store, distil.Recipe(**recipe.values(), encoding="mask,layer:1,layer:2"))
    assert (len(selected), report.mentions, report.encoded) == (1, 24, 48)
    assert column(store, "SELECT count(*) FROM wordstill.token_vectors GROUP BY space") == [24] * 3


def test_an_ingest_during_a_run_is_recorded_by_the_steps_that_follow_it(store, url, run_default, monkeypatch):
    def fill_and_ingest(*given, fill=Encode.fill):
        fill(*given)
        with db.open_store(url) as other:
            load(other, {"News": ["A beaver came later."]})

    monkeypatch.setattr(Encode, "fill", fill_and_ingest)
    run_default(words=NOUNS)
    recipe = StoredRecipe.from_json(query.spaces(store, "main")[0]["recipe"])
    assert [one.recipe.corpus_revision for one in recipe.inputs] == [1, 2, 2, 2, 2]
    assert all(query.spaces(store, name)[0]["recipe"] == own.to_json() for name, own in recipe.inputs)


def test_a_grid_past_the_limit_is_refused(store, write, tiny_model):
    grid = f"model = '{tiny_model()}'\nn = {list(range(1, 5001))}\nencoding = ['all', 'mask']"
    with pytest.raises(db.InputError, match="over 1,000 spaces"):
        distil.run_recipe(store, write("grid.toml", grid))
    assert query.spaces(store) == []


@pytest.mark.parametrize("step", [distil.combine, distil.fuse])
def test_one_name_is_not_read_as_its_letters(store, step):
    for name in ("i", "m", "p", "imp"):
        db.add_space(store, name, {"elm": [1, 0], "ash": [1, 1]})
    with pytest.raises(db.InputError, match="two or more spaces"):
        step(store, "imp")


@pytest.mark.parametrize("wrong", [{"precision": "fp64"}, {"n": "3"}, {"words": "otter"}, {"pooling": "max"}])
def test_a_wrong_value_from_python_gets_a_message(run_default, wrong):
    with pytest.raises(db.InputError, match=next(iter(wrong))):
        run_default(**wrong)


@pytest.mark.parametrize("first", [{"top": 100}, {}])
def test_a_chosen_size_stays_even_if_it_is_the_default_one(store, first):
    assert default_size(find_corpus(store.connection).words) == 100
    for options in (first, {"top": 100}):
        distil.baseline(store, "counts", name="fixed", dimensions=4, **options)
    distil.baseline(store, "counts", name="usual", dimensions=4)
    distil.run_recipe(store, distil.recipe_of(store, "usual"), include=["the"], replace=True)
    load(store, {"More": invented_sentences(1000, seed=1)})
    for name, top in [("fixed", 100), ("usual", 200)]:
        distil.update(store, name)
        assert query.spaces(store, name)[0]["recipe"]["top"] == top


def test_a_word_is_added_to_inputs_that_share_a_selection(store, write, tiny_model):
    steps = (
        '[steps.a]\nencoding = "layer:1"\n[steps.b]\nencoding = "layer:2"\n[steps.r]\ncombine = ["a", "b"]\n'
    )
    distil.run_recipe(store, write("two.toml", steps), name="two", model=tiny_model(), words=NOUNS[1:], n=2)
    assert distil.add_words(store, NOUNS[:1], "two") == list(NOUNS[:1])
    assert column(store, "SELECT DISTINCT words FROM wordstill.spaces") == [len(NOUNS)]


def test_python_may_give_any_iterable_of_words_and_a_whole_float():
    recipe = distil.Recipe(words=iter(["otter", 2020]), n=2.0)
    assert (recipe.words, recipe.n) == (["otter", "2020"], 2)


def test_a_rerun_on_a_changed_corpus_suggests_an_update(store, recipe):
    distil.run(store, recipe, name="old")
    load(store, {"More": invented_sentences(5, seed=1)})
    with pytest.raises(db.InputError, match=r"(?s)--replace.*distil update old"):
        distil.run(store, recipe, name="old")


@pytest.mark.parametrize(("method", "is_added"), [("blend", True), ("concat", False)])
def test_a_word_that_an_imported_input_lacks_is_added_whole_or_not_at_all(store, method, is_added):
    distil.baseline(store, "counts", name="ours", words=NOUNS, dimensions=4)
    db.add_space(store, "theirs", {noun: [n, 1, n % 3] for n, noun in enumerate(NOUNS)})
    distil.combine(store, ["theirs", "ours"], method, name="both")
    before = all_answers(store)
    if is_added:  # A blend places such words by the other input, as its build would.
        assert distil.add_words(store, ["stood"], "both") == ["stood"]
        assert len(query.neighbours(store, "stood", 3, space="both")) == 3
    else:
        with pytest.raises(db.NotFound, match="no vector for: stood"):
            distil.add_words(store, ["stood"], "both")
        assert all_answers(store) == before


def test_a_rerun_gives_a_pooled_space_the_thesaurus_that_it_lacks(store, recipe):
    distil.run(store, recipe)
    store.connection.execute("DELETE FROM wordstill.thesaurus_build")
    report = distil.run(store, recipe)
    assert (report.built, report.encoded, query.spaces(store)[0]["thesaurus_depth"]) == (True, 0, 100)


@template
def coarse(store, recipe):
    """A space whose token vectors are recorded as int8, which not every processor can run."""
    distil.run(store, recipe, name="main", precision="fp32")
    store.connection.execute(
        "UPDATE wordstill.token_vector SET precision_bits = 7, embedding = l2_normalize(embedding);"
        "UPDATE wordstill.space SET precision_bits = 7"
    )


@pytest.mark.parametrize(
    "again",
    [
        lambda store, recipe: distil.run(store, recipe, name="main", precision="fp32", replace=True),
        lambda store, recipe: distil.run(store, recipe, name="other"),
        lambda store, _: distil.update(store, fresh=True),
        lambda store, _: distil.update(store, precision="fp32"),
    ],
)
def test_a_lower_precision_never_serves_a_higher(store, recipe, coarse, again):
    assert again(store, recipe).encoded == 24
    assert min(precisions(store)) > 7
    assert min(column(store, "SELECT l2_norm(embedding) FROM wordstill.token_vector")) > 1.5
    assert distil.run(store, recipe, name="third", precision="int8").encoded == 0


def test_a_plain_update_or_rerun_keeps_the_precision_of_its_space(store, recipe, coarse, caplog):
    with caplog.at_level(logging.INFO, "wordstill"):
        assert not distil.run(store, recipe, name="main").built
    assert "lower precision. --replace" in caplog.text
    load(store, {"News": ["A beaver came later."]})
    assert distil.update(store).encoded == 0 and precisions(store) == [7]


def test_the_precision_that_ran_is_recorded(store, recipe):
    distil.run(store, recipe, precision="fp32")
    assert precisions(store) == column(store, "SELECT precision_bits FROM wordstill.space") == [24]


def test_normalised_sentence_embeddings_are_not_mixed_with_plain_ones(store, recipe, monkeypatch):
    sentences = distil.Recipe(**recipe.values(), encoding="sentence")
    distil.run(store, sentences, name="plain")
    monkeypatch.setattr(
        type(find_model(recipe.model)), "sentence_modules", SentenceModules(later=(NORMALISE,))
    )
    assert distil.run(store, sentences, name="unit").encoded == 24
    norms = (
        "SELECT round(max(l2_norm(embedding))) = 1 FROM wordstill.token_vectors GROUP BY space ORDER BY space"
    )
    assert column(store, norms) == [False, True]


def test_a_run_on_one_thread_does_not_slow_the_next(recipe, monkeypatch):
    monkeypatch.setattr("wordstill.distil.encoder.entailment.EntailmentModel", lambda *_: None)
    setup, before = Setup(find_model(recipe.model), (), "cpu", "fp32"), torch.get_num_threads()
    _threads_at_start.cache_clear()
    torch.set_num_threads(2)
    try:
        for threads in (1, 2):
            setup.load(threads)
            assert torch.get_num_threads() == threads
    finally:
        _threads_at_start.cache_clear()
        torch.set_num_threads(before)


def test_a_look_up_reads_no_recipe(store, recipe, monkeypatch):
    distil.run(store, recipe)
    monkeypatch.delattr(StoredRecipe, "from_json")
    for look_up in (query.thesaurus, query.vector, query.sources, query.complete):
        look_up(store, "otter")
    assert query.similarity(store, "otter", "otter") == 1
