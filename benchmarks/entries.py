"""Compare the confidence of judged pairs with how often WordNet agrees with their relation.

Run: python benchmarks/confidence.py STORE SPACE
STORE is that of quality.py, whose nouns had no part in fitting the classifier.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from quality_data import WORDNET
from setting import print_table

from wordstill import db
from wordstill.query.evaluation.wordnet import Relation, read_relations

AGREEING = {
    "synonym": [Relation.SYNONYM],
    "broader": [Relation.HYPERNYM],
    "narrower": [Relation.HYPONYM],
    "contrast": [Relation.ANTONYM, Relation.CO_HYPONYM],
}
BANDS = {0.0: "under 0.5", 0.5: "0.5 to 0.7", 0.7: "0.7 to 0.9", 0.9: "0.9 or more"}
JUDGED = """
    SELECT word, neighbour, relation::text, confidence FROM wordstill.thesaurus
    WHERE space = %s AND relation::text = ANY(%s)
"""


def precision(agreements: list[bool]) -> str:
    return f"{sum(agreements) / len(agreements):.0%} of {len(agreements):,}" if agreements else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("space")
    given = parser.parse_args()
    wordnet = read_relations(WORDNET, ["noun"])
    agreements: dict[tuple[float, str], list[bool]] = defaultdict(list)
    with db.open_store(given.store) as store:
        judged = store.connection.execute(JUDGED, [given.space, list(AGREEING)]).fetchall()
    for word, neighbour, relation, confidence in judged:
        band = max(least for least in BANDS if least <= confidence)
        agreements[band, relation].append(
            any(neighbour in wordnet[kind].get(word, ()) for kind in AGREEING[relation])
        )
    print_table(
        ["confidence", *(f"`{relation}`" for relation in AGREEING)],
        [
            [title, *(precision(agreements[band, relation]) for relation in AGREEING)]
            for band, title in BANDS.items()
        ],
    )


if __name__ == "__main__":
    main()
