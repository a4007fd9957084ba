"""A word has one count: in the corpus's view, in a space, on its page, in its concordance and in the text."""

import random
import re
from html import unescape

import pytest
from fastapi.testclient import TestClient
from templates import template

from support import column, load
from wordstill import distil, ingest, query
from wordstill.db.corpora import find_corpus
from wordstill.db.spaces import find_space
from wordstill.ingest.terms.matching import find_terms
from wordstill.ingest.text.general import GeneralFrequencies
from wordstill.query.explorer.app import create_app
from wordstill.query.lookups.forms import forms_of

NOUNS = {"valve": "valves", "box": "boxes", "battery": "batteries", "mouse": "mice", "x-ray": "x-rays"}
ADJECTIVES = ["spare", "heavy", "well-worn"]
VERB = ["roll", "rolls", "rolled", "rolling"]
MARKS = ["@>", "<->", "||"]


def generated_page(rng):
    """Return HTML and its text. Gates is a name, and all other capitals are owed to their place."""

    def phrase():
        return f"{rng.choice(ADJECTIVES)} {rng.choice(rng.choice(list(NOUNS.items())))}"

    def blocks():
        yield "h2", f"Using psql {phrase().title()}"
        yield "li", f"torque, {phrase().title()} and {phrase().title()}"
        yield (
            "p",
            f"{phrase().capitalize()} and the {phrase()} were near {rng.choice(['a gate', 'the gates'])}.",
        )
        yield "p", f"We {rng.choice(VERB)} back the {phrase()} ({phrase()}) with {rng.choice(MARKS)} today."
        yield "p", f"They asked Gates about one {rng.choice(['PSU', 'box'])}, two PSUs and the {phrase()}."
        yield "p", f"Type {rng.choice(list(NOUNS)).upper()} for a PSU, or {rng.choice(VERB)} the {phrase()}."

    chosen = [block for _ in range(30) for block in blocks() if rng.random() < 0.8]
    html = "".join(f"<{tag}>{text.replace('<', '&lt;')}</{tag}>" for tag, text in chosen)
    return html, "\n".join(text for _, text in chosen)


def plain_count(pattern, text):
    return len(re.findall(rf"(?<![\w-])(?:{pattern})(?![\w-])", text))


def uses_on_page(client, word):
    return int(re.search(r">([\d,]+) uses?<", client.get("/word", params={"word": word}).text)[1])


@pytest.mark.parametrize("seed", range(3))
def test_every_count_of_a_term_is_the_plain_count_of_the_text(store, url, write, seed):
    html, text = generated_page(random.Random(seed))
    ingest.ingest_text(store, write("page.html", html), language="en", keep_all=True)
    words = {noun: f"(?i:{noun}|{plural})" for noun, plural in NOUNS.items()}
    words |= {"well-worn": "(?i:well-worn)", "psu": "PSUs?", "gate": "gates?", "gates": "Gates"}
    phrases = {f"{one} {noun}": f"(?i:{one}) {words[noun]}" for one in ADJECTIVES for noun in NOUNS}
    others = phrases | {mark: re.escape(mark) for mark in MARKS} | {"roll back": r"roll\w* back"}
    patterns = words | others | {"roll": r"roll\w*"}
    expected = {term: plain_count(pattern, text) for term, pattern in patterns.items()}
    distil.baseline(
        store, "counts", name="main", min_count=2, include=list(others), lemmas=True, dimensions=2
    )

    in_view = dict(store.connection.execute("SELECT word, frequency FROM wordstill.words"))
    assert {word: in_view[word] for word in words} == {word: expected[word] for word in words}
    in_space = dict(store.connection.execute("SELECT word, frequency FROM wordstill.space_word"))
    assert {term: in_space[term] for term in expected} == expected
    # The space counted its phrases in one pass, and a look-up counts them through the index.
    terms = find_terms(store.connection, find_corpus(store.connection), [*words, *phrases])
    assert all(term.frequency == expected[word] for word, term in terms.items())
    for term, count in expected.items():
        typed = "Gates" if term == "gates" else term
        lines = query.concordance(store, typed, 10_000)
        assert len(lines) == count == query.concordance(store, typed, 1)[0]["total"], term
        assert all(re.fullmatch(patterns[term], row["keyword"]) for row in lines)
    with TestClient(create_app(url), base_url="http://localhost") as client:
        shown = random.Random(seed).sample(sorted(expected.keys() - {"gates"}), 3)
        assert [uses_on_page(client, term) for term in shown] == [expected[term] for term in shown]


@pytest.mark.parametrize(
    "html",
    [
        "<h2>Using psql Levers</h2><h2>Levers of psql</h2><p>Pull the lever. It is one lever.</p>",
        "<li>pivot, Brass Levers</li><li>fulcrum, Brass Levers</li><p>Pull the lever. We oil all levers.</p>",
        "<h2>Levers</h2><h2>On Levers</h2><p>So see Levers now. A lever is two levers or 3 levers.</p>",
        "<p>Now type LEVERS there." + " The lever joins the levers." * 11 + "</p>",
    ],
)
def test_a_plural_with_capitals_counts_as_its_word(store, write, html):
    ingest.ingest_text(store, write("page.html", html), language="en", keep_all=True)
    assert query.concordance(store, "lever")[0]["total"] == html.lower().count("lever")


def test_a_miscounted_corpus_is_counted_again_by_an_update(store):
    load(store, ["A lever is near an otter.", "Brass Levers", "Two levers are near an otter."])
    store.connection.execute("UPDATE wordstill.token_count SET occurrences = 7")
    distil.baseline(store, "counts", name="main", words=["lever", "otter"], dimensions=2)
    store.connection.execute("UPDATE wordstill.corpus SET needs_recount = true")
    assert distil.update(store).built and not distil.update(store).built
    assert column(store, "SELECT frequency FROM wordstill.space_word WHERE word = 'lever'") == [3]


def test_a_phrase_lists_only_forms_that_occur_and_a_phrasal_verb_is_one_entry(store):
    things = ["wheel", "cart", "drum", "log", "tyre", "barrel"]
    lines = [f"The {thing} {verb} back." for thing in things for verb in VERB[1:3]]
    lines += [f"We saw the {thing} by a {kind} table." for thing in things for kind in ("linked", "linking")]
    load(store, [*lines, "We roll it and link it.", "The backs of the tables are red."])
    phrases = ["linked table", "linking table"]
    options = {"min_count": 3, "multiword": True, "lemmas": True, "dimensions": 2}
    distil.baseline(store, "counts", name="main", include=phrases, **options)
    entries = dict(store.connection.execute("SELECT word, frequency FROM wordstill.space_word"))
    assert [entries.get(one) for one in ("roll back", "rolled back", *phrases)] == [12, None, 6, 6]
    forms = forms_of(store.connection, find_space(store.connection, "main"), ["roll back", *phrases])
    assert forms == {"roll back": ["rolled back", "rolls back"]}
    assert column(store, "SELECT wordstill.word_of('linked tables')") == ["linked table"]


def test_a_space_without_plurals_has_none_in_its_lines(store):
    load(store, ["An otter met a heron.", "Two otters met a heron."])
    distil.baseline(store, "counts", name="main", words=["otter", "heron"], plurals=False, dimensions=2)
    assert [row["keyword"] for row in query.concordance(store, "otter")] == ["otter"]


def test_a_singular_has_the_lines_of_its_plural_even_if_it_never_occurs(store):
    load(store, ["We grow sour cherries here."])
    assert [row["keyword"] for row in query.concordance(store, "sour cherry")] == ["sour cherries"]


def test_traditional_chinese_has_the_general_frequencies_of_simplified():
    general = GeneralFrequencies("zh")
    assert general.share(["問題"]) == general.share(["问题"]) > 1e-4


@template
def large(store):
    """A corpus with more lines than are read for a total, its space, and a later corpus."""
    lines = [f"A brass valve is {'locked' if n % 3 else 'shut'} in bay {n}." for n in range(2300)]
    lines += [f"A steel pump is oiled {n} times, so lock it." for n in range(5)]
    lines += [
        "The brass valve, which nobody has looked at in a good many years, is oiled.",
        "A pump is brass.",
    ]
    load(store, lines, "plant")
    words = ["brass valve", "valve", "pump", "lock", "steel pump"]
    distil.baseline(store, "counts", name="main", words=words, lemmas=True, dimensions=2)
    load(store, ["A valve and a pump are in the kitchen."], "kitchen")
    return store


@pytest.fixture
def client(large, url):
    with TestClient(create_app(url), base_url="http://localhost") as opened:
        yield opened


def test_a_total_is_exact_if_the_store_knows_it_and_is_the_same_on_every_page(large):
    def totals(word, **options):
        pages = [query.concordance(large, word, 5, offset=n, space="main", **options) for n in (0, 400, 1100)]
        return {(page[0]["total"], page[0]["is_estimate"]) for page in pages}

    assert totals("brass valve") == {(2301, False)}
    ((total, is_estimate),) = totals("valve", containing="bay")
    assert is_estimate and total == pytest.approx(2300, rel=0.1)
    load(large, {"More": [f"One more brass valve is no. {n}." for n in range(900)]}, "plant")
    ((total, is_estimate),) = totals("brass valve")
    assert is_estimate and total == pytest.approx(3201, rel=0.1)


def test_a_contrast_looks_up_what_its_sample_missed_and_lists_no_word_of_either_term(large):
    found = query.contrast(large, "brass valve", "steel pump", 50, sample=20, space="main")
    shared = {row["collocate"]: (row["first_shared"], row["second_shared"]) for row in found}
    assert (shared["oiled"], shared["bay"]) == ((1, 5), (2301, 0))
    found = query.contrast(large, "valve", "brass valve", position="before", space="main")
    assert "brass" not in [row["collocate"] for row in found]


def test_the_form_that_was_typed_can_be_listed_alone(client):
    page = client.get("/word?word=Locked").text
    (link,) = set(re.findall(r'href="(concordance\?word=\w+&amp;space=main)"', page))
    lines = client.get(f"/{unescape(link)}&exact=true").text
    assert set(re.findall('<mark class="own">(.*?)<', lines)) == {"locked"}


def test_pages_read_the_corpus_of_the_default_space(client):
    for path in ("/concordance?word=pump", "/contrast?word=pump&other=valve"):
        page = client.get(path).text
        assert "oiled" in page and "kitchen" not in page
    assert "kitchen" in client.get("/concordance?word=pump&corpus=kitchen").text


def test_why_names_the_relation_and_links_its_sentence(store, url):
    lines = [f"The {word} is near bay {n}." for n in range(6) for word in ("PSU", "power supply unit", "fan")]
    load(store, {"Notes": ["We fit a power supply unit (PSU) here.", *lines]})
    distil.baseline(store, "counts", name="main", words=["psu", "power supply unit", "fan"], dimensions=2)
    distil.judge(store, pairs=0)
    (defining,) = column(store, "SELECT sentence_id FROM wordstill.sentences WHERE text LIKE 'We fit%'")
    with TestClient(create_app(url), base_url="http://localhost") as client:
        page = client.get("/evidence?word=psu&neighbour=power+supply+unit").text
    assert "<b>abbreviation</b>" in page
    assert re.search(rf"<blockquote>.*We fit.*document\?sentence_id={defining}.*</blockquote>", page)
