"""Time everything that users call, and list the slowest first. Then let clients browse the explorer.

Run: python benchmarks/interfaces.py STORE [PART...] [--clients N] [--seconds N] [--seed N]
STORE is an embedded store with a default space. Searches are left out unless it has an index. Each look-up is
timed for the commonest word, and for words of about 100 uses that the seed draws.
"""

import io
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

from fastapi.openapi.utils import get_flat_params  # type: ignore[attr-defined]
from fastapi.routing import APIRoute
from setting import machine, new_parser, print_table, run_parts, seconds

from wordstill import db, query
from wordstill.db.connection import Row, rows
from wordstill.db.spaces import find_space, words_in
from wordstill.query.explorer import api, app, pages  # noqa: F401 (the application adds the routes)

COMMANDS = """
    thesaurus {word}; thesaurus {word} --why; thesaurus {word} --min-frequency 1000; neighbours {word}
    neighbours {word} -k 200; expand {word}; similarity {word} {other}; analogy {word} {other} {neighbour}
    compare {word} --space {space} --space {space}.counts; mentions {word}; concordance {word}
    concordance {word} --sort left; contrast {word} {other}; senses {word}; concepts {concept}; search {word}
    suggest {word}; similar-documents {document_id}; plot neighbours {word}; spaces; verdicts; concepts; terms
    collocates {word}
"""
FUNCTIONS = """
    neighbours({word}); neighbours({word}, 200); word_of({word}); expansions({word}); expand({word})
    websearch({word}); embed({word}); search({word}); suggest({word}); similar_documents({document_id})
    concordance({word}); collocates({word}); contrast({word}, {other}); words WHERE word = {word}
    thesaurus WHERE space = {space} AND word = {word}; selections WHERE space = {space} AND word = {word}
    word_vectors WHERE space = {space} AND word = {word}; concepts WHERE space = {space} AND label = {concept}
"""
# The rows of each kind of export. Those of a thesaurus are repeated for each form, as in the file.
EXPORTED = {
    "vectors": """
        SELECT form, embedding FROM wordstill.word_vectors JOIN pg_temp.forms USING (word)
        WHERE space = %s""",
    "thesaurus": """
        SELECT form, rank, neighbour, score, relation, confidence
        FROM wordstill.thesaurus JOIN pg_temp.forms USING (word) WHERE space = %s AND rank <= 10""",
    "synonyms": """
        SELECT word, neighbour FROM wordstill.thesaurus
        WHERE space = %s AND relation IN ('synonym', 'variant', 'abbreviation') AND confidence >= 0.5""",
    "concepts": """
        SELECT * FROM wordstill.concepts LEFT JOIN wordstill.concept_links USING (space, concept_id)
        WHERE space = %s""",
    "weighted": """
        SELECT found.* FROM wordstill.word_vectors, wordstill.expansions(word, space) AS found
        WHERE space = %s""",
}
FORMS = """
    CREATE TEMP TABLE forms AS SELECT word, word AS form FROM wordstill.space_word WHERE space_id = %(space)s
    UNION SELECT word, alias FROM wordstill.space_alias WHERE space_id = %(space)s AND is_listed
"""
INPUTS = """
    SELECT listed.word, neighbour, coalesce(lead(listed.word) OVER (), neighbour) AS other, space,
           sentence_id, document_id, (SELECT min(label) FROM wordstill.concepts) AS concept
    FROM (
        (SELECT word FROM wordstill.space_word WHERE space_id = %(space)s ORDER BY frequency DESC LIMIT 1)
        UNION ALL
        (SELECT word FROM wordstill.space_word WHERE space_id = %(space)s AND frequency BETWEEN 80 AND 120
         ORDER BY md5(word || %(seed)s::text) LIMIT 3)
    ) AS listed, wordstill.spaces, wordstill.neighbours(word, 1), wordstill.concordance(word, 1)
    JOIN wordstill.sentences USING (sentence_id)
    WHERE is_default
"""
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

SEARCHES = r"\b(search|suggest|similar.documents)\b"

Call = Callable[[Row], object]


def listed(text: str) -> list[str]:
    return re.split(r"; |\n +", text.strip())


def print_times(store: db.Store, calls: dict[str, Call], seed: int) -> None:
    """Print each call's time after one to warm up, and the worse word's ratio to the first call."""
    times, inputs = (
        {},
        rows(store.connection, INPUTS, {"space": find_space(store.connection).id, "seed": seed}),
    )
    if not rows(store.connection, "TABLE wordstill.search_index"):
        calls = {name: call for name, call in calls.items() if not re.search(SEARCHES, name)}
    for name, call in calls.items():
        _, commonest, *others = (seconds(partial(call, given)) for given in [inputs[0], *inputs])
        times[name] = statistics.median(others), commonest
    first = next(iter(times))
    table = [
        [f"`{name}`", *(f"{1000 * one:,.0f}" for one in own), f"{max(own) / max(times[first]):.1f}"]
        for name, own in sorted(times.items(), key=lambda item: -max(item[1]))
    ]
    print_table(["call", "ms at 100 uses", f"ms for {inputs[0]['word']}", f"over `{first}`"], table)


def command_line(folder: Path, *arguments: str) -> list[str]:
    return [str(Path(sys.executable).with_name("query")), *arguments, "--db", str(folder.resolve())]


def commands(store: db.Store, folder: Path, seed: int) -> None:
    def run(line: str, given: Row) -> None:
        arguments = [part.format(**given) for part in shlex.split(line)]
        subprocess.run(command_line(folder, *arguments), cwd=scratch, check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as scratch:
        print_times(store, {line: partial(run, line) for line in listed(COMMANDS)}, seed)


def functions(store: db.Store, seed: int) -> None:
    def run(call: str, given: Row) -> None:
        rows(store.connection, "SELECT * FROM wordstill." + re.sub(r"{(\w+)}", r"%(\1)s", call), given)

    print_times(store, {call: partial(run, call) for call in listed(FUNCTIONS)}, seed)


def routes(store: db.Store, folder: Path, seed: int) -> None:
    """Time every page and route that reads, with those of its parameters that there is an input for."""

    def fetch(route: APIRoute, given: Row) -> None:
        given = given | dict.fromkeys(["text", "prefix", "first"], given["word"]) | {"second": given["other"]}
        if "compare" in route.path:
            given |= {"first": given["space"], "second": given["space"] + ".counts"}
        names = given.keys() & {one.name for one in get_flat_params(route.dependant)}
        try:
            opener.open(f"{address}{route.path[1:]}?{urlencode({n: given[n] for n in names})}").read()
        except HTTPError as error:  # A rare word may have no sources, and saying so takes time too.
            print(route.path, error.code, error.read()[:200], file=sys.stderr)

    served = [one for one in api.router.routes + pages.router.routes if isinstance(one, APIRoute)]
    served.sort(key=lambda route: route.path != "/api/neighbours")
    opener = build_opener(ProxyHandler({}))
    with explorer(folder) as address:
        calls: dict[str, Call] = {one.path: partial(fetch, one) for one in served if one.methods == {"GET"}}
        print_times(store, calls, seed)


def exports(store: db.Store) -> None:
    """Time each format beside a COPY of its rows: read from the views, and ready in a table."""

    def copy(table: str) -> None:
        with connection.cursor().copy(f"COPY {table} TO STDOUT (FORMAT csv)") as sent:
            io.BytesIO().writelines(sent)

    connection, space, plain, table = store.connection, find_space(store.connection), {}, []
    connection.execute(FORMS, {"space": space.id})
    connection.execute("ANALYZE pg_temp.forms")
    for kind, statement in EXPORTED.items():
        filling = seconds(
            partial(connection.execute, f"CREATE TEMP TABLE {kind} AS {statement}", [space.name])
        )
        copying = seconds(partial(copy, f"pg_temp.{kind}"))
        plain[kind] = filling + copying, copying
    for form in query.ExportFormat:
        if form.spec.kind == "glossary":  # It needs a second, aligned space.
            continue
        with tempfile.TemporaryDirectory() as folder:
            own = seconds(partial(query.export, store, Path(folder, form.usual_name), form=form))
        table.append([own, form, *(own / one for one in plain[form.spec.kind])])
    figures = [[form, *(f"{n:.1f}" for n in (own, *ratios))] for own, form, *ratios in sorted(table)[::-1]]
    print_table(["format", "seconds", "over COPY from the views", "from a table"], figures)


@contextmanager
def explorer(folder: Path) -> Iterator[str]:
    """Serve a store, and yield the address."""
    command = command_line(folder, "serve", "--port=0", "--no-token")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield re.findall(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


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


def load(store: db.Store, folder: Path, clients: int, seconds: int) -> None:
    """Let clients ask without pause, undisturbed and through a restart of PostgreSQL."""

    def run(restart: bool) -> list[str]:
        until = time.monotonic() + seconds
        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(browse, address, words, seed, until) for seed in range(clients)]
            time.sleep(seconds / 2)
            if restart:
                db.stop(folder)
                db.start(folder)
        outcomes, times = zip(*(request for one in running for request in one.result()), strict=True)
        failures = Counter(outcome for outcome in outcomes if outcome != "200")
        waits = (f"{wait:.2f}" for wait in (statistics.median(times), max(times)))
        return [f"{len(times):,}", str(dict(failures) or 0), *waits]

    words = [quote(word) for word in words_in(store.connection, find_space(store.connection).name)]
    with explorer(folder) as address:
        table = [["undisturbed", *run(False)], ["PostgreSQL restarted midway", *run(True)]]
    print_table([f"{clients} clients", "requests", "failed", "median seconds", "longest"], table)


if __name__ == "__main__":
    parser = new_parser(__doc__, "store")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    run_parts(parser, commands, functions, routes, exports, load)
    print(machine())
