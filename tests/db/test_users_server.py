import logging
import time
from itertools import groupby

import psycopg
import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from support import NOUNS, column, invented_sentences, load, run, url_with
from wordstill import db, distil, query
from wordstill.db import locks, vector_tables
from wordstill.db.console import commands
from wordstill.db.maintenance import backups
from wordstill.db.server import location, requirements
from wordstill.query.explorer.app import create_app


def administer(url, statements):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statements)


@pytest.fixture
def in_c_locale(server, new_database):
    provider = "LOCALE_PROVIDER libc" if server.info.server_version >= 150_000 else ""
    return lambda encoding: new_database(f"TEMPLATE template0 ENCODING '{encoding}' {provider} LOCALE 'C'")


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_other_encodings_are_refused(in_c_locale, encoding):
    url = in_c_locale(encoding)
    with pytest.raises(db.StoreError, match=f"{encoding}.*CREATE DATABASE"):
        db.open_store(url)


def test_case_folds_alike_under_the_c_locale(in_c_locale, caplog):
    url = in_c_locale("UTF8")
    with db.open_store(url) as store:
        assert "whose LC_CTYPE is a UTF-8 locale" in caplog.text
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


@pytest.mark.parametrize("schema", ["extensions", '"Odd, 100% so"'])
def test_a_moved_extension_is_named_until_an_upgrade_follows_it(store, url, cli, schema):
    load(store, invented_sentences(60))
    distil.baseline(store, "counts", words=NOUNS)
    asked = (
        "SELECT array_agg(neighbour), wordstill.embed('otter')::text FROM wordstill.neighbours('otter', 3)"
    )
    before = store.connection.execute(asked).fetchone()
    with TestClient(create_app(url, None)) as explorer:
        answer = explorer.get("/api/map?word=otter").json()
        administer(url, f"CREATE SCHEMA {schema}; ALTER EXTENSION vector SET SCHEMA {schema}")
        assert "Run `db upgrade`" in cli("query", "neighbours", "otter", succeeds=False).stderr
        assert "Run `db upgrade`" in explorer.get("/api/map?word=otter").json()["error"]
        db.upgrade(url)
        assert explorer.get("/api/map?word=otter").json() == answer
    with psycopg.connect(url) as plain:
        assert plain.execute(asked).fetchone() == before
    with db.open_store(url) as reopened:
        assert distil.baseline(reopened, "counts", words=NOUNS, dimensions=5, name="later").built


def test_writers_lift_the_timeouts_and_look_ups_keep_them(store, url, tmp_path, monkeypatch):
    names = column(
        store,
        "SELECT name FROM pg_settings WHERE name ~ '(statement|^lock|ion)_timeout' AND context = 'user'",
    )
    limited = f"{url}&options=" + "%20".join(f"-c{name}%3D1min" for name in names)
    in_force, seen = "SELECT count(*) FROM pg_settings WHERE name = ANY (%s) AND setting <> '0'", []

    def count(connection, _=None):
        return connection.execute(in_force, [names]).fetchone()[0]

    def watch(owner, name, place):
        function = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *given: seen.append((name, count(given[place]))) or function(*given)
        )

    watch(vector_tables.VectorTable, "analyse", 1)
    watch(backups, "_write", 0)
    with db.open_store(limited, jobs=2) as writer:
        db.add_space(writer, "toy", {"otter": [1, 0], "heron": [1, 1]})
        assert count(writer.connection) == len(names) >= 4
        with locks.writing(writer.connection), writer.connection.transaction():
            locks.alter_tables(writer.connection, [], lambda: None)
            assert list(writer.in_parallel(count, range(20))) == [0] * 20
    db.backup(limited, tmp_path / "store.backup")
    db.restore(limited, tmp_path / "store.backup", replace=True)
    assert [name for name, _ in groupby(seen)] == [("analyse", 0), ("_write", 0), ("analyse", 0)]


@pytest.mark.parametrize(("keeps_timeouts", "expected"), [(False, "0"), (True, "1min")])
def test_a_writing_command_lifts_the_timeouts_before_it_takes_a_lock(url, keeps_timeouts, expected):
    app = commands.new_app("", keeps_timeouts=keeps_timeouts)

    @commands.command(app)
    def show(store) -> None:
        print(*column(store, "SHOW idle_session_timeout"))

    done = CliRunner().invoke(app, ["show", "--db", f"{url}&options=-cidle_session_timeout%3D1min"])
    assert done.output == f"{expected}\n"


def test_a_look_up_that_outstays_a_timeout_gets_a_message(url):
    with (
        pytest.raises(db.StoreError, match=r"idle-in-transaction timeout\. Raise"),
        db.open_store(url) as store,
    ):
        store.connection.execute("BEGIN; SET idle_in_transaction_session_timeout = 1")
        time.sleep(0.3)
        store.connection.execute("SELECT 1")


def test_pings_disturb_no_statement(store, monkeypatch):
    monkeypatch.setattr("wordstill.db.connection.SECONDS_BETWEEN_PINGS", 0)
    connection = store.connection
    connection.execute("CREATE TEMPORARY TABLE numbers (n int)")
    with locks.writing(connection):
        for number in range(100):
            assert connection.is_idle
            with connection.transaction():
                time.sleep(0.001)
                connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                with connection.cursor().copy("COPY numbers FROM STDIN") as copy:
                    copy.write_row([number])
    assert column(store, "TABLE numbers") == list(range(100))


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


@pytest.mark.parametrize("command", [("db", "status"), ("db", "backup"), ("query", "thesaurus", "war")])
def test_a_url_without_its_option_is_not_repeated(command, tmp_path):
    for given in ("postgresql://ada:hunter2@/nothing", "postgres:///nothing?password=hunter2"):
        said = run(*command, given, db=tmp_path, succeeds=False).stderr
        assert "Put --db before it" in said and "hunter2" not in said


@pytest.mark.parametrize("parameter", ["pgbouncer=true", "schema=public", "sslmode=require&supa=x"])
def test_another_programs_parameter_is_named(parameter):
    with pytest.raises(db.InputError, match=r"parameter (pgbouncer|schema|supa), which"):
        location.checked_url(f"postgresql://ada:hunter2@/nothing?{parameter}")
    with pytest.raises(db.InputError, match="percent-encode"):
        location.checked_url(f"postgresql://ada:a/b?{parameter}@/nothing")


def test_look_ups_create_no_store(new_database, tmp_path):
    for place in (url := new_database(""), tmp_path, tmp_path / "absent"):
        assert "There is no store" in run("query", "thesaurus", "war", db=place, succeeds=False).stderr
        assert run("query", "spaces", "--format", "json", db=place).stdout.strip() == "[]"
    assert "Next: ingest" in run("ingest", "list", db=url).stderr
    with pytest.raises(db.NotFound):
        query.serve(url)
    with psycopg.connect(url) as connection:
        made = "SELECT to_regnamespace('wordstill'), to_regtype('vector')"
        assert connection.execute(made).fetchone() == (None, None)
    assert list(tmp_path.iterdir()) == []


def test_an_index_gets_no_more_memory_than_the_server_suggests(store, caplog):
    (buffers,) = column(store, "SELECT pg_size_bytes(current_setting('shared_buffers')) >> 20")
    with caplog.at_level(logging.INFO, "wordstill"):
        assert vector_tables._memory_for_index(store.connection, 100) == 100 and not caplog.text
        assert vector_tables._memory_for_index(store.connection, 9000) == buffers
    assert "maintenance_work_mem to 9000MB" in caplog.text
    store.connection.execute("SET maintenance_work_mem = '9000MB'")
    assert vector_tables._memory_for_index(store.connection, 9000) == 9000


@pytest.mark.parametrize(("safe_from", "helpers"), [((0, 8), 1), ((99,), 0)])
def test_an_index_is_built_in_parallel_only_by_a_mended_pgvector(url, monkeypatch, safe_from, helpers):
    asked = []
    monkeypatch.setattr(requirements, "SAFE_IN_PARALLEL", safe_from)
    monkeypatch.setattr(vector_tables, "FEWEST_WORDS_FOR_INDEX", 2)
    monkeypatch.setattr(vector_tables, "_build_index", lambda *given: asked.append(given[-1]))
    with db.open_store(url, jobs=2) as store:
        db.add_space(store, "toy", {"otter": [1, 0], "heron": [1, 1]})
    assert asked == [helpers]
