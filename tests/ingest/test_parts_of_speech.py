from importlib.metadata import EntryPoint
from importlib.util import find_spec

import pytest

from support import load
from wordstill.db.corpora import find_corpus
from wordstill.db.errors import ModelError
from wordstill.ingest.terms import taggers
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.terms.parts_of_speech import head_tag, parts_of_speech
from wordstill.ingest.terms.taggers import require_tagger
from wordstill.ingest.terms.term import Term


def tags_of(store, words):
    corpus = find_corpus(store.connection)
    found = find_terms(store.connection, corpus, words)
    terms = [term or Term(word, ()) for word, term in found.items()]
    return parts_of_speech(store.connection, corpus, terms)


def test_a_term_gets_the_commonest_tag_of_its_mentions(store, tiny_tagger):
    verbs = [f"On day {day} of that long year we ferry barley." for day in range(9)]
    nouns = [f"Tarka stood by the quiet harbour of old, on day {day}." for day in range(9)]
    load(store, [*verbs, *nouns, "The ferry stood by to work_mem.", "They came to harbour a wish."])
    expected = {"ferry": "verb", "harbour": "noun", "quiet": "adjective", "tarka": "proper-noun"}
    expected |= {"quiet harbour": "noun", "harbour of old": "noun", "by": "other", "work_mem": "proper-noun"}
    assert tags_of(store, [*expected, "absent"]) == expected


def test_a_tag_does_not_depend_on_the_other_terms(store, tiny_tagger):
    words = ["ferry", "anvil", "violin", "kettle"]
    load(store, [f"On day {n}, {['we', 'the'][n // 4 % 2]} {words[n % 4]} by an otter." for n in range(200)])
    together = tags_of(store, [*words, "otter"])
    assert together == {word: tags_of(store, [word])[word] for word in together}
    assert set(together.values()) == {"noun", "verb"}


@pytest.mark.parametrize(
    ("tags", "head"),
    [
        ("ADJ NOUN NOUN", "NOUN"),  # foreign data wrapper
        ("NOUN ADJ", "NOUN"),  # lingua italiana
        ("NOUN ADP PROPN", "NOUN"),  # teorema di Pitagora
        ("PROPN NOUN", "NOUN"),  # Hubble constant
        ("VERB ADP", "VERB"),  # set up
        ("VERB ADV", "VERB"),  # roll back
        ("ADV ADJ", "ADJ"),  # locally compact
        ("ADP NOUN", "ADP"),  # in fact
    ],
)
def test_a_phrase_is_tagged_by_its_head(tags, head):
    assert head_tag(tags.split()) == head


def test_the_error_says_what_to_install(monkeypatch):
    names = ["de_dep_news_trf", "it_core_news_lg", "it_core_news_md"]
    monkeypatch.setattr(taggers, "entry_points", lambda group: [EntryPoint(n, n, group) for n in names])
    assert require_tagger("it") == "it_core_news_md"
    with pytest.raises(ModelError, match=r"Run:\n  python -m spacy download de_core_news_sm$"):
        require_tagger("de")
    with pytest.raises(ModelError, match="no tagger for the language 'tr'"):
        require_tagger("tr")
    monkeypatch.setattr(taggers, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"pip install spacy\n  python -m spacy download nb_core_news_sm$"):
        require_tagger("no")


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's en_core_web_sm")
def test_a_real_tagger(store):
    load(
        store,
        [
            "The engineers quickly built a narrow bridge near Lisbon.",
            "Nothing in the universe can travel faster than the speed of light.",
        ],
    )
    expected = {"engineer": "noun", "quickly": "adverb", "built": "verb", "narrow": "adjective"}
    expected |= {"lisbon": "proper-noun", "speed of light": "noun", "travel": "verb"}
    assert tags_of(store, expected) == expected
