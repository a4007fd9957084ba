import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import load
from wordstill import db, distil, query
from wordstill.db.corpora import find_corpus
from wordstill.ingest.terms.lemmas import find_lemmas
from wordstill.ingest.text import english
from wordstill.ingest.text.blocks import Blocks

ENGLISH = [
    "We build large ships, and she builds larger ones.",
    "They built ships near the building, and the buildings stand.",
    "We meet daily and met today, but the meeting of the board ran late.",
    "The meeting was short, so we kept writing notes that others write too.",
    "Microsoft sold Windows, and we run Windows by the window.",
    "They founded it, and we find what he found and what she found.",
    "We fix it, and they fixed it.",
    "An engineer studies engineering, and engineering is hard.",
    "These goods look good, and max_connections limits each max_connection.",
]


def lemmas_of(store, sentences, language="en"):
    load(store, sentences, language=language)
    corpus = find_corpus(store.connection)
    return find_lemmas(store.connection, corpus, Blocks(store.connection, corpus))


def spans(store, word, **options):
    return sorted(
        row["sentence"][row["start"] : row["end"]] for row in query.mentions(store, word, **options)
    )


def test_forms_are_pooled_unless_the_corpus_uses_them_as_other_words(store):
    lemmas = lemmas_of(store, ENGLISH)
    pooled = {"built": "build", "larger": "large", "met": "meet", "sold": "sell", "found": "find"}
    assert (pooled | {"writing": "write", "fixed": "fix"}).items() <= lemmas.items()
    assert not {"building", "meeting", "windows", "engineering", "goods", "max_connections"} & lemmas.keys()
    assert "founded" not in lemmas
    assert not lemmas.keys() & set(lemmas.values())


def test_a_form_that_stands_alone_keeps_its_spelling(store):
    sentences = [f"Their {n} troops used sophisticated maps." for n in range(20)]
    lemmas = lemmas_of(store, [*sentences, "They marched.", "We kept marching north."])
    assert lemmas["marched"] == lemmas["marching"] == "march"
    assert not {"troops", "sophisticated"} & lemmas.keys()


def test_italian_verbs_and_plurals_are_pooled_but_not_nouns_that_look_like_them(store):
    sentences = ["Hanno costruito case e costruirono i quartieri.", "Fu costruita in due anni."]
    sentences += [
        "Il ritorno di Anna.",
        "Ritornano per un lavoro.",
        "La serie di un uomo serio.",
    ]
    lemmas = lemmas_of(store, sentences, "it")
    assert {lemmas[form] for form in ("costruito", "costruirono", "costruita")} == {"costruire"}
    assert [lemmas[form] for form in ("anni", "quartieri")] == ["anno", "quartiere"]
    assert not {"ritorno", "serie"} & lemmas.keys()


@pytest.mark.parametrize(
    ("sentence", "expected"), [("Er hat viele Fragen dazu.", "frage"), ("Wir fragen ihn dazu.", None)]
)
def test_a_capital_tells_a_german_noun_from_a_verb(store, sentence, expected):
    lemmas = lemmas_of(store, [sentence, "In alten Häusern ist es dringend."], "de")
    assert (lemmas.get("fragen"), lemmas["häusern"], lemmas.get("dringend")) == (expected, "haus", None)


def test_a_language_without_a_dictionary_has_no_lemmas(store, caplog):
    assert lemmas_of(store, ["Mi casa built."], "xx") == {}
    assert spans(store, "built", lemmas=True) == ["built"]
    assert "no dictionary" in caplog.text


def test_a_look_up_pools_the_forms_that_a_space_of_lemmas_does(store, write):
    load(store, ["We build ships.", "She builds ships.", "They built ships.", "We made ships."])
    forms = write("forms.csv", "made,build\n")
    distil.baseline(store, "counts", name="main", min_count=1, lemmas=True, forms=forms, dimensions=2)
    assert spans(store, "built", lemmas=True) == ["build", "builds", "built", "made"]


def test_look_ups_pool_forms_when_asked(store, cli):
    load(store, ["We build ships.", "She builds ships.", "They built ships.", "The building of oak sold."])
    assert spans(store, "built") == ["built"]
    for typed in ("build", "Builds", "built"):
        assert spans(store, typed, lemmas=True) == ["build", "builds", "built"]
    assert spans(store, "sell", lemmas=True) == ["sold"]
    assert spans(store, "built ships", lemmas=True) == ["built ships"]
    for absent in ("", "unheard"):
        with pytest.raises(db.NotFound):
            spans(store, absent, lemmas=True)
    done = cli("query", "collocates", "built", "--lemmas", "--pmi-floor", 1, "--format", "json")
    assert {row["collocate"]: row["shared"] for row in json.loads(done.stdout)}["ships"] == 3
    assert "Counted as build: builds, built." in done.stderr


def test_a_participle_leads_to_its_verb():
    verbs = {"hoping": "hope", "hopping": "hop", "tried": "try", "filled": "fill", "toasted": "toast"}
    assert all(verb in english.verbs_of(form) for form, verb in verbs.items())
    assert "hop" not in english.verbs_of("hoping")
    assert [english.verbs_of(word) for word in ("string", "king", "speed", "red")] == [[]] * 4


@given(st.text("abeiydng", max_size=8), st.sampled_from(["", "ed", "ing"]))
def test_a_verb_is_shorter_than_its_participle(stem, ending):
    assert all(1 < len(verb) < len(stem + ending) for verb in english.verbs_of(stem + ending))
