import re
import socket
from urllib.parse import urlencode

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, all_answers, column, load
from wordstill import db, distil, ingest, query
from wordstill.ingest.words.terms import spelling_of
from wordstill.query.explorer import readers
from wordstill.query.explorer.app import create_app
from wordstill.query.exports.verdicts import read_verdicts, verdict_lines


@pytest.fixture
def client(url):
    with TestClient(create_app(url), base_url="http://localhost:8000") as opened:
        yield opened


def test_the_api_gives_the_answers_of_the_commands(filled, client):
    def get(route, **parameters):
        answer = client.get(f"/api/{route}", params=parameters)
        assert answer.status_code == 200, answer.text
        return answer.json()

    before, entry = all_answers(filled), query.thesaurus(filled, "otter", 7)
    assert get("neighbours", word="OTTER", limit=4, offset=3) == entry[3:]
    assert get("compare", word="otter", first="main", second="counted") == query.compare(
        filled, "otter", "main", "counted"
    )
    assert get("collocates", word="otter") == query.collocates(filled, "otter")
    assert (get("complete", prefix="O"), get("complete", prefix="%")) == (query.complete(filled, "o"), [])
    assert sorted(get("complete", prefix="o")) == ["orchard", "otter"]
    assert [row["word"] for row in get("map", word="otter", limit=7)] == [
        "otter",
        *(row["neighbour"] for row in entry),
    ]
    assert [row["space"] for row in get("spaces")] == ["counted", "main", "odd <u>"]
    assert get("corpora")[0]["sentences"] == 143 and get("evaluations") == []
    sources, pairs = get("sources", word="otter", limit=200), get("evidence", word="otter", neighbour="heron")
    assert {
        row["sentence"][row["start"] : row["end"]] for row in sources + get("mentions", word="otter")
    } == {"otter"}
    best = """SELECT max(1 - (a.embedding <=> b.embedding))
              FROM wordstill.token_vectors AS a, wordstill.token_vectors AS b
              WHERE (a.word, b.word) = ('otter', 'heron') AND a.sentence <> b.sentence"""
    assert pairs[0]["similarity"] == pytest.approx(column(filled, best)[0], abs=1e-5)
    assert [pair["similarity"] for pair in pairs] == sorted(
        (pair["similarity"] for pair in pairs), reverse=True
    )
    cited = pairs[0]["neighbour_mention"]
    assert cited["sentence"][cited["start"] : cited["end"]] == "heron"
    document = get("document", sentence_id=cited["sentence_id"], limit=10)
    assert document["title"] == cited["source"] and cited["sentence"] in [
        row["sentence"] for row in document["sentences"]
    ]
    assert all_answers(filled) == before


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("neighbours?word=oter", 404, "Near spellings: otter"),
        ("neighbours?word=otter&space=none", 404, "No space is named"),
        ("neighbours?word=%00&space=%00", 404, "word is empty"),
        ("neighbours?word=otter&limit=201", 422, "limit.*200"),
        ("neighbours?word=otter&offset=-1", 422, "offset"),
        ("neighbours?word=" + "x" * 5000, 422, "word"),
        ("document?sentence_id=7", 404, "erased"),
        ("document?sentence_id=" + "9" * 30, 422, "sentence_id"),
        ("senses?word=otter", 404, "--strategy topic"),
        ("nothing", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_request_gets_its_cause(store, client, address, status, message):
    load(store, ["An otter swam."])
    distil.baseline(store, "counts")
    answer = client.get(f"/api/{address}")
    assert answer.status_code == status and re.search(message, answer.json()["error"])


def test_the_description_lists_every_route_and_nothing_comes_from_elsewhere(client):
    described, manual = client.get("/api/openapi.json").json(), (ROOT / "docs/explorer.md").read_text()
    assert (
        len(described["paths"]) == 16
        and [path for path in described["paths"] if f" {path}`" not in manual] == []
    )
    assert client.get("/docs").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost", 200), ("127.0.0.1:9", 200), ("[::1]:8000", 200), ("LOCALHOST:1", 200)]
    + [(host, 400) for host in ("example.test", "localhost.example.test", "example.test@localhost", "[", "")],
)
def test_unexpected_host_names_are_refused(client, host, status):
    assert client.get("/api/spaces", headers={"Host": host}).status_code == status


def test_an_empty_store_and_an_unknown_word_say_what_to_do(store, client):
    assert "ingest wikipedia" in client.get("/").text
    assert all(client.get(page).status_code == 200 for page in ("/store", "/compare", "/verdicts", "/api"))
    assert "distil run" in client.get("/word?word=otter").text
    load(store, ["An otter swam by a heron and a beaver."])
    assert "ingest wikipedia" not in client.get("/").text and "distil run" in client.get("/").text
    distil.baseline(store, "counts", name="main", words=["otter", "heron"])
    assert "<pre>distil add beaver --space main</pre>" in client.get("/word?word=beaver").text
    assert 'href="word?word=otter&amp;space=main"' in client.get("/word?word=oter").text


def test_every_kind_of_space_has_its_pages(filled, client):
    distil.fuse(filled, ["main", "counted"], name="fused")
    pages = [
        "",
        "word?word=otter",
        "evidence?word=otter&neighbour=otter",
        "sources?word=otter",
        "space?",
        "store?",
    ]
    for erased in (False, True):
        for space in ("main", "counted", "fused", "odd <u>"):
            for page in pages:
                address = f"/{page or '?'}&{urlencode({'space': space})}"
                assert client.get(address).status_code == 200, (address, erased)
        if not erased:
            ingest.remove_corpus(filled, "toy")


def test_lost_connections_and_slow_statements(store, url, client, monkeypatch):
    assert client.get("/api/spaces").json() == []
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    assert column(
        store, f"SELECT pg_terminate_backend(pid, 5000) {others} AND backend_type = 'client backend'"
    ) == [True]
    monkeypatch.setattr(readers, "STATEMENT_SECONDS", 1)
    assert client.get("/api/spaces").json() == []
    with store.connection.transaction():
        store.connection.execute("LOCK wordstill.space")
        answer = client.get("/api/spaces")
    assert answer.status_code == 503 and "over 1 s" in answer.json()["error"]
    with pytest.raises(db.StoreError, match="read-only"):
        client.app.state.readers.ask(lambda own: own.connection.execute("DELETE FROM wordstill.space"))


TERMS = st.text("ab ,;|\\\"'`=>#+@-.<é\t1", min_size=1, max_size=6).map(spelling_of).filter(
    bool
) | st.sampled_from(["word", "synonym", "sep=;", "0.5"])


@given(st.sets(st.tuples(TERMS, TERMS).filter(lambda pair: pair[0] != pair[1])), st.sets(TERMS))
def test_written_verdicts_are_read_back_and_hold_no_formula(tmp_path_factory, pairs, words):
    (path := tmp_path_factory.getbasetemp() / "verdicts.txt").write_text(
        text := "".join(verdict_lines(pairs, words))
    )
    assert (set((found := read_verdicts(path)).pairs), set(found.words)) == (pairs, words)
    assert not re.search(r"(?:^|, |=> )[=+@-]", re.sub(r"\\.", "x", text), re.MULTILINE)


def test_verdict_files_that_cannot_be_loaded(client):
    def read(content):
        return client.post("/api/verdicts/read?name=mine.csv", content=content)

    assert read("\ufeffword;synonym\r\nCar;auto\r\n".encode()).json()["pairs"] == [
        ["car", "auto"],
        ["auto", "car"],
    ]
    assert "line 1 of mine.csv" in read(b"car =>").json()["error"]
    assert read(b"a" * 5_000_001).status_code == 413


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "another --port" in cli("query", "serve", "--port", taken.getsockname()[1], succeeds=False).stderr
        )
