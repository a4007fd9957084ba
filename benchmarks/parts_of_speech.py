"""Check each word's part of speech against a treebank, beside spaCy's whole pipeline on every sentence.

Run: python benchmarks/parts_of_speech.py LANGUAGE TREEBANK.conllu
The treebank's text is the corpus. A word is right if it gets the commonest of its tags in the treebank.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from setting import print_table, scratch_store

from wordstill import db, ingest
from wordstill.db.corpora import find_corpus
from wordstill.ingest.files.streams import read_blocks
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.parts_of_speech import UNIVERSAL_TAGS, parts_of_speech, require_tagger

FEWEST_USES = 5


def tallies(tokens: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, tag in tokens:
        counts[word.lower()][UNIVERSAL_TAGS.get(tag, "other")] += 1
    return counts


def main(language: str, treebank: str) -> None:
    import spacy

    lines = b"".join(read_blocks(Path(treebank))).decode().split("\n")
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    cells = (line.split("\t") for line in lines)
    gold = tallies((row[1], row[3]) for row in cells if row[0].isdigit())
    with scratch_store() as folder, db.open_store(folder) as store:
        (file := folder / "text.jsonl").write_text("".join(json.dumps({"text": one}) + "\n" for one in texts))
        ingest.ingest_text(store, file, language=language, keep_all=True)
        content = store.connection.execute("SELECT word FROM wordstill.words WHERE is_content").fetchall()
        words = [word for (word,) in content if word in gold and gold[word].total() >= FEWEST_USES]
        corpus = find_corpus(store.connection)
        terms = list(filter(None, find_terms(store.connection, corpus, words, Matching(False)).values()))
        parts_of_speech(store.connection, corpus, terms[:1])  # Loads the tagger.
        began = time.process_time()
        ours = parts_of_speech(store.connection, corpus, terms)
        our_seconds = time.process_time() - began
    pipeline, began = spacy.load(require_tagger(language)), time.process_time()
    every = tallies((token.text, token.pos_) for doc in pipeline.pipe(texts) for token in doc)
    theirs = {word: max(tags, key=tags.__getitem__) for word, tags in every.items()}
    rows = []
    their_seconds = time.process_time() - began
    runs = [("ours", dict[str, str](ours), our_seconds), ("spaCy", theirs, their_seconds)]
    for name, tags, seconds in runs:
        right = sum(gold[word][tags.get(word, "")] == max(gold[word].values()) for word in ours)
        rows.append([name, f"{len(ours):,}", f"{right / len(ours):.1%}", f"{seconds:.1f}"])
    print_table(["", "words", "right", "CPU seconds"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
