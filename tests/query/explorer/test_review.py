"""The page Review, in Chromium."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from playwright.sync_api import expect
from templates import template

from support import NOUNS, invented_sentences, load, wait_for
from wordstill import db, distil, query

STEMS = "col flav hon lab harb arm".split()


def variants(stems):
    """Sentences with two spellings of each stem. The earlier a stem, the more it is used."""
    return [
        f"We saw the {stem}{ending} by the {noun} on that day."
        for number, stem in enumerate(stems)
        for ending, uses in [("our", 12 - number), ("or", 11 - number)]
        for noun in NOUNS[:uses]
    ]


@template
def pairs(store):
    """The proposals of the space `main`, in their order."""
    load(store, {"Main": invented_sentences(20) + variants(STEMS)})
    distil.baseline(store, "counts", name="main", min_count=2)
    distil.judge(store, pairs=0)
    listed = [(row["word"], row["neighbour"]) for row in query.proposals(store)]
    assert len(listed) >= len(STEMS)
    return listed


def stored(store):
    return {
        (row["word"], row["neighbour"]): (row["verdict"], row["relation"]) for row in query.verdicts(store)
    }


def both(pair, forward, backward=None):
    return {pair: forward, pair[::-1]: backward or forward}


def reviewing(explorer, pairs):
    page = explorer.visit("/review")
    expect(page.locator("#card h2")).to_have_text(" ↔ ".join(pairs[0]))
    return page


def download(page, form):
    page.get_by_label("Format").select_option(form)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return started.value


def test_one_key_each_with_undo_and_a_download_that_obeys(store, pairs, explorer):
    page, loads = reviewing(explorer.start(), pairs), []
    page.on("load", loads.append)
    expect(page.locator("#card")).to_contain_text("differ only in spelling")
    expect(page.locator("#card mark").first).to_have_text(pairs[0][0])
    for key in ["a", "r", "s", "ArrowRight", "6", "a", "u"]:
        page.keyboard.press(key)
    expect(page.locator("#card h2")).to_have_text(" ↔ ".join(pairs[5]))
    expect(page.locator("#counts")).to_have_text(f"{len(pairs) - 4} left · 3 accepted · 1 rejected")
    page.keyboard.press("p")
    page.keyboard.type("Otter")
    page.keyboard.press("Tab")
    page.keyboard.type("sea dog\n")
    rules = download(page, "synonyms").path().read_text()
    assert stored(store) == {
        **both(pairs[0], ("accept", None)),
        **both(pairs[1], ("reject", None)),
        **both(pairs[3], ("accept", "variant"), ("reject", "variant")),
        **both(pairs[4], ("accept", "narrower"), ("reject", "broader")),
        **both(("otter", "sea dog"), ("accept", None)),
    }
    starts = [line.split(" =>")[0] for line in rules.splitlines()]
    assert [[word in starts for word in pair] for pair in pairs[:4]] == [
        [True, True],
        [False, False],
        [True, True],
        [True, False],
    ]
    assert "otter => otter, sea dog\n" in rules and loads == []
    assert download(page, "projector").suggested_filename == "projector.zip"


def test_filters_accepting_all_and_what_is_new(store, pairs, explorer):
    load(store, {"Later": variants(["vap", "rum"])})
    distil.update(store, "main")
    page = explorer.start().visit("/review")
    page.get_by_label("Proposed").select_option(index=1)
    page.get_by_role("combobox", name="Relation").select_option("variant")
    expect(page.locator("#pairs .neighbour")).to_have_text(["vapour ↔ vapor", "rumour ↔ rumor"])
    page.goto(page.url)  # As a colleague would who was sent it.
    expect(page.locator("#pairs li")).to_have_count(2)
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Accept all 2 shown").click()
    wait_for(lambda: len(stored(store)) == 4)
    page.keyboard.press("u")
    wait_for(lambda: stored(store) == {})
    page.get_by_label("Highest confidence").fill("0.9")
    page.keyboard.press("Enter")
    expect(page.locator("#card")).to_have_text("No pair passes these filters.")


def test_two_browsers_see_each_other_and_lose_nothing(store, pairs, explorer):
    explorer.start()
    ada, bob = reviewing(explorer, pairs), reviewing(explorer, pairs)
    ada.keyboard.press("a")
    expect(bob.locator("#pairs .sign").first).to_have_text("✓")
    ada.keyboard.press("u")
    expect(bob.locator("#counts")).to_contain_text(f"{len(pairs)} left")
    held = []
    bob.route("**/api/verdicts?*", held.append)  # So he decides before he has seen what she does.
    wait_for(lambda: bob.evaluate("1") and held)
    for key in "aa":
        ada.keyboard.press(key)
    wait_for(lambda: len(stored(store)) == 4)
    for key in "rsr":
        bob.keyboard.press(key)
    held.pop().continue_()
    bob.unroute("**/api/verdicts?*")
    expect(bob.locator("#notice")).to_contain_text("was already accepted")
    for page in (ada, bob):
        expect(page.locator("#counts")).to_contain_text("2 accepted · 1 rejected")
    assert [stored(store)[pair][0] for pair in pairs[:3]] == ["accept", "accept", "reject"]


def test_verdicts_outlast_a_restart_and_wait_through_it(store, pairs, explorer):
    page = reviewing(explorer.start(), pairs)
    page.keyboard.press("a")
    wait_for(lambda: stored(store))
    explorer.stop()
    page.keyboard.press("r")
    expect(page.locator("#notice")).to_contain_text("not stored yet")
    explorer.start()
    expect(page.locator("#notice")).to_contain_text("needs its token")
    page.context.request.get(explorer.link)  # As if in another tab.
    expect(page.locator("#notice")).to_be_empty()
    expect(explorer.visit("/review").locator("#counts")).to_contain_text("1 accepted · 1 rejected")
    assert all(re.search("net::ERR|401", explorer.faults.pop()) for _ in list(explorer.faults))


def test_read_only_keeps_them_in_the_browser_until_they_are_imported(store, pairs, explorer):
    page = reviewing(explorer.start("--read-only"), pairs)
    expect(page.locator(".note:visible")).to_contain_text("started with --read-only")
    for key in "ar":
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("#counts")).to_contain_text("1 accepted · 1 rejected")
    # This is also how earlier releases kept them.
    kept = json.loads(page.evaluate("localStorage['wordstill.verdicts']"))
    assert kept[0] == [json.dumps(pairs[0], separators=(",", ":")), "accept"] and stored(store) == {}
    page.goto("/store")
    explorer.stop()
    explorer.start("--token", explorer.token)
    page.goto("/")
    page.get_by_role("button", name="Import into main").click()
    expect(page.locator("#notice")).to_have_text("Imported 4 one-way verdicts.")
    assert stored(store) == both(pairs[0], ("accept", None)) | both(pairs[1], ("reject", None))
    page.goto("/verdicts")
    expect(page.locator(".count")).to_have_text(["1", "1"])
    expect(page.locator("#offer")).to_be_hidden()


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_of_another_origin_cannot_write(store, browser, explorer):
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    target = f"{explorer.start().address}api/verdicts"
    body = json.dumps([{"word": "elm", "neighbour": "ash", "verdict": "accept"}])
    # A body with no type needs no preflight, so this request does arrive.
    options = "method: 'POST', mode: 'no-cors', credentials: 'include'"
    send = f"([url, body]) => fetch(url, {{{options}, body: new Blob([body])}})"
    with HTTPServer(("127.0.0.1", 0), BlankPage) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(explorer.link)  # The cookie goes to every port of a host.
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        with page.expect_response(target) as answer:
            page.evaluate(send, [target, body])
        other.shutdown()
    assert answer.value.status == 403 and stored(store) == {}
