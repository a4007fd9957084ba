import bz2
import csv
import gzip
import io
import lzma
import random
from functools import partial

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import invented_sentences
from wordstill import db, ingest
from wordstill.ingest.files import streams
from wordstill.ingest.files.decoding import decode, read_text
from wordstill.ingest.files.delimited import read_table
from wordstill.ingest.files.word_lists import read_words
from wordstill.query.review.files import read_verdicts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "L'été dernier, nous sommes allés à la forêt."),
        ("latin-1", "Die Straße führt über die Brücke."),
        ("cp850", "Die Straße führt über die Brücke nach Köln."),
        ("cp1250", "Zażółć gęślą jaźń, powiedział młody człowiek."),
        ("iso8859_2", "Książka leży na stole, a śnieg pada za oknem."),
        ("cp1250", "Příliš žluťoučký kůň běžel přes řeku."),
        ("cp1254", "Yağmur yağıyor ve çocuklar dışarıda oynuyor, şehir sessiz."),
        ("cp1251", "Выдра плавает в реке и ловит рыбу каждое утро на рассвете."),
        ("koi8_r", "Выдра плавает в реке и ловит рыбу каждое утро на рассвете."),
        ("cp1253", "Η βίδρα κολυμπά στο ποτάμι και πιάνει ψάρια κάθε πρωί."),
        ("utf-32", "Élan matters."),
    ],
)
def test_encodings_are_detected_even_after_plain_ascii(encoding, text):
    lead = [] if encoding == "utf-32" else [b"plain words " * 100]
    assert "".join(decode(iter([*lead, text.encode(encoding)]), "file")).endswith(text)


CELLS = st.text('ab ,;"\n|é', max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;\t|"), st.integers(1, 9))
def test_any_table_that_csv_writes_is_read_back(rows, separator, block):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([("id", "text"), *rows])
    blocks = (text.getvalue()[at : at + block] for at in range(0, len(text.getvalue()), block))
    assert [tuple(line.cells) for line in read_table(blocks, "file", ["text"]).rows] == rows


@pytest.mark.parametrize("threads", [1, 3])
def test_multistream_is_whole_or_an_error(write, threads, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 300)
    monkeypatch.setattr(streams, "_MOST_AHEAD", 50_000)
    parts = [" ".join(invented_sentences(900 if seed == 30 else 5, seed)).encode() for seed in range(40)]
    packed = [bz2.compress(part) for part in parts]
    assert b"".join(streams.read_blocks(write("a", b"".join(packed)), threads)) == b"".join(parts)
    packed[20] = b"BZx" + packed[20][3:]
    read = []
    with pytest.raises(db.InputError, match="damaged"):
        read.extend(streams.read_blocks(write("b", b"".join(packed)), threads))
    assert b"".join(read) == b"".join(parts[:20])


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, partial(pyarrow.compress, codec="zstd", asbytes=True)],
)
def test_joined_streams_are_unpacked_in_bounded_blocks(write, pack):
    content = b"x" * (3 * streams.BLOCK_BYTES)
    blocks = list(streams.read_blocks(write("a", pack(content) + pack(b"end"))))
    assert b"".join(blocks) == content + b"end" and max(map(len, blocks)) <= streams.BLOCK_BYTES
    for rest, cause in [(pack(b"end")[:-3], "ends early"), (b"no stream, only some other bytes", "damaged")]:
        with pytest.raises(db.InputError, match=cause):
            list(streams.read_blocks(write("b", pack(content) + rest)))


def test_a_text_too_short_for_a_sure_guess_draws_a_warning(write, caplog):
    path = write("a.txt", (text := "The naïve piñata cost £5 – “too much”.").encode("cp1252"))
    list(read_text(path))
    assert "is a guess" in caplog.text and "".join(read_text(path, "cp1252")) == text


def test_a_guess_is_printed_and_can_be_overridden(write, caplog):
    path = write("a.txt", b"It\x92s late.\n\n" + b"Plain words. " * 25_000 + "The café in Zürich.".encode())
    assert "The caf" in "".join(read_text(path))
    assert "is read as" in caplog.text and "--encoding" in caplog.text
    assert "".join(read_text(path, "utf-8")).endswith("The café in Zürich.")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_after_a_megabyte(write, caplog, encoding):
    text = "Plain words. " * 100_000 + "Die Straße führt über die Brücke." + " Plain words." * 100_000
    assert "".join(read_text(write("a.txt", text.encode(encoding)))) == text
    assert bool(caplog.text) == (encoding != "utf-8")


@pytest.mark.parametrize(
    "content",
    [
        b"That\x92s all.\n\n" + "Die Tür schließt früh. ".encode() * 40,
        "Мельница стоит у реки. ".encode()[1:] * 3,
        b"That\x92s all. " + "“Yes,” she said – “it’s shut.” ".encode() * 5,
    ],
)
def test_a_stray_byte_in_utf8_garbles_nothing_else(write, caplog, content):
    assert "".join(read_text(write("a.txt", content))) == content.decode(errors="replace")
    assert "unreadable as utf-8" in caplog.text


@pytest.mark.parametrize("padding", [0, 300_000])
@pytest.mark.parametrize(("charset", "text"), [("iso-8859-15", "Un œuf à 1 €."), ("iso-8859-5", "Да.")])
def test_a_page_is_read_in_the_charset_that_it_declares(write, charset, text, padding):
    page = f'<!doctype html><html lang="x"><head><meta charset="{charset}">{" " * padding}<p>{text}'
    assert "".join(read_text(write("a.html", page.encode(charset)))) == page


def test_a_late_invalid_byte_is_reported(write, caplog):
    text = "".join(read_text(write("a.txt", "Un café. ".encode() * 100_000 + b"It\x92s late.")))
    assert text.endswith("Un café. It\ufffds late.") and "unreadable as utf-8" in caplog.text


@pytest.mark.parametrize(
    "content", [random.Random(0).randbytes(5000), b"\0\1\2\3" * 50, b"%PDF-1.4\n1 0 obj", b"{\\rtf1 Otters}"]
)
def test_other_files_are_refused(write, content):
    with pytest.raises(db.InputError, match="not a plain text file"):
        list(read_text(write("a.txt", content)))


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{word} {number}\n" for number, word in enumerate("abcdefghijkl")),
        "cat\n1,000\n2,000\n10,000\n",
        '"tis\ncat\n12"\n',
        "1,3-butadiene\n2,4-D\n",
        "cat\ndog\n\nterm\nfish\n",
        "cat\n\nword\nfish\n",
        "cat\nParis, Texas\n#tag\ndog\n",
    ],
)
def test_each_line_of_a_word_list_is_taken_as_typed(write, name, content):
    assert read_words(write(name, content)) == [line for line in content.split("\n") if line]


@pytest.mark.parametrize("header", ["", "word,count\n"])
@pytest.mark.parametrize(
    ("last", "words"), [("Total,12", []), ("Grand total,12", []), ("total,2", ["total"])]
)
def test_a_row_of_totals_is_no_word(write, header, last, words):
    assert read_words(write("a.csv", f"{header}Total,7\nweir,5\n{last}\n")) == ["Total", "weir", *words]


def test_ids_above_a_line_like_a_header_are_kept(write):
    assert ingest.read_ids(write("ids.txt", "a1\n\nkey\nb2\n")) == ["a1", "key", "b2"]


@pytest.mark.parametrize("pair", ["source, target", "first, second", "word, synonym"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_pair_like_a_header_drops_no_verdict(write, name, pair):
    lines = ["north, south", "left, right", pair, "buy, sell"]
    pairs = [one[:2] for one in read_verdicts(write(name, "\n".join(lines)))]
    assert len(pairs) == 8 and all(tuple(line.split(", ")) in pairs for line in lines)


def test_everyday_words_head_only_a_table(write):
    assert len(read_verdicts(write("a.txt", "source, target\nbuy, sell\n"))) == 4
    assert len(read_verdicts(write("a.csv", "source,target\nbuy,sell\n"))) == 2


@pytest.mark.parametrize("read", [read_words, ingest.read_ids, read_verdicts])
def test_a_list_that_is_cut_short_is_refused(write, read):
    packed = gzip.compress("".join(f"elm{n}\toak{n}\n" for n in range(2000)).encode())
    with pytest.raises(db.InputError, match="ends early"):
        read(write("a.txt.gz", packed[: len(packed) // 2]))
