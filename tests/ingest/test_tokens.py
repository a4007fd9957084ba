import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import column
from wordstill.ingest.words.sentences import normalise, split_sentences
from wordstill.ingest.words.tokens import fold, kind_of, tokeniser


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        (
            "en",
            "Lund's well-worn C++ book isn't 1,500.25 (AT&T).",
            "Lund 's well-worn C++ book isn't 1,500.25 ( AT&T ) .",
        ),
        (
            "en",
            "Mail a.b+c@d.org, or see https://e.org/f?g=1.",
            "Mail a.b+c@d.org , or see https://e.org/f?g=1 .",
        ),
        ("it", "Il colore dell’acqua.", "Il colore dell’ acqua ."),
        ("tr", "İzmir'de liman var.", "İzmir 'de liman var ."),
        ("hi", "हिन्दी भाषा है।", "हिन्दी भाषा है ।"),
    ],
)
def test_tokens(language, text, tokens):
    assert tokeniser(language).tokens(text) == tokens.split()


def test_kinds():
    kinds = {
        "well-worn": "word",
        "हिन्दी": "word",
        "a@b.org": "code",
        "X12": "code",
        "3.15": "number",
        "'s": "mark",
    }
    assert {token: kind_of(token) for token in kinds} == kinds


@given(st.text() | st.text("aAé'’s-.@+#1, İ"), st.sampled_from(["en", "it", "tr"]))
def test_tokens_cover_the_text_and_spans_match_them(text, language):
    text = normalise(text)
    tokens = tokeniser(language).tokens(text)
    assert "".join(tokens) == text.replace(" ", "")
    assert [text[start:end] for start, end in tokeniser(language).spans(text)] == tokens


@given(st.text() | st.text('Aa .!?"(1'))
def test_splitting_loses_nothing(text):
    text = normalise(text)
    assert "".join(split_sentences(text, "en")).replace(" ", "") == text.replace(" ", "")


def test_sql_folds_as_python_does(store):
    words = [
        "ÉLAN",
        "İzmir",
        "ΟΔΟΣ",
        "ΣΟΦΟΣ ΛΟΓΟΣ",
        "Straße",
        "pure\u0301e",
        "L’Eau",
        "МОСКВА",
        "Ice Cream",
        "ǅ",
    ]
    assert column(store, "SELECT wordstill.fold(unnest(%s::text[]))", words) == [fold(word) for word in words]
