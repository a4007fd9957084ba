"""Score the entries of a plain run beside its peers, on a specialised corpus or in another language.

Run: python benchmarks/own_corpus.py STORE GOLD [PART...]
STORE holds one corpus. GOLD is a list NAME-terms.tsv with NAME-never.tsv beside it, a file of the Open
Multilingual Wordnet, or one of Multi-SimLex. The parts add rows: fast, peers and ablation. Without
any, the first two run. Finished spaces are kept.
"""

import lzma
import tempfile
from collections import defaultdict
from pathlib import Path

from peers import PEERS, SMALL, build_peers, put_family_last
from setting import figure, machine, new_parser, parse_with_parts, print_table

from wordstill import db, distil, query
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space, spellings_in, words_in
from wordstill.ingest.terms.matching import find_terms

FEWEST_USES = 5
INPUTS = {"context": 0.5, "prompt": 1, "meaning": 1, "lsa": 0.2, "counts": 1}


def ablations(store: db.Store) -> dict[str, str]:
    """Build the default again without each part, and return the titles of those spaces."""
    titles = {}
    for absent in [None, *INPUTS]:
        kept = {f"default.{part}": weight for part, weight in INPUTS.items() if part != absent}
        name = f"without-{absent or 'entailment'}"
        distil.combine(store, list(kept), "weigh", name=name, weights=list(kept.values()), judge=0)
        titles[name] = f"and without `{absent}`" if absent else "without the entailment model"
    inputs = [f"default.{name}" for name in INPUTS]
    distil.combine(store, inputs, "weigh", name="unjudged", weights=list(INPUTS.values()))
    distil.combine(store, [name for name in inputs if name != "default.lsa"], "ground", name="grounded")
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
                figure(found, "interval", space=space, metric="hit@5", group="covered"),
                figure(found, space=space, metric="mrr", group="covered"),
                figure(found, space=space, metric="hit@5", group="all"),
                figure(found, space=space, metric="labelled synonym", group="covered, synonym"),
                figure(forbidden, space=space, metric="labelled synonym", group="all"),
            ]
            for space, title in spaces.items()
        ],
    )
    print_coverage(store, gold)


def print_coverage(store: db.Store, gold: Path) -> None:
    """Count the list's terms with 5 uses that have an entry in the default space."""
    lines = [line.split("\t") for line in gold.read_text(encoding="utf-8").splitlines()]
    listed = {term.strip() for first, others, *_ in lines for term in (first, *others.split(","))}
    found = find_terms(store.connection, find_corpus(store.connection), listed)
    wanted = sorted(text for text, term in found.items() if term and term.frequency >= FEWEST_USES)
    spelt = spellings_in(store.connection, find_space(store.connection, "default"), wanted)
    absent = [text for text, spelling in zip(wanted, spelt, strict=True) if spelling is None]
    groups = wanted, [text for text in wanted if " " in text]
    row = [f"{len(set(group) - set(absent))} of {len(group)}" for group in groups]
    print_table(["terms with an entry", "multi-word terms", "without"], [[*row, ", ".join(absent)]])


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
            [title, *(figure(rows, "interval", space=one, metric="map") for rows in (by_cosine, by_entries))]
            for one, title in spaces.items()
        ],
    )


def score_similarity(store: db.Store, spaces: dict[str, str], gold: Path) -> None:
    found = query.evaluate(store, "similarity", list(spaces), data=gold)
    groups = {row["group"]: row["items"] for row in found}
    print_table(
        ["Spearman", *(f"{group} ({pairs:,} pairs)" for group, pairs in groups.items())],
        [
            [
                title,
                *(figure(found, "interval", space=one, metric="spearman", group=group) for group in groups),
            ]
            for one, title in spaces.items()
        ],
    )


def main() -> None:
    given = parse_with_parts(new_parser(__doc__, "store", "gold"), ["fast", "peers", "ablation"])
    parts = given.parts or ["fast", "peers"]
    with db.open_store(given.store) as store:
        distil.run(store, name="default")
        spaces = {"default": "**the default**"}
        if "fast" in parts:
            distil.run_recipe(store, "fast", name="fast")
            spaces["fast"] = "**`fast`**"
        if "peers" in parts:
            words = words_in(store.connection, "default")
            build_peers(store, SMALL, allow_int8=True, words=words, lemmas=True)
            for name in PEERS:
                put_family_last(store, name)
            spaces |= PEERS
        if "ablation" in parts:
            spaces |= ablations(store)
        print(machine(), end="\n\n")
        score = score_similarity if given.gold.suffix == ".tsv" else score_wordnet
        (score_terms if given.gold.name.endswith("-terms.tsv") else score)(store, spaces, given.gold)


if __name__ == "__main__":
    main()
