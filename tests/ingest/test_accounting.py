"""Every word of a document is stored or counted, and the user hears of a large loss."""

import html
import io
import json
import logging
import re
import textwrap
from collections import Counter

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import all_answers, column, invented_sentences, run
from wordstill import ingest
from wordstill.db.corpora import Corpus
from wordstill.db.workers.bounded import BoundedPool
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.corpus.parsing import parse_batch
from wordstill.ingest.files.fields import Fields
from wordstill.ingest.sources.text.prose import OwnProse
from wordstill.ingest.sources.text.readers import FileReader

from .pdfs import pdf_of

NOISE = ['a 27" screen', "an (open bracket", "a closed] bracket", "“one quote", "it's Dr. Ash's", "3 < 4 & 5"]
SHORT_LINES = ["Pumps", "Spare parts", "blue kettle with lid", "Step two:", "Why not?"]


@st.composite
def paragraphs(draw):
    """Each is a short line, or a few sentences of which some have stray marks."""
    if draw(st.booleans()):
        return draw(st.sampled_from(SHORT_LINES))
    sentences = invented_sentences(draw(st.integers(1, 4)), draw(st.integers(0, 99)))
    noise = st.sampled_from(["", "", *NOISE])
    return " ".join(
        sentence.replace(" near ", f" {draw(noise)} near ").replace("  ", " ") for sentence in sentences
    )


def as_html(texts, draw):
    shapes = [
        "<p>{}</p>",
        "<ul><li>{}</ul>",
        "<h2>{}</h2>",
        "<div><x-note>{}</x-note></div>",
        "<nav>{}</nav>",
    ]
    shapes += ["<dl><dt>{}</dt></dl>", "<table><td>{}</table>", "<aside>{}</aside>", "<pre>{}</pre>"]
    marked = (html.escape(text).replace("stood", "<odd-tag>stood</odd-tag>") for text in texts)
    return "".join(draw(st.sampled_from(shapes)).format(text) for text in marked)


def as_markdown(texts, draw):
    shapes = ["{}", "- {}", "## {}", "> {}", "```\n{}\n```", "| {} |\n|---|"]
    return "\n\n".join(draw(st.sampled_from(shapes)).format(text) for text in texts)


def as_docx(texts, draw):
    document, file = docx.Document(), io.BytesIO()
    for text in texts:
        document.add_paragraph(text, draw(st.sampled_from(["Normal", "Heading 1", "List Bullet"])))
    document.save(file)
    return file.getvalue()


def as_pdf(texts, draw):
    plain = (text.replace("“", '"') for text in texts)
    return pdf_of([[line for text in plain for line in textwrap.wrap(text, 70)]])


WRITERS = {
    "a.txt": lambda texts, draw: draw(st.sampled_from(["\n", "\n\n"])).join(
        textwrap.fill(t, 60) for t in texts
    ),
    "a.html": as_html,
    "a.md": as_markdown,
    "a.jsonl": lambda texts, _: "\n".join(
        json.dumps({"id": n, "text": text}) for n, text in enumerate(texts)
    ),
    "a.csv": lambda texts, _: "text\n" + "".join('"{}"\n'.format(text.replace('"', '""')) for text in texts),
    "a.docx": as_docx,
    "a.pdf": as_pdf,
}


def words_of(text):
    return Counter(re.findall(r"\w+", text.replace("'s", "")))


@pytest.fixture(scope="module")
def pool():
    with BoundedPool(1) as helpers:
        yield helpers


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=30, deadline=None)
@given(texts=st.lists(paragraphs(), min_size=1, max_size=8), data=st.data())
def test_every_word_is_stored_or_counted(tmp_path_factory, pool, name, texts, data):
    content = WRITERS[name](texts, data.draw)
    path = tmp_path_factory.mktemp("documents") / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    documents = list(FileReader(Fields())._start(path, Document("a", "", "", file=name), pool))
    parsed = parse_batch(documents, OwnProse(), Corpus(0, "toy", "text", "en"))
    written, stored = words_of(" ".join(texts)), words_of(" ".join(row[-1] for row in parsed.sentences))
    counts = parsed.ledger
    assert not stored - written
    assert (counts.stored[name], counts.left_out.total()) == (stored.total(), (written - stored).total())
    assert counts.left_out.keys() <= {"code", "navigation"}


PAGE = (
    "<nav><p>Go back to the front page.</p></nav><h1>Pumps</h1><p>Pumps move water.</p><pre>pump --on</pre>"
)


def test_a_large_loss_draws_a_warning_whose_option_keeps_the_text(store, write, caplog):
    path = write("pumps.html", PAGE)
    with caplog.at_level(logging.WARNING, "wordstill"):
        report = ingest.ingest_text(store, path)
    assert (report.words_read, report.words_stored) == (12, 4)
    assert report.words_left_out == {"navigation": 6, "code": 2}
    assert re.search(r"pumps.html: 60% .* navigation.*Go back to the front page.*--keep-all", caplog.text)
    report = ingest.ingest_text(store, path, keep_all=True)
    assert (report.replaced, report.words, report.words_left_out) == (1, 12, {})


def test_code_and_a_small_loss_draw_no_warning(store, write, caplog):
    page = (
        PAGE + f"<p>{' '.join(invented_sentences(5))}</p><pre><code>{'Print it all now. ' * 50}</code></pre>"
    )
    with caplog.at_level(logging.WARNING, "wordstill"):
        assert ingest.ingest_text(store, write("pumps.html", page)).words_left_out["code"] == 202
    assert caplog.text == ""


def test_prose_in_a_field_that_is_not_read_draws_a_warning(store, write, caplog):
    records = [{"text": "The pump leaks.", "reply": "Please replace the seal under the lid."}]
    records.append({"reply": "This one has no text at all."})
    path = write("a.jsonl", "\n".join(map(json.dumps, records)))
    with caplog.at_level(logging.WARNING, "wordstill"):
        assert ingest.ingest_text(store, path).words_left_out == {"other fields": 14}
    assert re.search("replace the seal|no text at all", caplog.text) and "--text-field" in caplog.text


def test_other_fields_are_counted_without_a_warning_if_they_are_labels_or_the_user_chose(
    store, write, caplog
):
    record = {
        "description": "The pump leaks.",
        "town": "Little Snoring",
        "notes": [{"body": "We sent a seal."}],
    }
    with caplog.at_level(logging.WARNING, "wordstill"):
        report = ingest.ingest_text(store, write("a.jsonl", json.dumps(record)), text_fields="description")
        assert report.words_left_out == {"fields that were not named": 6}
        report = ingest.ingest_text(store, write("b.jsonl", json.dumps(record | {"notes": []})))
        assert report.words_left_out == {"other fields": 2}
    assert caplog.text == ""
    assert ingest.ingest_text(store, write("c.jsonl", json.dumps(record))).words_stored == 3


def test_a_dry_run_shows_sentences_and_counts_and_stores_nothing(store, url, write):
    before = all_answers(store)
    shown = run("ingest", "text", write("pumps.html", PAGE), "--dry-run", db=url)
    assert "Pumps move water." in shown.stdout
    assert "Of 12 words read, 4 would be stored" in shown.stderr and "navigation: 6 words" in shown.stderr
    assert all_answers(store) == before and column(store, "SELECT count(*) FROM wordstill.token") == [0]
