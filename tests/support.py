"""Small invented inputs, and ways to run the commands."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import psycopg
from psycopg.conninfo import conninfo_to_dict

from wordstill import db
from wordstill.db.server import schema
from wordstill.ingest.corpus.documents import Document, Sentence, Source
from wordstill.ingest.corpus.pipeline import ingest_sources
from wordstill.ingest.sources.wiki.prose import article_sentences

ROOT = Path(__file__).parent.parent
PROGRAMS = Path(sys.executable).parent
WARM_PROGRAMS = "WORDSTILL_TEST_PROGRAMS"  # The variable in which conftest.py names their folder.
_FIRST_PYTHONPATH = os.environ.get("PYTHONPATH")

QUICK_SETTINGS = [
    "fsync = off",  # No process that dies can lose the kernel's cache.
    "shared_buffers = '128MB'",  # Every checkpoint scans them.
    "max_wal_size = '256MB'",
]

NOUNS = "otter heron kettle lantern harbour meadow barley violin anvil ferry orchard glacier".split()
FILLERS = "quiet amber narrow distant hollow gentle rough early silver plain bright heavy".split()


def page(title, text, *, id_=None, ns=0, redirect=None, revisions=None):
    bodies = revisions or [("2020-01-01T00:00:00Z", f"<text>{escape(text)}</text>")]
    return (
        f"<page><title>{escape(title)}</title>"
        + ("" if ns is None else f"<ns>{ns}</ns>")
        + f"<id>{id_ or sum(title.encode()) * 1000 + len(title)}</id>"
        + ("" if redirect is None else f"<redirect title={quoteattr(redirect)}/>")
        + "".join(f"<revision><id>7</id><timestamp>{at}</timestamp>{body}</revision>" for at, body in bodies)
        + "</page>\n"
    )


def dump_header(language="en", schema="0.10", namespaces=None):
    names = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in (namespaces or {}).items())
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/" xml:lang="{language}">'
        f"<siteinfo><dbname>{language}wiki</dbname><namespaces>{names}</namespaces></siteinfo>\n"
    )


def dump(*pages, **header):
    return (dump_header(**header) + "".join(pages) + "</mediawiki>\n").encode()


def prose(wikitext, language="en"):
    hidden = {"file", "image", "category"}
    sentences = article_sentences(hidden, Document("1", "Title", wikitext), language, Counter())
    return [sentence.text for sentence in sentences if not sentence.left_out]


def invented_sentences(count, seed=0):
    chance = random.Random(seed)
    return [
        "The {} {} stood by the {} {} near a {} {} on day {}.".format(
            *(
                word
                for pair in zip(chance.sample(FILLERS, 3), chance.sample(NOUNS, 3), strict=True)
                for word in pair
            ),
            number,
        )
        for number in range(count)
    ]


def documents_with_topics(count=48):
    """Each has a few nouns of its own, which is what a topic model needs."""
    return {
        f"T{n}": [
            f"We keep a {NOUNS[(n + step) % 12]} beside a {NOUNS[n % 12]} in shed {n}." for step in (1, 2)
        ]
        for n in range(count)
    }


def _lines(document, language, skipped):
    intro, _, body = document.text.partition("\n--\n")
    for in_intro, part in [(True, intro), (False, body)]:
        yield from (Sentence(line, in_intro) for line in part.splitlines())


def load(store, documents, corpus="toy", language="en"):
    """Ingest {title: sentences}, or just sentences, exactly as given. A line `--` ends the intro."""
    if not isinstance(documents, dict):
        documents = {"Only": documents}
    items = (Document(title, title, "\n".join(lines)) for title, lines in documents.items())
    return ingest_sources(store, corpus, language, [Source("test", items, _lines)])


def plain_weights():
    """Return a context in which judging knows only variants and what a text defines, and is sure of those.

    This is for tests of what follows from a relation, which must outlast a new fit of the weights.
    """
    weights = defaultdict(lambda: (0, np.zeros(5)), bias=(0, np.array([-6, -6, -6, -6, 0])))
    weights |= dict.fromkeys(["variant", "defined"], (0, np.array([9, 0, 0, 0, 0])))
    return patch("wordstill.distil.relations.classifier.read_weights", lambda: weights)


def column(store, query, *parameters):
    return [row[0] for row in store.connection.execute(query, parameters or None)]


def stored_sentences(store):
    return column(store, "SELECT text FROM wordstill.sentences ORDER BY sentence_id")


def all_answers(store):
    """Every row of the public views."""
    views = "corpora documents sentences tokens words mentions topics spaces lineage selections "
    views += "token_vectors word_vectors thesaurus evaluations"
    return {
        view: sorted(column(store, f"SELECT v::text FROM wordstill.{view} AS v")) for view in views.split()
    }


def blocks(page, language):
    """The examples on a page of the manual."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def url_with(url, **changes):
    parts = conninfo_to_dict(url) | changes
    return "postgresql://{user}@/{dbname}?host={host}&port={port}".format(**parts)


@contextmanager
def folder_in_memory():
    """Yield a temporary folder, which is in memory if there is room for a server there."""
    has_room = Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 4 * 2**30
    with TemporaryDirectory(prefix="wordstill-test-", dir="/dev/shm" if has_room else None) as name:
        yield Path(name)


def quick_server(folder):
    """Start an embedded server on which databases are cheap to make and drop, and return its URL."""
    with psycopg.connect(db.url(folder), autocommit=True) as connection:
        for setting in QUICK_SETTINGS:
            connection.execute(f"ALTER SYSTEM SET {setting}")
        connection.execute("VACUUM (FULL, FREEZE)")  # Leaves fewer and smaller files to copy.
    rules = folder / "pgdata" / "pg_hba.conf"
    rules.write_text("local all all trust\n" + rules.read_text())  # For the roles and poolers of tests.
    db.stop(folder)
    return db.url(folder)


def start(program, *arguments, db, env=None, real=None, **options):
    """Start a command, from the warm programs unless it is to be the `real` executable.

    A changed environment could change its imports, so by default that gets the real one.
    """
    if real is None:
        real = WARM_PROGRAMS not in os.environ or env or os.environ.get("PYTHONPATH") != _FIRST_PYTHONPATH
    executable = Path(PROGRAMS if real else os.environ[WARM_PROGRAMS], program)
    environment = os.environ | {"WORDSTILL_DB": str(db)} | (env or {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([executable, *map(str, arguments)], env=environment, **pipes | options)


def run(program, *arguments, db, succeeds=True, **options):
    """Run a command to its end."""
    with start(program, *arguments, db=db, **options) as process:
        out, err = process.communicate()
    assert "Traceback" not in err, err
    assert (process.returncode == 0) == succeeds, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def restore_as_of(version, url, backup):
    """Restore a backup, and upgrade it no further than an earlier release's format."""
    with patch.object(schema, "ensure_current", lambda connection, **_: schema.migrate(connection, version)):
        db.restore(url, backup)
