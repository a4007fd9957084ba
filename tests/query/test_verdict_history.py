"""Who gave each verdict, undo, leases, and what upkeep does to the history."""

import getpass
import random
from uuid import uuid4

import pytest
from fastapi.testclient import TestClient
from templates import template

from support import column, invented_sentences, load
from wordstill import db, distil, ingest, query
from wordstill.query.explorer.app import create_app
from wordstill.query.review.verdicts import changes_since, last_action, undo_action

BROWSERS = {"Ada": uuid4(), "Bob": uuid4()}


@template
def space(store):
    """A space in which `otters` is a form of `otter`."""
    load(store, {"Main": [*invented_sentences(12), "Two otters swam by.", "We saw the otters there."]})
    distil.baseline(store, "counts", name="main", min_count=2)


def decide(store, who, word, neighbour, verdict, **more):
    rows = [
        {"word": first, "neighbour": second, "verdict": verdict, **more}
        for first, second in [(word, neighbour), (neighbour, word)]
    ]
    return query.record_verdicts(store, rows, decided_by=who, browser=BROWSERS.get(who))


def undo(store, who):
    return {row["is_undone"] for row in undo_action(store, None, last_action(store, None, BROWSERS[who]))}


def standing(store):
    return {(row["verdict"], row["decided_by"]) for row in query.verdicts(store)}


def test_undo_restores_exactly_what_random_actions_replaced(store, space):
    rng, before = random.Random(0), []
    for _ in range(40):
        words = rng.sample(["otter", "Otters", "heron", "sea dog"], 2)
        who, verdict = rng.choice(list(BROWSERS)), rng.choice(["accept", "reject", None])
        state, action = query.verdicts(store), last_action(store, None)
        decide(store, who, *words, verdict, relation=rng.choice([None, "variant"]))
        if last_action(store, None) > action:
            before.append((who, state))
    assert len(before) > 25
    for who, state in reversed(before):
        assert undo(store, who) == {True} and query.verdicts(store) == state


@pytest.mark.parametrize("colleague", ["Bob", "a script"])
def test_undo_leaves_a_colleagues_work(store, space, colleague):
    for neighbour, verdict in [("heron", "reject"), ("anvil", "accept"), ("kettle", None)]:
        decide(store, "Ada", "otter", neighbour, "accept")
        decide(store, colleague, "Otters" if neighbour == "heron" else "otter", neighbour, verdict)
        theirs = query.verdicts(store)
        assert undo(store, "Ada") == {False} and query.verdicts(store) == theirs
    assert last_action(store, None, BROWSERS["Ada"]) == 0


def test_who_decided_and_the_history_in_sql(store, space):
    for _ in range(2):  # The second adds nothing.
        decide(store, None, "otter", "heron", "accept")
    decide(store, "Ada", "otter", "heron", "reject", relation="contrast")
    assert standing(store) == {("reject", "Ada")}
    since = query.verdicts(store)[0]["decided_at"]
    undo(store, "Ada")
    assert [row["verdict"] for row in changes_since(store, None, since)["verdicts"]] == ["accept"] * 2
    decide(store, "Bob", "otter", "heron", None)
    history = store.connection.execute(
        "SELECT verdict, decided_by, undone_at IS NOT NULL FROM wordstill.verdict_history "
        "WHERE word = 'otter' ORDER BY action"
    )
    assert list(history) == [
        ("accept", getpass.getuser(), False),
        ("reject", "Ada", True),
        (None, "Bob", False),
    ]


def test_a_verdict_is_withdrawn_in_any_spelling_or_form(store, space):
    for given in [("otter", "otters"), ("Otters", "Sea Dog")]:
        for withdrawn in (given, (given[0].upper(), given[1].lower()), ("otter", given[1].rstrip("s"))):
            decide(store, "Ada", *given, "accept")
            assert decide(store, "Ada", *withdrawn, None).changed and query.verdicts(store) == []


def test_terms_are_folded_by_the_language_of_the_space(store):
    load(store, [f"Bu ırmak ve nehir {word} akar." for word in ("hızlı", "yavaş", "serin")], language="tr")
    distil.baseline(store, "counts", name="main", min_count=2)
    decide(store, "Ada", "Irmak", "IŞIK İZİ", "accept")
    assert {row["word"] for row in query.verdicts(store)} == {"ırmak", "ışık izi"}
    assert query.thesaurus(store, "ırmak", 1)[0]["neighbour"] == "ışık izi"


def test_a_relation_is_stored_as_given_and_is_not_replaced_silently(store, space):
    decide(store, "Ada", "otter", "heron", "accept", relation="contrast")
    assert decide(store, None, "otters", "heron", "accept").reversed == []
    assert {row["relation"] for row in query.verdicts(store)} == {"contrast"}
    assert len(decide(store, None, "otter", "heron", "accept", relation="variant").reversed) == 2


def test_erasure_backups_and_pruning_reach_the_history(store, space, url, new_database, tmp_path):
    load(store, {"Secret": ["Quillfeather met the heron there."]})
    for verdict in ("accept", None):  # So only the history has the name.
        decide(store, "Ada", "Quillfeather", "heron", verdict)
    decide(store, "Bob", "otter", "heron", "accept")
    decide(store, "Ada", "otter", "heron", "reject")
    ingest.erase_documents(store, "toy", ["Secret"])
    assert set(column(store, "SELECT word FROM wordstill.verdict_history")) == {"otter", "heron"}
    db.backup(url, tmp_path / "saved")
    db.restore(other := new_database(""), tmp_path / "saved")
    with db.open_store(other) as restored:
        assert undo(restored, "Ada") == {True} and standing(restored) == {("accept", "Bob")}
    distil.remove_space(store, "main")
    db.prune(store)
    assert column(store, "SELECT word FROM wordstill.verdict_history") == []


def test_two_explorers_share_their_leases_and_refuse_unknown_fields(store, url):
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    with TestClient(create_app(url, None)) as first, TestClient(create_app(url, None)) as second:

        def lease(client, who, *pair):
            return client.post(f"/api/verdicts/lease?browser={BROWSERS[who]}", json=pair).json()

        assert lease(first, "Ada", "elm", "ash") is lease(second, "Ada", "elm", "ash") is True
        assert (lease(second, "Bob", "ash", "elm"), lease(second, "Bob", "ash", "oak")) == (False, True)
        store.connection.execute(
            "UPDATE wordstill.review_lease SET expires_at = expires_at - interval '61 s'"
        )
        assert (lease(second, "Bob", "ash", "elm"), lease(first, "Ada", "elm", "ash")) == (True, False)

        misspelt = [{"word": "elm", "neighbor": "ash", "verdict": "reject"}]
        answer = first.post("/api/verdicts", json=misspelt)
        assert answer.status_code == 422 and "neighbor" in answer.json()["error"]
    with pytest.raises(db.InputError, match="no field 'neighbor'"):
        query.record_verdicts(store, misspelt)
    assert query.verdicts(store) == []
