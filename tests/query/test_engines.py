"""The files for search engines, run in real Lucene and real Meilisearch."""

import json
import os
import random
import re

import numpy as np
import pytest
import search_engines
from gensim.models import KeyedVectors
from search_engines import (
    ELASTIC,
    ELASTIC_STOPS_FIRST,
    SOLR_ENGLISH,
    SOLR_GENERAL,
    SOLR_WEIGHTED,
    LuceneError,
)
from templates import template

from support import NOUNS, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.spaces import find_space
from wordstill.ingest.text.engine_tokens import engine_tokens, find_stems
from wordstill.query.evaluation.bm25 import Index
from wordstill.query.exports import rules as engines
from wordstill.query.exports.synonyms import weighted_rules

ACCEPTED = [
    ("two-way radio", "transceiver"),
    ("i/o", "throughput"),
    ("1,500", "fifteen hundred"),
    ("u.s.", "america"),
    ("moj", "ministry of justice"),
    ("rsb", "royal society of biology"),
    ("数据库", "database"),
    ("st. lucia", "hewanorra"),
    ("f#", "fsharp"),
    ("g++", "gxx"),
    ("vitamin a", "retinol"),
    ("it", "information technology"),
]
PAIRS = {*ACCEPTED, *(pair[::-1] for pair in ACCEPTED)}
TERMS = sorted({term for term, _ in PAIRS})
LUCENE_SET_UPS = [
    ("synonyms", SOLR_GENERAL),
    ("synonyms", SOLR_ENGLISH),
    ("synonyms", ELASTIC),
    ("elasticsearch", ELASTIC),
    ("solr-weighted", SOLR_WEIGHTED),
]


def need(is_there, name):
    if not is_there and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed.")
    assert is_there


@pytest.fixture(scope="module")
def lucene(tmp_path_factory):
    need(search_engines.has_lucene(), "Lucene")
    with search_engines.running_lucene(tmp_path_factory.mktemp("lucene")) as started:
        yield started


@pytest.fixture(scope="module")
def meilisearch(tmp_path_factory):
    need(search_engines.meilisearch_program(), "Meilisearch")
    with search_engines.running_meilisearch(tmp_path_factory.mktemp("meilisearch")) as started:
        yield started


@template
def site(store, run_default_in):
    """A default space with abbreviations, one of which is mostly a word, and with the pairs in ACCEPTED."""
    uses = [
        "GDP",
        "gross domestic product",
        "mouse",
        "mice",
        "Lisbon",
        "colour",
        "color",
        "DOB",
        "date of birth",
    ]
    uses += ["net", "net", "NET", "nuclear energy treaty"]
    lines = [
        f"We saw the {word} by the {noun} on day {day}."
        for day, word in enumerate(uses)
        for noun in NOUNS[:6]
    ]
    defining = [
        "They measure the gross domestic product (GDP) in spring.",
        "Both sides signed the nuclear energy treaty (NET) in autumn.",
        "Each form asks for the date of birth (DOB) twice.",
    ]
    load(store, {"Main": invented_sentences(30) + lines, "Defining": defining})
    run_default_in(store, include=["gross domestic product", "nuclear energy treaty", "date of birth"])
    accept(store, *PAIRS, ("mouse", "rodent"), ("rodent", "mouse"))
    return store


def accept(store, *pairs):
    query.record_verdicts(
        store, [{"word": one, "neighbour": other, "verdict": "accept"} for one, other in pairs]
    )


@pytest.fixture
def export(store, tmp_path):
    """Return the report of an export, and its rules as the engine is given them."""

    def export(form, **options):
        done = query.export(store, tmp_path / "rules", form=form, **options)
        texts = [file.read_text() for file in done.files]
        if form == "elasticsearch":
            texts = [rule["synonyms"] + "\n" for text in texts for rule in json.loads(text)["synonyms_set"]]
        return done, json.loads(texts[0]) if form == "meilisearch" else "".join(texts)

    return export


def test_our_tokens_are_those_of_lucene(lucene):
    pieces = [*"abZé19   -_.,:;'’\"/+#&@·İΣßЖ½²数のカーกั한क़ि\u0301\xad\u200b\u200d٣٫©😀Ⅷµº", 'צה"ל', "ג' "]
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        tokens = engine_tokens(text)
        assert tokens == lucene.tokens(text), text
        assert engine_tokens(" ".join(tokens)) == tokens  # Elasticsearch cuts a rule's tokens again.


@pytest.mark.parametrize(("form", "chain"), LUCENE_SET_UPS)
def test_an_accepted_pair_fires_in_lucene_or_is_named(site, export, lucene, form, chain):
    done, rules = export(form)
    lucene.load([*TERMS, "f", "g", "ministry", "radio"], rules, chain)
    left_out = {pair: reason for pair, reason in done.left_out.items() if pair in PAIRS}
    assert {pair: left_out[pair] for pair in ACCEPTED if pair in left_out} == {
        ("f#", "fsharp"): engines.MARK,
        ("g++", "gxx"): engines.MARK,
        ("vitamin a", "retinol"): engines.STOP_WORD,
        ("it", "information technology"): engines.STOP_WORD,
    }
    for word, other in PAIRS:
        assert (other in lucene.search(word)) == ((word, other) not in left_out), word
        assert word in lucene.search(word) or word == "it"
    assert all(repr(word) in " ".join(done.notes) for word, _ in left_out)
    assert set(lucene.search("MoJ")) == {"moj", "ministry of justice"}
    assert "gxx" not in lucene.search("g")


def test_only_an_accepted_stop_word_needs_the_stop_filter_to_come_last(site, export, lucene, write):
    done, rules = export("synonyms")
    assert done.left_out["dob", "date of birth"] == engines.INNER_STOP_WORD
    assert "will refuse 'ministry of justice', 'royal society of biology'" in done.notes[-1]
    with pytest.raises(LuceneError, match="position increment"):
        lucene.load(TERMS, rules, ELASTIC_STOPS_FIRST)
    done, rules = export("synonyms", reject=write("no.txt", "moj, ministry of justice\nrsb\n"))
    lucene.load(["gross domestic product"], rules, ELASTIC_STOPS_FIRST)
    assert lucene.search("gdp") and "refuse" not in " ".join(done.notes)
    lucene.load(["date of birth"], export("solr-weighted")[1], SOLR_WEIGHTED)
    assert lucene.search("dob")


@pytest.mark.parametrize("form", ["synonyms", "solr-weighted", "elasticsearch", "meilisearch"])
@pytest.mark.parametrize("is_accepted", [False, True])
def test_an_abbreviation_that_is_mostly_a_word_gets_no_rule(site, export, form, is_accepted):
    if is_accepted:
        accept(site, ("NET", "nuclear energy treaty"))
    done, rules = export(form)
    assert not re.search("nuclear[|.0-9]* energy", str(rules)) and "domestic" in str(rules)
    assert done.left_out["net", "nuclear energy treaty"] == engines.MOSTLY_A_WORD


@pytest.mark.parametrize(
    ("language", "words", "stop_phrase"),
    [("de", ["recht", "zeit"], "recht auf arbeit"), ("es", ["trabajo", "empleo"], "puesto de trabajo")],
)
def test_only_snowballs_stop_words_count_in_other_languages(store, language, words, stop_phrase):
    db.add_space(store, "toy", {words[0]: [1, 0], words[1]: [1, 0.1], stop_phrase: [0, 1], "x": [0.1, 1]})
    store.connection.execute("UPDATE wordstill.space SET language = %s", [language])
    rules = query.synonyms(store, max_rank=1, min_score=0)
    assert rules == {words[0]: [words[1]], words[1]: [words[0]]}
    assert rules.left_out["x", stop_phrase] == engines.INNER_STOP_WORD


@pytest.mark.parametrize("form", ["synonyms", "solr-weighted"])
def test_the_evaluation_scores_a_file_as_lucene_does(site, export, lucene, form):
    rng, words = random.Random(0), [*TERMS, *NOUNS, "mice", "mouse", "rodents", "GDP", "colours", "color"]
    documents = sorted({" ".join(rng.choices(words, k=rng.randint(2, 12))) for _ in range(80)})
    is_plain, connection = form == "synonyms", site.connection
    rules = query.synonyms(site) if is_plain else weighted_rules(find_space(connection))
    text = export(form)[1]
    lucene.load(documents, text, SOLR_WEIGHTED)
    tokens = set(engine_tokens(" ".join([text, *documents]))) - engines._LUCENE_ENGLISH
    stems = {token: token for token in tokens} | find_stems(site.connection, "en", tokens)
    index = Index(list(map(engine_tokens, documents)), stems)
    for text in [
        "two-way radio",
        "transceiver otter",
        "mice",
        "moj",
        "GDP colour",
        "g++ kettle",
        "I/O heron",
    ]:
        found, ours = lucene.search(text), index.score_query(engine_tokens(text), rules.in_lucene())
        assert found and np.allclose([found.get(document, 0) for document in documents], ours, atol=1e-4), (
            text
        )


def test_quoted_phrases_work_in_a_field_without_synonyms(site, export, lucene):
    accept(site, *((noun, f"{noun}{n} kind") for noun in NOUNS[:6] for n in range(4)))
    phrase = " ".join(NOUNS[:6])
    lucene.load([phrase, "the ministry of justice"], export("solr-weighted")[1], SOLR_WEIGHTED)
    with pytest.raises(LuceneError, match="TooManyClauses"):
        lucene.search(phrase, quoted_in="text", slop=1)
    for slop in (0, 1):
        assert list(lucene.search(phrase, quoted_in="exact", slop=slop)) == [phrase]
    assert lucene.search("ministry of justice", quoted_in="exact") and lucene.search("moj")


def test_the_parts_of_a_large_export_work_in_one_filter(site, export, lucene, monkeypatch, caplog):
    form = query.ExportFormat.ELASTICSEARCH
    monkeypatch.setattr("wordstill.query.exports.rule_files.MOST_RULES", 3)
    caplog.set_level("INFO")
    done, rules = export(form)
    assert len(done.files) > 3 and "all the sets in one filter" in caplog.text
    lucene.load(TERMS, rules, ELASTIC)
    assert all(other in lucene.search(word) for word, other in PAIRS - done.left_out.keys())


def test_an_accepted_pair_fires_in_meilisearch_or_is_named(site, export, meilisearch):
    many = [f"zq{number}x" for number in range(52)]
    accept(site, *(("anvil", one) for one in many))
    done, rules = export("meilisearch")
    meilisearch.load([*TERMS, *many, "f", "mice", "date of birth"], rules)
    left_out = {pair: reason for pair, reason in done.left_out.items() if pair in PAIRS}
    assert left_out == {
        ("royal society of biology", "rsb"): engines.TOO_LONG,
        **dict.fromkeys([("st. lucia", "hewanorra"), ("hewanorra", "st. lucia")], engines.HARD_BREAK),
        **dict.fromkeys([("f#", "fsharp"), ("fsharp", "f#")], engines.MARK),
        **dict.fromkeys(
            [("it", "information technology"), ("information technology", "it")], engines.STOP_WORD
        ),
    }
    for word, other in PAIRS:
        assert (other in meilisearch.search(word)) == ((word, other) not in left_out), word
    assert "mice" in meilisearch.search("rodent") and "date of birth" in meilisearch.search("DOB")
    named = {other for (_, other), reason in done.left_out.items() if reason == engines.TOO_MANY}
    assert named and meilisearch.search("anvil") == set(many) - named


def test_meilisearch_gets_the_pairs_that_a_stemmer_would_join(store):
    db.add_space(store, "toy", {"index": [1, 0], "indexing": [1, 0.1], "kettle": [0, 1]})
    distil.judge(store, pairs=0)
    assert query.synonyms(store) == {} and query.synonyms(store, form="meilisearch")["index"] == ["indexing"]


def test_the_command_names_what_is_left_out(site, cli, tmp_path):
    assert "'g++' / 'gxx'" in cli("query", "export", tmp_path / "rules.txt", "--as", "solr-weighted").stderr


def test_vectors_are_found_as_the_corpus_spells_their_words(site, tmp_path):
    query.export(site, tmp_path / "a.vec")
    loaded, keyed = KeyedVectors.load_word2vec_format(tmp_path / "a.vec"), query.keyed_vectors(site)
    for word in ("GDP", "Lisbon"):
        assert np.array_equal(loaded[word], keyed[word.lower()]) and np.array_equal(keyed[word], loaded[word])
    assert "Mice" in keyed and "Mice" not in loaded and "Zebra" not in keyed
    assert "gdp" not in dict(keyed.most_similar("GDP", topn=100))
