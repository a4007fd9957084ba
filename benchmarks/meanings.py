"""Score senses, the steadiness of vectors, changed meanings and counterparts.

Run: python benchmarks/meanings.py STORE [PART...] [--coarsewsd FOLDER] [--space NAME] [--articles FILE...]
                                   [--bilingual FOLDER] [--language CODE]

All parts but one-sense load corpora of their own, so give them a store for the purpose.
"""

import random
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
from articles import read_articles
from nouns import write_renamed
from setting import WORDNET, new_parser, print_table, run_parts
from sklearn.metrics import adjusted_rand_score

from wordstill import db, distil, ingest, query
from wordstill.db.spaces import find_space, read_frequencies, spellings_in, words_in
from wordstill.db.vectors import unit, vectors_of

Article = dict[str, str]

NOUNS_SAMPLED, FEWEST_USES = 200, 100
TRADED, TRADED_AMONG, FIRST_LISTED = 100, 500, 150
TEXTS_EMBEDDED = 200
CONFIDENCES = [0, 0.3, 0.5, 0.7, 1.01]
MENTIONS = "SELECT sentence, sense FROM wordstill.sense_mentions WHERE space = %s AND word = %s"


def load(
    store: db.Store, corpus: str, articles: Iterable[Article], names: Mapping[str, str] | None = None
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_renamed(
            ({"title": ""} | one for one in articles), text := Path(folder, "all.jsonl"), names or {}
        )
        ingest.ingest_text(store, text, corpus=corpus)


def build(
    store: db.Store, name: str, articles: Iterable[Article], names: Mapping[str, str] | None = None
) -> None:
    load(store, name, articles, names)
    distil.run_recipe(store, "default", corpus=name, name=name)


def half_of(text: str) -> int:
    return zlib.crc32(text.encode()) % 2


def without_spaces(sentence: str) -> str:
    return "".join(sentence.split())


def senses(store: db.Store, coarsewsd: Path) -> None:
    """Cluster CoarseWSD-20's nouns, in a corpus of all its sentences.

    A true sense is shown if it has most of the labelled sentences of some cluster.
    """
    gold: dict[str, dict[str, str]] = defaultdict(dict)
    for data in sorted(coarsewsd.glob("*/*.data.txt")):
        labels = data.with_name(data.name.replace("data", "gold")).read_text().split()
        sentences = [line.partition("\t")[2] for line in data.read_text().splitlines()]
        gold[data.parent.name] |= dict(zip(sentences, labels, strict=True))
    texts = sorted(set().union(*gold.values()))
    build(store, "coarse", ({"id": str(number), "text": text} for number, text in enumerate(texts)))
    distil.find_senses(store, list(gold), "coarse")
    table, indices, shown = [], [], []
    for noun, own in zip(
        gold, spellings_in(store.connection, find_space(store.connection, "coarse"), list(gold)), strict=True
    ):
        truth = {without_spaces(text): label for text, label in gold[noun].items()}
        found = store.connection.execute(MENTIONS, ["coarse", own]).fetchall()
        pairs = [(truth[key], sense) for text, sense in found if (key := without_spaces(text)) in truth]
        clusters = [
            Counter(label for label, sense in pairs if sense == one) for one in {sense for _, sense in pairs}
        ]
        indices.append(adjusted_rand_score(*zip(*pairs, strict=True)))
        shown.append(len({one.most_common(1)[0][0] for one in clusters}))
        sizes = "; ".join(
            "/".join(str(one[label]) for label in sorted(set(truth.values()))) for one in clusters
        )
        table.append([noun, f"{indices[-1]:.2f}", shown[-1], sizes])
    table.append(["mean", f"{np.mean(indices):.3f}", f"{sum(count > 1 for count in shown)} with two", ""])
    print_table(["noun", "adjusted Rand index", "true senses shown", "true senses in each cluster"], table)


def nouns_with_one_sense() -> set[str]:
    counts: Counter[str] = Counter()
    nouns = set()
    for part in ("noun", "verb", "adj", "adv"):
        for line in (WORDNET / f"index.{part}").read_text().splitlines():
            if not line.startswith(" "):
                word, _, count, *_ = line.split()
                counts[word] += int(count)
                nouns |= {word} if part == "noun" else set()
    return {word for word in nouns if counts[word] == 1}


def one_sense(store: db.Store, space: str) -> None:
    """List the nouns that are split, in a sample of those that WordNet has just once."""
    uses = read_frequencies(store.connection, find_space(store.connection, space))
    frequent = nouns_with_one_sense() & {word for word in uses if (uses[word] or 0) >= FEWEST_USES}
    sample = random.Random(0).sample(sorted(frequent), NOUNS_SAMPLED)
    split = [row["word"] for row in distil.find_senses(store, sample, space) if row["senses"] > 1]
    table = [
        [noun, "; ".join(", ".join(row["collocates"][:3]) for row in query.senses(store, noun, space=space))]
        for noun in split
    ]
    print_table([f"split: {len(split)} of {len(sample)}", "collocates of each sense"], table)


def steady(store: db.Store, articles: list[Path]) -> None:
    """Grow a corpus by 1% and then by 15%, and compare vectors before and after each update."""
    listed = list(read_articles(articles))
    random.Random(0).shuffle(listed)
    ends = [round(len(listed) / 1.15 / 1.01), round(len(listed) / 1.15), len(listed)]
    build(store, "growing", listed[: ends[0]])
    texts, table = [f"{one['title']} {one['text'][:1000]}" for one in listed[:TEXTS_EMBEDDED]], []
    for start, end in pairwise(ends):
        words = words_in(store.connection, "growing")
        states = []
        for added in ([], listed[start:end]):
            if added:
                load(store, "growing", added)
                distil.update(store, "growing")
            vectors = vectors_of(store.connection, find_space(store.connection, "growing"), words)
            states.append([unit(vectors), unit(np.array(query.embed(store, texts, space="growing")))])
        cosines = [(old * new).sum(axis=1) for old, new in zip(*states, strict=True)]
        table.append(
            [f"{end / start - 1:.0%}", len(words), *(f"{one[one != 0].mean():.3f}" for one in cosines)]
        )
    print_table(["more documents", "words", "mean cosine: words", "`embed` of texts"], table)


def changes(store: db.Store, articles: list[Path]) -> None:
    """Compare two halves of a corpus: as they are, and with frequent words trading spellings in one."""
    halves = [[one for one in read_articles(articles) if half_of(one["id"]) == half] for half in (0, 1)]
    build(store, "first", halves[0])
    build(store, "second", halves[1])
    frequent = [word for word in words_in(store.connection, "second") if word.isalpha()][:TRADED_AMONG]
    chosen = random.Random(0).sample(frequent, TRADED)
    build(store, "traded", halves[1], dict(zip(chosen, reversed(chosen), strict=True)))
    table = []
    for other in ("second", "traded"):
        found = query.most_changed(store, "first", other, n=10**6)
        called = [row["word"] for row in found if row["is_changed"]]
        leading = [row["word"] for row in found[:FIRST_LISTED]]
        table.append(
            [other, len(found), len(called), *(len({*chosen} & {*one}) for one in (called, leading))]
        )
    print_table(
        ["half", "words", "called changed", "of those, chosen", f"chosen, in the first {FIRST_LISTED}"], table
    )


def counterparts(store: db.Store, bilingual: Path, language: str) -> None:
    """Align different pages of a manual in two languages, and score the terms that both spaces have.

    Settings were chosen on half 0 of the terms.
    """
    for half, code in enumerate(["en", language]):
        pages = read_articles([bilingual / f"docs-{code}.jsonl.xz"])
        build(store, code, (page for page in pages if half_of(page["id"]) == half))
    distil.align(store, "en", language)
    rows = [
        line.split("\t") for line in (bilingual / f"terms-en-{language}.tsv").read_text().splitlines()[1:]
    ]
    own, other = (
        spellings_in(store.connection, find_space(store.connection, code), [row[side] for row in rows])
        for side, code in enumerate(["en", language])
    )
    gold = defaultdict(set)
    for term, translation in zip(own, other, strict=True):
        if term and translation:
            gold[term].add(translation)
    best = {term: query.counterparts(store, term, 1, space="en", other=language)[0] for term in gold}
    tested = [term for term in gold if half_of(term)]
    groups = {"all": list(gold), "half 1": tested, "its phrases": [term for term in tested if " " in term]}
    for low, high in pairwise(CONFIDENCES):
        groups[f"its confidences from {low}"] = [
            term for term in tested if low <= best[term]["confidence"] < high
        ]
    table = [
        [name, len(terms), f"{np.mean([best[term]['neighbour'] in gold[term] for term in terms]):.1%}"]
        for name, terms in groups.items()
        if terms
    ]
    print_table(["terms", "number", "first counterpart right"], table)


if __name__ == "__main__":
    parser = new_parser(__doc__, "store")
    parser.add_argument("--coarsewsd", type=Path, help="CoarseWSD-20, with a folder for each noun")
    parser.add_argument("--space", help="a space of general English")
    parser.add_argument("--articles", type=Path, nargs="+", help="JSON Lines with id, title and text")
    parser.add_argument("--bilingual", type=Path, help="a folder of docs-CODE.jsonl.xz and terms-en-CODE.tsv")
    parser.add_argument("--language", default="de")
    run_parts(parser, senses, one_sense, steady, changes, counterparts)
