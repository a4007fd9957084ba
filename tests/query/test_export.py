import csv
import json
import os

import numpy as np
import pyarrow.parquet
import pytest
from gensim.models import KeyedVectors

from wordstill import db, query
from wordstill.query.exports import contents, rule_files, word_files

WORDS = ["sea otter", "sea_otter", "sea_otter_2", "ice cream", "naïve", *(f"w{n}" for n in range(35))]
VALUES = np.random.default_rng(0).normal(size=(40, 8)).astype(np.float16).astype(np.float32)
FREQUENCIES = list(range(400, 0, -10))


@pytest.fixture
def space(add_counted, monkeypatch):
    monkeypatch.setattr(contents, "ROWS_PER_READ", 16)
    add_counted("toy", dict(zip(WORDS, VALUES, strict=True)), dict(zip(WORDS, FREQUENCIES, strict=True)))


@pytest.mark.parametrize("name", ["a.vec", "a.txt", "a.bin", "a.vec.gz", "a.bin.bz2", "a.txt.xz"])
def test_gensim_reads_word2vec_and_finds_the_same_neighbours(space, reader, tmp_path, name, caplog):
    renamed = query.export(reader, tmp_path / name).renamed
    assert renamed == {"sea otter": "sea_otter_3", "ice cream": "ice_cream"}
    assert "'sea otter' is written as sea_otter_3" in caplog.text
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert loaded.index_to_key == [renamed.get(word, word) for word in WORDS]
    assert np.array_equal(loaded.vectors, VALUES)
    for word in WORDS[:10]:
        ours = [renamed.get(row["neighbour"], row["neighbour"]) for row in query.neighbours(reader, word)]
        assert [key for key, _ in loaded.most_similar(renamed.get(word, word))] == ours


def test_text_keeps_every_half_precision_value(store, tmp_path):
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    values = halves[np.isfinite(halves)].astype(np.float32).reshape(8, -1)
    db.add_space(store, "all", {f"w{row}": vector for row, vector in enumerate(values)})
    query.export(store, tmp_path / "a.vec")
    assert KeyedVectors.load_word2vec_format(tmp_path / "a.vec").vectors.tobytes() == values.tobytes()


def test_arrays_keep_words_as_they_are(space, reader, tmp_path):
    query.export(reader, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz", allow_pickle=False) as arrays:
        assert (arrays["words"].tolist(), arrays["frequencies"].tolist()) == (WORDS, FREQUENCIES)
        assert np.array_equal(arrays["vectors"], VALUES)
    query.export(reader, tmp_path / "a.parquet")
    columns = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pydict()
    assert columns == {"word": WORDS, "frequency": FREQUENCIES, "embedding": VALUES.tolist()}
    keyed = query.keyed_vectors(reader)
    assert keyed.index_to_key == WORDS and np.array_equal(keyed["ice cream"], VALUES[3])
    assert keyed.get_vecattr("ice cream", "count") == 370
    keyed.add_vectors(["new"], VALUES[:1])
    assert keyed.most_similar("new")[0][0] == "sea otter"


def test_the_projector_gets_two_files(space, store, tmp_path):
    vectors, metadata = query.export(store, tmp_path / "a.tsv").files
    assert np.array_equal(np.loadtxt(vectors, np.float32, delimiter="\t"), VALUES)
    assert metadata.read_text().splitlines()[:2] == ["word\tfrequency", "sea otter\t400"]


def test_an_imported_space_exports_and_its_text_stays_text(store, tmp_path):
    db.add_space(store, "odd", {"=1+1": [1, 0], "a\tb\nc": [4, 3], 'x,"y"': [0, 1]})
    assert query.keyed_vectors(store).expandos["count"].tolist() == [3, 2, 1]
    for name in ("a.tsv", "a.npz", "a.parquet", "a.vec"):
        assert query.export(store, tmp_path / name).words == 3
    assert (tmp_path / "a.metadata.tsv").read_text() == '\'=1+1\na\\u0009b\\u000ac\nx,"y"\n'
    assert (tmp_path / "a.vec").read_text().splitlines()[2] == "a_b_c 4.0 3.0"
    query.export(store, tmp_path / "a.csv", k=1)
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["word", "rank", "neighbour", "score", "relation", "confidence"],
            ["'=1+1", "1", "a\tb\nc", "0.8", "", ""],
            ["a\tb\nc", "1", "'=1+1", "0.8", "", ""],
            ['x,"y"', "1", "a\tb\nc", "0.6", "", ""],
        ]


def test_a_fused_thesaurus_exports_most_frequent_first(add_fused, cli, tmp_path):
    add_fused("fused", {"auto": {"car": 7}, "car": {"auto": 3}}, {"auto": 1, "car": 2})
    assert "Wrote 2 words" in cli("query", "export", tmp_path / "out", "--as", "jsonl").stderr
    first = {"rank": 1, "relation": None, "confidence": None}
    assert [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()] == [
        {"word": "car", "frequency": 2, "neighbours": [first | {"neighbour": "auto", "score": 3}]},
        {"word": "auto", "frequency": 1, "neighbours": [first | {"neighbour": "car", "score": 7}]},
    ]


@pytest.mark.parametrize("name", ["a.vec", "a.tsv"])
def test_a_failed_export_destroys_nothing(space, store, write, tmp_path, monkeypatch, name):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    earlier = write(name, "earlier")
    monkeypatch.setattr(word_files, "_as_text", fill_the_disk)
    with pytest.raises(db.InputError, match="No space left"):
        query.export(store, earlier)
    assert list(tmp_path.iterdir()) == [earlier] and earlier.read_text() == "earlier"
    assert query.export(store, tmp_path / "a.bin").words == 40


def test_mistakes_are_named(dial, store, tmp_path):
    os.mkfifo(tmp_path / "pipe.vec")
    for name, options, message in [
        ("a.docx", {}, "implies no format"),
        ("a.vec", {"form": "glove"}, "no format 'glove'"),
        ("a.npz.gz", {}, "Leave out .gz"),
        ("a.vec", {"k": 5}, "-k is for a thesaurus"),
        ("a.txt", {"mutual": False}, "Add --as synonyms"),
        ("synonyms.txt", {"accept": tmp_path / "synonyms.txt"}, "would replace your verdicts"),
        ("missing/a.vec", {}, "Check that its folder exists"),
        ("pipe.vec", {}, "not an ordinary file"),
    ]:
        with pytest.raises(db.InputError, match=message):
            query.export(store, tmp_path / name, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["pipe.vec"]


@pytest.fixture
def export_rules(store, write, tmp_path, monkeypatch):
    """Export so many rules for Elasticsearch, two to a file, and return the names in the folder."""
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [0, 1]})
    form = query.ExportFormat.ELASTICSEARCH
    monkeypatch.setattr(rule_files, "MOST_RULES", 2)
    (tmp_path / "out").mkdir()

    def export(count, name="s[1].json", form=form):
        accept = write("accept.txt", "".join(f"word{n} => other{n}\n" for n in range(count)))
        query.export(store, tmp_path / "out" / name, form=form, accept=accept, min_score=0.9)
        return {path.name for path in (tmp_path / "out").iterdir()}

    return export


def test_a_smaller_export_removes_the_parts_that_it_does_not_need(export_rules, tmp_path):
    assert export_rules(7) == {"s[1].json", "s[1]-2.json", "s[1]-3.json", "s[1]-4.json"}
    (tmp_path / "out" / "s[1]-3.json").unlink()
    assert export_rules(3) == {"s[1].json", "s[1]-2.json"}
    assert export_rules(3, form="meilisearch") == {"s[1].json"}


@pytest.mark.parametrize("content", ["My notes.", "[1]", '{"synonyms_set": []}', None])
def test_a_file_that_is_only_named_like_a_part_stays(export_rules, tmp_path, content):
    export_rules(1)
    export_rules(2, "s[1]-2.json")  # An export in its own right.
    first, other = (tmp_path / "out" / name for name in ("s[1].json", "s[1]-2.json"))
    if content:
        other.write_text(content)
    before = first.read_bytes(), other.read_bytes()
    export_rules(1)
    with pytest.raises(db.InputError, match=r"-2.json is there"):
        export_rules(3)
    assert (first.read_bytes(), other.read_bytes()) == before
