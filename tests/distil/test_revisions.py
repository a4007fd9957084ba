"""Models that change on the hub, or that cannot be had."""

import shutil

import pytest

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil.encoder.defaults import ENGLISH_MODEL, PINNED_REVISIONS
from wordstill.distil.encoder.files import find_model

FIRST, SECOND = "1" * 40, "2" * 40


@pytest.fixture
def commit(tiny_model, tmp_path, monkeypatch):
    """Put a new commit of a model into the hub's cache, as another program's download does."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    def add(name, revision):
        folder = tmp_path / f"models--{name.replace('/', '--')}"
        snapshot = shutil.copytree(tiny_model(num_hidden_layers=5), folder / "snapshots" / revision)
        (snapshot / "modules.json").write_text("[]")
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs/main").write_text(revision)

    return add


@pytest.mark.parametrize("recipe", ["fast", distil.Recipe(model="ada/tiny", encoding="last,avg", top=5, n=2)])
def test_a_space_keeps_its_revision_until_it_is_replaced(store, commit, recipe):
    def run(**options):
        return distil.run_recipe(store, recipe, model="ada/tiny", top=5, support=8, name="main", **options)

    def revisions():
        return {row["recipe"].get("model_revision") for row in query.spaces(store)} - {None}

    load(store, invented_sentences(30))
    commit("ada/tiny", FIRST)
    space = run().space
    commit("ada/tiny", SECOND)
    assert not run().built and not distil.update(store, space).built
    load(store, {"News": [f"A busy beaver built dam number {n} across the cold stream." for n in range(3)]})
    assert distil.add_words(store, ["beaver"], space) == ["beaver"]
    assert distil.update(store, space).built and revisions() == {FIRST}
    assert run(replace=True).built and revisions() == {SECOND}


def test_a_default_model_is_pinned(commit):
    commit(ENGLISH_MODEL, PINNED_REVISIONS[ENGLISH_MODEL])
    commit(ENGLISH_MODEL, SECOND)
    assert find_model(ENGLISH_MODEL).revision == PINNED_REVISIONS[ENGLISH_MODEL]
    assert find_model(ENGLISH_MODEL, SECOND).revision == SECOND


def test_without_the_entailment_model_nothing_is_changed(store, run_default, monkeypatch, tmp_path):
    load(store, invented_sentences(30))
    run_default(words=NOUNS)
    load(store, {"News": invented_sentences(20, seed=1)})
    before = query.spaces(store), query.thesaurus(store, "otter")
    monkeypatch.setenv("WORDSTILL_ENTAILMENT_MODEL", str(tmp_path / "absent"))
    for change in (distil.update, distil.judge, lambda store: distil.add_words(store, ["stood"])):
        with pytest.raises(db.ModelError, match="Judging needs this entailment model"):
            change(store)
        assert (query.spaces(store), query.thesaurus(store, "otter")) == before
    assert distil.judge(store, pairs=0).with_model == 0 and distil.update(store).built


def test_an_entailment_answer_serves_only_the_same_or_a_lower_precision(store):
    db.add_space(store, "toy", {"otter": [1, 0], "heron": [4, 3], "kettle": [0, 1]})
    asked = [distil.judge(store, pairs=3, precision=one).asked for one in ("int8", "auto", "fp32", "int8")]
    assert asked == [6, 0, 6, 0]
    assert column(store, "SELECT precision_bits FROM wordstill.entailment") == [24] * 6
