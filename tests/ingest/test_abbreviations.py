import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordstill.ingest.terms.abbreviations import abbreviations_in

DEFINITIONS = {
    "Changes go to the write-ahead log (WAL) first.": ("WAL", "write-ahead log"),
    "It keeps a WAL (write-ahead log) on disk.": ("WAL", "write-ahead log"),
    "We took an electrocardiogram (ECG; see below).": ("ECG", "electrocardiogram"),
    "Ask the International Index of Prices (“IIP”).": ("IIP", "International Index of Prices"),
    "All available area allocation (AAA) is done.": ("AAA", "available area allocation"),
    "It is one base pair (bp) long.": ("bp", "base pair"),
    "Mind the early morning entries (EMEs).": ("EMEs", "early morning entries"),
    "It covers Ann's orchard and related dwellings (AORD).": ("AORD", "Ann's orchard and related dwellings"),
    "Ask the Office of the Keeper of the Keys (OKK).": ("OKK", "Office of the Keeper of the Keys"),
    "The central water board's (CWB's) rule holds.": ("CWB", "central water board"),
    "Use the tide table, or TT for short, at sea.": ("TT", "tide table"),
    "Use the mean sea level (also known as MSL) here.": ("MSL", "mean sea level"),
    "HAT stands for highest astronomical tide and is in metres.": ("HAT", "highest astronomical tide"),
    "The type hwmark (short for “high water mark”) is new.": ("hwmark", "high water mark"),
    "LAT – Lowest astronomical tide, in metres.": ("LAT", "Lowest astronomical tide"),
    "Это Организация Объединённых Наций (ООН).": ("ООН", "Организация Объединённых Наций"),
    "これは、World Health Organization（WHO）です。": ("WHO", "World Health Organization"),
}


@pytest.mark.parametrize("sentence", DEFINITIONS)
def test_a_definition_gives_its_short_and_long_form(sentence):
    assert list(abbreviations_in(sentence)) == [DEFINITIONS[sentence]]


@pytest.mark.parametrize(
    "sentence",
    [
        "She was born in Paris (1950).",
        "The function xmlagg ( xml ) joins them.",
        "Call count(cnt) to see.",
        "The capital (Paris) is large.",
        "The log (WAL) is written.",
        "We write a lot; the log (WAL) grows.",
        "The WAL archive log (WAL) grows.",
        "2 in. Brass Padlock with Shackle (2-Pack)",
        "Fix tables of many old lanes (Tom Lane).",
        "It is either a long string (e.g., a name).",
        "TRUE (the result is true or else untrue) is the default.",
        "It may be application/pdf (PDF).",
        "Use INSERT, UPDATE, or DELETE.",
        "Here, DIR stands for the place where the files are.",
        "NOTE: Nobody opens these envelopes before the night ends.",
        "(WAL) opens the sentence.",
    ],
)
def test_other_brackets_define_nothing(sentence):
    assert list(abbreviations_in(sentence)) == []


@given(
    st.lists(st.sampled_from([*"()（） ,;-“İß", "AB", " (AB)", "(İB)", " a", " big", "İs bad"])).map("".join)
)
def test_both_forms_are_in_the_sentence_and_the_long_one_is_longer(sentence):
    for short, long in abbreviations_in(sentence):
        assert short in sentence and long in sentence and len(long) > len(short)


@given(st.lists(st.text("abcdefgh", min_size=6, max_size=9), min_size=2, max_size=6), st.booleans())
def test_initials_are_found_on_either_side_of_the_bracket(words, short_first):
    short, long = "".join(word[0] for word in words).upper(), " ".join(words)
    pair = f"{short} ({long})" if short_first else f"{long} ({short})"
    assert list(abbreviations_in(f"So a bad {pair} ends.")) == [(short, long)]
