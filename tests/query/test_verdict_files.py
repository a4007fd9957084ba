"""Files of verdicts: how they are read, what is refused, and the guard on formulas."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import load
from wordstill import db, distil, ingest, query
from wordstill.db.console.output import csv_text, unguarded, write_csv
from wordstill.ingest.files.word_lists import read_words
from wordstill.query.review.files import read_verdicts, verdict_lines


@pytest.fixture
def read(write):
    """Return a file's verdicts as {(word, neighbour): (verdict, relation)}."""

    def read_file(content, kind="accept", name="verdicts.csv"):
        return {one[:2]: one[2:4] for one in read_verdicts(write(name, content), kind)}

    return read_file


def stored(store, space=None):
    return {tuple(row.values())[:4] for row in query.verdicts(store, space=space)}


@pytest.mark.parametrize(
    "content",
    [
        "car,auto\nsea otter,kalan\ncab\n",
        "cab\r\n\r\ncar\tauto\t0.9\r\nsea otter\tkalan\t0.8".encode("utf-16"),
        'sep=;\n"car";"auto";0,9\nsea otter;kalan;\ncab;;\n',
        "Checked in May\n\nword,rank,neighbour,score\ncar,1,auto,0.9\nsea otter,1,kalan,0.8\ncab,,,\n",
        "#;Synonym;Term\n1;auto;car\n2;kalan;sea otter\n3;;cab\n",
        ",word,synonym,note\n0,car,auto,sure\n1,sea otter,kalan,\n2,cab,,too vague\n",
        '# a note, with commas\ncar => car, auto\n"auto => auto, car",\nkalan, sea otter\ncab\n',
        "car, auto  # too loose, I think\nsea otter, kalan #rare\ncab # everywhere\n",
        "word,synonym\ncar,auto # too loose\nsea otter,kalan\ncab\n",
        "- car, auto\n* sea otter, kalan\n• cab\n",
        "1. car, auto\n2) sea otter, kalan\n(10) cab\n",
        "a) car, auto\n(B) sea otter, kalan\niii) cab\n",
        "car -> auto\nauto → car\nsea otter <-> kalan\ncab\n",
    ],
)
def test_verdicts_are_read_as_people_save_them(read, content):
    pairs = {("car", "auto"), ("auto", "car"), ("sea otter", "kalan"), ("kalan", "sea otter"), ("cab", "")}
    assert read(content, "reject") == dict.fromkeys(pairs, ("reject", None))


@pytest.mark.parametrize("term", ["c#", "issue #5", "#tag", "-v", "802.11 radio", "ptr->next", "1.5 inch"])
def test_a_term_like_a_remark_stays_whole(read, term):
    assert set(read(f"cab, {term}\n", name="a.txt")) == {("cab", term), (term, "cab")}


@pytest.mark.parametrize("marks", ["1 0", "yes ", "x ", "keep wrong", "Reject Reject"])
def test_a_column_that_is_not_understood_is_refused_by_name(read, marks):
    with pytest.raises(db.InputError, match="The column 'checked' of"):
        read("word,synonym,Checked\nsofa,couch,{}\nhot,cold,{}\n".format(*marks.split(" ")))


@pytest.mark.parametrize("kind", ["accept", "reject"])
def test_a_row_has_its_own_verdict(read, kind):
    found = read("word,synonym,verdict\nsofa,couch,Yes\nhot,cold,rejected\ncouch,sofa,0\n", kind)
    assert {pair for pair in found if found[pair][0] == "accept"} == {("sofa", "couch")} and len(found) == 4


def test_relations_load_as_given(read):
    table = "word,neighbour,relation\nseat,sofa,Narrower\nhot,cold,contrast\nsofa,couch,synonym\ntv,telly,\n"
    assert read(table) == {
        ("seat", "sofa"): ("accept", "narrower"),
        ("sofa", "seat"): ("reject", "broader"),
        **dict.fromkeys([("hot", "cold"), ("cold", "hot")], ("reject", "contrast")),
        **dict.fromkeys([("sofa", "couch"), ("couch", "sofa")], ("accept", "synonym")),
        **dict.fromkeys([("tv", "telly"), ("telly", "tv")], ("accept", None)),
    }
    rejected = read(table, "reject")
    assert (rejected["seat", "sofa"], rejected["sofa", "couch"]) == (("reject", "narrower"), ("reject", None))


def test_a_relation_reaches_the_store_and_the_export(dial, store, write):
    table = write("a.csv", "word,neighbour,relation\ncar,cab,narrower\nship,boat,contrast\n")
    rules = {"auto": ["car"], "car": ["auto", "cab"]}
    assert query.synonyms(store, accept=table) == rules and not stored(store)
    query.load_verdicts(store, accept=table)
    assert query.synonyms(store) == rules
    assert [query.thesaurus(store, word, 1)[0]["relation"] for word in ("car", "ship")] == [
        "narrower",
        "contrast",
    ]


@pytest.mark.parametrize(
    ("accepted", "rejected", "message"),
    [
        ("car, cab", "\nCab => car", r"'Cab' => 'car' is rejected on line 2 of .*no.txt and .* 1 of .*yes"),
        ("car => cab", "cab", "'car' => 'cab' is accepted"),
        ("car", "", "'car' stands alone on line 1"),
        ("", "word,synonym\n,cab", "'cab' stands alone on line 2"),
        ("a => b => c", "", "one =>.* line 1"),
        ("\ncar =>", "", "terms on each side.* line 2"),
        ("car\tvan\tchecked", "", "more than a pair on line 1 .*'checked'"),
        ("car, van, 1\nhot, cold, 0", "", "more than a pair on line 1 .*'1'"),
        ("car, van, narrower", "", "more than a pair"),
        ('"car\nlorry",cab', "", "quotation mark on line 1"),
        ("word,synonym,verdict\ncar,cab,yes\nship,cab,", "", "The verdict on line 3"),
        ("word,synonym,relation\ncar,cab,twin", "", "The relation on line 2 .*'twin'"),
        ("word,synonym,relation\ncar,cab,narrower\ncab,car,narrower", "", "line 2 .* be broader.* line 3"),
        ('word,synonym\ncar,"cab, taxi"', "", "'cab, taxi' on line 2 .* is not one term"),
        ("", "".join(verdict_lines([("car", "cab")], [], "accept")), "lists verdicts to accept"),
    ],
)
def test_faulty_verdicts_are_named(dial, store, write, accepted, rejected, message):
    for attempt in (query.synonyms, query.load_verdicts):
        with pytest.raises(db.InputError, match=message):
            attempt(store, accept=write("yes.txt", accepted), reject=write("no.txt", rejected))


def test_a_rejected_term_that_the_space_lacks_draws_a_warning(dial, store, write, caplog):
    query.load_verdicts(store, reject=write("no.txt", "car, cab\nship / boat\n"))
    assert "not in dial: 'ship / boat' on line 2 of" in caplog.text and "'cab' on" not in caplog.text


def test_a_cell_with_a_comma_is_one_term_if_the_space_has_it(store, write):
    db.add_space(store, "toy", {"dc": [1, 0], "washington, d.c.": [0, 1]})
    query.load_verdicts(store, accept=write("a.csv", 'word,synonym\ndc,"Washington, D.C."\nk,"1,000"'))
    assert {("dc", "washington, d.c."), ("k", "1,000")} < {one[:2] for one in stored(store)}


def test_a_listing_loads_back_whole(store, cli, write):
    for name in ("first", "second", "third"):
        db.add_space(store, name, {"car": [1, 0], "cab": [1, 1]})
    given = [("car", "cab", "accept", "narrower"), ("cab", "car", "reject", "synonym")]
    given += [(term, "ship", "accept", None) for term in ("=sum(a1)", "'-x", "#1", "- a # b", 'a => b, "c"')]
    rows = [dict(zip(["word", "neighbour", "verdict", "relation"], one, strict=True)) for one in given]
    query.record_verdicts(store, rows, space="first")
    query.record_verdicts(store, [{"word": "ship", "verdict": "reject"}], space="first")
    listing = cli("query", "verdicts", "--space", "first", "--format", "csv").stdout
    assert not query.load_verdicts(store, space="second", accept=write("all.csv", listing)).reversed
    assert stored(store, "second") == stored(store, "first") == {*given, ("ship", None, "reject", None)}
    edited = write("edited.csv", listing.replace("accept,narrower", "no,narrower"))
    query.load_verdicts(store, space="third", accept=edited, reject=edited)
    assert stored(store, "third") - stored(store, "first") == {("car", "cab", "reject", "narrower")}


def test_terms_are_folded_in_the_spaces_language(store, write):
    load(
        store,
        ["Irmak boyunca ılık bir rüzgar esti.", "Bu nehir ve o ırmak ilik gibi ılık akar."] * 3,
        language="tr",
    )
    distil.baseline(store, "counts", name="main", min_count=1)
    pairs = write("yes.txt", "Irmak => NEHİR\nILIK => ilik\n")
    rules = query.synonyms(store, accept=pairs, min_score=2)
    query.load_verdicts(store, accept=pairs)
    assert {one[:2] for one in stored(store)} == {("ırmak", "nehir"), ("ılık", "ilik")}
    assert query.synonyms(store, min_score=2) == rules == {"ılık": ["ilik"], "ırmak": ["nehir"]}


@given(st.text("'=+-@\ta1 "))
def test_the_guard_stops_any_formula_and_comes_off_exactly(text):
    assert not csv_text(text).startswith(tuple("=+-@\t")) and unguarded(csv_text(text)) == text


@pytest.mark.parametrize("columns", [["word", "id"], ["word"], ["id"]])
def test_our_readers_take_the_guard_off(write, columns):
    terms = ["=cmd()", "-v", "'+1", "'tis"]
    write_csv(text := io.StringIO(), [{"word": term, "id": term} for term in terms], columns)
    for name, reader in [("word", read_words), ("id", ingest.read_ids)]:
        assert name not in columns or reader(write("list.csv", text.getvalue())) == terms


def test_a_typed_formula_is_guarded_in_the_export_which_loads_back(dial, store, write, tmp_path):
    query.load_verdicts(store, accept=write("yes.txt", "car, @SUM(B1:B2)"))
    query.export(store, file := tmp_path / "all.csv", k=1)
    rows = list(csv.reader(file.read_text().splitlines()))
    assert rows[1] == ["car", "1", "'@sum(b1:b2)", "", "synonym", "1.0"]
    assert rows[-1][:3] == ["'@sum(b1:b2)", "1", "car"]
    assert ("@sum(b1:b2)", "car") in {one[:2] for one in read_verdicts(file)}
