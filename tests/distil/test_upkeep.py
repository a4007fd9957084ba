import json
import time
from types import SimpleNamespace

import numpy as np
import pytest
from templates import template

from support import NOUNS, all_answers, column, invented_sentences, load, start
from wordstill import db, distil, ingest, query
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space, words_in
from wordstill.db.vectors import read_vectors, unit
from wordstill.distil import build
from wordstill.distil.mentions.selection import Selector
from wordstill.distil.steps.ground import corpus_shares
from wordstill.distil.vocabulary.keyness import keyness_and_frequencies
from wordstill.distil.vocabulary.words import default_size

BEAVERS = [f"A busy beaver built dam number {n} across the cold stream." for n in range(40)]


@template(autouse=True)
def corpus(store):
    load(store, {f"D{n}": invented_sentences(50, seed=n) for n in range(12)})


def mentions(store, space="main"):
    chosen = (
        "SELECT word, array_agg(sentence ORDER BY rank) FROM wordstill.selections WHERE space = %s GROUP BY 1"
    )
    return dict(store.connection.execute(chosen, [space]).fetchall())


def cosines(store, space):
    vectors = read_vectors(store.connection, find_space(store.connection, space))
    rows = unit(vectors.values[np.argsort(vectors.words)])
    return rows @ rows.T


def thesaurus_is_exact(store, space):
    listed = "SELECT word, rank, neighbour, score FROM wordstill.thesaurus WHERE space = %s ORDER BY 1, 2"
    stored = store.connection.execute(listed, [space]).fetchall()
    distil.build_thesaurus(store, space, find_space(store.connection, space).thesaurus_depth, exact=True)
    return stored == store.connection.execute(listed, [space]).fetchall()


def test_an_update_adds_new_words_and_encodes_only_for_them(store, run_default):
    run_default()
    before, answer = mentions(store), query.thesaurus(store, "otter", why=True)
    load(store, {"News": BEAVERS})
    assert query.thesaurus(store, "otter", why=True) == answer
    report = distil.update(store, "main", precision="fp32")
    added = [row["word"] for row in report.changes if row["change"] == "added"]
    assert {"beaver", "dam", "stream"} <= set(added) and report.words == len(before) + len(added)
    assert report.encoded == len(added) * (4 + 2)  # Their mentions and two prompts.
    assert {word: mentions(store)[word] for word in before} == before
    assert query.neighbours(store, "beaver", 1)[0]["neighbour"] in added
    assert column(store, "SELECT bool_and(is_current) FROM wordstill.lineage") == [True]
    assert not distil.update(store, "main").built


def test_a_fresh_update_equals_a_new_build(store, run_default):
    run_default(top=40)
    load(store, {"News": BEAVERS, "More": invented_sentences(10, seed=99)})
    distil.update(store, "main", precision="fp32")
    assert distil.update(store, "main", fresh=True, precision="fp32").built
    run_default(name="new", top=40)
    assert mentions(store) == mentions(store, "new")
    assert cosines(store, "main") == pytest.approx(cosines(store, "new"), abs=2e-3)


def test_small_changes_add_up_and_replaced_sentences_are_not_kept(store, tiny_model, monkeypatch):
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, strategy="random", n=3), name="main")
    chosen, select = [], Selector.select
    monkeypatch.setattr(
        Selector, "select", lambda *given: chosen.extend(t.text for t in given[2]) or select(*given)
    )
    for night, expected in enumerate([[], ["otter"], []]):  # Each adds about a sixth.
        load(
            store,
            {f"Night {night}": [f"One otter swam past post {night} and {n} at dusk." for n in range(25)]},
        )
        distil.update(store, "main")
        assert chosen == expected
        chosen.clear()
    (cited,) = column(store, "SELECT document_id FROM wordstill.selections WHERE word = 'heron' AND rank = 1")
    kept = column(store, "SELECT text FROM wordstill.sentences WHERE document_id = %s", cited)
    gone = mentions(store)["heron"][0]
    load(store, {cited: [sentence for sentence in kept if sentence != gone]})
    assert mentions(store)["heron"][0] == gone
    distil.update(store, "main")
    assert "heron" in chosen and gone not in mentions(store)["heron"]


def test_an_update_keeps_the_default_and_the_depth_and_reports_entries(store, cli):
    distil.baseline(store, "counts", name="main", top=26)
    distil.build_thesaurus(store, "main", 12)
    distil.baseline(store, "counts", name="other", top=5, thesaurus=False)
    distil.pin_default(store, "other")
    distil.pin_default(store, None)
    load(store, {"News": BEAVERS + [f"The beaver had {n} of them." for n in range(200)]})
    before = {
        word: query.neighbours(store, word, space="main") for word in words_in(store.connection, "main")
    }
    rows = json.loads(cli("distil", "update", "main", "--format", "json").stdout)
    assert [row["word"] for row in rows if row["change"] == "added"] == ["beaver"]
    assert len([row for row in rows if row["change"] == "removed"]) == 1
    for row in (row for row in rows if row["change"] == "changed"):
        old, new = (
            {n["neighbour"] for n in e}
            for e in (before[row["word"]], query.neighbours(store, row["word"], space="main"))
        )
        assert (set(row["gained"]), set(row["lost"])) == (new - old, old - new)
    distil.update(store, "other")
    assert [(row["is_default"], row["thesaurus_depth"]) for row in query.spaces(store)] == [
        (False, 12),
        (True, None),
    ]
    assert "up to date" in cli("distil", "update", "main").stderr


def test_a_default_vocabulary_grows_with_its_corpus(store):
    names = [
        a + b + c
        for a in "bdfgk"
        for b in "aeiou"
        for c in ("lm", "rp", "nz", "st", "ck", "mb", "ft", "ld", "nk", "rv")
    ]
    load(store, {"Names": [f"We met {name} there." for name in names]})
    distil.baseline(store, "counts", name="usual", dimensions=8)
    distil.baseline(store, "counts", name="fixed", dimensions=8, top=150)
    load(store, {"More": invented_sentences(2000, seed=77)})
    assert find_space(store.connection, "usual").words == 200
    assert distil.update(store, "usual").words > 250 and distil.update(store, "fixed").words == 150
    assert [find_space(store.connection, name).recipe.settings["top"] for name in ("usual", "fixed")] == [
        300,
        150,
    ]


def test_a_chosen_size_stays_when_the_default_passes_through_it(store):
    distil.baseline(store, "counts", name="fixed", dimensions=8, top=300)
    for seed, default in [(77, 300), (78, 400)]:
        load(store, {f"More {seed}": invented_sentences(2000, seed=seed)})
        assert default_size(find_corpus(store.connection).words) == default
        distil.update(store, "fixed")
        assert find_space(store.connection, "fixed").recipe.settings["top"] == 300


def test_a_space_follows_inputs_that_were_updated_or_added_to(store, run_default):
    run_default(words=NOUNS, support=0)
    distil.refine(store, "main", "centre", name="child")
    names = [row["space"] for row in query.spaces(store)]
    load(store, {"News": BEAVERS})
    distil.update(store, "main.counts")  # As a killed update leaves it.
    distil.update(store, "main", precision="fp32")
    distil.add_words(store, ["beaver"], "main")
    main = find_space(store.connection, "main")
    assert [row["word"] for row in distil.update(store, "child").changes if row["change"] == "added"] == [
        "beaver"
    ]
    assert find_space(store.connection, "main") == main and find_space(store.connection, "child").inputs == [
        "main"
    ]
    assert [row["space"] for row in query.spaces(store)] == names


def test_an_input_with_other_settings_is_left_alone(store):
    distil.baseline(store, "counts", name="main", words=NOUNS, dimensions=8)
    distil.refine(store, "main", "centre", name="child")
    distil.baseline(store, "counts", name="main", words=NOUNS, dimensions=4, replace=True, thesaurus=False)
    assert ingest.erase_documents(store, "toy", ["D1"]).dependent_spaces == ["child", "main"]
    distil.update(store, "child")
    assert {row["space"]: row["dimensions"] for row in query.spaces(store)} == {
        "child": 8,
        "child.main": 8,
        "main": 4,
    }


def test_a_run_keeps_deletions_out_between_its_steps(store, url, run_default, monkeypatch):
    build_step, kept_out = build.draft_space, []

    def give_up(message, *_):
        raise TimeoutError(message)

    def try_to_prune(*given):
        with db.open_store(url) as other, pytest.raises(TimeoutError, match="Waiting for another command"):
            db.prune(other)
        kept_out.append(True)
        return build_step(*given)

    monkeypatch.setattr("wordstill.db.locks.log", SimpleNamespace(info=give_up))
    monkeypatch.setattr(build, "draft_space", try_to_prune)
    run_default(words=NOUNS, support=0)
    assert len(kept_out) == 6


def test_a_new_plural_of_a_known_word_is_not_reported_as_added(store):
    load(store, {"News": BEAVERS})
    distil.baseline(store, "counts", name="main", words=[*NOUNS, "beaver"])
    load(store, {"More": ["Two beavers swam by the dam.", "All the beavers slept in the lodge."]})
    assert distil.add_words(store, ["beavers"]) == []
    distil.update(store)
    assert query.vector(store, "beavers") == query.vector(store, "beaver")


def test_added_words_are_placed_by_the_stored_transforms(store, run_default):
    load(store, {"News": BEAVERS})
    run_default(words=NOUNS, support=20)
    distil.build_thesaurus(store, "main", 5)
    otter = query.vector(store, "otter")
    with pytest.raises(db.NotFound, match="distil add beaver --space main"):
        query.thesaurus(store, "Beaver")
    # A new word, a phrase, one that the inputs have as support, one that is there, and one that is nowhere.
    asked = ["Beaver", "cold stream", "stood", "Otter", "unicorn"]
    assert distil.add_words(store, asked, precision="fp32") == ["beaver", "cold stream", "stood"]
    assert query.vector(store, "otter") == otter and find_space(store.connection).words == 15
    inputs = [
        np.float32([query.vector(store, "beaver", space=name)])
        for name in find_space(store.connection).inputs
    ]
    counts = find_space(store.connection, "main.counts")
    shares = corpus_shares(*keyness_and_frequencies(store.connection, counts, ["beaver"]))
    placed = distil.load_transform(store)(inputs, shares)[0]
    assert query.vector(store, "beaver") == pytest.approx(placed, abs=1e-3)
    assert "beaver" in query.thesaurus(store, "beaver", why=True)[0]["sentence"]
    assert thesaurus_is_exact(store, "main")
    assert distil.add_words(store, ["beaver"]) == [] and not distil.update(store).built
    run_default(name="new", words=["beaver"], support=20)
    for step in ("context", "prompt"):
        placed, built = (query.vector(store, "beaver", space=f"{name}.{step}") for name in ("main", "new"))
        assert placed == pytest.approx(built, abs=2e-3)
    load(store, {"Later": ["The otter slept well that night in its holt."]})
    assert distil.update(store, "main").words == 15


def test_counts_place_a_word_beside_its_kind(store):
    birds, tools = ["wren", "lark", "finch", "swift"], ["saw", "drill", "chisel", "lathe"]
    lines = [f"A {bird} sang {n} songs over the hedge." for bird in birds for n in ("two", "ten", "six")]
    lines += [f"She oiled her {tool} {n} times in the shed." for tool in tools for n in ("two", "ten", "six")]
    load(store, lines, corpus="kinds")
    distil.baseline(store, "counts", name="kinds", words=birds[:3] + tools[:3])
    distil.refine(store, "kinds", "centre", name="centred")
    distil.add_words(store, ["swift", "lathe"], "centred")
    for kind in (birds, tools):
        assert {row["neighbour"] for row in query.neighbours(store, kind[3], 3, space="centred")} == set(
            kind[:3]
        )


def test_what_cannot_take_a_word_says_why_and_stays_as_it_is(store, tiny_model):
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, n=3), name="pooled")
    distil.refine(store, "pooled", "retrofit", name="moved")
    distil.refine(store, "pooled", "centre", name="stale")
    db.add_space(store, "foreign", {noun: [n, 1] for n, noun in enumerate(NOUNS)})
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS, n=2), name="pooled", replace=True)
    before = all_answers(store)
    for space, word, reason in [
        ("moved", "stood", "retrofit moves.*--recipe-of moved"),
        ("foreign", "stood", "came from outside"),
        ("stale", "stood", r"replaced or removed.*\n.*distil update stale"),
        ("pooled", "stoodd", "does not occur.*stood"),
    ]:
        with pytest.raises(db.WordstillError, match=reason):
            distil.add_words(store, [word], space)
    assert all_answers(store) == before


def test_removing_a_space(store, run_default, cli):
    run_default(words=NOUNS, support=0)
    distil.refine(store, "main.context", "centre", name="reader")
    distil.refine(store, "main", "centre", name="child")
    before = all_answers(store)
    refused = cli("distil", "remove", "main", succeeds=False).stderr
    assert all(part in refused for part in ("main.counts", "go on answering: child", "--yes"))
    assert all_answers(store) == before
    answer = query.thesaurus(store, "otter", space="child", why=True)
    cli("distil", "remove", "main", "--yes")
    assert [(row["space"], row["is_default"]) for row in query.spaces(store)] == [
        ("child", True),
        ("main.context", False),
        ("reader", False),
    ]
    assert query.thesaurus(store, "otter", why=True) == answer
    assert column(store, "SELECT count(*) FROM pg_tables WHERE tablename ~ '^vectors_of'") == [3]


def test_writers_at_once_all_finish_and_readers_go_on(store, url, write):
    distil.baseline(store, "counts", name="main", words=NOUNS)
    load(store, {"News": BEAVERS})
    commands = [
        ("distil", "update", "main"),
        ("distil", "update", "main"),
        ("distil", "add", "beaver"),
        ("ingest", "text", write("a.txt", "\n\n".join(invented_sentences(30, 5))), "--corpus", "toy"),
        ("ingest", "remove", "toy", "--ids", write("ids.txt", "D3"), "--yes"),
        ("db", "prune", "--yes"),
    ]
    processes = [start(*command, db=url) for command in commands]
    store.connection.execute("SET statement_timeout = '20s'")
    while any(process.poll() is None for process in processes):
        assert len(query.neighbours(store, "otter", 5)) == 5
        time.sleep(0.05)
    assert [process.communicate()[1] for process in processes if process.returncode] == []
    assert "beaver" in words_in(store.connection, "main")
