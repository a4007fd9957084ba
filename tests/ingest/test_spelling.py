import re

from hypothesis import given
from hypothesis import strategies as st

from wordstill.ingest.terms.spelling import near_patterns, near_spellings

LETTERS = "abc_%\\"


def matches(pattern, word):
    parts = re.findall(r"\\.|.", pattern)
    return re.fullmatch(
        "".join({"%": ".*", "_": "."}.get(part) or re.escape(part[-1]) for part in parts), word
    )


@given(st.text(LETTERS, max_size=12), st.randoms())
def test_the_patterns_lose_no_near_spelling(spelling, chance):
    def edited(word):
        at, letter = chance.randint(0, len(word)), chance.choice(LETTERS)
        start, rest = word[:at], word[at:]
        return start + chance.choice([letter + rest, letter + rest[1:], rest[1:], rest[:2][::-1] + rest[2:]])

    for word in [edited(spelling), *(edited(edited(spelling)) for _ in range(10))]:
        if near_spellings(spelling, [word]):
            assert any(matches(pattern, word) for pattern in near_patterns(spelling))


def test_the_patterns_leave_out_other_words():
    assert near_patterns("thesaurus") == ["th%", "%sa%", "%rus"]
