import bz2
import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import dump, page, stored_sentences
from wordstill import db, ingest
from wordstill.ingest.files import download

DUMP = bz2.compress(
    dump(page("Ofen", "Der Ofen ist heiß."), page("Bach", "Der Bach ist kalt."), language="de")
)
NAME = "dewiki-20240101-pages-articles-multistream.xml.bz2"
SUMS = f"{hashlib.sha1(DUMP).hexdigest()}  {NAME}\n".encode()
PATH = f"/dewiki/20240101/{NAME}"
FEED = f"/dewiki/latest/{NAME.replace('20240101', 'latest')}-rss.xml"


class Mirror(BaseHTTPRequestHandler):
    """Serves `files`. Each request for the dump suffers the next of `faults`."""

    def do_GET(self):
        body, faults = self.server.files.get(self.path), self.server.faults
        fault = faults.pop(0) if faults and self.path == PATH else None
        self.server.requests.append((self.path, self.headers))
        if body is None or fault == "busy":
            return self.answer(self.server.if_absent if body is None else 503, {"Retry-After": "7"}, b"")
        tag = f'"{hashlib.md5(body).hexdigest()}"'
        start = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == tag else 0
        if start >= len(body):
            return self.answer(416, {"Content-Range": f"bytes */{len(body)}"}, b"")
        headers = {"ETag": tag, "Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
        self.answer(206 if start else 200, headers, body[start:], 50 if fault == "cut" else None)

    def answer(self, status, headers, body, sent=None):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files = {
            PATH: DUMP,
            FEED: b"<link>http://x/dewiki/20240101</link>",
            "/dewiki/20240101/dewiki-20240101-sha1sums.txt": SUMS,
        }
        server.faults, server.requests, server.pauses, server.if_absent = [], [], [], 404
        monkeypatch.setenv("WORDSTILL_MIRROR", server.url)
        monkeypatch.setenv("WORDSTILL_DOWNLOADS", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def ranges(mirror):
    return [headers["Range"] for path, headers in mirror.requests if path == PATH]


def test_an_edition_is_resumed_retried_checked_and_kept(store, mirror):
    mirror.faults = ["cut", "busy", "cut"]
    assert ingest.ingest_wikipedia(store, edition="de").corpus == "dewiki"
    assert stored_sentences(store) == ["Der Ofen ist heiß.", "Der Bach ist kalt."]
    assert ranges(mirror) == [None, "bytes=50-", "bytes=50-", "bytes=100-"]
    assert mirror.pauses == [7]
    assert all(headers["User-Agent"].startswith("Wordstill/") for _, headers in mirror.requests)
    ingest.ingest_wikipedia(store, edition="de")
    assert len(ranges(mirror)) == 4


def test_it_gives_up_and_a_later_call_goes_on(mirror):
    mirror.faults = ["cut"] + ["busy"] * 6
    with pytest.raises(db.InputError, match="it resumes"):
        download.download(mirror.url + PATH)
    assert mirror.pauses == [7, 7, 8, 16, 32]
    for _ in ("resumed", "already whole"):
        assert download.download(mirror.url + PATH).read_bytes() == DUMP
    assert ranges(mirror)[-2:] == ["bytes=50-", f"bytes={len(DUMP)}-"]


def test_a_file_that_changed_is_fetched_afresh(mirror):
    download.download(mirror.url + PATH)
    mirror.files[PATH] = b"x" + DUMP
    assert download.download(mirror.url + PATH).read_bytes() == b"x" + DUMP


def test_a_url_is_checked_against_the_sums_beside_it(store, mirror, tmp_path):
    latest = FEED.removesuffix("-rss.xml")
    mirror.files |= dict.fromkeys([PATH, latest], DUMP[:-1] + b"x")
    mirror.files["/dewiki/latest/dewiki-latest-sha1sums.txt"] = SUMS
    for path in (PATH, latest):
        with pytest.raises(db.InputError, match="sha1 checksum"):
            ingest.ingest_wikipedia(store, mirror.url + path)
    assert not list(tmp_path.rglob(NAME)) and stored_sentences(store) == []


def test_a_mirror_needs_no_feed(store, mirror):
    del mirror.files[FEED]
    mirror.files["/dewiki/latest/dewiki-latest-sha1sums.txt"] = SUMS
    assert ingest.ingest_wikipedia(store, edition="de", limit=1).documents == 1


def test_a_trial_saves_no_file(store, mirror, tmp_path):
    assert ingest.ingest_wikipedia(store, edition="de", limit=1).documents == 1
    assert not list(tmp_path.rglob(NAME))


def test_what_cannot_be_had_is_not_retried(store, mirror):
    for edition, cause in [("xx", "lists no dump"), ("../x", "not an edition")]:
        with pytest.raises(db.InputError, match=cause):
            ingest.ingest_wikipedia(store, edition=edition)
    with pytest.raises(db.InputError, match="404") as raised:
        ingest.ingest_wikipedia(store, mirror.url + "/nothing.xml?token=hunter2")
    assert "hunter2" not in str(raised.value) and mirror.pauses == []


def test_during_a_partial_run_the_articles_own_feed_gives_the_date(store, mirror):
    mirror.files |= {
        "/dewiki/latest/dewiki-latest-sha1sums.txt": b"0" * 40 + b"  dewiki-20240120-site_stats.sql.gz\n",
        FEED: f"<link>http://x{PATH}</link>".encode(),
        PATH: DUMP[:-1] + b"x",
    }
    with pytest.raises(db.InputError, match="sha1 checksum"):
        ingest.ingest_wikipedia(store, edition="de")
    mirror.files[PATH] = DUMP
    assert ingest.ingest_wikipedia(store, edition="de").documents == 2


def test_a_refusal_is_not_blamed_on_the_edition(store, mirror):
    mirror.if_absent, mirror.files = 403, {PATH: DUMP}
    with pytest.raises(db.InputError, match=r"refuses this client.*WORDSTILL_CONTACT"):
        ingest.ingest_wikipedia(store, edition="fr")
    assert ingest.ingest_wikipedia(store, mirror.url + PATH).documents == 2  # It only has no checksums.


def test_a_content_file_export_is_checked(store, mirror):
    name = "dewiki-2026-06-01-p1p2.xml.bz2"
    mirror.files |= {
        f"/x/{name}": DUMP,
        "/x/SHA256SUMS": f"{hashlib.sha256(b'').hexdigest()}  {name}\n".encode(),
    }
    with pytest.raises(db.InputError, match="sha256 checksum"):
        ingest.ingest_wikipedia(store, f"{mirror.url}/x/{name}")


@pytest.mark.parametrize(
    ("edition", "wiki"), [("be-tarask", "be_x_old"), ("nb", "no"), ("nan", "zh_min_nan"), ("gsw", "als")]
)
def test_an_edition_with_an_older_name(store, mirror, edition, wiki):
    mirror.files = {
        path.replace("de", wiki): re.sub(b"dewiki(?=[-/])", f"{wiki}wiki".encode(), body)
        for path, body in mirror.files.items()
    }
    assert ingest.ingest_wikipedia(store, edition=edition).documents == 2
