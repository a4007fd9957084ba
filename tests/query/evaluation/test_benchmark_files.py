import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from support import ROOT
from wordstill import db, query
from wordstill.query.evaluation import datasets
from wordstill.query.evaluation.datasets import Benchmark, find_datasets
from wordstill.query.evaluation.gold_files import (
    Pair,
    read_categories,
    read_scored_pairs,
    read_splits,
    read_synonyms,
)

PUBLISHED = ROOT.parent / "shared/data/benchmarks"


@pytest.mark.parametrize(
    "content",
    [
        "Otter\tsea_lion\t7.5\nkettle\tcafé\t1\n",
        "# A remark\notter sea_lion 7.5\nkettle café 1\n",
        ",word1,word2,similarity\n0,otter-n,sea lion-n,7.5\n1,kettle-v,café-j,1\n2,,,\n",
        "\ufeffMy pairs\r\n\r\nLinks;Rechts;Wert\r\notter;sea lion;7,5\r\n;;\r\nkettle;café;1\r\n",
        "score,sd,Word 1,Word 2,note\n7.5,0.1,otter,sea lion,fine\n1,0.2,kettle,café,\n".encode("utf-16"),
    ],
)
def test_scored_pairs_as_people_save_them(write, content):
    pairs = read_scored_pairs(write("p.csv", content))
    assert pairs == [Pair("otter", "sea lion", 7.5), Pair("kettle", "café", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,1\nc,d,high\ne,f,2\n", "Line 2 "),
        ("a,b,1\nc,d,2,5\ne,f,2\n", "comma too many"),
        ("a,b,1,2\nc,d,3,4\n", "Head them word1"),
        ("a,b\nc,d\n", "no scored pairs"),
        ("", "no scored pairs"),
    ],
)
def test_unclear_pairs_are_refused(write, content, message):
    with pytest.raises(db.WordstillError, match=message):
        read_scored_pairs(write("p.csv", content))


def test_a_word_that_could_head_a_column_is_still_a_word(write):
    assert read_scored_pairs(write("p.csv", "mean,average,7.5\nox,cow,8\n"))[0] == Pair(
        "mean", "average", 7.5
    )


def test_a_first_line_with_no_score_is_reported(write, caplog):
    assert len(read_scored_pairs(write("p.csv", "a,b,n/a\nox,cow,8\n"))) == 1
    assert "Line 1 " in caplog.text


def test_a_category_is_one_in_any_case(write):
    listed = write("c.csv", ",category,word\n0,Bird,Heron\n1,bird,crane\n2,bird,\n3,tool,anvil\n")
    assert read_categories(listed) == {"bird": {"heron", "crane"}, "tool": {"anvil"}}


def test_a_pair_scored_zero_is_not_taken_for_synonyms(write):
    with pytest.raises(db.InputError, match=r"Line 3 .* scores its pair 0"):
        read_synonyms(write("s.csv", "word1,word2,score\ncar,auto,1\nwar,music,0\n"))


def test_synonyms_as_groups_mappings_and_tables(write):
    assert read_synonyms(write("s.txt", "# Mine\r\nCar, auto, cab\r\n\r\nliner => ship, big_boat\r\n")) == {
        "car": {"auto", "cab"},
        "auto": {"car", "cab"},
        "cab": {"car", "auto"},
        "liner": {"ship", "big boat"},
    }
    table = write("s.csv", 'id;word;synonyms;note\n1;car;"auto, cab";fine\n')
    assert read_synonyms(table) == {"car": {"auto", "cab"}, "auto": {"car"}, "cab": {"car"}}


def test_data_is_a_folder_of_benchmarks_or_any_level_below(write, tmp_path):
    men = write("similarity/men.csv", "sun-n,star-n,3\nrun-v,race-n,2\n")
    write(
        "similarity/SimLex-999/SimLex-999.txt",
        "word1\tword2\tPOS\tSimLex999\nold\tnew\tA\t1\nox\tcow\tN\t8\n",
    )
    for data in (tmp_path, men.parent):
        assert query.benchmark_words("similarity", data=data) == ["cow", "ox", "star", "sun"]
    assert query.benchmark_words("similarity", data=men) == ["star", "sun"]
    assert query.benchmark_words("similarity", data=tmp_path, datasets="SimLex-999") == ["cow", "ox"]
    for name in ("mcrae", "babelnet-domains"):
        write(f"classification/{name}/all_words.txt", "")
    assert [one.name for one in find_datasets("classification", tmp_path, [])] == ["mcrae"]
    with pytest.raises(db.WordstillError, match=r"no pos_train_data\.txt"):
        query.benchmark_words("classification", data=tmp_path)


def test_benchmarks_are_fetched_once(write, tmp_path, monkeypatch):
    site = write("site/plain.csv", "a,b,1\n").parent
    with zipfile.ZipFile(site / "one.zip", "w") as archive:
        archive.writestr("in/SimLex-999.txt", "c,d,1\n")
    with tarfile.open(site / "two.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("in/SimLex-999.txt")
        member.size = 6
        archive.addfile(member, io.BytesIO(b"e,f,1\n"))
    monkeypatch.setenv("WORDSTILL_DOWNLOADS", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        listed = [
            Benchmark("similarity", name, default, name, f"{address}/{name}", members)
            for name, default, members in [
                ("plain.csv", "yes", ""),
                ("one.zip", "yes", "in/SimLex-999.txt"),
                ("two.tar.gz", "yes", "in/SimLex-999.txt"),
                ("gone", "no", ""),
            ]
        ]
        monkeypatch.setattr(datasets, "BENCHMARKS", listed)
        try:
            assert query.benchmark_words("similarity") == list("abcdef")
            with pytest.raises(db.WordstillError, match=r"404.*--data"):
                query.benchmark_words("similarity", datasets="gone")
        finally:
            server.shutdown()
    assert query.benchmark_words("similarity") == list("abcdef")


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs the published benchmarks")
def test_the_published_files_have_their_known_sizes():
    assert {
        name: len(read_scored_pairs(path / "SimLex-999.txt" if path.is_dir() else path, nouns_only=True))
        for name, path, _ in find_datasets("similarity", PUBLISHED, [])
    } == {
        "simlex-999": 666,
        "wordsim353-sim": 203,
        "semeval17": 500,
        "wordsim353-rel": 252,
        "men": 2005,
        "mturk-771": 771,
    }
    found = find_datasets("categorisation", PUBLISHED, [])
    assert [len(read_categories(one.path)) for one in found] == [21, 56]
    assert len(read_splits(PUBLISHED / "classification/mcrae")) == 49
    assert len(query.benchmark_words("classification", data=PUBLISHED)) == 475
