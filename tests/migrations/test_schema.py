import gzip
import json
import re
from pathlib import Path

import pytest
import tables_page
from alembic.script import ScriptDirectory

from support import column, invented_sentences, load, run, stored_sentences
from wordstill import db, distil, query
from wordstill.db.connection import configure, connect
from wordstill.db.maintenance import backups
from wordstill.db.server import schema


def test_the_page_of_tables_is_current(store):
    page = tables_page.PAGE.read_text()
    assert tables_page.render(store.connection, page) == page, "Run: python tests/tables_page.py"
    assert tables_page.UNDESCRIBED not in page


def test_a_backup_holds_every_table_of_every_format(store):
    scripts = "".join(path.read_text() for path in schema.MIGRATIONS.glob("versions/*.sql"))
    made = set(re.findall(r"CREATE TABLE wordstill\.(\w+) \(", scripts))
    made |= set(column(store, "SELECT tablename FROM pg_tables WHERE schemaname = 'wordstill'"))
    assert made - {"alembic_version", "retired_vectors"} == set(backups.TABLES)


def test_file_names_give_alembics_order():
    revisions = ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()
    assert schema.known_versions() == [script.revision for script in revisions][::-1]


def test_everything_lives_in_one_schema(store):
    load(store, ["Otters swim well."])
    db.add_space(store, "toy", {"elm": [1, 0]})
    outside = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"
    assert column(store, outside) == []


def restore_old_corpus(connection):
    """The tables as formats 0001 to 0005 had them, with two ingests and a replaced document."""
    saved = Path(__file__).with_name("corpus_of_format_0005.json.gz")
    for table, rows in json.loads(gzip.decompress(saved.read_bytes())).items():
        with connection.cursor().copy(f"COPY wordstill.{table} FROM STDIN") as copy:
            copy.write(rows)


def test_a_users_server_is_migrated_only_on_request(new_database):
    url = new_database("")
    with connect(url) as connection:
        schema.migrate(connection, "0001")
        restore_old_corpus(connection)
    assert "db upgrade" in run("query", "spaces", db=url, succeeds=False).stderr
    assert db.status(url)["format"] == "0001"
    run("db", "upgrade", db=url)
    with db.open_store(url) as store:
        assert stored_sentences(store) == invented_sentences(290)[:280] + invented_sentences(290)[285:]
        # What the release that stored it answered.
        whole = (
            "SELECT md5(string_agg(m::text, '' ORDER BY m::text COLLATE \"C\")) FROM wordstill.mentions AS m"
        )
        assert column(store, whole) == ["30ce82b4297c38eed6d3d2ee5ae84025"]
        days = {
            "stood": [36, 217, 226, 252, 232],
            "otter": [82, 196, 163, 279, 167],
            "quiet otter": [201, 103, 30],
        }
        for word, expected in days.items():
            assert [
                int(row["sentence"].split()[-1][:-1]) for row in query.mentions(store, word, n=5)
            ] == expected
        load(store, {"C": ["A quiet otter came later."]})
        assert len(query.mentions(store, "quiet otter", n=5)) == 4


def test_a_space_of_format_0003_opens_whole_and_can_be_refined(new_database):
    url = new_database("")
    with connect(url) as connection:
        schema.migrate(connection, "0003")
        configure(connection)
        connection.execute(
            """
            INSERT INTO wordstill.space (name, recipe, dimensions, words, published_at)
            VALUES ('old', '{"source": "add_space"}', 2, 2, now());
            INSERT INTO wordstill.default_space (name) VALUES ('old');
            INSERT INTO wordstill.space_word VALUES (1, 'elm', 7), (1, 'ash', 7);
            CREATE TABLE wordstill.vectors_2 (
                space text COLLATE "C" NOT NULL, word text COLLATE "C" NOT NULL, embedding halfvec(2) NOT NULL
            ) PARTITION BY LIST (space);
            CREATE TABLE wordstill.vectors_of_space_1 PARTITION OF wordstill.vectors_2 FOR VALUES IN ('old');
            INSERT INTO wordstill.vectors_2 VALUES ('old', 'elm', '[1,0]'), ('old', 'ash', '[3,4]');
            CREATE OR REPLACE VIEW wordstill.word_vectors AS
            SELECT space, word, embedding::halfvec FROM wordstill.vectors_2;
            CREATE VIEW public.mine AS SELECT word FROM wordstill.word_vectors
            """
        )
    with db.open_store(url, upgrade=True) as store:
        assert query.thesaurus(store, "elm") == [
            {
                "rank": 1,
                "neighbour": "ash",
                "score": 0.6,
                "frequency": 7,
                "relation": None,
                "confidence": None,
            }
        ]
        assert sorted(column(store, "TABLE public.mine")) == ["ash", "elm"]
        distil.refine(store, "old", "centre")
        assert query.vector(store, "elm", space="old-centre") == [-1, -2]


def test_a_newer_store_is_refused(store, url):
    store.connection.execute("UPDATE wordstill.alembic_version SET version_num = '9999'")
    for attempt in (db.open_store, db.upgrade):
        with pytest.raises(db.StoreError, match=r"newer.*Upgrade Wordstill"):
            attempt(url)
