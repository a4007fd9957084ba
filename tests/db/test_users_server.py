import psycopg
import pytest

from support import column, invented_sentences, load, run, url_with
from wordstill import db, distil, query
from wordstill.db.server import location, requirements


def administer(url, statements):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statements)


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_other_encodings_are_refused(new_database, encoding):
    url = new_database(f"TEMPLATE template0 ENCODING '{encoding}' LOCALE_PROVIDER libc LOCALE 'C'")
    with pytest.raises(db.StoreError, match=f"{encoding}.*CREATE DATABASE"):
        db.open_store(url)


def test_case_folds_alike_under_the_c_locale(new_database):
    url = new_database("TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'")
    with db.open_store(url) as store:
        db.add_space(store, "toy", {"élan": [1, 0], "verve": [1, 1]})
        assert column(store, "SELECT neighbour FROM wordstill.neighbours('ÉLAN', 5)") == ["verve"]


def test_an_ordinary_role_runs_the_job_on_one_connection(new_database, new_role, tiny_model):
    url, role = new_database(""), new_role("CONNECTION LIMIT 1")
    administer(
        url,
        f"CREATE SCHEMA ext; CREATE EXTENSION vector SCHEMA ext; GRANT USAGE ON SCHEMA ext TO {role};"
        f"CREATE SCHEMA wordstill AUTHORIZATION {role}",
    )
    with db.open_store(url_with(url, user=role), jobs=1) as store:
        load(store, [f"A line with word{number} in it." for number in range(250)])
        words = [f"word{number}" for number in range(250)]
        assert distil.run(store, distil.Recipe(model=tiny_model(), words=words)).words == 250
    with psycopg.connect(url) as plain:  # No pgvector on this search path.
        assert len(plain.execute("SELECT * FROM wordstill.neighbours('word7', 200)").fetchall()) == 200


def test_a_missing_right_gives_the_statement_to_run(new_database, new_role):
    url, role = new_database(""), new_role()
    for statement in ["CREATE EXTENSION vector;", f"CREATE SCHEMA wordstill AUTHORIZATION {role};"]:
        assert statement in run("db", "start", db=url_with(url, user=role), succeeds=False).stderr
        administer(url, statement)
    db.start(url_with(url, user=role))


def test_a_read_only_role_looks_up_but_cannot_write(store, url, new_role):
    load(store, invented_sentences(60))
    db.add_space(store, "toy", {"otter": [1, 0], "heron": [1, 1]})
    role = new_role()
    administer(url, f"GRANT USAGE ON SCHEMA wordstill TO {role}; GRANT pg_read_all_data TO {role}")
    with db.open_store(url_with(url, user=role)) as reader:
        assert query.thesaurus(reader, "otter")[0]["neighbour"] == "heron"
        assert query.mentions(reader, "otter") and query.collocates(reader, "otter")
        with pytest.raises(db.StoreError, match="GRANT CREATE ON SCHEMA wordstill"):
            load(reader, ["Otters swim well."])


@pytest.mark.parametrize(("setting", "value"), [("OLDEST_POSTGRES", 99), ("OLDEST_PGVECTOR", (9, 0))])
def test_old_versions_are_refused(url, monkeypatch, setting, value):
    monkeypatch.setattr(requirements, setting, value)
    with pytest.raises(db.StoreError, match=r"needs 9\S+ or later"):
        db.open_store(url)


@pytest.mark.parametrize(
    "given",
    [
        "postgresql://ada:hunter2@/nothing?host={folder}",
        "postgresql:///nothing?host={folder}&password=hunter2",
        "postgresql://ada:hunter2%zz@/nothing?host={folder}",
        "postgresql://ada:x@hunter2@/nothing?host={folder}",
        "postgresql://ada:hunter2/x@/nothing?host={folder}",
        "mysql://ada:hunter2@/nothing",
        "host={folder} password=hunter2",
    ],
)
def test_errors_never_show_a_password(given, tmp_path):
    failed = run("db", "status", db=given.format(folder=tmp_path), succeeds=False)
    assert "hunter2" not in failed.stdout + failed.stderr


def test_output_never_shows_a_password(url):
    secret = url.replace("postgres@", "postgres:hunter2@")
    for command in ("url", "status", "start"):
        done = run("db", command, "--db", secret, db="")
        assert "hunter2" not in done.stdout + done.stderr
        assert "postgresql://" in done.stdout + done.stderr
    assert (
        location.without_password("postgresql://a%40b:c@db.example:6543/d")
        == "postgresql://a%40b@db.example:6543/d"
    )
