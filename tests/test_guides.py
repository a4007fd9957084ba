"""Run each guide's commands as they are written. Models are tiny, and one vocabulary is smaller."""

import os
import random
import re
import shlex
import subprocess
from pathlib import Path

import psycopg
import pytest
from rdflib import SKOS, Graph, Literal

from support import NOUNS, WARM_PROGRAMS, blocks, folder_in_memory, invented_sentences, run, url_with
from wordstill import db

# Two spellings in the same contexts. No guide's verdicts name them, so only the space can find the pair.
SPELLINGS = [
    f"They painted the {noun} in a new {word} that year." for noun in NOUNS for word in ("colour", "color")
]


@pytest.fixture
def follow(tiny_hub, tmp_path):
    def run_guide(page, url):
        environment = os.environ | {
            "PATH": f"{os.environ[WARM_PROGRAMS]}{os.pathsep}{os.environ['PATH']}",
            "WORDSTILL_DB": url,
        }
        script = "".join(blocks(f"guides/{page}", "sh")).replace("--top 500", "--top 150")
        done = subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0 and "ERROR" not in done.stderr, done.stderr
        return done.stdout

    return run_guide


def test_the_tutorial_runs_as_written(follow, write):
    lines = [
        "The write-ahead log (WAL) keeps each row of the {}.",
        "WAL data of the {} lies in one directory.",
        "A tuple is a record of the {} in the write-ahead log.",
    ]
    write("documents/a.txt", "\n\n".join(line.format(noun) for line in lines for noun in NOUNS))
    write("documents/b.md", "\n\n".join(invented_sentences(40)))
    with folder_in_memory() as folder:
        try:
            printed = follow("tutorial.md", str(folder / "store"))
        finally:
            db.stop(folder / "store")
    assert "1. write-ahead log" in printed and "folder => folder, directory" in printed
    assert re.search(r"^wal => .*write.ahead log", printed, re.MULTILINE)  # No verdict names this pair.
    assert re.search(r"^ +1 \|.*one directory", printed, re.MULTILINE)  # By the verdict on "folder".


def test_a_synonyms_file_is_kept_fresh(follow, url, write, tmp_path):
    for number in range(4):
        write(f"documents/{number}.txt", "\n\n".join(invented_sentences(20, seed=number)))
    write("documents/paint.txt", "\n\n".join(SPELLINGS))
    follow("synonyms.md", url)
    assert "colour => colour, color" in (tmp_path / "synonyms.txt").read_text()
    assert "car => car, automobile" in (tmp_path / "synonyms.txt").read_text()

    write("documents/new.md", "\n\n".join(f"They rowed the skiff home on day {day}." for day in range(60)))
    (tmp_path / "synonyms.txt").unlink()
    (tmp_path / "documents/3.txt").unlink()
    as_cron = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("HOME", "WORDSTILL_P", "WORDSTILL_E", "HF_HUB_"))
    }
    changes = subprocess.check_output([tmp_path / "nightly.sh"], cwd="/", env=as_cron, text=True)
    assert ["skiff", "added"] in [line.split()[:2] for line in changes.splitlines()]
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT count(*) FROM wordstill.documents").fetchone() == (5,)
    assert "car => car, automobile" in (tmp_path / "synonyms.txt").read_text()


def test_a_folder_becomes_a_reviewed_skos_file(follow, url, write, tmp_path):
    lines = ["A hash index finds the {} at once.", "The index of the {} lies in a tablespace."]
    write("documents/a.txt", "\n\n".join(line.format(noun) for line in lines for noun in NOUNS))
    write("documents/b.md", "\n\n".join(invented_sentences(20)))
    follow("thesaurus.md", url)
    graph = Graph().parse(tmp_path / "thesaurus.ttl")
    child, parent = (graph.value(None, SKOS.prefLabel, Literal(one, "en")) for one in ("hash index", "index"))
    assert child.startswith("https://example.com/terms/") and parent in graph.objects(child, SKOS.broader)


def test_a_strategy_is_compared_with_pmi(follow, url, tmp_path):
    if not Path("/usr/share/wordnet").exists() and not os.environ.get("CI"):
        pytest.skip("needs Debian's wordnet-base")
    printed = follow("strategy.md", url)
    assert "such as" in printed
    with psycopg.connect(url) as connection:
        scored = connection.execute("SELECT DISTINCT space FROM wordstill.evaluations WHERE value > 0")
        assert sorted(scored) == [("patterns-1",), ("patterns-5",), ("pmi-1",), ("pmi-5",)]
    assert ">patterns<" in (tmp_path / "strategies.svg").read_text()


def test_a_table_gets_a_search_with_an_ordinary_role(follow, new_database, new_role):
    admin, role = new_database("TEMPLATE template0"), new_role()
    texts = [*invented_sentences(60), "Toy river boats.", "The old river boats are slow.", *SPELLINGS]
    with psycopg.connect(admin) as connection:
        connection.execute(blocks("guides/own-postgres.md", "sql")[0].replace("ada", role))
        connection.execute(f"SET ROLE {role}")
        connection.execute("CREATE TABLE article (id integer PRIMARY KEY, title text, body text)")
        connection.cursor().executemany("INSERT INTO article VALUES (%s, NULL, %s)", list(enumerate(texts)))
    printed = follow("search.md", url_with(admin, user=role))
    assert re.findall(r"\((\d+) rows?\)", printed)[:3] == ["10", "1", "10"] and "(3 rows)" in printed
    with psycopg.connect(url_with(admin, user=role)) as connection:
        matching = "SELECT snippet FROM wordstill.search(%s, 100, 'articles') WHERE words && %s"
        assert {text for (text,) in connection.execute(matching, ["colour", ["color", "colour"]])} == set(
            SPELLINGS
        )
        assert ("Toy river boats.",) in connection.execute(matching, ["watercraft", ["boats"]]).fetchall()


def test_vectors_are_joined_to_a_users_table(follow, new_database, new_role, monkeypatch, capsys):
    admin, role = new_database("TEMPLATE template0"), new_role()
    chance = random.Random(0)
    with psycopg.connect(admin) as connection:
        connection.execute(blocks("guides/own-postgres.md", "sql")[0].replace("ada", role))
        connection.execute(f"SET ROLE {role}")
        connection.execute("CREATE TABLE product (id integer, name text, category text, description text)")
        for number, sentence in enumerate(invented_sentences(60), 1):
            if number <= 40:  # Otter and heron are used alike, and unlike any other category.
                sentence = f"A wild {NOUNS[number % 2]} catches fish in the cold river on day {number}."
            else:
                sentence = sentence.replace("otter", "ferry").replace("heron", "anvil")
            row = [number, f"Item {number}", chance.choice(NOUNS[:6]).title(), sentence]
            connection.execute("INSERT INTO product VALUES (%s, %s, %s, %s)", row)
    printed = follow("own-postgres.md", url_with(admin, user=role))
    assert "(6 rows)" in printed and "(5 rows)" in printed
    assert re.search(r"Otter +\| heron,", printed) and re.search(r"Heron +\| otter,", printed)
    assert printed.split()[-3:] == ["60", "(1", "row)"]
    monkeypatch.setenv("WORDSTILL_DB", url_with(admin, user=role))
    exec(blocks("guides/own-postgres.md", "python")[0], {"__name__": __name__})
    assert [line.split()[2:] for line in capsys.readouterr().out.splitlines()] == [["Kettle", "0.0"]] * 5

    with psycopg.connect(admin, autocommit=True) as connection:
        connection.execute("DELETE FROM product WHERE id = 60")
        refresh = blocks("guides/own-postgres.md", "sh")[-1].splitlines()[0]
        run(*shlex.split(refresh), db=url_with(admin, user=role))
        assert connection.execute("SELECT count(*) FROM wordstill.documents").fetchone() == (59,)
