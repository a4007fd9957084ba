"""What each release offered must still be there. Additions are allowed."""

import gzip
import json
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import released
from released import losses

from support import NOUNS, load, run
from wordstill import db, distil, query

FIRST, LAST = RELEASES = ["61e4197", "9ed8bed"]
FOLDER = Path(__file__).parent
PROMISED = {
    one: json.loads(gzip.decompress((FOLDER / one / "snapshot.json.gz").read_bytes())) for one in RELEASES
}
# None still means the old value, but tells that the option was not given.
SAME_MEANING = {
    "/query.synonyms/max_rank/default: 'None', was '2'",
    "/query.collocates/pmi_floor/default: 'None', was '5'",
}
BEAVERS = [f"A busy beaver built dam number {n} across the cold stream." for n in range(8)]
# The snapshots list these functions too, but no release's docs did.
PRIVATE_FUNCTIONS = (
    "add_width compute_pmi concatenate count_collocates expansions_of find_judged_space find_lines "
    "find_patterns find_scope find_space find_terms find_word match_pattern posted sample_forms search "
    "split_spelling split_text stemmer word_by_stem "
).split()

only_the_last = pytest.mark.parametrize("release", [LAST])


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def hub(release, tmp_path, monkeypatch):
    released.install_models(FOLDER / release / "model.zip", tmp_path / "hub")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture(scope="module")
def restore_once(databases):
    """Return the name of a database that holds a release's backup."""

    @cache
    def restore(release):
        name = databases.create("TEMPLATE wordstill")
        db.restore(databases.url(name), FOLDER / release / "store.backup")
        return name

    return restore


@pytest.fixture
def restored(release, hub, new_database, restore_once):
    with db.open_store(new_database(f"TEMPLATE {restore_once(release)}")) as store:
        yield store


def test_a_loss_is_noticed_and_an_addition_is_not():
    promised = {"run": {"--top": 1, "--seed": 0}, "rows": [{"word": "elm"}]}
    assert (
        losses(promised, {"run": {"--top": 1, "--seed": 0, "--new": 2}, "rows": [{"word": "elm", "x": 1}]})
        == []
    )
    assert losses(promised, {"run": {"--top": 2}, "rows": []}) == [
        "/run/--top: 2, was 1",
        "/run/--seed",
        "/rows: [], was [{'word': 'elm'}]",
    ]


@pytest.mark.parametrize("part", ["commands", "signatures", "routes"])
def test_nothing_is_lost_from_the_interface(part):
    found = getattr(released, part)()
    assert {loss for promised in PROMISED.values() for loss in losses(promised[part], found)} <= SAME_MEANING


def test_no_sql_name_is_lost(release, store):
    recorded = PROMISED[release]["sql"]
    promised = {name: recorded[name] for name in recorded if name.partition("(")[0] not in PRIVATE_FUNCTIONS}
    assert losses(promised, released.sql_names(store)) == []


def in_todays_edition(name):
    """Return a recipe's promised spaces, with just the changes that the default and `fast` have had since."""
    spaces, result = deepcopy(PROMISED[LAST]["recipes"][name]), f"toy-{name}"
    cached, whole = "cached:4:the meaning of the word {}.", "sentence:another word for {}"
    if name == "default":
        spaces[result] |= {"ridge": 0.5, "weights": [0.5, 1, 1, 0.2, 1]}
        spaces[f"{result}.context"] |= {"encoding": "layer:3:4", "pmi_cap": 500}
        spaces[f"{result}.prompt"]["encoding"] = cached
        spaces[f"{result}.meaning"]["encoding"] = whole
    elif name == "default-multilingual":
        spaces[result]["judge"] = "auto"
        spaces[f"{result}.context"]["pmi_cap"] = 500
    elif name == "fast":
        spaces[f"{result}.meaning"] = spaces[f"{result}.prompt"] | {"focus": True}
        spaces[f"{result}.prompt"]["encoding"] = cached
        spaces[result]["from"].insert(1, {"space": f"{result}.meaning"})
    else:
        return spaces
    for one in spaces[result]["from"]:
        one["recipe"] = spaces[one["space"]]
    return spaces


@only_the_last
@pytest.mark.parametrize("name", PROMISED[LAST]["recipes"])
def test_a_named_recipe_is_stored_as_it_was(store, hub, tmp_path, monkeypatch, name):
    monkeypatch.setattr("wordstill.distil.encoder.files.PINNED_REVISIONS", {})
    # Equal, with no addition: a stored recipe that differs would make a finished space look outdated.
    assert released.stored_recipes(store, tmp_path, name) == in_todays_edition(name)
    assert not distil.run_recipe(store, name, words=NOUNS[:4]).built
    assert len(query.thesaurus(store, "otter")) == 3
    if name == "wang-topics":
        assert query.senses(store, "otter")[0]["topic_words"]


def test_only_the_default_and_fast_differ_between_releases():
    first, last = (PROMISED[one]["recipes"] for one in RELEASES)
    assert {name.partition("-")[0] for name in first if first[name] != last[name]} == {"default", "fast"}


def test_its_backup_answers_as_before(release, restored):
    assert losses(PROMISED[release]["answers"], released.answers(restored)) == []
    if release != FIRST:
        assert losses(PROMISED[release]["judged"], released.judged_answers(restored)) == []


def test_the_commands_that_built_its_backup_have_nothing_to_do(restored):
    assert "nothing to do" in run(*released.PLAIN_RUN, db=restored.url).stderr
    for function, arguments, options in released.STEPS:
        assert not function(restored, *arguments, **options).built, arguments
    assert not any(distil.update(restored, row["space"]).built for row in query.spaces(restored))


@pytest.mark.parametrize("release", [FIRST])
def test_an_earlier_edition_of_the_default_stays_through_updates_until_it_is_replaced(restored, monkeypatch):
    def method():
        return query.spaces(restored, "toy-pmi")[0]["recipe"]["method"]

    same = distil.Recipe(strategy="pmi", top=12, support=20, n=3)
    load(restored, {"News": BEAVERS})
    assert distil.update(restored, "toy-pmi").built and not distil.run(restored, same).built
    with pytest.raises(db.InputError, match=r"differs in: top\)"):
        distil.run(restored, replace(same, top=11))
    assert method() == "ground"
    monkeypatch.setattr("wordstill.distil.encoder.files.PINNED_REVISIONS", {})
    assert distil.run(restored, same, replace=True).built and method() == "weigh"
    with pytest.raises(db.InputError, match=r"differs in: .*support"):
        distil.run(restored, replace(same, support=None))


@only_the_last
def test_its_judged_spaces_are_named_as_able_to_leak(release, url, caplog):
    db.restore(url, FOLDER / release / "store.backup")
    (warning,) = [one.getMessage() for one in caplog.records if "give away" in one.getMessage()]
    assert warning.endswith("distil judge --space toy-pmi")


@only_the_last
def test_the_files_in_its_backup_are_known_in_another_folder(restored, tmp_path):
    reports = released.ingest_files(restored, tmp_path)
    assert [(one.added, one.replaced, one.retired, one.documents) for one in reports] == [
        (0, 0, 0, 6),
        (0, 0, 0, 1),
    ]


def test_its_spaces_take_new_words_and_updates(restored):
    verdicts = query.verdicts(restored)
    load(restored, {"News": BEAVERS})
    for space in ["toy-pmi", "tokens-whiten", "tokens+counted-blend", "tokens+counted-contrastive"]:
        assert distil.add_words(restored, ["beaver"], space) == ["beaver"]
        assert len(query.neighbours(restored, "beaver", 3, space=space)) == 3
    report = distil.update(restored, "toy-pmi")
    assert report.built and report.encoded < 20
    assert query.verdicts(restored) == verdicts  # They were set anew from their history.
    assert "beaver" in query.thesaurus(restored, "beaver", why=True)[0]["sentence"]
    assert distil.update(restored, "tokens+counted-rrf").built
