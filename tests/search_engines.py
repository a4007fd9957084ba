"""Start real Lucene and real Meilisearch, and search a few documents with them.

`python tests/search_engines.py` downloads Meilisearch from conda-forge. Lucene comes from Debian's
liblucene8-java, and needs a JDK.
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from wordstill.db.server import binaries

JARS = [
    jar
    for name in ("core", "analyzers-common")
    for jar in Path("/usr/share/java").glob(f"lucene-{name}-8*.jar")
]
MEILISEARCH = binaries.Bundle("Meilisearch", "meilisearch-1.5", ["meilisearch 1.5.*"], "put it on the PATH.")

# The token filters of Solr's stock field types text_general and text_en, and of the set-ups in export.md.
SOLR_GENERAL = "solr lowercase"
SOLR_ENGLISH = "solr stop lowercase englishPossessive porterStem"
SOLR_WEIGHTED = "lowercase solr delimitedBoost stop snowballPorter"
ELASTIC = "lowercase elastic stop snowballPorter"
ELASTIC_STOPS_FIRST = "lowercase stop elastic snowballPorter"


class LuceneError(Exception):
    """Lucene threw an exception."""


class Lucene:
    """Speaks to SearchEngine.java."""

    def __init__(self, process, folder):
        self._process, self.folder = process, folder

    def _ask(self, *request):
        print(*request, sep="\t", file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer or answer.startswith("!"):
            raise LuceneError(answer or "Java has stopped.")
        return [part for part in answer.removesuffix("\n").split("\t") if part]

    def tokens(self, text):
        return tuple(self._ask("tokens", text))

    def load(self, documents, rules, chain):
        """Index a list of texts, or a mapping from ids to texts."""
        self._documents = list(documents)
        documents = documents.values() if isinstance(documents, dict) else documents
        (self.folder / "documents.txt").write_text("".join(f"{line}\n" for line in documents), "utf-8")
        (self.folder / "rules.txt").write_text(rules, "utf-8")
        self._ask("index", self.folder, chain)

    def search(self, text, *, quoted_in=None, slop=0):
        """Map each document that is found to its score. `quoted_in` is the field to search for a phrase."""
        request = ("phrase", text, quoted_in, slop) if quoted_in else ("search", text)
        hits = map(str.split, self._ask(*request))
        return {self._documents[int(number)]: float(score) for number, score in hits}


class Meilisearch:
    """Keeps one index, whose settings are the defaults but for its synonyms."""

    def __init__(self, client):
        self._client = client

    def _change(self, method, route, body=None):
        task = self._client.request(method, f"/indexes/test/{route}", json=body).raise_for_status().json()
        while (done := self._client.get(f"/tasks/{task['taskUid']}").json())["finishedAt"] is None:
            time.sleep(0.02)
        assert done["status"] == "succeeded", done

    def load(self, documents, rules):
        self._change("PUT", "settings/synonyms", rules)
        self._change("DELETE", "documents")
        self._change("POST", "documents", [{"id": f"d{n}", "text": text} for n, text in enumerate(documents)])

    def search(self, text):
        """Return the documents that match every word. The final space keeps the last from being a prefix."""
        asked = {"q": f"{text} ", "limit": 1000, "matchingStrategy": "all"}
        found = self._client.post("/indexes/test/search", json=asked).raise_for_status().json()
        return {hit["text"] for hit in found["hits"]}

    def best(self, text, count):
        """Return the places of the best documents, by the default settings."""
        asked = {"q": text, "limit": count, "attributesToSearchOn": ["text"]}
        found = self._client.post("/indexes/test/search", json=asked).raise_for_status().json()
        return [int(hit["id"][1:]) for hit in found["hits"]]


def has_lucene():
    return bool(shutil.which("javac")) and len(JARS) == 2


def meilisearch_program():
    """Return the path of Meilisearch, or None if it is neither on the PATH nor downloaded."""
    downloaded = MEILISEARCH.prefix / "bin"
    return shutil.which("meilisearch", path=os.pathsep.join([str(downloaded), os.environ["PATH"]]))


@contextmanager
def running_lucene(folder):
    quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    source = Path(__file__).with_name("SearchEngine.java")
    command = ["java", *quick_start, "-cp", os.pathsep.join(map(str, JARS)), source]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        yield Lucene(process, folder)


@contextmanager
def running_meilisearch(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [meilisearch_program(), "--http-addr", address, "--no-analytics", "--log-level", "ERROR"]
    with (
        subprocess.Popen(
            command, cwd=folder, env={}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process,
        httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as client,
    ):
        try:
            while not _answers(client):
                assert process.poll() is None, "Meilisearch did not start."
                time.sleep(0.05)
            yield Meilisearch(client)
        finally:
            process.kill()


def _answers(client):
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False


if __name__ == "__main__":
    print(meilisearch_program() or MEILISEARCH.program("meilisearch"))
