import gc
import json
import os
import shutil
import uuid
from contextlib import ExitStack
from functools import cache, partial

import psycopg
import pytest
from hypothesis import settings
from templates import Databases, Templates
from warm_programs import CONSTANTS, warm_programs

import support
from wordstill import db, distil
from wordstill.distil.encoder.defaults import ENGLISH_MODEL, ENGLISH_SEARCH_MODEL, PINNED_REVISIONS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # As in the commands. The collector would walk torch's objects again and again.


def pytest_configure(config):
    """Start the server of the warm programs. Parallel workers share it."""
    if not hasattr(config, "workerinput"):
        config.add_cleanup((stack := ExitStack()).close)
        folder = stack.enter_context(warm_programs(at_once=bool(config.getoption("numprocesses", 0))))
        os.environ[support.WARM_PROGRAMS] = str(folder)


def pytest_unconfigure():
    gc.freeze()  # Spares the collections at exit.


def pytest_collection_modifyitems(items):
    """Start with the slowest files and end with the quickest, so that the workers end together."""
    folders = {"tests": 0, "explorer": 1, "query": 2, "release": 3, "ingest": 5, "evaluation": 6}
    items.sort(key=lambda item: folders.get(item.path.parent.name, 4))


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must agree on the names of tests."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def never_the_users_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDSTILL_DB", str(tmp_path_factory.mktemp("unused")))
        yield


@pytest.fixture(scope="session")
def server():
    """A superuser's connection. The database `wordstill` beside it is a migrated template."""
    with support.folder_in_memory() as folder:
        try:
            url = support.quick_server(folder)
            with psycopg.connect(support.url_with(url, dbname="postgres"), autocommit=True) as connection:
                connection.url = url
                yield connection
        finally:
            db.stop(folder)


@pytest.fixture(scope="session")
def databases(server):
    return Databases(server)


@pytest.fixture(scope="session")
def templates(databases):
    return Templates(databases)


@pytest.fixture
def new_database(databases):
    """Make a database and return its URL: by default, a copy of the migrated template."""
    with databases.lending() as lend:
        yield lambda options="TEMPLATE wordstill": databases.url(lend(options))


@pytest.fixture
def new_role(server):
    def create(options=""):
        name = f"role_{uuid.uuid4().hex}"
        server.execute(f"CREATE ROLE {name} LOGIN {options}")
        return name

    return create


@pytest.fixture
def url(request, new_database, templates):
    """The test's own database: empty, or a copy of what its `@template` fixtures have stored."""
    return new_database(f"TEMPLATE {templates.built_for(request)[0]}")


@pytest.fixture
def store(url):
    with db.open_store(url) as opened:
        yield opened


@pytest.fixture
def cli(url):
    return partial(support.run, db=url)


@pytest.fixture
def set_constant(monkeypatch):
    """Set a module's constant, by its dotted name, in this process and in the warm programs."""
    changed = {}

    def set_one(name, value):
        monkeypatch.setattr(name, value)
        changed[name] = value
        monkeypatch.setenv(CONSTANTS, json.dumps(changed))

    return set_one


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
    """Return the folder of a tiny model, as `tiny_models.save` makes it. This process loads each once."""
    import tiny_models

    from wordstill.distil.encoder import loading

    folders, load = set(), loading._load_with_transformers
    load_once = cache(load)

    @cache
    def make(*kinds, **changes):
        folders.add(folder := tmp_path_factory.mktemp("model"))
        return tiny_models.save(folder, *kinds, **changes)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            loading,
            "_load_with_transformers",
            lambda files: (load_once if files.folder in folders else load)(files),
        )
        yield make


@pytest.fixture(scope="session", autouse=True)
def tiny_entailment_model(tiny_model):
    """Make the default recipe judge with a tiny model, in this process and its children."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDSTILL_ENTAILMENT_MODEL", folder := tiny_model("deberta-v2", entailment=True))
        yield folder


@pytest.fixture
def tiny_hub(tiny_model, tmp_path, monkeypatch):
    """Give commands a tiny model in place of the default ones, and of BERT."""
    for name in [ENGLISH_MODEL, ENGLISH_SEARCH_MODEL, "google-bert/bert-base-uncased"]:
        cached = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        snapshot = cached / "snapshots" / PINNED_REVISIONS.get(name, "0" * 40)
        shutil.copytree(tiny_model(num_hidden_layers=5), snapshot)
        (snapshot / "modules.json").write_text("[]")
        (cached / "refs").mkdir()
        (cached / "refs/main").write_text(snapshot.name)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def run_default_in(tiny_model):
    """Run the default recipe with a tiny model in a given store, as the space `main`."""
    options = {"name": "main", "model": tiny_model(num_hidden_layers=5), "precision": "fp32", "n": 4}
    return lambda store, **changes: distil.run_recipe(store, "default", **options | changes)


@pytest.fixture
def run_default(store, run_default_in):
    return partial(run_default_in, store)


@pytest.fixture
def tiny_tagger(tmp_path, monkeypatch):
    """Install a spaCy pipeline for English that tags by a few rules, for this process and its children."""
    import tiny_taggers

    folder = tiny_taggers.install(tmp_path / "site")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
