"""Concepts from a judged space: labels, notes, ids, verdicts, an imported thesaurus, and deleting."""

import json

import numpy as np
import pytest
from templates import template

from support import column, invented_sentences, load
from wordstill import db, distil, ingest, query
from wordstill.db.concepts.assembly import assemble_concepts
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space
from wordstill.distil.concepts.definitions import find_definitions
from wordstill.distil.steps.run import Run
from wordstill.query.review.verdicts import MEANINGS

TERMS = ["valve", "gate valve", "tap", "pump", "prv", "aquaflow", "gasket", "vexley"]
GLOSSARY = "adapter bush coupling elbow flange gasket hose nipple olive reducer spigot union".split()
PAGES = {
    "a": """<title>Basics</title><h2>Gate Valve</h2><h2>Gate Valve Repair</h2><h2>Every Gate Valve</h2>
        <p>A valve is a device that controls the flow in a pipe. A pump is a good thing to keep in the shed.
        Close the gate valve before you drain the tank, and open the tap. Pumps fail in winter.
        Two PRVs and the AquaFlow stand beside the boiler in the cellar.</p>""",
    "b": """<title>Care</title>
        <p>The valve in the cellar should be turned twice a year to keep it free of scale. Gate valves leak.
        Pumps hum. Each part seals a joint of some number. The PRV and the AquaFlow hum too.
        Check the PRV, the tap, the gasket and the AquaFlow with the pump running.</p>""",
    "c": """<p>A tap is a fitting that the plumber vexley puts at the end of a pipe.
        Ask vexley first. Pay vexley later.
        The gasket needs the password hunter2x before the old controller in the cellar will let it go.</p>""",
    "d": "<title>Glossary</title><dl>"
    + "".join(
        f"<dt>{word.title()}</dt><dd>A part that seals joint number {n}.</dd>"
        for n, word in enumerate(GLOSSARY)
    ),
} | {f"other{n}": f"<p>{' '.join(invented_sentences(8, n))}</p>" for n in range(8)}


@pytest.fixture(scope="module", autouse=True)
def known_terms():
    """Termhood has its own tests. Here it is given, with the best term first."""

    def scores(reader, words):
        return np.array([len(TERMS) - TERMS.index(word) if word in TERMS else -1 for word in words], float)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordstill.distil.relations.context.score_terms", scores)
        yield


def ingest_pages(store, folder, pages, **options):
    (folder := folder / "pages").mkdir()
    for name, page in pages.items():
        (folder / f"{name}.html").write_text(page)
    ingest.ingest_text(store, folder, corpus="toy", language="en", **options)


def assemble(store):
    space = find_space(store.connection, "main")
    assemble_concepts(store.connection, space.name, space.id)


def judge_as(store, *pairs):
    """Put these (word, relation, neighbour) in the place of what judging found."""
    run = store.connection.execute
    run("UPDATE wordstill.judged_entry SET neighbours = '{}', relations = '{}', confidences = '{}'")
    run("UPDATE wordstill.judged_entry SET priorities = NULL")
    for word, relation, other in pairs:
        run(
            "UPDATE wordstill.judged_entry SET neighbours = neighbours || %s::text, "
            "relations = relations || %s::text, confidences = confidences || 0.99::real WHERE word = %s",
            [other, relation, word],
        )
    assemble(store)


@template
def plumbing(store, tmp_path_factory):
    ingest_pages(store, tmp_path_factory.mktemp("plumbing"), PAGES)
    distil.baseline(store, "counts", name="main", dimensions=6, min_count=3, include=["gate valve"])
    distil.judge(store, pairs=0)
    judge_as(store, ("gate valve", "broader", "valve"), ("tap", "broader", "vexley"))


def concept(store, word):
    (found,) = query.concepts(store, word)
    return found


def labels(store):
    return [row["label"] for row in query.concepts(store)]


def decide(store, word, relation, other):
    both = MEANINGS.get(relation, [{"verdict": relation}] * 2)
    ways = [{"word": word, "neighbour": other}, {"word": other, "neighbour": word}]
    query.record_verdicts(store, [way | verdict for way, verdict in zip(ways, both, strict=True)])


def test_concepts_have_the_case_of_running_text_and_notes_with_sources(store, plumbing):
    assert labels(store) == ["valve", "gate valve", "tap", "pump", "PRV", "AquaFlow", "gasket"]
    valve = concept(store, "Valves")
    assert valve["definition"] == "A valve is a device that controls the flow in a pipe."
    assert valve["example"].startswith("The valve in the cellar") and valve["narrower"] == ["gate valve"]
    assert (valve["definition_source"], valve["example_source"]) == (
        "pages/a.html (Basics)",
        "pages/b.html (Care)",
    )
    assert concept(store, valve["concept_id"]) == valve and not valve["alternatives"]
    assert concept(store, "gasket")["definition"] == "A part that seals joint number 5."
    assert concept(store, "pump")["definition"] is None


def test_no_private_word_or_password_is_shown(store, plumbing):
    shown = json.dumps(query.concepts(store))
    assert "vexley" not in shown and "hunter2x" not in shown
    with pytest.raises(db.NotFound, match="names no concept"):
        query.concepts(store, "vexley")


def test_verdicts_hold_at_once_and_a_withdrawal_restores_the_concepts(store, plumbing):
    before = query.concepts(store)
    decide(store, "tap", "synonym", "valve")
    decide(store, "valve", "synonym", "stopcock")
    decide(store, "prv", "broader", "tap")
    decide(store, "gate valve", "reject", "tap")
    valve = concept(store, "tap")
    assert (valve["label"], set(valve["alternatives"])) == ("valve", {"tap", "stopcock"})
    assert (valve["headwords"], valve["narrower"]) == (["valve", "tap"], ["PRV"])
    assert valve["concept_id"] == before[0]["concept_id"]
    query.record_verdicts(store, [{"word": "pump", "neighbour": None, "verdict": "reject"}])
    assert "pump" not in labels(store)
    query.record_verdicts(store, [row | {"verdict": None} for row in query.verdicts(store)])
    assert query.concepts(store) == before


def test_related_words_are_linked_only_if_each_lists_the_other(store, plumbing):
    judge_as(store, ("pump", "related", "tap"), ("tap", "related", "pump"), ("gasket", "related", "tap"))
    assert concept(store, "tap")["related"] == ["pump"]


def test_a_rejection_splits_a_concept(store, plumbing):
    judge_as(store, ("tap", "synonym", "valve"))
    assert concept(store, "tap")["label"] == "valve"
    decide(store, "TAP", "reject", "valve")
    assert concept(store, "tap")["label"] == "tap"


def test_an_id_outlasts_a_new_preferred_label_and_a_member_that_leaves(store, plumbing, tmp_path):
    judge_as(store)
    decide(store, "valve", "synonym", "tap")
    first = concept(store, "valve")["concept_id"]
    ingest_pages(store, tmp_path, {"taps": "".join(f"<p>Turn the tap {n} times.</p>" for n in range(30))})
    distil.update(store, "main")
    assert [concept(store, "valve")[key] for key in ("label", "concept_id")] == ["tap", first]
    decide(store, "valve", "reject", "tap")
    assert concept(store, "tap")["concept_id"] == first != concept(store, "valve")["concept_id"]


def test_an_imported_thesaurus_overrules_and_outlasts_an_update(store, plumbing, tmp_path):
    own, run = concept(store, "pump")["concept_id"], store.connection.execute
    given = [
        ("x:1", "Tap", ["Valves"], None),
        ("x:2", "Fittings of brass", [], "Brass."),
        (own, "Mover", [], ""),
    ]
    for row in given:
        run("INSERT INTO wordstill.imported_concept VALUES ('main', %s, %s, %s, %s)", row)
    run("INSERT INTO wordstill.imported_link VALUES ('main', 'x:1', 'broader', 'x:2')")
    judge_as(store, ("gate valve", "broader", "valve"), ("valve", "broader", "gasket"))
    decide(store, "gasket", "broader", "Fittings of brass")
    taps, brass = concept(store, "valve"), concept(store, "x:2")
    assert (taps["label"], taps["alternatives"], taps["headwords"]) == ("Tap", ["Valves"], ["tap", "valve"])
    assert (taps["broader"], taps["narrower"]) == (["Fittings of brass"], ["gate valve"])
    assert taps["definition"].startswith("A valve is") and taps["is_imported"]
    assert (brass["frequency"], brass["definition"], set(brass["narrower"])) == (
        0,
        "Brass.",
        {"Tap", "gasket"},
    )
    ingest_pages(store, tmp_path, {"more": "<p>The pump is beside the tap.</p>"})
    distil.update(store, "main")
    assert [concept(store, word)["label"] for word in ("valve", "pump")] == ["Tap", "Mover"]


def test_erased_sentences_are_not_cited_even_when_their_ids_are_reused(store, plumbing):
    ingest.erase_documents(store, "toy", ["pages/a.html", "pages/b.html"])
    assert concept(store, "valve")["definition"] is concept(store, "valve")["example"] is None
    for table in ("word_fact", "concept"):
        cited = f"SELECT unnest(ARRAY[definition_id, example_id]) FROM wordstill.{table}"
        assert column(store, f"{cited} EXCEPT SELECT id FROM wordstill.sentence") == [None]


def test_erasure_takes_out_a_label_that_only_a_verdict_gave(store, plumbing):
    decide(store, "gasket", "synonym", "hunter2x")
    assert concept(store, "gasket")["alternatives"] == ["hunter2x"]
    ingest.erase_documents(store, "toy", ["pages/c.html"])
    assert "hunter2x" not in json.dumps(query.concepts(store))


def test_a_retired_sentence_is_not_shown_and_a_backup_keeps_the_rest(
    store, url, new_database, plumbing, tmp_path
):
    ingest_pages(store, tmp_path, PAGES | {"a": "<p>The valve has been taken out.</p>"}, sync=True)
    before = query.concepts(store)
    assert before[0]["definition"] is None and before[0]["example"]
    db.prune(store)
    db.backup(url, tmp_path / "store.backup")
    db.restore(other := new_database(), tmp_path / "store.backup")
    with db.open_store(other) as restored:
        assert query.concepts(restored) == before


def test_the_command_lists_concepts_or_shows_one(cli, plumbing):
    assert cli("query", "concepts", "-k", "2").stdout.splitlines()[2].split()[-1] == "valve"
    assert "pages/a.html (Basics)" in cli("query", "concepts", "valve").stdout


def test_a_space_without_a_corpus_has_its_content_words_as_concepts(store, write):
    ingest.ingest_vectors(store, write("toy.vec", "3 2\nthe 1 1\nvalve 1 0\nParis 0 1\n"), name="main")
    with pytest.raises(db.NotFound, match="distil judge"):
        query.concepts(store)
    distil.judge(store, pairs=0)
    assert labels(store) == ["valve", "Paris"]


@pytest.mark.parametrize(
    ("language", "term", "defining", "others"),
    [
        (
            "en",
            "header tank",
            [
                "The term “header tank” refers to a cistern in the loft.",
                "A header tank (HT) is an open vessel that feeds a boiler.",
            ],
            ["The lid of a header tank is a sheet of plastic."],
        ),
        (
            "en",
            "header tank",
            ["A cistern above the boiler is usually called a header tank."],
            ["This is called a header tank, as we saw."],
        ),
        (
            "en",
            "filename",
            [],  # A term with three is the name of an argument.
            [f"The filename is a path to the {one} that is read." for one in ("log", "script", "archive")],
        ),
        (
            "de",
            "pächter",
            ["(1) Pächter ist, wer ein Grundstück gegen Entgelt nutzt."],
            ["Der Pächter ist verpflichtet, die Pacht zu zahlen."],
        ),
        (
            "fr",
            "vanne",
            ["Une vanne est un dispositif qui règle un débit."],
            ["La vanne est ouverte tout le jour."],
        ),
        (
            "es",
            "grifo",
            ["Un grifo es una llave que regula el agua."],
            ["El grifo es un buen regalo de boda."],
        ),
        (
            "it",
            "valvola",
            ["La valvola è un organo che regola il flusso."],
            ["La valvola è aperta tutto il giorno."],
        ),
    ],
)
def test_wordings_that_define_a_term(store, language, term, defining, others):
    load(store, others + defining[::-1], language=language)
    reader = Run(store).reader(find_corpus(store.connection, "toy"))
    text = "SELECT text FROM wordstill.sentence WHERE id = %s"
    assert [column(store, text, id_)[0] for _, id_ in find_definitions(reader, [[term]])] == defining
