"""SKOS and workbooks out and in, a colleague's edits, and the report of gaps."""

import gzip
import json
import logging

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook
from rdflib import DC, RDF, SKOS, Graph, Literal, URIRef
from rdflib.compare import isomorphic
from skosify import check
from templates import template

from support import column, invented_sentences, load
from wordstill import db, distil, ingest, query
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.errors import InputError
from wordstill.db.spaces import find_space
from wordstill.ingest.sources.text import conversion
from wordstill.ingest.thesauri.skos import read_skos

TERMS = ["valve", "gate valve", "check valve", "tap", "faucet", "pump", "fitting", "gasket"]
JUDGED = [
    ("gate valve", "broader", "valve"),
    ("check valve", "broader", "valve"),
    ("valve", "broader", "fitting"),
    ("tap", "synonym", "faucet"),
    ("faucet", "synonym", "tap"),
    ("pump", "related", "gasket"),
    ("gasket", "related", "pump"),
]
DEFINITION = "A valve is a device that controls the flow in a pipe."
PREFIXES = """
    @prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.com/> .
    @prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
THEIRS = """
    :scheme a skos:ConceptScheme ; skos:prefLabel "Plumbing"@en ; skos:hasTopConcept :part .
    :part a skos:Concept ; skos:prefLabel "parts"@en, "Teile"@de ; skos:narrower :valve, :tap, :pump, :rare .
    :valve a skos:Concept ; skos:prefLabel "valves"@en, "Ventile"@de ; skos:notation "1.2" ;
        skos:scopeNote "Not for tubes."@en ; skos:exactMatch <http://example.net/v> ; skos:narrower :gate .
    :gate a skos:Concept ; xl:prefLabel [ xl:literalForm "gate valves"@en ] ; skos:hiddenLabel "gait"@en .
    :tap a skos:Concept ; skos:prefLabel "tap"@en-GB ; skos:definition "A spout." ; skos:related :pump .
    :pump a skos:Concept ; skos:prefLabel "pumps" ; skos:broader <http://example.net/machine> .
    :rare a skos:Concept ; skos:prefLabel "ballcocks"@en ; skos:altLabel "float valves"@en .
    :never a skos:Concept ; skos:prefLabel "water hammer"@en ; skos:altLabel "Wasserschlag"@de .
    :old a skos:Concept ; skos:prefLabel "gaskets"@en ; owl:deprecated true .
    :german a skos:Concept ; skos:prefLabel "Rohr"@de ; skos:broader :part .
"""


def their(name):
    return URIRef(f"http://example.com/{name}")


def judge(store):
    """Put known terms and pairs in the place of what judging found."""
    run = store.connection.execute
    run("UPDATE wordstill.word_fact SET is_term = word = ANY (%s)", [TERMS])
    run("UPDATE wordstill.judged_entry SET neighbours = '{}', relations = '{}', confidences = '{}'")
    for word, relation, other in JUDGED:
        run(
            "UPDATE wordstill.judged_entry SET neighbours = neighbours || %s::text, "
            "relations = relations || %s::text, confidences = confidences || 0.99::real WHERE word = %s",
            [other, relation, word],
        )
    run(
        "UPDATE wordstill.word_fact SET definition_id = (SELECT id FROM wordstill.sentence WHERE text = %s) "
        "WHERE word = 'valve'",
        [DEFINITION],
    )
    assemble_concepts(store.connection, "main", find_space(store.connection, "main").id)


def build(store):
    distil.baseline(store, "counts", name="main", dimensions=6, min_count=3, include=TERMS, replace=True)
    distil.judge(store, pairs=0)
    judge(store)


@template(autouse=True)
def plumbing(store):
    uses = [f"We {verb} the {term} every year." for term in TERMS for verb in ("clean", "test", "oil")]
    uses += ["One float valve sticks.", "Let the tap run."]
    load(store, {"basics": [DEFINITION], "care": uses, "other": invented_sentences(20)})
    build(store)


@pytest.fixture(autouse=True)
def no_helper_process(monkeypatch):
    """Read workbooks in this process, since a helper takes half a second to start."""
    monkeypatch.setattr(conversion.Conversion, "start", lambda self, pool: self._run)


@pytest.fixture
def exported(store, tmp_path):
    def export(name="out.ttl", **options):
        query.export(store, tmp_path / name, **options)
        return Graph().parse(tmp_path / name)

    return export


@pytest.fixture
def edit(store, tmp_path):
    """Export a workbook, let a function change its rows, which are by label, and load it."""

    def edit_and_load(change):
        query.export(store, path := tmp_path / "draft.xlsx")
        book = CalamineWorkbook.from_path(path)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }
        header, *cells = sheets["Concepts"]
        change(rows := {row[0]: dict(zip(header, row, strict=True)) for row in cells})
        changed = [[row.get(name, "") for name in header[::-1]] for row in rows.values()]
        sheets["Concepts"] = [["Our terms"], [], [name.title() for name in header[::-1]], *changed]
        with xlsxwriter.Workbook(path) as saved:
            for name, lines in ({"Read me": [["Checked in May"]]} | sheets).items():
                sheet = saved.add_worksheet(name)
                for number, line in enumerate(lines):
                    for place, cell in enumerate(line):
                        sheet.write_string(number, place, cell)
        return ingest.ingest_thesaurus(store, path)

    return edit_and_load


@pytest.fixture
def theirs(store, write):
    return ingest.ingest_thesaurus(store, write("theirs.ttl", PREFIXES + THEIRS))


def by_label(graph, link=SKOS.broader):
    """Return each concept's label with those of the concepts that it is linked to."""
    labels = {node: str(label) for node, label in graph.subject_objects(SKOS.prefLabel)}
    concepts = graph.subjects(RDF.type, SKOS.Concept)
    return {labels[node]: sorted(map(labels.get, graph.objects(node, link))) for node in concepts}


def faults(graph, caplog):
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        for test in ("hierarchy_cycles", "disjoint_relations", "hierarchical_redundancy", "label_overlap"):
            getattr(check, test)(graph)
        check.preflabel_uniqueness(graph, "shortest")
    return caplog.messages


def test_an_export_is_sound_skos(exported, caplog):
    graph = exported(base_uri="http://example.com/terms#")
    assert by_label(graph) == {
        "fitting": [],
        "valve": ["fitting"],
        "gate valve": ["valve"],
        "check valve": ["valve"],
        "tap": [],
        "pump": [],
        "gasket": [],
    }
    assert by_label(graph, SKOS.related)["pump"] == ["gasket"]
    valve, scheme = graph.value(None, SKOS.prefLabel, Literal("valve", "en")), their("terms#")
    assert valve.startswith(scheme) and graph.value(valve, SKOS.inScheme) == scheme
    assert graph.value(valve, SKOS.definition) == Literal(DEFINITION, "en")
    assert Literal("Definition: basics") in graph.objects(valve, DC.source)
    assert len(list(graph.objects(scheme, SKOS.hasTopConcept))) == 4
    assert not faults(graph, caplog)
    assert faults(graph.add((valve, SKOS.altLabel, Literal("valve", "en"))), caplog)
    with pytest.raises(InputError, match="--base-uri"):
        exported(base_uri="my terms/")


@pytest.mark.parametrize("name", ["a.ttl", "a.rdf", "a.jsonld", "a.ttl.gz", "a.xlsx"])
def test_export_import_and_export_give_the_same_graph(store, exported, tmp_path, name):
    first, ids = exported(), "SELECT concept_id FROM wordstill.concepts ORDER BY 1"
    before = column(store, ids)
    query.export(store, tmp_path / name)
    report = ingest.ingest_thesaurus(store, tmp_path / name)
    assert (report.concepts, report.missing, report.unused) == (7, 0, 0)
    assert set(exported()) == set(first) and column(store, ids) == before


def test_a_loaded_base_uri_is_kept_and_can_be_changed(store, exported, tmp_path):
    moved, first = exported(base_uri="urn:other:"), exported(base_uri="http://example.com/")
    ingest.ingest_thesaurus(store, tmp_path / "out.ttl")
    assert set(exported()) == set(first) and set(exported(base_uri="urn:other:")) == set(moved)


@pytest.mark.parametrize("name", ["a.rdf", "a.jsonld"])
def test_the_order_of_an_export_does_not_depend_on_the_process(store, cli, tmp_path, name):
    query.export(store, tmp_path / name)
    first = (tmp_path / name).read_text()
    assert "7 concepts" in cli("query", "export", str(tmp_path / name)).stderr
    assert (tmp_path / name).read_text() == first


def test_a_colleagues_edits_hold_and_outlast_a_rebuild(store, edit, exported):
    odd = ['=SUM(A1); "x"', "a_x0041_b", "007"]

    def change(rows):
        rows["valve"] |= {"label": "flow regulator", "definition": ""}  # Its children still name "valve".
        rows["check valve"]["broader"] = ""
        rows["tap"] |= {"broader": "fitting; Pump", "alternatives": '"=SUM(A1); ""x"""\na_x0041_b; 007'}
        rows["pump"]["related"] = ""
        rows["new"] = {"label": "mixer\x0b tap", "broader": "tap", "related": "gasket"}
        del rows["fitting"]

    (valve,) = column(store, "SELECT concept_id FROM wordstill.concepts WHERE label = 'valve'")
    assert edit(change).missing == 1  # "faucet" is no longer a label of "tap".
    graph = exported()
    assert by_label(graph) == {
        "flow regulator": [],
        "gate valve": ["flow regulator"],
        "check valve": [],
        "tap": ["pump"],
        "mixer tap": ["tap"],
        "pump": [],
        "gasket": [],
    }
    assert by_label(graph, SKOS.related)["gasket"] == ["mixer tap"]
    assert sorted(map(str, graph.objects(None, SKOS.altLabel))) == sorted(odd)
    assert (None, SKOS.definition, None) not in graph
    edit(lambda rows: None)
    build(store)
    assert set(exported()) == set(graph)
    assert set(by_label(exported(unreviewed=True))) == {*by_label(graph), "faucet"}
    assert column(store, "SELECT headwords FROM wordstill.concepts WHERE concept_id = %s", valve) == [
        ["valve"]
    ]
    ingest.ingest_thesaurus(store, None)
    assert by_label(exported())["valve"] == ["fitting"]


def test_an_editor_can_undo_a_verdict(store, edit, exported):
    accepted = [("pump", "broader", "valve"), ("gasket", "synonym", "seal"), ("tap", "broader", "valve")]
    query.record_verdicts(
        store,
        [{"word": one, "neighbour": to, "verdict": "accept", "relation": how} for one, how, to in accepted],
    )

    def change(rows):
        assert (rows["pump"]["broader"], rows["gasket"]["alternatives"]) == ("valve", "seal")
        rows["pump"]["broader"], rows["gasket"]["alternatives"] = "fitting", ""

    edit(change)
    graph = exported()
    assert by_label(graph)["pump"] == ["fitting"] and Literal("seal", "en") not in set(graph.objects())
    assert {frozenset([row["word"], row["neighbour"]]) for row in query.verdicts(store)} == {
        frozenset(["tap", "valve"])
    }


def test_an_editor_can_undo_a_verdict_on_a_label_with_an_accented_capital(store, edit, exported):
    edit(lambda rows: rows.update(new={"label": "\u00c9cluse"}))
    accepted = {"word": "pump", "neighbour": "\u00c9cluse", "verdict": "accept", "relation": "broader"}
    query.record_verdicts(store, [accepted])
    assert by_label(exported())["pump"] == ["\u00c9cluse"]
    edit(lambda rows: rows["pump"].update(broader=""))
    assert by_label(exported())["pump"] == []


def test_a_rewritten_definition_is_not_credited_to_the_corpus(edit, exported):
    edit(lambda rows: rows["valve"].update(definition="It opens and shuts."))
    graph = exported()
    assert Literal("It opens and shuts.", "en") in set(graph.objects())
    assert Literal("Definition: basics") not in set(graph.objects())


def test_a_link_finds_its_row_however_the_accent_was_typed(edit, exported):
    edit(lambda rows: (rows["pump"].update(label="pomp\u00e9"), rows["tap"].update(broader="pompe\u0301")))
    assert by_label(exported())["tap"] == ["pomp\u00e9"]


def test_a_renamed_concept_finds_its_word_after_another_thesaurus(store, edit, exported, write, tmp_path):
    edit(lambda rows: rows["valve"].update(label="flow regulator"))
    exported()
    ingest.ingest_thesaurus(store, write("theirs.ttl", PREFIXES + THEIRS))
    ingest.ingest_thesaurus(store, tmp_path / "out.ttl")
    assert query.concepts(store, "flow regulator")[0]["headwords"] == ["valve"]


@pytest.mark.parametrize(
    ("row", "cells", "message"),
    [
        ("tap", {"broader": "fixture"}, "'tap' is linked to 'fixture', a label that no row has"),
        ("fitting", {"broader": "gate valve"}, "broader than itself"),
        ("tap", {"broader": "tap"}, "'tap' is broader than itself"),
        ("tap", {"label": "valve"}, "several rows have"),
        ("tap", {"label": "pump", "id": ""}, "share an id or label: pump"),
        ("tap", {"label": ""}, "no label"),
    ],
)
def test_a_slip_in_a_workbook_is_named_and_nothing_is_loaded(store, edit, row, cells, message):
    with pytest.raises(InputError, match=message):
        edit(lambda rows: rows[row].update(cells))
    assert column(store, "SELECT id FROM wordstill.imported_concept") == []


def test_a_copied_row_is_refused(edit):
    with pytest.raises(InputError, match="share an id or label: tap, bib tap"):
        edit(lambda rows: rows.update(copy=rows["tap"] | {"label": "bib tap"}))


def test_nothing_of_a_users_skos_is_lost(store, theirs, exported, edit, tmp_path, caplog):
    given, graph = Graph().parse(data=PREFIXES + THEIRS), exported()
    lost = [triple for triple in given - graph if all(isinstance(one, URIRef | Literal) for one in triple)]
    assert lost == [] and Literal("gate valves", "en") in graph.objects(their("gate"), SKOS.prefLabel)
    assert (their("valve"), SKOS.definition, Literal(DEFINITION, "en")) in graph and not faults(graph, caplog)
    ingest.ingest_thesaurus(store, tmp_path / "out.ttl")
    assert isomorphic(exported(), graph)
    edit(lambda rows: None)
    assert isomorphic(exported(), graph)
    edit(lambda rows: rows.pop("valves"))
    assert set(exported().all_nodes()).isdisjoint([their("valve"), Literal("Ventile", "de")])


def test_gaps_are_reported_and_an_accepted_parent_joins_the_export(store, theirs, exported):
    def proposed():
        return {(row["term"], row["rank"]): (row["relation"], row["other"]) for row in query.gaps(store)}

    assert (theirs.concepts, theirs.missing) == (7, 4)
    assert [row["label"] for row in query.gaps(store, unused=True)] == ["parts", "water hammer"]
    first = proposed()
    assert first["check valve", 1] == ("broader", "valves") and ("faucet", 2) not in first
    assert first["faucet", 1] == ("synonym", "tap")
    assert ("broader", "parts") not in first.values()  # Nearly all concepts lie under it.
    assert {row["term"] for row in query.gaps(store, word="gasket")} == {"gasket"}
    is_everyday = [not row["is_term"] for row in query.gaps(store)]
    assert any(is_everyday) and is_everyday == sorted(is_everyday)
    assert "check valve" not in set(map(str, exported().objects()))
    accepted = {"word": "gasket", "neighbour": "ballcocks", "verdict": "accept", "relation": "broader"}
    query.record_verdicts(store, [accepted])
    graph = exported()
    gasket = graph.value(None, SKOS.prefLabel, Literal("gasket", "en"))
    assert list(graph.objects(gasket, SKOS.broader)) == [their("rare")]


def test_unsound_links_of_skos_are_left_out_with_a_warning(store, write, exported, caplog):
    text = """
        :a skos:prefLabel "a" ; skos:broader :b, :c ; skos:related :c .
        :b skos:prefLabel "b" ; skos:broader :c . :c skos:prefLabel "c" ; skos:broader :a .
    """
    ingest.ingest_thesaurus(store, write("a.ttl", PREFIXES + text))
    assert "a (broader: c), a (related: c), c (broader: a)" in caplog.text
    assert by_label(graph := exported()) == {"a": ["b"], "b": ["c"], "c": []} and not faults(graph, caplog)


@pytest.mark.parametrize("slip", ["altlabel", "altLabel\N{NO-BREAK SPACE}"])
def test_a_misspelt_property_is_named(write, caplog, slip):
    skos = PREFIXES + '<urn:tap> a skos:Concept ; skos:prefLabel "tap" ; skos:{} "faucet" .'
    read_skos(write("right.ttl", skos.format("altLabel")), "en")
    assert not caplog.text
    read_skos(write("slip.ttl", skos.format(slip)), "en")
    assert f"SKOS has no property {slip!r}" in caplog.text


def test_erasure_and_pruning_reach_an_imported_thesaurus(store, exported, tmp_path):
    exported()
    ingest.ingest_thesaurus(store, tmp_path / "out.ttl")
    stored = """SELECT t::text FROM wordstill.imported_concept AS t
                UNION ALL SELECT graph FROM wordstill.imported_thesaurus"""
    assert DEFINITION in str(column(store, stored))
    ingest.erase_documents(store, "toy", ["basics"])
    assert DEFINITION not in str(column(store, stored)) and "valve" in str(column(store, stored))
    distil.remove_space(store, "main")
    db.prune(store)
    assert column(store, stored) == column(store, "SELECT relation FROM wordstill.imported_link") == []


XML = """<?xml version="1.0" encoding="{}"?><!DOCTYPE rdf:RDF [{}]>
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
             xmlns="http://www.w3.org/2004/02/skos/core#">
    <Concept rdf:about="http://example.com/a"><prefLabel xml:lang="en">café &e;</prefLabel></Concept>
    </rdf:RDF>"""
NODE = {"@id": "http://example.com/a", "@type": str(SKOS.Concept), str(SKOS.prefLabel): "café bar"}
TURTLE = PREFIXES + ':a a skos:Concept ; skos:prefLabel """café\n bar"""@EN .'


@pytest.mark.parametrize(
    "content",
    [
        XML.format("UTF-8", '<!ENTITY e "bar">').encode("utf-8-sig"),
        XML.format("UTF-16", '<!ENTITY e "bar">').encode("utf-16"),
        XML.format("ISO-8859-1", '<!ENTITY e "bar">').encode("latin-1"),
        json.dumps({"@id": "http://example.com/graph", "@graph": [NODE]}).encode(),
        gzip.compress(TURTLE.replace("\n", "\r\n").encode()),
    ],
)
def test_the_syntax_and_encoding_are_found_from_the_content(write, content):
    (concept,) = read_skos(write("thesaurus", content), "en").concepts
    assert (concept.id, concept.label) == ("http://example.com/a", "café bar")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (XML.format("UTF-8", '<!ENTITY e SYSTEM "beside.json">'), "XML entity"),
        (XML.format("UTF-8", '<!ENTITY d "x"><!ENTITY e "&d;&d;">'), "XML entity"),
        (json.dumps(NODE | {"@context": "beside.json"}), "@context"),
        (json.dumps(NODE | {"@context": [{}, ["beside.json"]]}), "@context"),
        (json.dumps(NODE | {"@context": {"@import": "beside.json"}}), "@context"),
        (json.dumps([NODE | {"@context": {"a": {"@id": "urn:a", "@context": "beside.json"}}}]), "@context"),
        (PREFIXES + '[] a skos:Concept ; skos:prefLabel "a" .', "has no URI"),
        (PREFIXES + ':a a skos:Concept ; skos:prefLabel "Rohr"@de .', "no concept with a label in en"),
        (TURTLE[:-12], "cannot be read as SKOS"),
    ],
)
def test_what_is_not_whole_skos_is_refused(store, write, content, message):
    write("beside.json", '{"@context": {}}')
    with pytest.raises(InputError, match=message):
        ingest.ingest_thesaurus(store, write("thesaurus.rdf", content))
