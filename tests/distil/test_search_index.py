"""The search index and its SQL functions. The model is random, so only words decide these ranks."""

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from templates import template

from support import column, invented_sentences, load, url_with
from wordstill import db, distil, ingest, query
from wordstill.db.connection import rows
from wordstill.db.errors import InputError
from wordstill.distil.search import indexing

DOCUMENTS = {
    "cold": ["Our shop has moved.", "The refrigerator keeps milk cool.", "It hums at night."],
    "bell": ["A brass doorbell rings twice.", "The password is zorblatt."],
    "storm": ["The storm door is white.", "Fit the storm door closer first."],
    "reversed": ["A door storm is no such thing.", "Toys lie behind the door."],
    "plain": ["Every storm door needs a closer.", "This one is black."],
    "part": ["Order the spare part SC-141 for this pump."],
    "other part": ["The part SC-200 has 141 teeth, and costs 1,500 pounds."],
    "pill": ["Carrots are rich in vitamin A, as a rule.", "It was a storm.", "Door hinges broke."],
    "other pill": ["A vitamin helps."],
    "paper": ["The tray takes A4 sheets."],
    "cafe": ["Die Straße führt zum Café “Noël” hinauf."],
    "copy": ["A brass doorbell rings twice.", "The password is zorblatt."],
    "band": ["To be or not to be is the question."],
} | {f"filler {number}": invented_sentences(3, number) for number in range(40)}
INDEX_TABLES = "passage indexed_document indexed_stem indexed_word space_word space_alias".split()


@template
def indexed(store, tiny_model):
    load(store, DOCUMENTS)
    distil.index(store, model=tiny_model())
    return store


def search(store, text, k=10, among=None, corpus="toy"):
    return rows(store.connection, "SELECT * FROM wordstill.search(%s, %s, %s, %s)", [text, k, corpus, among])


def ids(store, text, k=10, **options):
    return [row["document_id"] for row in search(store, text, k, **options)]


def by_words(store, text, **options):
    """The documents that have one of the search's words, in the order of BM25 alone."""
    found = sorted(search(store, text, 100, **options), key=lambda row: -row["word_score"])
    return [row["document_id"] for row in found if row["words"]]


def suggestions(store, text):
    return column(store, "SELECT suggestion FROM wordstill.suggest(%s, 10, 'toy')", text)


def passages(store):
    return dict(store.connection.execute("SELECT hash, embedding::text FROM wordstill.passage"))


def statistics(store):
    """What an index knows of its words, without its own numbering."""
    return column(
        store,
        "SELECT (key, word.documents, stem, stem.documents, cardinality(best_documents))::text "
        "FROM wordstill.indexed_word AS word JOIN wordstill.indexed_stem AS stem ON stem.id = stem_id "
        "ORDER BY 1",
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("refrigerators", "cold"),
        ("refrigirator", "cold"),
        ("refrigerattors", "cold"),
        ("refregirator", "cold"),
        ("refirgerator milk", "cold"),
        ("refri", "cold"),
        ("refrigira", "cold"),
        ("vitamin a", "pill"),
        ("mlk ", "cold"),
        ("refri gerator", "cold"),
        ("milkcool", "cold"),
        ("sc141", "part"),
        ("SC 141", "part"),
        ("ｓｃ－１４１", "part"),
        ("1500", "other part"),
        ("a-4", "paper"),
        ("cafe NOEL", "cafe"),
        ("strasse", "cafe"),
        ("to be or not to be", "band"),
    ],
)
def test_a_search_finds_what_was_meant(indexed, typed, expected):
    assert by_words(indexed, typed)[0] == expected


def test_two_words_find_their_compound(indexed):
    assert set(by_words(indexed, "door bell")[:2]) == {"bell", "copy"}


def test_the_only_document_with_a_word_leads_whatever_the_vectors_say(indexed):
    assert [ids(indexed, word)[0] for word in ("milk", "teeth", "tray")] == ["cold", "other part", "paper"]


def test_only_an_unfinished_last_word_is_completed(indexed):
    assert ids(indexed, "refri ") == ids(indexed, "refri?") == []


@pytest.mark.parametrize("typed", ["", "  ", "?!", "qqxzjv", "the qqxzjv of", "-door", '"qqxzjv" door', None])
def test_no_known_word_gives_no_rows(indexed, typed):
    assert search(indexed, typed) == []


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('"storm door"', {"storm", "plain"}),
        ("“storm doors” -white", {"plain"}),
        ('"door" -toy -"is white"', {"plain", "pill"}),
        ("»storm door« -black", {"storm"}),
        ('"storm door is" "closer"', {"storm"}),
        ('"storm door needs closer"', set()),
        ('"not to be"', {"band"}),
    ],
)
def test_quotes_and_minus_are_obeyed(indexed, typed, expected):
    assert set(ids(indexed, typed, 100)) == expected


@pytest.mark.parametrize("typed", ['12" x 24" door', "storm-door", "door -40", 'door "storm', "storm - door"])
def test_other_marks_are_text(indexed, typed):
    assert {"storm", "reversed", "plain"} <= set(ids(indexed, typed, 100))


def test_quotation_marks_in_a_pasted_paragraph_ask_for_nothing(indexed):
    assert "cold" in ids(indexed, 'He said "storm door" ' + "and then that the milk was cool " * 3, 100)


def test_a_snippet_is_the_best_sentence_with_its_matches(indexed):
    for typed, snippet, marked in [
        ("cool refrigerators", DOCUMENTS["cold"][1], ["refrigerator", "cool"]),
        ("noel cafe", DOCUMENTS["cafe"][0], ["Café", "Noël"]),
    ]:
        found = max(search(indexed, typed, 100), key=lambda row: row["word_score"])
        assert found["snippet"] == snippet
        assert [snippet[start:end] for start, end in found["matches"]] == marked


def test_rows_are_ranked_by_score_and_there_are_k(indexed):
    found = search(indexed, "door", 45)
    assert [row["rank"] for row in found] == list(range(1, 46))
    assert [row["score"] for row in found] == sorted((row["score"] for row in found), reverse=True)
    assert all(row["snippet"] in DOCUMENTS[row["document_id"]] for row in found)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="1000"):
        search(indexed, "door", 1001)


def test_among_still_gives_k_rows(indexed):
    among = ["plain", "no such id", *(f"filler {number}" for number in range(6))]
    found = ids(indexed, "closer", 5, among=among)
    assert (found[0], len(found)) == ("plain", 5)
    assert set(found) <= set(among)
    assert ids(indexed, "closer", among=[]) == []
    assert ids(indexed, '"storm door"', among=["plain", "reversed"]) == ["plain"]


def test_any_text_is_safe_and_offsets_hold(indexed):
    pieces = st.sampled_from(
        ["door", "Café", "141", "sc", " ", " ", '"', "-", "\\", "'", "%", "\x01", "«", "»", "("]
    )

    @settings(max_examples=60)
    @given(st.lists(pieces | st.text(st.characters(exclude_characters="\0", codec="utf-8"))).map("".join))
    def check(text):
        suggestions(indexed, text)
        assert column(indexed, "SELECT array_to_string(wordstill.split_words(%s), '')", text) == [
            text.replace("\x01", " ")
        ]
        for row in search(indexed, text, 3):
            assert all(row["snippet"][start:end].replace(",", "").isalnum() for start, end in row["matches"])

    check()
    assert search(indexed, "door " * 100_000)
    assert search(indexed, "x" * 100_000) == []


def test_similar_documents(indexed):
    similar = "SELECT document_id FROM wordstill.similar_documents(%s, 45, 'toy')"
    found = column(indexed, similar, "bell")
    assert (found[0], len(found), "bell" in found) == ("copy", 45, False)
    assert column(indexed, similar, "no such id") == []


def test_suggestions_complete_words_and_phrases_but_nothing_private(indexed):
    assert suggestions(indexed, "stor") == ["storm"]
    assert (
        suggestions(indexed, "White storm d") == suggestions(indexed, "White storm ") == ["White storm door"]
    )
    assert suggestions(indexed, "sc-2") == suggestions(indexed, "storm&") == []
    assert suggestions(indexed, "zorb") == suggestions(indexed, "refri") == []


def test_the_query_vectors_are_an_ordinary_space(indexed):
    assert len(query.neighbours(indexed, "Toy", 3, space="toy.search")) == 3
    assert query.embed(indexed, ["storm doors", "qqxzjv"], space="toy.search").any(axis=1).tolist() == [
        True,
        False,
    ]
    assert column(indexed, "SELECT is_private FROM wordstill.space_word WHERE word = 'zorblatt'") == [True]
    with pytest.raises(InputError, match="distil index"):
        distil.update(indexed, "toy.search")


def test_the_thesaurus_and_its_verdicts_are_used(indexed, tiny_model, write):
    distil.run(
        indexed, distil.Recipe(model=tiny_model(), words=["refrigerator", "door", "storm"]), name="main"
    )
    distil.judge(indexed, space="main")
    assert ids(indexed, "icebox") == []
    query.load_verdicts(indexed, accept=write("accept.txt", "icebox, refrigerator\n"), space="main")
    assert ids(indexed, "icebox")[0] == "cold"


def test_a_reader_needs_no_rights_but_to_read(indexed, url, new_role):
    role = new_role()
    indexed.connection.execute(
        f"GRANT USAGE ON SCHEMA wordstill TO {role}; GRANT SELECT ON ALL TABLES IN SCHEMA wordstill TO {role}"
    )
    options = "-c default_transaction_read_only=on -c search_path=pg_catalog"
    with psycopg.connect(url_with(url, user=role), options=options) as connection:
        for call in ("search('refrigirator -toy', 1)", "similar_documents('bell', 1)", "suggest('sto', 1)"):
            assert connection.execute(f"SELECT count(*) FROM wordstill.{call}").fetchone() == (1,)


def test_an_update_encodes_only_what_changed_and_equals_a_new_index(indexed, tiny_model):
    before = passages(indexed)
    load(indexed, {"cold": ["The freezer keeps fish cool."], "new": ["A kettle boils."]})
    assert "cold" not in ids(indexed, "refrigerator milk", 100)
    report = distil.index(indexed)
    assert (report.added, report.removed, report.encoded) == (2, 1, 2)
    after = passages(indexed)
    assert len(before.items() & after.items()) == len(before) - 1 == len(after) - 2
    assert (ids(indexed, "freezer")[0], ids(indexed, "kettle")[0], ids(indexed, "refrigerator")) == (
        "cold",
        "new",
        [],
    )
    assert query.embed(indexed, "kettle", space="toy.search")
    assert distil.index(indexed).encoded == 0
    updated = statistics(indexed)
    indexed.connection.execute("UPDATE wordstill.search_index SET changes_left = 0")
    assert distil.index(indexed).encoded == 0
    assert (statistics(indexed), passages(indexed)) == (updated, after)


def test_a_changed_document_is_found_before_the_update_but_never_by_text_that_it_lost(indexed):
    load(indexed, {"cold": ["The refrigerator keeps milk cool.", "It is silent."]})
    assert ids(indexed, "milk")[0] == ids(indexed, '"keeps milk"')[0] == "cold"
    found = ids(indexed, "hums", 20)
    assert ("cold" in found, len(found)) == (False, 20)


def test_a_document_that_has_left_is_never_returned_and_an_emptied_corpus_can_be_indexed(store, tiny_model):
    listed = "SELECT n AS id, 'An otter passed gate ' || n AS text FROM generate_series(1, {}) AS n"
    ingest.ingest_sql(store, listed.format(4), corpus="toy")
    distil.index(store, model=tiny_model())
    ingest.ingest_sql(store, listed.format(3), corpus="toy", sync=True)
    assert sorted(ids(store, "otter 4")) == sorted(ids(store, "otter", among=list("1234"))) == list("123")
    assert column(store, "SELECT document_id FROM wordstill.similar_documents('4')") == []
    ingest.ingest_sql(store, listed.format(0), corpus="toy", sync=True, yes=True)
    assert (distil.index(store).removed, ids(store, "otter")) == (4, [])


def test_a_long_document_has_several_passages_and_a_renamed_text_keeps_its_vectors(store, tiny_model, write):
    text = " ".join(invented_sentences(150))
    record = '{"id": "%s", "title": "Long", "text": "%s Zorblatt ends it."}'
    ingest.ingest_text(store, write("a.jsonl", record % ("first", text)), corpus="toy")
    assert distil.index(store, model=tiny_model()).encoded > 2
    ingest.ingest_text(store, write("a.jsonl", record % ("second", text)), corpus="toy", sync=True)
    assert distil.index(store).encoded == 0
    ((found, snippet),) = [(row["document_id"], row["snippet"]) for row in search(store, "zorblatt")]
    assert (found, snippet) == ("second", "Zorblatt ends it.")


def test_another_model_replaces_the_index_whole(indexed, tiny_model, monkeypatch):
    other, before = tiny_model(num_hidden_layers=5), search(indexed, "storm")
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "index_passages", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            distil.index(indexed, model=other)
    assert search(indexed, "storm") == before
    assert distil.index(indexed, model=other).encoded == 0
    assert search(indexed, "storm") != before
    assert column(indexed, "SELECT count(DISTINCT encoder_id) FROM wordstill.passage") == [1]
    assert len(column(indexed, "SELECT indexname FROM pg_indexes WHERE indexname ~ '^passage_\\d'")) == 1


def traces(store, word):
    tables = [*INDEX_TABLES, "word_vectors", "thesaurus_entry"]
    return [
        name
        for name in tables
        if column(store, f"SELECT 1 FROM wordstill.{name} AS t WHERE t::text ~ %s", word)
    ]


def test_erasure_reaches_the_index_at_once(indexed):
    distil.build_thesaurus(indexed, space="toy.search")
    assert traces(indexed, "refriger")
    count = len(passages(indexed))
    assert ingest.erase_documents(indexed, "toy", ["cold"]).dependent_spaces == []
    assert (traces(indexed, "refriger"), len(passages(indexed))) == ([], count - 1)
    assert ids(indexed, "storm")
    db.add_space(indexed, "ready-made", {"elm": [1, 0]})
    distil.pin_default(indexed, "toy.search")
    ingest.remove_corpus(indexed, "toy")
    assert [(row["space"], row["is_default"]) for row in query.spaces(indexed)] == [("ready-made", True)]
    distil.remove_space(indexed, "ready-made")
    assert traces(indexed, ".") == []
    with pytest.raises(psycopg.errors.UndefinedObject, match="no corpus named 'toy' has a search index"):
        search(indexed, "storm")


def test_pruning_takes_out_retired_documents_and_a_removed_index(indexed):
    load(indexed, {"cold": ["The freezer keeps fish cool."]})
    db.prune(indexed)
    assert traces(indexed, "refriger") == []
    assert distil.index(indexed).encoded == 1
    distil.remove_space(indexed, "toy.search")
    db.prune(indexed)
    assert traces(indexed, ".") == []


def test_a_backup_holds_the_index(indexed, url, new_database, tmp_path):
    db.backup(url, tmp_path / "backup")
    db.restore(other := new_database(), tmp_path / "backup")
    with db.open_store(other) as restored:
        assert search(restored, "storm dor", 60) == search(indexed, "storm dor", 60)
        assert column(restored, "SELECT indexname FROM pg_indexes WHERE indexname ~ '^passage_\\d'")
        load(restored, {"new": ["A kettle boils."]})
        distil.index(restored)
        assert ids(restored, "kettle")[0] == "new"


def test_another_language_has_its_own_stemmer(store, tiny_model):
    load(store, {"a": ["L'employeur paie les chevaux."], "b": ["La main-d'œuvre est payée."]}, language="fr")
    distil.index(store, model=tiny_model())
    assert [by_words(store, text) for text in ("cheval", "employeurs", "oeuvre")] == [["a"], ["a"], ["b"]]


def test_the_index_leaves_another_space_of_its_name_alone(store, tiny_model):
    load(store, {"a": ["An otter swims."]})
    db.add_space(store, "toy.search", {"otter": [1.0, 0.0]})
    with pytest.raises(InputError, match="another space"):
        distil.index(store, model=tiny_model())
