import bz2
import gzip
import lzma
import tracemalloc
from collections import Counter

import pytest

from support import column, dump, dump_header, page, stored_sentences
from wordstill import db, ingest
from wordstill.ingest import limits
from wordstill.ingest.sources.wiki.dump import Dump

OTTER, HERON = page("Otter", "Otters swim well."), page("Heron", "Herons wade slowly.")
VOLE = page("Vole", "Voles dig deep.")
BOTH = ["Otters swim well.", "Herons wade slowly."]


@pytest.fixture
def read(store, write):
    def ingest_bytes(content, **options):
        ingest.ingest_wikipedia(store, write("dump", content), **options)
        return stored_sentences(store)

    return ingest_bytes


@pytest.mark.parametrize("pack", [bytes, bz2.compress, gzip.compress, lzma.compress])
def test_compression_is_told_by_content(read, pack):
    assert read(pack(dump(OTTER, HERON))) == BOTH


def test_multistream(read):
    assert (
        read(b"".join(bz2.compress(part.encode()) for part in [dump_header(), OTTER, HERON + "</mediawiki>"]))
        == BOTH
    )


@pytest.mark.parametrize("schema", ["0.4", "0.10", "0.11"])
def test_schema_versions(read, schema):
    old = schema == "0.4"
    pages = [
        page("Otter", "Otters swim well.", ns=None if old else 0),
        page("Talk:Otter", "I agree here.", ns=None if old else 1),
    ]
    assert read(dump(*pages, schema=schema)) == BOTH[:1]


@pytest.mark.parametrize("file_format", ["xml", "bz2"])
def test_a_truncated_dump_keeps_its_whole_pages(read, store, file_format):
    parts = [(dump_header() + OTTER + HERON).encode(), (VOLE + "</mediawiki>").encode()]
    whole = b"".join(map(bz2.compress, parts) if file_format == "bz2" else parts)
    with pytest.raises(db.InputError, match=r"ends early.*'Heron'.*\n.*is kept.*2 documents"):
        read(whole[:-40])
    assert column(store, "SELECT sentence FROM wordstill.mentions WHERE word = 'wade'") == BOTH[1:]
    assert read(whole) == [*BOTH, "Voles dig deep."]


@pytest.mark.parametrize("order", [1, -1])
def test_only_the_latest_revision_is_read(read, order):
    revisions = [
        ("2019-01-01", "<text>The mill is red.</text>"),
        ("2021-01-01", "<text>The mill is blue.</text>"),
    ]
    assert read(dump(page("Mill", "", revisions=revisions[::order]))) == ["The mill is blue."]


def test_what_is_not_an_article_is_skipped_and_counted(store, write):
    pages = [
        page("Hidden", "", revisions=[("2020", '<text deleted="deleted"/>')]),
        page("Empty", "", revisions=[("2020", "<text/>")]),
        page("Corso", "#RINVIA [[Fiume]]\n\nQuesto testo resta fuori.", redirect="Fiume"),
        page("Dam", "#redirect[[Weir#Types]]"),
        page("Diskussion:Fluss", "Das stimmt nicht.", ns=1),
        page("Nest", "<b>[[x|{{y|" * 3000),
        page("Ofen", "Der Ofen ist heiß.[[Datei:O|mini|Glut]][[Kategorie:Technik]][[fr:Four]][[Category:X]]"),
    ]
    path = write("dump.xml", dump(*pages, language="de", namespaces={6: "Datei", 14: "Kategorie"}))
    report = ingest.ingest_wikipedia(store, path)
    assert (report.corpus, stored_sentences(store)) == ("dewiki", ["Der Ofen ist heiß."])
    counts = {
        "empty pages": 2,
        "redirects": 2,
        "pages that are not articles": 1,
        "pages over the nesting limit": 1,
    }
    assert report.skipped == counts
    redirects = store.connection.execute("SELECT title, target FROM wordstill.redirects ORDER BY 1")
    assert redirects.fetchall() == [("Corso", "Fiume"), ("Dam", "Weir")]


@pytest.mark.parametrize(
    "content", [gzip.compress(b'{"id": 1}'), bz2.compress(b"616:10:Otter\n"), b"<html><body/></html>", b""]
)
def test_other_files_are_not_dumps(read, store, content):
    with pytest.raises(db.InputError, match="not a MediaWiki dump"):
        read(content)
    assert column(store, "SELECT corpus FROM wordstill.corpora") == []


def test_a_dump_without_prose_is_an_error(read, store):
    with pytest.raises(db.InputError, match=r"no sentences.*redirects: 1"):
        read(dump(page("Dam", "#REDIRECT [[Weir]]")))
    assert column(store, "SELECT corpus FROM wordstill.corpora") == []


def test_entity_bombs_are_refused(read):
    with pytest.raises(db.InputError, match="declares XML entities"):
        read(b'<!DOCTYPE m [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>' + dump(page("A", "x")))


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_the_dump():
    def read_pages(thousands):
        blocks = iter([dump_header(), *[OTTER * 1000] * thousands, "</mediawiki>"])
        assert sum(1 for _ in Dump(blocks, "dump").articles(Counter())) == thousands * 1000

    assert peak_memory(lambda: read_pages(40)) < 1.5 * peak_memory(lambda: read_pages(2))


def test_a_decompression_bomb_costs_bounded_memory(store, write):
    head, _, tail = dump(page("Bomb", "FILL"), OTTER).partition(b"FILL")
    path = write("bomb.gz", gzip.compress(head) + gzip.compress(b"a" * 10_000_000) * 20 + gzip.compress(tail))
    reports = []
    assert (
        peak_memory(lambda: reports.append(ingest.ingest_wikipedia(store, path))) < 3 * limits.PAGE_CHARACTERS
    )
    assert (reports[0].skipped, reports[0].sentences) == ({"pages over the size limit": 1}, 1)


@pytest.mark.parametrize(
    ("filler", "cause"),
    [(b"<!--" + b"a" * 5_000_000, "tag or comment"), (b"<a>" * 200, "nests")],
    ids=["long", "deep"],
)
def test_xml_beyond_the_limits_is_refused(read, filler, cause):
    with pytest.raises(db.InputError, match=cause):
        read(dump_header().encode() + OTTER.encode() + filler)


def test_limit_then_the_rest(read):
    assert read(dump(OTTER, HERON), limit=1) == BOTH[:1]
    assert read(dump(OTTER, HERON)) == BOTH


def test_split_parts_are_read_past_a_truncated_one(store, write):
    write("parts/wiki1.xml-p1p2", dump(OTTER, VOLE)[:-30])
    write("parts/wiki-index.xml.txt", "1:2:Otter")
    with pytest.raises(db.InputError, match="ends early"):
        ingest.ingest_wikipedia(store, write("parts/wiki2.xml-p3p4", dump(HERON)).parent)
    assert stored_sentences(store) == BOTH


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_dump_saved_again_by_an_editor(read, encoding):
    text = (
        '\n<?xml version="1.0" encoding="UTF-8"?>\n' + dump(page("Elan", "Élan matters\nin a café.")).decode()
    )
    assert read(text.replace("\n", "\r\n").encode(encoding)) == ["Élan matters in a café."]


def test_a_header_that_wrongly_says_english_is_overruled(store, write):
    text = (
        "Seit dem 19. Jahrhundert wächst die Stadt an beiden Ufern des Flusses. " * 4 + "[[Kategorie:Stadt]]"
    )
    report = ingest.ingest_wikipedia(store, write("a.xml", dump(page("Stadt", text))))
    assert (report.corpus, report.language, report.sentences, report.skipped) == ("dewiki", "de", 4, {})
