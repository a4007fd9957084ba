import re
import subprocess

import psycopg
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from support import (
    NOUNS,
    all_answers,
    column,
    documents_with_topics,
    invented_sentences,
    load,
    stored_sentences,
)
from wordstill import db, distil, ingest, query
from wordstill.db.corpora import find_corpus
from wordstill.db.server.binaries import POSTGRES
from wordstill.ingest.sources.text import readers

SHARED = "Every otter in this county needs a licence to fish."
PRIVATE = [f"Patient Quillfeather saw an otter and a heron in ward {n} today." for n in range(30)]
OTHERS = {f"D{n}": [*invented_sentences(6, seed=n), SHARED] for n in range(3)}


def traces(url):
    """The lines with the name in a dump of the whole database, or in the planner's statistics."""
    with psycopg.connect(url) as connection:
        lasting = "SELECT pg_stats::text FROM pg_stats WHERE schemaname !~ '^pg_temp'"
        statistics = [line for (line,) in connection.execute(lasting)]
    dump = subprocess.check_output([POSTGRES.program("pg_dump"), url], text=True).splitlines()
    return [line[:200] for line in dump + statistics if "quillfeather" in line.lower()]


def corpus_state(store):
    queries = [
        "SELECT (documents, sentences, words)::text FROM wordstill.corpora",
        "SELECT (token, sentence)::text FROM wordstill.mentions",
        "SELECT (word, frequency, sentences, plurals)::text FROM wordstill.words",
        "SELECT token FROM wordstill.tokens",
        "SELECT sum(cardinality(entries))::text FROM wordstill.posting",
    ]
    return [sorted(column(store, text)) for text in queries]


def test_erasure_leaves_nothing_that_only_those_documents_had(
    store, url, new_database, run_default, cli, write
):
    load(store, {"case 7": ["Quillfeather first wrote this draft about one otter here."], **OTHERS})
    run_default(name="early", words=NOUNS, support=0, n=40)
    load(store, {"case 7": [*PRIVATE, SHARED]})
    run_default(words=NOUNS, support=0, n=40)
    stored = "SELECT count(*) FROM wordstill.token_vector WHERE sentence_hash = ANY (%s)"
    private = column(store, "SELECT hash FROM wordstill.sentence WHERE text ~ 'Quillfeather'")
    assert column(store, stored, private)[0] > 30 and traces(url)
    before, ids = all_answers(store), write("ids.txt", "case 7\ncase 8\n")
    assert "--yes" in cli("ingest", "remove", "toy", "--ids", ids, succeeds=False).stderr
    assert all_answers(store) == before
    said = cli("ingest", "remove", "toy", "--ids", ids, "--yes").stderr
    assert all(
        part in said for part in ("no document for 1 id: case 8", "distil update early", "distil update main")
    )
    assert traces(url) == [] and column(store, stored, private) == [0]
    assert all_answers(store)["thesaurus"] == before["thesaurus"]
    assert len(query.thesaurus(store, "otter", 3, why=True)) == 3
    with db.open_store(new_database()) as never:
        load(never, OTHERS)
        assert corpus_state(store) == corpus_state(never)
    distil.update(store, "main", precision="fp32")
    run_default(name="new", words=NOUNS, support=0, n=40)
    assert query.similarity(store, "otter", "heron", space="main") == pytest.approx(
        query.similarity(store, "otter", "heron", space="new"), abs=2e-3
    )
    assert "erased already" in cli("ingest", "remove", "toy", "--ids", ids, "--yes", succeeds=False).stderr


def test_erasure_reaches_topics_and_leaves_the_default_corpus(store, url):
    load(store, {f"case {n}": PRIVATE for n in range(6)} | documents_with_topics())
    ingest.ingest_topics(store, topics=2)
    load(store, OTHERS, corpus="later")
    listed = "SELECT unnest(words) FROM wordstill.topic ORDER BY topic"
    assert "quillfeather" in (before := column(store, listed))
    ingest.erase_documents(store, "toy", [f"case {n}" for n in range(6)])
    left = column(store, "SELECT word FROM wordstill.words WHERE corpus = 'toy'")
    assert column(store, listed) == [word for word in before if word in left] != []
    assert traces(url) == [] and find_corpus(store.connection).name == "later"


def test_an_added_name_goes_with_the_update_after_its_erasure(store, url, run_default, write):
    load(store, {"case 7": PRIVATE, **OTHERS})
    run_default(words=NOUNS, support=0)
    distil.add_words(store, ["quillfeather", "patient quillfeather", "licence"])
    pairs = "\n".join(f"otter\t{noun}\t{score}" for score, noun in enumerate(NOUNS[1:]))
    query.evaluate(store, "similarity", data=write("pairs.tsv", pairs))
    given = [{"word": word, "neighbour": "otter", "verdict": "accept"} for word in ("Quillfeather", "heron")]
    query.record_verdicts(store, given)
    store.connection.execute("ANALYZE")
    assert "quillfeather" in column(store, "SELECT recipe::text FROM wordstill.evaluations")[0]
    ingest.erase_documents(store, "toy", ["case 7"])
    distil.update(store, precision="fp32")
    db.prune(store)
    assert traces(url) == [] and query.vector(store, "licence")
    assert "licence" in column(store, "SELECT recipe::text FROM wordstill.evaluations")[0]
    assert [row["word"] for row in query.verdicts(store)] == ["heron"]


def test_an_emptied_store_keeps_no_word_even_in_its_statistics(store, url, run_default):
    load(store, {"case 7": PRIVATE, **OTHERS})
    run_default(words=[*NOUNS, "quillfeather"], support=0)
    query.record_verdicts(store, [{"word": "quillfeather", "neighbour": "otter", "verdict": "reject"}])
    store.connection.execute("ANALYZE")
    ingest.remove_corpus(store, "toy")
    distil.remove_space(store, "main")
    db.prune(store)
    assert traces(url) == [] and not any(all_answers(store).values())
    assert load(store, OTHERS).documents == 3


@pytest.mark.parametrize(
    ("name", "full", "blank"),
    [("a.txt", PRIVATE[0], " \n"), ("a.csv", f"id,text\n7,{PRIVATE[0]}\n", "id,text\n7,\n")],
)
def test_an_emptied_document_leaves_the_corpus(store, write, name, full, blank):
    load(store, [SHARED])
    ingest.ingest_text(store, write(name, full), corpus="toy")
    assert stored_sentences(store) == [SHARED, PRIVATE[0]]
    assert ingest.ingest_text(store, write(name, blank), corpus="toy").emptied == 1
    assert stored_sentences(store) == [SHARED] and "quillfeather" not in column(
        store, "SELECT word FROM wordstill.words"
    )


def test_a_long_file_that_shrinks_loses_its_tail(store, write, monkeypatch):
    monkeypatch.setattr(readers, "PART_CHARACTERS", 300)
    for kept, parts in [(30, 8), (10, 3), (8, 2), (2, 1)]:
        ingest.ingest_text(store, write("long.txt", "\n\n".join(PRIVATE[:kept])), language="en")
        assert sorted(stored_sentences(store)) == sorted(PRIVATE[:kept])
        assert column(store, "SELECT count(*) FROM wordstill.documents") == [parts]


def test_a_corpus_can_be_emptied_and_filled_again(store, url, new_database):
    load(store, {"A": PRIVATE})
    ingest.erase_documents(store, "toy", ["A"])
    assert traces(url) == []
    assert corpus_state(store)[:2] == [["(0,0,0)"], []]
    with pytest.raises(db.WordstillError):
        distil.baseline(store, "counts")
    with db.open_store(new_database()) as never:
        for each in (store, never):
            load(each, OTHERS)
        assert corpus_state(store) == corpus_state(never)


def test_an_id_reaches_its_repeats_and_parts_but_no_other_document(store, write):
    rows = [
        "id,title,text",
        "a,T,Otters swim well.",
        "a,T,Herons wade slowly.",
        "a#2,T,Its second part follows.",
    ]
    ingest.ingest_text(
        store, write("t.csv", "\n".join([*rows, "a#3,U,Another page stays.", "ab,T,This one stays."]))
    )
    assert ingest.erase_documents(store, "t", ["a"]).counts["documents"] == 3
    assert sorted(column(store, "SELECT document_id FROM wordstill.documents")) == ["a#3", "ab"]


def test_removing_a_corpus_keeps_its_spaces_and_other_corpora(store, url, tiny_model, cli):
    recipe = distil.Recipe(model=tiny_model(), words=["otter", "heron"], corpus="private", strategy="random")
    load(store, OTHERS)
    kept = corpus_state(store)
    load(store, {"A": PRIVATE} | documents_with_topics(), corpus="private")
    ingest.ingest_topics(store, corpus="private", topics=2)
    distil.run(store, recipe, name="main")
    answer = query.neighbours(store, "otter")
    assert "can no longer be updated: main" in cli("ingest", "remove", "private", "--yes").stderr
    assert corpus_state(store) == kept and traces(url) == []
    assert query.neighbours(store, "otter") == answer
    assert column(store, "SELECT count(*) FROM wordstill.token_vector") == [0]
    with pytest.raises(db.NotFound, match="No corpus is named 'private'"):
        distil.update(store, "main")
    load(store, invented_sentences(40), corpus="private")
    assert distil.update(store, "main").encoded > 0


def test_removing_a_corpus_deletes_the_verdicts_on_names_that_only_it_had(store, url):
    load(store, ["Ask Marlowe about the heron."], corpus="other")
    load(store, [*PRIVATE, "Nurse Oddfellow met Marlowe."], corpus="private")
    db.add_space(store, "main", {"otter": [1, 0], "ward": [1, 1], "oddfellow": [0, 1]})
    store.connection.execute("UPDATE wordstill.space SET corpus_id = (SELECT max(id) FROM wordstill.corpus)")
    staying = ["marlowe", "typed", "ward"]
    terms = ["Quillfeather", "patient quillfeather", "Oddfellow", *staying]
    query.record_verdicts(
        store, [{"word": term, "neighbour": "otter", "verdict": "reject"} for term in terms]
    )
    assert ingest.remove_corpus(store, "private").counts["verdicts"] == 3
    db.prune(store)
    assert sorted(row["word"] for row in query.verdicts(store)) == staying and traces(url) == []


def test_prune_deletes_what_it_lists_and_no_answer_changes(store, tiny_model, new_database):
    load(store, {"A": PRIVATE, **OTHERS})
    recipe = distil.Recipe(model=tiny_model(), words=["heron", "otter"], strategy="pmi")
    distil.run(store, recipe, name="main")
    distil.run(store, distil.Recipe(model=tiny_model(), words=["kettle"], n=2, encoding="mask"), name="gone")
    distil.remove_space(store, "gone")
    cited = column(
        store, "SELECT count(DISTINCT sentence) FROM wordstill.selections WHERE document_id = 'A'"
    )[0]
    load(store, {"A": ["Nothing is left of it."]})
    store.connection.execute("INSERT INTO wordstill.space (name, recipe) VALUES ('killed', '{}')")
    before, plan = all_answers(store), db.prune(store, dry_run=True)
    expected = {"retired sentences": 30 - cited, "unfinished spaces": 1, "unused token vectors": 2}
    assert expected.items() <= plan.counts.items() and 0 < cited < 30 and all_answers(store) == before
    assert db.prune(store) == plan
    assert all_answers(store) == before | {"tokens": all_answers(store)["tokens"]}
    assert not any(db.prune(store).counts.values())
    assert (
        distil.run(store, recipe, name="main", replace=True).built
        and db.prune(store).counts["retired sentences"] == cited
    )
    with db.open_store(new_database()) as never:
        load(never, {"A": ["Nothing is left of it."], **OTHERS})
        assert corpus_state(store) == corpus_state(never)
    assert column(store, "SELECT count(*) FROM wordstill.document") == [4]


@pytest.mark.parametrize(
    "content",
    [
        "a 1\nb,2\n",
        "\ufeffa 1\r\n\r\n b,2 \r\n",
        'ID\na 1\n"b,2"\n',
        "To erase\n\nreason;Document_ID\nasked;a 1\nexpired;b,2\n",
        '["a 1", "b,2", "a 1"]',
        "a 1\nb,2".encode("utf-16"),
    ],
)
def test_lists_of_ids_as_people_save_them(write, content):
    assert ingest.read_ids(write("ids.txt", content)) == ["a 1", "b,2"]


def test_one_id_that_looks_like_a_header_is_an_id(write):
    ids = ["Paris", "Key, Alabama", "Rome", "Oslo", "Athens, Ohio"]
    assert ingest.read_ids(write("ids.txt", "\n".join(ids))) == ids


@given(st.lists(st.from_regex(r"x[a-z0-9/,;. #-]{0,20}[0-9]", fullmatch=True), min_size=1, unique=True))
def test_a_bare_list_of_ids_is_read_as_written(tmp_path_factory, ids):
    path = tmp_path_factory.getbasetemp() / "ids.txt"
    path.write_text("\n".join(ids))
    assume(not {"id", "ids", "key", "url", "uid"} & set(re.split(r"[\s,;]+", " ".join(ids))))
    assert ingest.read_ids(path) == ids


def test_topics_of_an_emptied_corpus_are_refused(store):
    load(store, OTHERS)
    ingest.erase_documents(store, find_corpus(store.connection).name, list(OTHERS))
    with pytest.raises(db.WordstillError, match="too few documents"):
        ingest.ingest_topics(store)


def test_pruning_clears_the_statistics_that_a_killed_erasure_left(store, url, cli):
    load(store, OTHERS, corpus="0")
    db.add_space(store, "0", {"otter": [1, 0], "heron": [1, 1]})
    given = [{"word": "quillfeather", "neighbour": noun, "verdict": "reject"} for noun in NOUNS]
    query.record_verdicts(store, given)
    for table in ("wordstill.verdict", "wordstill.verdict_change"):
        store.connection.execute(f"ANALYZE {table}; DELETE FROM {table}")
    assert traces(url) and "nothing to prune" in cli("db", "prune").stderr and traces(url) == []
