"""Look-ups and exports in a space of lemmas whose words have no token vectors."""

import csv
import json
import subprocess
import sys

import numpy as np
import pyarrow.parquet
import pytest
from fastapi.testclient import TestClient
from gensim.models import KeyedVectors
from templates import template

from support import FILLERS, NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.query.explorer.app import create_app

BUILT = "Last spring the masons built a granite bridge over the river."
ERECTED = "Long ago some soldiers erected a granite bridge over the gorge."
EGRET = "A lone egret waded in the shallow water."


@template
def lemmas(store):
    verbs = ["build", "built", "erect", "erected"]
    lines = [f"On day {day} they {verb} huts there for the winter." for day in range(6) for verb in verbs]
    load(store, [*invented_sentences(60), *lines, BUILT, ERECTED, EGRET])
    distil.baseline(store, "counts", name="main", min_count=5, lemmas=True, dimensions=12)


def marked(mention):
    return mention["sentence"][mention["start"] : mention["end"]]


def test_any_form_finds_its_entry(lemmas, reader, cli):
    entry = query.neighbours(reader, "build")
    assert entry[0]["neighbour"] == "erect"
    assert query.neighbours(reader, "Built") == entry
    assert query.neighbours(reader, "builds") == entry  # The corpus never uses this one.
    assert column(reader, "SELECT neighbour FROM wordstill.neighbours('built', 1)") == ["erect"]
    assert query.complete(reader, "built") == ["build"]
    assert "the entry for 'build'" in cli("query", "thesaurus", "built").stderr


def test_a_rare_form_that_was_not_pooled_finds_its_entry(lemmas, store):
    load(store, {"Later": ["She builds a hut there in the winter."]})
    assert query.neighbours(store, "builds") == query.neighbours(store, "build")


def test_without_token_vectors_sql_picks_the_sentences_that_share_most(store, reader):
    others = [f"Nobody built any {noun} for us in those days." for noun in NOUNS]
    others += [f"With {word} hands we erected tents all night long." for word in FILLERS]
    load(store, [*others, BUILT, ERECTED, "They built and erected a granite bridge over the river."])
    distil.baseline(store, "counts", words=["built", "erected", "otter"])
    pairs = query.evidence(reader, "built", "erected", 50)
    sentences = [(pair["word_mention"]["sentence"], pair["neighbour_mention"]["sentence"]) for pair in pairs]
    assert len(pairs) == len({second for _, second in sentences}) == 14
    assert all(first != second for first, second in sentences)
    assert all("granite" in first and "granite" in second for first, second in sentences[:2])
    assert {(marked(one["word_mention"]), marked(one["neighbour_mention"])) for one in pairs} == {
        ("built", "erected")
    }
    assert all(row["sentence"] for row in query.thesaurus(reader, "otter", why=True))


def test_a_word_with_token_vectors_and_one_without_are_both_explained(store, tiny_model):
    load(store, invented_sentences(40))
    distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS[:3], n=3))
    store.connection.execute("DELETE FROM wordstill.selection WHERE word = 'kettle'")
    assert query.evidence(store, "otter", "heron")[0]["similarity"] is not None
    assert query.evidence(store, "otter", "kettle")[0]["similarity"] is None
    assert all(
        row["neighbour"] in row["neighbour_sentence"] for row in query.thesaurus(store, "otter", why=True)
    )


def test_sources_are_a_sample_of_all_forms(lemmas, reader):
    found = query.sources(reader, "build")
    assert len(found) == 13 and set(map(marked, found)) == {"build", "built"}
    assert query.sources(reader, "build", 4, offset=5) == found[5:9]


def test_a_word_below_the_floor_gets_its_sentences_and_a_command(lemmas, cli):
    assert cli("query", "thesaurus", "egret", succeeds=False).stderr.splitlines()[1:] == [
        f"  > {EGRET}",
        "This adds it:",
        "  distil add egret --space main",
    ]


def test_the_explorer_shows_forms_and_sentences(lemmas, url):
    with TestClient(create_app(url, None)) as client:
        page = client.get("/word?word=built&sentences=true").text
        assert ">built</a>" in page and '<mark class="other">erect' in page
        assert "most context in common" in client.get("/evidence?word=built&neighbour=erect").text
        assert client.get("/api/sources?word=built").json()[0]["strategy"] == "corpus"
        page = client.get("/word?word=egret").text
        assert (
            '<mark class="own">egret</mark><span class="after"><span> waded' in page
            and "<pre>distil add egret --space main" in page
        )


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
def test_gensim_finds_a_form_in_a_file(lemmas, store, tmp_path, name):
    headwords = query.export(store, tmp_path / name).words
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "a.bin")
    assert loaded["built"].tolist() == pytest.approx(query.vector(store, "build"))
    assert loaded.get_index("built") >= headwords
    query.export(store, tmp_path / name, inflections=False)
    bare = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "a.bin")
    assert bare.index_to_key == loaded.index_to_key[:headwords]


def test_every_other_export_lists_the_forms(lemmas, store, tmp_path):
    keyed = query.keyed_vectors(store)
    assert "built" in keyed and "built" not in keyed.index_to_key
    assert keyed.most_similar("built") == keyed.most_similar("build")
    for name in ("a.npz", "a.parquet", "a.tsv", "a.csv", "a.jsonl", "synonyms.txt"):
        query.export(store, tmp_path / name)
    arrays = np.load(tmp_path / "a.npz")
    assert dict(zip(arrays["forms"], arrays["words"][arrays["form_rows"]], strict=True))["built"] == "build"
    lines = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    for rows in (pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist(), lines):
        assert {row["word"]: row["forms"] for row in rows}["build"] == ["built"]
    assert "\nbuild\t13\tbuilt\n" in (tmp_path / "a.metadata.tsv").read_text()
    table = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    built, build = ([row[1:] for row in table if row[0] == word] for word in ("built", "build"))
    assert built == build != []
    assert "\nbuilt => built, build, erect" in (tmp_path / "synonyms.txt").read_text()


def test_other_spaces_export_only_their_headwords(lemmas, store, write, tmp_path):
    forms = write("forms.tsv", "built\tbuild\n")
    distil.baseline(store, "counts", name="own", words=["build", "erect", "hut"], forms=forms)
    assert query.neighbours(store, "built", space="own")
    for name in ("a.vec", "a.csv", "a.jsonl", "synonyms.txt"):
        query.export(store, tmp_path / name, space="own")
        assert "built" not in (tmp_path / name).read_text()


def test_pos_filters_a_look_up_beyond_the_stored_thesaurus(lemmas, store, reader, tiny_tagger):
    distil.build_thesaurus(store, "main", 2)
    adjectives = query.neighbours(store, "otter", 5, among=FILLERS)
    found = query.neighbours(reader, "otter", 5, pos="adjective")
    assert found == [row | {"score": pytest.approx(row["score"], abs=1e-3)} for row in adjectives]
    assert {
        row["neighbour"] for row in query.analogy(reader, "quiet", "amber", "otter", 99, pos="noun")
    } == set(NOUNS[1:])
    with pytest.raises(db.InputError, match="must be one of noun"):
        query.neighbours(reader, "otter", pos="nouns")
    db.add_space(store, "imported", {"a": [1, 0], "b": [1, 1]})
    with pytest.raises(db.InputError, match="has no corpus"):
        query.neighbours(store, "a", space="imported", pos="noun")


def test_only_a_look_up_with_pos_imports_spacy_and_none_imports_torch(lemmas, url, tiny_tagger):
    script = f"""
import sys
from wordstill.query.cli import app
for command in ["thesaurus builds --why", "thesaurus otter --pos noun"]:
    app([*command.split(), "--db", {url!r}], standalone_mode=False)
    print("imported", sorted({{"torch", "spacy", "gensim", "sqlalchemy"}} & set(sys.modules)))
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert [line for line in lines if line.startswith("imported")] == ["imported []", "imported ['spacy']"]
