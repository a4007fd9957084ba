"""Time each page for a common and a rare word. Then let clients browse, undisturbed and through a restart.

Run: python benchmarks/explorer.py STORE [PART...] [--clients N] [--seconds N]
STORE is an embedded store whose default space has sentences, judged entries and the word "year".
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from setting import machine, new_parser, parse_with_parts, print_table

from wordstill import db
from wordstill.db.connection import column
from wordstill.db.spaces import find_space, words_in

ROUTES = [
    "word?word={0}",
    "evidence?word={0}&neighbour={1}",
    "api/neighbours?word={0}",
    "api/complete?prefix={0:.1}",
    "api/sources?word={0}",
    "api/map?word={0}",
    "store",
    "concordance?word={0}&sort=left",
    "api/finds?text={0}",
    "api/verdicts?word={0}",
]
PAGES = [
    "word?word={0}",
    "word?word={0}&sentences=true",
    "concordance?word={0}",
    "concordance?word={0}&sort=left",
    "concordance?word={0}&containing=year",
    "contrast?word={0}&other=year",
    "evidence?word={0}&neighbour=year",
    "sources?word={0}",
    "compare?word={0}",
]
RARE_USES, RARE_WORDS, REPEATS = 100, 9, 5


def page_seconds(url: str) -> float:
    """Return the median time of a page whose data the server has in its cache."""
    opener, times = build_opener(ProxyHandler({})), []
    for _ in range(REPEATS + 1):
        began = time.monotonic()
        with opener.open(url) as response:
            response.read()
        times.append(time.monotonic() - began)
    return statistics.median(times[1:])


def page_costs(address: str, commonest: str, rare: list[str]) -> list[list[str]]:
    rows = []
    for page in PAGES:
        usual = statistics.median(page_seconds(address + page.format(word)) for word in rare)
        most = page_seconds(address + page.format(commonest))
        rows.append([page.format("WORD"), f"{1000 * usual:.0f}", f"{1000 * most:.0f}", f"{most / usual:.1f}"])
    return rows


def browse(address: str, words: list[str], seed: int, until: float) -> list[tuple[str, float]]:
    """Return each request's status, or else its error, and its seconds."""
    rng, opener, outcomes = random.Random(seed), build_opener(ProxyHandler({})), []
    while (began := time.monotonic()) < until:
        try:
            with opener.open(address + rng.choice(ROUTES).format(*rng.sample(words, 2))) as response:
                outcome = str(response.status) if response.read() else "empty"
        except OSError as error:
            outcome = f"{error.code} {error.read()[-200:]!r}" if isinstance(error, HTTPError) else repr(error)
        outcomes.append((outcome, time.monotonic() - began))
    return outcomes


def load(
    address: str, words: list[str], given: argparse.Namespace, midway: Callable[[], object]
) -> list[str]:
    until = time.monotonic() + given.seconds
    with ThreadPoolExecutor(given.clients) as pool:
        clients = [pool.submit(browse, address, words, seed, until) for seed in range(given.clients)]
        time.sleep(given.seconds / 2)
        midway()
    outcomes, times = zip(*(request for client in clients for request in client.result()), strict=True)
    failures = Counter(outcome for outcome in outcomes if outcome != "200")
    waits = (f"{seconds:.2f}" for seconds in (statistics.median(times), max(times)))
    return [f"{len(times):,}", str(dict(failures) or 0), *waits]


def main() -> None:
    parser = new_parser(__doc__, "store")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60)
    given = parse_with_parts(parser, ["pages", "load"])
    parts = given.parts or ["pages", "load"]
    with db.open_store(given.store, create=False) as store:
        words = [quote(word) for word in words_in(store.connection, find_space(store.connection, None).name)]
        nearest = (
            "SELECT word FROM wordstill.space_word WHERE space_id = %s AND word ~ '^[a-z]+$' "
            "ORDER BY abs(frequency - %s), md5(word) LIMIT %s"
        )
        rare = column(store.connection, nearest, [find_space(store.connection).id, RARE_USES, RARE_WORDS])

    def restart() -> None:
        db.stop(given.store)
        db.start(given.store)

    command = [
        Path(sys.executable).with_name("query"),
        "serve",
        "--port=0",
        "--no-token",
        "--db",
        given.store,
    ]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            (address,) = re.findall(r"http://\S+", server.stderr.readline())
            if "pages" in parts:
                costs = page_costs(address, words[0], rare)
                print_table(["page", f"ms at {RARE_USES} uses", f"ms for {words[0]}", "ratio"], costs)
            if "load" in parts:
                rows = [
                    ["undisturbed", *load(address, words, given, lambda: None)],
                    ["PostgreSQL restarted midway", *load(address, words, given, restart)],
                ]
                print_table(
                    [f"{given.clients} clients", "requests", "failed", "median seconds", "longest"], rows
                )
        finally:
            server.terminate()
    print(machine())


if __name__ == "__main__":
    main()
