"""Aligned spaces: counterparts, their review and their exports."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy
from fastapi.testclient import TestClient
from rdflib import SKOS, Graph, Literal
from templates import template

from support import column, load
from wordstill import db, distil, ingest, query
from wordstill.query.explorer.app import create_app

PAIRS = "dog Hund,cat Katze,house Haus,water Wasser,bread Brot,tree Baum,book Buch,window Fenster,"
PAIRS += "school Schule,king König,moon Mond,table Tisch,milk Milch,hotel Hotel,street Straße,winter Winter"
GERMAN = dict(pair.split() for pair in PAIRS.split(","))
BOTH = {"space": "en", "other": "de"}


def sentences(template, words):
    return [
        template.format(one, words[(n + step) % len(words)])
        for n, one in enumerate(words)
        for step in (1, 2, 5)
    ]


@template
def aligned(store):
    """Two small corpora, paired by the real multilingual model."""
    load(store, sentences("We saw the {} by the {} there.", list(GERMAN)), "en")
    german = sentences("Wir sahen dort {} und {} stehen.", list(GERMAN.values()))
    load(store, {"Alles": german, "Geheim": ["Dort war ein Xanthippe zu sehen."]}, "de", "de")
    for name, words in [("de", list(GERMAN.values())), ("en", list(GERMAN))]:
        distil.baseline(store, "counts", name=name, corpus=name, words=words)
        distil.judge(store, name, pairs=0)
    distil.align(store, "en", "de")
    return store


def first(store, word, **spaces):
    return query.counterparts(store, word, 1, **spaces or BOTH)[0]


def exported(store, path, **options):
    query.export(store, path, **BOTH | options)
    return path


def test_spaces_of_one_language_are_aligned_by_their_shared_words(store):
    values = np.random.default_rng(0).normal(size=(100, 8))
    turned = values @ scipy.stats.ortho_group.rvs(12, random_state=0)[:8]
    db.add_space(store, "old", {f"w{n}": row for n, row in enumerate(values)})
    db.add_space(store, "new", {f"w{n}" if n else "renamed": row for n, row in enumerate(turned)})
    with pytest.raises(db.NotFound, match="distil align old --to new"):
        query.similarity(store, "w1", "w1", space="old", other="new")
    report = distil.align(store, "old", "new")
    assert (report.pairs, report.model, report.cosine) == (99, None, pytest.approx(1, abs=1e-3))
    assert first(store, "w0", space="old", other="new") == {
        "rank": 1, "neighbour": "renamed", "score": pytest.approx(1, abs=1e-3), "confidence": None,
        "is_accepted": False,
    }  # fmt: skip
    assert query.similarity(store, "renamed", "w0", space="new", other="old") == pytest.approx(1, abs=1e-3)
    assert query.similarity(store, "w1", "w2", space="old", other="new") == pytest.approx(
        query.similarity(store, "w1", "w2", space="old"), abs=0.1
    )
    with pytest.raises(db.InputError, match="A glossary needs two"):
        query.export(store, "never.tbx", space="old", other="new")

    db.add_space(store, "new", {"w1": [1, 0], "w2": [0, 1]}, replace=True)
    with pytest.raises(db.NotFound, match="are not aligned"):
        query.counterparts(store, "w1", space="old", other="new")
    with pytest.raises(db.InputError, match="have 2 words in common"):
        distil.align(store, "old", "new")


def test_each_word_finds_its_translation_both_ways(aligned, cli, url):
    assert {word: first(aligned, word)["neighbour"] for word in GERMAN} == {
        word: column(aligned, "SELECT wordstill.word_of(%s, 'de')", own)[0] for word, own in GERMAN.items()
    }
    assert first(aligned, "König", space="de", other="en")["neighbour"] == "king"
    best, second = query.counterparts(aligned, "Dog", 2, **BOTH)
    assert best["confidence"] > 0.5 > second["confidence"]
    assert cli("query", "counterparts", "dog", "--space", "en", "--other", "de").stdout.split()[5] == "hund"
    with TestClient(create_app(url), base_url="http://localhost:8000") as client:
        assert client.get("/api/counterparts?word=dog&space=en&other=de&limit=2").json() == [best, second]
        assert "Counterparts in de" in client.get("/compare?word=dog&first=en&second=de").text
        assert client.get("/compare?word=dog&first=en&second=en").status_code == 200


def test_a_glossary_is_reviewed_in_a_spreadsheet_and_loaded_back(aligned, tmp_path, write, cli):
    with exported(aligned, tmp_path / "terms.csv").open(encoding="utf-8-sig") as file:
        listed = list(csv.DictReader(file))
    assert {row["term"]: row["counterpart"] for row in listed} == GERMAN
    marks = {"dog": "no", "cat": "Accept"}
    lines = [f"{row['term']};{row['counterpart']};0,8;6;{marks.get(row['term'], '')}" for row in listed]
    header = "\ufeffOur glossary\r\n\r\nTerm;Counterpart;Confidence;Frequency;Verdict"
    reviewed = write("reviewed.csv", "\r\n".join([header, *lines, "dog;=Köter;;;yes", "moon;;;;"]))
    cli("query", "verdicts", "--space", "en", "--other", "de", "--accept", reviewed)

    stored = query.counterpart_verdicts(aligned, **BOTH)
    assert [(row["word"], row["neighbour"], row["verdict"]) for row in stored] == [
        ("cat", "Katze", "accept"), ("dog", "=Köter", "accept"), ("dog", "Hund", "reject")
    ]  # fmt: skip
    assert "hund" not in [row["neighbour"] for row in query.counterparts(aligned, "dog", 20, **BOTH)]
    assert first(aligned, "Katze", space="de", other="en")["is_accepted"]
    sure = exported(aligned, tmp_path / "sure.csv", min_confidence=1).read_text(encoding="utf-8-sig")
    assert sorted(sure.splitlines()[1:]) == ["cat,Katze,1.0,6,accept", "dog,'=Köter,1.0,6,accept"]
    assert len(query.counterpart_verdicts(aligned, **BOTH, accept=tmp_path / "sure.csv")) == 3

    query.counterpart_verdicts(aligned, **BOTH, withdraw=reviewed)
    assert first(aligned, "dog")["neighbour"] == "hund" and not first(aligned, "cat")["is_accepted"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat, Katze\ndog\n", "needs two terms.*line 2"),
        ("term,counterpart,approved\ncat,Hund,no\n", "'approved' of .* is not understood"),
        ("Katze,cat\nHund,dog\n", "Swap --space and --other"),
        ("cat,Katze,yes\ndog,Hund,no\n", "unclear which columns"),
        ("term,counterpart,verdict\ncat,Katze,yes\ndog,Hund,maybe\n", "verdict on line 3"),
        ("term,counterpart,verdict\ncat,Katze,yes\nCat,katze,no\n", "both accepted and rejected"),
    ],
)
def test_a_faulty_file_loads_nothing(aligned, write, content, message):
    with pytest.raises(db.InputError, match=message):
        query.counterpart_verdicts(aligned, **BOTH, accept=write("pairs.csv", content))
    assert query.counterpart_verdicts(aligned, **BOTH) == []


@pytest.mark.parametrize("lines", ["English,German\ncat,Katze", "de,en\nKatze,cat"])
def test_a_header_of_languages_is_no_pair(aligned, write, lines):
    stored = query.counterpart_verdicts(aligned, **BOTH, accept=write("pairs.csv", lines))
    assert [(row["word"], row["neighbour"]) for row in stored] == [("cat", "Katze")]


def test_a_verdict_keeps_its_spelling_and_follows_a_word_that_is_added(aligned, write, tmp_path):
    pairs = write("pairs.txt", "CAT, KATZE\nking, Xanthippe\n")
    query.counterpart_verdicts(aligned, **BOTH, accept=pairs)
    assert "CAT,KATZE" in exported(aligned, tmp_path / "terms.csv").read_text()
    distil.add_words(aligned, ["Xanthippe"], "de")
    distil.align(aligned, "en", "de")
    assert first(aligned, "Xanthippe", space="de", other="en")["is_accepted"]
    assert query.counterpart_verdicts(aligned, **BOTH, withdraw=pairs) == []


def test_unrelated_spaces_are_not_made_to_look_alike(store):
    for seed, name in enumerate(["old", "new"]):
        values = np.random.default_rng(seed).normal(size=(60, 200))
        db.add_space(store, name, {f"w{n}": row for n, row in enumerate(values)})
    assert distil.align(store, "old", "new").cosine < 0.2
    assert (
        np.mean([query.similarity(store, f"w{n}", f"w{n}", space="old", other="new") for n in range(60)])
        < 0.7
    )


def test_tbx_has_an_entry_for_each_pair(aligned, tmp_path, write):
    query.counterpart_verdicts(aligned, **BOTH, accept=write("pairs.txt", "dog, <Hund> & Co\n"))
    entries = ElementTree.parse(exported(aligned, tmp_path / "terms.tbx")).findall("text/body/termEntry")
    assert dict([term.text for term in entry.iter("term")] for entry in entries) == GERMAN | {
        "dog": "<Hund> & Co"
    }
    assert [list(one.attrib.values()) for one in entries[0].iter("langSet")] == [["en"], ["de"]]
    assert sum(entry.find("note") is None for entry in entries) == 1


def test_skos_gets_labels_in_the_second_language(aligned, tmp_path, write):
    thesaurus = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
        <urn:dog> a s:Concept ; s:prefLabel "dog"@en , "Haushund"@de .
        <urn:cat> a s:Concept ; s:prefLabel "cat"@en .
        <urn:moon> a s:Concept ; s:prefLabel "moon"@en ."""
    ingest.ingest_thesaurus(aligned, write("own.ttl", thesaurus), space="en")
    query.counterpart_verdicts(aligned, **BOTH, accept=write("pairs.txt", "dog, Hund\ncat, Katze\n"))

    def german(**options):
        graph = Graph().parse(exported(aligned, tmp_path / "both.ttl", **options))
        return {
            (str(one), link, str(text))
            for one, link, text in graph
            if isinstance(text, Literal) and text.language == "de"
        }

    reviewed = {("urn:dog", SKOS.prefLabel, "Haushund"), ("urn:dog", SKOS.altLabel, "Hund")}
    assert german() == reviewed | {("urn:cat", SKOS.prefLabel, "Katze")}
    assert ("urn:moon", SKOS.prefLabel, "Mond") in german(unreviewed=True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.tbx", {"other": None}, "with --other"),
        ("a.xlsx", {}, "--other is for"),
        ("a.csv", {"min_confidence": 2}, "0 and 1"),
    ],
)
def test_an_export_that_cannot_be_bilingual_is_refused(aligned, tmp_path, name, options, message):
    with pytest.raises(db.InputError, match=message):
        exported(aligned, tmp_path / name, **options)


def test_a_rebuild_is_aligned_again_and_erasure_takes_verdicts(aligned, write):
    query.counterpart_verdicts(aligned, **BOTH, accept=write("pairs.txt", "cat, Katze\nking, Xanthippe\n"))
    ingest.erase_documents(aligned, "de", ["Geheim"])
    assert column(aligned, "SELECT word FROM wordstill.counterpart_verdict ORDER BY 1") == ["cat", "katze"]
    distil.baseline(aligned, "counts", name="de", corpus="de", words=list(GERMAN.values())[1:], replace=True)
    assert column(
        aligned, "SELECT count(*) FROM wordstill.counterparts WHERE 'hund' IN (word, neighbour)"
    ) == [0]
    assert first(aligned, "cat")["is_accepted"] and query.similarity(aligned, "cat", "Katze", **BOTH) > 0.5


def test_a_backup_has_all_and_a_removal_and_prune_leave_nothing(aligned, url, new_database, tmp_path, write):
    query.counterpart_verdicts(aligned, **BOTH, reject=write("pairs.txt", "cat, Katze\n"))
    db.backup(url, tmp_path / "all.backup")
    db.restore(other := new_database(), tmp_path / "all.backup")
    with db.open_store(other) as restored:
        assert (
            first(restored, "cat") == first(aligned, "cat") and first(restored, "cat")["neighbour"] != "katze"
        )
    distil.remove_space(aligned, "de")
    db.prune(aligned)
    assert column(aligned, "SELECT count(*) FROM wordstill.counterparts") == [0]
    assert column(aligned, "SELECT count(*) FROM wordstill.counterpart_verdict") == [0]
