import random
from collections import Counter

import psutil
import pytest
from faults import kill_at

from support import column, dump, invented_sentences, load, page, stored_sentences, wait_for
from wordstill import db, ingest, query
from wordstill.db.corpora import find_corpus
from wordstill.distil.vocabulary.words import store_terms
from wordstill.ingest.corpus import batching, postings
from wordstill.ingest.corpus.index import index_corpus
from wordstill.ingest.corpus.token_counts import TokenCounter
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.text.tokens import tokeniser


def contents(store):
    """A digest of each table that ingest fills."""
    tables = ["source", "document", "redirect", "sentence", "token", "token_count", "word", "posting"]
    digest = "SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM ({}) AS t"
    queries = [f"TABLE wordstill.{table}" for table in tables]
    queries.append("SELECT corpus, revision, documents, sentences, words, skipped FROM wordstill.corpora")
    return {text: column(store, digest.format(text)) for text in queries}


def invented_dump(pages):
    texts = (
        " ".join(invented_sentences(6, seed)) + f" Code w{seed} is {{{{zz}}}} new. Mark m{seed} is new."
        for seed in range(pages)
    )
    return dump(
        *(page(f"Page {n}", text, id_=n + 1) for n, text in enumerate(texts)),
        page("R", "#REDIRECT [[Page 1]]"),
    )


def test_the_same_file_twice_changes_nothing(store, write):
    first = ingest.ingest_wikipedia(store, write("a.xml", invented_dump(20)))
    before = contents(store)
    second = ingest.ingest_wikipedia(store, write("renamed.xml", invented_dump(20)))
    assert (first.added, second.added, second.unchanged) == (20, 0, 20)
    assert contents(store) == before


def test_index_and_counts_match_a_plain_count(store, monkeypatch):
    monkeypatch.setattr(postings, "BUCKET_POSTINGS", 700)
    monkeypatch.setattr("wordstill.ingest.text.blocks.SENTENCES_PER_BLOCK", 90)
    monkeypatch.setattr("wordstill.ingest.corpus.loader.CACHED_TOKENS", 20)
    monkeypatch.setattr(batching, "BATCH_ITEMS", 1)
    store.jobs, sentences = 1, invented_sentences(900)
    load(store, {"A": sentences[:300], "B": sentences[300:600]})
    load(store, {"C": sentences[600:]})
    tokens = {sentence: tokeniser("en").tokens(sentence)[:-1] for sentence in sentences}
    indexed = store.connection.execute("SELECT token, sentence FROM wordstill.mentions").fetchall()
    assert sorted(indexed) == sorted(
        {(token, sentence) for sentence in sentences for token in tokens[sentence]}
    )
    frequency = Counter(token.lower() for listed in tokens.values() for token in listed if token.isalpha())
    assert (
        dict(store.connection.execute("SELECT word, frequency FROM wordstill.words").fetchall()) == frequency
    )
    assert column(store, "SELECT sentences FROM wordstill.words WHERE word = 'the'") == [900]


@pytest.mark.parametrize("serial", [15_997_952 - 400, 9_999_990_000])
def test_ids_of_a_huge_corpus_give_the_same_samples(store, new_database, serial):
    """The first crosses from one block of the index to the next. 10 billion words need far lower ids."""

    def samples(store):
        load(store, {"Second": invented_sentences(900)})
        return [
            [row | {"sentence_id": None} for row in query.mentions(store, word, n=n)]
            for word in ("the", "otter", "7", "quiet otter")
            for n in (3, 600)
        ]

    with db.open_store(new_database()) as plain:
        for each in (store, plain):
            load(each, ["Herons wade."])
        store.connection.execute(
            "INSERT INTO wordstill.sentence VALUES (%s, 0, 0, 2, false, true, '', '{}')", [10**10 + serial]
        )
        assert samples(store) == samples(plain)
        assert [len(found) for found in samples(plain)[:2]] == [3, 600]


def test_counts_beyond_32_bits(store):
    load(store, invented_sentences(300))
    store.connection.execute(
        "UPDATE wordstill.token_count SET occurrences = occurrences * 1e8, openings = openings * 1e8;"
        "UPDATE wordstill.word SET frequency = frequency * 1e8, sentences = sentences * 1e8;"
        "UPDATE wordstill.corpus SET words = words * 1e8, sentences = sentences * 1e8"
    )
    term = find_terms(store.connection, find_corpus(store.connection), ["stood"])["stood"]
    assert term.frequency == 300 * 10**8
    assert list(store_terms(store.connection, find_corpus(store.connection), [term]).values()) == [term]
    assert column(store, "SELECT frequency FROM wordstill.terms") == [300 * 10**8]
    assert ingest.list_corpora(store)[0]["words"] == 300 * 15 * 10**8


def test_a_changed_document_retires_its_old_sentences(store):
    load(store, {"Mill": ["The mill is red."], "Dam": ["The dam holds."]})
    report = load(store, {"Mill": ["The mill is blue."]})
    assert (report.documents, report.sentences, report.words) == (2, 2, 7)
    assert [row["sentence"] for row in query.mentions(store, "mill")] == ["The mill is blue."]
    assert column(store, "SELECT text FROM wordstill.sentence WHERE retired") == ["The mill is red."]
    with pytest.raises(db.NotFound):
        query.mentions(store, "red")


def test_small_changes_read_little_and_count_as_a_whole_recount_does(store, monkeypatch):
    chance, read, count = random.Random(0), [], TokenCounter.count
    words = (
        "otter otters Otter Otters box boxes Window Windows windows mice mouse ID IDs ’ ' , the of".split()
    )
    load(store, {f"Filler {n}": invented_sentences(20, seed=n) for n in range(5)})

    def counting(counter, blocks):
        blocks = list(blocks)
        read.extend(len(block.ids) for block in blocks)
        return count(counter, blocks)

    def counts():
        return [own for table, own in contents(store).items() if "corpora" not in table]

    for _ in range(30):
        lines = ["We saw " + " ".join(chance.choices(words, k=4)) for _ in range(chance.randint(1, 3))]
        with monkeypatch.context() as patched:
            patched.setattr(TokenCounter, "count", counting)
            load(store, {f"Note {chance.randrange(3)}": lines})
        corrected = counts()
        index_corpus(store.connection, find_corpus(store.connection), after_erasure=True)
        assert counts() == corrected
    assert sum(read) <= 30 * 6


def test_an_id_met_twice_keeps_both_documents(store, write):
    path = write("a.xml", dump(page("A", "Otters swim.", id_=1), page("B", "Herons wade.", id_=1)))
    assert [ingest.ingest_wikipedia(store, path).added for _ in range(2)] == [2, 0]
    assert stored_sentences(store) == ["Otters swim.", "Herons wade."]


def test_a_corpus_keeps_one_language(store):
    load(store, ["Otters swim well."])
    with pytest.raises(db.InputError, match="--corpus"):
        load(store, ["Otter schwimmen gut."], language="de")


def test_kills_and_the_number_of_workers_leave_no_trace(store, url, new_database, write, set_constant):
    set_constant("wordstill.ingest.corpus.batching.BATCH_ITEMS", 100)
    set_constant("wordstill.ingest.text.blocks.SENTENCES_PER_BLOCK", 1000)
    path = write("dump.xml", invented_dump(1000))
    with db.open_store(new_database(), jobs=1) as unbroken:
        ingest.ingest_wikipedia(unbroken, path)
        expected = contents(unbroken)
    for table, rows, stored in [("document", 0, 0), ("document", 300, 300), ("posting", 0, 1000)]:
        workers = kill_at(table, rows, ["ingest", "wikipedia", path, "--jobs", 2], url)
        assert workers or table == "posting"
        wait_for(lambda workers=workers: not any(map(is_alive, workers)))
        assert column(store, "SELECT count(*) FROM wordstill.document") == [stored]
        assert column(store, "SELECT revision FROM wordstill.corpora") == [0]
    ingest.ingest_wikipedia(store, path)
    assert contents(store) == expected


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
