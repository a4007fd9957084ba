import random

import pytest

from support import column, load
from wordstill import db, distil, ingest, query
from wordstill.ingest.text.tokens import tokeniser

SPELLINGS = [
    ("en", ["COVID-19", "COVID\u201119", "covid\u201019", "ＣＯＶＩＤ-19"]),
    ("en", ["e-mail", "E\u2011mail"]),
    ("tr", ["ırmak", "Irmak", "IRMAK"]),
    ("tr", ["insanlar", "İnsanlar"]),
    ("ar", ["كتاب", "ك\u0650ت\u064eاب", "كت\u0640\u0640اب", "کتاب"]),
    ("ru", ["маяк", "Мая\u0301к"]),
    ("ru", ["елка", "Ёлка"]),
    ("fa", ["کشتی", "كشتي"]),
    ("he", ['המנכ"ל', "המנכ״ל"]),
    ("he", ["ספר", "ס\u05b5פ\u05b6ר"]),
    ("ro", ["țară", "Ţară"]),
    ("ja", ["ガス", "ｶﾞｽ"]),
]


def use_first_rules(store):
    """Make the empty corpus `toy`, as the last release would have."""
    store.connection.execute(
        "INSERT INTO wordstill.corpus (name, kind, language) VALUES ('toy', 'text', 'tr')"
    )


@pytest.mark.parametrize(("language", "spellings"), SPELLINGS)
def test_every_spelling_finds_them_all(store, language, spellings):
    load(store, [f"1 {spelling} 2." for spelling in spellings], language=language)
    for typed in spellings:
        found = [row["sentence"][row["start"] : row["end"]] for row in query.mentions(store, typed)]
        assert sorted(found) == sorted(spellings)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("tr", "SIK", "sik"),
        ("mk", "ќе", "ке"),
        ("ru", "мой", "мои"),
        ("es", "sí", "si"),
        ("yi", "א\u05b7", "א"),
    ],
)
def test_a_mark_that_makes_another_word_is_kept(language, one, other):
    assert tokeniser(language).fold(one) != tokeniser(language).fold(other)


def test_sql_folds_as_python_does_in_every_language(store):
    blocks = [(0xA1, 0x17F), (0x400, 0x6FF), (0xE00, 0x109F), (0x1780, 0x17FF), (0x2010, 0x201F)]
    blocks += [(0x3001, 0x31FF), (0xF900, 0xF910), (0xFB00, 0xFEFC), (0xFF01, 0xFFEE), (0x20000, 0x20002)]
    letters = [chr(code) for first, last in blocks for code in range(first, last + 1)]
    chance = random.Random(0)
    words = [
        *letters,
        *(f"Iа{letter} a" for letter in letters),
        *(word for _, row in SPELLINGS for word in row),
    ]
    words += ["".join(chance.choices(letters, k=3)) for _ in range(500)]
    for language in ["en", "tr", "ar", "fa", "ps", "ro", "ru", "uk", "yi"]:
        for rules in (1, 2):
            some = words if rules == 2 else words[::20]
            folded = column(store, "SELECT wordstill.fold(unnest(%s::text[]), %s, %s)", some, language, rules)
            assert folded == list(map(tokeniser(language, rules).fold, some))


TURKISH = ["Irmak çok geniş.", "Bu ırmak derin.", "Bu deniz derin.", "Bu göl geniş."]


def test_a_space_folds_as_its_corpus_did_even_when_that_is_gone(store, tiny_model, write):
    load(store, TURKISH, language="tr")
    forms = write("forms.tsv", "IRMAKLAR\tIRMAK\n")
    recipe = distil.Recipe(words=["IRMAKLAR", "göl"], forms=forms, model=tiny_model(), min_words=1)
    distil.run(store, recipe, name="base")
    assert distil.add_words(store, ["DENİZ"], "base") == ["deniz"]
    distil.combine(store, ["base", "base"], name="joined")
    ingest.remove_corpus(store, "toy")
    for space in ("base", "joined"):
        assert column(store, "SELECT wordstill.word_of('IRMAK', %s)", space) == ["ırmak"]
        assert len(query.neighbours(store, "IRMAK", space=space)) == 2
        assert query.complete(store, "IR", space=space) == ["ırmak"]


def test_a_corpus_and_its_spaces_keep_the_first_rules(store, tiny_model):
    use_first_rules(store)
    load(store, TURKISH, language="tr")
    assert [row["sentence"] for row in query.mentions(store, "IRMAK")] == ["Irmak çok geniş."]
    distil.run(store, distil.Recipe(words=["IRMAK", "ırmak"], model=tiny_model(), min_words=1), name="old")
    with pytest.raises(db.InputError, match="--fresh"):
        load(store, ["水獭在河里游泳。"], language="tr")
    store.connection.execute("UPDATE wordstill.corpus SET rules = 2")
    assert column(store, "SELECT wordstill.word_of('IRMAK', 'old')") == ["irmak"]
