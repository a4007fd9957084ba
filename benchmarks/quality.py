"""The default and `fast` beside their peers, on known words and on renamed ones.

Run: python benchmarks/quality.py STORE ARTICLES BENCHMARKS PYTHON [STAGE...]
ARTICLES is a folder of .jsonl.xz files, BENCHMARKS a folder for `query evaluate --data`, and PYTHON an
interpreter that has model2vec[distill]. Finished spaces are kept, so a rerun goes on. The stages are ours,
peers, renamed and table. The renamed corpus's store, and the times of its builds, lie in STORE-files.
"""

import argparse
import json
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import quality_data
from peers import figure
from quality_data import WORDNET
from setting import machine, measure, print_table, server_cpu_seconds

from wordstill import db, distil, ingest, query
from wordstill.db.connection import Row
from wordstill.distil.encoder.defaults import ENGLISH_MODEL
from wordstill.query.evaluation.wordnet import Relation, read_relations

MENTIONS_TIMED = 3_000
MODEL2VEC = """
import sys
from model2vec.distill import distill
name, listed, target = sys.argv[1:]
words = open(listed).read().split()
vectors = distill(model_name=name, vocabulary=words).encode(words)
with open(target, "w") as file:
    file.writelines(f"{word} {' '.join(map(str, vector))}\\n" for word, vector in zip(words, vectors))
"""
SPACES = {
    "default": "**the default**",
    "fast": "**`fast`**",
    "bare-word": "all-mpnet-base-v2 on the bare word",
    "bare-word-centre": "the same, centred",
    "model2vec": "model2vec, from the same model",
    "ferret": "Ferret (2022): BERT, layer 5, PARAGRAM",
    "fasttext": "fastText",
    "fasttext-centre": "fastText, centred",
    "skipgram": "skip-gram",
    "skipgram-centre": "skip-gram, centred",
    "default.prompt": "one part of the default: its first prompt",
    "default.counts": "another: its counts",
}


class Quality:
    def __init__(self, store: db.Store, given: argparse.Namespace) -> None:
        self.store, self.given = store, given
        self.files = Path(f"{given.store}-files")
        self.files.mkdir(exist_ok=True)
        if "wiki" not in [corpus["corpus"] for corpus in ingest.list_corpora(store)]:
            ingest.ingest_text(store, given.articles, corpus="wiki")
        self.words = quality_data.vocabulary(store, "wiki", WORDNET, given.benchmarks)

    @cached_property
    def synonyms(self) -> dict[str, set[str]]:
        return read_relations(WORDNET, ["noun"])[Relation.SYNONYM]

    @cached_property
    def names(self) -> dict[str, str]:
        return quality_data.new_names(self.words, self.synonyms)

    def has(self, space: str) -> bool:
        return any(row["space"] == space for row in query.spaces(self.store))

    def ours(self) -> None:
        distil.run_recipe(self.store, "fast", corpus="wiki", words=self.words, name="fast")
        distil.run(self.store, distil.Recipe(corpus="wiki", words=self.words), name="default")

    def peers(self) -> None:
        store, words = self.store, self.words
        distil.run(store, distil.Recipe(corpus="wiki", words=words, encoding="sentence:{}"), name="bare-word")
        distil.refine(store, "bare-word", "centre", normalise=True, thesaurus=False)
        distil.run_recipe(store, "ferret", corpus="wiki", words=words, name="ferret")
        if not self.has("model2vec"):
            listed, vectors = self.files / "words.txt", self.files / "model2vec.txt"
            listed.write_text("\n".join(words))
            subprocess.run([self.given.python, "-c", MODEL2VEC, ENGLISH_MODEL, listed, vectors], check=True)
            ingest.ingest_vectors(store, vectors, name="model2vec", index=False)
        # Skip-gram's settings beat a window of 5 with 5 epochs on the tuning half.
        trainings: dict[str, Row] = {"skipgram": {"window": 2, "epochs": 12}, "fasttext": {}}
        for method, settings in trainings.items():
            distil.baseline(store, method, corpus="wiki", words=words, sample=1e-4, name=method, **settings)
            distil.refine(store, method, "centre", normalise=True, thesaurus=False)

    def renamed(self) -> None:
        """In a store of its own, so that the builds start from nothing and can be timed."""
        folder, listed = self.files / "renamed", self.files / "renamed-words.txt"
        listed.write_text("".join(self.names.get(word, word) + "\n" for word in self.words))
        with db.open_store(folder, jobs=self.given.jobs) as store:
            if not query.spaces(store):
                articles = self.files / "renamed.jsonl"
                quality_data.write_renamed(
                    sorted(self.given.articles.glob("*.jsonl.xz")), articles, self.names
                )
                ingest.ingest_text(store, articles, corpus="renamed", language="en")
                articles.unlink()
        # The default reuses the prompt of `fast`, and so seems a little faster than it is.
        for name, options in {"fast": ["--recipe", "fast"], "default": []}.items():
            if not (self.files / f"{name}.json").exists():
                options += ["--words", str(listed), "--name", name, "--jobs", "1", "--db", str(folder)]
                before = server_cpu_seconds(folder)
                client = measure(str(Path(sys.executable).with_name("distil")), "run", *options).cpu_seconds
                (self.files / f"{name}.json").write_text(
                    json.dumps(client + server_cpu_seconds(folder) - before)
                )
        with db.open_store(folder, jobs=self.given.jobs) as store:
            distil.run(
                store,
                distil.Recipe(words=distil.read_words(listed), encoding="sentence:{}"),
                name="bare-word",
            )
            # Skip-gram never sees a spelling, so training on the renamed corpus would only change its keys.
            for space in ("skipgram", "skipgram-centre"):
                keyed = query.keyed_vectors(self.store, space=space)
                db.add_space(store, space, {self.names.get(w, w): keyed[w] for w in self.words}, replace=True)

    def table(self) -> None:
        store, spaces, data = self.store, list(SPACES), self.given.benchmarks
        known = query.evaluate(store, "thesaurus", spaces, data=WORDNET, half="test")
        pairs = query.evaluate(store, "similarity", spaces, data=data, half="test")
        properties = query.evaluate(store, "classification", spaces, data=data)
        with db.open_store(self.files / "renamed") as other:
            renamed = [
                "skipgram-centre",
                "skipgram",
                "default",
                "fast",
                "bare-word",
                "default.prompt",
                "default.counts",
            ]
            unknown = query.evaluate(
                other, "thesaurus", renamed, data=self._gold(), queries=list(self.names.values())
            )
        print(machine(), end="\n\n")
        print_table(
            ["vectors", "synonym MAP", "mean Spearman", "McRae F1", "MAP of renamed words"],
            [
                [
                    title,
                    figure(known, space, "map"),
                    figure([row for row in pairs if row["dataset"] == "mean"], space, "spearman"),
                    figure(properties, space, "f1"),
                    figure(unknown, space, "map"),
                ]
                for space, title in SPACES.items()
            ],
        )
        whole = {name: json.loads((self.files / f"{name}.json").read_text()) for name in ("default", "fast")}
        print(f"\nCPU seconds in all: default {whole['default']:.0f}, fast {whole['fast']:.0f}.")
        ours = sum(self._encoder_seconds(f"default.{step}") for step in ("context", "prompt", "meaning"))
        print(
            f"CPU seconds of the encoder: default {ours:.0f}, "
            f"Ferret {self._encoder_seconds('ferret.tokens'):.0f}."
        )

    def _gold(self) -> Path:
        """The synonyms of the renamed words, as they are now spelt."""
        gold, known = self.files / "renamed-synonyms.tsv", set(self.words)
        pairs = [
            (name, other)
            for word, name in self.names.items()
            for other in sorted(self.synonyms[word] & known)
        ]
        gold.write_text("".join(f"{name}\t{self.names.get(other, other)}\n" for name, other in pairs))
        return gold

    def _encoder_seconds(self, space: str) -> float:
        """On one thread, scaled up from a sample of the space's mentions."""
        import torch

        from wordstill.distil.encoder.batches import Encoder
        from wordstill.distil.encoder.encodings import parse_encoding
        from wordstill.distil.encoder.files import find_model
        from wordstill.distil.encoder.pieces import Target

        torch.set_num_threads(1)
        recipe = query.spaces(self.store, space)[0]["recipe"]
        listed = (
            "SELECT sentence, span_start, span_end FROM wordstill.selections "
            "WHERE space = %s ORDER BY md5(sentence)"
        )
        targets = [Target(*row) for row in self.store.connection.execute(listed, [space])]
        model = find_model(recipe["model"])
        encoder, began = Encoder(model, parse_encoding(recipe["encoding"], model.layers)), time.process_time()
        encoded = sum(len(batch.targets) for batch in encoder.encode(targets[:MENTIONS_TIMED]))
        return (time.process_time() - began) * len(targets) / encoded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "articles", "benchmarks", "python"):
        parser.add_argument(name, type=Path)
    parser.add_argument("stages", nargs="*", default=["ours", "peers", "renamed", "table"])
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    with db.open_store(given.store, jobs=given.jobs) as store:
        quality = Quality(store, given)
        for stage in given.stages:
            getattr(quality, stage)()


if __name__ == "__main__":
    main()
