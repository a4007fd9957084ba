"""The default and `fast` beside their peers, on known words and on renamed ones.

Run: python benchmarks/quality.py STORE ARTICLES BENCHMARKS PYTHON [STAGE...]
ARTICLES is a folder of .jsonl.xz files, BENCHMARKS a folder for `query evaluate --data`, and PYTHON an
interpreter that has model2vec[distill]. Finished spaces are kept, so a rerun goes on. The stages are ours,
peers, renamed and table. Times are those of each space's first build, and lie in the folder STORE-files.
"""

import argparse
import json
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import quality_data
from quality_data import WORDNET
from setting import machine, measure, print_table, server_cpu_seconds

from wordstill import db, distil, ingest, query
from wordstill.db.connection import Row
from wordstill.distil.encoder.coverage import ENGLISH_MODEL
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
    "model2vec": "model2vec, from the same model",
    "ferret": "Ferret (2022): BERT, layer 5, PARAGRAM",
    "fasttext": "fastText",
    "fasttext-centre": "fastText, centred",
    "skipgram": "skip-gram",
    "skipgram-centre": "skip-gram, centred",
}


class Quality:
    def __init__(self, store: db.Store, given: argparse.Namespace) -> None:
        self.store, self.given = store, given
        self.files = Path(f"{given.store}-files")
        self.files.mkdir(exist_ok=True)
        if "wiki" not in [corpus["corpus"] for corpus in ingest.list_corpora(store)]:
            ingest.ingest_text(store, given.articles, corpus="wiki")
        self.words = quality_data.vocabulary(store, "wiki", WORDNET, given.benchmarks)
        self.listed = self.files / "words.txt"
        self.listed.write_text("\n".join(self.words) + "\n")

    @cached_property
    def synonyms(self) -> dict[str, set[str]]:
        return read_relations(WORDNET, ["noun"])[Relation.SYNONYM]

    @cached_property
    def names(self) -> dict[str, str]:
        return quality_data.new_names(self.words, self.synonyms)

    def has(self, space: str) -> bool:
        return any(row["space"] == space for row in query.spaces(self.store))

    def ours(self) -> None:
        """`fast` comes first. The default reuses its prompts, and so seems a little faster than it is."""
        for name, options in {"fast": ["--recipe", "fast"], "default": []}.items():
            if not self.has(name):
                options += ["--corpus", "wiki", "--words", str(self.listed), "--name", name]
                options += ["--jobs", "1", "--db", str(self.given.store)]
                before = server_cpu_seconds(self.given.store)
                client = measure(str(Path(sys.executable).with_name("distil")), "run", *options).cpu_seconds
                seconds = client + server_cpu_seconds(self.given.store) - before
                (self.files / f"{name}.json").write_text(json.dumps(seconds))

    def peers(self) -> None:
        store, words = self.store, self.words
        distil.run(store, distil.Recipe(corpus="wiki", words=words, encoding="sentence:{}"), name="bare-word")
        distil.run_recipe(store, "ferret", corpus="wiki", words=words, name="ferret")
        if not self.has("model2vec"):
            vectors = self.files / "model2vec.txt"
            subprocess.run(
                [self.given.python, "-c", MODEL2VEC, ENGLISH_MODEL, self.listed, vectors], check=True
            )
            ingest.ingest_vectors(store, vectors, name="model2vec", index=False)
        for method in ("skipgram", "fasttext"):
            distil.baseline(store, method, corpus="wiki", words=words, sample=1e-4, name=method)
            distil.refine(store, method, "centre", normalise=True, thesaurus=False)

    def renamed(self) -> None:
        store, words = self.store, [self.names.get(word, word) for word in self.words]
        if not self.has("renamed-fast"):
            articles = self.files / "renamed.jsonl"
            quality_data.write_renamed(sorted(self.given.articles.glob("*.jsonl.xz")), articles, self.names)
            ingest.ingest_text(store, articles, corpus="renamed", language="en")
            articles.unlink()
        distil.run_recipe(store, "fast", corpus="renamed", words=words, name="renamed-fast")
        distil.run(store, distil.Recipe(corpus="renamed", words=words), name="renamed-default")
        bare = distil.Recipe(corpus="renamed", words=words, encoding="sentence:{}")
        distil.run(store, bare, name="renamed-bare-word")
        # Skip-gram never sees a spelling, so training it on the renamed corpus would only change its keys.
        for space in ("skipgram", "skipgram-centre"):
            keyed = query.keyed_vectors(store, space=space)
            vectors = {self.names.get(word, word): keyed[word] for word in self.words}
            db.add_space(store, f"renamed-{space}", vectors, replace=True)

    def table(self) -> None:
        store, spaces, data = self.store, list(SPACES), self.given.benchmarks
        known = query.evaluate(store, "thesaurus", spaces, data=WORDNET, half="test")
        pairs = query.evaluate(store, "similarity", spaces, data=data, half="test")
        properties = query.evaluate(store, "classification", spaces, data=data)
        renamed = [f"renamed-{space}" for space in spaces if self.has(f"renamed-{space}")]
        unknown = query.evaluate(
            store, "thesaurus", renamed, data=self._gold(), queries=list(self.names.values())
        )
        print(machine(), end="\n\n")
        print_table(
            ["vectors", "synonym MAP", "mean Spearman", "McRae F1", "MAP of renamed words"],
            [
                [
                    title,
                    _figure(known, space, "map"),
                    _figure([row for row in pairs if row["dataset"] == "mean"], space, "spearman"),
                    _figure(properties, space, "f1"),
                    _figure(unknown, f"renamed-{space}", "map"),
                ]
                for space, title in SPACES.items()
            ],
        )
        whole = {name: json.loads((self.files / f"{name}.json").read_text()) for name in ("default", "fast")}
        print(f"\nCPU seconds in all: default {whole['default']:.0f}, fast {whole['fast']:.0f}.")
        ours = self._encoder_seconds("default.context") + self._encoder_seconds("default.prompt")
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


def _figure(rows: list[Row], space: str, metric: str) -> str:
    """The first of its kind, which is that of all the words, with its 95% interval."""
    for row in rows:
        if (row["space"], row["metric"]) == (space, metric):
            return f"{row['value']:.1f} ({row['low']:.1f}–{row['high']:.1f})"
    return ""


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
