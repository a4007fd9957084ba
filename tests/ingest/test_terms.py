import pytest

from support import load
from wordstill import db, query
from wordstill.db.corpora import find_corpus
from wordstill.ingest.words.terms import find_terms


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
