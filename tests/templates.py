"""Give each test a database of its own, as a copy of a store that was filled once."""

import inspect
import uuid
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import url_with
from wordstill import db

_FUNCTIONS = defaultdict(dict)  # By the fixture's name, and then by the file or folder in which it is seen.
_THE_STORE = object()


def template(function=None, *, autouse=False):
    """Make a fixture that fills `store` only once. Each test's database starts as a copy of the result.

    Beside `store`, the function may take other templates, and fixtures that outlast a test, such as
    `tiny_model`. All tests get the same return value, so they must not change it. If it returns `store`,
    each gets its own.
    """
    if function is None:
        return lambda function: template(function, autouse=autouse)
    file = Path(inspect.getfile(function)).resolve()
    _FUNCTIONS[function.__name__][file.parent if file.name == "conftest.py" else file] = function

    def fixture(request, store, templates):
        result = templates.built_for(request)[1][function.__name__]
        return store if result is _THE_STORE else result

    fixture.__doc__ = function.__doc__
    return pytest.fixture(fixture, name=function.__name__, autouse=autouse)


class Databases:
    """Makes and drops the databases of a server."""

    def __init__(self, server):
        self._server, self._finished, self._unchanged = server, [], {}

    def create(self, options):
        name = f"test_{uuid.uuid4().hex}"
        quickly = "STRATEGY FILE_COPY" if self._server.info.server_version >= 150_000 else ""
        self._server.execute(f"CREATE DATABASE {name} {options} {quickly}")
        return name

    def url(self, name):
        return url_with(self._server.url, dbname=name)

    @contextmanager
    def lending(self):
        """Yield a function like `create`, for one test. A database that nobody wrote to serves again."""
        lent = []

        def lend(options):
            name = self._unchanged.pop(options, None) or self.create(options)
            lent.append((name, options, self._last_write()))
            return name

        yield lend
        last_write, earlier, self._finished = self._last_write(), self._finished, []
        for name, options, write_before in lent:
            if write_before == last_write and options not in self._unchanged:
                self._unchanged[options] = name
            else:
                self._finished.append(name)
        # DROP sleeps for 0.1 s if a session is still closing. So end them now, and drop after the next test.
        sessions = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ANY (%s)"
        self._server.execute(sessions, [[name for name, *_ in lent]])
        for name in earlier:
            self._server.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _last_write(self):
        """Return a value that changes whenever a transaction that wrote has ended, anywhere on the server."""
        return self._server.execute("SELECT pg_current_snapshot()::text").fetchone()


class Templates:
    """Builds a database for each sequence of templates that a test asks for."""

    def __init__(self, databases):
        self._databases, self._built = databases, {(): ("wordstill", {})}

    def built_for(self, request):
        """Return the name of the database that a test starts from, and what its templates returned."""
        return self._build(tuple(dict.fromkeys(_in_order(request.fixturenames, request.path))), request)

    def _build(self, functions, request):
        if functions not in self._built:
            earlier, results = self._build(functions[:-1], request)
            name, function = self._databases.create(f"TEMPLATE {earlier}"), functions[-1]
            with db.open_store(self._databases.url(name)) as store:
                known = {key: store if value is _THE_STORE else value for key, value in results.items()}
                known["store"] = store
                wanted = inspect.signature(function).parameters
                result = function(
                    *(known[key] if key in known else request.getfixturevalue(key) for key in wanted)
                )
            results = results | {function.__name__: _THE_STORE if result is store else result}
            self._built[functions] = name, results
        return self._built[functions]


def _in_order(names, path):
    """Yield the templates among these fixtures, each after those that it takes."""
    for name in names:
        nearest = (_FUNCTIONS[name].get(place) for place in (path, *path.parents) if name in _FUNCTIONS)
        if function := next(filter(None, nearest), None):
            yield from _in_order(inspect.signature(function).parameters, path)
            yield function
