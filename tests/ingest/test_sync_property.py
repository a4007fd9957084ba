"""After any changes to a folder, --sync gives what a new ingest would, or changes nothing and fails.

Erasing a file then leaves none of its earlier versions. SYNC_SEEDS=200 tries more, and `pytest -s`
prints the outcomes.
"""

import gzip
import json
import os
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest

from support import NOUNS, column
from wordstill import db, ingest
from wordstill.ingest.sources.text import readers

STEPS = 6
ERROR_PAGE = "502 Bad Gateway, try again later."


@dataclass
class File:
    suffix: str
    lines: list[str]
    known: set[str] = field(default_factory=set)  # The lines of its versions that an ingest could tie to it.
    synced: tuple[str, set[str]] | None = None  # Its name and lines at the last sync.
    is_cut: bool = False
    is_copied: bool = False

    def content(self):
        if self.suffix == ".jsonl":  # Every other record has an id.
            records = [{"id": line.split()[3] * (len(line) % 2), "text": line} for line in self.lines]
            whole = "\n".join(map(json.dumps, records)).encode()
        else:
            whole = "\n\n".join([*self.lines, "Thank you for reading."]).encode()
        whole = gzip.compress(whole) if self.suffix == ".txt.gz" else whole
        return whole[:-12] if self.is_cut else whole


class Folder:
    def __init__(self, seed, parent):
        self.rng, self.serial, self.path = random.Random(seed), count(), parent / "0/docs"
        self.files = {}
        for suffix in [".txt", ".txt", ".md", ".txt.gz", ".jsonl"]:
            self.add(suffix)

    def line(self):
        return f"The {self.rng.choice(NOUNS)} number {next(self.serial)} met a {self.rng.choice(NOUNS)}."

    def name(self):
        free = {f"{sub}{stem}" for sub in ("", "x/", "x/y/") for stem in "abcdefgh"} - self.files.keys()
        return self.rng.choice(sorted(free))

    def add(self, suffix):
        self.files[self.name()] = File(suffix, [self.line() for _ in range(self.rng.randint(1, 12))])

    def change(self):
        rng, files = self.rng, self.files
        name, other = rng.sample(sorted(files), 2)
        file = files[name]
        match rng.choice(
            [
                "rename",
                "rename",
                "swap",
                "edit",
                "edit",
                "shorten",
                "copy",
                "add",
                "delete",
                "cut",
                "move",
                "fail",
            ]
        ):
            case "rename":
                files[self.name()] = files.pop(name)
            case "swap":
                files[name], files[other] = files[other], file
            case "edit":
                at = rng.randrange(len(file.lines))
                file.lines[at : at + rng.randint(0, 1)] = [self.line()]
            case "shorten":
                del file.lines[rng.randint(1, len(file.lines)) :]
            case "copy" if len(files) < 12:
                files[self.name()] = File(file.suffix, list(file.lines), is_copied=True)
                file.is_copied = True
            case "add" if len(files) < 12:
                self.add(rng.choice([".txt", ".md", ".jsonl"]))
            case "delete" if len(files) > 3:
                del files[name]
            case "cut":
                file.is_cut = True
            case "move":
                self.path = self.path.parents[1] / f"{next(self.serial)}/docs"
            case "fail" if rng.random() < 0.3:
                for file in files.values():
                    file.lines = [ERROR_PAGE]

    def write(self):
        for path in self.path.parents[1].rglob("*.*"):
            path.unlink()
        for name, file in self.files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / (name + file.suffix)).write_bytes(file.content())

    def may_be_lost(self):
        """Tell whether any line, or a copy of one, has gone since the last sync."""
        return bool(self.synced - self.all_lines()) or self.was_cut

    def all_lines(self):
        return Counter(line for file in self.files.values() if not file.is_cut for line in file.lines)

    def note_sync(self):
        self.synced, self.was_cut = self.all_lines(), any(file.is_cut for file in self.files.values())
        for name, file in self.files.items():
            lines = set(file.lines) - {ERROR_PAGE}
            is_tied = file.synced and (file.synced[0] == name or file.synced[1] & lines)
            file.known, file.synced = lines | (file.known if is_tied else set()), (name, lines)


def state(store, corpus):
    queries = [
        "SELECT (document_id, title, position, text)::text FROM wordstill.sentences WHERE corpus = %s",
        "SELECT (word, frequency, sentences)::text FROM wordstill.words WHERE corpus = %s",
        "SELECT (documents, sentences, words)::text FROM wordstill.corpora WHERE corpus = %s",
    ]
    return [sorted(column(store, text, corpus)) for text in queries]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", 2))))
def test_sync_equals_a_new_ingest_or_changes_nothing(store, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(readers, "PART_CHARACTERS", 200)
    folder, outcomes = Folder(seed, tmp_path), Counter()
    folder.write()
    ingest.ingest_text(store, folder.path, language="en")
    folder.note_sync()
    for step in range(STEPS):
        for _ in range(folder.rng.randint(1, 5)):
            folder.change()
        folder.write()
        before = state(store, "docs")
        # Plain text that was cut cannot be told from an edit.
        is_unreadable = any(
            file.is_cut and file.suffix in (".jsonl", ".txt.gz") for file in folder.files.values()
        )
        try:
            ingest.ingest_text(store, folder.path, sync=True)
        except db.InputError as error:
            assert state(store, "docs") == before
            assert ("would lose" not in str(error)) == is_unreadable
            outcomes["unreadable" if is_unreadable else "most lost"] += 1
            if not is_unreadable:
                assert folder.may_be_lost()
                ingest.ingest_text(store, folder.path, sync=True, yes=True)
                folder.note_sync()
        else:
            assert not is_unreadable
            ingest.ingest_text(store, folder.path, corpus=f"new {step}", language="en")
            assert state(store, "docs") == state(store, f"new {step}")
            folder.note_sync()
            outcomes["equal"] += 1
        for file in folder.files.values():
            file.is_cut = False
    folder.write()
    ingest.ingest_text(store, folder.path, sync=True, yes=True)
    folder.note_sync()
    documents = "SELECT document_id FROM wordstill.documents WHERE corpus = 'docs'"
    stored = "SELECT text FROM wordstill.sentence WHERE id < 2e10"  # Of the first corpus, retired or not.
    erasable = [item for item in folder.files.items() if item[1].suffix != ".jsonl" and not item[1].is_copied]
    for name, file in sorted(erasable, key=lambda item: len(item[1].lines) - len(item[1].known))[:1]:
        others = {id_ for id_ in column(store, documents) if not id_.startswith(f"docs/{name}{file.suffix}")}
        ingest.erase_documents(store, "docs", [f"docs/{name}{file.suffix}"])
        assert set(column(store, documents)) == others and not file.known.intersection(column(store, stored))
        outcomes["erased"] += 1
    print("\noutcomes", json.dumps(outcomes))
