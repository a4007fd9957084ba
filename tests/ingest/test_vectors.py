import bz2
import gzip
import io
import json
import lzma
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from support import column
from wordstill import db, distil, query
from wordstill.db.spaces import find_space
from wordstill.db.vectors import read_vectors
from wordstill.ingest import ingest_vectors
from wordstill.ingest.files import streams
from wordstill.ingest.vectors import vetting, word2vec
from wordstill.ingest.vectors.formats import open_vectors

TREES = [("elm", [1, 0]), ("érable", [0, -0.5])]
TREES_TEXT = "2 2\nelm 1 0\nérable 0 -0.5\n"


def stored(store, name=None):
    words, values = read_vectors(store.connection, find_space(store.connection, name))
    return list(zip(words, values.tolist(), strict=True))


def parsed(path, limit=None):
    with open_vectors(Path(path), limit) as file:
        return [(key, values.tolist()) for key, values in file.entries]


def as_binary(entries, end=b"\n", header=None):
    rows = [key.encode() + b" " + np.array(values, "<f4").tobytes() + end for key, values in entries]
    return b"%d %d\n" % (header or (len(entries), len(entries[0][1]))) + b"".join(rows)


def as_fasttext(words, rows, *, labels=(), quantised=False):
    """A classifier with no n-grams."""
    settings = struct.pack("<14id", 793712314, 12, len(rows[0]), 5, 5, 1, 5, 1, 3, 3, 0, 0, 0, 100, 1e-4)
    sizes = struct.pack("<3i2q", len(words) + len(labels), len(words), len(labels), 9, -1)
    entries = [key.encode() + struct.pack("<xqb", 1, key in labels) for key in [*words, *labels]]
    matrix = struct.pack("<?2q", quantised, len(rows), len(rows[0])) + np.array(rows, "<f4").tobytes()
    return settings + sizes + b"".join(entries) + matrix


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def as_stored(vectors):
    return list(zip(vectors.index_to_key, vectors.vectors.astype(np.float16).tolist(), strict=True))


SAME_TREES = {
    "no header": TREES_TEXT[4:],
    "trailing spaces": TREES_TEXT.replace("\n", " \n"),
    "no header, trailing spaces": TREES_TEXT[4:].replace("\n", " \n"),
    "no last newline": TREES_TEXT.strip(),
    "byte-order mark": "\ufeff" + TREES_TEXT,
    "byte-order mark, no header": "\ufeff" + TREES_TEXT[4:],
    "CRLF": TREES_TEXT.replace("\n", "\r\n"),
    "CR": TREES_TEXT.replace("\n", "\r"),
    "tabs": TREES_TEXT.replace(" ", "\t"),
    "aligned": "  2  2\n  elm      1     0\n  érable   0  -0.5\n",
    "blank lines": "\n" + TREES_TEXT.replace("\n", "\n \n"),
    "exponents": "elm +1.0E0 0.\nérable 0e-3 -.5\n",
    "UTF-16": TREES_TEXT.encode("utf-16"),
    "UTF-16 without a mark": TREES_TEXT.encode("utf-16-be"),
    "gzip": gzip.compress(TREES_TEXT.encode()),
    "bzip2": bz2.compress(TREES_TEXT.encode()),
    "xz": lzma.compress(as_binary(TREES)),
    "zip": zipped({"v/": "", "v/trees.txt": TREES_TEXT, "README": "Hello", "__MACOSX/._trees.txt": "x"}),
    "binary": as_binary(TREES),
    "binary without newlines": as_binary(TREES, end=b""),
    "fastText classifier": as_fasttext(["elm", "érable"], [[1, 0], [0, -0.5]], labels=["__label__tree"]),
}


@pytest.mark.parametrize("file_format", SAME_TREES)
def test_every_format_of_a_file_gives_the_same_space(store, write, file_format):
    assert ingest_vectors(store, write("trees", SAME_TREES[file_format])).notes == {}
    assert stored(store) == TREES
    assert not ingest_vectors(store, write("trees.vec", TREES_TEXT)).built


REFUSED = {
    "empty": ("", "is empty"),
    "blank": ("\n \n", "is empty"),
    "only a header": ("2 2\n", "gives 2 words, but the file has 0"),
    "too few rows": ("3 2\nelm 1 0\nash 0 1\n", "gives 3 words, but the file has 2"),
    "too many rows": ("1 2\nelm 1 0\n\nash 0 1\n", "gives 1 word, but line 4 has another"),
    "short row": ("2 2\nelm 1 0\nash 0\n", r"Line 3 .*'ash 0'.* 1 number, not 2"),
    "short row, no header": ("elm 1 0\nash 0\n", r"Line 2 .* 1 number, not 2"),
    "short first row": ("elm 1\nash 0 1\noak 1 1\n", r"Line 1 .* 1 number, not 2"),
    "long row": ("elm 1 0\nash 0.125 0.25 0.5\n", r"Line 2 .* 3 numbers, not 2"),
    "header too narrow": ("2 2\nelm 1 0 1\nash 0 1 1\n", "2 dimensions, but its lines have 3"),
    "not a number": ("elm 1 0\nash 0 N/A\n", r"Line 2 .*'N/A' where a number should be"),
    "decimal commas": ("elm 1,5 0,5\n", "Line 1 .* decimal points"),
    "commas": ("elm,1,0\n", "Line 1 .* spaces or tabs"),
    "no words": ("2 2\n 1 0\n 0 1\n", "no words"),
    "a bare matrix": ("0.125\t0.5\n-1.250e-01\t1\n", "no words"),
    "prose": ("It rose by 20\nThen it fell.\nIt lay there.\n", "Line 2 .* does not end in numbers"),
    "NaN": ("ash 1 1\nelm nan 1\n", "'elm' .* nan"),
    "infinity": ("elm 1 1\nash 1e39 1\n", "'ash' .* inf"),
    "beyond half precision": ("elm 1 65504\nash -70000 1\n", "'ash' .* 70000.* ±65,504"),
    "absurd count": ("99999999999999 2\nelm 1 0\n", "header .* 99,999,999,999,999 words"),
    "absurd width": ("1 999999999\nelm 1 0\n", "header .* 999,999,999 dimensions"),
    "negative count": ("-1 2\nelm 1 0\n", "header .* -1 words"),
    "too wide": ("elm" + " 1" * 16_001, "1 to 16,000 dimensions"),
    "absurd line": (gzip.compress(b"elm 1 0\n" + b"x" * 20_000_000), "Line 2 .* over 1,048,576 bytes"),
    "binary cut short": (as_binary(TREES)[:-3], "ends after 1 of the 2 words"),
    "binary with a huge count": (as_binary(TREES, header=(2 * 10**9, 2)), "ends after 2 of"),
    "binary with more words": (as_binary(TREES, header=(1, 2)), "goes on after"),
    "binary of another width": (as_binary(TREES, header=(2, 1)), "Word 2 .* header is wrong"),
    "binary NaN": (as_binary([("elm", [np.nan, 0])]), "'elm' .* nan"),
    "quantised": (as_fasttext(["elm"], [[1, 0]], quantised=True), r"quantised .* \.bin or \.vec"),
    "fastText cut short": (as_fasttext(["elm"], [[1, 0]])[:-1], "fastText .* cut short"),
    "packed fastText cut short": (gzip.compress(as_fasttext(["elm"], [[1, 0]])[:-1]), "cut short"),
    "fastText cut in its words": (as_fasttext(["elm"], [[1, 0]])[:94], "fastText .* cut short"),
    "gzip cut short": (gzip.compress(TREES_TEXT.encode())[:-9], "ends early"),
    "zip of several": (zipped({"a.txt": TREES_TEXT, "b.txt": TREES_TEXT}), "a.txt, b.txt.* unzip -p"),
    "zip cut short": (zipped({"a.txt": TREES_TEXT})[:-30], "cut short"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a word2vec, GloVe or fastText file"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_file_is_refused_and_leaves_nothing(store, write, fault):
    content, message = REFUSED[fault]
    with pytest.raises(db.InputError, match=message):
        ingest_vectors(store, write("bad.vec", content))
    assert column(store, "SELECT name FROM wordstill.space") == []
    assert column(store, "SELECT tablename FROM pg_tables WHERE tablename ~ '^vectors_of_space'") == []


def test_a_late_fault_names_its_line_and_keeps_the_earlier_space(store, write, monkeypatch):
    ingest_vectors(store, write("trees.vec", TREES_TEXT))
    monkeypatch.setattr(vetting, "BATCH_BYTES", 500)
    lines = "".join(f"word{number} 1 0\r\n" for number in range(200))
    with pytest.raises(db.InputError, match="Line 201 "):
        ingest_vectors(store, write("trees.vec", lines + "ash 0"), replace=True)
    assert stored(store) == TREES


@pytest.mark.parametrize("key", ["route 66", "web 2.0", ". . .", "66", "a\xa0b", "\x85", '"', "#", "nan"])
def test_an_odd_key_is_kept_whole(store, write, caplog, key):
    ingest_vectors(store, write("odd.txt", f"elm 1 0\n{key} 0.5 0.5\n"))
    assert stored(store) == [("elm", [1, 0]), (key, [0.5, 0.5])]
    assert ("ending in a number" in caplog.text) == (key in ["route 66", "web 2.0"])


def test_a_repeated_key_keeps_its_first_vector(store, write, caplog):
    assert ingest_vectors(store, write("v", "elm 1 0\nelm 0 1\nash 1 1\n")).notes == {"repeated": 1}
    assert stored(store) == [("elm", [1, 0]), ("ash", [1, 1])]
    assert "Skipped 1 key that came before, and kept the first vector: 'elm'" in caplog.text


@pytest.mark.parametrize("content", [TREES_TEXT.encode(), as_binary(TREES)])
def test_a_key_cut_inside_a_letter_is_repaired(store, write, caplog, content):
    assert ingest_vectors(store, write("v", content.replace(b"elm", b"caf\xc3"))).notes == {"repaired": 1}
    assert stored(store) == [(r"caf\xc3", [1, 0]), TREES[1]]
    assert r"not UTF-8, which are spelled out: 'caf\xc3'" in caplog.text


def test_keys_that_postgres_cannot_hold_and_vectors_that_vanish_are_reported(store, write):
    content = f"elm 1 0\n{'x' * 5000} 1 1\na\0b 1 1\n  1 1\nash 1e-9 0\noak 0 0\n"
    assert ingest_vectors(store, write("v", content)).notes == {"unusable": 3, "faint": 1}
    assert stored(store) == [("elm", [1, 0]), ("ash", [0, 0]), ("oak", [0, 0])]


def test_words_are_found_whatever_their_case_and_phrases_by_their_spaces(store, write):
    keys = ["Sea_Otter", "sea_otter", "Paris", "PARIS", "New_York", "_"]
    ingest_vectors(store, write("v", "".join(f"{key} 1 {place}\n" for place, key in enumerate(keys))))
    assert [word for word, _ in stored(store)] == keys
    asked = ["sea otter", "Sea_Otter", "paris", "PARIS", "new york", "new_york"]
    assert [query.vector(store, word)[1] for word in asked] == [1, 0, 2, 3, 4, 4]


@pytest.mark.parametrize("content", ["9 2\nelm 1 0\nbroken\n", as_binary(TREES)[:-3], SAME_TREES["gzip"]])
def test_a_limit_ignores_the_rest_of_the_file(store, write, content):
    ingest_vectors(store, write("v", content), limit=1)
    assert stored(store) == TREES[:1]
    assert find_space(store.connection).recipe.settings["limit"] == 1


def test_only_other_content_needs_replace_and_only_that_is_replaced(store, write):
    path = write("trees.en.vec.gz", SAME_TREES["gzip"])
    assert ingest_vectors(store, path).space == "trees.en"
    first = distil.build_thesaurus(store)
    assert not ingest_vectors(store, path).built
    assert not ingest_vectors(store, path, replace=True).built
    db.add_space(store, "toy", dict(TREES))
    other = write("trees.en.vec", "elm 1 0\nérable 0 1\n")
    for source, options in [(other, {}), (path, {"limit": 1}), (path, {"name": "toy"})]:
        with pytest.raises(db.InputError, match="--replace"):
            ingest_vectors(store, source, **options)
    assert find_space(store.connection) == first
    assert ingest_vectors(store, other, replace=True).built
    assert stored(store, "trees.en") == [("elm", [1, 0]), ("érable", [0, 1])]


def test_the_index_is_tuned_and_can_be_left_for_later(store, write):
    rows = np.random.default_rng(0).normal(size=(5000, 4))
    path = write("v.bin", as_binary([(f"w{number}", row) for number, row in enumerate(rows)]))
    indexes = "SELECT count(*) FROM pg_indexes WHERE indexdef ~ 'hnsw'"
    efforts = "SELECT ef_search FROM wordstill.space ORDER BY name"
    ingest_vectors(store, path, index=False)
    assert (column(store, indexes), column(store, efforts)) == ([0], [None])
    exact = query.neighbours(store, "w1")
    ingest_vectors(store, path)
    ingest_vectors(store, path, name="at once")
    assert (column(store, indexes), column(store, efforts)) == ([2], [120, 120])
    assert query.neighbours(store, "w1", space="at once") == exact


@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_files_that_gensim_writes(store, tmp_path, options):
    vectors = KeyedVectors(50)
    keys = [f"{stem}{number}" for number in range(100) for stem in ["w", "Ü_", "語", ""]]
    vectors.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 50)).astype(np.float32))
    vectors.save_word2vec_format(str(path := tmp_path / "saved.gz"), **options)
    ingest_vectors(store, path)
    assert stored(store) == as_stored(vectors)


@pytest.mark.parametrize("file", ["saved.kv", "saved.kv.gz"])
def test_a_pickle_is_refused_with_advice(store, tmp_path, file):
    KeyedVectors(2).save(str(tmp_path / file))
    with pytest.raises(db.InputError, match=r"pickle.*save_word2vec_format"):
        ingest_vectors(store, tmp_path / file)


@pytest.mark.parametrize("options", [{"min_n": 1, "max_n": 4, "bucket": 97}, {"max_n": 0}])
def test_a_fasttext_model_that_gensim_writes(store, write, tmp_path, options):
    sentences = [["otter", "Straße", "語", "a", "otters"]] * 3
    model = FastText(sentences, vector_size=6, min_count=1, workers=1, **options)
    save_facebook_model(model, str(path := tmp_path / "model.bin"))
    assert ingest_vectors(store, path).format == "fastText binary"
    assert stored(store) == as_stored(load_facebook_vectors(str(path)))
    assert parsed(write("packed", gzip.compress(path.read_bytes())), limit=2) == parsed(path)[:2]


@pytest.mark.parametrize(
    "model", ["lee_fasttext", "lee_fasttext_new", "crime-and-punishment", "cp852_fasttext"]
)
def test_models_that_fasttext_wrote_give_gensims_vectors(model):
    expected = load_facebook_vectors(datapath(f"{model}.bin"))
    found = parsed(datapath(f"{model}.bin"))
    assert [key.decode("utf-8", "backslashreplace") for key, _ in found] == expected.index_to_key
    np.testing.assert_allclose([values for _, values in found], expected.vectors, atol=1e-6)


def test_the_command_reads_standard_input(cli, write):
    with write("v", gzip.compress(as_binary([*TREES, ("sea_otter", [4, 3])]))).open("rb") as piped:
        done = cli("ingest", "vectors", "-", "--name", "piped", "--no-index", stdin=piped)
    assert "The space piped has 3 words in 2 dimensions, read as word2vec binary." in done.stderr
    entry = json.loads(cli("query", "thesaurus", "sea otter", "--format", "json").stdout)
    assert [row["neighbour"] for row in entry] == ["elm", "érable"]
    recipe = json.loads(cli("query", "spaces", "--format", "json").stdout)[0]["recipe"]
    assert len(recipe.pop("digest")) == 64
    assert recipe == {"source": "vectors", "path": "-", "format": "word2vec binary", "limit": None}


@st.composite
def entry_lists(draw):
    keys = st.text(st.characters(min_codepoint=33, codec="utf-8"), min_size=1, max_size=8)
    width = draw(st.integers(1, 5))
    rows = st.lists(st.floats(width=32, allow_nan=False), min_size=width, max_size=width)
    return [("</s>", [0.0] * width), *draw(st.lists(st.tuples(keys, rows), max_size=12))]


@pytest.fixture(scope="module")
def parse_in_blocks(tmp_path_factory):
    path = tmp_path_factory.mktemp("parsed") / "vectors"

    def parse(content, block_bytes):
        path.write_bytes(gzip.compress(content) if block_bytes % 2 else content)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(streams, "BLOCK_BYTES", 1 + block_bytes)
            patch.setattr(word2vec, "LINES_PER_BATCH", 5)
            return [(key.decode("utf-8", "replace"), values) for key, values in parsed(path)]

    return parse


@given(
    entry_lists(),
    st.booleans(),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", "\r\n", "\r", " \n", "\n\n"]),
    st.integers(1, 500),
)
def test_text_reads_back_in_any_layout(parse_in_blocks, entries, has_header, gap, end, block_bytes):
    header = [f"{len(entries)}{gap}{len(entries[0][1])}"] * has_header
    lines = [gap.join([key, *map(repr, values)]) for key, values in entries]
    assert parse_in_blocks(end.join([*header, *lines]).encode(), block_bytes) == entries


@given(entry_lists(), st.sampled_from([b"", b"\n"]), st.integers(1, 500))
def test_binary_reads_back(parse_in_blocks, entries, end, block_bytes):
    assert parse_in_blocks(as_binary(entries, end), block_bytes) == entries


@given(
    st.sampled_from([TREES_TEXT.encode(), as_binary(TREES), SAME_TREES["fastText classifier"]]),
    st.binary(max_size=4),
    st.data(),
)
def test_a_damaged_file_is_read_to_one_width_or_refused(parse_in_blocks, content, damage, data):
    place = data.draw(st.integers(0, len(content)))
    try:
        found = parse_in_blocks(content[:place] + damage + content[place + len(damage) :], 500)
    except db.InputError as error:
        assert "vectors" in str(error)
    else:
        assert len({len(values) for _, values in found}) == 1


def test_a_look_up_names_the_keys_that_wrap_the_word(store, write):
    keys = ["/c/en/egret", "egret_NOUN", "regret_NOUN", "egret_colony", "/c/en/little_egret"]
    ingest_vectors(store, write("a.vec", "".join(f"{key} 1 {n}\n" for n, key in enumerate(keys))), name="a")
    with pytest.raises(db.NotFound, match=r": /c/en/egret, egret[ _](NOUN|noun)\.$"):
        query.neighbours(store, "egret", space="a")
    with pytest.raises(db.NotFound, match=r": /c/en/little[ _]egret\.$"):
        query.neighbours(store, "little egret", space="a")
