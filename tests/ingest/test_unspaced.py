import lzma
from itertools import accumulate, pairwise

import pytest

from support import ROOT, column, dump, load, page
from wordstill import db, ingest, query
from wordstill.ingest.text.tokens import tokeniser

TREEBANKS = ROOT.parent / "shared" / "data" / "benchmarks" / "treebanks"
CHINESE = "学生在北京大学学习音乐。老师喜欢猫，也喜欢音乐。我们的猫每天早上吃鱼。老师和学生一起看电影。"


def spans(store, word):
    return [row["sentence"][row["start"] : row["end"]] for row in query.mentions(store, word)]


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [
        ("zh", CHINESE, "音乐"),
        ("ja", "学生は毎朝コーヒーを飲みます。先生もコーヒーが好きです。", "コーヒー"),
        ("th", "แมวชอบกินปลาทุกวัน\n\nเด็กเล่นกับแมวในสวน", "แมว"),
        ("lo", "ແມວມັກກິນປາທຸກມື້\n\nເດັກນ້ອຍຫຼິ້ນກັບແມວ", "ແມວ"),
        ("km", "ឆ្មាចូលចិត្តត្រី។ ខ្ញុំមានឆ្មាមួយ។", "ឆ្មា"),
        ("my", "ကြောင်သည်ငါးကိုစားသည်။ ကလေးသည်ကြောင်ကိုချစ်သည်။", "ကြောင်"),
    ],
)
def test_text_needs_no_preparation(store, write, language, text, word):
    assert ingest.ingest_text(store, write("a.txt", text)).language == language
    assert spans(store, word) == [word, word]


def test_a_dump_needs_none_either(store, write):
    report = ingest.ingest_wikipedia(store, write("zh.xml", dump(page("学生", CHINESE), language="zh")))
    assert (report.language, report.sentences) == ("zh", 4)


def test_a_term_is_found_however_it_was_split(store):
    load(
        store,
        ["学生在北京大学学习。", "北京大学 的 学生 唱 卡拉OK 。", "自然 语言处理 很 有趣 。"],
        language="zh",
    )
    assert spans(store, "北京大学") == spans(store, "北京 大学") == ["北京大学"] * 2
    assert spans(store, "卡拉ok") == ["卡拉OK"]
    assert spans(store, "自然语言处理") == ["自然 语言处理"]


def test_one_character_can_be_a_content_word(store):
    load(store, ["這是我們的猫。", "猫が水を飲んでいる。"], language="zh")
    content = set(column(store, "SELECT word FROM wordstill.words WHERE is_content"))
    assert {"猫", "水"} <= content
    assert content.isdisjoint(["的", "這", "我們", "が", "いる"])


def test_chinese_gives_a_thesaurus(cli, write, tiny_model):
    cli("ingest", "text", write("a.txt", CHINESE))
    model = tiny_model(num_hidden_layers=5, added_tokens=tuple(sorted(set(CHINESE))))
    cli("distil", "run", "--model", model, "--include", "北京大学")
    assert "音乐" in cli("query", "thesaurus", "猫", "-k", "20").stdout
    assert "学生" in cli("query", "thesaurus", "北京 大学", "-k", "20").stdout


def word_spans(words):
    return set(pairwise(accumulate((len(word.replace(" ", "")) for word in words), initial=0)))


@pytest.mark.parametrize("treebank", ["zh_gsdsimp", "ja_gsd"])
def test_words_agree_with_a_treebank(treebank):
    if not (path := TREEBANKS / f"{treebank}-ud-test.conllu.xz").exists():
        pytest.skip(f"{path.name} of Universal Dependencies is not at hand")
    agreed = total = 0
    for block in lzma.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
        gold = word_spans(line.split("\t")[1] for line in lines if line.split("\t")[0].isdigit())
        ours = word_spans(tokeniser(treebank[:2]).tokens(text))
        agreed, total = agreed + len(gold & ours), total + len(gold) + len(ours)
    assert 2 * agreed / total >= 0.78


def test_a_corpus_whose_tokens_need_spaces_refuses_text_without_them(store, write):
    load(store, ["学生 喜欢 音乐 。"], language="zh")
    store.connection.execute("UPDATE wordstill.corpus SET rules = 1")
    assert ingest.ingest_text(store, write("spaced.txt", "老师 喜欢 猫 。"), corpus="toy").added == 1
    with pytest.raises(db.InputError, match=r"no spaces between its words.*--fresh"):
        ingest.ingest_text(store, write("unspaced.txt", CHINESE), corpus="toy")
