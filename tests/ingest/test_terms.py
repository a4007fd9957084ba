import pytest

from support import load
from wordstill import db, query
from wordstill.db.corpora import find_corpus
from wordstill.ingest.terms.matching import find_terms


def spans(store, word, n=50):
    return [row["sentence"][row["start"] : row["end"]] for row in query.mentions(store, word, n)]


def test_only_whole_tokens_match(store):
    load(store, ["The party started early.", "Modern art pleases.", "A state-of-the-art mill."])
    assert [row["sentence"] for row in query.mentions(store, "art")] == ["Modern art pleases."]


def test_english_plurals_count_as_the_singular(store):
    folded = {"bananas": "banana", "boxes": "box", "houses": "house", "cities": "city", "movies": "movie"}
    folded |= {"mice": "mouse", "leaves": "leaf", "planes": "plane", "buses": "bus"}
    apart = {"news": "new", "glass": "glas", "its": "it", "physics": "physic", "does": "doe"}
    words = [*folded, *folded.values(), *apart, *apart.values(), "plan", "leave", "Adams", "Adam"]
    load(store, [f"We saw {word} there." for word in words])
    terms = find_terms(store.connection, find_corpus(store.connection), words)
    assert {word: term.text for word, term in terms.items() if word != term.text} == folded
    assert sorted(spans(store, "banana")) == ["banana", "bananas"]


def test_a_singular_finds_its_plural_even_if_it_never_occurs(store):
    load(store, ["We grow cherries in Paris."])
    assert spans(store, "cherry") == ["cherries"]
    with pytest.raises(db.NotFound):
        spans(store, "pari")


def test_other_languages_have_no_english_plurals(store):
    load(store, ["Das Auto fährt.", "Die Autos fahren."], language="de")
    assert spans(store, "auto") == ["Auto"]


def test_the_ordinary_case_comes_first(store):
    company = [f"Apple Inc. sold {n} phones." for n in range(10)] + [
        f"She joined Apple in {n}." for n in range(10)
    ]
    load(
        store,
        [
            *company,
            "An apple fell.",
            "Unlike Apple, we sell apples.",
            "He left Paris.",
            "He left PARIS.",
            "In Paris it rains.",
        ],
    )
    assert sorted(spans(store, "Apple", 2)) == ["apple", "apples"]
    assert len(spans(store, "apple")) == 22
    assert spans(store, "paris") == ["Paris", "Paris", "PARIS"]


def test_a_capital_that_opens_a_sentence_is_ordinary(store):
    load(store, ["Otters swim well.", "We saw an otter.", "We saw one otter.", "They sail on Otter Lake."])
    assert sorted(spans(store, "otter", 3)) == ["Otters", "otter", "otter"]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("ice  Cream", ["Ice cream", "ice creams"]),
        ("new york", ["New York"]),
        ("C++", ["C++"]),
        ("c", ["C"]),
        ("X-ray", ["X-rays"]),
        (".NET", [".NET"]),
        ("harbour", ["harbour"]),
    ],
)
def test_phrases_and_odd_terms(store, term, expected):
    lines = [
        "Ice cream melts.",
        "Ice, cream and two ice creams.",
        "The cream ice is new.",
        "York is not New York.",
    ]
    load(
        store,
        [
            *lines,
            "We write C++ for .NET here.",
            "We write C too.",
            "Two X-rays show a net.",
            "İzmir has a harbour.",
        ],
    )
    assert sorted(spans(store, term)) == expected


def test_a_name_that_looks_like_a_plural_is_a_word_of_its_own(store):
    names = ["The driver needs Windows now.", "Most staff run Windows.", "We use Microsoft Windows."]
    load(
        store, [*names, "Close the window.", "The windows are open.", "She met Bill Gates.", "Shut the gate."]
    )
    assert sorted(spans(store, "window")) == ["window", "windows"]
    assert spans(store, "windows") == ["Windows"] * 3
    assert spans(store, "microsoft windows") == ["Microsoft Windows"]
    assert spans(store, "gate") == ["gate"]
    counted = "SELECT word, frequency FROM wordstill.words WHERE word LIKE 'window%' AND is_content"
    assert dict(store.connection.execute(counted).fetchall()) == {"window": 2, "windows": 3}


@pytest.mark.parametrize(
    "lines",
    [
        ["Pages crashes on start.", "Pages is slow today.", "We write with Pages now."],
        ["Install Pages", "Open in Pages", "Pages setup"],
        ["We have Word, Pages and Vim.", "Pages is slow.", "Pages hangs."],
    ],
)
def test_a_name_that_always_has_its_capital_needs_no_sentences_to_show_it(store, lines):
    load(store, [*lines, "Turn the page.", "Page two is torn."])
    assert sorted(spans(store, "page")) == ["Page", "page"]
    assert spans(store, "pages") == ["Pages"] * 3


def test_a_rare_name_is_found_by_its_capital(store):
    load(store, ["We heard the Doors play.", "Two doors creak.", "All doors shut.", "One door sticks."])
    assert sorted(spans(store, "doors")) == ["door", "doors", "doors"]
    assert spans(store, "Doors") == ["Doors"]


def test_a_name_is_left_out_where_the_singular_never_occurs(store):
    load(store, ["Most staff run Windows.", "The windows are open."])
    assert spans(store, "window") == ["windows"]


def test_a_capital_that_has_another_cause_makes_no_name(store):
    plurals = ["Otters swim well.", "How to Feed Otters", "Living with Otters", 'He said: "Otters bite."']
    others = ["We saw an otter.", "Two otters dive.", "We met Romans.", "We met a Roman.", "It has CPUs."]
    load(store, [*plurals, *others, "It has a cpu.", "It has cpus."])
    assert [len(spans(store, word)) for word in ("otter", "roman", "cpu")] == [6, 2, 3]


def test_a_name_with_a_sign_in_it_is_found_in_any_case(store):
    load(store, ["She joined AT&T Labs.", "We moved to .NET then.", "He mended his net."])
    assert [spans(store, word) for word in ("at&t", "at&t labs", "net")] == [["AT&T"], ["AT&T Labs"], ["net"]]
