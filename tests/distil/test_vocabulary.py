import os

import pytest

from support import column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil import Recipe
from wordstill.distil.encoder import coverage
from wordstill.distil.encoder.files import ModelFiles
from wordstill.ingest.files.word_lists import read_forms

WORDS = ["null", "ice cream", "café", "word"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "null\nice cream\ncafé\nword"),
        ("a.txt", "\ufeff# My words\r\n\r\n null \r\nice cream\r\n\r\ncafé\r\nword\r\n"),
        ("a.txt", "null\nice cream\ncafé\nword\n".encode("cp1252")),
        ("a.txt", "null\t9\nice cream\t5\ncafé\t4\nword\t1\n".encode("utf-16")),
        ("a.txt", "null\nice cream,5\ncafé,4\nword,1\n"),
        ("a.json", '["null", "ice cream", "café", "word"]'),
        ("a.txt", "null, ice cream, café, word\n"),
        ("a.csv", 'Word\n"null"\n"ice cream"\ncafé\nword\n'),
        ("a.csv", "null\nice cream\ncafé\nword\n"),
        ("a.csv", "Our list\n\nNote;TERM\nx;null\ny;ice cream\n;café\nz;word\n"),
    ],
)
def test_word_lists_as_people_save_them(write, name, content):
    assert distil.read_words(write(name, content)) == WORDS


@pytest.mark.parametrize(
    ("content", "cause"), [("\n\n", "no words"), ("elm,tree\nash,tree\n", "several columns")]
)
def test_unusable_word_lists_name_the_cause(write, content, cause):
    with pytest.raises(db.InputError, match=cause):
        distil.read_words(write("a.txt", content))


@pytest.mark.parametrize(
    "content", ["Häuser\tHaus\nhause\thaus\n", "LEMMA;Form\r\nHaus;Häuser\r\nhaus;hause"]
)
def test_forms_files(write, content):
    assert read_forms(write("forms", content)) == {"häuser": "haus", "hause": "haus"}


def test_forms_pool_a_words_inflections(store, write, tiny_model):
    load(
        store,
        ["Das Haus brennt.", "Die Häuser brennen.", "Im Hause brennt ein Ofen.", "Der Ofen brennt."],
        language="de",
    )
    recipe = Recipe(
        model=tiny_model(), forms=write("forms", "Häuser\tHaus\nHause\tHaus\nbrennt\tbrennen"), top=2
    )
    rows = distil.select(store, "Häuser", recipe)
    assert sorted(row["sentence"][row["start"] : row["end"]] for row in rows) == ["Haus", "Hause", "Häuser"]
    distil.run(store, recipe)
    assert [(row["neighbour"], row["frequency"]) for row in query.thesaurus(store, "häuser")] == [
        ("brennen", 4)
    ]


def test_phrases_adds_what_belongs_together(store, tiny_model):
    extra = [f"We ate {n} ice creams in the United States." for n in range(3)]
    extra += [f"The ice cream met the speed of light in the United States on day {n}." for n in range(6)]
    load(store, invented_sentences(300) + extra)
    distil.run(store, Recipe(model=tiny_model(), top=3, phrases=True, n=1))
    phrases = set(column(store, "SELECT word FROM wordstill.word_vectors WHERE word LIKE '% %'"))
    planted = {"ice cream", "cream met", "speed of light", "united states"}
    assert phrases >= planted and len(phrases - planted) <= 2  # of 144 pairs that meet by chance


def test_a_singular_and_its_lone_plural_are_one_entry(store, tiny_model):
    load(store, ["We grow bananas and figs here."])
    distil.run(store, Recipe(model=tiny_model(), words=["banana", "bananas", "figs"]))
    assert sorted(column(store, "SELECT word FROM wordstill.word_vectors")) == ["banana", "figs"]


def test_matching_rules_can_be_switched_off(store):
    load(store, ["We saw an otter.", "We saw two otters."])
    assert [row["sentence"] for row in distil.select(store, "otters", Recipe(plurals=False))] == [
        "We saw two otters."
    ]


def test_the_default_model_follows_the_language_and_others_draw_a_warning(tmp_path, caplog):
    def is_warned(name, language):
        caplog.clear()
        coverage.warn_unless_covered(ModelFiles(name, tmp_path, "", 1), language)
        return "does not cover" in caplog.text

    languages = "en", "it", "pl", "zh", "sw"
    assert len({coverage.default_model(language) for language in languages}) == 4
    assert not any(is_warned(coverage.default_model(language), language) for language in languages)
    assert is_warned(coverage.default_model("it"), "pl") and coverage.default_model("pl") in caplog.text
    assert is_warned(coverage.ENGLISH_MODEL, "it") and is_warned(coverage.default_model("yo"), "yo")
    (tmp_path / "README.md").write_text("---\nlanguage:\n- de\n- fr\nlicense: mit\n---")
    assert [is_warned("someone/model", language) for language in ("fr", "it")] == [False, True]


def test_a_word_list_can_come_through_a_pipe():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w", encoding="utf-8") as pipe:
        pipe.write("\n".join(WORDS))
    with os.fdopen(reading):
        assert distil.read_words(f"/dev/fd/{reading}") == WORDS
