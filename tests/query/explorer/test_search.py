"""The search index from Python, the commands, the API and the page. The store has no other space."""

import csv
import html
import json
import re
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from templates import template

from support import invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.connection import rows
from wordstill.query.explorer.app import create_app

TRAP = "A 🦦 hid <b>[red]milk</b> & cheese in the 🦦 refrigerator."
DOCUMENTS = {
    "=<i>café</i> & #1": ["Our shop has moved.", TRAP],
    "1": ["The storm door is white."],
    "2": ["Every storm door needs a closer."],
    "3": ["The kitchen has a storm door."],
} | {f"filler {number}": invented_sentences(2, number) for number in range(20)}
ODD_ID = next(iter(DOCUMENTS))


@template
def indexed(store, tiny_model):
    load(store, DOCUMENTS)
    distil.index(store, model=tiny_model())
    return store


@pytest.fixture
def client(url):
    with TestClient(create_app(url), base_url="http://localhost") as opened:
        yield opened


def ids(found):
    return {row["document_id"] for row in found}


def test_python_and_the_api_give_the_rows_of_sql(indexed, client):
    for name, key, text in [
        ("search", "text", "storm dor"),
        ("similar_documents", "document_id", "2"),
        ("suggest", "text", "sto"),
    ]:
        expected = rows(indexed.connection, f"SELECT * FROM wordstill.{name}(%s, 2)", [text])
        assert len(expected) == 2
        assert getattr(query, name)(indexed, text, 2) == expected
        assert getattr(query, name)(indexed, f"\0{text}\ud800", 2, corpus="toy") == expected
        assert client.get(f"/api/{name.replace('_', '-')}", params={key: text, "limit": 2}).json() == expected
    assert ids(client.get("/api/search?text=door&among=1&among=3").json()) == {"1", "3"}
    assert client.get("/api/similar-documents?document_id=%00none").status_code == 404


def test_ids_may_be_numbers_or_spelt_as_the_source_had_them(indexed):
    decomposed = ODD_ID.replace("é", "e\u0301")
    assert ids(query.search(indexed, "door", among=iter([1, "2\0", decomposed]))) == {"1", "2", ODD_ID}
    assert query.search(indexed, "door", among=[]) == []
    assert query.similar_documents(indexed, 2) == query.similar_documents(indexed, "2")
    assert query.similar_documents(indexed, decomposed, 0) == []


def test_wrong_calls_name_their_cause(indexed):
    for k in (-1, 1001, 10**30, None, "ten"):
        with pytest.raises(db.InputError, match="another -k"):
            query.search(indexed, "door", k)
    with pytest.raises(db.InputError, match="list of document ids"):
        query.search(indexed, "door", among="12")
    with pytest.raises(db.NotFound, match="No corpus is named 'none'"):
        query.suggest(indexed, "door", corpus="none")
    load(indexed, {"new": ["A kettle boils."]})
    for missing in ("none", "new"):
        with pytest.raises(db.NotFound, match=f"(?s)id '{missing}'.*distil index --corpus toy"):
            query.similar_documents(indexed, missing)


def test_without_an_index_its_command_is_named(store, client):
    assert "no corpus yet" in client.get("/search").text
    load(store, ["An otter swam."], "my notes")
    with store.connection.transaction():  # The caller's transaction outlives the errors.
        for look_up in (query.search, query.similar_documents, query.suggest):
            with pytest.raises(db.NotFound, match="distil index --corpus 'my notes'"):
                look_up(store, "otter")
    assert "<pre>distil index --corpus 'my notes' --db" in html.unescape(client.get("/search").text)
    assert client.get("/api/search?text=otter").status_code == 404


def test_the_commands(indexed, cli, write):
    among = write("ids.csv", "\ufeffid,note\r\n1,a\r\n2,b\r\n3,c\r\n")
    shown = cli("query", "search", "door", "-white", "-kitchen", "-k5", "--among", among, "--format", "json")
    assert json.loads(shown.stdout) == query.search(indexed, "door", among=["2"])
    shown = cli("query", "search", "milk", "-k", "1", "--among", write("id.txt", ODD_ID))
    assert ODD_ID in shown.stdout and TRAP in shown.stdout
    listed = csv.DictReader(cli("query", "similar-documents", "2", "--format", "csv").stdout.splitlines())
    assert [list(row) for row in listed] == [list(row) for row in query.similar_documents(indexed, 2)]
    assert "storm door" in cli("query", "suggest", "storm", "d").stdout


def test_a_search_imports_no_heavy_library(indexed, url):
    script = f"""
import sys
from wordstill.query.cli import app
for command in ["search door", "similar-documents 1", "suggest sto"]:
    app([*command.split(), "--db", {url!r}], standalone_mode=False)
print(sorted({{"torch", "numpy", "sqlalchemy"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "[]"


def test_the_page_needs_no_script_and_its_links_lead_on(indexed, client):
    page = client.get("/search", params={"text": '"milk" refrigirator'}).text
    (snippet,) = re.findall(r'<p dir="auto">(.*)</p>', page)
    assert re.findall(r"<mark.*?>(.*?)</mark>", snippet) == ["milk", "refrigerator"]
    assert html.unescape(re.sub("<.*?>", "", snippet)) == TRAP and "<i>" not in page
    assert re.search(r"Has (milk, refrigerator|refrigerator, milk).*from words.*from meaning", page, re.S)
    document, similar = map(html.unescape, re.findall(r'href="((?:document\?|search\?like).*?)"', page))
    assert f'id="cited" class="own">{TRAP}<' in html.unescape(client.get(document).text)
    assert similar in html.unescape(client.get(document).text)
    page = client.get(similar).text
    more = html.unescape(re.search(r'href="([^"]*)">More results', page)[1])
    assert (page.count("<article"), client.get(more).text.count("<article")) == (20, len(DOCUMENTS) - 1)
    assert "No document was found" in client.get("/search?text=qqxzjv%00").text
    for other in ("/", "/store", "/space", "/word?word=storm", "/concordance?word=door", "/review"):
        assert client.get(other).status_code == 200, other


def test_results_come_as_one_types_and_a_late_answer_is_dropped(indexed, explorer):
    page, held = explorer.start().visit("search"), []
    page.route(re.compile(r"text=milk&"), lambda route: held.append(route))
    with page.expect_request(re.compile("text=milk&")):
        page.keyboard.type("milk")
    with page.expect_event("requestfailed"):  # The next key aborts it.
        page.get_by_role("searchbox", name="Search").fill('"storm" d')
    expect(page.locator("article")).to_have_count(3)
    assert page.url.endswith("search?space=toy.search&text=%22storm%22+d&corpus=toy")
    page.get_by_role("list", name="Completions").get_by_role("link").first.click()
    expect(page.get_by_role("searchbox", name="Search")).to_have_value('"storm" door')
    expect(page.locator("article mark")).to_have_count(6)
