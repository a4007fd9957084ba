import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import invented_sentences
from wordstill.ingest.text.sentences import normalise, split_sentences


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "We moved to .NET last year. |.NET is fast. |We use ASP.NET, Node.js and java.util.List."),
        ("en", "Start a threading.Thread here. |See e.org/?Q=1 for more."),
        ("en", "The bus was late.|The driver slept.|We walked."),
        ("en", 'He said "Go. Now." |"Why?" she asked. |It was (as we saw. Twice) odd.'),
        ("en", 'It is 27" wide. |It is good. |He said "Buy it." |It is 10" deep.'),
        ("en", "The boys' toys broke. |It was sad :( for all. |We mended them. |All smiled :) again."),
        ("en", "Count 1, 2, . . . , 9 aloud. |Then stop."),
        ("it", "Roma nacque nel 753 a.C. da Romolo. |Finì nel 476 d.C. |La S.p.A. è nuova."),
        ("fr", 'Il mesure 27" de large. |« Il est bon », dit-il. |Il mesure 10" de haut.'),
        ("zh", "他说：“你好。我走了。”|然后离开。|我们使用.NET框架！"),
        ("ja", "彼は「はい。そうです。」と言った。|次です。"),
        ("km", "ខ្ញុំទៅផ្សារ។ |គាត់មកផ្ទះ។"),
        ("th", "แมวชอบกินปลา" * 4 + " " + "หมาชอบกินข้าว" * 4 + " |" + "นกชอบกินหนอน" * 4),
    ],
)
def test_sentences(language, marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert list(split_sentences(marked.replace("|", ""), language)) == expected


@pytest.mark.parametrize("marks", ['""', "''", "()", "[]", "{}", "<>", "“”", "‘’", "«»", "``", "（）"])
def test_marks_that_lie_far_apart_hide_no_sentence(marks):
    sentences = [f"It is {marks[0]}so wide.", *invented_sentences(41), f"It is so{marks[1]} deep."]
    assert list(split_sentences(" ".join(sentences), "en")) == sentences


def test_a_very_long_paragraph_keeps_its_sentences():
    sentences = [
        f'It is {number}" wide.' if number % 50 == 0 else sentence
        for number, sentence in enumerate(invented_sentences(5_000))
    ]
    assert list(split_sentences(" ".join(sentences), "en")) == sentences


@given(st.text() | st.text("Aa .!?\"'()“”1。学"), st.sampled_from(["en", "de", "zh", "th"]))
def test_splitting_loses_nothing(text, language):
    text = normalise(text)
    assert "".join(split_sentences(text, language)).replace(" ", "") == text.replace(" ", "")
