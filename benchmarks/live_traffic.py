"""Let clients search a store while it is migrated and its space is replaced, and check every answer.

Run: python benchmarks/live_traffic.py STORE [--clients N] [--seconds N] [--replacements N]
STORE is an embedded store after `distil run --recipe fast --top 1000 --name live`. For an upgrade, build it
with an earlier release. That alters tables, so it would wait for open transactions. Then a quarter of the
clients use long REPEATABLE READ transactions and one more sits idle in one, while every function is replaced
and then the space. After the upgrade the corpus gets a search index, which is updated or fitted anew in turn.
"""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import NamedTuple

from psycopg import sql
from setting import machine, new_parser, print_table, seconds

from wordstill import db, distil, ingest
from wordstill.db.connection import Connection, column, connect
from wordstill.db.store import server_url

SPACE, WORDS, TRANSACTION_SECONDS, PAUSE_SECONDS = "live", 50, 10, 0.05
# Each is one statement, and says which build of the space its snapshot sees. 150 is beyond the thesaurus.
QUESTIONS = [
    f"SELECT (SELECT space_id FROM wordstill.spaces WHERE space = %(space)s), ({answer})"
    for answer in (
        "SELECT array_agg(neighbour)::text FROM wordstill.neighbours(%(word)s, 10, %(space)s)",
        "SELECT array_agg(neighbour)::text FROM wordstill.neighbours(%(word)s, 150, %(space)s)",
        "SELECT wordstill.expand(%(word)s, 'english', %(space)s)::text",
    )
]
# A search reads the space as its thesaurus. `changes_left` tells an index's updates apart.
SEARCH = """
    SELECT ARRAY(SELECT (id, changes_left)
                 FROM wordstill.space LEFT JOIN wordstill.search_index ON space_id = id
                 WHERE published_at IS NOT NULL AND (name = %(space)s OR space_id = id) ORDER BY id)::text,
           (SELECT array_agg((document_id, snippet))::text FROM wordstill.search(%(word)s))
"""


class Answer(NamedTuple):
    asked: tuple[str, str]
    build: object
    text: str | None
    seconds: float


def ask(connection: Connection, question: str, word: str) -> Answer:
    began = time.monotonic()
    ((build, text),) = connection.execute(question, {"word": word, "space": SPACE})
    return Answer((question, word), build, text, time.monotonic() - began)


def search(url: str, words: list[str], number: int, upgraded: Event, stop: Event) -> list[Answer]:
    rng, answers = random.Random(number), []
    with connect(url) as connection:
        while not stop.is_set():
            if is_long := number % 4 == 0 and upgraded.is_set():
                connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            until = time.monotonic() + rng.uniform(0.5, 1.5) * TRANSACTION_SECONDS
            while time.monotonic() < until and not stop.wait(PAUSE_SECONDS):
                answers.append(ask(connection, rng.choice(QUESTIONS), rng.choice(words)))
            if is_long:
                connection.execute("COMMIT")
    return answers


def right_answers(connection: Connection, words: list[str]) -> set[tuple[object, ...]]:
    """What the present build answers while nothing is being written."""
    answers = (ask(connection, question, word) for question in QUESTIONS for word in words)
    return {(one.asked, one.build, one.text) for one in answers}


def replace_functions(connection: Connection, url: str) -> None:
    """Upgrade the store as if a release had edited the file of every function."""
    functions = "SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'wordstill'::regnamespace"
    for function in column(connection, functions):
        connection.execute(f"COMMENT ON ROUTINE {function} IS NULL")
    db.upgrade(url)


def change_index(store: db.Store, corpus: str, text: str, *, is_refit: bool) -> None:
    """Add a document, and index it. A stored recipe that differs brings about a new fit."""
    ingest.ingest_sql(store, f"SELECT md5({sql.quote(text)}) AS id, {sql.quote(text)} AS text", corpus=corpus)
    if is_refit:
        store.connection.execute(
            "UPDATE wordstill.space SET recipe = recipe - 'rules' WHERE name ~ '.search$'"
        )
    distil.index(store, corpus)


def main() -> None:
    parser = new_parser(__doc__, "store")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--replacements", type=int, default=20)
    given = parser.parse_args()
    url, stop = server_url(given.store.resolve()), Event()  # By its URL, a store is not migrated on opening.
    with connect(url) as idle, connect(url) as checker, ThreadPoolExecutor(given.clients) as pool:
        frequent = "SELECT word FROM wordstill.word_vectors WHERE space = %s ORDER BY md5(word) LIMIT %s"
        words = column(checker, frequent, [SPACE, WORDS])
        right, earlier = right_answers(checker, words), db.status(url)["format"]
        upgraded = Event()
        clients = [pool.submit(search, url, words, number, upgraded, stop) for number in range(given.clients)]
        began, writes = time.monotonic(), []
        try:
            time.sleep(3)
            print(f"Format {earlier} to {db.upgrade(url)} in {time.monotonic() - began - 3:.1f} s")
            with db.open_store(url) as store:
                corpus = distil.index(store).corpus
            QUESTIONS.append(SEARCH)
            right |= right_answers(checker, words)  # A release may improve an answer.
            upgraded.set()
            idle.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            answers = [ask(idle, question, words[0]) for question in QUESTIONS]
            time.sleep(1.5 * TRANSACTION_SECONDS)
            print(f"Every function replaced in {seconds(lambda: replace_functions(checker, url)):.1f} s")
            with db.open_store(url) as store:
                for number in range(given.replacements):
                    started = time.monotonic()
                    weights = [1, 1 + number % 2]
                    inputs = [f"{SPACE}.prompt", f"{SPACE}.counts"]
                    distil.combine(store, inputs, "weigh", name=SPACE, weights=weights, judge=0, replace=True)
                    writes.append(time.monotonic() - started)
                    right |= right_answers(checker, words)
                    change_index(store, corpus, f"A note on {words[number]}.", is_refit=number % 3 == 2)
                    right |= right_answers(checker, words)
            time.sleep(max(began + given.seconds - time.monotonic(), 0))
        finally:
            stop.set()
        answers += [ask(idle, question, words[0]) for question in QUESTIONS]
        answers += [answer for client in clients for answer in client.result()]
    waits = [one.seconds for one in answers]
    print(f"{machine()}; {given.clients} clients for {time.monotonic() - began:.0f} s\n")
    row = {
        "look-ups": f"{len(answers):,}",
        "searches among them": f"{sum(one.asked[0] == SEARCH for one in answers):,}",
        "builds seen": len({one.build for one in answers}),
        "empty": sum(not one.text for one in answers),
        "wrong": sum((one.asked, one.build, one.text) not in right for one in answers),
        "median ms": f"{1000 * statistics.median(waits):.0f}",
        "longest ms": f"{1000 * max(waits):.0f}",
        "seconds a replacement": f"{statistics.median(writes):.1f}",
    }
    print_table(list(row), [list(map(str, row.values()))])


if __name__ == "__main__":
    main()
