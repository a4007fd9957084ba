"""Verdicts in the store, what obeys them, and the proposals that they are about."""

import csv
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support import NOUNS, column, invented_sentences, load, plain_weights, url_with
from wordstill import db, distil, ingest, query


def both(word, neighbour, verdict, **more):
    return [
        {"word": a, "neighbour": b, "verdict": verdict, **more}
        for a, b in [(word, neighbour), (neighbour, word)]
    ]


def listed(store, **options):
    return {(row["word"], row["neighbour"]): row["verdict"] for row in query.verdicts(store, **options)}


def entry(store, word, k=100, **options):
    return {row["neighbour"]: row["relation"] for row in query.thesaurus(store, word, k, **options)}


def expanded(store, text):
    return {row["expansion"]: row["weight"] for row in query.expansions(store, text)}


def sentences_with(*words):
    return [f"We saw the {word} by the {noun} on that day." for word in words for noun in NOUNS[:6]]


@pytest.fixture
def build(store):
    """Build the judged space `main`, in which colour and color are variants, and so are two more."""
    load(
        store,
        {"Main": invented_sentences(30) + sentences_with("colour", "color", "otters", "data-set", "dataset")},
    )

    def build_main():
        distil.baseline(store, "counts", name="main", min_count=2, replace=True)
        with plain_weights():
            distil.judge(store, "main", pairs=0)

    build_main()
    return build_main


def test_everything_obeys_them_through_a_rebuild_and_a_backup(
    store, url, build, new_database, write, tmp_path
):
    assert entry(store, "colour")["color"] == "variant" and "color" in expanded(store, "colour")
    nearest = query.neighbours(store, "colour", 100)
    accept, reject = (
        write("yes.txt", "Otters, kettle\ntelly, heron\n"),
        write("no.txt", "colour, color\nanvil\n"),
    )
    assert query.load_verdicts(store, accept=accept, reject=reject).changed == 7
    assert query.load_verdicts(store, accept=accept, reject=reject).changed == 0

    def check(own):
        rules = query.synonyms(own, min_confidence=0)
        assert (
            "kettle" in rules["otters"]
            and rules["telly"] == ["heron"]
            and "color" not in rules.get("colour", [])
        )
        first = query.thesaurus(own, "otter", 1, why=True)[0]
        assert (first["neighbour"], first["relation"], first["confidence"]) == ("kettle", "synonym", 1)
        assert first["score"] == pytest.approx(query.similarity(own, "otter", "kettle"), abs=1e-3)
        assert "verdict" in first["reason"] and query.thesaurus(own, "heron", 1)[0]["score"] is None
        assert "color" not in entry(own, "colour") and "anvil" not in entry(own, "otter")
        ranks = column(own, "SELECT rank FROM wordstill.thesaurus WHERE word = 'colour' ORDER BY 1")
        assert ranks == list(range(1, len(nearest) - 1))
        assert expanded(own, "otters")["kettle"] == 1 and "color" not in expanded(own, "colour")
        assert expanded(own, "a telly") == {"telly": 1, "heron": 1} and list(expanded(own, "anvil")) == [
            "anvil"
        ]
        assert column(
            own, "SELECT to_tsvector('english', 'herons') @@ wordstill.expand('telly', 'english')"
        ) == [True]
        query.export(own, tmp_path / "weighted.txt", form="solr-weighted")
        assert "telly => telly, heron\n" in (tmp_path / "weighted.txt").read_text()
        query.export(own, tmp_path / "all.csv", k=3)
        pairs = {(row["word"], row["neighbour"]) for row in csv.DictReader((tmp_path / "all.csv").open())}
        assert ("otter", "kettle") in pairs and ("colour", "color") not in pairs
        assert query.neighbours(own, "colour", 100) == nearest

    check(store)
    before = query.verdicts(store)
    build()
    check(store)
    db.backup(url, tmp_path / "saved")
    db.restore(other := new_database(""), tmp_path / "saved")
    with db.open_store(other) as restored:
        check(restored)
        assert query.verdicts(restored) == before


def test_a_relation_and_a_direction(store, build):
    forward, backward = both("otter", "heron", "accept")
    query.record_verdicts(
        store, [forward | {"relation": "narrower"}, backward | {"verdict": "reject", "relation": "broader"}]
    )
    query.record_verdicts(store, both("colour", "color", "reject", relation="contrast"))
    assert entry(store, "otter", 1) == {"heron": "narrower"} and entry(store, "heron")["otter"] == "broader"
    assert "color" in entry(store, "colour", relation="contrast")
    rules = query.synonyms(store)
    assert "heron" in rules["otter"] and "otter" not in rules.get("heron", []) and "colour" not in rules


def test_a_space_with_no_thesaurus_obeys_too_and_its_phrases_are_typed(store, tmp_path, write):
    db.add_space(
        store, "toy", {"sea_otter": [1, 0], "kalan": [0, 1], "seal": [9, 1], "eel": [3, 1], "cod": [2, 1]}
    )
    query.record_verdicts(store, both("sea_otter", "kalan", "accept") + both("sea otter", "seal", "reject"))
    assert entry(store, "sea_otter", 2) == {"kalan": "synonym", "eel": None}
    assert list(entry(store, "sea_otter", 2, among=["seal", "cod"])) == ["cod"]
    assert query.synonyms(store)["kalan"] == ["sea otter"]
    assert "sea otter" in query.synonyms(store, accept=write("yes.txt", "cod => sea_otter"))["cod"]
    query.export(store, tmp_path / "all.csv", k=2)
    assert "sea_otter,1,kalan,0.0,synonym,1.0\nsea_otter,2,eel" in (tmp_path / "all.csv").read_text()


def test_files_overrule_the_store(dial, store, write):
    query.record_verdicts(store, both("car", "auto", "reject") + both("cab", "taxi", "accept"))
    assert query.synonyms(store) == {"boat": ["ship"], "cab": ["taxi"], "ship": ["boat"], "taxi": ["cab"]}
    rules = query.synonyms(
        store, accept=write("yes.txt", "car => auto"), reject=write("no.txt", "taxi\nship")
    )
    assert rules == {"car": ["auto"]}


def test_the_command_lists_loads_reverses_and_withdraws(dial, store, cli, write):
    assert "no verdicts yet" in cli("query", "verdicts").stderr
    pair = write("pair.csv", "\ufeffword;synonym\r\nCar;=Cab\r\n")
    cli("query", "verdicts", "--accept", pair)
    assert "'=cab,car,accept" in cli("query", "verdicts", "--format", "csv").stdout
    before = listed(store)
    for rejecting in (write("more.txt", "boat, ship\ncar, =cab"), write("word.txt", "car")):
        said = cli(
            "query", "verdicts", "--reject", rejecting, stdin=subprocess.DEVNULL, succeeds=False
        ).stderr
        assert "reverses 2 one-way verdicts" in said and "Add --yes" in said and listed(store) == before
    assert "reverses 2 one-way verdicts" in cli("query", "verdicts", "--reject", pair, "--yes").stderr
    assert column(store, "SELECT verdict FROM wordstill.verdicts WHERE space = 'dial'") == ["reject"] * 2
    cli("query", "verdicts", "--withdraw", pair)
    assert listed(store) == {}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"word": "Car", "neighbour": "CAR"}, "paired with itself"),
        ({"word": "car", "neighbour": "++"}, "no letter or digit"),
        ({"word": "car", "neighbour": "x" * 201}, "over 200 characters"),
        ({"word": "car"}, "a neighbour"),
        ({"word": "car", "neighbour": "cab", "relation": "twin"}, "relation must be one of"),
        ({"word": "car", "neighbour": "cab", "verdict": "maybe"}, "accept or reject"),
        ({"word": "car", "neighbour": "Ship"}, "'ship' is rejected in every pair"),
    ],
)
def test_a_faulty_verdict_stores_none(dial, store, row, message):
    query.record_verdicts(store, [{"word": "ship", "verdict": "reject"}])
    with pytest.raises(db.InputError, match=message):
        query.record_verdicts(store, [*both("auto", "cab", "accept"), {"verdict": "accept"} | row])
    assert listed(store) == {("ship", None): "reject"}


def test_reviewers_at_once_lose_nothing(dial, store, url):
    unseen = {"verdict": None, "relation": None}

    def review(verdict):
        with db.open_store(url) as own:
            for number in range(15):
                query.record_verdicts(own, both("car", f"{verdict} {number}", verdict, was=unseen))
            return query.record_verdicts(own, both("car", "cab", verdict, was=unseen))

    with ThreadPoolExecutor(2) as threads:
        late, first = sorted(threads.map(review, ["accept", "reject"]), key=lambda done: done.changed)
    assert (first.changed, late.changed, len(listed(store))) == (2, 0, 62)
    assert [row["verdict"] for row in late.conflicts] == [listed(store)["car", "cab"]] * 2


def test_a_reader_is_told_why_it_cannot_write_and_the_view_alone_suffices(
    build, store, reader, url, new_role
):
    with pytest.raises(db.StoreError, match="may only read"):
        query.record_verdicts(reader, both("otter", "anvil", "accept"))
    query.record_verdicts(store, both("otter", "anvil", "accept"))
    role = new_role()
    store.connection.execute(
        f"GRANT USAGE ON SCHEMA wordstill TO {role}; GRANT SELECT ON wordstill.thesaurus TO {role}"
    )
    with psycopg.connect(url_with(url, user=role)) as connection:
        first = "SELECT neighbour FROM wordstill.thesaurus WHERE word = 'otter' AND rank = 1"
        assert connection.execute(first).fetchall() == [("anvil",)]


def test_erasure_takes_those_on_erased_words_and_prune_those_of_a_removed_space(store, build):
    load(store, {"Secret": ["Quillfeather met the quiet colour there."]})
    kept = (
        both("otter", "telly", "accept")
        + both("amber colour", "heron", "accept")
        + both("otters", "anvil", "reject")
    )
    erased = [("quillfeather", "otter"), ("mr quillfeather", "heron"), ("quiet colour", "kettle")]
    query.record_verdicts(store, kept + [row for pair in erased for row in both(*pair, "accept")])
    assert ingest.erase_documents(store, "toy", ["Secret"]).counts["verdicts"] == 6
    assert set(listed(store)) == {(row["word"], row["neighbour"]) for row in kept}
    distil.remove_space(store, "main")
    assert len(listed(store, space="main")) == 6
    assert db.prune(store).counts["verdicts of removed spaces"] == 6
    assert column(store, "SELECT word FROM wordstill.verdicts") == []


def test_proposals_are_the_exports_pairs_and_an_update_dates_the_new(store, build):
    def since():
        return {frozenset([row["word"], row["neighbour"]]): row["since"] for row in query.proposals(store)}

    first, colour = since(), frozenset(["colour", "color"])
    rules = query.synonyms(store, inflections=False)
    assert colour in first and set(first) == {
        frozenset([word, other]) for word in rules for other in rules[word]
    }
    query.record_verdicts(store, both("colour", "color", "reject"))
    load(store, {"Later": sentences_with("flavour", "flavor") * 3})
    with plain_weights():
        distil.update(store, "main")
    assert since()[frozenset(["flavour", "flavor"])] > since()[colour] == first[colour]
    order = list(since())
    assert order.index(frozenset(["flavour", "flavor"])) < order.index(colour)  # As sure, and more used.
