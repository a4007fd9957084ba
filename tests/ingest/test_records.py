"""Records and their fields, and the kinds of sentence, through the store."""

import json

import pytest

from support import column, invented_sentences, stored_sentences
from wordstill import db, distil, ingest, query
from wordstill.ingest import limits
from wordstill.ingest.sources.text.escapes import unescape


def kinds(store):
    return store.connection.execute(
        "SELECT kind, text FROM wordstill.sentences ORDER BY sentence_id"
    ).fetchall()


@pytest.mark.parametrize("heading", ["Summary, June 2031", "Comment; early draft", "Review, text"])
def test_a_text_file_with_commas_is_not_a_table(store, write, heading):
    lines = [heading, "Rain fell in the west, and 1,200 fields were lost.", "The dam held, just."]
    ingest.ingest_text(store, write("a.txt", "\n".join(lines)))
    assert stored_sentences(store) == lines


@pytest.mark.parametrize(
    "table", ["id,text\n1,Owls hunt.\n", "id, text\n1, Owls hunt.\n", "text;year\nOwls hunt.;2031"]
)
def test_a_table_saved_as_a_text_file_is_still_a_table(store, write, table):
    ingest.ingest_text(store, write("a.txt", table))
    assert stored_sentences(store) == ["Owls hunt."]


def test_a_bad_row_is_named_and_the_others_are_kept(store, write):
    rows = [f"{n},Pump {n} leaks{', badly' * (n == 3)}." for n in range(1, 101)]
    with pytest.raises(db.InputError, match=r"Line 4 of .* 3 fields, not 2.*\n.* 99 documents"):
        ingest.ingest_text(store, write("a.csv", "\n".join(["id,text", *rows])))


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"id": 9, "text": "Pump 9 le', "Line 10 of .* not a whole JSON object"),
        ("[" * 100_000, "Line 10 of .* not a whole JSON object"),
        (json.dumps({"id": 9, "text": "It leaks. " * 30}), "A record of .* has over 200 characters"),
    ],
)
def test_a_record_that_cannot_be_read_is_not_taken_for_deleted(store, write, monkeypatch, line, fault):
    monkeypatch.setattr(limits, "PAGE_CHARACTERS", 200)
    lines = [json.dumps({"id": n, "text": f"Pump {n} leaks."}) for n in range(10)]
    ingest.ingest_text(store, write("a.jsonl", "\n".join(lines)), language="en")
    with pytest.raises(db.InputError, match=fault):
        ingest.ingest_text(store, write("a.jsonl", "\n".join([*lines[:9], line])), sync=True)
    assert len(stored_sentences(store)) == 10


def test_a_title_is_text(store, write):
    rows = [
        "id,title,description",
        "1,Brass garden tap,",
        "2,Hose reel,It holds thirty metres.",
        "3,Rake,Rake",
    ]
    ingest.ingest_text(store, write("a.csv", "\n".join(rows)), language="en")
    titles = [("title", title) for title in ("Brass garden tap", "Hose reel", "Rake")]
    assert kinds(store) == [*titles[:2], ("sentence", "It holds thirty metres."), titles[2]]
    assert [row["kind"] for row in query.mentions(store, "rake")] == ["title"]


def test_a_table_of_titles_alone_is_read(store, write):
    ingest.ingest_text(store, write("a.csv", "sku,name,price\n1,Brass tap,4\n2,Hose reel,9\n"), language="en")
    assert stored_sentences(store) == ["Brass tap", "Hose reel"]


def test_columns_with_one_name_are_all_read(store, write):
    path = write("a.csv", "Key,Note,Note,Note\nP-1,The seal is worn.,,A new one was sent.\n")
    ingest.ingest_text(store, path, text_fields="note")
    assert stored_sentences(store) == ["The seal is worn.", "A new one was sent."]


@pytest.mark.parametrize("keys", [("role", "content"), ("from", "value"), ("who", "said")])
@pytest.mark.parametrize("more", [{}, {"id": 1}])
def test_a_list_of_objects_is_read(store, write, keys, more):
    said = ["My pump hums at night.", "Try tightening the lid."]
    record = more | {"turns": [dict(zip(keys, ("user", text), strict=True)) for text in said]}
    ingest.ingest_text(store, write("a.jsonl", json.dumps(record)), text_fields="turns")
    assert stored_sentences(store) == said


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("It broke_x000D_\nWe sent one._x000D_\n", "It broke\nWe sent one.\n"),
        (r"Good soup.\n\nSlow, said \"Al\".\nnever again", 'Good soup.\n\nSlow, said "Al".\nnever again'),
        (r"Open late.\r\nShut on Mondays.", "Open late.\nShut on Mondays."),
        (r"Shares of the\new firm cost \$4.", "Shares of the new firm cost $4."),
        (r"It is in C:\new\notes.\nOpen it.", None),
        (r"End each line with \n or '\r\n', and let $\nu$ be \nabla.", None),
    ],
)
def test_escapes_are_undone_but_paths_and_code_are_kept(written, read):
    assert unescape(written) == (read or written)


def test_escapes_are_undone_in_records(store, write):
    ingest.ingest_text(
        store, write("a.csv", 'id,text\n1,"It broke._x000D_\nIt leaked.\n"\n2,It is hot.\\n\\nIt is red.')
    )
    assert stored_sentences(store) == ["It broke.", "It leaked.", "It is hot.", "It is red."]


def test_a_text_without_full_stops_is_kept_in_stretches(store, write):
    text = " ".join(invented_sentences(100)).replace(".", "").lower()
    report = ingest.ingest_text(store, write("talk.txt", text))
    assert " ".join(stored_sentences(store)) == text and not report.words_left_out


def test_a_definition_list_is_kept_as_terms_and_definitions(store, write):
    page = "<dl><dt>PSU<dt>PSM<dd><p>Power supply</p><dt>Vane<dd>It turns. It wears.</dd></dl>"
    ingest.ingest_text(store, write("a.html", page), language="en")
    defined = store.connection.execute(
        "SELECT term, definition FROM wordstill.definitions ORDER BY 1"
    ).fetchall()
    assert defined == [("PSM", "Power supply"), ("PSU", "Power supply"), ("Vane", "It turns.")]
    assert len(query.mentions(store, "psu")) == 1


@pytest.mark.parametrize("strategy", ["random", "pmi", "enum", "intro", "home", "pool", "shared", "uniform"])
def test_headings_and_cells_are_evidence_only_when_sentences_run_out(store, write, tiny_model, strategy):
    real = [f"The heron, a quiet bird, stood by the gate on day {n}." for n in range(6)]
    labels = [f"Table of heron, gull and crane counts by the river in year {n}" for n in range(30)]
    page = "".join(f"<table><td>{label}</table>" for label in labels) + f"<p>{' '.join(real)}</p>"
    ingest.ingest_text(store, write("heron.html", page), language="en")
    assert column(store, "SELECT frequency FROM wordstill.words WHERE word = 'heron'") == [36]

    def selected(n):
        recipe = distil.Recipe(strategy=strategy, n=n, model=tiny_model())
        return [row["sentence"] in real for row in distil.select(store, "heron", recipe)]

    assert selected(4) == [True] * 4
    assert selected(9) == [True] * 6 + [False] * 3
