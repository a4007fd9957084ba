import re

import pytest
from fastapi.testclient import TestClient

from wordstill import db, query


@pytest.fixture
def serve(store, url, monkeypatch, capsys):
    """Run `query.serve` in this process, and return a client and the query of the printed address."""
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    apps = []
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: apps.append(server.config.app))
    monkeypatch.delenv("WORDSTILL_TOKEN", raising=False)

    def start(**options):
        query.serve(url, port=0, **options)
        printed = re.search(r"http://127.0.0.1:\d+/(\S*)", capsys.readouterr().err)[1]
        return TestClient(apps[-1], base_url="http://localhost:8000", follow_redirects=False), printed

    yield start
    for app in apps:
        app.state.readers.close()


def test_every_route_needs_the_token(serve, store):
    client, printed = serve()
    assert len(printed) > 40 and printed != serve()[1]
    routes = [(verb, path) for path, verbs in client.app.openapi()["paths"].items() for verb in verbs]
    routes += [("get", path) for path in ("/", "/word", "/review", "/api", "/api/openapi.json", "/nothing")]
    wrong = [
        {},
        {"Authorization": "Bearer"},
        {"Authorization": b"Bearer \xe9"},
        {"Cookie": "wordstill-8000=x"},
    ]
    for verb, path in routes:
        for headers in wrong:
            answer = client.request(verb, f"{path}?word=elm&token=", headers=headers)
            assert answer.status_code == 401 and "toy" not in answer.text, path
    assert len(routes) > 25 and client.get("/static/explorer.css").is_success


def test_the_token_is_taken_from_the_address_a_cookie_or_a_header(serve, caplog):
    caplog.set_level("INFO", "wordstill")
    client, printed = serve(token="a+b&c/d")
    asked = "/api/neighbours?word=elm"
    assert client.get(asked, headers={"Authorization": "bearer a+b&c/d"}).is_success
    assert client.get(f"{asked}&{printed[1:]}").is_success and not client.cookies
    moved = client.get(f"/word{printed}&word=sea%20elm")
    assert (moved.status_code, moved.headers["location"]) == (303, "./word?word=sea+elm")
    assert "HttpOnly" in moved.headers["set-cookie"] and moved.headers["referrer-policy"] == "no-referrer"
    assert client.get(asked).is_success and "token" not in caplog.text


def test_a_token_from_the_environment_is_not_printed(serve, monkeypatch):
    monkeypatch.setenv("WORDSTILL_TOKEN", "sesame\n")
    client, printed = serve()
    assert (printed, client.get("/").status_code, client.get("/?token=sesame").status_code) == ("", 401, 303)
    assert serve(token="other")[1] == "?token=other"
    assert serve(no_token=True)[0].get("/").is_success


@pytest.mark.parametrize("options", [{"token": ""}, {"token": "a b"}, {"token": "a", "no_token": True}])
def test_a_token_that_cannot_work_is_refused(options):
    with pytest.raises(db.InputError, match="token"):
        query.serve(port=0, **options)


def test_one_string_is_one_host(serve):
    client, _ = serve(allow_hosts="a.example", no_token=True)
    answers = [client.get("/api/openapi.json", headers={"host": name}) for name in ("a.example", "a")]
    assert [answer.is_success for answer in answers] == [True, False]


def test_the_messages_of_requests_are_not_logged(store, url, monkeypatch, caplog):
    def export(server, sockets):
        with TestClient(server.config.app, base_url="http://localhost") as client:
            assert "/ 'elm'" in client.get("/api/export").headers["export-notes"]

    db.add_space(store, "toy", {"elm": [1, 0], "c++": [1, 1]})
    monkeypatch.setattr("uvicorn.Server.run", export)
    query.serve(url, port=0, no_token=True)
    assert "elm" not in caplog.text
    query.synonyms(store)
    assert "elm" in caplog.text
