import json

import pytest

from support import load
from wordstill import distil, ingest, query
from wordstill.db import InputError, NotFound
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space, words_in
from wordstill.distil.vocabulary.candidates import Candidates
from wordstill.distil.vocabulary.key_terms import score_terms
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.query.lookups.key_terms import key_headwords

FRAMES = ["We like the {}.", "Is this your {}?", "A {} is here.", "No {} was there.", "Each {} has one."]


def used(*terms):
    return [frame.format(term) for term in terms for frame in FRAMES]


def listed(store, **options):
    return [row["term"] for row in query.terms(store, **options)]


def test_words_that_are_rare_in_general_language_come_first(store):
    load(store, [*used("time", "tablespace", "standby server"), "It is time, and the time is now."])
    found = listed(store)
    assert set(found[:2]) == {"tablespace", "standby server"}
    assert found.index("server") < found.index("time") and "the" not in found


def test_only_the_fields_nouns_have_a_positive_score(store):
    terms = ["turbine", "rotor blade", "nacelle", "gearbox"]
    others = [
        *(f"We will inspect the {term} soon." for term in terms * 2),
        *(f"Mend the {term} (Ines Okonkwo)." for term in terms),
        *(f"In this report we weigh a {term}." for term in terms),
        *(f"For the {term}, see Annex {number}." for term in terms for number in (1, 2)),
        *used("existing gearbox")[:3],
    ]
    load(store, [*used(*terms), *others])
    refused = ["inspect", "ines okonkwo", "report", "annex", "annex 2", "existing gearbox", "not in the text"]
    reader = CorpusReader(store.connection, find_corpus(store.connection))
    scores = score_terms(Candidates(reader), terms + refused)
    assert [word for word, score in zip(terms + refused, scores, strict=True) if score > 0] == terms
    assert scores[0] == next(row["score"] for row in query.terms(store) if row["term"] == "turbine")


def test_the_forms_of_a_word_count_together(store):
    load(store, ["We replicate it.", "It replicates.", "They replicated it.", "It is an otter."])
    assert [(row["term"], row["frequency"]) for row in query.terms(store)] == [("replicate", 3)]
    assert set(listed(store, min_frequency=1)) == {"replicate", "otter"}
    assert listed(store, min_frequency=4) == []


def test_a_reference_cancels_what_it_shares(store):
    shared = used("tablespace", "standby server")
    load(store, [*shared, *(text.replace("tablespace", "tablespaces") for text in shared[:5])], "old")
    load(store, [*shared[:4], *shared[5:8], *used("house", "server standby")], "new")
    found = listed(store, reference="old")
    assert {"house", "server standby"} == set(found[:2])
    assert {"tablespace", "standby server"}.isdisjoint(found)
    assert {"tablespace", "standby server"} <= set(listed(store))


def test_chinese_words_that_the_list_splits_are_not_taken_for_rare(store):
    load(store, ["他的地貌很好。", "这是他的地貌。", "他的书在这里。", "我看他的。"], language="zh")
    scores = {row["term"]: row["score"] for row in query.terms(store)}
    assert scores["地貌"] > scores.get("他的", 0)


def test_a_language_with_no_general_list_needs_a_reference(store):
    load(store, ["Mae draig yma.", "Dyma draig arall."], "own", "cy")
    with pytest.raises(InputError, match=r"language cy.*--reference"):
        query.terms(store)
    load(store, ["Mae cath yma.", "Dyma gath arall."], "general", "cy")
    assert listed(store, corpus="own", reference="general") == ["draig"]


def test_bad_options_name_their_remedy(store):
    load(store, ["Il gatto dorme."], "it", "it")
    load(store, used("otter"))
    for options, message in [
        ({"reference": "toy"}, "both the corpus and the reference"),
        ({"reference": "it"}, "same language"),
        ({"reference": "nowhere"}, "No corpus is named 'nowhere'"),
        ({"k": 0}, "-k must be"),
        ({"min_frequency": -1}, "--min-frequency must be"),
    ]:
        with pytest.raises((InputError, NotFound), match=message):
            query.terms(store, **options)


def test_the_command_prints_ranked_rows(store, cli):
    load(store, used("tablespace", "otter", "house"))
    rows = json.loads(cli("query", "terms", "-k", "2", "--format", "json").stdout)
    assert [(row["rank"], row["term"], row["frequency"]) for row in rows] == [
        (1, "tablespace", 5),
        (2, "otter", 5),
    ]
    assert rows[0]["score"] > rows[1]["score"]
    assert "lower --min-frequency" in cli("query", "terms", "--min-frequency", "99").stderr


def test_a_repeated_sentence_counts_once_but_stays_in_the_frequency(store):
    footer = "If you are not the named addressee, tell Ms Okonkwo of the standby server."
    lines = used("tablespace", "standby server", "addressee")[:12]
    load(store, {f"M{n}": [line, footer] for n, line in enumerate(lines)})
    rows = {row["term"]: row["frequency"] for row in query.terms(store)}
    assert list(rows).index("tablespace") < list(rows).index("addressee")
    assert (rows["addressee"], rows["standby server"]) == (14, 17)
    assert rows.keys().isdisjoint(["okonkwo", "named addressee"])

    distil.baseline(store, "counts", name="whole", min_count=3, multiword=True, phrases=True, dimensions=2)
    distil.baseline(store, "counts", name="top", top=3, dimensions=2)
    whole = {"tablespace", "standby", "server", "standby server", "addressee", "like"}
    assert set(words_in(store.connection, "whole")) == whole
    assert set(words_in(store.connection, "top")) == {"tablespace", "standby", "server"}
    distil.judge(store, "whole", pairs=0)
    ranked = key_headwords(store.connection, find_space(store.connection, "whole"), 6)
    assert ranked.index("tablespace") < ranked.index("addressee")
    assert len(query.concordance(store, "okonkwo")) == 12


def test_a_repeated_line_is_a_heading_if_any_copy_is(store, write):
    body = "".join(f"<p>{line}</p>" for line in used("mail server", "mail queue"))
    for corpus, tag in ("plain", "p"), ("headed", "h2"):
        page = f"<p>Mail queue</p><{tag}>Mail queue</{tag}>{body}"
        ingest.ingest_text(store, write("page.html", page), corpus=corpus, language="en")
    before = {row["term"]: row["score"] for row in query.terms(store, corpus="plain")}
    after = {row["term"]: row["score"] for row in query.terms(store, corpus="headed")}
    assert after["mail queue"] > before["mail queue"] + 0.2
