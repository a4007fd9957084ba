import json

import pytest

from support import dump, page, stored_sentences
from wordstill import db, ingest


def wiktionary(*pages):
    return dump(*pages).replace(b"enwiki<", b"enwiktionary<")


def test_wiktionary_gives_english_glosses_and_nothing_else(store, write):
    skiff = "==English==\n===Noun===\n# A small [[boat]].\n<!-- x -->\n"
    skiff += "#* {{quote-book|en|year=1901|passage=The skiff sank.}}"
    gift = "==English==\n===Noun===\n# A present.\n"
    gift += "==Swedish==\n===Adjective===\n# married\n#: {{ux|sv|Hon är gift.|She is.}}"
    line = "==English==\n===Noun===\n# {{lb|en|nautical}} A {{l|en|rope}}.\n"
    line += "# {{plural of|en|oar}}\n# A {{zz}}.\n## {{w|NATO}} front"
    pages = wiktionary(page("skiff", skiff), page("gift", gift), page("line", line))
    report = ingest.ingest_definitions(store, write("a.xml", pages))
    assert stored_sentences(store) == [
        "Skiff is a small boat.",
        "Gift is a present.",
        "Line is a rope.",
        "Line is NATO front.",
    ]
    assert (report.corpus, report.skipped) == ("wiktionary", {"senses with no plain definition": 2})
    with pytest.raises(db.InputError, match="ingest definitions"):
        ingest.ingest_wikipedia(store, write("a.xml", pages))


def test_a_cut_line_of_kaikki_is_not_taken_for_deleted(store, write):
    lines = [
        json.dumps({"word": word, "senses": [{"glosses": ["A cart."]}]}) for word in ("wain", "dray", "gig")
    ]
    ingest.ingest_definitions(store, write("a.jsonl", "\n".join(lines)))
    with pytest.raises(db.InputError, match="Line 3 of"):
        ingest.ingest_definitions(store, write("a.jsonl", "\n".join(lines)[:-9]), fresh=True)
    assert len(stored_sentences(store)) == 3


def test_kaikki(store, write):
    records = [
        {
            "word": "wain",
            "pos": "noun",
            "lang_code": "en",
            "senses": [{"glosses": ["A cart.", "A farm cart."]}],
        },
        {
            "word": "wain",
            "pos": "noun",
            "lang_code": "en",
            "senses": [{"glosses": ["A wagon"]}, {"tags": ["no-gloss"]}],
        },
        {
            "word": "wains",
            "pos": "noun",
            "lang_code": "en",
            "senses": [{"glosses": ["plural of wain"], "form_of": []}],
        },
        {"word": "gift", "pos": "adj", "lang_code": "sv", "senses": [{"glosses": ["married"]}]},
    ]
    ingest.ingest_definitions(store, write("a.jsonl", "\n".join(map(json.dumps, records))))
    assert stored_sentences(store) == ["Wain is a farm cart.", "Wain is a wagon."]


def test_wordnet_keeps_the_order_of_senses_and_drops_examples(store, write):
    write(
        "dict/data.noun",
        '  1 licence\n00000010 06 n 01 sea_dog 0 000 | (old) a seal; "a sea dog barked"  \n'
        "00000020 18 n 01 sea_dog 0 000 | a sailor  \n",
    )
    index = write("dict/index.noun", "  1 licence\nsea_dog n 2 1 @ 2 0 00000020 00000010  \n")
    ingest.ingest_definitions(store, index.parent.parent)
    assert stored_sentences(store) == ["Sea dog is a sailor.", "Sea dog is a seal."]


@pytest.mark.parametrize(
    "content",
    [
        "null\tAn absent value, in SQL\nNA\tNA means not available.\n",
        "null: An absent value, in <b>SQL</b>\nNA: NA means not available.\n",
        'Term,Definition\r\nnull,"An absent value, in SQL"\r\n\r\nNA,NA means not available.',
        "Our glossary\n\nMEANING;WORD\nAn absent value, in SQL;null\nNA means not available.;NA\n".encode(
            "utf-16"
        ),
    ],
)
def test_a_glossary(store, write, content):
    ingest.ingest_definitions(store, write("glossary", content))
    assert stored_sentences(store) == ["Null is an absent value, in SQL.", "NA means not available."]


@pytest.mark.parametrize(
    "content",
    [
        'SOURCE\tTERM\tQUANTIFIER\tGENERIC SENTENCE\tSCORE\nARC\towl\t\t"Owls hunt at night.\t0.5\n'
        'ConceptNet\towl\t\tOwls have (part) eyes.\t0.9\nWaterloo\tnan\tMost\tNans knit "socks"\t0.25\n',
        'owl\t"Owls hunt at night.\t0,5\r\nowl\tOwls have (part) eyes.\t1.0\r\n'
        'nan\tNans knit "socks"\t0.25\r\n',
    ],
)
def test_generics_in_both_layouts(store, write, content):
    report = ingest.ingest_generics(store, write("a.tsv", content))
    assert stored_sentences(store) == ['"Owls hunt at night.', 'Nans knit "socks"']
    scores = store.connection.execute("SELECT title, score FROM wordstill.documents ORDER BY score")
    assert scores.fetchall() == [("nan", 0.25), ("owl", 0.5)]
    assert report.skipped == {"sentences generated from triples": 1}


def test_a_glossary_with_unclear_columns_is_refused(store, write):
    with pytest.raises(db.InputError, match="Head them term and definition"):
        ingest.ingest_definitions(store, write("a.csv", "ID,Begriff,Definition\n1,skiff,A small boat."))


@pytest.mark.parametrize("load", [ingest.ingest_definitions, ingest.ingest_generics])
@pytest.mark.parametrize(("option", "choices"), [("encoding", "utf-8"), ("language", "en, de or it")])
def test_a_wrong_choice_names_valid_ones(store, write, load, option, choices):
    """A wrong encoding or language raises InputError with the value and some valid choices."""
    with pytest.raises(db.InputError, match=f"'x'.*{choices}"):
        load(store, write("a.tsv", "owl\tOwls hunt at night.\t0.5\n"), **{option: "x"})
