"""Grouping and linking, on pairs that are given by hand."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordstill.db.concepts.grouping import Pair, group_words
from wordstill.db.concepts.linking import Hierarchy, link_concepts


def judged(word, relation, other, confidence=0.9):
    return Pair(word, other, relation, confidence, False)


def decided(word, relation, other):
    return Pair(word, other, relation, 1.0, True)


def groups(words, *pairs, general=(), imported=None, labels=None):
    """`words` are in order of preference, and `imported` gives some of them an id."""
    rows = {
        word: {
            "label": (labels or {}).get(word, word),
            "is_term": word not in general,
            "imported_id": (imported or {}).get(word),
        }
        for word in words.split(", ")
    }
    return [", ".join(group) for group in group_words(rows, list(pairs))]


def links(*pairs, imported=(), parents=()):
    found = link_concepts(list(pairs), set(imported), Hierarchy(parents))
    return [(pair.word, pair.relation, pair.other) for pair in found]


def test_an_inflected_form_joins_its_lemma():
    assert groups("mice, rat, mouse", labels={"mice": "mouse"}) == ["mice, mouse", "rat"]


def test_synonyms_do_not_chain_but_spellings_follow_their_word():
    pairs = [judged("pump", "synonym", "impeller"), judged("impeller", "synonym", "fan")]
    pairs.append(judged("impellor", "variant", "impeller"))
    assert groups("pump, impeller, fan, impellor", *pairs) == ["pump, impeller, impellor", "fan"]


def test_an_ambiguous_abbreviation_joins_only_its_commonest_long_form():
    pairs = [judged("pv", "abbreviation", long) for long in ("pressure valve", "pressure vessel")]
    assert groups("pv, pressure vessel, pressure valve", *pairs) == ["pressure vessel, pv", "pressure valve"]


def test_long_forms_that_differ_only_in_their_endings_are_one_concept():
    pairs = [judged("hrv", "abbreviation", long) for long in ("heat-recovery vent", "heat recovery venting")]
    words = "hrv, heat-recovery vent, heat recovery venting"
    assert groups(words, *pairs) == [words]


def test_a_general_word_is_never_preferred_and_is_no_concept_alone():
    assert groups("thing, part, gasket", judged("part", "synonym", "gasket"), general=["thing", "part"]) == [
        "gasket, part"
    ]


def test_an_accepted_synonym_merges_whole_concepts_and_a_rejection_parts_any_members():
    words, pairs = "pump, fan, blower, impeller", [judged("fan", "synonym", "blower")]
    pairs += [judged("pump", "synonym", "impeller"), decided("pump", "synonym", "fan")]
    assert groups(words, *pairs) == [words]
    assert groups(words, *pairs, decided("impeller", None, "fan")) == ["pump, fan, blower", "impeller"]


def test_an_imported_concept_gains_only_spellings_and_accepted_synonyms():
    pairs = [judged("valve", "synonym", "tap"), judged("stop-cock", "variant", "stopcock")]
    pairs += [decided("valve", "synonym", "faucet"), decided("valve", "synonym", "pump")]
    imported = {"valve": "v", "pump": "p", "stopcock": "v"}
    found = groups("valve, pump, stopcock, tap, faucet, stop-cock", *pairs, imported=imported)
    assert found == ["valve, stopcock, faucet, stop-cock", "pump", "tap"]


def test_a_cycle_loses_its_least_sure_link_and_never_an_accepted_or_imported_one():
    cycle = [judged("a", "broader", "b", 0.9), judged("b", "broader", "c", 0.5)]
    assert set(links(*cycle, judged("c", "broader", "a", 0.4))) == {
        ("a", "broader", "b"),
        ("b", "broader", "c"),
    }
    assert set(links(*cycle, decided("c", "broader", "a"))) == {("a", "broader", "b"), ("c", "broader", "a")}
    assert not links(decided("a", "broader", "b"), imported="ab", parents=[("b", "a")])


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([judged("a", "related", "b"), judged("b", "broader", "a")], [("b", "broader", "a")]),
        ([judged("a", "related", "b"), judged("b", "related", "a")], [("a", "related", "b")]),
        ([judged("a", "broader", "b"), decided("b", None, "a")], []),
        ([judged("a", "broader", "b"), decided("b", "contrast", "a")], [("b", "contrast", "a")]),
        ([judged("i", "broader", "a"), judged("i", "contrast", "j")], []),
        (
            [judged("a", "broader", "i"), decided("i", "broader", "j")],
            [("a", "broader", "i"), ("i", "broader", "j")],
        ),
    ],
)
def test_which_pairs_become_links(pairs, expected):
    assert sorted(links(*pairs, imported="ij")) == expected


WORDS = st.sampled_from("abcdefg")
RELATIONS = st.sampled_from(["broader", "broader", "related", "contrast", None])


@given(st.lists(st.builds(Pair, WORDS, WORDS, RELATIONS, st.floats(0.1, 1), st.booleans()), max_size=25))
def test_any_pairs_give_links_that_skos_allows(pairs):
    found = links(*pairs)
    parents = {(one, other) for one, relation, other in found if relation == "broader"}
    chains = set()
    for _ in range(7):
        chains |= {(low, top) for low, middle in parents | chains for own, top in parents if own == middle}
    above = parents | chains
    assert all(low != top for low, top in above) and not parents & chains
    assert not any({(one, other), (other, one)} & above for one, how, other in found if how != "broader")
    assert all({one[0], one[2]} != {other[0], other[2]} for one, other in combinations(found, 2))
