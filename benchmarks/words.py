"""Check lemmas, parts of speech, key terms and abbreviations against labelled texts.

Run: python benchmarks/words.py [PART...] [--treebanks FILE.conllu...] [--acter FOLDER] [--ab3p FILE]
"""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import simplemma
from setting import new_parser, print_table, run_parts, scratch_store

from wordstill import db, ingest, query
from wordstill.db.connection import column
from wordstill.db.corpora import Corpus, find_corpus
from wordstill.ingest.files.streams import read_blocks
from wordstill.ingest.terms.abbreviations import abbreviations_in
from wordstill.ingest.terms.lemmas import find_lemmas
from wordstill.ingest.terms.matching import Matching, find_terms
from wordstill.ingest.terms.ngrams import Tokens
from wordstill.ingest.terms.parts_of_speech import UNIVERSAL_TAGS, parts_of_speech
from wordstill.ingest.terms.phrase_uses import Uses
from wordstill.ingest.terms.taggers import require_tagger
from wordstill.ingest.text.blocks import Blocks
from wordstill.ingest.text.content import is_content_word

CONTENT = {"NOUN", "VERB", "ADJ", "ADV"}
FEWEST_USES = 5
LISTED = 3000  # More than any field of ACTER has terms.

Pairs = list[tuple[str, str]]


class Sentence(NamedTuple):
    text: str
    lemmas: Pairs  # Each content word as it is written, and its lemma. A verb keeps its clitic (farlo).
    tags: Pairs  # Each word, and its part of speech.


def read_treebank(path: Path) -> list[Sentence]:
    sentences = []
    for lines in b"".join(read_blocks(path)).decode().strip().split("\n\n"):
        rows = [line.split("\t") for line in lines.split("\n") if line[0] != "#"]
        joined = {row[0].split("-")[0]: row[1] for row in rows if "-" in row[0] and row[1].isalpha()}
        words = [row for row in rows if row[0].isdigit()]
        sentences.append(
            Sentence(
                re.findall("^# text = (.*)", lines, re.MULTILINE)[0],
                [(joined.get(row[0], row[1]), row[2]) for row in words if row[3] in CONTENT],
                [(row[1], row[3]) for row in words],
            )
        )
    return sentences


@contextmanager
def treebank_store(path: Path, keep_all: bool = False) -> Iterator[tuple[db.Store, Corpus, list[Sentence]]]:
    """Ingest a treebank's text into a new store. The file's name starts with its language."""
    sentences = read_treebank(path)
    with scratch_store() as folder, db.open_store(folder) as store:
        lines = (json.dumps({"id": id_, "text": one.text}) + "\n" for id_, one in enumerate(sentences))
        (file := folder / "treebank.jsonl").write_text("".join(lines))
        ingest.ingest_text(store, file, language=path.name.split("_")[0], keep_all=keep_all)
        yield store, find_corpus(store.connection), sentences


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


def score_lemmas(pairs: Pairs, lemma_of: Callable[[str], str]) -> list[str]:
    """Return the share of inflected words that get their lemma, and of all words that get a wrong one."""
    rows = [(form.lower(), lemma.lower(), lemma_of(form).lower()) for form, lemma in pairs]
    folded = [given == lemma for form, lemma, given in rows if form != lemma]
    wrong = [given not in (form, lemma) for form, lemma, given in rows]
    return [f"{sum(marks) / len(marks):.1%}" for marks in (folded, wrong)]


def compare_lemmas(path: Path) -> Iterator[list[str]]:
    with treebank_store(path) as (store, corpus, sentences):
        ours = headwords(store, corpus)
    # The rules were chosen on every third sentence.
    held_out = [sentence for index, sentence in enumerate(sentences) if index % 3]
    for name, part in (("held out", held_out), ("all", sentences)):
        pairs = [pair for sentence in part for pair in sentence.lemmas]
        scores = score_lemmas(pairs, lambda form: ours.get(form, form))
        scores += score_lemmas(pairs, lambda form: simplemma.lemmatize(form, corpus.language))
        yield [path.name.split("-")[0], name, f"{len(pairs):,}", *scores]


def lemmas(treebanks: list[Path]) -> None:
    scores = ["folded", "wrong", "simplemma: folded", "simplemma: wrong"]
    rows = [row for path in treebanks for row in compare_lemmas(path)]
    print_table(["treebank", "sentences", "content words", *scores], rows)


def count_tags(tokens: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, tag in tokens:
        counts[word.lower()][UNIVERSAL_TAGS.get(tag, "other")] += 1
    return counts


def compare_tags(path: Path) -> Iterator[list[str]]:
    """Score our tags and spaCy's on every sentence. A word is right if it gets its commonest true tag."""
    import spacy

    with treebank_store(path, keep_all=True) as (store, corpus, sentences):
        gold = count_tags(pair for sentence in sentences for pair in sentence.tags)
        content = column(store.connection, "SELECT word FROM wordstill.words WHERE is_content")
        words = [word for word in content if word in gold and gold[word].total() >= FEWEST_USES]
        terms = list(filter(None, find_terms(store.connection, corpus, words, Matching(False)).values()))
        parts_of_speech(store.connection, corpus, terms[:1])  # Loads the tagger.
        began = time.process_time()
        ours = dict[str, str](parts_of_speech(store.connection, corpus, terms))
        runs = [("Wordstill", ours, time.process_time() - began)]
    pipeline, began = spacy.load(require_tagger(corpus.language)), time.process_time()
    documents = pipeline.pipe(sentence.text for sentence in sentences)
    every = count_tags((token.text, token.pos_) for document in documents for token in document)
    theirs = {word: counts.most_common(1)[0][0] for word, counts in every.items()}
    runs.append(("spaCy", theirs, time.process_time() - began))
    for name, found, seconds in runs:
        right = sum(gold[word][found.get(word, "")] == max(gold[word].values()) for word in ours)
        yield [path.name.split("-")[0], name, f"{len(ours):,}", f"{right / len(ours):.1%}", f"{seconds:.1f}"]


def tags(treebanks: list[Path]) -> None:
    rows = [row for path in treebanks for row in compare_tags(path)]
    print_table(["treebank", "tagger", "words", "right", "CPU seconds"], rows)


def by_frequency(store: db.Store, name: str) -> list[str]:
    """Return the same candidates as `query terms` has, commonest first."""
    corpus = find_corpus(store.connection, name)
    tokens = Tokens(store.connection, corpus, 2, {})
    uses = Uses(tokens, Blocks(store.connection, corpus), 2)
    counts = {
        word: count
        for word, count in zip(tokens.words, tokens.frequencies, strict=True)
        if word and is_content_word(word, corpus.language)
    }
    counts |= dict(zip(map(tokens.text_of, uses.phrases), uses.counts, strict=True))
    return sorted(counts, key=lambda text: (-counts[text], text))[:LISTED]


def written_forms(store: db.Store, name: str, ranked: list[str]) -> list[str]:
    """ACTER lists a singular and its plural apart, so each term gives every form that the corpus has."""
    found = find_terms(store.connection, find_corpus(store.connection, name), ranked)
    forms = (form for term in found.values() if term for form in term.forms)
    return list(dict.fromkeys(" ".join(form.tokens).lower().replace(" '", "'") for form in forms))


def f1(found: Set[object], gold: Set[object]) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold))


def terms(acter: Path) -> None:
    rows = []
    with scratch_store() as folder, db.open_store(folder) as store:
        for field in sorted(path.parent for path in acter.glob("*/terms.tsv")):
            ingest.ingest_text(store, field / "docs.jsonl.xz", corpus=field.name)
            gold = {line.split("\t")[0].lower() for line in (field / "terms.tsv").read_text().splitlines()}
            ours = [row["term"] for row in query.terms(store, LISTED, corpus=field.name)]
            lists = [written_forms(store, field.name, one) for one in (ours, by_frequency(store, field.name))]
            scores = [f1(set(one[: len(gold)]), gold) for one in lists]
            scores += [len(gold.intersection(one[:100])) / 100 for one in lists]
            rows.append([field.name, f"{len(gold):,}", *(f"{100 * score:.1f}" for score in scores)])
    print_table(["field", "terms", "F1", "by frequency", "precision of the first 100", "by frequency"], rows)


def abbreviations(ab3p: Path) -> None:
    found: set[object] = set()
    gold: set[object] = set()
    for number, record in enumerate(b"".join(read_blocks(ab3p)).decode("latin-1").split("\n\n")):
        for line in record.splitlines():
            if line.startswith("  "):
                gold.add((number, *(part.strip() for part in line.split("|")[:2])))
            elif not line.startswith("//"):
                sentences = re.split(r"(?<=[a-z)]\.) (?=[A-Z])", line)
                found.update((number, *pair) for text in sentences for pair in abbreviations_in(text))
    scores = len(found & gold) / len(found), len(found & gold) / len(gold), f1(found, gold)
    row = [f"{len(gold):,}", *(f"{100 * score:.1f}" for score in scores)]
    print_table(["abbreviations", "precision", "recall", "F1"], [row])


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.add_argument(
        "--treebanks", nargs="+", type=Path, help="such as en_ewt-ud-test.conllu, compressed or not"
    )
    parser.add_argument("--acter", type=Path, help="a folder with FIELD/docs.jsonl.xz and FIELD/terms.tsv")
    parser.add_argument("--ab3p", type=Path, help="the file MED1250_labeled")
    run_parts(parser, lemmas, tags, terms, abbreviations)
