"""Write WordNet's hierarchy of nouns to distil/relations/is_a.json, with its licence.

Run: python training/write_is_a.py WORDNET
WORDNET is the folder that holds data.noun and index.noun of WordNet 3.0.
"""

import argparse
import json
from pathlib import Path

from wordstill.distil.relations.is_a import HIERARCHY
from wordstill.query.evaluation.wordnet import read_synsets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    folder = parser.parse_args().wordnet
    above = {
        offset: [to for symbol, to, _, _ in synset.pointers if symbol == "@"]
        for offset, synset in read_synsets(folder / "data.noun")
    }
    linked = {offset for offset, own in above.items() if own}.union(*above.values())  # This leaves out names.
    numbers = {offset: number for number, offset in enumerate(sorted(linked))}
    licence, senses = [], {}
    for line in (folder / "index.noun").read_text().splitlines():
        if line.startswith(" "):
            licence += line.split()[1:]
            continue
        noun, _, count, *rest = line.split()
        if own := [numbers[offset] for offset in rest[-int(count) :] if offset in numbers]:
            senses[noun.replace("_", " ")] = own
    parents = [[numbers[to] for to in above[offset]] for offset in numbers]
    stored = {"licence": " ".join(licence), "senses": senses, "parents": parents}
    HIERARCHY.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
