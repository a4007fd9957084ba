import os
import uuid
from functools import cache, partial

import psycopg
import pytest
from hypothesis import settings
from warm_programs import warm_programs

import support
from wordstill import db, distil

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start with the tests of whole commands, which are the slowest, so that the workers end together."""
    items.sort(key=lambda item: item.path.parent.name not in ("tests", "explorer", "query"))


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must agree on the names of tests."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def never_the_users_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDSTILL_DB", str(tmp_path_factory.mktemp("unused")))
        yield


@pytest.fixture(scope="session", autouse=True)
def quick_commands():
    with warm_programs() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv(support.WARM_PROGRAMS, str(folder))
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A superuser's connection. The database `wordstill` beside it is a migrated template."""
    folder = tmp_path_factory.mktemp("server")
    try:
        url = support.quick_server(folder)
        with psycopg.connect(support.url_with(url, dbname="postgres"), autocommit=True) as connection:
            connection.url = url
            yield connection
    finally:
        db.stop(folder)


@pytest.fixture
def new_database(server):
    """Make a database and return its URL: by default, a copy of the migrated template."""
    names = []

    def create(options="TEMPLATE wordstill"):
        names.append(f"test_{uuid.uuid4().hex}")
        quickly = "STRATEGY FILE_COPY" if server.info.server_version >= 150_000 else ""
        server.execute(f"CREATE DATABASE {names[-1]} {options} {quickly}")
        return support.url_with(server.url, dbname=names[-1])

    yield create
    for name in names:
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def new_role(server):
    def create(options=""):
        name = f"role_{uuid.uuid4().hex}"
        server.execute(f"CREATE ROLE {name} LOGIN {options}")
        return name

    return create


@pytest.fixture
def url(new_database):
    return new_database()


@pytest.fixture
def store(url):
    with db.open_store(url) as opened:
        yield opened


@pytest.fixture
def cli(url):
    return partial(support.run, db=url)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Return the folder of a tiny model, as `tiny_models.save` makes it."""
    import tiny_models

    return cache(
        lambda *kinds, **changes: tiny_models.save(tmp_path_factory.mktemp("model"), *kinds, **changes)
    )


@pytest.fixture(scope="session", autouse=True)
def tiny_entailment_model(tmp_path_factory):
    """Make the default recipe judge with a tiny model, in this process and its children."""
    import tiny_models

    with pytest.MonkeyPatch.context() as patch:
        folder = tiny_models.save(tmp_path_factory.mktemp("model"), "deberta-v2", **tiny_models.ENTAILMENT)
        patch.setenv("WORDSTILL_ENTAILMENT_MODEL", folder)
        yield folder


@pytest.fixture
def run_default(store, tiny_model):
    """Run the default recipe with a tiny model, as the space `main`."""
    options = {"name": "main", "model": tiny_model(num_hidden_layers=5), "precision": "fp32", "n": 4}
    return lambda **changes: distil.run_recipe(store, "default", **options | changes)


@pytest.fixture
def tiny_tagger(tmp_path, monkeypatch):
    """Install a spaCy pipeline for English that tags by a few rules, for this process and its children."""
    import tiny_taggers

    folder = tiny_taggers.install(tmp_path / "site")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
