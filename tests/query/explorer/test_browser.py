import os
import re
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from support import start
from wordstill import query

QUIET = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    assert program
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET) as opened,
    ):
        yield opened


@pytest.fixture
def page(browser, filled, url):
    """Every test also checks that the console stays clean, and that no other host is asked for anything."""
    with start("query", "serve", "--port", 0, db=url) as server:
        try:
            address = re.search(r"http://127.0.0.1:\d+/", server.stderr.readline())[0]
            with browser.new_context(base_url=address) as context:
                opened, faults = context.new_page(), []
                opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
                opened.on("pageerror", faults.append)
                opened.on("request", lambda sent: address not in sent.url and faults.append(sent.url))
                opened.goto("/")
                yield opened
        finally:
            server.send_signal(signal.SIGINT)
        assert (faults, server.communicate()[1], server.returncode) == ([], "", 0)


def neighbours_on(page):
    return page.locator(".entry .neighbour a").all_inner_texts()


def test_search_follow_explain_and_compare(page, filled):
    page.keyboard.type("ot")
    expect(page.locator("#completions option")).to_have_text(["otter"])
    page.keyboard.type("ter\n")
    expect(page.locator("h1")).to_have_text("otter")
    entry = query.thesaurus(filled, "otter", 20)
    assert neighbours_on(page) == [row["neighbour"] for row in entry]
    expect(page.locator(".entry .score").first).to_have_text(f"{entry[0]['score']:.3f}")
    page.locator(".entry .neighbour a").first.click()
    expect(page.locator("h1")).to_have_text(second := entry[0]["neighbour"])
    page.locator(".map a", has_text="otter").click()
    page.get_by_role("link", name=f"Why {second}").click()
    expect(page.locator(".entry li").first.locator("mark")).to_have_text(["otter", second])
    sentence = page.locator(".mention > span").first.inner_text()
    page.locator("a.source").first.click()
    expect(page.locator("#cited")).to_have_text(sentence)
    page.keyboard.press("/")
    page.keyboard.type("heron\n")
    expect(page.locator("h1")).to_have_text("heron")
    page.get_by_role("link", name="Compare").click()
    expected = [
        row["neighbour"]
        for name in ("main", "counted")
        for row in query.neighbours(filled, "heron", 20, space=name)
    ]
    expect(page.locator(".entry .neighbour a")).to_have_text(expected)
    page.goto(page.url)  # As someone would who was sent it.
    assert neighbours_on(page) == expected


def test_verdicts_reach_the_synonyms_export_and_load_again(page, filled, cli, tmp_path):
    page.goto("/word?word=otter")
    first, *_, last = neighbours_on(page)
    for name in (f"Accept {first}", f"Reject {first}", f"Accept {last}"):
        page.get_by_role("button", name=name).press("Enter")
    page.get_by_role("link", name="Verdicts").click()
    for kind in ("accept", "reject"):
        with page.expect_download() as started:
            page.get_by_role("button", name=f"Download {kind}.txt").click()
        started.value.save_as(tmp_path / started.value.suggested_filename)
    loose = ["--no-mutual", "--min-score=-1", "--accept", "accept.txt", "--reject", "reject.txt"]
    cli("query", "export", "synonyms.txt", *loose, cwd=tmp_path)
    (rule,) = re.findall(r"^otter => (.*)", (tmp_path / "synonyms.txt").read_text(), re.MULTILINE)
    assert last in rule.split(", ") and first not in rule.split(", ")
    for _ in range(2):
        page.get_by_role("button", name="Withdraw").first.click()
    expect(page.locator(".count")).to_have_text(["0", "0"])
    for kind in ("accept", "reject"):
        page.get_by_label(f"Load {kind} file").set_input_files(tmp_path / f"{kind}.txt")
    expect(page.locator(".count")).to_have_text(["1", "1"])
    page.goto(f"/word?word={first}")
    expect(page.get_by_role("button", name="Reject otter")).to_have_attribute("aria-pressed", "true")


def test_markup_and_formulas_stay_text(page, tmp_path):
    page.goto("/sources?word=otter")
    trap = page.locator(".mention", has_text="<script>")
    expect(trap.locator("mark")).to_have_text("otter")
    trap.get_by_role("link", name="<i>River</i>").click()
    expect(page.locator("#cited")).to_contain_text('<script>document.title = "run"</script>')
    expect(page).to_have_title("<i>River</i> · Wordstill")
    page.get_by_label("Space").select_option("odd <u>")
    page.get_by_label("Word").fill("otter")
    page.get_by_role("button", name="Look up").click()
    expect(page.locator(".entry .neighbour a")).to_have_text(
        words := ["<b>otter</b>", '=cmd|"x"', "a/../b?c#d&e"]
    )
    for word in words:
        page.get_by_role("button", name=f"Accept {word}").click()
    page.locator(".entry .neighbour a").last.click()
    expect(page.locator("h1")).to_have_text(words[-1])
    page.get_by_role("link", name="Verdicts").click()
    expect(page.get_by_role("link", name=words[0])).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download accept.txt").click()
    assert "'=cmd" in (text := started.value.path().read_text()) and not re.search("^=", text, re.MULTILINE)


def test_narrow_screens_and_dark_mode(page):
    def brightness():
        return sum(
            map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor")))
        )

    page.set_viewport_size({"width": 340, "height": 700})
    for address in [
        "",
        "word?word=otter",
        "evidence?word=otter&neighbour=heron",
        "compare?word=otter",
        "store",
        "space",
        "verdicts",
        "api",
    ]:
        page.goto(f"/{address}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
    light = brightness()
    page.emulate_media(color_scheme="dark")
    assert brightness() < 200 < 600 < light
