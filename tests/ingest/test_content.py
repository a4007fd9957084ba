import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordstill.ingest.text.content import function_words, is_content_word
from wordstill.ingest.text.languages import stop_words
from wordstill.ingest.text.tokens import tokeniser


def content(text, language="en"):
    own = tokeniser(language)
    return [token for token in own.tokens(text) if is_content_word(own.fold(token), language)]


def test_identifiers_and_names_are_words():
    words = "work_mem COVID-19 Node.js IPv6 utf8 pg_hba.conf C++ .NET H1N1 3D 64-bit x86-64 B-29 GB18030 MVCC"
    assert content(words) == words.split()


@pytest.mark.parametrize(
    "text",
    [
        "42 3.14 1,500 19th 1990s mid-1990s 5km 640x480 0x1f v2 1.2.3b",
        "https://example.org/a www.example.org me@example.org example.com",
        "9fceb02d0ae598e9 550e8400-e29b-41d4-a716-446655440000 SN20240117",
        "the of which don't x , ( 's",
    ],
)
def test_numbers_addresses_hashes_and_function_words_are_not(text):
    assert content(text) == []


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("it", "La città dell'anno è nello stato", "città anno stato"),
        ("de", "Das Jahr ist eine lange Zeit", "Jahr lange Zeit"),
        ("ru", "Её год и этот человек", "год человек"),
        ("zh", "我 的 书", "书"),
        ("pl", "To jest człowiek i pies", "człowiek pies"),
    ],
)
def test_other_languages_lose_only_function_words(language, text, expected):
    assert content(text, language) == expected.split()


def test_stop_words_keep_their_nouns_and_an_unknown_language_has_no_function_words():
    assert "anno" in stop_words("it") - function_words("it")
    assert function_words("xx") == frozenset()


@given(st.text(max_size=80), st.sampled_from(["en", "it", "ja"]))
def test_a_content_word_has_a_letter(text, language):
    assert all(any(map(str.isalpha, word)) for word in content(text, language))


@given(st.binary(min_size=16, max_size=32).filter(lambda data: sum(map(str.isdigit, data.hex())) > 1))
def test_no_hash_is_a_word(data):
    assert not is_content_word(data.hex(), "en")
