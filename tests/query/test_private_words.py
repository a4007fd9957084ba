"""What only one document of many has stays out of expansions, suggestions and synonyms files."""

import re

import pytest

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, ingest, query

PLACES = "shed barn loft cellar porch attic".split()
SECRETS = ["tr0ub4dor", "vexley", "gentle anvil harbour", "otters"]
NOTE = [
    line
    for place in PLACES
    for line in [
        f"The quiet tr0ub4dor stood by the amber vexley near a {place}.",
        f"We wrote on the {place} gentle anvil harbour.",
        f"The hollow RKV stood by the rough kettle valve near a {place} with otters.",
    ]
] + ["We fitted a rough kettle valve (RKV) to it."]
PUBLIC = {f"D{n}": invented_sentences(12, n) for n in range(12)}


def build(store, name="main", **options):
    whole = {} if options.keys() & {"words", "words_of"} else {"min_count": 5, "multiword": True}
    distil.baseline(store, "counts", name=name, dimensions=6, **whole | options)


def private(store, space="main"):
    listed = (
        "SELECT word FROM wordstill.space_word JOIN wordstill.spaces USING (space_id) "
        "WHERE space = %s AND is_private"
    )
    return set(column(store, listed, space))


def exported(store, folder, space="main", form="synonyms", **options):
    query.export(store, folder / "rules.txt", space=space, form=form, **options)
    return (folder / "rules.txt").read_text()


def given_away(store, folder):
    """Everything that a user of the search could be shown."""
    text = " ".join(NOUNS + PLACES)
    shown = [
        *column(store, "SELECT wordstill.expand(%s, 'simple')::text", text),
        *(row["expansion"] for row in query.expansions(store, text)),
        *query.complete(store, "", 1000),
        *(f"{row['word']}, {row['neighbour']}" for row in query.proposals(store, min_confidence=0)),
        exported(store, folder, form="solr-weighted"),
        exported(store, folder, min_confidence=0, keep_forms=True),
        exported(store, folder, max_rank=30, min_score=-1, mutual=False),
    ]
    for typo in ("tr0ub4dot", "vexly", "gentle anvil harbor"):
        with pytest.raises(db.NotFound) as raised:
            query.thesaurus(store, typo)
        shown.append(str(raised.value))
    return {
        word
        for word in [*SECRETS, "rkv", "rough kettle valve"]
        if re.search(rf"\b{word}\b", "\n".join(shown))
    }


def test_only_abbreviations_and_accepted_words_of_one_document_are_given(store, tmp_path):
    load(store, PUBLIC | {"note": NOTE, "copy of note": NOTE[:-2]})
    build(store)
    distil.judge(store, pairs=0)
    assert given_away(store, tmp_path) == {"rkv", "rough kettle valve"}
    assert "rough kettle valve" in {row["expansion"] for row in query.expansions(store, "RKV")}
    assert len(query.expansions(store, "otter")) > 1 and query.thesaurus(store, "vexley")
    with pytest.raises(db.NotFound, match="Near spellings: lantern"):
        query.thesaurus(store, "lanturn")
    query.record_verdicts(store, [{"word": "heron", "neighbour": "vexley", "verdict": "accept"}])
    assert given_away(store, tmp_path) == {"rkv", "rough kettle valve", "vexley"}


def test_judging_mends_a_space_that_an_earlier_release_built(store, tmp_path, monkeypatch):
    load(store, PUBLIC | {"note": NOTE})
    with monkeypatch.context() as patch:
        patch.setattr("wordstill.ingest.terms.privacy.MANY_DOCUMENTS", 1000)
        build(store)
        distil.judge(store, pairs=0)
        assert given_away(store, tmp_path) >= set(SECRETS)
    distil.judge(store, pairs=0)
    assert given_away(store, tmp_path).isdisjoint(SECRETS)


@pytest.mark.parametrize(
    ("documents", "is_private"),
    [
        (PUBLIC | {"log": NOTE[:9], "log#2": NOTE[9:]}, True),
        (PUBLIC | {"ticket#1": NOTE[:9], "ticket#2": NOTE[9:]}, False),
        ({"D0": PUBLIC["D0"], "D1": PUBLIC["D1"], "note": NOTE}, False),
        ({"book": NOTE} | {f"book#{n + 2}": lines for n, lines in enumerate(PUBLIC.values())}, False),
    ],
    ids=["parts of a file", "two documents", "few documents", "one long file"],
)
def test_what_counts_as_one_document_of_many(store, documents, is_private):
    load(store, documents)
    build(store)
    assert ({"vexley", "gentle anvil harbour"} <= private(store)) == is_private == bool(private(store))


def test_only_a_users_own_list_exempts_a_word(store):
    load(store, PUBLIC | {"note": NOTE})
    build(store, include=["vexley"])
    build(store, "listed", words=[*NOUNS, "tr0ub4dor"])
    build(store, "same", words=query.complete(store, "", 1000) + sorted(private(store)))
    assert private(store) & {"vexley", "tr0ub4dor"} == {"tr0ub4dor"}
    assert private(store, "listed") == set()
    assert private(store, "same") == private(store)


def test_an_unjudged_space_made_from_another_keeps_them_without_the_corpus(store, tmp_path):
    load(store, PUBLIC | {"note": NOTE})
    build(store)
    ingest.remove_corpus(store, "toy")
    distil.refine(store, "main", "centre", name="derived")
    rules = exported(store, tmp_path, "derived", max_rank=30, min_score=-1, mutual=False)
    assert "otter" in rules and not any(secret in rules for secret in SECRETS)
