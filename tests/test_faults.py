"""Interrupt each writing command at a random moment, run it again, and compare with an unbroken run.

Each command gets one round, and the kinds of fault take turns. WORDSTILL_FAULT_ROUNDS asks for more rounds.
"""

import json
import os
import random
import shutil
from functools import cache
from itertools import combinations

import numpy as np
import psycopg
import pytest
from faults import interruptions, run_command

from support import (
    NOUNS,
    ROOT,
    column,
    documents_with_topics,
    dump,
    folder_in_memory,
    invented_sentences,
    load,
    page,
    quick_server,
    restore_as_of,
    url_with,
)
from wordstill import db, distil
from wordstill.db.spaces import all_spaces
from wordstill.db.vectors import read_vectors, unit

ATTEMPTS = 10

COMMANDS = [
    "distil update main --precision fp32",
    "ingest text {folder}/more.jsonl --corpus toy",
    "ingest remove toy --ids {folder}/ids.txt --yes",
    "db restore {folder}/earlier.backup --replace",
    "distil add stood day --space main --precision fp32",
    "db prune --yes",
    "distil run --recipe default --model {model} --name main --top 20 --support 0 --precision fp32 --replace",
    "distil remove main --yes",
    "ingest wikipedia {folder}/dump.xml",
    "ingest remove toy --yes",
    "distil thesaurus --space main -k 7",
    "ingest topics --corpus toy --topics 2",
    "distil refine main.context --method retrofit",
    "ingest vectors {folder}/words.vec",
    "distil combine main.context main.counts --method pca",
    "ingest sql {query} --corpus toy",
    "distil baseline --method counts --corpus toy",
    "ingest definitions {folder}/definitions.tsv --language en",
    "distil fuse main main.context",
    "ingest generics {folder}/generics.tsv --language en",
    "distil default main.context",
    "distil judge --space main --pairs 200 --precision fp32",
    "query verdicts --space main --accept {folder}/accept.txt",
    "query evaluate similarity --space main --data {folder}/pairs.tsv",
    "db backup {folder}/saved/trial.backup",
    "db upgrade",
    "ingest thesaurus {folder}/thesaurus.ttl --space main",
    "distil index --corpus toy --model {model} --precision fp32",
]
ROUNDS = int(os.environ.get("WORDSTILL_FAULT_ROUNDS", len(COMMANDS)))
DOCUMENTS = 250  # More than one batch, as the test sets it.
# Where the first run got as far as its commit, the second rightly finds nothing.
ALREADY_DONE = ("erased already", "no space yet", "no corpus yet")

EXACT = [
    "SELECT corpus, revision, documents, sentences, words, skipped FROM wordstill.corpora",
    "SELECT corpus, document_id, position, text, tokens FROM wordstill.sentences",
    "SELECT text FROM wordstill.sentence WHERE retired",
    "SELECT corpus, token, sentence FROM wordstill.mentions",
    "TABLE wordstill.words",
    "TABLE wordstill.topics",
    "TABLE wordstill.lineage",
    "SELECT space, corpus, words, dimensions, thesaurus_depth, is_default, recipe FROM wordstill.spaces",
    "SELECT space, word, rank, sentence, span_start, span_end, document_id FROM wordstill.selections",
    "SELECT space, word, rank FROM wordstill.thesaurus",
    "SELECT count(*) FROM wordstill.token_vector",
    "SELECT judging, count(*) FROM wordstill.space JOIN wordstill.judged_entry ON space_id = id GROUP BY id",
    "SELECT space, word, neighbour, verdict FROM wordstill.verdicts",
    "SELECT DISTINCT space, task, metric FROM wordstill.evaluations",
    "SELECT count(*) FROM wordstill.proposal",
    "SELECT space, label, headwords FROM wordstill.concepts WHERE is_imported",
    "TABLE wordstill.imported_link",
    "SELECT key, documents FROM wordstill.indexed_word",
    "SELECT count(*) FROM wordstill.passage",
    "SELECT count(*) FROM wordstill.space",
    "SELECT count(*) FROM wordstill.thesaurus_build",
    "SELECT count(*) FROM pg_tables WHERE schemaname = 'wordstill' AND tablename !~ '^vectors_[0-9]'",
]


def state(url):
    """What must be equal, and the cosines, which may differ by rounding."""
    with db.open_store(url) as store:
        exact = {text: sorted(column(store, f"SELECT t::text FROM ({text}) AS t")) for text in EXACT}
        scores = "SELECT coalesce(score, -2) FROM wordstill.thesaurus ORDER BY space, word, rank"
        close = {"scores": column(store, scores)}
        for space in (space for space in all_spaces(store.connection) if space.dimensions):
            vectors = read_vectors(store.connection, space)
            rows = unit(vectors.values[np.argsort(vectors.words)])
            close[space.name] = rows @ rows.T
    return exact, close


def write_inputs(folder):
    texts = [" ".join(invented_sentences(5, seed)) for seed in range(100, 100 + DOCUMENTS)]
    lines = (json.dumps({"id": f"D{n + 3}", "text": text}) for n, text in enumerate(texts))
    (folder / "more.jsonl").write_text("\n".join(lines))
    (folder / "dump.xml").write_bytes(dump(*(page(f"P{n}", text, id_=n + 1) for n, text in enumerate(texts))))
    (folder / "ids.txt").write_text("D0\nD1\nT5\n")
    rows = np.random.default_rng(0).normal(size=(600, 8))
    (folder / "words.vec").write_text(
        "\n".join(f"w{n} " + " ".join(map(str, row)) for n, row in enumerate(rows))
    )
    (folder / "accept.txt").write_text("\n".join(f"{NOUNS[n % 12]}, other{n}" for n in range(DOCUMENTS)))
    concepts = (f'<c{n}> :prefLabel "{NOUNS[n % 12]}" ; :broader <c{n // 2}> .' for n in range(1, DOCUMENTS))
    (folder / "thesaurus.ttl").write_text(
        "\n".join(["PREFIX : <http://www.w3.org/2004/02/skos/core#>", *concepts])
    )
    scored = (f"{one}\t{other}\t{len(one + other)}" for one, other in combinations(NOUNS, 2))
    (folder / "pairs.tsv").write_text("\n".join(scored))
    pairs = [f"{NOUNS[n % 12]}{n}\tA {NOUNS[n % 12]}{n} is a thing of kind {n}." for n in range(DOCUMENTS)]
    (folder / "definitions.tsv").write_text("\n".join(["word\tdefinition", *pairs]))
    (folder / "generics.tsv").write_text("\n".join(f"{pair}\t0.9" for pair in pairs))


class Bench:
    """A server of its own, with a store in the database `wordstill` that each trial copies."""

    def __init__(self, folder, model):
        self.folder, self.model, self.server = folder, model, folder / "server"
        write_inputs(folder)
        quick_server(self.server)
        with db.open_store(self.server) as store:
            load(store, {f"D{n}": invented_sentences(40, n) for n in range(8)} | documents_with_topics())
            options = {"model": model, "precision": "fp32", "words": NOUNS, "support": 0}
            distil.run_recipe(store, "default", name="main", n=6, **options)
            db.backup(self.server, folder / "earlier.backup")
            distil.run_recipe(store, "default", name="main", n=4, replace=True, **options)
            load(store, {"D0": invented_sentences(90, 50)})
        self.at_first = state(self.server)[0]
        earlier = self.new_database("released", "template0")
        restore_as_of("0010", earlier, ROOT / "tests/release/61e4197/store.backup")

    def administrator(self):
        return psycopg.connect(url_with(db.url(self.server), dbname="postgres"), autocommit=True)

    def new_database(self, name, template):
        with self.administrator() as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return url_with(db.url(self.server), dbname=name)

    def new_trial(self, command):
        shutil.rmtree(saved := self.folder / "saved", ignore_errors=True)
        saved.mkdir()
        if command.startswith("db backup"):
            shutil.copy(self.folder / "earlier.backup", saved / "trial.backup")
        return self.new_database("trial", "released" if command == "db upgrade" else "wordstill")

    def outcome(self, command, url):
        """The state of the store or, for a backup, of the store that its file gives."""
        if command.startswith("db backup"):
            db.restore(url := self.new_database("restored", "template0"), self.folder / "saved/trial.backup")
        return state(url)

    def run(self, command, url, **fault):
        rows = "SELECT 'D' || n AS id, 'An otter passed gate ' || n AS text FROM generate_series(5, 255) n"
        arguments = [
            part.format(folder=self.folder, model=self.model, query=rows) for part in command.split()
        ]
        return run_command([*arguments, "--db", url], self.folder / "output", **fault)


@pytest.fixture(scope="module")
def bench(tiny_model):
    with folder_in_memory() as folder:
        try:
            yield Bench(folder, tiny_model(num_hidden_layers=5))
        finally:
            db.stop(folder / "server")


@cache
def unbroken(bench, command):
    url = bench.new_trial(command)
    before = db.status(url) if command == "db upgrade" else bench.at_first
    if command.startswith("db backup"):
        before = bench.outcome(command, url)[0]
    status, output, seconds = bench.run(command, url)
    assert status == 0, output
    after = bench.outcome(command, url)
    assert before != (db.status(url) if command == "db upgrade" else after[0])
    return after, seconds


@pytest.mark.parametrize("round_", range(ROUNDS))
def test_a_rerun_finishes_the_job(bench, set_constant, round_):
    set_constant("wordstill.ingest.corpus.batching.BATCH_ITEMS", 200)
    lap, place = divmod(round_, len(COMMANDS))
    command = COMMANDS[place]
    kinds = interruptions(bench.server, url_with(db.url(bench.server), dbname="postgres"))
    kind = list(kinds)[(lap + place) % len(kinds)]
    (exact, close), seconds = unbroken(bench, command)
    rng = random.Random(round_)
    for attempt in range(ATTEMPTS):  # A command can finish before the fault reaches it.
        url, moment = bench.new_trial(command), rng.uniform(0.05, 0.95) * seconds * 0.8**attempt
        status, output, _ = bench.run(command, url, interrupt=kinds[kind], after=moment)
        if status:
            break
    assert status, f"{kind} never interrupted {command}"
    assert "Traceback" not in output, output
    assert status <= 0 or "Error: " in output or "Stopped." in output, output
    db.start(bench.server)
    with psycopg.connect(url) as connection:
        answers = (
            "SELECT (SELECT count(*) FROM wordstill.neighbours('otter', 3, space)) FROM wordstill.spaces"
        )
        assert set(connection.execute(f"{answers} WHERE space ~ '^main'")) <= {(3,)}
    if command.startswith("db backup"):
        bench.outcome(command, url)  # The file is the earlier one or the new one, and whole.
    status, output, _ = bench.run(command, url)
    assert status == 0 or any(message in output for message in ALREADY_DONE), output
    assert len(list((bench.folder / "saved").iterdir())) == command.startswith("db backup")
    found_exact, found_close = bench.outcome(command, url)
    assert found_exact == exact
    assert found_close.keys() == close.keys()
    for name, expected in close.items():
        assert np.allclose(found_close[name], expected, atol=5e-3), name
