import json

import numpy as np
import pytest

from support import NOUNS, column, dump, invented_sentences, load, page
from wordstill import db, distil, ingest
from wordstill.distil import Recipe


def rows(store, word, strategy, **options):
    return distil.select(store, word, Recipe(strategy=strategy, **{"min_words": 1, "pad": False} | options))


def picked(*arguments, **options):
    return [row["sentence"] for row in rows(*arguments, **options)]


def spans(found):
    return [(row["start"], row["sentence"][row["start"] : row["end"]]) for row in found]


def test_home_reads_the_words_own_article_in_order(store, write):
    pages = [
        page("River", "An otter lives here."),
        page("Otter", "Otters swim. They dive. An otter eats fish.\n== Fur ==\nThe otter is sleek."),
        page("Otter (disambiguation)", "Otter has many meanings."),
        page("Grey heron", "A heron waits. The heron strikes."),
        page("Heron", "#REDIRECT [[Grey_heron]]"),
    ]
    ingest.ingest_wikipedia(store, write("a.xml", dump(*pages)))
    assert picked(store, "otter", "home") == ["Otters swim.", "An otter eats fish.", "The otter is sleek."]
    assert picked(store, "otter", "home", n=1, min_words=3) == ["An otter eats fish."]
    assert picked(store, "heron", "home") == ["A heron waits.", "The heron strikes."]
    assert picked(store, "fish", "home") == []
    assert [row["padding"] for row in rows(store, "otter", "home", pad=True)] == [False, False, False, True]


def test_intro_takes_the_lead_of_any_document(store):
    load(
        store,
        {
            "A": ["An otter swims.", "--", "The otter dives."],
            "B": ["No otter here.", "--", "One otter left."],
        },
    )
    assert sorted(picked(store, "otter", "intro")) == ["An otter swims.", "No otter here."]


def test_start_takes_the_plural_that_opens_a_sentence(store):
    load(
        store,
        [
            "Otters outswim an otter.",
            "Otter fur is thick.",
            "Two otters play.",
            "We saw Otters FC.",
            "Mice dig, said the mouse.",
        ],
    )
    assert spans(rows(store, "otter", "start")) == [(0, "Otters")]
    assert spans(rows(store, "mouse", "start")) == [(0, "Mice")]
    assert picked(store, "fur", "start") == []


def test_enum_wants_a_comma_or_and_beside_the_word_and_ranks_by_commas(store):
    best_first = [
        "An otter saw voles, eels, otter, mink.",
        "Voles, eels and otters swim.",
        "Otters and mink fight.",
    ]
    load(
        store, ["Sadly, then, alas, oh, the otter left.", *best_first[::-1], "Red, green, ice cream and jam."]
    )
    assert picked(store, "otter", "enum") == best_first
    assert spans(rows(store, "otter", "enum", n=1)) == [(26, "otter")]
    assert spans(rows(store, "ice cream", "enum")) == [(12, "ice cream")]


def test_def_takes_the_first_noun_sense_and_composes(store, write):
    load(
        store,
        {
            "Duck": ["Ducks dabble.", "The duck dives."],
            "Other": ["A duck flew.", "We swim.", "It is in Japan."],
        },
    )
    with pytest.raises(db.NotFound, match="ingest definitions"):
        picked(store, "duck", "def")
    entries = [
        ("Duck", "name", "A surname."),
        ("duck", "verb", "To stoop."),
        ("duck", "noun", "A water bird."),
        ("swim", "verb", "To float."),
        ("japan", "noun", "A varnish."),
        ("Japan", "name", "A country."),
    ]
    records = [
        {"word": word, "pos": pos, "senses": [{"glosses": [gloss]}, {"glosses": ["Else."]}]}
        for word, pos, gloss in entries
    ]
    ingest.ingest_definitions(store, write("a.jsonl", "\n".join(map(json.dumps, records))))
    assert spans(rows(store, "duck", "def", min_words=50)) == [(0, "Duck")]
    assert picked(store, "swim", "def") == ["Swim is to float."]
    assert picked(store, "duck", "def+home", n=2) == ["Duck is a water bird.", "Ducks dabble."]
    assert [row["strategy"] for row in rows(store, "duck", "def+home+random")] == [
        "def",
        "home",
        "home",
        "random",
    ]
    assert picked(store, "japan", "def") == ["Japan is a country."]
    assert picked(store, "dabble", "def+random") == ["Ducks dabble."]


def test_generic_ranks_by_confidence(store, write):
    load(store, ["An owl hoots."])
    lines = "owl\tOwls hunt mice.\t0.5\nowl\tMost owls fly.\t0.9\n"
    lines += "owl\tOwls isa birds.\t1.0\nmouse\tMice fear owls.\t0.95"
    ingest.ingest_generics(store, write("a.tsv", lines))
    assert spans(rows(store, "owl", "generic")) == [(5, "owls"), (0, "Owls")]


def test_the_pool_drops_odd_lengths_only_if_enough_remain(store):
    fitting = [f"An otter swam by the mill on the day {n}." for n in range(10)]
    load(
        store,
        [*fitting, "An otter swam.", *(line.replace("otter", "eel") for line in fitting[1:]), "An eel swam."],
    )
    assert sorted(picked(store, "otter", "pool", n=250)) == fitting
    assert len(picked(store, "eel", "pool", n=250)) == 10


def test_ferrets_strategies_rank_the_pool_by_cosine_to_its_mean(store, tiny_model):
    load(store, invented_sentences(200))
    options = {"model": tiny_model(), "encoding": "last", "params": {"pool": 13}}
    distil.run(store, Recipe(strategy="pool", n=13, words=["otter"], **options))
    pool = store.connection.execute(
        "SELECT sentence, embedding::real[] FROM wordstill.token_vectors"
    ).fetchall()
    vectors = np.array([vector for _, vector in pool])
    ranked = [pool[i][0] for i in np.argsort(-(vectors @ vectors.mean(0)) / np.linalg.norm(vectors, axis=1))]
    assert picked(store, "otter", "closest", n=4, **options) == ranked[:4]
    assert picked(store, "otter", "farthest", n=4, **options) == ranked[::-1][:4]
    assert picked(store, "otter", "uniform", n=4, **options) == [ranked[i] for i in (0, 4, 8, 12)]
    assert picked(store, "otter", "uniform", n=20, **options) == ranked
    report = distil.run(store, Recipe(strategy="closest", n=4, words=["otter", "heron"], **options))
    assert report.mentions == 8
    assert column(store, "SELECT count(*) FROM wordstill.token_vector")[0] == 26


def test_shared_serves_several_words_with_each_sentence(store, tiny_model):
    together = ["otter heron vole 1", "otter heron vole 2"]
    load(store, together + [f"{word} alone {n}" for word in ("otter", "heron", "vole") for n in range(20)])
    recipe = Recipe(strategy="shared", n=3, min_words=1, words=["otter", "heron", "vole"], model=tiny_model())
    work = distil.estimate(store, recipe)
    assert (work.mentions, work.forward_passes) == (9, 5)
    assert sorted(row["sentence"] for row in distil.select(store, "vole", recipe)[:2]) == together


def test_a_users_strategy_reads_their_tables_and_is_stored(store, write, tiny_model):
    load(
        store, {"Good": ["An otter swims.", "No match here.", "An otter swims."], "Bad": ["An otter dives."]}
    )
    store.connection.execute("CREATE TABLE rating AS VALUES ('Good', 5), ('Bad', 1)")
    sql = (
        "-- 100% mine: it's :stars or more\n-- param: stars = 1\n"
        "SELECT term_id, sentence_id, -column2 AS priority\n"
        "FROM unnest(:terms) AS term_id, wordstill.sentences JOIN rating ON column1 = title\n"
        "WHERE column2 >= :stars AND text LIKE '%.'; -- done\n"
    )
    path = str(write("c++.sql", "\ufeff" + sql.replace("\n", "\r\n")))
    assert picked(store, "otter", path) == ["An otter swims.", "An otter dives."]
    assert picked(store, "otter", path, params={"stars": 3}) == ["An otter swims."]
    distil.run(store, Recipe(strategy=path, params={"stars": 3}, model=tiny_model(), words=["otter"]))
    (recipe,) = column(store, "SELECT recipe FROM wordstill.spaces")
    assert (recipe["strategy_sql"], recipe["params"]) == ({"c++": sql}, {"stars": 3})
    with pytest.raises(db.InputError, match=r"no parameter 'star'.*stars"):
        picked(store, "otter", path, params={"star": 3})


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (
            "SELECT term_id, :n AS priority,\n  sentence_idd FROM unnest(:terms) AS term_id",
            r"line 2: .*\n    sentence_idd.*\n    \^",
        ),
        ("-- é\nSELECT 1\nFORM x y", r"mine.sql, line 3: syntax error"),
        ("SELECT 1 AS term_id, 2 AS sentence_id", "no priority"),
        ("SELECT :mine", "--param mine=VALUE"),
        ("SELECT 1; DROP TABLE wordstill.sentence", "one SELECT"),
        ("SELECT unnest(:terms) AS term_id, nextval('counter') AS sentence_id, 1 AS priority", "read-only"),
        ("-- prepare: lunch\nSELECT 1", "prepare 'lunch'"),
    ],
)
def test_a_mistake_points_into_the_users_file(store, write, sql, message):
    load(store, ["An otter swims."])
    store.connection.execute("CREATE SEQUENCE counter")
    with pytest.raises(db.InputError, match=message):
        picked(store, "otter", str(write("mine.sql", sql)))


def test_a_printed_strategy_is_a_users_strategy(store, cli, write):
    load(store, invented_sentences(200))
    assert "shared" in cli("distil", "strategies").stdout
    copy = write("copy.sql", cli("distil", "strategies", "pmi").stdout)
    assert picked(store, NOUNS[0], str(copy)) == picked(store, NOUNS[0], "pmi") != []


def test_a_changed_dictionary_makes_another_recipe(store, write, tiny_model):
    load(store, ["An otter swims."])
    recipe = Recipe(strategy="def", words=["otter"], model=tiny_model(), pad=False)
    for gloss in ("A fish.", "A mammal."):
        ingest.ingest_definitions(store, write("a.tsv", f"otter\t{gloss}"), language="en")
        distil.run(store, recipe, replace=True)
    assert column(store, "SELECT sentence FROM wordstill.selections") == ["Otter is a mammal."]
