import html
import re
import socket
from urllib.parse import urlencode

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from templates import template

from support import NOUNS, ROOT, all_answers, column, load
from wordstill import db, distil, ingest, query
from wordstill.ingest.terms.matching import spelling_of
from wordstill.query.explorer import readers
from wordstill.query.explorer.app import create_app
from wordstill.query.review.files import read_verdicts, verdict_lines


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
    assert get("senses", word="otter") == query.senses(filled, "otter")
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


@template
def one_sentence(store):
    load(store, ["An otter swam."])
    distil.baseline(store, "counts")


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
        ("evaluations?space=none", 404, "No space is named"),
        ("concordance?word=otter&sort=up", 422, "sort"),
        ("export?format=solr-weighted", 400, "not judged"),
        ("nothing", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_request_gets_its_cause(one_sentence, client, address, status, message):
    answer = client.get(f"/api/{address}")
    assert answer.status_code == status and re.search(message, answer.json()["error"])


def test_the_description_lists_every_route_and_nothing_comes_from_elsewhere(client):
    described, manual = (
        client.get("/api/openapi.json").json(),
        (ROOT / "docs/reference/explorer.md").read_text(),
    )
    assert (
        len(described["paths"]) == 33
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
    assert '<mark class="own">otter</mark>' in client.get("/word?word=otter.").text
    distil.baseline(store, "counts", name="main", words=["otter", "heron"])
    page = client.get("/word?word=beaver")
    assert page.status_code == 200 and "<pre>distil add beaver --space main --db " in page.text
    assert '<mark class="own">beaver</mark>' in page.text
    assert '<option value="main" selected>' in client.get("/word?word=otter&space=none").text
    assert 'href="word?word=otter&amp;space=main"' in client.get("/word?word=oter").text


def test_an_accepted_word_that_the_space_lacks_has_a_page(filled, client, write):
    query.load_verdicts(filled, accept=write("yes.txt", "K8s, otter\namber, otter"))
    for word in ("K8s", "amber"):  # The corpus has the second.
        page = client.get("/word", params={"word": word, "sentences": True})
        assert page.status_code == 200 and 'href="word?word=otter' in page.text.partition('id="entry"')[2]
        assert ("In the corpus" in page.text) == (word == "amber")


def test_every_kind_of_space_has_its_pages(filled, client):
    distil.fuse(filled, ["main", "counted"], name="fused")
    pages = [
        "",
        "word?word=otter&sentences=true",
        "evidence?word=otter&neighbour=otter",
        "sources?word=otter",
        "space?",
        "store?",
        "review?",
        "concepts?",
        "api/proposals?kind=parents",
        "verdicts?",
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


TERMS = st.text("ab →•)(,;|\\\"'`=>#+@-.<é\t1", min_size=1, max_size=6).map(spelling_of).filter(
    bool
) | st.sampled_from(["word", "synonym", "sep=;", "0.5", "1.", "2) a", "a -> b", "a # b", "decided_at"])


@given(st.sets(st.tuples(TERMS, TERMS).filter(lambda pair: pair[0] != pair[1])), st.sets(TERMS))
def test_written_verdicts_are_read_back_and_hold_no_formula(tmp_path_factory, pairs, words):
    (path := tmp_path_factory.getbasetemp() / "verdicts.txt").write_text(
        text := "".join(verdict_lines(pairs, words))
    )
    assert {one[:2] for one in read_verdicts(path)} == pairs | {(word, "") for word in words}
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


DECISION = [{"word": "elm", "neighbour": "ash", "verdict": "accept"}]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Origin": "https://behind.proxy.test", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost:8001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:8001", "Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_the_explorers_own_origin_may_write(store, client, headers, status):
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    assert client.post("/api/verdicts", json=DECISION, headers=headers).status_code == status
    assert len(query.verdicts(store)) == (status == 200)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, None),
        ({"allow_hosts": ["a.example"]}, None),
        ({"no_token": True}, None),
        ({"no_token": True, "allow_hosts": ["localhost"]}, "without --allow-writes"),
        ({"no_token": True, "allow_hosts": ["a.example"], "allow_writes": True}, None),
        ({"read_only": True}, "with --read-only"),
        ({"as_reader": True}, "role may only read"),
    ],
)
def test_writing_is_on_only_where_it_is_safe_or_asked_for(store, url, reader, monkeypatch, options, reason):
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    apps, options = [], dict(options)
    monkeypatch.setenv("WORDSTILL_TOKEN", "sesame")
    headers = {} if options.get("no_token") else {"Authorization": "Bearer sesame"}
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: apps.append(server.config.app))
    query.serve(reader.url if options.pop("as_reader", False) else url, port=0, **options)
    with TestClient(apps[0], base_url="http://localhost", headers=headers) as client:
        answer, page = client.post("/api/verdicts", json=DECISION), client.get("/review").text
    assert (answer.status_code, len(query.verdicts(store))) == ((403, 0) if reason else (200, 1))
    assert (reason in page and reason in answer.text) if reason else "No verdicts can" not in page


def test_a_command_on_a_page_shows_no_password(store, url):
    db.add_space(store, "my toy", {"elm": [1, 0], "ash": [1, 1]})
    with TestClient(create_app(f"{url}&password=hunter2", None, why_no_writes="it is off.")) as client:
        page = html.unescape(client.get("/review").text)
    assert "synonyms.txt --space 'my toy' --db 'postgresql://" in page and "hunter2" not in page


def test_the_home_page_has_key_terms_and_a_document_its_paragraphs(store, client, write):
    text = "The otter is a good thing. People like the otter.\n\nIt is good that the otter is here today.\n"
    ingest.ingest_text(store, write("otters.txt", text), language="en")
    distil.baseline(store, "counts", words=["good", "people", "otter"])
    assert re.findall(r'dir="auto">(\w+)</a>', client.get("/").text)[0] == "otter"
    page = client.get(f"/document?sentence_id={query.mentions(store, 'today')[0]['sentence_id']}").text
    assert [part.count(".") for part in re.findall(r'<p class="sentence-kind">(.*?)</p>', page, re.S)] == [
        2,
        1,
    ]


def test_a_judged_word_is_grouped_by_relation_and_its_expansions_find_sentences(store, client, tiny_tagger):
    uses = [
        f"We saw the {word} by the {noun} on that day."
        for word in ("WAL", "colour", "color")
        for noun in NOUNS
    ]
    load(store, [*uses, "Every change goes to the write-ahead log (WAL) before the page."])
    distil.baseline(store, "counts", min_count=2, include=["write-ahead log"])
    distil.judge(store, pairs=0)
    page = client.get("/word?word=wal").text
    assert re.search(
        r">WAL</h1>.*<i>[a-z ]+</i>.*short for .*write-ahead log.*<h3>abbreviation</h3>", page, re.S
    )
    assert "color" in [row["expansion"] for row in client.get("/api/finds?text=colours").json()]


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "another --port" in cli("query", "serve", "--port", taken.getsockname()[1], succeeds=False).stderr
        )


def test_a_slip_in_a_concordances_filter_keeps_the_form(filled, client):
    page = client.get("/concordance?word=otter&containing=herron")
    assert page.status_code == 404 and 'value="herron"' in page.text and "&#39;herron&#39;" in page.text
