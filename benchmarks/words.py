"""Check lemmas against Universal Dependencies treebanks, beside simplemma alone.

Run: python benchmarks/lemmas.py FILE.conllu...
A file's name starts with its language, as in en_ewt-ud-test.conllu, and it may be compressed. Its text is
ingested as a corpus. The rules were chosen on every third sentence, so the others are also scored apart.
"""

import json
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import simplemma
from setting import print_table, scratch_store

from wordstill import db, ingest
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.ingest.files.streams import read_blocks
from wordstill.ingest.terms.lemmas import find_lemmas
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.text.blocks import Blocks

CONTENT = {"NOUN", "VERB", "ADJ", "ADV"}

Pairs = list[tuple[str, str]]  # Content words as written, each with the treebank's lemma.


def read_treebank(path: Path) -> list[tuple[str, Pairs]]:
    """Each sentence's text and content words. A verb with a clitic counts as it is written (farlo)."""
    sentences = []
    for lines in b"".join(read_blocks(path)).decode().strip().split("\n\n"):
        rows = [line.split("\t") for line in lines.split("\n") if line[0] != "#"]
        joined = {row[0].split("-")[0]: row[1] for row in rows if "-" in row[0] and row[1].isalpha()}
        pairs = [
            (joined.get(row[0], row[1]), row[2]) for row in rows if row[3] in CONTENT and row[0].isdigit()
        ]
        sentences.append((re.findall("^# text = (.*)", lines, re.MULTILINE)[0], pairs))
    return sentences


def load(store: db.Store, texts: Sequence[str], language: str) -> Corpus:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "treebank.jsonl")
        path.write_text(
            "".join(json.dumps({"id": id_, "text": text}) + "\n" for id_, text in enumerate(texts))
        )
        ingest.ingest_text(store, path, corpus=language, language=language)
    return find_corpus(store.connection, language)


def headwords(store: db.Store, corpus: Corpus) -> dict[str, str]:
    """Map each token to the term that it counts as, in a vocabulary of every word."""
    connection = store.connection
    lemmas = find_lemmas(connection, corpus, Blocks(connection, corpus))
    words = connection.execute(
        "SELECT text FROM wordstill.word WHERE corpus_id = %s AND is_lexical", [corpus.id]
    )
    terms = find_terms(connection, corpus, [word for (word,) in words], Matching(forms=lemmas))
    return {
        form.tokens[0]: term.text
        for term in terms.values()
        if term
        for form in term.forms
        if len(form.tokens) == 1
    }


def score(pairs: Pairs, lemma_of: Callable[[str], str]) -> list[str]:
    """The share of inflected words that get their lemma, and of all words that get a wrong one."""
    rows = [(form.lower(), lemma.lower(), lemma_of(form).lower()) for form, lemma in pairs]
    folded = [given == lemma for form, lemma, given in rows if form != lemma]
    wrong = [given not in (form, lemma) for form, lemma, given in rows]
    return [f"{sum(marks) / len(marks):.1%}" for marks in (folded, wrong)]


def compare(store: db.Store, path: Path) -> list[list[str]]:
    language, sentences = path.name.split("_")[0], read_treebank(path)
    ours = headwords(store, load(store, [text for text, _ in sentences], language))
    held_out = [sentence for place, sentence in enumerate(sentences) if place % 3]
    rows = []
    for name, part in (("held out", held_out), ("all", sentences)):
        pairs = [pair for _, listed in part for pair in listed]
        scores = score(pairs, lambda form: ours.get(form, form))
        scores += score(pairs, lambda form: simplemma.lemmatize(form, language))
        rows.append([path.name.split("-")[0], name, f"{len(pairs):,}", *scores])
    return rows


def main(*paths: str) -> None:
    with scratch_store() as folder, db.open_store(folder) as store:
        rows = [row for path in paths for row in compare(store, Path(path))]
    scores = ["folded", "wrong", "simplemma: folded", "simplemma: wrong"]
    print_table(["treebank", "sentences", "content words", *scores], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
