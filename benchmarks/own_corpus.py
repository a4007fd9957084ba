"""Score the entries of a plain run beside its peers, on a specialised corpus or in another language.

Run: python benchmarks/own_corpus.py STORE GOLD [STAGE...]
STORE holds one corpus. GOLD is a list NAME-terms.tsv with NAME-never.tsv beside it, a file of the Open
Multilingual Wordnet, or one of Multi-SimLex. The stages are fast, peers and ablation.
Finished spaces are kept.
"""

import argparse
import lzma
import tempfile
from collections import defaultdict
from pathlib import Path

from peers import PEERS, build_peers, figure, put_family_last
from setting import machine, print_table

from wordstill import db, distil, query
from wordstill.db.connection import Row

# Three times gensim's epochs, since these corpora are small.
TRAININGS: dict[str, Row] = {
    "skipgram": {"window": 2, "epochs": 15, "min_count": 5},
    "fasttext": {"epochs": 15, "min_count": 5},
}
PARTS = {"context": 0.5, "prompt": 1, "meaning": 1, "lsa": 0.1, "counts": 1}


def ablations(store: db.Store) -> dict[str, str]:
    """Build the default again without each part, and return the titles of those spaces."""
    titles = {}
    for absent in [None, *PARTS]:
        kept = {f"default.{part}": weight for part, weight in PARTS.items() if part != absent}
        name = f"without-{absent or 'entailment'}"
        distil.combine(store, list(kept), "weigh", name=name, weights=list(kept.values()), judge=0)
        titles[name] = f"and without `{absent}`" if absent else "without the entailment model"
    parts = [f"default.{part}" for part in PARTS]
    distil.combine(store, parts, "weigh", name="unjudged", weights=list(PARTS.values()))
    distil.combine(store, [part for part in parts if part != "default.lsa"], "ground", name="grounded")
    for name in ("unjudged", "grounded"):
        put_family_last(store, name)
    return titles | {
        "unjudged": "not judged, but with the family last",
        "grounded": "the same, with `ground`",
    }


def score_terms(store: db.Store, spaces: dict[str, str], gold: Path) -> None:
    never = gold.with_name(gold.name.replace("-terms", "-never"))
    found, forbidden = (query.evaluate(store, "terms", list(spaces), data=path) for path in (gold, never))
    print({row["group"]: row["items"] for row in found}, f"and {forbidden[0]['items']} forbidden pairs\n")
    print_table(
        [
            "entries",
            "hit@5",
            "MRR",
            "hit@5 of all rows",
            "synonyms so labelled",
            "forbidden pairs so labelled",
        ],
        [
            [
                title,
                figure(found, space, "hit@5", "covered"),
                figure(found, space, "mrr", "covered", interval=False),
                figure(found, space, "hit@5", "all", interval=False),
                figure(found, space, "labelled synonym", "covered, synonym", interval=False),
                figure(forbidden, space, "labelled synonym", "all", interval=False),
            ]
            for space, title in spaces.items()
        ],
    )


def score_wordnet(store: db.Store, spaces: dict[str, str], gold: Path) -> None:
    synsets = defaultdict(list)
    with lzma.open(gold, "rt", encoding="utf-8") as lines:
        for synset, kind, *lemma in (line.rstrip("\n").split("\t") for line in lines):
            if kind.endswith(":lemma") and not set(lemma[0]) & set(',;|#="'):
                synsets[synset].append(lemma[0])
    with tempfile.TemporaryDirectory() as folder:
        groups = Path(folder, "synsets.txt")
        groups.write_text("".join(", ".join(words) + "\n" for words in synsets.values() if len(words) > 1))
        by_cosine, by_entries = (
            query.evaluate(store, "thesaurus", list(spaces), data=groups, entries=entries)
            for entries in (False, True)
        )
    print(f"{by_cosine[0]['items']:,} queries\n")
    print_table(
        ["space", "MAP by cosine", "MAP of entries"],
        [
            [title, figure(by_cosine, one, "map"), figure(by_entries, one, "map")]
            for one, title in spaces.items()
        ],
    )


def score_similarity(store: db.Store, spaces: dict[str, str], gold: Path) -> None:
    found = query.evaluate(store, "similarity", list(spaces), data=gold)
    groups = {row["group"]: row["items"] for row in found}
    print_table(
        ["Spearman", *(f"{group} ({pairs:,} pairs)" for group, pairs in groups.items())],
        [
            [title, *(figure(found, one, "spearman", group) for group in groups)]
            for one, title in spaces.items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("stages", nargs="*", default=["fast", "peers"])
    given = parser.parse_args()
    with db.open_store(given.store) as store:
        distil.run(store, name="default")
        spaces = {"default": "**the default**"}
        if "fast" in given.stages:
            distil.run_recipe(store, "fast", name="fast")
            spaces["fast"] = "**`fast`**"
        if "peers" in given.stages:
            build_peers(store, "default", TRAININGS)
            for name in PEERS:
                put_family_last(store, name)
            spaces |= PEERS
        if "ablation" in given.stages:
            spaces |= ablations(store)
        print(machine(), end="\n\n")
        score = score_similarity if given.gold.suffix == ".tsv" else score_wordnet
        (score_terms if given.gold.name.endswith("-terms.tsv") else score)(store, spaces, given.gold)


if __name__ == "__main__":
    main()
