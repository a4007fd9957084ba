import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import load
from wordstill import distil, ingest
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space, spellings_in, words_in
from wordstill.distil.vocabulary.words import CorpusReader
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.terms.ngrams import find_keys
from wordstill.ingest.terms.phrase_scores import best_phrases
from wordstill.ingest.terms.phrase_uses import Tally
from wordstill.ingest.text import blocks

FRAMES = [
    "We like the {}.",
    "Is this your {}?",
    "A {} is here.",
    "They came with {}, and left.",
    "No {} was there.",
    "Each {} has one.",
    "Look at that {}!",
    "It is for {}: so be it.",
]


def used(*phrases, frames=FRAMES):
    return [frame.format(phrase) for phrase in phrases for frame in frames]


def phrases_of(store, name="toy", min_count=5, most=100):
    reader = CorpusReader(store.connection, find_corpus(store.connection, name))
    return best_phrases(reader.phrase_uses(min_count), reader.long_forms, most)


def test_terms_are_found_whole_and_pointers_are_not(store):
    terms = [
        "foreign data wrapper",
        "write-ahead log",
        "speed of light",
        "Hooke's law",
        "vitamin A",
        "TCP/IP",
    ]
    load(store, [*used(*terms), *(f"For more (see Section {number})." for number in range(12))])
    assert sorted(phrases_of(store)) == sorted(term.lower() for term in terms)


def test_a_reference_to_a_numbered_part_is_no_term_but_a_numbered_name_is(store):
    load(store, used("Clause 1", "Clause 2", "Clause 12a", "Clause 7", "Apollo 11", "Apollo 12"))
    assert sorted(phrases_of(store)) == ["apollo 11", "apollo 12"]


def headwords_of(store, sentences, language="en"):
    load(store, sentences, language=language)
    distil.baseline(store, "counts", name="toy", min_count=5, multiword=True, lemmas=True, dimensions=2)
    return words_in(store.connection, "toy")


@pytest.mark.parametrize(
    "language, frames, terms",
    [
        (
            "de",
            "Es geht um {}.|Hier ist {}, und so.|Was ist mit {}?",
            {
                "amtlicher prüfer": "den amtlichen Prüfer|des amtlichen Prüfers|die amtliche Prüfer",
                "stehendes gewässer": "das stehende Gewässer|dem stehenden Gewässer",
                "öffentliche straße": "einer öffentlichen Straße|öffentlichen Straßen",
                "flüssige mittel": "flüssige Mittel|den flüssigen Mitteln|die flüssigen Mittel",
                "kalter fluss": "den kalten Fluß|des kalten Flusses|im kalten Fluss",
            },
        ),
        (
            "fr",
            "Voici {}.|On a vu {}, et puis.|Que dire sur {} ?",
            {
                "heure creuse": "une heure creuse|les heures creuses|des heures creuses",
                "journal de bord": "le journal de bord|les journaux de bord",
            },
        ),
        (
            "it",
            "Ecco {}.|Vedo {}, e poi.|Dove sono {}?",
            {"pista ciclabile": "la pista ciclabile|le piste ciclabili"},
        ),
        ("es", "Es {}.|Veo {}, y ya.|¿Y {}?", {"red eléctrica": "la red eléctrica|las redes eléctricas"}),
        ("nl", "Dit is {}.|Ik zie {}, en zo.|Waar is {}?", {"open haard": "de open haard|de open haarden"}),
    ],
)
def test_an_inflected_phrase_has_one_headword_in_citation_form(store, language, frames, terms):
    forms = {form: term for term, listed in terms.items() for form in listed.split("|")}
    words = headwords_of(store, used(*forms, frames=frames.split("|")), language)
    assert {word for word in words if " " in word} == terms.keys()
    bare = [" ".join(form.split()[-len(term.split()) :]) for form, term in forms.items()]
    assert spellings_in(store.connection, find_space(store.connection, "toy").id, bare) == [*forms.values()]


def test_german_spellings_and_the_forms_of_an_unlisted_compound_are_one_word(store):
    nouns = ["der Deichabschluß", "der Deichabschluss", "des Deichabschlusses", "die Maße", "die Masse"]
    frames = ["Hier ist {}.", "Was ist {}?", "Es gilt {}, ja.", "Nun {}!", "So {}: nein."]
    nouns += ["des Deichgrabens", "der Deichgraben", "der Deichumbruch", "die Deichumbrüche"]
    nouns += ["das Deichergebnis", "des Deichergebnisses", "die Deichergebnisse"]
    words = headwords_of(store, used(*nouns, frames=frames), "de")
    heads = {word.removeprefix("deich") for word in words if "deich" in word}
    assert heads == {"abschluss", "graben", "umbruch", "ergebnis"}
    assert spellings_in(store.connection, find_space(store.connection, "toy").id, ["Maße"]) != ["masse"]


def test_an_abbreviation_and_its_long_form_share_their_uses(store):
    rare = ["We have a sea wall (SW).", "Mind the mean high waters (MHWs).", "See the neap tide (NT)."]
    words = headwords_of(store, [*rare, *used("sea wall", "MHW")])
    assert {"sw", "sea wall", "mhw", "mean high waters"} <= set(words)
    assert {"nt", "neap tide"}.isdisjoint(words)


def test_an_update_keeps_a_phrase_while_it_has_its_uses(store):
    load(store, {"tides": used("tide table"), "walls": used("sea wall", "salt marsh")})
    distil.baseline(store, "counts", name="toy", min_count=5, multiword=True, dimensions=2)
    # Now its neighbours never vary, so a new build passes it over.
    load(
        store, {"tides": [f"The tide table of {day} is out." for day in range(8)], "walls": used("sea wall")}
    )
    distil.update(store, "toy")
    assert {word for word in words_in(store.connection, "toy") if " " in word} == {"tide table", "sea wall"}
    distil.update(store, "toy", fresh=True)
    assert "tide table" not in words_in(store.connection, "toy")


def test_case_and_plurals_count_together(store):
    mixed = used("Tide Table", frames=FRAMES[:3]) + used("tide tables", frames=FRAMES[3:])
    load(store, [*mixed, *used("human rights"), "That is right."])
    assert sorted(phrases_of(store, min_count=8)) == ["human rights", "tide table"]
    assert phrases_of(store, min_count=9) == []


def test_the_best_come_first_and_most_cuts_the_list(store):
    load(store, [*used("tide table"), *used("sea wall", frames=FRAMES[:6])])
    assert phrases_of(store) == ["tide table", "sea wall"]
    assert phrases_of(store, most=1) == ["tide table"]


@pytest.mark.parametrize("favoured, short", [("tide table", "TT"), ("sea wall", "SW")])
def test_an_abbreviation_raises_its_long_form(store, favoured, short):
    load(store, used("tide table", "sea wall", frames=[*FRAMES, f"Mind the {{}} ({short})."]))
    assert phrases_of(store)[0] == favoured


@pytest.mark.parametrize("favoured, other", [("tide table", "sea wall"), ("sea wall", "tide table")])
def test_a_heading_raises_its_phrase(store, write, favoured, other):
    body = "\n\n".join(used(favoured, other))
    page = write("page.md", f"# Coasts\n\n## {favoured}\n\n{body}\n\n- {other}\n")
    ingest.ingest_text(store, page, corpus="toy", language="en", keep_all=True)
    assert phrases_of(store) == [favoured, other]


@pytest.mark.parametrize(
    "language, term, frames",
    [
        (
            "it",
            "corso d'acqua",
            "Vedo il {}.|Ecco un {}!|Quel {} è qui.|Vai al {}, ora.|Sei nel {}?|Sul {}: no.",
        ),
        (
            "de",
            "künstliche Intelligenz",
            "Die {}.|Eine {}!|Was ist {}?|Für {}, ja.|Ohne {} ist es.|Um {}: nein.",
        ),
        ("zh", "人工智能系统", "这是{}。|我们的{}，很好。|他和{}在这里。|你有{}吗？|关于{}：没有。|在{}！"),
        (
            "ja",
            "自然言語処理",
            "これは{}です。|私の{}、いい。|彼と{}がある。|ここで{}を見る。|あれも{}。|何が{}？",
        ),
    ],
)
def test_terms_of_other_languages_are_spelled_so_that_they_are_found(store, language, term, frames):
    load(store, used(term, frames=frames.split("|")), language=language)
    assert phrases_of(store)[0] == term.lower()
    (found,) = find_terms(store.connection, find_corpus(store.connection), [term.lower()]).values()
    assert found.frequency == 6


@pytest.mark.parametrize("sentences", [["It is."], ["We saw a tide.", "Table it now."] * 6])
def test_no_phrase_crosses_a_sentence_and_a_corpus_may_have_none(store, sentences):
    load(store, [f"{number} {text}".rstrip(".") for number, text in enumerate(sentences)])
    assert not any("tide" in phrase and "table" in phrase for phrase in phrases_of(store, min_count=1))
    assert phrases_of(store, min_count=20) == []


def test_the_order_of_sentences_and_the_size_of_blocks_change_nothing(store, monkeypatch):
    frames = [f"On day {day}, {frame}" for day in range(6) for frame in FRAMES]
    sentences = used("tide table", "sea wall", "speed of light", "salt marsh", frames=frames)
    load(store, sentences)
    expected = phrases_of(store)
    random.Random(0).shuffle(sentences)
    load(store, sentences, "shuffled")
    monkeypatch.setattr(blocks, "SENTENCES_PER_BLOCK", 7)
    assert len(expected) >= 4 and phrases_of(store, "shuffled") == expected


KEYS = st.lists(st.integers(-5, 5) | st.integers(-(2**63), 2**63 - 1))


@given(st.lists(KEYS), st.integers(1, 30))
def test_a_tally_is_exact_within_its_capacity_and_never_too_high(batches, capacity):
    tally, exact = Tally(capacity), Counter(key for batch in batches for key in batch)
    for batch in batches:
        tally.add(np.array(batch, np.int64))
    counted = dict(zip(*(column.tolist() for column in tally.commonest(capacity)), strict=True))
    assert len(counted) <= capacity and all(count <= exact[key] for key, count in counted.items())
    assert len(exact) > capacity or counted == exact


@given(KEYS, KEYS)
def test_just_the_keys_that_are_held_are_found(held, sought):
    keys = sorted(set(held))
    which, places = find_keys(np.array(keys, np.int64), np.array(sought + held, np.int64))
    expected = [(index, keys.index(key)) for index, key in enumerate(sought + held) if key in keys]
    assert list(zip(which, places, strict=True)) == expected
