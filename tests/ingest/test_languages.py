"""Documents in another language than their corpus's."""

import pytest

from support import NOUNS, invented_sentences, load
from wordstill import distil, query
from wordstill.db.spaces import words_in
from wordstill.ingest.text.languages import detect_language

ENGLISH = {f"E{n}": invented_sentences(6, n) for n in range(8)}
GERMAN = {
    f"D{n}": [
        f"Der Vertrag mit Nummer {n} ist nicht gültig, weil die Unterschrift fehlt.",
        f"Wir haben der Kundin am Tag {n} geschrieben, aber sie hat noch nicht geantwortet.",
    ]
    for n in range(6)
}
SPANISH = ["Los perros del pueblo corren por el campo con sus dueños, pero ellos nunca llegan hasta el río."]


def test_foreign_documents_are_named_once(store, caplog):
    load(store, ENGLISH | GERMAN | {"carta": SPANISH})
    assert "6 documents in de: D0, D1, D2, D3, D4, D5." in caplog.text
    assert "1 document in es: carta." in caplog.text
    caplog.clear()
    load(store, {"late": ["Cette lettre est arrivée trop tard, et nous ne pouvons pas y répondre."]})
    assert "1 document in fr: late." in caplog.text and "in de" not in caplog.text


@pytest.mark.parametrize(
    ("language", "own", "other"),
    [
        ("pt", "Os cães da aldeia correm pelo campo com os seus donos, mas não chegam ao rio.", SPANISH[0]),
        ("de", GERMAN["D0"][0], "The contract is not valid, because it was never signed by them."),
        ("en", "The contract was signed by them.", "Мы не получили письмо, потому что оно было у них."),
    ],
)
def test_any_language_may_be_the_foreign_one(store, caplog, language, own, other):
    load(store, {"own": [own], "other": [other]}, language=language)
    assert "has 1 document in" in caplog.text and ": other." in caplog.text


def test_titles_code_and_names_are_not_foreign(store, caplog):
    lines = [
        "Pro Door Van Den Mat 24 in. x 36 in. Tan",
        "for i in xs: del ei[i]; os.sep, se, da, du = y",
        "Ludwig van der Rohe und Sohn built the house for the family of a merchant in the south.",
        "Casa del Sol",
    ]
    load(store, {f"L{n}": [line] for n, line in enumerate(lines)})
    assert "Warning" not in caplog.text and "document in" not in caplog.text


def test_foreign_function_words_get_no_entry_and_are_no_key_terms(store, monkeypatch):
    monkeypatch.setattr("wordstill.ingest.text.blocks.SENTENCES_PER_BLOCK", 20)
    too_short = {f"S{n}": [f"Nicht der Raum {n}"] for n in range(6)}
    shared = {"Dice": [f"The {noun} will die in the cold of the night." for noun in NOUNS[:5]]}
    load(store, ENGLISH | GERMAN | too_short | shared)
    for name, options in {
        "whole": {"min_count": 5, "multiword": True},
        "top": {"top": 100, "phrases": True},
    }.items():
        distil.baseline(store, "counts", name=name, dimensions=4, **options)
        words = set(words_in(store.connection, name))
        assert {"otter", "die", "vertrag"} <= words
        assert {"der", "nicht", "weil", "mit"}.isdisjoint(part for word in words for part in word.split())
    terms = {row["term"] for row in query.terms(store, 500)}
    assert "otter" in terms and terms.isdisjoint(["der", "nicht", "vertrag", "der vertrag"])
    assert len(query.concordance(store, "nicht", 100)) == 18


@pytest.mark.parametrize(
    ("text", "language"),
    [("Il gatto dorme sul divano di casa.", "it"), ("Cordless Drill Kit", "en"), ("x = f(y);", "en")],
)
def test_a_short_text_in_ascii_is_english_unless_it_is_clearly_not(text, language):
    assert detect_language(text) == language
