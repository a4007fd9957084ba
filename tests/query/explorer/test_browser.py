import csv
import re

import pytest
from playwright.sync_api import expect

from support import load, wait_for
from wordstill import db, query


@pytest.fixture
def page(filled, explorer):
    return explorer.start().visit("/")


def test_a_visitor_is_asked_for_the_token_once_by_each_explorer(store, browser, explorer):
    db.add_space(store, "toy", {"elm": [1, 0], "ash": [1, 1]})
    wanted = f"{explorer.start().address}word?word=elm"
    other = type(explorer)(browser, explorer.url, explorer.contexts).start()
    explorer.contexts.callback(other.stop)
    with browser.new_page() as page:
        assert page.goto(wanted).status == 401 and "toy" not in page.content()
        for token, heading in [(other.token, "not the right one"), (explorer.token, "ash")]:
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text(heading)
        assert page.url == wanted and page.evaluate("document.cookie + document.referrer") == ""
        assert page.goto(other.address).status == 401
        assert page.goto(other.link).ok and page.url == other.address
        assert page.goto(wanted).ok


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
    page.get_by_role("link", name="Compare", exact=True).click()
    expected = [
        row["neighbour"]
        for name in ("main", "counted")
        for row in query.neighbours(filled, "heron", 20, space=name)
    ]
    expect(page.locator(".entry .neighbour a")).to_have_text(expected)
    page.goto(page.url)  # As someone would who was sent it.
    assert neighbours_on(page) == expected


def test_verdicts_on_a_words_page_reach_the_store_and_its_files(page, filled, explorer, tmp_path):
    def stored():
        return {row["neighbour"]: row["verdict"] for row in query.verdicts(filled) if row["word"] == "otter"}

    page.goto("/word?word=otter")
    first, *_, last = neighbours_on(page)
    for name in (f"Accept {first}", f"Reject {first}"):
        page.get_by_role("button", name=name).press("Enter")
    page.get_by_role("button", name=f"Accept {last}").dblclick()
    wait_for(lambda: stored() == {first: "reject", last: "accept"})
    page.get_by_role("link", name="Verdicts").click()
    expect(page.locator(".count")).to_have_text(["1", "1"])
    with page.expect_download() as started:
        page.get_by_role("link", name="Download verdicts.csv").click()
    started.value.save_as(tmp_path / "verdicts.csv")
    (tmp_path / "reject.txt").write_text("# Rejected in Wordstill\notter\n")
    page.get_by_label("Load accept file").set_input_files(tmp_path / "reject.txt")
    expect(page.locator("#notice")).to_contain_text("lists verdicts to reject")
    assert "400" in explorer.faults.pop()
    (tmp_path / "own.txt").write_text(f"otter, {first}")
    page.once("dialog", lambda question: question.accept())
    page.get_by_label("Load accept file").set_input_files(tmp_path / "own.txt")
    expect(page.locator(".count")).to_have_text(["2", "0"])
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".count")).to_have_text(["1", "1"])
    for counts in (["0", "1"], ["0", "0"]):
        page.get_by_role("button", name="Withdraw").first.click()
        expect(page.locator(".count")).to_have_text(counts)
    page.get_by_label("Load accept file").set_input_files(tmp_path / "verdicts.csv")
    expect(page.locator(".count")).to_have_text(["1", "1"])
    wait_for(lambda: stored() == {first: "reject", last: "accept"})
    page.goto("/word?word=otter")
    assert neighbours_on(page)[0] == last and first not in neighbours_on(page)
    expect(page.get_by_role("button", name=f"Accept {last}")).to_have_attribute("aria-pressed", "true")


def test_a_collocate_leads_to_its_lines_which_are_sorted_paged_and_saved(page, filled):
    def shown():
        return page.locator(".concordance .aligned").all_text_contents()

    def lines(word, n=50, **options):
        return [
            row["before"] + row["keyword"] + row["after"]
            for row in query.concordance(filled, word, n, **options)
        ]

    page.goto("/word?word=otter")
    first = query.collocates(filled, "otter", position="before")[0]
    page.locator(".collocates a").first.click()
    expect(page.locator(".concordance li")).to_have_count(first["shared"])
    assert shown() == lines("otter", containing=first["collocate"], position="before")
    centres = {
        round(box["x"] + box["width"] / 2)
        for box in (one.bounding_box() for one in page.locator(".aligned .own").all())
    }
    assert len(centres) == 1
    page.goto("/word?word=stood")  # It has no entry.
    page.get_by_role("link", name="The whole concordance").click()
    page.get_by_label("Order").select_option("left")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="Later").click()
    expect(page.locator(".facts")).to_contain_text("Lines 51 to 100 of 142")
    assert shown() == lines("stood", sort="left", offset=50)
    with page.expect_download() as started:
        page.get_by_role("link", name="Download all as CSV").click()
    with started.value.path().open(encoding="utf-8-sig") as file:
        assert [row["before"] + row["keyword"] + row["after"] for row in csv.DictReader(file)] == lines(
            "stood", 999, sort="left"
        )
    page.goto("/word?word=otter")
    page.get_by_label("Another to set beside it").fill("heron")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("otter beside heron")


def test_markup_and_formulas_stay_text(page, filled):
    page.goto("/sources?word=otter")
    trap = page.locator(".mention", has_text="<script>")
    expect(trap.locator("mark")).to_have_text("otter")
    trap.get_by_role("link", name="<i>River</i>").click()
    expect(page.locator("#cited")).to_contain_text('<script>document.title = "run"</script>')
    expect(page).to_have_title("<i>River</i> · Wordstill")
    page.get_by_label("Space").select_option("odd <u>")
    page.get_by_label("Word", exact=True).fill("otter")
    page.get_by_role("button", name="Look up").click()
    expect(page.locator(".entry .neighbour a")).to_have_text(
        words := ["<b>otter</b>", '=cmd|"x"', "a/../b?c#d&e"]
    )
    for word in words:
        page.get_by_role("button", name=f"Accept {word}").click()
    wait_for(lambda: len(query.verdicts(filled, space="odd <u>")) == 6)
    page.locator(".entry .neighbour a").last.click()
    expect(page.locator("h1")).to_have_text(words[-1])
    page.get_by_role("link", name="Verdicts").click()
    expect(page.get_by_role("link", name=words[0])).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("link", name="Download verdicts.csv").click()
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
        "review",
        "concepts",
        "concordance?word=otter",
        "contrast?word=otter&other=heron",
        "search",
    ]:
        page.goto(f"/{address}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
        heights = [button.bounding_box()["height"] for button in page.locator("button:visible").all()]
        assert min(heights) >= 44, address
    light = brightness()
    page.emulate_media(color_scheme="dark")
    assert brightness() < 200 < 600 < light


def test_a_phone_shows_a_long_keywords_context_the_filters_word_and_the_spaces_name(page, filled):
    far = "A grebe, as many who walk along the bank in the early morning will know, meets the"
    load(filled, {"More": [f"{far} river_otter_population_survey_team every day."]})
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/concordance?word=river_otter_population_survey_team&containing=grebe")
    side, marked = (page.locator(one).bounding_box() for one in (".before", "mark.other"))
    expect(page.locator("mark.other")).to_have_text("grebe")
    assert side["x"] <= marked["x"] + 1 and marked["x"] + marked["width"] <= side["x"] + side["width"] + 1
    assert min(side["width"], page.locator(".after").bounding_box()["width"]) > 80
    assert page.get_by_label("Space").bounding_box()["width"] > 200
