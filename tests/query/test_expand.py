"""`wordstill.expand` and `wordstill.websearch`, as stand-ins for PostgreSQL's own parsers of a search."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from templates import template

from support import NOUNS, blocks, column, invented_sentences, load, plain_weights
from wordstill import db, distil, query
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE

PLAIN = {"expand": "plainto_tsquery", "websearch": "websearch_to_tsquery"}
DEFINED = {
    "TOU": "time-of-use tariff",
    "WAL": "write-ahead log",
    "HAV": "hepatitis A virus",
    "WHO": "World Health Organization",
    "RAT": "rapid antigen test",
}
WORDS = ["colour", "color", "centre", "center", "mouse", "mice", "doorbell", "notable", "table", "rat"]
ACCEPTED = [
    ("b-cell", "b cell"),
    ("t-cell", "t cell"),
    ("retinol", "vitamin a"),
    ("add-on", "add_on"),
    ("cpp", "c++"),
    ("sus", "saúde pública"),
    ("it", "information technology"),
    ("car", "auto"),
]


@template
def judged(store):
    uses = [*DEFINED, *DEFINED.values(), *WORDS, "rat", "rat", "no"]
    lines = [f"We saw the {word} by the {noun} on that day." for word in uses for noun in NOUNS[:5]]
    lines += [f"They speak of the {long} ({short}) here." for short, long in DEFINED.items()]
    load(store, invented_sentences(20) + lines)
    distil.baseline(store, "counts", name="articles", words=[*DEFINED, *DEFINED.values(), *WORDS, *NOUNS])
    with plain_weights():
        distil.judge(store, pairs=0)
    both_ways = [*ACCEPTED, *map(reversed, ACCEPTED)]
    query.record_verdicts(store, [{"word": a, "neighbour": b, "verdict": "accept"} for a, b in both_ways])
    return store


def parsed(store, text, function="expand", config="english"):
    return column(store, f"SELECT wordstill.{function}(%s, %s::regconfig)::text", text, config)[0]


def finds(store, text, document, function="expand", config="english"):
    asked = "SELECT to_tsvector(%s::regconfig, %s) @@ %s::tsquery"
    return column(store, asked, config, document, parsed(store, text, function, config))[0]


def check(store, function, cases, config="english"):
    """Each case is a search, a text that it must find, and one that it must not."""
    found = [[finds(store, text, one, function, config) for one in documents] for text, *documents in cases]
    assert [case for case, own in zip(cases, found, strict=True) if own != [True, False]] == []


@pytest.mark.parametrize("function", PLAIN)
def test_a_name_that_loses_a_stop_word_or_a_mark_is_not_let_through(judged, function):
    cases = [
        ("T-cell", "a T-cell", "a cell"),
        ("B-cell", "a B cell", "a cell"),
        ("retinol", "retinol", "vitamin D"),
        ("vitamin A", "retinol", "zinc"),
        ("add-on", "an add-on", "add salt"),
        ("HAV", "HAV", "hepatitis B virus"),
        ("hepatitis A virus", "HAV", "hepatitis"),
        ("cpp", "cpp", "plan C"),
        ("TOU", "a time of use tariff", "a tariff for the use of time"),
    ]
    check(judged, function, cases)
    assert finds(judged, "retinol", "vitamin A", function, "simple")


@pytest.mark.parametrize("function", PLAIN)
def test_a_term_is_found_whatever_its_hyphens_spaces_and_accents(judged, function):
    cases = [
        ("time of use tariff", "the TOU", "a tariff"),
        ("write ahead log", "the WAL", "a log"),
        ("red door bell", "a red doorbell", "a doorbell"),
        ("no table", "no table", "notable"),
    ]
    check(judged, function, cases)
    judged.connection.execute(
        "CREATE EXTENSION unaccent; CREATE TEXT SEARCH CONFIGURATION bare (COPY = portuguese);"
        "ALTER TEXT SEARCH CONFIGURATION bare ALTER MAPPING FOR word WITH unaccent, portuguese_stem"
    )
    check(judged, function, [("saude publica", "o SUS", "saúde"), ("SUS", "saude publica", "saúde")], "bare")


def test_terms_are_looked_up_through_their_indexes(judged):
    judged.connection.execute("SET enable_seqscan = off")
    plan = column(
        judged, """EXPLAIN SELECT * FROM wordstill.spellings_of(1, 'x') WHERE key = 'wal' COLLATE "C" """
    )
    assert len([line for line in plan if re.search(r"Index Cond: .*regexp_replace", line)]) == 3


@pytest.mark.parametrize("function", PLAIN)
def test_what_postgresql_takes_for_one_token_stays_whole(judged, function):
    tokens = ["QZ-77C/4", "example.org/a/b?c=1", "/var/lib/x.conf", "ada@example.org", "1.2.3"]
    cases = [(f"{one} WAL", f"{one} has a write-ahead log", "a write-ahead log") for one in tokens]
    check(judged, function, cases)
    assert parsed(judged, "/srv/wal/colour", function) == "'/srv/wal/colour'"


def test_only_other_names_filter_and_neighbours_are_left_for_ranking(store):
    db.add_space(
        store, "toy", {word: [1, 0.01 * n] for n, word in enumerate(["skiff", "punt", "yawl", "oar"])}
    )
    distil.judge(store, pairs=0)
    store.connection.execute(
        "UPDATE wordstill.judged_entry SET neighbours = '{punt,yawl,oar}', confidences = %s",
        [[DEFAULT_MIN_CONFIDENCE, DEFAULT_MIN_CONFIDENCE - 0.01, 1.0]],
    )
    store.connection.execute(
        """UPDATE wordstill.expansion_entry SET expansions = '{skiff,oar,yawl,skiffle,punt}',
            weights = '{1,1,1,1,0.3}', relations = '{NULL,related,synonym,family,synonym}'
        WHERE word = 'skiff'"""
    )
    assert parsed(store, "skiff") == "'skiff' | 'punt'" and len(query.expansions(store, "skiff")) == 5
    query.record_verdicts(store, [{"word": "skiff", "neighbour": "yawl", "verdict": "accept"}])
    query.record_verdicts(store, [{"word": "skiff", "neighbour": "punt", "verdict": "reject"}])
    assert parsed(store, "skiff") == "'skiff' | 'yawl'"


def test_repeats_are_merged(judged):
    for function in PLAIN:
        assert parsed(judged, "WAL colour " * 180, function) == parsed(judged, "WAL colour", function)
    once = parsed(judged, "WAL -car", "websearch")
    assert parsed(judged, " or ".join(["WAL -car -car"] * 100), "websearch") == once
    assert "|" not in parsed(judged, f'"{"WAL colour " * 180}"', "websearch")


def test_websearch_has_quotes_or_and_minus(judged):
    cases = [
        ('"WAL file"', "a write-ahead log file", "a file of the write-ahead log"),
        ('"big write-ahead log file"', "a big WAL file", "a big file, and a WAL"),
        ('"colour centre"', "the color center", "the center color"),
        ('"mouse of the colour"', "mice of that color", "mice color"),
        ('"add-on car"', "an add-on auto", "add my auto"),
        ("red WAL or blue car", "a blue auto", "a red auto"),
        ("otter -car", "an otter", "an otter in an auto"),
        ('otter -"write-ahead log"', "an otter on a log", "an otter in the WAL"),
        ("car -auto", "a car", "a car, or an auto"),
        ('WAL -"write-ahead log"', "the WAL", "the WAL, a write-ahead log"),
        ("write ahead -log", "write ahead", "the WAL"),
        ("red write-ahead log or blue log", "a red WAL", "a blue WAL"),
        ("WHO or car", "the World Health Organization", "the world"),
        ("-" * 80 + " car", "an auto", "an otter"),
    ]
    check(judged, "websearch", cases)
    assert query.websearch(judged, "car -otter\0", "english") == "( 'car' | 'auto' ) & !'otter'"
    with pytest.raises(db.InputError, match="klingon"):
        query.websearch(judged, "car", "klingon")


def test_an_abbreviation_that_is_spelt_like_a_word_expands_only_in_capitals(judged, tmp_path):
    def names(text):
        return {row["expansion"] for row in query.expansions(judged, text) if row["weight"] == 1}

    for short, long in [
        ("WHO", "world health organization"),
        ("RAT", "rapid antigen test"),
        ("IT", "information technology"),
    ]:
        assert long in names(short) - names(short.lower()) - names(short.title())
        assert finds(judged, short, long) and not finds(judged, short.lower(), long)
    assert finds(judged, "WHO advice", "some advice") and "'health'" in parsed(judged, "WHO advice")
    assert not finds(judged, "rapid antigen test", "a rat")
    assert not finds(judged, "information technology", "it rains", config="simple")
    assert "rat" not in query.synonyms(judged)
    query.export(judged, tmp_path / "rules.txt", form="solr-weighted")
    rules = dict(
        line.split(" => ") for line in (tmp_path / "rules.txt").read_text().splitlines() if "=>" in line
    )
    assert "wal" in rules and "antigen" not in rules.get("rat", "") and not {"who", "it"} & rules.keys()
    query.record_verdicts(judged, [{"word": "WHO", "neighbour": DEFINED["WHO"], "verdict": "reject"}])
    assert names("WHO") == {"WHO"}


MARKS = [*"'\\&|!()<->:*/@.,\n\x01é", *' -"' * 4, " or ", " OR ", "the ", "<b>", "a\\b", "o'neil", "3.5"]
UNKNOWN = ["zebra ", "quagga", "okapi-like ", "Yaks "]
KNOWN = [
    "WAL ",
    "write-ahead log ",
    "write ",
    "log",
    "colour ",
    "color",
    "mice ",
    "WHO ",
    "c++",
    "T cell ",
    "car ",
]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=10).map("".join)


@pytest.mark.parametrize("function", PLAIN)
def test_random_text_parses_as_in_postgresql_and_loses_no_match(judged, function):
    plain = f"{PLAIN[function]}('english', %(text)s)"
    ours = f"wordstill.{function}(%(text)s, 'english')"
    indexed = "to_tsvector('english', %(own)s) AS words"

    def ask(statement, **values):
        return judged.connection.execute(statement, values).fetchone()

    @settings(max_examples=40, derandomize=True, deadline=None)
    @given(texts(MARKS + UNKNOWN * 3), texts(MARKS + (UNKNOWN + KNOWN) * 3), texts(UNKNOWN + KNOWN))
    def check_texts(unknown, text, other):
        assert ask(f"SELECT {plain} = {ours}", text=unknown) == (True,)
        # With a term that has no other name, the query is taken apart and put together again.
        same = f"SELECT (words @@ {plain}) = (words @@ {ours}) FROM {indexed}"
        for own in (unknown, other, f"doorbell {unknown}", f"doorbell {other}"):
            assert ask(same, text=f"doorbell {unknown}", own=own) == (True,)
        kept = f"SELECT words @@ {ours}, words @@ {plain}, {plain}::text FROM {indexed}"
        for own in (text, f"{other} {text}", other):
            is_found, is_plain_match, written = ask(kept, text=text, own=own)
            assert is_found or not is_plain_match or "!" in written

    check_texts()


def test_the_documented_vector_search_fills_a_filtered_page_and_finds_nothing_for_unknown_words(judged):
    (search,) = re.findall(
        r"(SET hnsw.*?;)(.*?;)", "".join(blocks("reference/expansions.md", "sql")), re.DOTALL
    )
    width = query.spaces(judged)[0]["dimensions"]
    judged.connection.execute(
        f"""CREATE TABLE article AS
        SELECT row_number() OVER (ORDER BY sentence_id) AS id, '' AS title,
               wordstill.embed(text)::halfvec({width}) AS embedding FROM wordstill.sentences;
        CREATE INDEX ON article USING hnsw (embedding halfvec_cosine_ops);
        SET enable_seqscan = off; {search[0]}"""
    )
    filtered = search[1].replace("-- Add", "AND id IN (1, 2, 3) --")
    assert sorted(column(judged, filtered.replace("river boats", "doorbell"))) == [1, 2, 3]
    assert column(judged, filtered.replace("river boats", "zebra")) == []


def test_every_expansion_is_tried_for_sentences_that_only_it_finds(judged):
    accepted = [{"word": "doorbell", "neighbour": noun, "verdict": "accept"} for noun in NOUNS[:10]]
    query.record_verdicts(judged, accepted)
    found = query.found_by_expansions(judged, "doorbell <zebra>")
    assert {row["sentence"][row["start"] : row["end"]] for row in found} >= set(NOUNS[:10])
