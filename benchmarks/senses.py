"""Print the senses found for CoarseWSD-20's nouns, and count how often nouns with one sense are split.

Run: python benchmarks/senses.py STORE COARSEWSD
COARSEWSD is the dataset's folder. The nouns with one sense are a sample of those that WordNet lists once, in
any part of speech, and that the corpus uses 100 times. A reader must say whether two groups are two senses.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

from wordstill import db, query
from wordstill.db.spaces import find_space

WORDNET = Path("/usr/share/wordnet")
SAMPLE, LEAST_USES = 200, 100


def nouns_with_one_sense() -> set[str]:
    senses: Counter[str] = Counter()
    nouns = set()
    for part in ("noun", "verb", "adj", "adv"):
        for line in (WORDNET / f"index.{part}").read_text().splitlines():
            if not line.startswith(" "):
                word, _, count, *_ = line.split()
                senses[word] += int(count)
                nouns |= {word} if part == "noun" else set()
    return {word for word in nouns if senses[word] == 1}


def described(senses: list[dict[str, list[str]]]) -> str:
    return " | ".join(", ".join(row["neighbours"]) for row in senses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("coarsewsd", type=Path)
    given = parser.parse_args()
    with db.open_store(given.store, create=False) as store:
        for noun in sorted(path.name for path in given.coarsewsd.iterdir() if path.is_dir()):
            print(f"{noun}: {described(query.senses(store, noun))}")
        frequent = "SELECT word FROM wordstill.space_word WHERE space_id = %s AND frequency >= %s"
        found = store.connection.execute(frequent, [find_space(store.connection).id, LEAST_USES])
        sample = random.Random(0).sample(sorted(nouns_with_one_sense() & {word for (word,) in found}), SAMPLE)
        split = {noun: senses for noun in sample if len(senses := query.senses(store, noun, 3)) > 1}
    print(f"\n{len(split)} of {SAMPLE} nouns with one sense are split:")
    for noun, senses in split.items():
        print(f"{noun}: {described(senses)}")


if __name__ == "__main__":
    main()
