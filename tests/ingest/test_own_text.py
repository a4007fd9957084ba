import bz2
import contextlib
import csv
import gzip
import io
import json
import lzma

import pyarrow
import pytest
from pyarrow import parquet

from support import column, invented_sentences, load, run, stored_sentences
from wordstill import db, ingest, query
from wordstill.ingest import limits
from wordstill.ingest.sources.text import readers

RECORDS = [
    {"id": "7", "title": "Café", "text": 'The café’s pump, "old" as it is; still works.'},
    {"id": "8", "title": "None", "text": "The tide came\nin fast."},
]
EXPECTED = [("7", "Café", text) for text in ("Café", RECORDS[0]["text"])]
EXPECTED += [("8", "None", text) for text in ("None", "The tide came in fast.")]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(separator=",", header=("id", "title", "text")):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        [header, *(row.values() for row in RECORDS)]
    )
    return text.getvalue()


def as_parquet():
    file = io.BytesIO()
    parquet.write_table(
        pyarrow.Table.from_pylist([row | {"id": int(row["id"]), "vector": [0.5]} for row in RECORDS]), file
    )
    return file.getvalue()


FILES = {
    "plain.jsonl": JSONL,
    "bom crlf blank.JSONL": "\ufeff\r\n" + JSONL.replace("\n", "\r\n\r\n"),
    "title line.ndjson": "Export of May\n" + JSONL.replace('"text"', '"Text"'),
    "array.json": json.dumps(RECORDS, indent=2),
    "no extension": JSONL,
    "a.jsonl.gz": gzip.compress(JSONL.encode()),
    "a.jsonl.bz2": bz2.compress(JSONL.encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "a.jsonl.zst": pyarrow.compress(JSONL.encode(), "zstd", asbytes=True),
    "plain.csv": table(),
    "semicolons.csv": table(";", (" ID", "Subject", "BODY ")).encode("cp1252"),
    "excel.txt": table("\t").replace("\n", "\r\n").encode("utf-16"),
    "no mark.tsv": table("\t").encode("utf-16-be"),
    "old mac.csv": table().replace("\n", "\r").encode("mac_roman"),
    "titled.csv": "sep=;\nTickets, May;;\n;;\n" + table(";") + ";;\n\n",
    "unusual names.csv": table("|", ("ticket_id", "title", "what happened")),
    "a.parquet": as_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_records_read_alike_however_they_are_saved(store, write, name):
    ingest.ingest_text(store, write(name, FILES[name]), language="en")
    stored = store.connection.execute(
        "SELECT document_id, title, text FROM wordstill.sentences ORDER BY sentence_id"
    )
    assert stored.fetchall() == EXPECTED


def test_fields_are_named_when_they_are_unclear(store, write):
    path = write("a.csv", "no,question,answer\n1,Why does the pump leak?,The seal is worn out.\n")
    with pytest.raises(db.InputError, match=r"--text-field.*no, question, answer"):
        ingest.ingest_text(store, path)
    with pytest.raises(db.InputError, match="no field 'nope'"):
        ingest.ingest_text(store, path, text_fields=["answer"], id_field="nope")
    ingest.ingest_text(store, path, text_fields=["Question", "answer"], id_field="no")
    assert stored_sentences(store) == ["Why does the pump leak?", "The seal is worn out."]


def test_a_table_without_a_header_keeps_its_first_row(store, write):
    ingest.ingest_text(
        store, write("a.tsv", '1\t"Owls hunt at night.\n2\tVoles dig, and hide.\n3\tEels say "no"\n')
    )
    assert stored_sentences(store) == ['"Owls hunt at night.', "Voles dig, and hide.", 'Eels say "no"']


def test_an_unquoted_separator_is_an_error_that_names_the_line(store, write):
    with pytest.raises(db.InputError, match=r"Line 3 of .* has 3 fields, not 2"):
        ingest.ingest_text(store, write("a.csv", "id,text\n1,Owls hunt.\n2,Voles dig, and hide.\n"))


def test_awkward_characters_are_stored_or_counted(store, write):
    long_token = "".join(f"{number * 7919:x}" for number in range(2500))
    texts = [
        "Moss grows\0 slowly.",
        "A lone \ud83d half.",
        "Type \\N or \\0 to stop.",
        "\\.",
        "Bad \ufffd bytes here.",
        f"See {long_token[:300]} here.",
        "",
        "The purée and the pure\u0301e.",
    ]
    lines = [json.dumps({"id": long_token + str(number), "text": text}) for number, text in enumerate(texts)]
    report = ingest.ingest_text(store, write("a.jsonl", "\n".join(lines)), language="en")
    assert stored_sentences(store) == [
        "Moss grows slowly.",
        "A lone half.",
        "Type \\N or \\0 to stop.",
        "The purée and the purée.",
    ]
    assert report.skipped == {
        "characters that are not text": 2,
        "sentences with a token over the length limit": 1,
        "sentences with undecodable characters": 1,
        "records with no text": 1,
    }


def test_a_folder_is_read_past_its_bad_files(store, write, tmp_path):
    files = {
        "a.txt": "Otters swim well.",
        "b.txt": b"\x00\x01\x02\x03" * 50,
        "photo.png": b"",
        ".git/x.txt": "Not this one.",
    }
    files |= {
        "sub/c.md": "# Waders\n\nHerons *wade* slowly.",
        "sub/d.html": "<title>Voles</title><p>Voles dig deep.",
    }
    for name, content in files.items():
        write(f"notes/{name}", content)
    with pytest.raises(db.InputError, match=r"b.txt is not a plain text file.*\n.*3 documents"):
        ingest.ingest_text(store, tmp_path / "notes")
    documents = store.connection.execute(
        "SELECT corpus, document_id, title FROM wordstill.documents ORDER BY 2"
    ).fetchall()
    assert documents == [
        ("notes", "notes/a.txt", "a"),
        ("notes", "notes/sub/c.md", "Waders"),
        ("notes", "notes/sub/d.html", "Voles"),
    ]
    assert ingest.list_corpora(store)[0]["skipped"]["files of another type (.png)"] == 1
    assert ingest.ingest_text(store, tmp_path / "notes/a.txt", corpus="notes").unchanged == 1


def test_a_long_file_is_stored_in_parts_cut_between_sentences(store, write, monkeypatch):
    monkeypatch.setattr(readers, "PART_CHARACTERS", 1000)
    report = ingest.ingest_text(store, write("a.txt", " ".join(lines := invented_sentences(100))))
    assert report.documents > 5 and stored_sentences(store) == lines
    assert column(store, "SELECT count(DISTINCT document_id) FROM wordstill.sentences WHERE in_intro") == [1]


@pytest.mark.parametrize(
    ("name", "limit"),
    [("a.txt.gz", "without a space"), ("a.jsonl.gz", "Line 1"), ("a.html.gz", "text and markup")],
)
def test_a_bomb_is_refused_at_a_stated_limit(store, write, name, limit):
    with pytest.raises(db.InputError, match=limit):
        ingest.ingest_text(store, write(name, gzip.compress(b"a" * limits.LINE_CHARACTERS) * 1000))


def test_the_language_is_detected_and_shapes_the_tokens(store, write, url):
    path = write(
        "a.txt", "Il colore dell'acqua cambia con la luce del giorno. Nessuno beve l'acqua del fiume."
    )
    assert "language is it" in run("ingest", "text", path, db=url).stderr
    assert len(query.mentions(store, "acqua")) == 2
    assert set(column(store, "SELECT word FROM wordstill.words WHERE is_content")) >= {"acqua", "colore"}
    assert not {"del", "dell'", "la"} & set(
        column(store, "SELECT word FROM wordstill.words WHERE is_content")
    )
    assert ingest.ingest_text(store, path, corpus="b", language="FR-ca").language == "fr"
    with pytest.raises(db.InputError, match="not a language code"):
        ingest.ingest_text(store, path, corpus="c", language="italian")


def test_addresses_and_ids_are_no_content_words(store):
    load(store, ["Mail help@example.org or see https://example.org/pump about ticket INC-20431 on srv01."])
    assert set(column(store, "SELECT word FROM wordstill.words WHERE is_content")) == {
        "mail",
        "see",
        "ticket",
    }


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_query_is_streamed_read_only(store, new_database, elsewhere):
    source = new_database() if elsewhere else None
    with db.open_store(source) if source else contextlib.nullcontext(store) as owner:
        owner.connection.execute(
            "CREATE SEQUENCE counter; CREATE TABLE ticket AS SELECT n AS id, 'Pump ' || n AS subject, "
            "CASE WHEN n > 1 THEN 'The pump leaks 5% on day ' || n || '.' END AS body FROM "
            "generate_series(1, 2500) AS n"
        )
    report = ingest.ingest_sql(store, "SELECT * FROM ticket WHERE subject LIKE 'P%';", source=source)
    assert (report.documents, report.skipped) == (2500, {})
    assert column(store, "SELECT title FROM wordstill.sentences WHERE document_id = '9'") == ["Pump 9"] * 2
    assert ingest.ingest_sql(store, "TABLE ticket", source=source, limit=3).unchanged == 3
    faults = {"SELECT nope FROM ticket": "nope", "SELECT nextval('counter'), body FROM ticket": "read-only"}
    faults["SELECT body, body FROM ticket"] = "two columns"
    faults["SELECT 'a b' AS text; COMMIT; DROP TABLE ticket"] = "failed"
    for statement, cause in faults.items():
        with pytest.raises(db.InputError, match=cause):
            ingest.ingest_sql(store, statement, source=source)
    assert ingest.ingest_sql(store, "TABLE ticket", source=source).added == 0


def test_standard_input_and_the_list(cli, write):
    with write("a.gz", gzip.compress(JSONL.encode() + b"{}\n")).open("rb") as piped:
        cli("ingest", "text", "-", "--corpus", "piped", stdin=piped)
    (row,) = json.loads(cli("ingest", "list", "--format", "json").stdout)
    assert (row["corpus"], row["sentences"], row["skipped"]) == ("piped", 4, {"records with no text": 1})


def test_a_row_that_looks_like_a_header_drops_nothing_above_it(store, write):
    ingest.ingest_text(
        store, write("a.csv", "The pump is red.\nThe valve is blue.\nComment\nIt is fine now.\n")
    )
    assert stored_sentences(store) == ["The pump is red.", "The valve is blue.", "Comment", "It is fine now."]


def test_one_of_two_files_with_the_same_ids_can_be_read_again(store, write):
    files = [write(f"{month}.csv", f"id,text\n1,The {month} pump broke.") for month in ("May", "June")]
    ingest.ingest_text(store, *files, corpus="both")
    assert [ingest.ingest_text(store, file, corpus="both").added for file in files] == [0, 0]
    assert stored_sentences(store) == ["The May pump broke.", "The June pump broke."]


def test_records_inside_a_wrapper_and_text_files_beside_them(store, write):
    write("mixed/a.json", json.dumps({"count": 1, "data": [{"id": 1, "words": "Otters swim well."}]}))
    ingest.ingest_text(store, write("mixed/b.txt", "Herons wade, slowly.").parent, text_fields=["words"])
    assert stored_sentences(store) == ["Otters swim well.", "Herons wade, slowly."]


@pytest.mark.parametrize(
    ("option", "choices"),
    [
        ("line_breaks", "auto, join, keep"),
        ("read_as", "text, markdown, html, json, csv, parquet, pdf, docx"),
        ("encoding", "utf-8, utf-16 or cp1252"),
        ("language", "en, de or it"),
    ],
)
def test_a_wrong_choice_for_a_file_names_the_valid_ones(store, write, option, choices):
    """A wrong option raises InputError with the value and the choices, and leaves no corpus."""
    with pytest.raises(db.InputError, match=f"^(?=.*'x').*{choices}"):
        ingest.ingest_text(store, write("a.txt", "Otters swim well."), **{option: "x"})
    assert ingest.list_corpora(store) == []


def test_a_wrong_choice_for_a_query_names_the_valid_ones(store):
    """`ingest_sql` checks `line_breaks` as `ingest_text` does."""
    with pytest.raises(db.InputError, match="one of auto, join, keep, not 'x'"):
        ingest.ingest_sql(store, "SELECT 'Otters swim well.' AS text", line_breaks="x")
    assert ingest.list_corpora(store) == []


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "query"])
def test_one_text_field_can_be_given_as_a_string(store, write, name):
    """A string is one field's name, and is not split into letters."""
    files = {
        "a.csv": "text,body\nNot this one.,Otters swim well.\n",
        "a.jsonl": json.dumps({"text": "Not this one.", "body": "Otters swim well."}),
    }
    if name in files:
        ingest.ingest_text(store, write(name, files[name]), text_fields="body")
    else:
        ingest.ingest_sql(
            store, "SELECT 'Not this one.' AS text, 'Otters swim well.' AS body", text_fields="body"
        )
    assert stored_sentences(store) == ["Otters swim well."]
