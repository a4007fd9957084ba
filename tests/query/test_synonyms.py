import pytest

from wordstill import db, query
from wordstill.query.exports.solr import format_rule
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
    assert list(read_verdicts(write("a.txt", rule)).pairs) == [
        ("#1", "1,500"),
        ("#1", "a=>b"),
        ("#1", "c\\d"),
    ]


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


@pytest.mark.parametrize(
    ("accepted", "rejected", "message"),
    [
        ("car, cab", "\nCab => car", r"'cab' => 'car' is accepted on line 1 of .*yes.* line 2 of .*no.txt"),
        ("car => cab", "cab", "'car' => 'cab' is accepted"),
        ("car", "", "'car' stands alone on line 1"),
        ("plus, +", "", "no letter or digit"),
        ("a => b => c", "", "several =>"),
        ("car\tvan\tchecked", "", "more than a pair: 'checked'"),
        ('"car\nlorry",cab', "", "quotation mark on line 1"),
        ("car =>", "", "One side of => is empty"),
        ("word,synonym,ok\ncar,cab,yes\nship,cab,no", "", "holds both verdicts"),
    ],
)
def test_faulty_verdicts_are_named(dial, store, write, accepted, rejected, message):
    with pytest.raises(db.InputError, match=message):
        query.synonyms(store, accept=write("yes.txt", accepted), reject=write("no.txt", rejected))


@pytest.mark.parametrize(
    "content",
    [
        "car,auto\nsea otter,kalan\ncab\n",
        "cab\r\n\r\nCar\tauto\t0.9\r\nsea otter\tkalan\t0.8".encode("utf-16"),
        'sep=;\n"car";"auto";0,9\nsea otter;kalan;\ncab;;\n',
        "Checked in May\n\nword,rank,neighbour,score\ncar,1,auto,0.9\nsea otter,1,kalan,0.8\ncab,,,\n",
        "#;Synonym;Term\n1;auto;car\n2;kalan;sea otter\n3;;cab\n",
        '# a note, with commas\ncar => car, auto\n"auto => auto, car",\nkalan, sea otter\ncab\n',
    ],
)
def test_verdicts_are_read_as_people_save_them(write, content):
    verdicts = read_verdicts(write("verdicts.csv", content))
    pairs = {("car", "auto"), ("auto", "car"), ("sea otter", "kalan"), ("kalan", "sea otter")}
    assert (set(verdicts.pairs), list(verdicts.words)) == (pairs, ["cab"])
