import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import column
from wordstill.ingest.text.folding import fold
from wordstill.ingest.text.sentences import normalise
from wordstill.ingest.text.tokens import kind_of, tokeniser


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
        ("en", 'Use .NET, ".env" or ~/.bashrc...now.', 'Use .NET , " .env " or ~ / .bashrc . . . now .'),
        ("en", "An e\u2011mail on COVID\u201119.", "An e\u2011mail on COVID\u201119 ."),
        ("he", 'המנכ"ל והמנכ״לית קראו ב"הארץ" על ג׳ירפה.', 'המנכ"ל והמנכ״לית קראו ב " הארץ " על ג׳ירפה .'),
        ("zh", "学生用C++和.NET写了3.5个程序。", "学生 用 C++ 和 .NET 写 了 3.5 个 程序 。"),
        (
            "zh",
            "访问https://e.org/a，然后使用 Node.js 工作。",
            "访问 https://e.org/a ， 然后 使用 Node.js 工作 。",
        ),
        ("zh", "北京大学 的 学生 喜欢 卡拉OK 。", "北京大学 的 学生 喜欢 卡拉OK 。"),
        ("zh", "我们喜欢音乐 他们喜欢电影", "我们 喜欢 音乐 他们 喜欢 电影"),
        ("ja", "学生はコーヒーが好きです。", "学生 は コーヒー が 好き です 。"),
        ("th", "แมวชอบกินปลา", "แมว ชอบ กิน ปลา"),
    ],
)
def test_tokens(language, text, tokens):
    assert tokeniser(language).tokens(text) == tokens.split()


def test_the_first_rules_split_as_they_did():
    tokens = tokeniser("en", 1).tokens('Use .NET, e\u2011mail, מנכ"ל or 学生喜欢音乐')
    assert tokens == 'Use . NET , e \u2011 mail , מנכ " ל or 学生喜欢音乐'.split()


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


@given(
    st.text() | st.text("aAé'’s-.@+#1, İ") | st.text("学生𠮷のカｶกั้ក្\ufe00a1。 "),
    st.sampled_from(["en", "it", "tr"]),
)
def test_tokens_cover_the_text_and_spans_match_them(text, language):
    text = normalise(text)
    tokens = tokeniser(language).tokens(text)
    assert "".join(tokens) == text.replace(" ", "")
    assert [text[start:end] for start, end in tokeniser(language).spans(text)] == tokens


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
