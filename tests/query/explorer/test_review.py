"""The page Review, in Chromium."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from playwright.sync_api import expect
from templates import template

from support import NOUNS, invented_sentences, load, plain_weights, wait_for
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
    with plain_weights():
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


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def add_pair(page, word, neighbour):
    page.keyboard.press("p")
    page.keyboard.type(word)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{neighbour}\n")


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
    press(page, "a", "r", "s", "ArrowRight", "6", "a", "u")
    expect(page.locator("#notice")).to_contain_text("Undid")
    expect(page.locator("#card h2")).to_have_text(" ↔ ".join(pairs[5]))
    expect(page.locator("#counts")).to_have_text(f"{len(pairs) - 4} left · 3 accepted · 1 rejected")
    add_pair(page, "Otter", "sea dog")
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
    add_pair(page, "c++", "cpp")
    expect(page.locator("#counts")).to_contain_text("5 accepted")
    assert "cpp" not in download(page, "synonyms").path().read_text()
    expect(page.locator("#export-notes")).to_contain_text("another word: 'c++' / 'cpp'")
    assert download(page, "projector").suggested_filename == "projector.zip"
    expect(page.locator("#export-notes")).to_be_empty()


def test_filters_store_nothing_and_accepting_all_is_undone_after_a_reload(store, pairs, explorer):
    load(store, {"Later": variants(["vap", "rum"])})
    with plain_weights():
        distil.update(store, "main")
    query.record_verdicts(store, [{"word": "kettle", "neighbour": "anvil", "verdict": "reject"}])
    before = query.verdicts(store)
    page = explorer.start().visit("/review")
    expect(page.locator("#counts")).to_contain_text("1 rejected")
    page.get_by_label("Lowest confidence").fill("0.6")
    page.keyboard.press("Tab")
    expect(page.locator("#counts")).to_contain_text("0 rejected")  # That pair has no confidence.
    press(page, *"0.85", "Tab")
    expect(page.locator("#card")).to_have_text("No pair passes these filters.")
    assert "to=0.85" in page.url and query.verdicts(store) == before

    page.goto("/review")
    page.get_by_label("Proposed").select_option(index=1)
    page.get_by_role("combobox", name="Relation").select_option("variant")
    page.wait_for_url("**relation=variant**")
    page.goto(page.url)  # As a colleague would who was sent it.
    expect(page.locator("#pairs .neighbour")).to_have_text(["vapour ↔ vapor", "rumour ↔ rumor"])
    press(page, "r")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Accept all 1 shown").click()
    expect(page.locator("#counts")).to_have_text("0 left · 1 accepted · 1 rejected")
    page.reload()
    press(page, "u", "u", "u")
    expect(page.locator("#notice")).to_have_text("There is nothing to undo.")
    expect(page.locator("#card h2")).to_have_text("vapour ↔ vapor")
    assert query.verdicts(store) == before


def test_typed_pairs_and_directions(store, pairs, explorer):
    query.record_verdicts(store, [{"word": "anvil", "verdict": "reject"}])
    page = reviewing(explorer.start(), pairs)
    press(page, "7", "ArrowUp", "ArrowRight", "a")
    expect(page.locator("#card h2")).to_have_text(" ↔ ".join(pairs[2]))
    assert both(pairs[0], ("accept", "synonym"), ("reject", "synonym")).items() < stored(store).items()
    before = query.verdicts(store)
    add_pair(page, *pairs[1])
    expect(page.locator("#notice")).to_contain_text("were already accepted")
    press(page, "u")
    expect(page.locator("#notice")).to_contain_text("Undid")
    assert query.verdicts(store) == before
    add_pair(page, "otter", "Otters")  # Two forms of one headword.
    expect(page.locator("#pairs [aria-current=true]")).to_contain_text("otter")
    expect(page.locator("#card")).to_contain_text("accepted by reviewer")
    press(page, "w")
    expect(page.locator("#card")).to_contain_text("undecided")
    add_pair(page, "anvil", "block")
    expect(page.locator("#notice")).to_contain_text("'anvil' is rejected in every pair")
    assert query.verdicts(store) == before and "400" in explorer.faults.pop()


def test_two_reviewers_decide_20_pairs_each_and_lose_none(store, explorer):
    stems = [first + vowel + last for first in "bcdfg" for vowel in "aiu" for last in ("lb", "mp", "nd")]
    words = [stem + ending for stem in stems for ending in ("our", "or")]
    load(store, [f"We saw the {word} by the {noun} on that day." for word in words for noun in NOUNS[:4]])
    distil.baseline(store, "counts", name="main", min_count=2)
    with plain_weights():
        distil.judge(store, pairs=0)
    explorer.start()
    pages, decided = {"a": explorer.visit("/review"), "r": explorer.visit("/review")}, {}
    pages["a"].get_by_label("Your name").fill("Ada")
    press(pages["a"], "Escape")
    for _ in range(20):
        headings = {key: page.locator("#card h2").inner_text() for key, page in pages.items()}
        for key, page in pages.items():
            press(page, key)
            decided |= both(tuple(headings[key].split(" ↔ ")), {"a": "accept", "r": "reject"}[key])
        for key, page in pages.items():
            page.locator("#card h2", has_not_text=headings[key]).wait_for()
    listed = query.verdicts(store)
    assert (
        len(decided) == 80 and {(row["word"], row["neighbour"]): row["verdict"] for row in listed} == decided
    )
    assert all((row["decided_by"] == "Ada") == (row["verdict"] == "accept") for row in listed)


def test_a_verdict_that_came_while_the_card_was_shown_stands(store, pairs, explorer):
    page = reviewing(explorer.start(), pairs)
    given = [{"word": word, "neighbour": other, "verdict": "accept"} for word, other in both(pairs[0], None)]
    query.record_verdicts(store, given, decided_by="Ada")
    expect(page.locator("#pairs .sign").first).to_have_text("✓")
    press(page, "r")
    expect(page.locator("#notice")).to_contain_text("(accepted by Ada), so that stands")
    assert stored(store) == both(pairs[0], ("accept", None))
    press(page, "ArrowUp")
    expect(page.locator("#card")).to_contain_text("accepted by Ada")
    press(page, "r")
    wait_for(lambda: stored(store) == both(pairs[0], ("reject", None)))
    expect(page.locator("#card h2")).to_have_text(" ↔ ".join(pairs[1]))
    page.route("**/api/verdicts?*", lambda request: request.abort())  # As if the explorer had stopped.
    press(page, "a")
    expect(page.locator("#notice")).to_contain_text("Not stored")
    page.unroute("**/api/verdicts?*")
    press(page, "a")
    wait_for(lambda: stored(store).get(pairs[1]))
    assert all("net::ERR" in explorer.faults.pop() for _ in list(explorer.faults))


def test_read_only_does_not_review_and_hands_over_what_a_release_kept(store, pairs, explorer):
    kept = {("colour", "color"): "accept", ("color", "colour"): "reject", ("=sum", "total"): "accept"}
    kept |= {("anvil",): "reject", ("anvil", 'a "b", c'): "accept"}
    slips = {("plus", "++"): "accept", ("otter", "otter"): "accept"}
    left = json.dumps([[json.dumps(words), verdict] for words, verdict in (kept | slips).items()])
    page = reviewing(explorer.start("--read-only"), pairs)
    expect(page.locator(".note:visible")).to_contain_text("started with --read-only")
    press(page, "a", "ArrowDown")
    expect(page.locator("#card h2")).to_have_text(" ↔ ".join(pairs[1]))
    assert page.evaluate("localStorage.length") == 0 and stored(store) == {}
    page.evaluate("left => localStorage.setItem('wordstill.verdicts', left)", left)
    page.goto("/verdicts")
    with page.expect_download() as started:
        page.get_by_role("button", name="Save the file").click()
    expect(page.locator("#notice")).to_contain_text("plus → ++")
    query.load_verdicts(store, accept=started.value.path())
    assert stored(store) == {(*words, None)[:2]: (verdict, None) for words, verdict in kept.items()}
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Delete them").click()
    assert page.evaluate("localStorage.length") == 0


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
