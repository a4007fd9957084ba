"""What spelling, heads, patterns and WordNet say of pairs of words."""

import numpy as np
import pytest

from support import load
from wordstill.db.corpora import CURRENT_RULES, find_corpus
from wordstill.distil.relations.heads import Heads
from wordstill.distil.relations.is_a import is_a_links
from wordstill.distil.relations.pairs import Pairs
from wordstill.distil.relations.spelling import Spellings
from wordstill.distil.relations.usage import Usage
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.text.tokens import tokeniser

BOTH_WAYS = Pairs(np.array([0, 1]), np.array([1, 0]))


def linked(links, words):
    pairs = Pairs.of(links)
    return {
        (words[first], words[second]): value
        for first, second, value in zip(pairs.first, pairs.second, pairs.values_in(links), strict=True)
    }


def spellings(store, *words, language="en"):
    return Spellings(store.connection, [[word] for word in words], tokeniser(language, CURRENT_RULES))


@pytest.mark.parametrize(
    ("first", "second", "test", "holds"),
    [
        ("colour", "color", "are_variants", True),
        ("tumour necrosis", "tumor-necrosis", "are_variants", True),
        ("time stamp", "timestamp", "are_variants", True),
        ("haemoglobin", "hemoglobin", "are_variants", True),
        ("four", "for", "are_variants", False),
        ("1.5", "15", "are_variants", False),
        ("index", "indexing", "are_family", True),
        ("row", "row_number", "are_family", True),
        ("table rows", "row", "are_family", True),
        ("rate of interest", "interest rate", "are_family", True),
        ("row", "arrow", "are_family", False),
        ("primary key", "foreign key", "are_family", False),
        ("ipv4", "ipv6", "differ_in_number", True),
        ("int", "int4", "differ_in_number", False),
        ("record type", "type record", "differ_in_roles", True),
        ("referenced table", "referencing table", "differ_in_roles", True),
        ("query optimizer", "query optimization", "differ_in_roles", True),
        ("array_position", "array_positions", "are_identifiers", True),
        ("core.editor", "core.pager", "are_identifiers", True),
        ("u.s.", "u.s.a.", "are_identifiers", False),
        ("work_mem", "work memory", "are_identifiers", False),
        ("log_file", "log_file parameter", "are_identifiers", False),
        ("rate of interest", "interest rate", "differ_in_roles", False),
        ("data center", "data centre", "differ_in_roles", False),
    ],
)
def test_spelling(store, first, second, test, holds):
    assert getattr(spellings(store, first, second), test)(BOTH_WAYS).tolist() == [holds, holds]


def test_an_old_german_spelling_is_a_variant(store):
    assert spellings(store, "ausschuß", "ausschuss", language="de").are_variants(BOTH_WAYS).all()


@pytest.mark.parametrize(
    ("first", "second", "kinds"),
    [
        ("non-null", "null", ["negation"]),
        ("valid", "invalid", ["weak negation"]),
        ("disable", "enable", ["opposed prefixes"]),
        ("in-memory", "memory", []),
    ],
)
def test_prefixes_that_may_negate(store, first, second, kinds):
    negations = spellings(store, first, second).negations
    assert [name for name, links in negations.items() if BOTH_WAYS.values_in(links).all()] == kinds


@pytest.mark.parametrize(
    ("language", "term", "others", "heads"),
    [
        ("en", "partial hash indexes", ["hash", "partial hash"], ["hash index", "index"]),
        ("en", "average rate of return", ["return"], ["rate of return", "rate"]),
        ("en", "vitamin d", ["d"], ["vitamin"]),
        ("en", "carpet", ["pet"], []),
        ("fr", "contrat de travail temporaire", ["travail", "temporaire"], ["contrat de travail", "contrat"]),
        ("de", "hausratversicherungsvertrag", ["versicherung"], ["versicherungsvertrag", "vertrag"]),
        ("de", "vorschrift", ["schrift"], []),
        ("de", "vermieter", ["mieter"], []),
        ("de", "ehevertrag", ["ehe"], ["vertrag"]),
        ("de", "pdf-datei", ["pdf"], ["datei"]),
        ("nl", "fietsenwinkel", ["fiets"], ["winkel"]),
    ],
)
def test_heads_longest_first(language, term, others, heads):
    words = [term, *others, *heads]
    forms = [[word, word + "es"] for word in words]
    links = linked(Heads(forms, tokeniser(language, CURRENT_RULES)).links, words)
    own = {head: value for (word, head), value in links.items() if word == term}
    assert sorted(own, key=own.get, reverse=True) == heads


def test_patterns_have_a_direction_reach_through_lists_and_stay_within_sentences(store):
    lines = [
        "An otter or a sea dog swam.",
        "Otters, or sea dogs, swim.",
        "A sea dog (otter) swam by the otter",
        "sea dog and so on.",
        "We saw animals such as herons, elks, and a zebra by the otter.",
        "The heron is a very tall animal. The elk is a tall animal",
    ]
    load(store, lines)
    reader = CorpusReader(store.connection, find_corpus(store.connection, "toy"))
    words = ["otter", "sea dog", "zebra", "animal", "heron", "elk"]
    counts = Usage(reader, [[word, word + "s"] for word in words]).counts
    assert linked(counts["or"], words) == {("otter", "sea dog"): 2}
    assert linked(counts["bracket"], words) == {("sea dog", "otter"): 1}
    assert not linked(counts["adjacent"], words)
    assert set(linked(counts["example"], words)) == {("animal", one) for one in ("heron", "elk", "zebra")}
    assert ("elk", "animal") in linked(counts["class"], words)


def test_wordnet_links_upwards_and_most_strongly_to_a_parent():
    words = ["poodles", "dog", "carnivore", "spoon", "car", "automobile"]
    links = linked(is_a_links([[word, word.removesuffix("s")] for word in words]), words)
    assert set(links) == {("poodles", "dog"), ("poodles", "carnivore"), ("dog", "carnivore")}
    assert links["poodles", "dog"] > links["poodles", "carnivore"]
