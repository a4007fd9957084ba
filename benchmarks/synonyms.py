"""What WordNet makes of the pairs in a synonyms export, for a few settings.

Run: python benchmarks/synonyms.py --db STORE --space NAME --wordnet /usr/share/wordnet
Pairs are unordered. Shares are of the pairs whose words WordNet both knows, in any part of speech. A pair
counts once: as synonyms if it can, else as antonyms, else as hypernyms or co-hyponyms.
"""

import argparse
from collections import Counter

from setting import print_table

from wordstill import db, query
from wordstill.query.evaluation.wordnet import Relation, read_relations
from wordstill.query.exports.formats import DEFAULT_MAX_RANK

NO_FLOOR = -1e6
SETTINGS = [  # --max-rank, --min-score, --mutual
    (1, None, True),
    (DEFAULT_MAX_RANK, None, True),
    (DEFAULT_MAX_RANK, NO_FLOOR, True),
    (5, None, True),
    (DEFAULT_MAX_RANK, None, False),
    (10, NO_FLOOR, False),
]
KINDS = {
    "synonyms": [Relation.SYNONYM],
    "antonyms": [Relation.ANTONYM],
    "hypernyms or co-hyponyms": [Relation.HYPERNYM, Relation.HYPONYM, Relation.CO_HYPONYM],
}


def kind_of(word: str, other: str, wordnet: dict[Relation, dict[str, set[str]]]) -> str | None:
    for kind, relations in KINDS.items():
        if any(
            other in wordnet[relation][word] or word in wordnet[relation][other] for relation in relations
        ):
            return kind
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--space")
    parser.add_argument("--wordnet", required=True, help="the folder that holds data.noun")
    options = parser.parse_args()
    wordnet, table = read_relations(options.wordnet), []
    with db.open_store(options.db, create=False) as store:
        for rank, score, mutual in SETTINGS:
            rules = query.synonyms(store, space=options.space, max_rank=rank, min_score=score, mutual=mutual)
            pairs = {(min(word, other), max(word, other)) for word in rules for other in rules[word]}
            known = [pair for pair in pairs if all(word in wordnet[Relation.SYNONYM] for word in pair)]
            kinds = Counter(kind_of(*pair, wordnet) for pair in known)
            setting = [str(rank), "median" if score is None else "none", "yes" if mutual else "no"]
            shares = [f"{kinds[kind] / len(known):.1%}" if known else "" for kind in KINDS]
            table.append([*setting, f"{len(pairs):,}", f"{len(known):,}", *shares])
    print_table(["rank", "least score", "mutual", "pairs", "in WordNet", *KINDS], table)


if __name__ == "__main__":
    main()
