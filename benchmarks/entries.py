"""Check a space's judged pairs and its synonyms file against WordNet, and its gaps against SKOS.

Run: python benchmarks/entries.py STORE [PART...] [--space NAME] [--skos FILE]
"""

import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from rdflib import RDF, SKOS, Graph, Literal, URIRef
from setting import WORDNET, new_parser, print_table, run_parts
from wordnet import ANTONYM, Related, read_wordnet

from wordstill import db, ingest, query
from wordstill.db.concepts.linking import Hierarchy
from wordstill.db.connection import column
from wordstill.db.spaces import find_space, spellings_in
from wordstill.ingest.thesauri.records import Concept
from wordstill.ingest.thesauri.skos import read_skos
from wordstill.query.exports.formats import DEFAULT_MAX_RANK

AGREEING: dict[str, list[str]] = {
    "synonym": ["synonym"],
    "broader": ["hypernym"],
    "narrower": ["hyponym"],
    "contrast": [ANTONYM, "co-hyponym"],
}
BANDS = {0.0: "under 0.5", 0.5: "0.5 to 0.7", 0.7: "0.7 to 0.9", 0.9: "0.9 or more"}
JUDGED = """
    SELECT word, neighbour, relation::text, confidence FROM wordstill.thesaurus
    WHERE space = %s AND relation::text = ANY(%s)
"""
EXPORTS = [(1, True), (DEFAULT_MAX_RANK, True), (DEFAULT_MAX_RANK, False)]  # --max-rank, --mutual
KINDS: dict[str, list[str]] = {
    "synonyms": ["synonym"],
    "antonyms": [ANTONYM],
    "hypernyms or co-hyponyms": ["hypernym", "hyponym", "co-hyponym"],
}
IMPORTED_WORDS = "SELECT word FROM wordstill.imported_word WHERE space_id = %s"
HEADWORDS = "SELECT unnest(headwords), concept_id FROM wordstill.concepts WHERE space = %s"


def precision(agreements: list[bool]) -> str:
    return f"{sum(agreements) / len(agreements):.0%} of {len(agreements):,}" if agreements else ""


def confidence(store: db.Store, space: str | None = None) -> None:
    """Print how often WordNet's nouns have a pair's relation, for each band of confidence."""
    wordnet = read_wordnet(WORDNET, ["noun"])
    agreements: dict[tuple[float, str], list[bool]] = defaultdict(list)
    judged = store.connection.execute(JUDGED, [find_space(store.connection, space).name, list(AGREEING)])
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


def kind_of(word: str, other: str, wordnet: dict[str, Related]) -> str | None:
    for kind, relations in KINDS.items():
        if any(
            other in wordnet[relation][word] or word in wordnet[relation][other] for relation in relations
        ):
            return kind
    return None


def synonyms(store: db.Store, space: str | None = None) -> None:
    """Print what WordNet makes of the unordered pairs of a synonyms file.

    Shares are of the pairs whose words it knows, in any part of speech. A pair has the first kind that fits.
    """
    wordnet, table = read_wordnet(WORDNET), []
    for rank, mutual in EXPORTS:
        rules = query.synonyms(store, space=space, max_rank=rank, mutual=mutual)
        pairs = {(min(word, other), max(word, other)) for word in rules for other in rules[word]}
        known = [pair for pair in pairs if all(word in wordnet["synonym"] for word in pair)]
        kinds = Counter(kind_of(*pair, wordnet) for pair in known)
        shares = [f"{kinds[kind] / len(known):.1%}" if known else "" for kind in KINDS]
        table.append([rank, "yes" if mutual else "no", f"{len(pairs):,}", f"{len(known):,}", *shares])
    print_table(["rank", "mutual", "pairs", "in WordNet", *KINDS], table)


def hide_a_tenth(store: db.Store, concepts: list[Concept], hidden: set[str], space: str | None) -> None:
    """Load a thesaurus without the hidden concepts. Their children go to their parents."""
    parents = {one.id: one.broader for one in concepts}

    def shown(id_: str, seen: frozenset[str] = frozenset()) -> set[str]:
        above = [shown(up, seen | {up}) if up in hidden else {up} for up in parents[id_] if up not in seen]
        return set().union(*above)

    graph = Graph()
    for one in (one for one in concepts if one.id not in hidden):
        graph.add((uri := URIRef(one.id), RDF.type, SKOS.Concept))
        graph.add((uri, SKOS.prefLabel, Literal(one.label)))
        graph += [(uri, SKOS.altLabel, Literal(text)) for text in one.alternatives]
        graph += [(uri, SKOS.broader, URIRef(up)) for up in shown(one.id)]
    with tempfile.TemporaryDirectory() as folder:
        graph.serialize(path := Path(folder, "shown.nt"), "nt", encoding="utf-8")
        ingest.ingest_thesaurus(store, path, space=space)


def completion(store: db.Store, skos: Path, folds: int, space: str | None = None) -> None:
    """Hide a tenth of a thesaurus, and print how often `query gaps` puts a hidden concept in a right place.

    A hidden concept counts if it has an ancestor left, and a label that is a headword of no other concept.
    Each fold hides another tenth, and is rolled back.
    """
    connection, found = store.connection, find_space(store.connection, space)
    concepts = read_skos(skos, found.language).concepts
    hierarchy = Hierarchy((one.id, parent) for one in concepts for parent in one.broader)
    shuffled = random.Random(0).sample(concepts, len(concepts))
    hits: dict[str, list[bool]] = defaultdict(list)
    for fold in range(folds):
        hidden = {one.id for one in shuffled[fold::10]}
        with connection.transaction(force_rollback=True):
            hide_a_tenth(store, concepts, hidden, space)
            taken = set(column(connection, IMPORTED_WORDS, [found.id]))
            concept_of = dict(connection.execute(HEADWORDS, [found.name]).fetchall())
            proposed = defaultdict(set)
            for row in query.gaps(store, space=space):
                if row["relation"] == "broader":
                    proposed[row["concept_id"] or row["headword"]].add(row["other_id"])
            for one in shuffled[fold::10]:
                words = spellings_in(connection, found, [one.label, *one.alternatives])
                word = next((word for word in words if word and word not in taken), None)
                if word and (ancestors := hierarchy.ancestors(one.id) - hidden):
                    parents = proposed[concept_of.get(word, word)]
                    hits["an ancestor"].append(bool(parents & ancestors))
                    hits["a direct parent"].append(bool(parents & set(one.broader)))
                    hits["no parent is proposed"].append(not parents)
                    if word in concept_of:
                        hits["an ancestor, for a term of the field"].append(bool(parents & ancestors))
    print_table(["among the three", "hidden"], [[name, precision(own)] for name, own in hits.items()])


if __name__ == "__main__":
    parser = new_parser(__doc__, "store")
    parser.add_argument("--space")
    parser.add_argument("--skos", type=Path, help="a thesaurus for the space's corpus")
    parser.add_argument("--folds", type=int, default=3, help="how many tenths of it to hide in turn")
    run_parts(parser, confidence, synonyms, completion)
