import runpy
from pathlib import Path

import pytest

from wordstill import db
from wordstill.query.evaluation.wordnet import read_relations

NOUNS = """\
  1 An invented licence.
00000001 03 n 01 beast 0 004 ~ 00000002 n 0000 ~ 00000003 n 0000 ~ 00000004 n 0000 ~i 00000006 n 0000 | a
00000002 03 n 02 Sea_otter 0 kalan 0 002 @ 00000001 n 0000 ~ 00000005 n 0000 | b
00000003 03 n 02 heron 0 wader 0 002 @ 00000001 n 0000 + 00000009 v 0101 | c
00000004 03 n 02 kalan 1 sprite 0 001 @ 00000001 n 0000 | d
00000005 03 n 01 pup 0 001 @ 00000002 n 0000 | e
00000006 03 n 01 Nessie 0 001 @i 00000001 n 0000 | f
"""
ADJECTIVES = """\
00000001 00 a 02 wet(a) 0 damp 0 001 ! 00000002 a 0102 | g
00000002 00 a 02 arid 0 dry 0 001 ! 00000001 a 0201 | h
"""


@pytest.fixture
def folder(write):
    write("data.noun", NOUNS)
    write("data.adj", ADJECTIVES)
    return write("index.noun", "").parent


def test_the_relations_of_nouns(folder):
    relations = read_relations(folder)
    assert {relation: words["kalan"] for relation, words in relations.items()} == {
        "synonym": {"sea otter", "sprite"},
        "hypernym": {"beast"},
        "hyponym": {"pup"},
        "co-hyponym": {"heron", "wader"},
    }
    assert relations["co-hyponym"]["sea otter"] == {"heron", "wader", "kalan", "sprite"}
    assert relations["hypernym"]["pup"] == {"sea otter", "kalan"}
    assert relations["hypernym"]["nessie"] == set() and "wet" not in relations["synonym"]


def test_antonymy_holds_between_words(folder):
    read_wordnet = runpy.run_path(Path(__file__).parents[2] / "benchmarks/wordnet.py")["read_wordnet"]
    antonyms = read_wordnet(folder, ["noun", "adj"])["antonym"]
    assert antonyms["kalan"] == set()
    assert {word: found for word, found in antonyms.items() if found} == {"wet": {"dry"}, "dry": {"wet"}}


def test_faults_are_named(folder, write):
    with pytest.raises(db.InputError, match="is not a WordNet"):
        read_relations(folder / "elsewhere")
    write("data.noun", NOUNS[:150])
    with pytest.raises(db.InputError, match="damaged or cut short"):
        read_relations(folder)
