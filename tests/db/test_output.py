import csv
import io
import json

from wordstill.db.console.output import Format, print_rows
from wordstill.db.sqlfile import Statement

ROWS = [{"text": '=SUM(A1) \x1b[31m[bold]"a,b"[/bold] \x9b', "score": -0.5}]


def test_text_stays_text_in_every_format(capsys):
    print_rows(ROWS, Format.TABLE)
    assert '\\u001b[31m[bold]"a,b"[/bold]' in capsys.readouterr().out
    print_rows(ROWS, Format.JSON)
    printed = capsys.readouterr().out
    assert json.loads(printed) == ROWS and "\x9b" not in printed
    print_rows(ROWS, Format.CSV)
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert row["text"].startswith("'=SUM") and row["score"] == "-0.5"


def test_only_real_parameters_are_bound(store):
    statement = Statement(
        "SELECT :a::text AS a, ':b %s' AS b, (ARRAY[1,2])[i:i] AS c -- :d\nFROM (SELECT 2 AS i) AS t"
    )
    assert statement.parameters == ["a"]
    assert statement.run(store.connection, {"a": "'; --"}) == [{"a": "'; --", "b": ":b %s", "c": [2]}]
