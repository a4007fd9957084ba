"""Score the default and `fast` beside their peers, on Wikipedia's nouns as they are and respelt.

Run: python benchmarks/quality.py STORE BENCHMARKS [PART...] [--articles FILE...] [--model2vec PYTHON]
STORE holds the articles as the corpus `wiki`, and BENCHMARKS is a folder for `query evaluate --data`.
The part `table` scores whichever spaces the others have built. Finished spaces are kept, so a rerun goes on.
"""

import subprocess
import tempfile
from pathlib import Path

import nouns
from articles import read_articles
from peers import LARGE, PEERS, build_peers
from setting import WORDNET, figure, new_parser, print_table, run_parts

from wordstill import db, distil, ingest, query
from wordstill.db.connection import Row
from wordstill.db.spaces import space_or_none
from wordstill.distil.encoder.defaults import ENGLISH_MODEL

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
    **PEERS,
    "ferret": "Ferret (2022): BERT, layer 5, PARAGRAM",
    "model2vec": "model2vec, from the same model",
    "default.prompt": "one part of the default: its first prompt",
    "default.counts": "another: its counts",
}
RESPELLINGS = {"renamed": nouns.new_names, "traded": nouns.traded_names}


def build_ours(store: db.Store, corpus: str, words: list[str], prefix: str = "") -> None:
    distil.run_recipe(store, "fast", corpus=corpus, words=words, name=prefix + "fast")
    distil.run(store, distil.Recipe(corpus=corpus, words=words), name=prefix + "default")


def ours(store: db.Store, benchmarks: Path) -> None:
    build_ours(store, nouns.CORPUS, nouns.vocabulary(store, benchmarks))


def peers(store: db.Store, benchmarks: Path) -> None:
    words = nouns.vocabulary(store, benchmarks)
    build_peers(store, LARGE, corpus=nouns.CORPUS, words=words)
    distil.run_recipe(store, "ferret", corpus=nouns.CORPUS, words=words, name="ferret")


def model2vec(store: db.Store, benchmarks: Path, model2vec: Path) -> None:
    if space_or_none(store.connection, "model2vec"):
        return
    with tempfile.TemporaryDirectory() as folder:
        listed, vectors = Path(folder, "words.txt"), Path(folder, "model2vec.txt")
        listed.write_text("\n".join(nouns.vocabulary(store, benchmarks)))
        subprocess.run([model2vec, "-c", MODEL2VEC, ENGLISH_MODEL, listed, vectors], check=True)
        ingest.ingest_vectors(store, vectors, name="model2vec", index=False)


def renamed(store: db.Store, benchmarks: Path, articles: list[Path]) -> None:
    """Build spaces of a second corpus, in which some of the nouns are replaced by nonsense."""
    build_respelt(store, nouns.vocabulary(store, benchmarks), articles, "renamed")


def traded(store: db.Store, benchmarks: Path, articles: list[Path]) -> None:
    """Build spaces of a third corpus, in which some of the nouns trade their spellings."""
    build_respelt(store, nouns.vocabulary(store, benchmarks), articles, "traded")


def build_respelt(store: db.Store, words: list[str], articles: list[Path], corpus: str) -> None:
    names = RESPELLINGS[corpus](words)
    new_words = sorted(names.get(word, word) for word in words)
    if not space_or_none(store.connection, f"{corpus}-fast"):
        with tempfile.TemporaryDirectory() as folder:
            nouns.write_renamed(read_articles(articles), text := Path(folder, "respelt.jsonl"), names)
            ingest.ingest_text(store, text, corpus=corpus, language="en")
    build_ours(store, corpus, new_words, prefix=f"{corpus}-")
    bare = distil.Recipe(corpus=corpus, words=new_words, encoding="sentence:{}")
    distil.run(store, bare, name=f"{corpus}-bare-word")
    # Skip-gram never sees a spelling, so training on the renamed corpus would only change its keys.
    for space in built(store, ["skipgram", "skipgram-centre"]):
        keyed = query.keyed_vectors(store, space=space)
        vectors = {names.get(word, word): keyed[word] for word in words}
        db.add_space(store, f"{corpus}-{space}", vectors, replace=True)


def built(store: db.Store, names: list[str]) -> list[str]:
    return [name for name in names if space_or_none(store.connection, name)]


def score_respelt(store: db.Store, words: list[str], corpus: str) -> list[Row]:
    """Score the synonyms of the test half's respelt words, as all are now spelt."""
    if not (spaces := built(store, [f"{corpus}-{space}" for space in SPACES])):
        return []
    names, known = RESPELLINGS[corpus](words), set(words)
    tested = {word: names[word] for word in nouns.queries(words, 1) if word in names}
    lines = [
        f"{name}\t{names.get(other, other)}\n"
        for word, name in tested.items()
        for other in sorted(nouns.synonyms()[word] & known)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (gold := Path(folder, "synonyms.tsv")).write_text("".join(lines))
        return query.evaluate(store, "thesaurus", spaces, data=gold, queries=list(tested.values()))


def table(store: db.Store, benchmarks: Path) -> None:
    spaces = built(store, list(SPACES))
    known = query.evaluate(store, "thesaurus", spaces, data=WORDNET, half="test")
    pairs = query.evaluate(store, "similarity", spaces, data=benchmarks, half="test")
    properties = query.evaluate(store, "classification", spaces, data=benchmarks)
    respelt = {one: score_respelt(store, nouns.vocabulary(store, benchmarks), one) for one in RESPELLINGS}
    print_table(
        ["vectors", "synonym MAP", "mean Spearman", "McRae F1", *(f"MAP of {one} words" for one in respelt)],
        [
            [
                SPACES[space],
                figure(known, "interval", space=space, metric="map"),
                figure(pairs, "interval", space=space, metric="spearman", dataset="mean"),
                figure(properties, "interval", space=space, metric="f1"),
                *(figure(respelt[one], "interval", space=f"{one}-{space}", metric="map") for one in respelt),
            ]
            for space in spaces
        ],
    )


if __name__ == "__main__":
    parser = new_parser(__doc__, "store", "benchmarks")
    parser.add_argument("--articles", nargs="+", type=Path, help="the corpus's files of JSON Lines")
    parser.add_argument("--model2vec", type=Path, help="an interpreter that has model2vec[distill]")
    run_parts(parser, ours, peers, model2vec, renamed, traded, table)
