from fastapi.testclient import TestClient

from wordstill import query
from wordstill.query.explorer.app import create_app


def answered(app):
    """Return the host names, of a whole one and its first letter, that the app answers to in process."""
    with TestClient(app) as client:
        return [
            name
            for name in ("a.example", "a")
            if client.get("/api/openapi.json", headers={"host": name}).is_success
        ]


def test_an_app_takes_one_string_as_one_host(store, url):
    assert answered(create_app(url, "a.example")) == ["a.example"]


def test_serve_takes_one_string_as_one_host(store, url, monkeypatch):
    apps = []
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: apps.append(server.config.app))
    query.serve(url, port=0, allow_hosts="a.example")
    assert answered(apps[0]) == ["a.example"]
