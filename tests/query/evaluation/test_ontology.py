import tarfile

import numpy as np
import pytest
import torch

from support import ROOT
from wordstill import db, query
from wordstill.query.evaluation import rgcn, rules
from wordstill.query.evaluation.ontology import Completion, rows_of
from wordstill.query.evaluation.rgcn import Graph
from wordstill.query.evaluation.rules import Fold, Rule, name_of, read_folds

ECONOMY = ROOT.parent / "shared/data/benchmarks/ontology/economy.tar.gz"


def test_a_layer_sums_the_mean_message_of_each_type():
    torch.manual_seed(0)
    edges = [(0, 0, 1), (2, 0, 1), (3, 0, 2), (1, 1, 0), (3, 2, 1)]
    graph, states = Graph(4, edges), torch.randn(4, 3)
    blocks = [torch.randn(types, 3, 2) for types, _ in graph.blocks]
    weights = dict(zip(graph.types, torch.cat(blocks), strict=True))
    expected = states @ weights[-1]
    for source, kind, target in edges:
        expected[target] += states[source] @ weights[kind] / sum(edge[1:] == (kind, target) for edge in edges)
    assert torch.allclose(graph.convolve(states, blocks), expected, atol=1e-6)
    assert graph.siblings({0, 1}) == [[0, 2]]


def test_a_network_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(rgcn, "BYTES_PER_WEIGHT", 10**15)
    with pytest.raises(db.WordstillError, match="GB of memory"):
        rgcn.train(Graph(2, [(0, 0, 1)]), torch.ones(2, 3), torch.ones(2, 1), [0], 0)


def test_concepts_are_named_by_phrase_or_by_words():
    concepts = ["<http://a/b#DryRedWine>", "<b#FHWAClass13>", "<b#Ice_Hockey>", "owl:Thing"]
    assert list(map(name_of, concepts)) == ["dry red wine", "fhwa class 13", "ice hockey", "thing"]
    known = {"red wine": 0, "red": 1, "wine": 2}
    assert [rows_of(name, known) for name in ("red wine", "dry red wine", "port")] == [[0], [1, 2], []]


def test_only_new_rules_of_known_parts_are_gold_and_each_counts_once():
    under_b, above_a, unseen = Rule(("?",), ("b",)), Rule(("a",), ("?",)), Rule(("?",), ("z",))
    edges = {("a", unseen, "b"), ("c", unseen, "b"), ("absent", unseen, "b")}
    train = {("c", under_b), ("c", above_a)}
    test = {("a", under_b), ("b", above_a), ("c", under_b), ("a", unseen), ("absent", under_b)}
    completion = Completion(Fold(edges, train, test), {"a", "b", "c"})
    assert completion.measure({("b", above_a), ("b", under_b)}) == (2 / 3, 1 / 2, 1)


def test_a_planted_ontology_is_completed_only_from_telling_vectors(store, write, tmp_path):
    """Each thing falls under the six traits of its kind. Only one space shows the kinds."""
    rng = np.random.default_rng(0)
    things = [f"x{letter}{other}" for letter in "abcdefghij" for other in "abcdef"]
    folds = [[] for _ in range(3)]
    for place, thing in enumerate(things):
        for fold in folds:
            fold.append(f"ER{{body=[<o#{thing}>, <o#Part>], head=[<o#{things[place - 1]}>]}}")
        for trait in range(6):
            folds[rng.integers(3)].append(f"ER{{body=[<o#{thing}>], head=[<o#T{place % 4}{trait}>]}}")
    for number, fold in enumerate(folds, 1):
        write(f"toy/3_fold/test/s{number}/testrules.txt", "\r\n".join(fold))
    with tarfile.open(tmp_path / "toy.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "toy", "toy")
    assert read_folds(tmp_path / "toy.tar.gz") == read_folds(tmp_path / "toy")
    kinds = rng.normal(size=(4, 320))[np.arange(60) % 4]
    for name, vectors in {"noise": rng.normal(size=(60, 20)), "telling": kinds}.items():
        db.add_space(store, name, dict(zip(things[1:], vectors[1:], strict=True)))
    rows = query.evaluate(store, "ontology", ["noise", "telling"], data=tmp_path / "toy.tar.gz")
    noise, telling = (row for row in rows if row["metric"] == "f1")
    assert telling["value"] > noise["value"] + 30
    assert (telling["items"], telling["coverage"]) == (3, 59 / 60)


def test_files_that_are_no_ontology(write):
    with pytest.raises(db.WordstillError, match=r"not a whole \.tar\.gz"):
        read_folds(write("o.tar.gz", "text"))
    file = write("o/2_fold/test/s1/testrules.txt", "ER{body=[<a>], head=[<b>]}\nnonsense\n")
    with pytest.raises(db.WordstillError, match="'nonsense'"):
        read_folds(file.parents[3])


@pytest.mark.skipif(not ECONOMY.exists(), reason="needs the published benchmarks")
def test_derived_labels_and_edges_are_the_published_ones(monkeypatch):
    published, files = rules._parts(ECONOMY)["train", 1], rules._contents(ECONOMY)
    unlabelled = {name: files[name] for name in files if not name.endswith("predicate_label.tsv")}
    assert len(unlabelled) < len(files)
    monkeypatch.setattr(rules, "_contents", lambda path: unlabelled)
    assert rules._parts(ECONOMY)["train", 1] == published
