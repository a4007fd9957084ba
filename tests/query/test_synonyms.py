import pytest

from wordstill import query
from wordstill.query.exports.rule_files import format_rule
from wordstill.query.review.files import read_verdicts

DEFAULT = {"auto": ["car"], "boat": ["ship"], "car": ["auto"], "ship": ["boat"]}


def test_the_default_floor_is_the_median_best_score(dial, reader):
    # The nearest words lie 5, 5, 10, 10, 15 and 75 degrees away, so the minimum score is the cosine of 10.
    assert query.synonyms(reader) == DEFAULT


def test_rank_score_and_mutuality_are_options(dial, store):
    assert query.synonyms(store, min_score=0.99) == {"boat": ["ship"], "ship": ["boat"]}
    assert query.synonyms(store, min_score=0.95)["auto"] == ["cab", "car"]
    assert query.synonyms(store, max_rank=1, min_score=0) == DEFAULT
    one_way = {"cab": ["auto"], "sea otter": ["boat"]}
    assert query.synonyms(store, max_rank=1, min_score=0, mutual=False) == DEFAULT | one_way


def test_a_fused_score_must_reach_the_floor_both_ways(add_fused, store):
    add_fused("fused", {"car": {"auto": 30}, "auto": {"car": 30}, "ship": {"boat": 30}, "boat": {"ship": 2}})
    assert query.synonyms(store) == {"auto": ["car"], "car": ["auto"]}


def test_terms_that_an_analyser_would_drop_are_left_out(add_fused, store):
    terms = [
        "?!",
        "the",
        "bank of england",
        "c++",
        "½",
        "²",
        "WORD",
        "1,500",
        "x-ray",
        "café",
        "index-only scan",
    ]
    add_fused("fused", {"word": dict.fromkeys(terms, 1)} | {term: {"word": 1} for term in terms})
    rules = query.synonyms(store, max_rank=20)
    assert rules == {"word": sorted(terms[7:])} | {term: ["word"] for term in terms[7:]}


@pytest.mark.parametrize("phrase", ["sea otter", "sea otters"])
def test_a_phrase_is_no_synonym_of_its_own_word(add_fused, store, phrase):
    entries = {phrase: {"otter": 1, "kalan": 1}, "otter": {phrase: 1}, "kalan": {phrase: 1}}
    add_fused("fused", entries)
    assert query.synonyms(store) == {"kalan": [phrase], phrase: ["kalan"]}


def test_rules_are_escaped_and_read_back(write):
    rule = format_rule("#1", ["1,500", "a=>b", "c\\d"])
    assert rule == r"\#1 => \#1, 1\,500, a\=>b, c\\d"
    assert [one.neighbour for one in read_verdicts(write("a.txt", rule))] == ["1,500", "a=>b", "c\\d"]


def test_verdicts_overrule_the_space(dial, cli, write, tmp_path):
    accept, reject = write("yes.txt", "Car => lorry\nTV, telly\n"), write("no.txt", "ship\nauto => car\n")
    cli("query", "export", tmp_path / "my-synonyms.txt", "--accept", accept, "--reject", reject)
    assert (tmp_path / "my-synonyms.txt").read_text() == (
        "car => car, auto, lorry\ntelly => telly, tv\ntv => tv, telly\n"
    )


def test_a_rejected_plural_counts_and_an_unknown_word_is_reported(dial, store, write, caplog):
    store.connection.execute(
        "INSERT INTO wordstill.space_alias SELECT id, 'cars', 'car' FROM wordstill.space"
    )
    rules = query.synonyms(store, reject=write("no.txt", "auto, cars\nship boat\n"))
    assert list(rules) == ["boat", "ship"] and "not in dial: 'ship boat'" in caplog.text
